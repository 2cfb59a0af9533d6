//! The file `backup`: one whole state, then every commit since, each with a checksum.

use std::collections::BTreeSet;
use std::io::{self, BufReader, BufWriter, Read, Write};

use config_core_declare::value::Text;

use super::folder::{Folder, OpenFile};
use super::history::{Stamp, WholeState};
use crate::entries::Entries;
use crate::error::FORMAT;
use crate::frames::{self, ENTRY_OVERHEAD, End, FrameReader, Head, Kind, STATE};

pub(super) const FILE: &str = "backup";
pub(super) const NEW_FILE: &str = "backup.new";
/// How far past twice its live data the file may grow before it is written anew. The tests that
/// fail each step in turn get there with less.
pub(super) const SLACK: u64 = if cfg!(test) { 4 << 10 } else { 1 << 20 };
/// Kept ahead of the records: a sync that need not record a new file size takes half the time, and a
/// full disk still has room for a few commits.
static SPARE: [u8; 64 << 10] = [0; 64 << 10];
/// A run starts with this much of that, so that a short one writes little. It doubles each time that it is used up.
const FIRST_SPARE: usize = 4 << 10;
const BUFFER: usize = 64 << 10;

/// The file is opened by its name for each commit. A handle that was kept would go on writing to a
/// file that a cloud client has replaced.
pub(super) struct Journal {
    pub format: u32,
    /// Of the whole records.
    end: End,
    /// With the spare zeros.
    size: u64,
    /// How many zeros it gets next.
    spare: usize,
    /// Whether a part of a record may follow the end, as after a crash or a failed write.
    has_leftovers: bool,
    is_name_durable: bool,
    /// After a compaction has failed, the length at which to try again.
    next_try: u64,
}

/// The newest whole state in the file.
pub(super) struct Replay {
    pub state: WholeState,
    /// Of that state and of each before it, oldest first.
    pub heads: Vec<Head>,
    /// The keys that have changed after the commit that was asked about, if the file goes back that far.
    pub changed: Option<BTreeSet<Text>>,
    pub tail: Tail,
    pub journal: Journal,
}

/// What follows the last whole record.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Tail {
    /// Nothing, as when the store was closed.
    Nothing,
    Zeros,
    /// A part of a record, or damage.
    Torn,
    /// Damage, and then whole records up to this commit. No crash leaves that.
    LaterCommit(u64),
}

/// `None` if the file is missing, or damaged before its first state ends.
pub(super) fn replay(folder: &Folder, since: Option<u64>) -> io::Result<Option<Replay>> {
    let Some(mut file) = folder.open_to_read(FILE)? else { return Ok(None) };
    let size = file.size()?;
    let mut frames = FrameReader::new(BufReader::with_capacity(BUFFER, &mut file), size);
    let Some((mut head, mut entries)) = frames.state(kind(FORMAT))? else { return Ok(None) };
    let (mut heads, mut end, format) = (vec![head], frames.end, frames.version);
    let mut changed = since.is_some_and(|since| head.commit <= since).then(BTreeSet::new);
    while let Some(record) = frames.record()?
        && record.head.commit.wrapping_sub(head.commit) == 1
    {
        (head, end) = (record.head, frames.end);
        heads.push(head);
        if let Some(changed) = changed.as_mut().filter(|_| Some(head.commit) > since) {
            changed.extend(
                record
                    .changes
                    .iter()
                    .map(|(key, _)| key.clone())
                    .filter(|key| key != super::history::KEY),
            );
        }
        entries.apply(record.changes);
    }
    if !head.describes(&entries) {
        return Ok(None);
    }
    let mut rest = Vec::new();
    file.go_to(end.offset)?;
    file.read_to_end(&mut rest)?;
    let tail = match rest.iter().any(|byte| *byte != 0) {
        _ if rest.is_empty() => Tail::Nothing,
        false => Tail::Zeros,
        true => last_commit_in(&rest, head.commit).map_or(Tail::Torn, Tail::LaterCommit),
    };
    let has_leftovers = !matches!(tail, Tail::Nothing | Tail::Zeros);
    // The last run may have ended between a rename and the sync that follows it.
    let journal = Journal { has_leftovers, ..Journal::new(format, end, size) };
    Ok(Some(Replay { state: WholeState::new(head, entries), heads, changed, tail, journal }))
}

