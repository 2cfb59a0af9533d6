//! Stands between a type and ciborium as a value is written.
//!
//! - It stores `0.1f32` as `0.1`, so that an export shows it so, and not as `0.10000000149011612`.
//! - It asks for the readable form of a type that has two, and notes that there was one.
//! - It refuses `Some(None)` and `Some(())`. CBOR has one null, so they would come back as `None`.
//! - It refuses what is too deep to be read back.
//! - It sorts a `HashMap` or `HashSet`, so that equal values have equal bytes, and a cloud save sees no change.
//! - It stores a long `Vec<u8>` as bytes.

use std::cell::Cell;

use serde::ser::{self, Serialize, Serializer};

use super::MAX_DEPTH;
use super::byte_lists::ByteList;
use config_core_declare::value::{Number, is_named};

/// A value or a serializer.
pub(super) struct Tidy<'a, T> {
    inner: T,
    /// Whether any type has asked `is_human_readable`.
    has_two_forms: &'a Cell<bool>,
    /// Whether this is all that a `Some` holds, and so must not be null.
    is_in_some: bool,
    /// How many of CBOR's arrays and maps lie around it.
    depth: usize,
}

impl<'a, T> Tidy<'a, T> {
    pub fn new(inner: T, has_two_forms: &'a Cell<bool>) -> Self {
        Self { inner, has_two_forms, is_in_some: false, depth: 0 }
    }

    /// The same place in the value, with something else inside.
    fn around<U>(&self, inner: U) -> Tidy<'a, U> {
        let Self { has_two_forms, is_in_some, depth, .. } = *self;
        Tidy { inner, has_two_forms, is_in_some, depth }
    }

    /// A place that lies so many `levels` further in.
    fn deeper<E: ser::Error>(&self, levels: usize) -> Result<Tidy<'a, ()>, E> {
        if self.depth + levels > MAX_DEPTH {
            return Err(E::custom(format!("the value is nested more than {MAX_DEPTH} deep")));
        }
        Ok(Tidy { is_in_some: false, depth: self.depth + levels, ..self.around(()) })
    }

    fn check_null<E: ser::Error>(&self) -> Result<(), E> {
        if self.is_in_some {
            return Err(E::custom(
                "it has a `Some` of nothing, such as `Some(None)`, which would come back as \
                 `None`; use an enum with a variant for each case",
            ));
        }
        Ok(())
    }
}

impl<T: Serialize + ?Sized> Serialize for Tidy<'_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.inner.serialize(self.around(serializer))
    }
}

type Name = &'static str;

macro_rules! unchanged {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<S::Ok, S::Error> {
            self.inner.$method($($argument),*)
        }
    )*};
}

macro_rules! nulls {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<S::Ok, S::Error> {
            self.check_null()?;
            self.inner.$method($($argument),*)
        }
    )*};
}

macro_rules! opening {
    ($($method:ident($($argument:ident: $ty:ty),*) -> $compound:ident, $levels:literal;)*) => {$(
        type $compound = Tidy<'a, S::$compound>;
        fn $method(self, $($argument: $ty),*) -> Result<Self::$compound, S::Error> {
            let inside = self.deeper($levels)?;
            self.inner.$method($($argument),*).map(|inner| inside.around(inner))
        }
    )*};
}

impl<'a, S: Serializer> Serializer for Tidy<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        self.inner.serialize_f64(Number::from_f32(value).as_f64())
    }

    fn is_human_readable(&self) -> bool {
        self.has_two_forms.set(true);
        true
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<S::Ok, S::Error> {
        if is_named::<I>("HashSet") {
            return self.list(sorted(items, |item| item));
        }
        if ByteList::is_item::<I::Item>() {
            self.deeper::<S::Error>(1)?;
            return ByteList::of(items).serialize(self.inner);
        }
        self.list(items)
    }

    fn collect_map<K: Serialize, V: Serialize, I>(self, entries: I) -> Result<S::Ok, S::Error>
    where
        I: IntoIterator<Item = (K, V)>,
    {
        if is_named::<I>("HashMap") {
            self.map(sorted(entries, |(key, _)| key))
        } else {
            self.map(entries)
        }
    }

    unchanged! {
        serialize_bool(v: bool); serialize_f64(v: f64); serialize_char(v: char); serialize_str(v: &str);
        serialize_i8(v: i8); serialize_i16(v: i16); serialize_i32(v: i32); serialize_i64(v: i64);
        serialize_u8(v: u8); serialize_u16(v: u16); serialize_u32(v: u32); serialize_u64(v: u64);
        serialize_i128(v: i128); serialize_u128(v: u128); serialize_bytes(v: &[u8]);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    nulls! {
        serialize_none(); serialize_unit(); serialize_unit_struct(name: Name);
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<S::Ok, S::Error> {
        let value = Tidy { is_in_some: true, ..self.around(value) };
        self.inner.serialize_some(&value)
    }

    /// A newtype leaves no trace in CBOR, so `Some(Id(None))` is a null too.
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        name: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let value = self.around(value);
        self.inner.serialize_newtype_struct(name, &value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        name: Name,
        index: u32,
        variant: Name,
        value: &T,
    ) -> Result<S::Ok, S::Error> {
        let value = self.deeper(1)?.around(value);
        self.inner.serialize_newtype_variant(name, index, variant, &value)
    }

    // A variant with several values is an array or a map inside a map.
    opening! {
        serialize_seq(len: Option<usize>) -> SerializeSeq, 1;
        serialize_map(len: Option<usize>) -> SerializeMap, 1;
        serialize_tuple(len: usize) -> SerializeTuple, 1;
        serialize_struct(name: Name, len: usize) -> SerializeStruct, 1;
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct, 1;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeTupleVariant, 2;
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeStructVariant, 2;
    }
}

impl<S: Serializer> Tidy<'_, S> {
    fn list(self, items: impl IntoIterator<Item = impl Serialize>) -> Result<S::Ok, S::Error> {
        let mut items = items.into_iter();
        let mut list = self.serialize_seq(exact_length(&items))?;
        items.try_for_each(|item| ser::SerializeSeq::serialize_element(&mut list, &item))?;
        ser::SerializeSeq::end(list)
    }

    fn map(
        self,
        entries: impl IntoIterator<Item = (impl Serialize, impl Serialize)>,
    ) -> Result<S::Ok, S::Error> {
        let mut entries = entries.into_iter();
        let mut map = self.serialize_map(exact_length(&entries))?;
        entries.try_for_each(|(key, value)| {
            ser::SerializeMap::serialize_entry(&mut map, &key, &value)
        })?;
        ser::SerializeMap::end(map)
    }
}

fn exact_length(items: &impl Iterator) -> Option<usize> {
    let (least, most) = items.size_hint();
    most.filter(|most| *most == least)
}

/// In the order of each key's own stored bytes. A key that cannot be stored fails when it is written.
fn sorted<T, K: Serialize>(items: impl IntoIterator<Item = T>, key: impl Fn(&T) -> &K) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort_by_cached_key(|item| super::encode("", key(item)).ok());
    items
}

macro_rules! compounds {
    ($($compound:ident { $($method:ident($($key:ident)?)),+ })*) => {$(
        impl<S: ser::$compound> ser::$compound for Tidy<'_, S> {
            type Ok = S::Ok;
            type Error = S::Error;
            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error> {
                let value = self.around(value);
                self.inner.$method($($key,)? &value)
            })+
            fn end(self) -> Result<S::Ok, S::Error> {
                self.inner.end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(key) }
    SerializeStructVariant { serialize_field(key) }
}
