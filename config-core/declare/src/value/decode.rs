//! From the tree to any `Deserialize` type. It reads as serde_json would, except that `12.0` serves
//! as a whole number, a map's key may be JSON text, and an error knows its path.

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error as _, MapAccess, SeqAccess, VariantAccess,
    Visitor,
};
use serde::{Deserialize, forward_to_deserialize_any};

use super::number::Number;
use super::serde_error::{SerdeError, SerdeReason};
use super::tree::{Item, Member, Text, Value};

type Decoded<'de, V> = Result<<V as Visitor<'de>>::Value, SerdeError>;
type Name = &'static str;
type Names = &'static [&'static str];

macro_rules! integers {
    ($($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
            match self {
                Value::Number(number) => {
                    visit_number(number.as_integer().map_or(*number, Number::from_integer), visitor)
                }
                other => other.deserialize_any(visitor),
            }
        }
    )*};
}

/// No text is lent to the type, so the value may be a short-lived one, as a parsed key is.
impl<'de> Deserializer<'de> for &Value {
    type Error = SerdeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        match self {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Number(number) => visit_number(*number, visitor),
            Value::Text(text) => visitor.visit_str(text),
            Value::List(list) => {
                let mut items = Items { items: list.items(), next: 0 };
                let decoded = visitor.visit_seq(&mut items)?;
                if items.next < list.len() {
                    return Err(SerdeError::invalid_length(list.len(), &"fewer items"));
                }
                Ok(decoded)
            }
            Value::Table(table) => {
                visitor.visit_map(Members { rest: table.members().iter(), current: None })
            }
        }
    }

    integers! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        if self.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Decoded<'de, V> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: Name, _: Names, visitor: V) -> Decoded<'de, V> {
        let only_member = self.as_table().filter(|table| table.len() == 1);
        match (self, only_member.and_then(|table| table.iter().next())) {
            (Value::Text(name), _) => visitor.visit_enum(Variant { name, data: None }),
            (_, Some((name, data))) => visitor.visit_enum(Variant { name, data: Some(data) }),
            _ => Err(SerdeError::custom("expected a variant's name, or a table with one key")),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: Name,
        fields: Names,
        visitor: V,
    ) -> Decoded<'de, V> {
        self.deserialize_any(visitor).map_err(|error| with_fields(error, self, fields))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map
        identifier
    }
}

#[cold]
fn with_fields(error: SerdeError, refused: &Value, fields: Names) -> SerdeError {
    if refused.as_text().is_some() { error.with_names(fields) } else { error }
}

#[inline]
fn visit_number<'de, V: Visitor<'de>>(number: Number, visitor: V) -> Decoded<'de, V> {
    match number {
        Number::Unsigned(whole) => visitor.visit_u64(whole),
        Number::Negative(whole) => visitor.visit_i64(whole),
        Number::Float(float) if float.is_finite() => visitor.visit_f64(float),
        Number::Float(_) => Err(SerdeError::new(SerdeReason::NotFinite)),
    }
}

struct Items<'a> {
    items: &'a [Item],
    next: usize,
}

impl<'de> SeqAccess<'de> for Items<'_> {
    type Error = SerdeError;

    fn next_element_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, SerdeError>
    where
        S: DeserializeSeed<'de>,
    {
        let index = self.next;
        let Some(item) = self.items.get(index) else { return Ok(None) };
        self.next += 1;
        seed.deserialize(&item.value).map(Some).map_err(|error| error.under(index.to_string()))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len() - self.next)
    }
}

struct Members<'a> {
    rest: std::slice::Iter<'a, (Text, Member)>,
    current: Option<&'a (Text, Member)>,
}

impl<'de> MapAccess<'de> for Members<'_> {
    type Error = SerdeError;

    fn next_key_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, SerdeError>
    where
        S: DeserializeSeed<'de>,
    {
        self.current = self.rest.next();
        let Some((name, _)) = self.current else { return Ok(None) };
        seed.deserialize(Key(name)).map(Some).map_err(|error| bad_key(name, &error))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, SerdeError> {
        let (name, member) =
            self.current.take().ok_or_else(|| SerdeError::custom("a value without a key"))?;
        seed.deserialize(&member.value).map_err(|error| error.under(name.clone()))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

fn bad_key(name: &Text, error: &SerdeError) -> SerdeError {
    SerdeError::new(SerdeReason::BadKey(error.to_string()))
        .with_names(error.names())
        .under(name.clone())
}

/// A table's key. It is text to a type that asks for text, and JSON to any other: `7`, `true`,
/// `[1,2]` or `{"Code":3}`.
#[derive(Clone, Copy)]
struct Key<'a>(&'a Text);

impl Key<'_> {
    fn parsed(self) -> Value {
        // JSON has no `07`, but a number's own parser has.
        if let Ok(whole) = self.0.parse() {
            return Value::Number(Number::from_integer(whole));
        }
        serde_json::from_str(self.0).unwrap_or_else(|_| Value::Text(self.0.clone()))
    }
}

macro_rules! parsed_keys {
    ($($method:ident($($argument:ident: $ty:ty),*))*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Decoded<'de, V> {
            self.parsed().$method($($argument,)* visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Key<'_> {
    type Error = SerdeError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        visitor.visit_str(self.0)
    }

    parsed_keys! {
        deserialize_bool() deserialize_f32() deserialize_f64() deserialize_unit()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_seq() deserialize_map() deserialize_tuple(length: usize)
        deserialize_unit_struct(name: Name) deserialize_struct(name: Name, fields: Names)
        deserialize_tuple_struct(name: Name, length: usize)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Decoded<'de, V> {
        if self.0 == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Decoded<'de, V> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        variants: Names,
        visitor: V,
    ) -> Decoded<'de, V> {
        let has_data = self.0.starts_with('{');
        let key = if has_data { self.parsed() } else { Value::Text(self.0.clone()) };
        key.deserialize_enum(name, variants, visitor)
    }

    forward_to_deserialize_any!(char str string bytes byte_buf identifier ignored_any);
}

#[derive(Clone, Copy)]
struct Variant<'a> {
    name: &'a Text,
    data: Option<&'a Value>,
}

impl Variant<'_> {
    fn read<T>(self, read: impl FnOnce(&Value) -> Result<T, SerdeError>) -> Result<T, SerdeError> {
        let lacks_data = || SerdeError::custom(format!("the variant `{}` takes data", self.name));
        read(self.data.ok_or_else(lacks_data)?).map_err(|error| error.under(self.name.clone()))
    }
}

impl<'de> EnumAccess<'de> for Variant<'_> {
    type Error = SerdeError;
    type Variant = Self;

    fn variant_seed<S>(self, seed: S) -> Result<(S::Value, Self), SerdeError>
    where
        S: DeserializeSeed<'de>,
    {
        Ok((seed.deserialize(Key(self.name))?, self))
    }
}

impl<'de> VariantAccess<'de> for Variant<'_> {
    type Error = SerdeError;

    fn unit_variant(self) -> Result<(), SerdeError> {
        self.data.map_or(Ok(()), <()>::deserialize)
    }

    fn newtype_variant_seed<S>(self, seed: S) -> Result<S::Value, SerdeError>
    where
        S: DeserializeSeed<'de>,
    {
        self.read(|data| seed.deserialize(data))
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Decoded<'de, V> {
        self.read(|data| data.deserialize_any(visitor))
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Decoded<'de, V> {
        self.read(|data| data.deserialize_struct("", fields, visitor))
    }
}
