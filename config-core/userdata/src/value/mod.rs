//! Values as CBOR, which keeps what JSON cannot: any map key, infinity, bytes and 128-bit numbers.

mod byte_lists;
mod reader;
mod writer;

use std::cell::Cell;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Error;
use super::stored::{Bytes, Stored};
use config_core_declare::value::shorten;
use reader::Carefully;
use writer::Tidy;

const MAX_VALUE_BYTES: usize = 64 << 20;
pub(crate) const MAX_DEPTH: usize = 128;

/// A CBOR tag, which starts a value whose types gave their readable forms.
///
/// Some types have two: a `SocketAddr` is text or numbers. Inside a tagged enum or a `flatten`, serde
/// always reads the readable one, whatever the format says, so only that is sure to come back. A
/// value without the tag has the compact forms, or no such type.
const READABLE: [u8; 5] = [0xda, b'c', b'c', b'r', b'1'];

pub(crate) fn encode(key: &str, value: &(impl Serialize + ?Sized)) -> Result<Bytes, Error> {
    let refuse = |why: &str| Error::Refused(format!("cannot store `{}`: {why}", shorten(key, 120)));
    let (mut bytes, has_two_forms) = (Vec::with_capacity(64), Cell::new(false));
    ciborium::into_writer(&Tidy::new(value, &has_two_forms), &mut bytes).map_err(|error| {
        match error {
            ciborium::ser::Error::Value(why) => refuse(&why),
            ciborium::ser::Error::Io(why) => refuse(&why.to_string()),
        }
    })?;
    if has_two_forms.get() {
        bytes.splice(..0, READABLE);
    }
    if bytes.len() > MAX_VALUE_BYTES {
        return Err(refuse(&format!("the value takes {} bytes, over 64 MiB", bytes.len())));
    }
    Ok(bytes.into())
}

/// Reads a large value's file, if it has one.
#[inline]
pub(crate) fn read<T: DeserializeOwned>(key: &str, value: &Stored) -> Result<T, Error> {
    decode(key, &value.load(key)?)
}

#[inline]
pub(crate) fn decode<T: DeserializeOwned>(key: &str, bytes: &[u8]) -> Result<T, Error> {
    decode_as_it_is(key, bytes).or_else(|error| match byte_lists::unpacked(bytes) {
        Some(unpacked) => decode_as_it_is(key, &unpacked),
        None => Err(error),
    })
}

#[inline]
fn decode_as_it_is<T: DeserializeOwned>(key: &str, bytes: &[u8]) -> Result<T, Error> {
    use ciborium::de::from_reader_with_buffer as read;
    // Clearing ciborium's own 4 KiB would take longer than reading a small value.
    let scratch = &mut [0; 256];
    let decoded = match bytes.strip_prefix(&READABLE) {
        Some(bytes) => read(bytes, scratch).map(|value: Carefully<T, true>| value.0),
        None => read(bytes, scratch).map(|value: Carefully<T, false>| value.0),
    };
    decoded.map_err(|error| {
        let message = match error {
            ciborium::de::Error::Semantic(_, message) => shorten(&message, 200),
            _ => format!("it is no `{}`", std::any::type_name::<T>()),
        };
        Error::WrongType { key: key.into(), message }
    })
}

/// A data version, as it is stored.
pub(crate) fn of_version(version: u32) -> Stored {
    let mut bytes = Vec::new();
    // A number can always be written to a `Vec`.
    let _ = ciborium::into_writer(&version, &mut bytes);
    bytes.into()
}

pub(crate) fn version_in(stored: Option<&Stored>) -> u32 {
    stored.and_then(|value| read("version", value).ok()).unwrap_or(0)
}
