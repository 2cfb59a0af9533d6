//! One set of downloads, as the game reads it.

use std::fmt;
use std::sync::Arc;

use super::blob::Blob;
use super::check::Objection;
use super::set::Verified;
use super::system::Storage;

/// The assets that were in use at one moment, from [`Cache::downloads`](super::Cache::downloads). A name
/// that is not among them is for the game's bundle to supply.
///
/// After the next switch its files may be gone, so take a new one then.
#[derive(Clone)]
pub struct Downloads {
    pub(super) storage: Arc<Storage>,
    pub(super) verified: Arc<Verified>,
}

impl Downloads {
    /// Their names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let set = &self.verified.set;
        set.manifest.assets.keys().map(String::as_str).filter(|name| set.blob(name).is_some())
    }

    /// An asset's content, verified. A damaged one is `None`, and the next sync fetches it again.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        read(&self.storage, self.verified.set.blob(name)?)
    }

    /// As [`read`](Self::read), and gives the file, for an asset that is streamed. A web page has no files.
    #[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
    pub fn path(&self, name: &str) -> Option<std::path::PathBuf> {
        let blob = self.verified.set.blob(name)?;
        self.storage.verify(blob, |_| ()).then(|| self.storage.path(blob))
    }

    /// An asset's SHA-256, which tells whether it has changed. It reads no file that is untouched.
    pub fn checksum(&self, name: &str) -> Option<&str> {
        self.verified
            .set
            .blob(name)
            .filter(|blob| self.storage.holds(blob))
            .map(|blob| &*blob.sha256)
    }

    /// The assets whose latest content the game's [check](super::Cache::check) refused, and why. The
    /// last good content of each serves, and one that has had none is absent.
    pub fn refused(&self) -> impl Iterator<Item = (&str, &Objection)> {
        self.verified.set.kept.iter().map(|(name, kept)| (&**name, &kept.objection))
    }

    /// The serial of their manifest, if its signature was checked.
    pub fn serial(&self) -> Option<u64> {
        self.verified
            .set
            .signed
            .as_ref()
            .and(Some(self.verified.serial))
            .filter(|serial| *serial > 0)
    }
}

pub(super) fn read(storage: &Storage, blob: &Blob) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    storage.verify(blob, |piece| bytes.extend(piece)).then_some(bytes)
}

impl fmt::Debug for Downloads {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Downloads")
            .field("count", &self.names().count())
            .field("serial", &self.serial())
            .finish()
    }
}
