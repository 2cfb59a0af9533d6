//! Stands between a type and ciborium as a value is written.
//!
//! - It stores `0.1f32` as `0.1`, so that an export shows it so, and not as `0.10000000149011612`.
//! - It asks for the readable form of a type that has two, and notes that there was one.

use std::cell::Cell;

use serde::ser::{self, Serialize, Serializer};

use crate::value::Number;

/// A value or a serializer, and whether any type has asked `is_human_readable`.
pub(super) struct Tidy<'a, T>(pub T, pub &'a Cell<bool>);

impl<T: Serialize + ?Sized> Serialize for Tidy<'_, &T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Tidy(serializer, self.1))
    }
}

type Name = &'static str;

macro_rules! unchanged {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        fn $method(self, $($argument: $ty),*) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument),*)
        }
    )*};
}

macro_rules! wrapping {
    ($($method:ident($($argument:ident: $ty:ty),*);)*) => {$(
        fn $method<T: Serialize + ?Sized>(self, $($argument: $ty,)* value: &T) -> Result<S::Ok, S::Error> {
            self.0.$method($($argument,)* &Tidy(value, self.1))
        }
    )*};
}

macro_rules! opening {
    ($($method:ident($($argument:ident: $ty:ty),*) -> $compound:ident;)*) => {$(
        type $compound = Tidy<'a, S::$compound>;
        fn $method(self, $($argument: $ty),*) -> Result<Self::$compound, S::Error> {
            self.0.$method($($argument),*).map(|inner| Tidy(inner, self.1))
        }
    )*};
}

impl<'a, S: Serializer> Serializer for Tidy<'a, S> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        self.0.serialize_f64(Number::from_f32(value).as_f64())
    }

    fn is_human_readable(&self) -> bool {
        self.1.set(true);
        true
    }

    unchanged! {
        serialize_bool(v: bool); serialize_f64(v: f64); serialize_char(v: char); serialize_str(v: &str);
        serialize_i8(v: i8); serialize_i16(v: i16); serialize_i32(v: i32); serialize_i64(v: i64);
        serialize_u8(v: u8); serialize_u16(v: u16); serialize_u32(v: u32); serialize_u64(v: u64);
        serialize_i128(v: i128); serialize_u128(v: u128); serialize_bytes(v: &[u8]);
        serialize_none(); serialize_unit(); serialize_unit_struct(name: Name);
        serialize_unit_variant(name: Name, index: u32, variant: Name);
    }

    wrapping! {
        serialize_some();
        serialize_newtype_struct(name: Name);
        serialize_newtype_variant(name: Name, index: u32, variant: Name);
    }

    opening! {
        serialize_seq(len: Option<usize>) -> SerializeSeq;
        serialize_map(len: Option<usize>) -> SerializeMap;
        serialize_tuple(len: usize) -> SerializeTuple;
        serialize_struct(name: Name, len: usize) -> SerializeStruct;
        serialize_tuple_struct(name: Name, len: usize) -> SerializeTupleStruct;
        serialize_tuple_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeTupleVariant;
        serialize_struct_variant(name: Name, index: u32, variant: Name, len: usize) -> SerializeStructVariant;
    }
}

macro_rules! compounds {
    ($($compound:ident { $($method:ident($($key:ident)?)),+ })*) => {$(
        impl<S: ser::$compound> ser::$compound for Tidy<'_, S> {
            type Ok = S::Ok;
            type Error = S::Error;
            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error> {
                self.0.$method($($key,)? &Tidy(value, self.1))
            })+
            fn end(self) -> Result<S::Ok, S::Error> {
                self.0.end()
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
