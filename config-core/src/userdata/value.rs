//! Values as CBOR, which keeps what JSON cannot: any map key, infinity, bytes and 128-bit numbers.

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use super::Error;
use super::commit::Bytes;
use super::shortest_floats::ShortestFloats;
use crate::value::shorten;

const MAX_VALUE_BYTES: usize = 64 << 20;
pub(super) const MAX_DEPTH: usize = 128;

pub(super) fn encode(key: &str, value: &(impl Serialize + ?Sized)) -> Result<Bytes, Error> {
    let refuse = |why: &str| Error::Refused(format!("cannot store `{}`: {why}", shorten(key, 120)));
    let mut bytes = Vec::with_capacity(64);
    ciborium::into_writer(&ShortestFloats(value), &mut bytes).map_err(|error| match error {
        ciborium::ser::Error::Value(why) => refuse(&why),
        ciborium::ser::Error::Io(why) => refuse(&why.to_string()),
    })?;
    if bytes.len() > MAX_VALUE_BYTES {
        return Err(refuse(&format!("the value takes {} bytes, over 64 MiB", bytes.len())));
    }
    // What is too deep to be read back must not be accepted. Each level takes a byte at least.
    let read = || ciborium::de::from_reader_with_recursion_limit(&bytes[..], MAX_DEPTH);
    if bytes.len() > MAX_DEPTH && !matches!(read(), Ok(IgnoredAny)) {
        return Err(refuse(&format!("the value is nested more than {MAX_DEPTH} deep")));
    }
    Ok(bytes.into())
}

pub(super) fn decode<T: DeserializeOwned>(key: &str, bytes: &[u8]) -> Result<T, Error> {
    ciborium::from_reader(bytes).map_err(|error| {
        let message = match error {
            ciborium::de::Error::Semantic(_, message) => shorten(&message, 200),
            _ => format!("it is no `{}`", std::any::type_name::<T>()),
        };
        Error::WrongType { key: key.into(), message }
    })
}
