//! Turns what a variable, a command line or a provider gave into JSON.

use figment::value::{Num, Value as Provided};
use serde_json::Value;

use super::json;
use crate::declare::flaw::{Fault, Flaw};
use crate::declare::shape::{Form, Shape};
use crate::declare::{MAX_DEPTH, to_json};

/// Parses text by the declared type. Text that suits no reading stays text, for the type check to
/// refuse in its own words.
pub(crate) fn parse(shape: &Shape, text: &str) -> Result<Value, Flaw> {
    let word = text.trim();
    let is_text = matches!(shape.bare(), Form::Text { .. });
    if shape.is_nullable() && (word == "null" || word.is_empty() && !is_text) {
        return Ok(Value::Null);
    }
    if shape.choices().contains(&word) {
        return Ok(word.into());
    }
    match shape.bare() {
        Form::Text { .. } => Ok(text.into()),
        Form::Bool => Ok(match word.to_ascii_lowercase().as_str() {
            "true" | "on" | "yes" | "1" => true.into(),
            "false" | "off" | "no" | "0" => false.into(),
            _ => text.into(),
        }),
        Form::Number { .. } => match (word.parse::<i128>(), word.parse::<f64>()) {
            (Ok(whole), _) => convert(&whole.into()),
            (_, Ok(float)) => convert(&float.into()),
            _ => Ok(text.into()),
        },
        _ => parse_json(text),
    }
}

/// Parses text as JSON, or takes it as a string if it does not look like JSON.
pub(crate) fn parse_json(text: &str) -> Result<Value, Flaw> {
    match json::parse_value(text) {
        Ok(Some(value)) => convert(&value),
        Err(error) if text.trim_start().starts_with(['{', '[']) => {
            Err(Flaw::unreadable(error.message))
        }
        _ => Ok(text.into()),
    }
}

pub(crate) fn convert(value: &Provided) -> Result<Value, Flaw> {
    convert_within(value, MAX_DEPTH)
}

fn convert_within(value: &Provided, depth: usize) -> Result<Value, Flaw> {
    let inner = |name: &dyn ToString, value| {
        convert_within(value, depth - 1).map_err(|flaw| flaw.under(&[name.to_string()]))
    };
    Ok(match value {
        Provided::Dict(..) | Provided::Array(..) if depth == 0 => {
            let reason = format!("nested deeper than the limit of {MAX_DEPTH} levels");
            return Err(Flaw::new(Fault::Refused(reason)));
        }
        Provided::Dict(_, dict) => {
            let entries = dict.iter().map(|(name, value)| Ok((name.clone(), inner(name, value)?)));
            Value::Object(entries.collect::<Result<_, Flaw>>()?)
        }
        Provided::Array(_, items) => {
            let items = items.iter().enumerate().map(|(index, item)| inner(&index, item));
            Value::Array(items.collect::<Result<_, _>>()?)
        }
        Provided::String(_, text) => text.clone().into(),
        Provided::Char(_, character) => character.to_string().into(),
        Provided::Bool(_, boolean) => (*boolean).into(),
        Provided::Empty(..) => Value::Null,
        Provided::Num(_, number) => {
            let too_wide = |_| match *number {
                Num::I128(whole) => Ok((whole as f64).into()),
                Num::U128(whole) => Ok((whole as f64).into()),
                _ => Err(Flaw::new(Fault::Refused("the number is not finite".into()))),
            };
            to_json(number).or_else(too_wide)?
        }
    })
}
