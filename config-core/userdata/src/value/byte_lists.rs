//! A long `Vec<u8>`, stored as its bytes. As a list of CBOR numbers it would take nearly twice the room.
//!
//! The bytes have the tag that RFC 8746 gives to a list of `u8`. ciborium hands them to a type that asks for a
//! list. But serde first reads all that is inside a `flatten` or a tagged or untagged enum into a buffer, without
//! saying what it wants. That buffer refuses a tag, and the value is then read again from its [`unpacked`] form.

use std::any::type_name;

use ciborium::Value;
use ciborium::tag::Required;
use ciborium_ll::{Decoder, Encoder, Header};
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
        let byte = |item| match Value::serialized(&item) {
            Ok(Value::Integer(number)) => i128::from(number) as u8,
            _ => 0,
        };
        Self(items.into_iter().map(byte).collect())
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
