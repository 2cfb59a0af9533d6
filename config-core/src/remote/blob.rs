//! Content that is known by its checksum.

use std::io::{self, ErrorKind, Read};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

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
    pub fn of_file(path: &std::path::Path) -> io::Result<Self> {
        Self::of(std::fs::File::open(path)?, |_| Ok(()))
    }

    pub fn is_checksum(text: &str) -> bool {
        text.len() == 64 && text.bytes().all(|digit| digit.is_ascii_hexdigit())
    }

    /// Its name in a tree, and in a cache.
    pub fn name(&self) -> String {
        format!("blobs/{}", self.sha256)
    }

    /// As [`of`](Self::of), and fails unless `source` is this blob. The kind is `UnexpectedEof` if it is too short, and
    /// `InvalidData` if it is something else.
    pub fn check(
        &self,
        source: impl Read,
        take: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (found, size) = (Self::of(source.take(self.size + 1), take)?, self.size);
        let (kind, fault) = if found.size > size {
            (ErrorKind::InvalidData, format!("it is longer than the {size} bytes declared"))
        } else if found.size < size {
            (ErrorKind::UnexpectedEof, format!("it ends after {} of {size} bytes", found.size))
        } else if found != *self {
            (ErrorKind::InvalidData, "its checksum is wrong".into())
        } else {
            return Ok(());
        };
        Err(io::Error::new(kind, fault))
    }
}
