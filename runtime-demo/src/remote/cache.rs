//! The downloads on this device. `set.json` alone says which blobs are in use, so replacing that
//! one file is the switch to a new set.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::blob::{self, Blob};
use super::manifest::Manifest;
use crate::assets::{Assets, Bundle};

const VERSION: u32 = 1;

/// The downloaded assets, over the bundled ones.
pub struct Cache {
    pub(super) root: PathBuf,
    pub(super) set: Set,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Set {
    pub server: String,
    /// The headers that ask the server whether the manifest has changed.
    pub conditions: Vec<(String, String)>,
    pub manifest: Manifest,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// Downloads that were made for another bundle may be older than this one's files.
    bundle: String,
    set: Set,
}

impl Cache {
    /// The set in `root`. If that is missing or of no use, it is empty until the next sync.
    pub fn open(root: &Path) -> Self {
        let bytes = fs::read(root.join("set.json")).unwrap_or_default();
        let stored = serde_json::from_slice::<Stored>(&bytes).ok();
        let stored =
            stored.filter(|found| found.version == VERSION && found.bundle == bundle_checksum());
        Self { root: root.into(), set: stored.map(|stored| stored.set).unwrap_or_default() }
    }

    /// The downloaded file of that name, if there is one and it is whole.
    pub fn resolve(&self, name: &str) -> Option<PathBuf> {
        let blob = self.set.manifest.0.get(name)?;
        self.verify(blob, |_| ()).then(|| blob.path(&self.root))
    }

    /// Whether `blob` is here. It is read only if something has touched it since it was verified.
    pub(super) fn holds(&self, blob: &Blob) -> bool {
        let path = blob.path(&self.root);
        let Ok(found) = fs::metadata(&path) else { return false };
        if found.len() == blob.size && found.modified().is_ok_and(|time| time == seal_time()) {
            return true;
        }
        let reseal = || File::options().write(true).open(&path)?.set_modified(seal_time());
        self.verify(blob, |_| ()) && reseal().is_ok()
    }

    pub(super) fn add(
        &self,
        blob: &Blob,
        body: impl io::Read,
        advance: impl Fn(u64),
    ) -> Result<()> {
        Ok(blob.store(body, &self.root, advance)?.set_modified(seal_time())?)
    }

    pub(super) fn switch_to(&mut self, set: Set) -> Result<()> {
        if set != self.set {
            let stored = Stored { version: VERSION, bundle: bundle_checksum(), set };
            let mut staged = blob::stage(&self.root.join("blobs"))?;
            staged.write_all(&serde_json::to_vec(&stored)?)?;
            blob::commit(staged, &self.root.join("set.json"))?;
            self.set = stored.set;
        }
        Ok(blob::sweep(&self.root, self.set.manifest.0.values())?)
    }

    /// A damaged blob is removed, which is how the next sync knows to fetch it.
    fn verify(&self, blob: &Blob, mut take: impl FnMut(&[u8])) -> bool {
        let path = blob.path(&self.root);
        let Ok(file) = File::open(&path) else { return false };
        let found = Blob::of(file, |piece| {
            take(piece);
            Ok(())
        });
        let is_whole = found.is_ok_and(|found| found == *blob);
        if !is_whole && fs::remove_file(&path).is_ok() {
            eprintln!("warning: the download {} was damaged, and is removed", path.display());
        }
        is_whole
    }
}

impl Assets for Cache {
    fn names(&self) -> BTreeSet<String> {
        Bundle.names().into_iter().chain(self.set.manifest.0.keys().cloned()).collect()
    }

    fn read(&self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.set.manifest.0.get(name) {
            Some(blob) if self.verify(blob, |piece| bytes.extend(piece)) => Ok(bytes),
            _ => Bundle.read(name),
        }
    }
}

/// A verified blob gets this time of modification, which any later write moves.
fn seal_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

fn bundle_checksum() -> String {
    let mut lines: Vec<_> =
        Bundle::files().map(|(name, bytes)| [name, blob::checksum(bytes)]).collect();
    lines.sort();
    blob::checksum(lines.concat().join("\n").as_bytes())
}
