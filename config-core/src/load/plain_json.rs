//! Reads JSON without comments straight into figment's values, which spares building a syntax tree.
//! It explains nothing: whatever it declines goes to the full parser.

use std::fmt;

use figment::value::{Dict, Empty, Tag, Value};
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::declare::MAX_DEPTH;

pub(super) fn parse(text: &str) -> Option<Dict> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let root = Node { room: MAX_DEPTH }.deserialize(&mut parser).ok()?;
    parser.end().ok().and(root.into_dict())
}

#[derive(Clone, Copy)]
struct Node {
    /// How many more levels may open.
    room: usize,
}

impl Node {
    fn inner<E: Error>(self) -> Result<Self, E> {
        Ok(Self { room: self.room.checked_sub(1).ok_or_else(|| E::custom("too deep"))? })
    }
}

impl<'de> DeserializeSeed<'de> for Node {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        parser.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($ty:ty))*) => {$(
        fn $method<E>(self, scalar: $ty) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Node {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    scalars!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Empty::None.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let (inner, mut items) = (self.inner()?, Vec::new());
        while let Some(item) = list.next_element_seed(inner)? {
            items.push(item);
        }
        Ok(Value::Array(Tag::Default, items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut table: A) -> Result<Value, A::Error> {
        let (inner, mut dict) = (self.inner()?, Dict::new());
        while let Some(name) = table.next_key()? {
            if dict.insert(name, table.next_value_seed(inner)?).is_some() {
                return Err(Error::custom("a repeated key"));
            }
        }
        Ok(Value::Dict(Tag::Default, dict))
    }
}
