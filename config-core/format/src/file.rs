//! From a file to its text.

use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::formats::Format;
use crate::platform::{Platform, System};

/// The largest settings file, in bytes.
pub const MAX_BYTES: usize = 16 << 20;

/// Why a file never reached a parser.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unreadable {
    UnknownExtension,
    TooLarge,
    NotText,
}

/// Reads one byte past the limit at most, so that a huge file is refused without being read.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    // So an optional file is simply absent.
    if !System::HAS_FILES {
        return Err(io::Error::new(io::ErrorKind::NotFound, "a web page has no files"));
    }
    let file = File::open(path)?;
    let limit = MAX_BYTES as u64 + 1;
    let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize);
    file.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Takes UTF-8, or UTF-16 with a byte-order mark. The mark is no part of the text.
pub fn decode(bytes: &[u8]) -> Result<String, Unreadable> {
    if bytes.len() > MAX_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed { Err(Unreadable::NotText) } else { without_zeros(text.into_owned()) }
}

/// As [`decode`], for the bytes of a `str`. It spares a game that has no other text the decoder's 160 kB.
pub fn decode_utf8(bytes: &[u8]) -> Result<String, Unreadable> {
    if bytes.len() > MAX_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let text = str::from_utf8(bytes).map_err(|_| Unreadable::NotText)?;
    without_zeros(text.strip_prefix('\u{feff}').unwrap_or(text).into())
}

/// UTF-16 without its mark can pass for UTF-8, with a zero beside each letter.
fn without_zeros(text: String) -> Result<String, Unreadable> {
    if text.contains('\0') { Err(Unreadable::NotText) } else { Ok(text) }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::UnknownExtension => f.write_str(&Format::extension_advice()),
            Self::TooLarge => {
                write!(f, "the file is larger than the limit of {} MiB", MAX_BYTES >> 20)
            }
            Self::NotText => f.write_str("the file is not UTF-8 text: save it as UTF-8"),
        }
    }
}
