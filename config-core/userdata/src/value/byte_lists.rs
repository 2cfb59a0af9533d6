//! A long `Vec<u8>`, stored as its bytes. As a list of CBOR numbers it would take nearly twice the room.
//!
//! The bytes have the tag that RFC 8746 gives to a list of `u8`. ciborium hands them to a type that asks for a
//! list. But serde first reads all that is inside a `flatten` or a tagged or untagged enum into a buffer, without
//! saying what it wants. That buffer refuses a tag, and the value is then read again from its [`unpacked`] form.

use std::any::type_name;
use std::fmt;

use ciborium::tag::Required;
use ciborium_ll::{Decoder, Encoder, Header};
use serde::ser::Impossible;
use serde::{Serialize, Serializer};

const TAG: u64 = 64;
/// A shorter list stays one, and so stays readable in an export.
const SHORTEST: usize = 64;

/// A list of `u8`. It is serialized in the smaller of its two forms.
pub(super) struct ByteList(Vec<u8>);

impl ByteList {
    /// serde has no other way to tell what a list holds before its first item is written.
    pub fn is_item<T>() -> bool {
        matches!(type_name::<T>(), "u8" | "&u8")
    }

    /// For items that [`is_item`](Self::is_item) has passed.
    pub fn of(items: impl IntoIterator<Item = impl Serialize>) -> Self {
        Self(items.into_iter().map(|item| item.serialize(Byte).unwrap_or(0)).collect())
    }
}

impl Serialize for ByteList {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Bytes<'a>(&'a [u8]);
        impl Serialize for Bytes<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_bytes(self.0)
            }
        }
        if self.0.len() < SHORTEST {
            return self.0.serialize(serializer);
        }
        Required::<_, TAG>(Bytes(&self.0)).serialize(serializer)
    }
}

/// Gives back the `u8` that is serialized to it. The compiler turns a loop over this into a plain copy.
struct Byte;

type Name = &'static str;

macro_rules! refused {
    ($($method:ident$(<$generic:ident>)?($($ty:ty),*) -> $result:ty;)*) => {$(
        fn $method$(<$generic: Serialize + ?Sized>)?(self, $(_: $ty),*) -> Result<$result, fmt::Error> {
            Err(fmt::Error)
        }
    )*};
}

impl Serializer for Byte {
    type Ok = u8;
    type Error = fmt::Error;
    type SerializeSeq = Impossible<u8, fmt::Error>;
    type SerializeTuple = Self::SerializeSeq;
    type SerializeTupleStruct = Self::SerializeSeq;
    type SerializeTupleVariant = Self::SerializeSeq;
    type SerializeMap = Self::SerializeSeq;
    type SerializeStruct = Self::SerializeSeq;
    type SerializeStructVariant = Self::SerializeSeq;

    #[inline]
    fn serialize_u8(self, byte: u8) -> Result<u8, fmt::Error> {
        Ok(byte)
    }

    refused! {
        serialize_bool(bool) -> u8; serialize_char(char) -> u8; serialize_str(&str) -> u8; serialize_bytes(&[u8]) -> u8;
        serialize_i8(i8) -> u8; serialize_i16(i16) -> u8; serialize_i32(i32) -> u8; serialize_i64(i64) -> u8;
        serialize_u16(u16) -> u8; serialize_u32(u32) -> u8; serialize_u64(u64) -> u8;
        serialize_f32(f32) -> u8; serialize_f64(f64) -> u8;
        serialize_none() -> u8; serialize_some<T>(&T) -> u8; serialize_unit() -> u8; serialize_unit_struct(Name) -> u8;
        serialize_unit_variant(Name, u32, Name) -> u8;
        serialize_newtype_struct<T>(Name, &T) -> u8; serialize_newtype_variant<T>(Name, u32, Name, &T) -> u8;
        serialize_seq(Option<usize>) -> Self::SerializeSeq; serialize_map(Option<usize>) -> Self::SerializeSeq;
        serialize_tuple(usize) -> Self::SerializeSeq; serialize_tuple_struct(Name, usize) -> Self::SerializeSeq;
        serialize_struct(Name, usize) -> Self::SerializeSeq;
        serialize_tuple_variant(Name, u32, Name, usize) -> Self::SerializeSeq;
        serialize_struct_variant(Name, u32, Name, usize) -> Self::SerializeSeq;
    }
}

/// The same value with each such list written out as numbers. `None` if it has none.
pub(super) fn unpacked(mut cbor: &[u8]) -> Option<Vec<u8>> {
    let (mut unpacked, mut has_list) = (Vec::new(), false);
    while !cbor.is_empty() {
        let (header, whole, rest) = split_item(cbor)?;
        cbor = rest;
        match split_item(rest).filter(|_| header == Header::Tag(TAG)) {
            Some((Header::Bytes(Some(length)), bytes, rest)) => {
                let mut out = Encoder::from(&mut unpacked);
                out.push(Header::Array(Some(length))).ok()?;
                for byte in &bytes[bytes.len() - length..] {
                    out.push(Header::Positive((*byte).into())).ok()?;
                }
                (cbor, has_list) = (rest, true);
            }
            _ => unpacked.extend(whole),
        }
    }
    has_list.then_some(unpacked)
}

/// The first header, its bytes together with any text or bytes that belong to it, and what follows those.
fn split_item(cbor: &[u8]) -> Option<(Header, &[u8], &[u8])> {
    let mut decoder = Decoder::from(cbor);
    let header = decoder.pull().ok()?;
    let content = if let Header::Bytes(Some(length)) | Header::Text(Some(length)) = header {
        length
    } else {
        0
    };
    let (whole, rest) = cbor.split_at_checked(decoder.offset().checked_add(content)?)?;
    Some((header, whole, rest))
}
