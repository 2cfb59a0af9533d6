//! The tree as serde data of its own, and as the `serde_json::Value` of the public API.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::number::Number;
use super::tree::{Table, Text, Value};

/// Any crate in a game may turn on serde_json's `arbitrary_precision`. Its numbers then pass
/// through serde as a table with this one key, and their digits as text.
pub(super) const JSON_NUMBER_KEY: &str = "$serde_json::private::Number";

impl Value {
    /// Keys are sorted, so the result is the same with or without serde_json's `preserve_order`.
    pub fn to_json(&self) -> serde_json::Value {
        let mut json = serde_json::to_value(self).unwrap_or_default();
        json.sort_all_objects();
        json
    }

    /// The table, or the number that it stands for with `arbitrary_precision`.
    pub fn table_or_json_number(table: Table) -> Self {
        let digits = table.get(JSON_NUMBER_KEY).and_then(Self::as_text);
        digits.and_then(Self::from_json_digits).unwrap_or(Self::Table(table))
    }

    /// The number that `digits` spells, from a table with [`JSON_NUMBER_KEY`].
    pub(super) fn from_json_digits(digits: &str) -> Option<Self> {
        let whole = digits.parse().map(Number::from_integer);
        whole.or_else(|_| digits.parse().map(Number::Float)).ok().map(Self::Number)
    }
}

/// Compact JSON.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.to_json().fmt(f)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Bool(flag) => serializer.serialize_bool(*flag),
            Self::Number(Number::Unsigned(whole)) => serializer.serialize_u64(*whole),
            Self::Number(Number::Negative(whole)) => serializer.serialize_i64(*whole),
            Self::Number(Number::Float(float)) => serializer.serialize_f64(*float),
            Self::Text(text) => serializer.serialize_str(text),
            Self::List(list) => serializer.collect_seq(list.values()),
            Self::Table(table) => {
                serializer.collect_map(table.iter().map(|(name, value)| (name.as_str(), value)))
            }
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value that JSON can hold")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(Value::Bool(flag))
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Value, E> {
        Ok(Value::Number(Number::Unsigned(whole)))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Value, E> {
        Ok(Value::Number(Number::from_integer(whole.into())))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Value, E> {
        Ok(Value::Number(Number::Float(float)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let values = std::iter::from_fn(|| items.next_element().transpose());
        values.collect::<Result<_, _>>().map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut table = Table::default();
        while let Some((name, value)) = members.next_entry::<String, Value>()? {
            table.insert(Text::from(name), value);
        }
        Ok(Value::table_or_json_number(table))
    }
}
