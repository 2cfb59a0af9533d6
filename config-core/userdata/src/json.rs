//! Stored values as JSON and back, without loss. What JSON lacks is an object with one `$` key.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use ciborium::Value;
use serde::{Serialize, Serializer};

use crate::format::{SyntaxError, SyntaxErrorKind, parse_json};
use config_core_declare::value::{Span, Value as Parsed, shorten};

/// A stored map can take three levels of JSON, `{"$map": [[key, value]]}`, and an export puts a few
/// more around it.
const MAX_JSON_DEPTH: usize = 3 * super::value::MAX_DEPTH + 8;

/// Serializes as JSON.
pub struct Json<'a>(pub &'a Value);

/// A parsed value, with the text that it came from.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    value: &'a Parsed,
    span: Span,
    /// The whole text.
    text: &'a str,
}

/// What is wrong at a byte offset of the text.
pub(crate) struct Mistake {
    offset: usize,
    message: String,
}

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
                if is_object(entries) {
                    serializer.collect_map(pairs)
                } else {
                    serializer.collect_map([("$map", pairs.collect::<Vec<_>>())])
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
pub(crate) fn parse<T>(
    text: &str,
    read: impl FnOnce(Node) -> Result<T, Mistake>,
) -> Result<T, String> {
    let parse_and_read = || {
        let parsed = parse_json(text, MAX_JSON_DEPTH)?;
        if let Some(error) = parsed.errors.into_iter().next() {
            return Err(error.into());
        }
        match &parsed.root {
            Some(root) => read(Node { value: &root.value, span: root.span, text }),
            None => Err(Mistake { offset: 0, message: "there is no JSON here".into() }),
        }
    };
    parse_and_read().map_err(|Mistake { offset, message }| {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("{}:{column}: {message}", before.matches('\n').count() + 1)
    })
}

/// One value, as typed on a command line.
pub fn from_text(text: &str) -> Result<Value, String> {
    parse(text, |node| node.to_stored())
}

impl<'a> Node<'a> {
    /// An object's members, with their names.
    pub fn members(self) -> Result<Vec<(&'a str, Self)>, Mistake> {
        let table = self.value.as_table().ok_or_else(|| self.mistake("expected an object"))?;
        let members = table.members().iter().map(|(name, member)| {
            (name.as_str(), Self { value: &member.value, span: member.span, ..self })
        });
        Ok(members.collect())
    }

    /// The value as it is written.
    pub fn spelling(self) -> &'a str {
        &self.text[self.span.range()]
    }

    pub fn mistake(self, message: impl ToString) -> Mistake {
        Mistake { offset: self.span.range().start, message: message.to_string() }
    }

    /// The value to store, with the `$` escapes undone.
    pub fn to_stored(self) -> Result<Value, Mistake> {
        Ok(match self.value {
            Parsed::Null => Value::Null,
            Parsed::Bool(flag) => Value::Bool(*flag),
            Parsed::Text(text) => text.as_str().into(),
            // The tree's numbers have 64 bits, and a stored one may have 128.
            Parsed::Number(_) => {
                number(self.spelling()).ok_or_else(|| self.mistake("this number is too large"))?
            }
            Parsed::List(list) => {
                let mut items = Vec::with_capacity(list.len());
                for item in list.items() {
                    items.push(Self { value: &item.value, span: item.span, ..self }.to_stored()?);
                }
                Value::Array(items)
            }
            Parsed::Table(_) => match &self.members()?[..] {
                [(name, content)] if name.starts_with('$') => {
                    let invalid = "this is no valid `$float`, `$bytes`, `$map` or `$tag`";
                    escape(name, content.to_stored()?).ok_or_else(|| self.mistake(invalid))?
                }
                members => {
                    let mut entries = Vec::with_capacity(members.len());
                    for (name, node) in members {
                        entries.push(((*name).into(), node.to_stored()?));
                    }
                    Value::Map(entries)
                }
            },
        })
    }
}

impl From<SyntaxError> for Mistake {
    fn from(error: SyntaxError) -> Self {
        let message = match error.kind {
            SyntaxErrorKind::Malformed(message) => message,
            SyntaxErrorKind::TooDeep => format!("nested more than {MAX_JSON_DEPTH} deep"),
            SyntaxErrorKind::RepeatedKey { key, .. } => {
                format!("`{}` is given twice", shorten(&key, 40))
            }
        };
        Self { offset: error.span.start, message }
    }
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
