//! The folder `sled`: the database, and the file `seal` that says what it holds.
//!
//! The seal has a checksum of each of sled's files, so damage shows without opening sled, which could panic on
//! it. It also has the last few changes, if sled has not taken them yet. While sled changes its files, the seal is
//! renamed to `unsealed`. That needs no free space, and tells a crash from damage.

use std::fs;
use std::io::{self, BufReader, Write};

use super::database;
use super::folder::Folder;
use super::history::{self, Stamp, WholeState};
use crate::entries::{Changes, Entries};
use crate::frames::{self, Head, Kind};
use crate::key;

pub(super) const FOLDER: &str = "sled";
/// In format 1, the copy while another took its place.
pub(super) const OLD_FOLDER: &str = "sled.old";
/// How the name of a scratch copy starts, where the system has no folder for temporary files.
pub(super) const SCRATCH: &str = ".config-core-scratch-";

const SEAL: &str = "seal";
const UNSEALED: &str = "unsealed";
const SEAL_KIND: Kind = Kind { magic: b"config-core userdata seal", version: 1 };
/// In the seal: the keys of the head and of `is_by_key`, and how those of the files and of the changes start.
const HEAD_KEY: &str = "c";
const BY_KEY: &str = "k";
const FILE_KEY: &str = "f";
const SET: &str = "+";
const REMOVED: &str = "-";

/// Each of sled's files, with its size and CRC-32.
pub(super) type Checksums = Vec<(String, Vec<u8>)>;

pub(super) struct Seal {
    /// Of the state that the database and `changes` make together.
    pub stamp: Stamp,
    /// Empty if there is no database, and `changes` are all of the state.
    pub files: Checksums,
    /// False for a database of pages, which can be read but not changed.
    pub is_by_key: bool,
    pub changes: Changes,
}

/// What the folder holds, as far as can be seen without sled.
pub(super) enum Found {
    /// No state: none has been copied yet, it was given up, or a crash came while it was being changed.
    Empty,
    Sealed(Seal),
    /// A database of a release that wrote no seal, or whose seal is damaged.
    Unsealed {
        had_seal: bool,
    },
    /// With the state that it was sealed with, if that is known.
    Damaged(Option<Stamp>),
}

/// The folder, also after a crash of an earlier release in the middle of replacing it.
pub(super) fn find(store: &Folder) -> io::Result<Folder> {
    let is_between = !store.has(FOLDER)? && store.has(OLD_FOLDER)?;
    Ok(store.inner(if is_between { OLD_FOLDER } else { FOLDER }))
}

pub(super) fn inspect(copy: &Folder) -> io::Result<Found> {
    let bytes = copy.read(SEAL)?;
    if bytes.is_none() && copy.has(UNSEALED)? {
        return Ok(Found::Empty);
    }
    let seal = bytes.as_deref().map(|bytes| frames::state_from_bytes(SEAL_KIND, bytes));
    let Some((_, seal)) = seal.transpose()?.flatten() else {
        let unsealed = Found::Unsealed { had_seal: bytes.is_some() };
        return Ok(if copy.has(database::DATA)? { unsealed } else { Found::Damaged(None) });
    };
    Ok(match Seal::from_entries(&seal) {
        None => Found::Empty,
        Some(seal) if are_unchanged(copy, &seal.files)? => Found::Sealed(seal),
        Some(seal) => Found::Damaged(Some(seal.stamp)),
    })
}

/// What the seal says, whatever the other files hold.
pub(super) fn sealed_stamp(copy: &Folder) -> io::Result<Option<Stamp>> {
    let seal = frames::state_from_bytes(SEAL_KIND, &copy.read(SEAL)?.unwrap_or_default())?;
    Ok(seal.and_then(|(_, seal)| stamp_in(&seal)))
}

/// Of sled's own files.
pub(super) fn size(copy: &Folder) -> u64 {
    database_files(copy).unwrap_or_default().iter().map(|(_, size)| size).sum()
}

/// The state in the folder, or `None` if it is damaged.
pub(super) fn read(copy: &Folder, seal: Option<&Seal>) -> io::Result<Option<WholeState>> {
    let has_database = seal.is_none_or(|seal| !seal.files.is_empty());
    let found = if has_database { read_database(copy)? } else { Some(Default::default()) };
    let Some((head, entries)) = found else { return Ok(None) };
    let mut state = WholeState::new(head, entries);
    if let Some(seal) = seal {
        state.entries.apply(seal.changes.clone());
        state.stamp = seal.stamp.clone();
    }
    let digest = frames::digest(state.stamp.with(state.entries.iter()));
    Ok((digest == state.stamp.head.digest).then_some(state))
}

/// sled writes as it opens, so it gets a scratch copy of the files.
fn read_database(copy: &Folder) -> io::Result<Option<(Head, Entries)>> {
    let mut scratch = tempfile::Builder::new();
    scratch.prefix(SCRATCH);
    let scratch =
        scratch.tempdir().or_else(|_| scratch.tempdir_in(copy.path.with_file_name("")))?;
    fs::create_dir(scratch.path().join("blobs"))?;
    for (name, _) in database_files(copy)? {
        let (from, to) = (copy.path.join(&name), scratch.path().join(&name));
        // sled never changes a blob, and a folder that grew may have a gigabyte of them.
        if !name.starts_with("blobs/") || fs::hard_link(&from, &to).is_err() {
            fs::create_dir_all(to.with_file_name(""))?;
            io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?)?;
        }
    }
    database::read(scratch.path())
}

