//! The downloads on this device, and what the game makes of them.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use config_core::cli;
use config_core::remote::{Cache, Candidate, Downloads, Objection, Trust};
use sha2::{Digest, Sha256};

use crate::NAME;
use crate::assets::{AssetSettings, Assets, Bundle, Media};

/// The downloaded assets, over the bundled ones.
pub struct OverBundle(pub Downloads);

/// Likewise, for a set that is being checked.
struct Trying<'a>(&'a Candidate<'a>);

/// The cache in `folder`.
pub fn cache_in(folder: &Path, trust: Trust) -> Cache {
    Cache::new(folder, NAME, trust).bundle(&bundle_checksum()).check(check)
}

/// The cache in the data folder. The settings say whom it trusts, so they are loaded without it first.
pub(crate) fn cache_of(setup: &cli::Game) -> Result<Cache> {
    let key = setup.load_for_reading()?.snapshot::<AssetSettings>()?.public_key;
    let trust = key.map_or(Ok(Trust::unsigned()), |key| Trust::keys([key]))?;
    Ok(cache_in(&setup.data_dir()?.join("assets"), trust))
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
