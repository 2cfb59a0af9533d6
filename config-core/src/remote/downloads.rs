//! One set of downloads, as the game reads it.

use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::blob::Blob;
use super::check::Objection;
use super::set::Verified;

/// The assets that were in use at one moment, from [`Cache::downloads`](super::Cache::downloads). A name
/// that is not among them is for the game's bundle to supply.
///
/// After the next switch its files may be gone, so take a new one then.
#[derive(Clone)]
pub struct Downloads {
    pub(super) root: Arc<Path>,
    pub(super) verified: Arc<Verified>,
}

impl Downloads {
    /// Their names, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.verified.set.manifest.assets.keys().map(String::as_str)
    }

    /// An asset's content, verified. A damaged one is `None`, and the next sync fetches it again.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        read(&self.root, self.verified.set.blob(name)?)
    }

    /// As [`read`](Self::read), and gives the file, for an asset that is streamed.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let blob = self.verified.set.blob(name)?;
        verify(&self.root, blob, |_| ()).then(|| blob.path(&self.root))
    }

    /// An asset's SHA-256, which tells whether it has changed. It reads no file that is untouched.
    pub fn checksum(&self, name: &str) -> Option<&str> {
        self.verified
            .set
            .blob(name)
            .filter(|blob| holds(&self.root, blob))
            .map(|blob| &*blob.sha256)
    }

    /// The assets whose latest content the game's [check](super::Cache::check) refused, and why. Their
    /// last good content serves.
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

pub(super) fn read(root: &Path, blob: &Blob) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    verify(root, blob, |piece| bytes.extend(piece)).then_some(bytes)
}

/// Whether `blob` is here. It is read only if something has touched it since it was verified.
pub(super) fn holds(root: &Path, blob: &Blob) -> bool {
    let path = blob.path(root);
    let Ok(found) = fs::metadata(&path) else { return false };
    if found.len() == blob.size && found.modified().is_ok_and(|time| time == seal_time()) {
        return true;
    }
    let is_whole = verify(root, blob, |_| ());
    // Without the seal it is only read again next time.
    let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(seal_time()));
    is_whole
}

/// A verified blob gets this time of modification, which any later write moves.
pub(super) fn seal_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

/// A damaged blob is removed, which is how the next sync knows to fetch it.
fn verify(root: &Path, blob: &Blob, mut take: impl FnMut(&[u8])) -> bool {
    let path = blob.path(root);
    let Ok(file) = File::open(&path) else { return false };
    let found = Blob::of(file, |piece| {
        take(piece);
        Ok(())
    });
    let is_whole = found.is_ok_and(|found| found == *blob);
    if !is_whole {
        let _ = fs::remove_file(&path);
    }
    is_whole
}

impl fmt::Debug for Downloads {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Downloads")
            .field("count", &self.names().count())
            .field("serial", &self.serial())
            .finish()
    }
}