/// From now on the folder holds no state, and its files may change. It is made if it is missing.
pub(super) fn unseal(copy: &Folder) -> io::Result<()> {
    copy.make()?;
    if copy.has(SEAL)? {
        copy.rename(SEAL, UNSEALED)?;
    } else {
        copy.create(UNSEALED)?;
    }
    copy.sync()
}

/// Unseals the folder, and removes the database.
pub(super) fn clear(copy: &Folder) -> io::Result<()> {
    unseal(copy)?;
    // This gives the room back even if a sled that failed still has the file open.
    if copy.has(database::DATA)? {
        copy.open(database::DATA)?.truncate(0)?;
    }
    copy.create(UNSEALED)?;
    copy.names()?.iter().filter(|name| *name != UNSEALED).try_for_each(|name| copy.remove(name))
}

/// Makes the folder say "no copy yet", as every release understands it. A missing one would look like damage.
pub(super) fn make_empty(copy: &Folder) -> io::Result<()> {
    clear(copy)?;
    write_seal(copy, &Entries::new())
}

/// Syncs sled's files, and gives their checksums.
pub(super) fn sync_database(copy: &Folder) -> io::Result<Checksums> {
    let mut files = Checksums::new();
    for (name, _) in database_files(copy)? {
        copy.open(&name)?.sync()?;
        let checksum = checksum(copy, &name)?.ok_or(io::ErrorKind::NotFound)?;
        files.push((name, checksum));
    }
    copy.inner("blobs").sync()?;
    copy.sync().map(|()| files)
}

pub(super) fn are_unchanged(copy: &Folder, files: &Checksums) -> io::Result<bool> {
    for (name, expected) in files {
        if checksum(copy, name)?.as_ref() != Some(expected) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Seal {
    /// Takes the place of any other seal, once it is whole and on the disk.
    pub fn write(&self, copy: &Folder) -> io::Result<()> {
        let mut seal = Entries::new();
        seal.insert(HEAD_KEY, &self.stamp.head.to_bytes());
        seal.insert(history::KEY, &self.stamp.history);
        if self.is_by_key {
            seal.insert(BY_KEY, &[]);
        }
        self.files.iter().for_each(|(name, sum)| seal.insert(&[FILE_KEY, name].concat(), sum));
        seal.apply(self.changes.iter().map(|(key, value)| match value {
            Some(value) => (key::joined(SET, key), Some(value.clone())),
            None => (key::joined(REMOVED, key), Some([0; 0].into())),
        }));
        write_seal(copy, &seal)
    }

    fn from_entries(seal: &Entries) -> Option<Self> {
        let files =
            seal.starting_with(FILE_KEY).map(|(key, sum)| (key[1..].into(), sum.raw().into()));
        let set =
            seal.starting_with(SET).map(|(key, value)| (key[1..].into(), Some(value.clone())));
        let removed = seal.starting_with(REMOVED).map(|(key, _)| (key[1..].into(), None));
        Some(Self {
            stamp: stamp_in(seal)?,
            files: files.collect(),
            is_by_key: seal.get(BY_KEY).is_some(),
            changes: set.chain(removed).collect(),
        })
    }
}

fn stamp_in(seal: &Entries) -> Option<Stamp> {
    let head = Head::from_bytes(seal.get(HEAD_KEY)?.raw().try_into().ok()?);
    Some(Stamp { head, history: seal.get(history::KEY)?.raw().to_vec() })
}

fn write_seal(copy: &Folder, seal: &Entries) -> io::Result<()> {
    let mut file = copy.create(UNSEALED)?;
    let written = file.write_all(&frames::state_to_bytes(SEAL_KIND, seal.iter()));
    // After a failure this gives the room back.
    written.and_then(|()| file.sync()).inspect_err(|_| _ = file.truncate(0))?;
    drop(file);
    copy.rename(UNSEALED, SEAL)?;
    copy.sync()
}

fn database_files(copy: &Folder) -> io::Result<Vec<(String, u64)>> {
    let mut files = copy.files()?;
    files.retain(|(name, _)| name != SEAL && name != UNSEALED);
    Ok(files)
}

/// A file's size and CRC-32, if it is there.
fn checksum(copy: &Folder, name: &str) -> io::Result<Option<Vec<u8>>> {
    struct Crc(crc32fast::Hasher);
    impl Write for Crc {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            self.0.update(bytes);
            Ok(bytes.len())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let Some(file) = copy.open_to_read(name)? else { return Ok(None) };
    let mut crc = Crc(crc32fast::Hasher::new());
    let size = io::copy(&mut BufReader::with_capacity(256 << 10, file), &mut crc)?;
    Ok(Some([&size.to_le_bytes()[..], &crc.0.finalize().to_le_bytes()].concat()))
}
