//! The binary form of entries: a header that names the kind of file, then records. Each is a frame
//! with a length and a checksum. Values pass through one at a time, so a large state is never copied.

use std::io::{self, ErrorKind, Read, Write};

use super::entries::Entries;
use super::error::Error;
use super::stored::Stored;
use config_core_declare::value::Text;

/// In the place of a value's length.
const REMOVED: u32 = u32::MAX;
/// What a record takes for each entry, besides its key and value.
pub(crate) const ENTRY_OVERHEAD: u64 = 8;
/// A frame's length and checksum.
const FRAME_OVERHEAD: u64 = 12;

/// A kind of file.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub magic: &'static [u8],
    /// The newest version that this code reads, and the one that it writes.
    pub version: u32,
}

/// A whole state, as a game's own storage keeps it. The journal is of this kind too, with its folder's format as the version.
pub(crate) const STATE: Kind = Kind { magic: b"config-core userdata backup", version: 1 };

/// Names a state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Head {
    /// How many commits led here.
    pub commit: u64,
    /// The sum of every entry's [`weight`], so a commit costs only the entries that it changes.
    pub digest: u64,
}

pub(crate) struct Record {
    pub head: Head,
    pub changes: Vec<(Text, Option<Stored>)>,
}

/// Where a row of frames ends.
#[derive(Clone, Copy, Default)]
pub(crate) struct End {
    pub offset: u64,
    /// Of the last frame.
    pub checksum: [u8; 4],
}

impl Head {
    pub fn to_bytes(self) -> [u8; 16] {
        (u128::from(self.commit) | u128::from(self.digest) << 64).to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        let both = u128::from_le_bytes(bytes);
        Self { commit: both as u64, digest: (both >> 64) as u64 }
    }

    pub fn describes(self, entries: &Entries) -> bool {
        digest(entries.iter()) == self.digest
    }
}

/// An entry's checksum, with a bit above it that makes the sum count the entries too.
pub(crate) fn weight(key: &str, value: &[u8]) -> u64 {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(key.as_bytes());
    checksum.update(value);
    1 << 32 | u64::from(checksum.finalize())
}

pub(crate) fn digest<'a>(entries: impl Iterator<Item = (&'a str, &'a [u8])>) -> u64 {
    entries.map(|(key, value)| weight(key, value)).fold(0, u64::wrapping_add)
}

/// About how many bytes a record of all of `entries` takes.
pub(crate) fn framed_size(entries: &Entries) -> u64 {
    entries.bytes() + ENTRY_OVERHEAD * entries.len() as u64
}

/// A header and one record.
pub(crate) fn write_state<'a>(
    out: &mut dyn Write,
    kind: Kind,
    head: Head,
    entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
) -> io::Result<End> {
    let header = [kind.magic, &kind.version.to_le_bytes()].concat();
    let mut frame = FrameWriter::start(out, header.len() as u64)?;
    frame.write(&header)?;
    let end = frame.finish(0)?;
    write_record(out, end.offset, head, entries.map(|(key, value)| (key, Some(value))))
}

/// A state that is no part of a row of commits, such as a cloud save.
pub(crate) fn state_to_bytes<'a>(
    kind: Kind,
    entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
) -> Vec<u8> {
    let (head, mut bytes) = (Head { commit: 0, digest: digest(entries.clone()) }, Vec::new());
    // Writing to a `Vec` cannot fail.
    let _ = write_state(&mut bytes, kind, head, entries);
    bytes
}

/// `None` if the bytes are of another kind, or are not whole.
pub(crate) fn state_from_bytes(kind: Kind, bytes: &[u8]) -> Result<Option<(Head, Entries)>, Error> {
    let mut frames = FrameReader::new(bytes, bytes.len() as u64);
    let state = frames.state(kind).map_err(Error::from_storage)?;
    Ok(state.filter(|_| frames.end.offset == bytes.len() as u64))
}

/// `offset` is where `out` stands.
pub(crate) fn write_record<'a>(
    out: &mut dyn Write,
    offset: u64,
    head: Head,
    changes: impl Iterator<Item = (&'a str, Option<&'a [u8]>)> + Clone,
) -> io::Result<End> {
    let size = |(key, value): (&str, Option<&[u8]>)| {
        ENTRY_OVERHEAD + (key.len() + value.map_or(0, <[u8]>::len)) as u64
    };
    let mut frame = FrameWriter::start(out, 16 + changes.clone().map(size).sum::<u64>())?;
    frame.write(&head.to_bytes())?;
    for (key, value) in changes {
        frame.write(&(key.len() as u32).to_le_bytes())?;
        frame.write(&value.map_or(REMOVED, |value| value.len() as u32).to_le_bytes())?;
        frame.write(key.as_bytes())?;
        frame.write(value.unwrap_or_default())?;
    }
    frame.finish(offset)
}

