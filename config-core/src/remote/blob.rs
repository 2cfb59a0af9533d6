//! Content that is known by its checksum, in a folder's `blobs`.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::error::Error;
use crate::atomic_file::{Unfinished, is_unfinished};

pub(super) const MAX_SIZE: u64 = 512 << 20;

#[cfg(test)]
thread_local! {
    /// Counts the checksums and signatures that this thread has worked out.
    pub(super) static HASHES: std::cell::Cell<u32> = const { std::cell::Cell::new(0) };
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        #[cfg(test)]
        HASHES.set(HASHES.get() + 1);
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

    #[cfg(feature = "publish")]
    pub fn of_file(path: &Path) -> io::Result<Self> {
        Self::of(File::open(path)?, |_| Ok(()))
    }

    pub fn is_checksum(text: &str) -> bool {
        text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit())
    }

    pub fn path(&self, root: &Path) -> PathBuf {
        root.join("blobs").join(&self.sha256)
    }

    /// Copies `source` to a hidden file under `root`, if it is this blob. `advance` gets each count of bytes.
    pub fn stage(
        &self,
        source: impl Read,
        root: &Path,
        advance: impl Fn(u64),
    ) -> io::Result<Unfinished> {
        let mut new = Unfinished::beside(&self.path(root))?;
        let found = Self::of(source.take(self.size + 1), |piece| {
            advance(piece.len() as u64);
            new.file.write_all(piece)
        })?;
        let fault = match self.size {
            size if found.size > size => format!("it is longer than the {size} bytes declared"),
            size if found.size < size => format!("it ends after {} of {size} bytes", found.size),
            _ if found != *self => "its checksum is wrong".into(),
            _ => return Ok(new),
        };
        Err(io::Error::new(ErrorKind::InvalidData, fault))
    }
}

/// Makes `root/blobs`, and waits until no other process is changing it.
pub(super) fn lock(root: &Path) -> Result<File, Error> {
    let file =
        fs::create_dir_all(root.join("blobs")).and_then(|()| File::create(root.join(".lock")));
    let file = file.map_err(Error::at(root))?;
    match file.lock() {
        Err(error) if error.kind() != ErrorKind::Unsupported => Err(Error::at(root)(error)),
        _ => Ok(file),
    }
}

/// Removes all blobs but `kept`, and whatever a killed process had begun. One that is open may stay.
pub(super) fn sweep<'a>(root: &Path, kept: impl Iterator<Item = &'a Blob>) {
    let kept: HashSet<_> = kept.map(|blob| &*blob.sha256).collect();
    for entry in fs::read_dir(root.join("blobs")).into_iter().flatten().flatten() {
        let name = entry.file_name().into_string().unwrap_or_default();
        // The first release began its files under the second name.
        let is_litter = is_unfinished(&name) || name.starts_with(".staged-");
        if is_litter || Blob::is_checksum(&name) && !kept.contains(&*name) {
            let _ = fs::remove_file(entry.path());
        }
    }
}
