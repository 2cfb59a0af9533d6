//! The file `commit`: one line that says how far the journal had come. Without it, a journal that
//! lost its end would look like a store that was never written further.

use std::io::{self, Write};

use super::folder::Folder;
use crate::error::{Error, FORMAT};

pub(super) const FILE: &str = "commit";
const START: &str = "config-core userdata format ";

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub format: u32,
    /// The data version that a game needs to open the store.
    pub version: u32,
    pub commit: u64,
}

impl Mark {
    /// `None` if the file is missing or damaged.
    pub fn read(folder: &Folder) -> io::Result<Option<Self>> {
        let Some(bytes) = folder.read(FILE)? else { return Ok(None) };
        let text = String::from_utf8_lossy(&bytes);
        let line =
            text.trim_end().rsplit_once(" crc ").filter(|(line, crc)| checksum(line) == *crc);
        let line = line.and_then(|(line, _)| line.strip_prefix(START)).unwrap_or_default();
        let words: Vec<_> = line.split(' ').collect();
        if let Some(found) = words[0].parse().ok().filter(|found| *found > FORMAT) {
            return Err(Error::NewerFormat { found }.into());
        }
        let [format, "version", version, "commit", commit] = words[..] else { return Ok(None) };
        Ok(match (format.parse(), version.parse(), commit.parse()) {
            (Ok(format), Ok(version), Ok(commit)) => Some(Self { format, version, commit }),
            _ => None,
        })
    }

    /// Makes the file anew. Its name is not yet durable.
    pub fn create(self, folder: &Folder) -> io::Result<()> {
        let mut file = folder.create(FILE)?;
        file.write_all(self.line().as_bytes())?;
        file.sync()
    }

    /// The line always has one length, so it is overwritten in place and needs no free space.
    pub fn write(self, folder: &Folder, syncs: bool) -> io::Result<()> {
        let mut file = folder.open(FILE)?;
        file.write_all(self.line().as_bytes())?;
        if syncs { file.sync() } else { Ok(()) }
    }

    fn line(self) -> String {
        let Self { format, version, commit } = self;
        let line = format!("{START}{format} version {version:010} commit {commit:020}");
        format!("{line} crc {}\n", checksum(&line))
    }
}

fn checksum(line: &str) -> String {
    format!("{:08x}", crc32fast::hash(line.as_bytes()))
}