struct FrameWriter<'a> {
    out: &'a mut dyn Write,
    checksum: crc32fast::Hasher,
    length: u64,
}

impl<'a> FrameWriter<'a> {
    fn start(out: &'a mut dyn Write, length: u64) -> io::Result<Self> {
        let mut frame = Self { out, checksum: crc32fast::Hasher::new(), length };
        frame.write(&length.to_le_bytes()).map(|()| frame)
    }

    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.update(bytes);
        self.out.write_all(bytes)
    }

    fn finish(self, start: u64) -> io::Result<End> {
        let checksum = self.checksum.finalize().to_le_bytes();
        self.out.write_all(&checksum)?;
        Ok(End { offset: start + FRAME_OVERHEAD + self.length, checksum })
    }
}

pub(crate) struct FrameReader<R> {
    input: R,
    size: u64,
    /// What the header says, once it has been read.
    pub version: u32,
    /// Of the whole frames so far.
    pub end: End,
    /// Of the frame that is being read: what is left of it, and the checksum of what is not.
    left: u64,
    checksum: crc32fast::Hasher,
}

impl<R: Read> FrameReader<R> {
    /// `size` bounds what a damaged length can make it allocate.
    pub fn new(input: R, size: u64) -> Self {
        Self {
            input,
            size,
            version: 0,
            end: End::default(),
            left: 0,
            checksum: crc32fast::Hasher::new(),
        }
    }

    /// The header and the first record. `None` if either is damaged.
    pub fn state(&mut self, kind: Kind) -> io::Result<Option<(Head, Entries)>> {
        let header = self.frame(|this| {
            let magic = this.bytes(kind.magic.len())?;
            Ok((magic, u32::from_le_bytes(this.array()?)))
        })?;
        match header {
            Some((magic, found)) if magic == kind.magic && found > kind.version => {
                return Err(Error::NewerFormat { found }.into());
            }
            Some((magic, found)) if magic == kind.magic => self.version = found,
            _ => return Ok(None),
        }
        let Some(Record { head, changes }) = self.record()? else { return Ok(None) };
        let mut entries = Entries::new();
        entries.apply(changes);
        Ok(head.describes(&entries).then_some((head, entries)))
    }

    /// `None` at the end, or at damage. Nothing can be read after that.
    pub fn record(&mut self) -> io::Result<Option<Record>> {
        self.frame(|this| {
            let (head, mut changes) = (Head::from_bytes(this.array()?), Vec::new());
            while this.left > 0 {
                let [key, value] = [this.array()?, this.array()?].map(u32::from_le_bytes);
                let key = this.bytes(key as usize)?;
                let key = str::from_utf8(&key).map_err(|_| ErrorKind::UnexpectedEof)?;
                let value = if value == REMOVED { None } else { Some(this.bytes(value as usize)?) };
                changes.push((key.into(), value.map(Stored::from)));
            }
            Ok(Record { head, changes })
        })
    }

    /// In `content`, every sort of damage is an `UnexpectedEof`, which tells it from a failing disk.
    fn frame<T>(&mut self, content: impl Fn(&mut Self) -> io::Result<T>) -> io::Result<Option<T>> {
        let mut read = || -> io::Result<Option<T>> {
            (self.left, self.checksum) = (8, crc32fast::Hasher::new());
            let length = u64::from_le_bytes(self.array()?);
            let end = self.end.offset.saturating_add(length).saturating_add(FRAME_OVERHEAD);
            if end > self.size {
                return Ok(None);
            }
            self.left = length;
            let found = content(self)?;
            let mut checksum = [0; 4];
            self.input.read_exact(&mut checksum)?;
            if self.left > 0 || checksum != self.checksum.clone().finalize().to_le_bytes() {
                return Ok(None);
            }
            self.end = End { offset: end, checksum };
            Ok(Some(found))
        };
        match read() {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
            outcome => outcome,
        }
    }

    fn array<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut array = [0; N];
        self.take(N)?;
        self.fill(&mut array).map(|()| array)
    }

    fn bytes(&mut self, length: usize) -> io::Result<Vec<u8>> {
        self.take(length)?;
        let mut bytes = vec![0; length];
        self.fill(&mut bytes).map(|()| bytes)
    }

    fn take(&mut self, length: usize) -> io::Result<()> {
        self.left = self.left.checked_sub(length as u64).ok_or(ErrorKind::UnexpectedEof)?;
        Ok(())
    }

    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.input.read_exact(bytes)?;
        self.checksum.update(bytes);
        Ok(())
    }
}
