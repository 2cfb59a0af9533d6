//! The downloads on this device, and what the game makes of them.

use std::collections::BTreeSet;

use anyhow::Result;
use config_core::Config;
use config_core::remote::{Cache, Candidate, Downloads, Objection, Trust};
use sha2::{Digest, Sha256};

use crate::NAME;
use crate::assets::{AssetSettings, Assets, Bundle, Media};

/// The downloaded assets, over the bundled ones.
pub struct OverBundle(pub Downloads);

/// Likewise, for a set that is being checked.
struct Trying<'a>(&'a Candidate<'a>);

/// The cache in `folder`.
#[cfg(not(target_family = "wasm"))]
pub fn cache_in(folder: &std::path::Path, trust: Trust) -> Cache {
    Cache::new(folder, NAME, trust).bundle(&bundle_checksum()).check(check)
}

/// The cache in the browser's storage.
#[cfg(target_family = "wasm")]
pub async fn cache_in_browser(trust: Trust) -> Result<Cache> {
    Ok(Cache::new_async(NAME, NAME, trust).await?.bundle(&bundle_checksum()).check(check))
}

/// Whose content the settings say to take.
pub fn trust_of(config: &Config) -> Result<Trust> {
    let key = config.snapshot::<AssetSettings>()?.public_key;
    Ok(key.map_or(Ok(Trust::unsigned()), |key| Trust::keys([key]))?)
}

/// Whether the game can decode an asset.
pub fn check(candidate: &Candidate) -> Result<(), Objection> {
    let Media { mut failed, .. } =
        Media::decode(&Trying(candidate), [candidate.name().into()].into());
    let Some((_, error)) = failed.pop() else { return Ok(()) };
    let objection = Objection::new(format!("{error:#}"));
    // Rhai ends its messages as in "(line 2, position 5)".
    let line = objection
        .message
        .rsplit_once("(line ")
        .and_then(|(_, rest)| rest.split([',', ')']).next()?.parse().ok());
    Err(line.into_iter().fold(objection, Objection::at_line))
}

impl Assets for OverBundle {
    fn names(&self) -> BTreeSet<String> {
        Bundle.names().into_iter().chain(self.0.names().map(String::from)).collect()
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.0.read(name).map_or_else(|| Bundle.read(name), Ok)
    }
}

impl Assets for Trying<'_> {
    fn names(&self) -> BTreeSet<String> {
        Bundle.names().into_iter().chain([self.0.name().into()]).collect()
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        self.0.read(name).map_or_else(|| Bundle.read(name), Ok)
    }
}

fn bundle_checksum() -> String {
    let checksum = |bytes: &[u8]| hex::encode(Sha256::digest(bytes));
    let mut lines: Vec<_> = Bundle::files().map(|(name, bytes)| [name, checksum(bytes)]).collect();
    lines.sort();
    checksum(lines.concat().join("\n").as_bytes())
}
