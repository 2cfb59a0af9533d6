//! Mends two habits of `serde_json::to_value`: it widens `0.1f32` to `0.10000000149011612`, and it
//! turns NaN and infinity into `null`.

use serde::ser::{self, Error as _, Serialize, Serializer};
use serde_json::Value;

/// A serializer, or a value, whose floats keep their shortest spelling and, if `FINITE`, are finite.
pub struct Exact<T, const FINITE: bool = true>(pub(crate) T);

pub(crate) fn to_json(value: &(impl Serialize + ?Sized)) -> serde_json::Result<Value> {
    serde_json::to_value(Exact::<_>(value))
}

impl<T: Serialize + ?Sized, const FINITE: bool> Serialize for Exact<&T, FINITE> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(Exact::<_, FINITE>(serializer))
    }
}

/// The `f64` that has the shortest spelling of `value`.
fn widen(value: f32) -> f64 {
    let leads_back = |wide: &f64| *wide as f32 == value;
    // No two decimals of six digits share an `f32`, so the usual number needs no printing.
    let thousandths = (f64::from(value) * 1000.0).round();
    let usual = Some(thousandths / 1000.0).filter(|_| thousandths.abs() < 1e6).filter(leads_back);
    // For a very few numbers, rounding twice would not lead back.
    usual.or_else(|| value.to_string().parse().ok().filter(leads_back)).unwrap_or(value.into())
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
            self.0.$method($($argument,)* &Exact::<_, FINITE>(value))
        }
    )*};
}

macro_rules! opening {
    ($($method:ident($($argument:ident: $ty:ty),*) -> $compound:ident;)*) => {$(
        type $compound = Exact<S::$compound, FINITE>;
        fn $method(self, $($argument: $ty),*) -> Result<Self::$compound, S::Error> {
            self.0.$method($($argument),*).map(Exact)
        }
    )*};
}

impl<S: Serializer, const FINITE: bool> Serializer for Exact<S, FINITE> {
    type Ok = S::Ok;
    type Error = S::Error;

    fn serialize_f32(self, value: f32) -> Result<S::Ok, S::Error> {
        self.serialize_f64(widen(value))
    }

    fn is_human_readable(&self) -> bool {
        self.0.is_human_readable()
    }

    fn serialize_f64(self, value: f64) -> Result<S::Ok, S::Error> {
        if FINITE && !value.is_finite() {
            return Err(S::Error::custom("the number is not finite, or too large for its type"));
        }
        self.0.serialize_f64(value)
    }

    unchanged! {
        serialize_bool(v: bool); serialize_char(v: char); serialize_str(v: &str);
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
        impl<S: ser::$compound, const FINITE: bool> ser::$compound for Exact<S, FINITE> {
            type Ok = S::Ok;
            type Error = S::Error;
            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: Name,)? value: &T) -> Result<(), S::Error> {
                self.0.$method($($key,)? &Exact::<_, FINITE>(value))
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
