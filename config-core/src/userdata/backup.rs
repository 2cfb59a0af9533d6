//! The file `backup`: one whole state, then every commit since, each with a checksum.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::commit::{Bytes, Changes, Entries, Head};
use super::{Error, FORMAT};
use crate::atomic_file;

pub(super) const FILE: &str = "backup";
const MAGIC: &[u8] = b"config-core userdata backup";
/// In the place of a value's length.
const REMOVED: u32 = u32::MAX;
/// How far past twice its first size the file may grow before it is written anew.
const SLACK: u64 = 1 << 20;

/// Zeros kept ahead of the records: a sync that need not record a new file size takes half the time.
const SPARE: usize = 64 << 10;

pub(super) struct Backup {
    file: File,
    /// Of the whole records. Whatever follows them is overwritten.
    length: u64,
    /// With the spare zeros.
    size: u64,
    limit: u64,
}

/// The newest whole state in the file.
pub(super) struct Replay {
    pub head: Head,
    pub entries: Entries,
    /// Whether anything but zeros follows the last whole record.
    pub torn: bool,
    first_length: u64,
    length: u64,
}

/// `None` if the file is missing, or damaged before its first state ends.
pub(super) fn replay(folder: &Path) -> Result<Option<Replay>, Error> {
    let path = folder.join(FILE);
    let bytes = match fs::read(&path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(Error::at(&path))?,
    };
    let mut rest = &bytes[..];
    let format = unframe(&mut rest).and_then(|header| header.strip_prefix(MAGIC)?.try_into().ok());
    match format.map(u32::from_le_bytes) {
        Some(found) if found > FORMAT => return Err(Error::NewerFormat { found }),
        Some(_) => {}
        None => return Ok(None),
    }
    let mut newest: Option<Replay> = None;
    while let Some((head, changes)) = unframe(&mut rest).and_then(parse) {
        if newest.as_ref().is_some_and(|before| head.commit.wrapping_sub(before.head.commit) != 1) {
            break;
        }
        let (length, entries) = ((bytes.len() - rest.len()) as u64, Entries::new());
        let state = newest.get_or_insert(Replay {
            head,
            entries,
            torn: false,
            first_length: length,
            length,
        });
        (state.head, state.length) = (head, length);
        super::commit::apply(&mut state.entries, &changes, "");
    }
    if let Some(state) = &mut newest {
        state.torn = bytes[state.length as usize..].iter().any(|byte| *byte != 0);
    }
    Ok(newest.filter(|state| state.head.describes(&state.entries)))
}

impl Backup {
    /// Takes the place of any older file, once it is whole and on disk.
    pub fn create(folder: &Path, head: Head, entries: &Entries) -> io::Result<Self> {
        let mut bytes = frame(|header| header.extend([MAGIC, &FORMAT.to_le_bytes()].concat()));
        bytes.extend(record(head, entries.iter().map(|(key, value)| (key, Some(value)))));
        atomic_file::replace(&folder.join(FILE), &bytes)?;
        Self::open(folder.join(FILE), bytes.len() as u64, bytes.len() as u64)
    }

    pub fn resume(folder: &Path, replay: &Replay) -> io::Result<Self> {
        Self::open(folder.join(FILE), replay.first_length, replay.length)
    }

    /// Returns once the commit is on disk.
    pub fn append(&mut self, head: Head, changes: &Changes) -> io::Result<()> {
        let record = record(head, changes.iter().map(|(key, value)| (key, value.as_ref())));
        self.file.seek(SeekFrom::Start(self.length))?;
        let end = self.length + record.len() as u64;
        let written = self.file.write_all(&record).and_then(|()| {
            // On a disk too full for the zeros, the record still counts.
            if end > self.size && self.file.write_all(&[0; SPARE]).is_ok() {
                self.size = end + SPARE as u64;
            }
            self.file.sync_data()
        });
        match written {
            Ok(()) => self.length = end,
            Err(_) => self.trim(),
        }
        written
    }

    /// Starts the file again from the present state, if it has grown enough for that to pay.
    pub fn compact(
        &mut self,
        folder: &Path,
        head: Head,
        entries: impl FnOnce() -> Option<Entries>,
    ) -> Result<(), Error> {
        if self.length <= self.limit {
            return Ok(());
        }
        self.limit = self.length * 2;
        // A database that went bad while open must not replace the good backup.
        let Some(entries) = entries().filter(|entries| head.describes(entries)) else {
            return Ok(());
        };
        // A failure may come before or after the rename, so the file is read to see which is there.
        *self = match Self::create(folder, head, &entries) {
            Ok(compacted) => compacted,
            Err(error) => {
                let found = replay(folder)?.ok_or(error).map_err(Error::at(folder))?;
                Self {
                    limit: self.limit,
                    ..Self::resume(folder, &found).map_err(Error::at(folder))?
                }
            }
        };
        Ok(())
    }

    /// This only gives space back: a torn record fails its checksum anyway.
    pub fn trim(&mut self) {
        self.size = self.length;
        let _ = self.file.set_len(self.length);
    }

    fn open(path: PathBuf, first_length: u64, length: u64) -> io::Result<Self> {
        let file = File::options().write(true).open(path)?;
        if file.metadata()?.len() > length {
            file.set_len(length)?;
        }
        Ok(Self { file, length, size: length, limit: first_length * 2 + SLACK })
    }
}

fn record<'a>(
    head: Head,
    changes: impl Iterator<Item = (&'a String, Option<&'a Bytes>)>,
) -> Vec<u8> {
    frame(|bytes| {
        bytes.extend(head.to_bytes());
        for (key, value) in changes {
            bytes.extend((key.len() as u32).to_le_bytes());
            bytes.extend(value.map_or(REMOVED, |value| value.len() as u32).to_le_bytes());
            bytes.extend_from_slice(key.as_bytes());
            bytes.extend_from_slice(value.map_or(&[], |value| value));
        }
    })
}

fn parse(mut record: &[u8]) -> Option<(Head, Changes)> {
    let (head, mut changes) = (Head::from_bytes(take(&mut record)?), Changes::new());
    while !record.is_empty() {
        let [key, value] = [take(&mut record)?, take(&mut record)?].map(u32::from_le_bytes);
        let key = str::from_utf8(record.split_off(..key as usize)?).ok()?;
        let value = if value == REMOVED { None } else { Some(record.split_off(..value as usize)?) };
        changes.insert(key.to_owned(), value.map(Bytes::from));
    }
    Some((head, changes))
}

/// The content's length, the content, and a checksum of both.
fn frame(content: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = vec![0; 8];
    content(&mut bytes);
    let length = bytes.len() as u64 - 8;
    bytes[..8].copy_from_slice(&length.to_le_bytes());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn unframe<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(u64::from_le_bytes(*rest.first_chunk()?)).ok()?;
    let framed = rest.split_off(..length.checked_add(8)?)?;
    (u32::from_le_bytes(take(rest)?) == crc32fast::hash(framed)).then(|| &framed[8..])
}

fn take<const N: usize>(rest: &mut &[u8]) -> Option<[u8; N]> {
    rest.split_off(..N)?.try_into().ok()
}
