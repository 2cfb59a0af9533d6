//! From a value to TOML text.

use super::tables::NULL_KEY;
use crate::value::{Number, Value};

/// A value on one line.
pub(super) fn value_text(value: &Value) -> String {
    match value {
        Value::Null => format!("{{ {} = true }}", key_text(NULL_KEY)),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(Number::Float(float)) if float.is_nan() => "nan".into(),
        Value::Number(number) => number.to_string(),
        Value::Text(text) => quoted(text),
        Value::List(list) => {
            let items: Vec<String> = list.values().map(value_text).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Table(table) => {
            let members: Vec<String> = table
                .iter()
                .map(|(name, value)| format!(" {} = {}", key_text(name), value_text(value)))
                .collect();
            format!("{{{} }}", members.join(","))
        }
    }
}

pub(super) fn key_text(name: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    if !name.is_empty() && name.chars().all(is_bare) { name.to_owned() } else { quoted(name) }
}

/// TOML has all of JSON's escapes that serde_json writes, and needs one more, for DEL.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
