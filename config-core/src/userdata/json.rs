//! Stored values as JSON and back, without loss. What JSON lacks is an object with one `$` key.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ciborium::Value;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde::{Serialize, Serializer};

use crate::declare::flaw::shorten;

/// Serializes as JSON.
pub(crate) struct Json<'a>(pub &'a Value);

/// A byte offset in the text, and what is wrong there.
pub(super) type Mistake = (usize, String);

impl Serialize for Json<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Float(float) if !float.is_finite() => {
                serializer.collect_map([("$float", float.to_string())])
            }
            Value::Bytes(bytes) => serializer.collect_map([("$bytes", STANDARD.encode(bytes))]),
            Value::Array(items) => serializer.collect_seq(items.iter().map(Json)),
            Value::Map(entries) => {
                let pairs = entries.iter().map(|(key, value)| (Json(key), Json(value)));
                match is_object(entries) {
                    true => serializer.collect_map(pairs),
                    false => serializer.collect_map([("$map", pairs.collect::<Vec<_>>())]),
                }
            }
            Value::Tag(tag, content) => match (tag, self.0.deserialized(), self.0.deserialized()) {
                (2, Ok(big), _) => serializer.serialize_u128(big),
                (3, _, Ok(big)) => serializer.serialize_i128(big),
                _ => serializer.collect_map([("$tag", (tag, Json(content)))]),
            },
            plain => plain.serialize(serializer),
        }
    }
}

fn is_object(entries: &[(Value, Value)]) -> bool {
    let mut seen = std::collections::HashSet::new();
    let is_plain = |key: &str| entries.len() > 1 || !key.starts_with('$');
    entries.iter().all(|(key, _)| key.as_text().is_some_and(|k| is_plain(k) && seen.insert(k)))
}

/// Parses `text`, and gives its tree to `read`. An error starts with the line and column.
pub(super) fn parse<T>(
    text: &str,
    read: impl FnOnce(&ast::Value) -> Result<T, Mistake>,
) -> Result<T, String> {
    let outcome = match jsonc_parser::parse_to_ast(
        text,
        &Default::default(),
        &crate::declare::JSON_DIALECT,
    ) {
        Ok(parsed) => {
            parsed.value.map_or(Err((0, "there is no JSON here".into())), |root| read(&root))
        }
        Err(error) => Err((error.range().start, error.kind().to_string())),
    };
    outcome.map_err(|(offset, message)| {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("{}:{column}: {message}", before.matches('\n').count() + 1)
    })
}

/// One value, as typed on a command line.
#[cfg(feature = "cli")]
pub(crate) fn from_text(text: &str) -> Result<Value, String> {
    parse(text, value)
}

/// An object's members. No name may come twice.
pub(super) fn members<'a>(
    node: &'a ast::Value,
) -> Result<Vec<(&'a str, &'a ast::Value<'a>)>, Mistake> {
    let object = node.as_object().ok_or((node.start(), "expected an object".to_owned()))?;
    let mut seen = std::collections::HashSet::new();
    let members = object.properties.iter().map(|member| match member.name.as_str() {
        name if seen.insert(name) => Ok((name, &member.value)),
        name => Err((member.start(), format!("`{}` is given twice", shorten(name, 40)))),
    });
    members.collect()
}

pub(super) fn value(node: &ast::Value) -> Result<Value, Mistake> {
    Ok(match node {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(flag) => flag.value.into(),
        ast::Value::StringLit(text) => (*text.value).into(),
        ast::Value::NumberLit(number) => self::number(number.value)
            .ok_or_else(|| (node.start(), "this number is too large".to_owned()))?,
        ast::Value::Array(list) => {
            Value::Array(list.elements.iter().map(value).collect::<Result<_, _>>()?)
        }
        ast::Value::Object(_) => match &members(node)?[..] {
            [(name, content)] if name.starts_with('$') => escape(name, value(content)?)
                .ok_or_else(|| {
                    (
                        node.start(),
                        "this is no valid `$float`, `$bytes`, `$map` or `$tag`".to_owned(),
                    )
                })?,
            members => {
                let entries = members.iter().map(|(name, node)| Ok(((*name).into(), value(node)?)));
                Value::Map(entries.collect::<Result<_, Mistake>>()?)
            }
        },
    })
}

fn number(text: &str) -> Option<Value> {
    if text.contains(['.', 'e', 'E']) {
        return text.parse().ok().filter(|float: &f64| float.is_finite()).map(Value::Float);
    }
    text.parse::<i128>().map(Value::from).or_else(|_| text.parse::<u128>().map(Value::from)).ok()
}

fn escape(name: &str, content: Value) -> Option<Value> {
    let pair =
        |pair: Value| <[Value; 2]>::try_from(pair.into_array().ok()?).ok().map(<(_, _)>::from);
    Some(match name {
        "$float" => Value::Float(content.as_text()?.parse().ok()?),
        "$bytes" => Value::Bytes(STANDARD.decode(content.as_text()?).ok()?),
        "$map" => {
            Value::Map(content.into_array().ok()?.into_iter().map(pair).collect::<Option<_>>()?)
        }
        "$tag" => {
            let (tag, content) = pair(content)?;
            Value::Tag(tag.as_integer()?.try_into().ok()?, content.into())
        }
        _ => return None,
    })
}
