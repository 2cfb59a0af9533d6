//! Colours, in the forms that games keep them in.

use crate::value::{Number, Path, Text, Value, index_name};

const CHANNEL_NAMES: [[&str; 4]; 2] = [["r", "g", "b", "a"], ["red", "green", "blue", "alpha"]];

/// Where a value has its red, green, blue and perhaps alpha. A whole number runs to 255, and any other to 1.
struct Channels {
    paths: Vec<Path>,
    is_linear: bool,
}

/// `value` as `#rrggbb` or `#rrggbbaa`, if it is a colour.
pub(super) fn read(value: &Value) -> Option<String> {
    if let Some(text) = value.as_text() {
        return bytes(text).map(|_| text.to_lowercase());
    }
    let channels = Channels::of(value)?;
    let digits = channels.bytes(value)?.into_iter().map(|byte| format!("{byte:02x}"));
    Some(format!("#{}", digits.collect::<String>()))
}

/// `value` with the colour `hex`. A channel that has that colour already keeps its exact number.
pub(super) fn write(value: &Value, hex: &str) -> Option<Value> {
    let (channels, mut written) = (Channels::of(value)?, value.clone());
    let changes = channels.bytes(value)?.into_iter().zip(bytes(hex)?);
    for (index, (_, new)) in changes.enumerate().filter(|(_, (old, new))| old != new) {
        let (path, share) = (&channels.paths[index], f64::from(new) / 255.0);
        let share = if channels.is_linear_at(index) { to_linear(share) } else { share };
        let number = match value.at(path)? {
            Value::Number(Number::Float(_)) => Number::Float((share * 1e5).round() / 1e5),
            _ => Number::Unsigned(new.into()),
        };
        written.put(path, Some(Value::Number(number)));
    }
    Some(written)
}

impl Channels {
    fn of(value: &Value) -> Option<Self> {
        let names: Vec<Text> = match value {
            Value::List(list) => (0..list.len()).map(index_name).collect(),
            // A variant, such as Bevy's `Color::Srgba(…)` and `Color::LinearRgba(…)`.
            Value::Table(table) if table.len() == 1 => {
                let (variant, data) = table.iter().next()?;
                let lowercase = Some(variant.to_lowercase()).filter(|name| name.contains("rgb"))?;
                let mut paths = Self::of(data)?.paths;
                paths.iter_mut().for_each(|path| path.insert(0, variant.clone()));
                return Some(Self { paths, is_linear: lowercase.starts_with("linear") });
            }
            Value::Table(table) => {
                let sets = CHANNEL_NAMES.iter().filter_map(|names| names.get(..table.len()));
                let names =
                    sets.into_iter().find(|it| it.iter().all(|name| table.contains(name)))?;
                names.iter().copied().map(Text::from).collect()
            }
            _ => return None,
        };
        let paths: Vec<Path> = names.into_iter().map(|name| vec![name]).collect();
        matches!(paths.len(), 3 | 4).then_some(Self { paths, is_linear: false })
    }

    fn bytes(&self, value: &Value) -> Option<Vec<u8>> {
        let byte = |(index, path): (usize, &Path)| match *value.at(path)? {
            Value::Number(Number::Unsigned(whole)) => u8::try_from(whole).ok(),
            Value::Number(Number::Float(share)) => {
                let share = if self.is_linear_at(index) { to_srgb(share) } else { share };
                Some((share * 255.0).round() as u8)
            }
            _ => None,
        };
        self.paths.iter().enumerate().map(byte).collect()
    }

    /// Alpha is the same in both spaces.
    fn is_linear_at(&self, channel: usize) -> bool {
        self.is_linear && channel < 3
    }
}

fn bytes(hex: &str) -> Option<Vec<u8>> {
    let digits = hex.strip_prefix('#').filter(|digits| matches!(digits.len(), 6 | 8))?;
    let digit = |byte: u8| char::from(byte).to_digit(16);
    let pairs = digits.as_bytes().chunks(2);
    pairs.map(|pair| u8::try_from(digit(pair[0])? * 16 + digit(pair[1])?).ok()).collect()
}

fn to_linear(srgb: f64) -> f64 {
    if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
}

fn to_srgb(linear: f64) -> f64 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}
