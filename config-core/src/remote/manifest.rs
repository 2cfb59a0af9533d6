//! The list of a server's assets. Whoever holds one knows that its names and limits were checked.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::blob::{Blob, MAX_SIZE};
use super::error::Error;

/// The name of the asset that is a settings layer, and of that layer.
pub const TUNING: &str = "tuning.json";

pub(super) const FILE: &str = "manifest.json";
pub(super) const MAX_BYTES: u64 = 48 << 20;
pub(super) const MAX_ENTRIES: usize = 100_000;
const MAX_NAME: usize = 255;
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Wire", into = "Wire")]
pub(super) struct Manifest {
    pub assets: BTreeMap<String, Blob>,
    pub claims: Claims,
}

/// What a signature vouches for beside the assets. An unsigned manifest has none of them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Claims {
    pub game: Option<String>,
    pub serial: Option<u64>,
    /// In seconds since 1970.
    pub expires: Option<u64>,
}

#[derive(Serialize, Deserialize)]
struct Wire {
    version: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    serial: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expires: Option<u64>,
    assets: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    size: u64,
    sha256: String,
}

impl Manifest {
    /// It pays no heed to a signature.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        /// A later version may have any other shape.
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let invalid = |error: serde_json::Error| Error::BadManifest(error.to_string());
        match serde_json::from_str(&text).map_err(invalid)? {
            Versioned { version: VERSION } => serde_json::from_str(&text).map_err(invalid),
            Versioned { version } => Err(Error::BadManifest(format!(
                "it has version {version}, and this game reads {VERSION}"
            ))),
        }
    }
}

impl TryFrom<Wire> for Manifest {
    type Error = String;

    fn try_from(Wire { game, serial, expires, assets: entries, .. }: Wire) -> Result<Self, String> {
        if entries.len() > MAX_ENTRIES {
            return Err(format!("it has over {MAX_ENTRIES} assets"));
        }
        let (mut assets, mut sizes) = (BTreeMap::new(), HashMap::new());
        for Entry { name, size, sha256 } in entries {
            check_name(&name)?;
            let sha256 = sha256.to_ascii_lowercase();
            if !Blob::is_checksum(&sha256) {
                return Err(format!("the checksum of {name:?} is not 64 hex digits"));
            } else if size > MAX_SIZE {
                return Err(format!("{name:?} is over {} MiB", MAX_SIZE >> 20));
            } else if *sizes.entry(sha256.clone()).or_insert(size) != size {
                return Err(format!("{name:?} has the checksum of an asset of another size"));
            } else if assets.contains_key(&name) {
                return Err(format!("{name:?} is listed twice"));
            }
            assets.insert(name, Blob { size, sha256 });
        }
        Ok(Self { assets, claims: Claims { game, serial, expires } })
    }
}

impl From<Manifest> for Wire {
    fn from(Manifest { assets, claims: Claims { game, serial, expires } }: Manifest) -> Self {
        let entry = |(name, Blob { size, sha256 })| Entry { name, size, sha256 };
        Self {
            version: VERSION,
            game,
            serial,
            expires,
            assets: assets.into_iter().map(entry).collect(),
        }
    }
}

/// A name must stay inside a folder on every system, and show as what it is.
pub(super) fn check_name(name: &str) -> Result<(), String> {
    if name.len() > MAX_NAME {
        return Err(format!("a name is over {MAX_NAME} bytes"));
    }
    let is_plain = |part: &str| {
        let is_odd = |letter: char| letter.is_control() || matches!(letter, '\\' | ':');
        !part.trim().is_empty() && !part.starts_with('.') && !part.contains(is_odd)
    };
    if name.split('/').all(is_plain) {
        return Ok(());
    }
    Err(format!(
        "{name:?} is not a name like audio/jump.wav: no part may be empty, start with a dot, or hold \\ or :"
    ))
}

/// In seconds since 1970.
pub(super) fn now() -> u64 {
    super::system::SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs())
}