fn kind(format: u32) -> Kind {
    Kind { version: format, ..STATE }
}

/// Looks through damaged bytes for whole records of the commits that came `after`.
fn last_commit_in(mut bytes: &[u8], after: u64) -> Option<u64> {
    // The very next one is no damage. A running game has finished it since a reader got there.
    let next = FrameReader::new(bytes, bytes.len() as u64).record().ok().flatten();
    if next.is_some_and(|next| next.head.commit.wrapping_sub(after) == 1) {
        return None;
    }
    // A value may be full of what looks like the start of a record, and each costs a checksum.
    let (mut last, mut misses_left) = (None, 16);
    let plausible = after.saturating_add(1)..after.saturating_add(bytes.len() as u64);
    while let Some(start) = bytes.first_chunk().filter(|_| misses_left > 0) {
        // A frame starts with its length and then its commit, which read as a head's two halves.
        let Head { commit: length, digest: commit } = Head::from_bytes(*start);
        let mut step = 1;
        if plausible.contains(&commit) && (16..bytes.len() as u64).contains(&length) {
            let mut frames = FrameReader::new(bytes, bytes.len() as u64);
            match frames.record() {
                Ok(Some(_)) => (last, step) = (Some(commit), frames.end.offset as usize),
                _ => misses_left -= 1,
            }
        }
        bytes = &bytes[step..];
    }
    last
}

