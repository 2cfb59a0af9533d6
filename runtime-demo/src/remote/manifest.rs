//! The list of a server's assets. Whoever holds one knows that its names and limits were checked.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::blob::{Blob, MAX_SIZE};

pub(super) const FILE: &str = "manifest.json";
pub(super) const MAX_BYTES: u64 = 48 << 20;
pub(super) const MAX_ENTRIES: usize = 100_000;
const MAX_NAME: usize = 255;
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Wire", into = "Wire")]
pub(super) struct Manifest(pub BTreeMap<String, Blob>);

#[derive(Serialize, Deserialize)]
struct Wire {
    version: u32,
    assets: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    size: u64,
    sha256: String,
}

impl Manifest {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        /// A later version may have any other shape.
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let (text, ..) = encoding_rs::UTF_8.decode(bytes);
        let Versioned { version } = serde_json::from_str(&text)?;
        ensure!(version == VERSION, "it has version {version}, and this game reads {VERSION}");
        Ok(serde_json::from_str(&text)?)
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        let bytes = serde_json::to_vec(self)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "{FILE} would be over {} MiB", MAX_BYTES >> 20);
        Ok(bytes)
    }
}

impl TryFrom<Wire> for Manifest {
    type Error = String;

    fn try_from(wire: Wire) -> Result<Self, String> {
        checked(wire.assets).map_err(|error| format!("{error:#}"))
    }
}

impl From<Manifest> for Wire {
    fn from(Manifest(assets): Manifest) -> Self {
        let entry = |(name, Blob { size, sha256 })| Entry { name, size, sha256 };
        Self { version: VERSION, assets: assets.into_iter().map(entry).collect() }
    }
}

fn checked(entries: Vec<Entry>) -> Result<Manifest> {
    ensure!(entries.len() <= MAX_ENTRIES, "it has over {MAX_ENTRIES} assets");
    let (mut assets, mut sizes) = (BTreeMap::new(), HashMap::new());
    for Entry { name, size, sha256 } in entries {
        check_name(&name)?;
        let sha256 = sha256.to_ascii_lowercase();
        ensure!(Blob::is_checksum(&sha256), "the checksum of {name:?} is not 64 hex digits");
        ensure!(size <= MAX_SIZE, "{name:?} is over {} MiB", MAX_SIZE >> 20);
        let agrees = *sizes.entry(sha256.clone()).or_insert(size) == size;
        ensure!(agrees, "{name:?} has the checksum of an asset of another size");
        ensure!(!assets.contains_key(&name), "{name:?} is listed twice");
        assets.insert(name, Blob { size, sha256 });
    }
    Ok(Manifest(assets))
}

/// A name must stay inside a folder on every system, and show as what it is.
pub(super) fn check_name(name: &str) -> Result<()> {
    ensure!(name.len() <= MAX_NAME, "a name is over {MAX_NAME} bytes");
    let is_plain = |part: &str| {
        let is_odd = |letter: char| letter.is_control() || matches!(letter, '\\' | ':');
        !part.trim().is_empty() && !part.starts_with('.') && !part.contains(is_odd)
    };
    name.split('/').all(is_plain).then_some(()).with_context(|| {
        format!("{name:?} is not a name like audio/jump.wav: no part may be empty, start with a dot, or hold \\ or :")
    })
}
