//! The file that says which blobs are in use. Replacing that one file is the switch to a new set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::blob::Blob;
use super::check::Objection;
use super::error::Error;
use super::manifest::Manifest;
use super::signature::Trust;

pub(super) const CURRENT: &str = "set.json";
/// A set that has been downloaded, and waits for the game's word.
pub(super) const STAGED: &str = "staged.json";
const VERSION: u32 = 1;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Set {
    /// Without its query, which may be a secret.
    pub server: String,
    /// The headers that ask the server whether the manifest has changed.
    pub conditions: Vec<(String, String)>,
    pub manifest: Manifest,
    /// The manifest's file, if the game checks signatures.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signed: Option<String>,
    /// The assets that the game's check refused.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub kept: BTreeMap<String, Kept>,
    /// The signed manifests that list such earlier content.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub earlier: Vec<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Kept {
    /// The earlier content that serves. Without any, the asset is absent.
    pub blob: Option<Blob>,
    pub objection: Objection,
}

#[derive(Serialize, Deserialize)]
struct Stored<S> {
    version: u32,
    /// Downloads that were made for another bundle may be older than this one's files.
    bundle: String,
    set: S,
}

/// A set whose signatures hold.
#[derive(Default)]
pub(super) struct Verified {
    pub set: Set,
    /// Each of `set.earlier`, opened.
    pub earlier: Vec<Manifest>,
    /// No later manifest may have a lower one. It stays when the bundle changes.
    pub serial: u64,
}

impl Set {
    pub fn to_bytes(&self, bundle: &str) -> Vec<u8> {
        serde_json::to_vec(&Stored { version: VERSION, bundle: bundle.into(), set: self })
            .unwrap_or_default()
    }

    /// The content that serves under `name`.
    pub fn blob(&self, name: &str) -> Option<&Blob> {
        let listed = self.manifest.assets.get(name)?;
        self.kept.get(name).map_or(Some(listed), |kept| kept.blob.as_ref())
    }

    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.manifest.assets.values().chain(self.kept.values().flat_map(|kept| &kept.blob))
    }
}

impl Verified {
    /// A set that was made for another bundle is empty.
    pub fn read(bytes: &[u8], trust: &Trust, (game, bundle): (&str, &str)) -> Result<Self, Error> {
        let stored =
            serde_json::from_slice::<Stored<Set>>(bytes).ok().filter(|it| it.version == VERSION);
        let Stored { bundle: made_for, mut set, .. } =
            stored.ok_or(Error::BadManifest("the cache's copy is damaged".into()))?;
        let (mut serial, mut earlier) = (0, Vec::new());
        if trust.needs_signature() {
            set.manifest =
                trust.open(set.signed.as_ref().ok_or(Error::NoSignature)?.as_bytes(), game)?;
            serial = set.manifest.claims.serial.unwrap_or(0);
            set.earlier.retain(|file| {
                trust.open(file.as_bytes(), game).map(|it| earlier.push(it)).is_ok()
            });
        }
        for (name, kept) in &mut set.kept {
            kept.blob.take_if(|blob| {
                let is_signed = earlier.iter().any(|it| it.assets.get(name) == Some(&*blob));
                !Blob::is_checksum(&blob.sha256) || trust.needs_signature() && !is_signed
            });
        }
        Ok(if made_for == bundle {
            Self { set, earlier, serial }
        } else {
            Self { serial, ..Self::default() }
        })
    }

    /// The signed file that lists `blob` under `name`, of those that this set has.
    pub fn proof_of(&self, name: &str, blob: &Blob) -> Option<&String> {
        let own = self.set.signed.iter().map(|file| (file, &self.set.manifest));
        let mut all = own.chain(self.set.earlier.iter().zip(&self.earlier));
        all.find(|(_, manifest)| manifest.assets.get(name) == Some(blob)).map(|(file, _)| file)
    }
}