impl Journal {
    /// Takes the place of any older file, once it is whole and on disk.
    pub fn create<'a>(
        folder: &Folder,
        format: u32,
        stamp: &'a Stamp,
        entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    ) -> io::Result<Self> {
        let write = || {
            let mut file = folder.create(NEW_FILE)?;
            let entries = stamp.with(entries);
            let end = buffered(&mut file, |out| {
                frames::write_state(out, kind(format), stamp.head, entries)
            })?;
            let size = end.offset + add_spare(&mut file, FIRST_SPARE).unwrap_or(0);
            file.sync()?;
            drop(file);
            folder.rename(NEW_FILE, FILE)?;
            Ok(Self::new(format, end, size))
        };
        write().inspect_err(|_| _ = folder.remove(NEW_FILE))
    }

    /// Returns once the commit is on disk.
    pub fn append<'a>(
        &mut self,
        folder: &Folder,
        head: Head,
        changes: impl Iterator<Item = (&'a str, Option<&'a [u8]>)> + Clone,
    ) -> io::Result<()> {
        let mut file = self.open(folder)?;
        self.make_name_durable(folder)?;
        self.drop_leftovers(&mut file)?;
        self.has_leftovers = true;
        let start = self.end.offset;
        let write = |out: &mut dyn Write| frames::write_record(out, start, head, changes);
        let written = file.go_to(start).and_then(|()| buffered(&mut file, write)).and_then(|end| {
            if end.offset >= self.size {
                self.spare = (2 * self.spare).min(SPARE.len());
                self.size = end.offset + add_spare(&mut file, self.spare).unwrap_or(0);
            }
            file.sync().map(|()| end)
        });
        match written {
            Ok(end) => (self.end, self.has_leftovers) = (end, false),
            // This gives the room back. A part of a record would fail its checksum anyway.
            Err(_) => _ = self.drop_leftovers(&mut file),
        }
        written.map(drop)
    }

    /// Writes the spare zeros, which shows whether the disk takes writes.
    pub fn make_ready(&mut self, folder: &Folder) -> io::Result<()> {
        let mut file = self.open(folder)?;
        self.drop_leftovers(&mut file)?;
        file.go_to(self.end.offset)?;
        self.size = self.size.max(self.end.offset + add_spare(&mut file, self.spare)?);
        Ok(())
    }

    /// Whether enough of the file is outdated to pay for writing it anew. `live` is about what it
    /// holds.
    pub fn is_outgrown(&self, live: Size) -> bool {
        let framed = live.bytes + ENTRY_OVERHEAD * live.keys as u64;
        self.end.offset > (framed.max(2 * live.bytes) + SLACK).max(self.next_try)
    }

    /// Starts the file again from its present state. If that fails, the old file serves on.
    pub fn compact<'a>(
        &mut self,
        folder: &Folder,
        stamp: &'a Stamp,
        entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    ) {
        match Self::create(folder, self.format, stamp, entries) {
            Ok(compacted) => *self = compacted,
            Err(_) => self.next_try = self.end.offset + self.end.offset / 8,
        }
    }

    /// After this, no failed commit can come back with a loss of power.
    pub fn drop_leftovers_durably(&mut self, folder: &Folder) -> io::Result<()> {
        let mut file = self.open(folder)?;
        self.drop_leftovers(&mut file)?;
        file.sync()
    }

    /// Takes the spare zeros away.
    pub fn trim(&mut self, folder: &Folder) -> io::Result<()> {
        self.open(folder)?.truncate(self.end.offset)?;
        self.size = self.end.offset;
        Ok(())
    }

    pub fn make_name_durable(&mut self, folder: &Folder) -> io::Result<()> {
        if !self.is_name_durable {
            folder.sync()?;
            self.is_name_durable = true;
        }
        Ok(())
    }

    /// Fails if the file no longer ends with our last record: somebody has replaced it.
    pub fn check(&self, folder: &Folder) -> io::Result<()> {
        self.check_end(&mut folder.open_to_read(FILE)?.ok_or(io::ErrorKind::NotFound)?)
    }

    fn open<'a>(&self, folder: &'a Folder) -> io::Result<OpenFile<'a>> {
        let mut file = folder.open(FILE)?;
        self.check_end(&mut file).map(|()| file)
    }

    fn check_end(&self, file: &mut OpenFile) -> io::Result<()> {
        let mut found = Vec::with_capacity(32);
        file.go_to(self.end.offset - 4)?;
        file.take(12).read_to_end(&mut found)?;
        let after = found.strip_prefix(&self.end.checksum);
        if after.is_some_and(|after| self.has_leftovers || after.iter().all(|byte| *byte == 0)) {
            return Ok(());
        }
        Err(io::Error::other(
            "the files were replaced while they were open, so nothing is written to them; export \
             what should be kept, and open the store again",
        ))
    }

    fn new(format: u32, end: End, size: u64) -> Self {
        let spare = FIRST_SPARE;
        Self { format, end, size, spare, has_leftovers: false, is_name_durable: false, next_try: 0 }
    }

    fn drop_leftovers(&mut self, file: &mut OpenFile) -> io::Result<()> {
        if self.has_leftovers {
            file.truncate(self.end.offset)?;
            (self.size, self.has_leftovers) = (self.end.offset, false);
        }
        Ok(())
    }
}

/// How much a state holds.
#[derive(Clone, Copy)]
pub(super) struct Size {
    /// Of its keys and values.
    pub bytes: u64,
    pub keys: usize,
}

impl Size {
    pub fn of(entries: &Entries) -> Self {
        Self { bytes: entries.bytes(), keys: entries.len() }
    }
}

fn add_spare(file: &mut OpenFile, bytes: usize) -> io::Result<u64> {
    file.write_all(&SPARE[..bytes]).map(|()| bytes as u64)
}

fn buffered(
    file: &mut OpenFile,
    write: impl FnOnce(&mut dyn Write) -> io::Result<End>,
) -> io::Result<End> {
    let mut out = BufWriter::with_capacity(BUFFER, file);
    let outcome = write(&mut out).and_then(|end| out.flush().map(|()| end));
    // A drop would try again to write what has just failed.
    let _ = out.into_parts();
    outcome
}
