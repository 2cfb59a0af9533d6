//! Content that is known by its checksum, and files that appear whole or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

pub(super) const MAX_SIZE: u64 = 512 << 20;
const STAGED: &str = ".staged-";

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Blob {
    pub size: u64,
    pub sha256: String,
}

impl Blob {
    /// Reads `source` to its end, and hands on each piece.
    pub fn of(
        mut source: impl Read,
        mut take: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<Self> {
        let (mut hash, mut size, mut buffer) = (Sha256::new(), 0, vec![0; 64 << 10]);
        loop {
            let count = source.read(&mut buffer)?;
            if count == 0 {
                return Ok(Self { size, sha256: hex::encode(hash.finalize()) });
            }
            hash.update(&buffer[..count]);
            take(&buffer[..count])?;
            size += count as u64;
        }
    }

    pub fn of_file(path: &Path) -> io::Result<Self> {
        Self::of(File::open(path)?, |_| Ok(()))
    }

    pub fn is_checksum(text: &str) -> bool {
        text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit())
    }

    pub fn path(&self, root: &Path) -> PathBuf {
        root.join("blobs").join(&self.sha256)
    }

    /// Copies `source` to its place under `root`, if it is this blob. `advance` gets each count of
    /// bytes.
    pub fn store(&self, source: impl Read, root: &Path, advance: impl Fn(u64)) -> Result<File> {
        let mut file = stage(&root.join("blobs"))?;
        let found = Self::of(source.take(self.size + 1), |piece| {
            advance(piece.len() as u64);
            file.write_all(piece)
        })?;
        ensure!(found.size <= self.size, "it is longer than the {} bytes declared", self.size);
        ensure!(found.size == self.size, "it ends after {} of {} bytes", found.size, self.size);
        ensure!(found == *self, "its checksum is wrong");
        Ok(commit(file, &self.path(root))?)
    }
}

pub(super) fn checksum(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A new hidden file, with the usual permissions so that a web server can read it.
pub(super) fn stage(folder: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().prefix(STAGED).make_in(folder, |path| File::create_new(path))
}

pub(super) fn commit(staged: NamedTempFile, path: &Path) -> io::Result<File> {
    staged.as_file().sync_data()?;
    Ok(staged.persist(path)?)
}

/// Makes `root/blobs`, and waits until no other process is changing it.
pub(super) fn lock(root: &Path) -> Result<File> {
    let file =
        fs::create_dir_all(root.join("blobs")).and_then(|()| File::create(root.join(".lock")));
    let locked = file.and_then(|file| file.lock().map(|()| file));
    locked.with_context(|| format!("cannot write to {}", root.display()))
}

/// Removes all blobs but `kept`, and whatever a killed process had staged.
pub(super) fn sweep<'a>(root: &Path, kept: impl Iterator<Item = &'a Blob>) -> io::Result<()> {
    let kept: HashSet<_> = kept.map(|blob| &*blob.sha256).collect();
    for entry in fs::read_dir(root.join("blobs"))? {
        let entry = entry?;
        let name = entry.file_name().into_string().unwrap_or_default();
        if name.starts_with(STAGED) || (Blob::is_checksum(&name) && !kept.contains(&*name)) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
