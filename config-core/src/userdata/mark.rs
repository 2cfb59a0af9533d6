//! The file `commit`: one line that says how far the other two had come. Without it, both losing
//! their ends would look like a store that was never written further.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::Path;

use super::{Error, FORMAT};

pub(super) const FILE: &str = "commit";
const START: &str = "config-core userdata format ";

#[derive(Clone, Copy)]
pub(super) struct Mark {
    /// Of the game's data.
    pub version: u32,
    pub commit: u64,
}

impl Mark {
    /// `None` if the file is missing or damaged.
    pub fn read(folder: &Path) -> Result<Option<Self>, Error> {
        let path = folder.join(FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::at(&path))?,
        };
        let text = String::from_utf8_lossy(&bytes);
        let line =
            text.trim_end().rsplit_once(" crc ").filter(|(line, crc)| checksum(line) == *crc);
        let line = line.and_then(|(line, _)| line.strip_prefix(START)).unwrap_or_default();
        let words: Vec<_> = line.split(' ').collect();
        if let Some(found) = words[0].parse().ok().filter(|found| *found > FORMAT) {
            return Err(Error::NewerFormat { found });
        }
        let [_, "version", version, "commit", commit] = words[..] else { return Ok(None) };
        let numbers = version.parse().ok().zip(commit.parse().ok());
        Ok(numbers.map(|(version, commit)| Self { version, commit }))
    }

    /// The line always has one length, so it is overwritten in place and needs no free space.
    pub fn write(self, mut file: &File) -> io::Result<()> {
        let line =
            format!("{START}{FORMAT} version {:010} commit {:020}", self.version, self.commit);
        file.rewind()?;
        file.write_all(format!("{line} crc {}\n", checksum(&line)).as_bytes())
    }
}

fn checksum(line: &str) -> String {
    format!("{:08x}", crc32fast::hash(line.as_bytes()))
}
