//! The XML half of an atlas: which part of the image is which picture.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use serde::Serialize;

/// The limit on any coordinate or size, in pixels.
const MAX_PIXELS: f32 = 16_384.0;

/// A `TextureAtlas` element.
#[derive(Debug)]
pub struct Atlas {
    /// The image that it names, which may since have been renamed.
    pub image_path: Option<String>,
    /// In natural order: `walk2` comes before `walk10`.
    pub regions: Vec<Region>,
}

/// A `SubTexture` element.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Region {
    /// Its name.
    pub name: String,
    /// The left edge in the image.
    pub x: f32,
    /// The top edge in the image.
    pub y: f32,
    /// As stored.
    pub width: f32,
    /// As stored.
    pub height: f32,
    /// Whether it is stored a quarter turn clockwise.
    pub rotated: bool,
    /// If it is trimmed: x, y, width and height of the whole picture, from the upright pixels.
    pub frame: Option<[f32; 4]>,
    /// The point that it is placed by, in the whole picture: its own, or its sequence's.
    pub pivot: Option<[f32; 2]>,
}

impl Atlas {
    /// The limit on the XML's size, in bytes.
    pub const MAX_SIZE: usize = 16 << 20;

    /// Reads the XML. A byte-order mark decides the encoding, since exporters declare wrong ones.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        ensure!(bytes.len() <= Self::MAX_SIZE, "it is over {} MiB", Self::MAX_SIZE >> 20);
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        ensure!(
            !is_malformed && !text.contains('\0'),
            "it is not UTF-8, nor UTF-16 with a byte-order mark"
        );
        let (mut reader, mut atlas, mut depth) = (Reader::from_str(&text), None::<Self>, 0);
        loop {
            let event = reader.read_event();
            let end = reader.buffer_position() as usize;
            let place = || {
                format!("line {}", text.bytes().take(end).filter(|byte| *byte == b'\n').count() + 1)
            };
            let event = event.with_context(place)?;
            depth += i32::from(matches!(event, Event::Start(_)));
            match event {
                Event::Start(tag) | Event::Empty(tag) => {
                    take(&tag, &mut atlas).with_context(place)?
                }
                Event::End(_) => depth -= 1,
                Event::Eof => break,
                _ => {}
            }
        }
        ensure!(depth == 0, "it is cut off before `</TextureAtlas>`");
        let mut atlas = atlas.context("it has no `TextureAtlas` element")?;
        atlas.regions.sort_by(|a, b| natord::compare(&a.name, &b.name));
        atlas.share_pivots();
        Ok(atlas)
    }

    /// The regions whose names start with `prefix`.
    pub fn frames(&self, prefix: &str) -> impl Iterator<Item = &Region> {
        self.regions.iter().filter(move |region| region.name.starts_with(prefix))
    }

    /// Each prefix that several numbered regions share, and how many do.
    pub fn sequences(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        for prefix in self.regions.iter().filter_map(Region::sequence) {
            *counts.entry(prefix).or_default() += 1;
        }
        counts.retain(|_, count| *count > 1);
        counts
    }

    fn share_pivots(&mut self) {
        let given = |region: &Region| Some((region.sequence()?.to_owned(), region.pivot?));
        let pivots: HashMap<_, _> = self.regions.iter().rev().filter_map(given).collect();
        for region in &mut self.regions {
            region.pivot = region.pivot.or_else(|| pivots.get(region.sequence()?).copied());
        }
    }
}

impl Region {
    /// The size of the whole picture, upright and untrimmed.
    pub fn size(&self) -> [f32; 2] {
        match self.frame {
            Some([_, _, width, height]) => [width, height],
            None if self.rotated => [self.height, self.width],
            None => [self.width, self.height],
        }
    }

    /// The name before its number, if it has one.
    fn sequence(&self) -> Option<&str> {
        let stem = self.name.strip_suffix(".png").unwrap_or(&self.name);
        Some(stem.trim_end_matches(|c: char| c.is_ascii_digit())).filter(|prefix| *prefix != stem)
    }

    fn read(name: &str, attributes: &HashMap<String, String>) -> Result<Self> {
        let optional = |key: &str| -> Result<Option<f32>> {
            let Some(text) = attributes.get(key) else { return Ok(None) };
            match text.trim().parse::<f32>() {
                // Adding zero turns -0 into 0.
                Ok(number) if number.abs() <= MAX_PIXELS => Ok(Some(number + 0.0)),
                _ => bail!("`{key}` is {text:?}, and must be a number up to {MAX_PIXELS}"),
            }
        };
        let required = |key| {
            let number = optional(key)?.with_context(|| format!("`{key}` is missing"))?;
            ensure!(number >= 0.0, "`{key}` is negative");
            Ok(number)
        };
        let or_zero = |key| optional(key).map(Option::unwrap_or_default);
        let frame = [
            or_zero("frameX")?,
            or_zero("frameY")?,
            or_zero("frameWidth")?,
            or_zero("frameHeight")?,
        ];
        let has_pivot = optional("pivotX")?.or(optional("pivotY")?).is_some();
        Ok(Self {
            name: name.into(),
            x: required("x")?,
            y: required("y")?,
            width: required("width")?,
            height: required("height")?,
            rotated: match attributes.get("rotated").map(|t| t.trim().to_lowercase()).as_deref() {
                Some("true" | "1") => true,
                Some("false" | "0") | None => false,
                Some(other) => bail!("`rotated` is {other:?}, and must be true or false"),
            },
            frame: Some(frame).filter(|[_, _, width, height]| *width > 0.0 && *height > 0.0),
            pivot: has_pivot.then_some([or_zero("pivotX")?, or_zero("pivotY")?]),
        })
    }
}

fn take(tag: &BytesStart, atlas: &mut Option<Atlas>) -> Result<()> {
    let mut attributes = HashMap::new();
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute?;
        let (key, value) = (attribute.key.0, attribute.normalized_value(XmlVersion::Implicit1_0)?);
        ensure!(attributes.insert(key.to_owned(), value.into_owned()).is_none(), "two of `{key}`");
    }
    match (tag.name().0, &mut *atlas) {
        ("TextureAtlas", None) => {
            *atlas =
                Some(Atlas { image_path: attributes.remove("imagePath"), regions: Vec::new() });
        }
        ("TextureAtlas", Some(_)) => bail!("a second `TextureAtlas`"),
        ("SubTexture", Some(atlas)) => {
            let name = attributes.get("name").context("a `SubTexture` has no `name`")?;
            let region = Region::read(name, &attributes);
            atlas.regions.push(region.with_context(|| format!("region {name:?}"))?);
        }
        _ => {}
    }
    Ok(())
}
