//! Mends how ciborium reads, by standing between it and the type.
//!
//! - It refuses a list that has more items than the type reads. ciborium would take the next for
//!   the next field, so `([1, 2, 3], 500)` read as `([u32; 2], u32)` would be `([1, 2], 3)`.
//! - It refuses a variant that has data where the type has none, and the other way round. ciborium would take
//!   that data for the next field too, so `(Potion(7), 500)` would be read as `(Potion, 7)`.
//! - A whole number serves as a float.
//! - Text of any length can be read by a type that asks to borrow it.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{
    Deserialize, DeserializeSeed, Deserializer, EnumAccess, Error, IgnoredAny, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

/// A `T` that is read through [`Careful`].
pub(super) struct Carefully<T, const IS_READABLE: bool>(pub T);

impl<'de, T: Deserialize<'de>, const IS_READABLE: bool> Deserialize<'de>
    for Carefully<T, IS_READABLE>
{
    fn deserialize<D: Deserializer<'de>>(inner: D) -> Result<Self, D::Error> {
        T::deserialize(Careful { inner, is_readable: IS_READABLE }).map(Self)
    }
}

/// Any of serde's actors, which wraps each other one that it meets.
struct Careful<T> {
    inner: T,
    /// The answer to `is_human_readable`.
    is_readable: bool,
}

impl<T> Careful<T> {
    fn wrap<U>(&self, inner: U) -> Careful<U> {
        Careful { inner, is_readable: self.is_readable }
    }
}

type Name = &'static str;
type Names = &'static [&'static str];

macro_rules! forward {
    ($($method:ident($($argument:ident: $ty:ty),*) => $target:ident;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $($argument: $ty,)* visitor: V) -> Result<V::Value, Self::Error> {
            let visitor = self.wrap(visitor);
            self.inner.$target($($argument,)* visitor)
        }
    )*};
    ($($method:ident($($argument:ident: $ty:ty),*))*) => {
        forward!($($method($($argument: $ty),*) => $method;)*);
    };
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Careful<D> {
    type Error = D::Error;

    fn is_human_readable(&self) -> bool {
        self.is_readable
    }

    forward! {
        deserialize_f32() => deserialize_any;
        deserialize_f64() => deserialize_any;
        deserialize_identifier() => deserialize_any;
        deserialize_str() => deserialize_string;
        deserialize_bytes() => deserialize_byte_buf;
    }

    forward! {
        deserialize_any() deserialize_ignored_any() deserialize_bool() deserialize_char()
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_string() deserialize_byte_buf() deserialize_option() deserialize_unit()
        deserialize_seq() deserialize_map() deserialize_tuple(length: usize)
        deserialize_unit_struct(name: Name) deserialize_newtype_struct(name: Name)
        deserialize_tuple_struct(name: Name, length: usize)
        deserialize_struct(name: Name, fields: Names)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        // ciborium's own types for CBOR tags ask under this name.
        if name == "@@TAG@@" {
            let visitor = self.wrap(visitor);
            return self.inner.deserialize_enum(name, variants, visitor);
        }
        self.deserialize_any(AsEnum(visitor))
    }
}

/// Takes text for a variant without data, and a map of one entry for a variant with data.
struct AsEnum<V>(V);

impl<'de, V: Visitor<'de>> Visitor<'de> for AsEnum<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<V::Value, E> {
        self.0.visit_enum(StrDeserializer::new(name))
    }

    fn visit_map<A: MapAccess<'de>>(self, entry: A) -> Result<V::Value, A::Error> {
        self.0.visit_enum(MapAccessDeserializer::new(entry))
    }
}

macro_rules! scalars {
    ($($method:ident($($value:ident: $ty:ty)?))*) => {$(
        #[inline]
        fn $method<E: Error>(self, $($value: $ty)?) -> Result<V::Value, E> {
            self.inner.$method($($value)?)
        }
    )*};
}

/// The narrower numbers go to the wider by default, as ciborium never gives them.
impl<'de, V: Visitor<'de>> Visitor<'de> for Careful<V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.inner.expecting(f)
    }

    scalars! {
        visit_none() visit_unit() visit_bool(v: bool) visit_char(v: char) visit_f64(v: f64)
        visit_i64(v: i64) visit_i128(v: i128) visit_u64(v: u64) visit_u128(v: u128)
        visit_str(v: &str) visit_string(v: String) visit_bytes(v: &[u8]) visit_byte_buf(v: Vec<u8>)
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        let value = self.wrap(value);
        self.inner.visit_some(value)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, value: D) -> Result<V::Value, D::Error> {
        let value = self.wrap(value);
        self.inner.visit_newtype_struct(value)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        let variant = self.wrap(variant);
        self.inner.visit_enum(variant)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        let mut items = Parts { access: self.wrap(items), has_ended: false };
        let value = self.inner.visit_seq(&mut items)?;
        match items.next_element::<IgnoredAny>()? {
            None => Ok(value),
            Some(_) => Err(Error::custom("a list has more items than the type takes")),
        }
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let mut entries = Parts { access: self.wrap(entries), has_ended: false };
        let value = self.inner.visit_map(&mut entries)?;
        match entries.next_key::<IgnoredAny>()? {
            None => Ok(value),
            Some(_) => Err(Error::custom("a map has more entries than the type takes")),
        }
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Careful<S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<S::Value, D::Error> {
        let value = self.wrap(value);
        self.inner.deserialize(value)
    }
}

/// A list or a map. One of unstated length must not be asked again once it has ended.
struct Parts<A> {
    access: Careful<A>,
    has_ended: bool,
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Parts<A> {
    type Error = A::Error;

    fn next_element_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        let seed = self.access.wrap(seed);
        let item = if self.has_ended { None } else { self.access.inner.next_element_seed(seed)? };
        self.has_ended = item.is_none();
        Ok(item)
    }

    fn size_hint(&self) -> Option<usize> {
        self.access.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Parts<A> {
    type Error = A::Error;

    fn next_key_seed<S>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        let seed = self.access.wrap(seed);
        let key = if self.has_ended { None } else { self.access.inner.next_key_seed(seed)? };
        self.has_ended = key.is_none();
        Ok(key)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let seed = self.access.wrap(seed);
        self.access.inner.next_value_seed(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.access.inner.size_hint()
    }
}

impl<'de, A: EnumAccess<'de>> EnumAccess<'de> for Careful<A> {
    type Error = A::Error;
    type Variant = Careful<A::Variant>;

    fn variant_seed<S>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error>
    where
        S: DeserializeSeed<'de>,
    {
        let (seed, is_readable) = (self.wrap(seed), self.is_readable);
        let (name, inner) = self.inner.variant_seed(seed)?;
        Ok((name, Careful { inner, is_readable }))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Careful<A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        let seed = self.wrap(seed);
        self.inner.newtype_variant_seed(seed)
    }

    forward!(tuple_variant(length: usize) struct_variant(fields: Names));
}
