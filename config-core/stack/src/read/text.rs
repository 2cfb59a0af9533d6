//! Reads what was typed in a variable, on a command line or in the console, by the declared type.

use crate::declare::SettingInfo;
use crate::finding::syntax_kind;
use crate::format::parse_json_value;
use crate::value::bounds::Bounds;
use crate::value::check::Check;
pub(crate) use crate::value::check::switch;
use crate::value::shape::{Form, Shape};
use crate::value::{Number, Text, Value, ValueError};

/// Parses text for the part of a setting at `path`. `current` is the setting's value, whose variant
/// decides what the part is.
pub fn parse_part(
    setting: &SettingInfo,
    current: Option<&Value>,
    path: &[Text],
    text: &str,
) -> Result<Value, ValueError> {
    let shape = setting.shape.at(current, path);
    let is_entry =
        path.split_last().is_some_and(|(_, map)| setting.shape.at(current, map).is_map());
    parse_or_null(shape, shape.is_nullable() || is_entry, text).map_err(|error| error.under(path))
}

/// Text that suits no reading stays text, for the type to refuse.
pub fn parse(shape: &Shape, text: &str) -> Result<Value, ValueError> {
    parse_or_null(shape, shape.is_nullable(), text)
}

fn parse_or_null(shape: &Shape, takes_null: bool, text: &str) -> Result<Value, ValueError> {
    let (word, is_text) = (text.trim(), matches!(shape.bare(), Form::Text { .. }));
    match word {
        "null" if takes_null => return Ok(Value::Null),
        "\"null\"" if takes_null => return Ok("null".into()),
        "" if shape.is_nullable() && !is_text => return Ok(Value::Null),
        _ if is_text => return Ok(text.into()),
        _ if shape.choices().contains(&word) => return Ok(word.into()),
        _ => {}
    }
    match shape.bare() {
        Form::Bool => Ok(switch(word).map_or(text.into(), Value::Bool)),
        Form::Number { .. } => Ok(match (word.parse(), word.parse()) {
            (Ok(whole), _) => Value::Number(Number::from_integer(whole)),
            (_, Ok(float)) => Value::Number(Number::Float(float)),
            _ => text.into(),
        }),
        _ => {
            // `1234` is JSON, but an untagged enum of text or a table can only mean the text.
            let suits = |value: &Value| Check::of_whole(shape, &Bounds::NONE, value).is_usable();
            let (json, plain) = (parse_json(text)?, Value::from(text));
            Ok(if json.is_scalar() && !suits(&json) && suits(&plain) { plain } else { json })
        }
    }
}

/// Whether a variable that is set to nothing counts as not set. Shells and CI systems make those
/// by accident. It is a value only for plain text, and for an `Option` of anything but text.
pub(crate) fn ignores_empty_variable(shape: &Shape) -> bool {
    let is_text = matches!(shape.bare(), Form::Text { .. });
    is_text == shape.is_nullable()
}

/// Parses text as JSON, or takes it as a string if it does not look like JSON.
pub(crate) fn parse_json(text: &str) -> Result<Value, ValueError> {
    match parse_json_value(text) {
        Ok(Some(value)) => Ok(value),
        Err(error) if text.trim_start().starts_with(['{', '[']) => {
            Err(ValueError::new(syntax_kind(&error.kind), error.kind.to_string()))
        }
        _ => Ok(text.into()),
    }
}
