//! TOML.

use std::ops::Range;

use figment::value::{Dict, Tag, Value};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::document::{Outline, Parsed, Spans, SyntaxError};
use crate::declare::MAX_DEPTH;

pub(super) fn parse(text: &str) -> Parsed {
    let root = DeTable::parse(text).map_err(|error| explained(text, &error));
    let dict = root.and_then(|root| table(root.into_inner(), 1));
    dict.map_or_else(Parsed::from, |dict| Parsed { dict, errors: Vec::new() })
}

pub(super) fn outline(text: &str) -> Outline {
    fn visit(
        node: &Spanned<DeValue>,
        key: Range<usize>,
        path: &mut Vec<String>,
        outline: &mut Outline,
    ) {
        let mut enter = |name: String, key, node| {
            path.push(name);
            visit(node, key, path, outline);
            path.pop();
        };
        let scalar = match node.get_ref() {
            DeValue::Table(table) => {
                table.iter().for_each(|(key, node)| enter(key.to_string(), key.span(), node));
                None
            }
            DeValue::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    enter(index.to_string(), item.span().start..item.span().start, item);
                }
                None
            }
            _ => Some(node.span()),
        };
        outline.insert(path.clone(), Spans { key, scalar });
    }
    let mut outline = Outline::new();
    let root = DeValue::Table(DeTable::parse_recoverable(text).0.into_inner());
    visit(&Spanned::new(0..0, root), 0..0, &mut Vec::new(), &mut outline);
    outline
}

fn explained(text: &str, error: &toml::de::Error) -> SyntaxError {
    let span = error.span().unwrap_or_default();
    if error.message().contains("recurs") {
        return SyntaxError::too_deep(span);
    }
    if !error.message().starts_with("duplicate key") {
        return SyntaxError::new(span, format!("not valid TOML: {}", error.message()));
    }
    // The parser names only the second place. With that key renamed the two are siblings.
    let key = text.get(span.clone()).unwrap_or_default().trim_matches(['"', '\'']);
    let renamed = format!("{}\"\\u0000\"{}", &text[..span.start], &text[span.end..]);
    let outline = outline(&renamed);
    let parent = outline.keys().find_map(|path| path.strip_suffix(&["\0".to_owned()]));
    let first = parent.and_then(|parent| outline.get(&[parent, &[key.to_owned()]].concat()));
    SyntaxError::repeated(key, span, first.map(|spans| spans.key.start))
}

fn table(table: DeTable, depth: usize) -> Result<Dict, SyntaxError> {
    let entry = |(key, node): (Spanned<std::borrow::Cow<str>>, _)| {
        Ok((key.into_inner().into_owned(), value(node, depth)?))
    };
    table.into_iter().map(entry).collect()
}

fn value(node: Spanned<DeValue>, depth: usize) -> Result<Value, SyntaxError> {
    let start = node.span().start;
    Ok(match node.into_inner() {
        DeValue::Table(_) | DeValue::Array(_) if depth >= MAX_DEPTH => {
            return Err(SyntaxError::too_deep(start..start + 1));
        }
        DeValue::Table(inner) => Value::Dict(Tag::Default, table(inner, depth + 1)?),
        DeValue::Array(items) => {
            let items = items.into_iter().map(|item| value(item, depth + 1));
            Value::Array(Tag::Default, items.collect::<Result<_, _>>()?)
        }
        DeValue::String(text) => text.into_owned().into(),
        DeValue::Boolean(boolean) => boolean.into(),
        DeValue::Datetime(moment) => moment.to_string().into(),
        DeValue::Float(float) => float.as_str().parse().unwrap_or(f64::NAN).into(),
        DeValue::Integer(whole) => {
            i128::from_str_radix(whole.as_str(), whole.radix()).map_or(f64::NAN.into(), Value::from)
        }
    })
}

/// A value on one line. TOML has no `null`, so a table leaves those out, and otherwise there is no
/// text; nor is there for a whole number beyond `i64`.
pub(crate) fn value_text(value: &serde_json::Value) -> Option<String> {
    use serde_json::Value;
    match value {
        Value::Null => None,
        Value::Number(number) if number.is_u64() && !number.is_i64() => None,
        Value::Array(items) => {
            let items = items.iter().map(value_text).collect::<Option<Vec<_>>>()?;
            Some(format!("[{}]", items.join(", ")))
        }
        Value::Object(table) => {
            let entries = table.iter().filter(|(_, value)| !value.is_null());
            let entries =
                entries.map(|(k, v)| Some(format!(" {} = {}", key_text(k), value_text(v)?)));
            Some(format!("{{{} }}", entries.collect::<Option<Vec<_>>>()?.join(",")))
        }
        scalar => Some(scalar.to_string().replace('\x7f', "\\u007f")),
    }
}

pub(crate) fn key_text(name: &str) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let quoted = (name.is_empty() || !name.chars().all(is_bare)).then(|| value_text(&name.into()));
    quoted.flatten().unwrap_or_else(|| name.to_owned())
}
