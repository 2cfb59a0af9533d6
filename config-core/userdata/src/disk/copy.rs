//! The folder `sled`: the second copy.
//!
//! It is never changed, only replaced. Its file `seal` names the state in it and has a checksum of
//! each other file, so damage shows without opening sled, which could panic on it.

use std::fs;
use std::io::{self, BufReader, Write};

use tempfile::TempDir;

use super::database;
use super::folder::Folder;
use super::history::{self, Stamp, WholeState};
use crate::entries::Entries;
use crate::frames::{self, Head, Kind, STATE};

pub(super) const FOLDER: &str = "sled";
/// The copy while another takes its place.
pub(super) const OLD_FOLDER: &str = "sled.old";
/// How the name of an unfinished copy starts.
pub(super) const NEW_FOLDER: &str = "sled.new";

const SEAL: &str = "seal";
const SEAL_KIND: Kind = Kind { magic: b"config-core userdata seal", version: 1 };
/// In the seal: the key of the state's head, and how that of a file's checksum starts.
const HEAD_KEY: &str = "c";
const FILE_KEY: &str = "f";

/// What the folder holds, as far as can be seen without sled.
pub(super) enum Found {
    /// No copy has been made yet.
    Empty,
    Sealed(Stamp),
    /// A database of a release that wrote no seal, or whose seal is damaged.
    Unsealed {
        had_seal: bool,
    },
    /// With the state that it was sealed with, if that is known.
    Damaged(Option<Stamp>),
}

/// The folder, also after a crash in the middle of [`install`].
pub(super) fn find(store: &Folder) -> io::Result<Folder> {
    let is_between = !store.has(FOLDER)? && store.has(OLD_FOLDER)?;
    Ok(store.inner(if is_between { OLD_FOLDER } else { FOLDER }))
}

pub(super) fn inspect(copy: &Folder) -> io::Result<Found> {
    let bytes = copy.read(SEAL)?;
    let seal = bytes.as_deref().map(|bytes| frames::state_from_bytes(SEAL_KIND, bytes));
    let Some((_, seal)) = seal.transpose()?.flatten() else {
        let unsealed = Found::Unsealed { had_seal: bytes.is_some() };
        return Ok(if copy.has(database::DATA)? { unsealed } else { Found::Damaged(None) });
    };
    let Some(stamp) = stamp_in(&seal) else { return Ok(Found::Empty) };
    for (key, expected) in seal.starting_with(FILE_KEY) {
        if checksum(copy, &key[FILE_KEY.len()..])?.is_none_or(|found| found != **expected) {
            return Ok(Found::Damaged(Some(stamp)));
        }
    }
    Ok(Found::Sealed(stamp))
}

/// What the seal says, whatever the other files hold.
pub(super) fn sealed_stamp(copy: &Folder) -> io::Result<Option<Stamp>> {
    let seal = frames::state_from_bytes(SEAL_KIND, &copy.read(SEAL)?.unwrap_or_default())?;
    Ok(seal.and_then(|(_, seal)| stamp_in(&seal)))
}

fn stamp_in(seal: &Entries) -> Option<Stamp> {
    let head = Head::from_bytes((**seal.get(HEAD_KEY)?).try_into().ok()?);
    Some(Stamp { head, history: seal.get(history::KEY)?.to_vec() })
}

pub(super) fn size(copy: &Folder) -> u64 {
    copy.files().unwrap_or_default().iter().map(|(_, size)| size).sum()
}

/// `None` if it is damaged. sled writes as it opens, so it gets a scratch copy of the files.
pub(super) fn read(copy: &Folder) -> io::Result<Option<WholeState>> {
    let scratch = TempDir::new().or_else(|_| TempDir::new_in(copy.path.with_file_name("")))?;
    fs::create_dir(scratch.path().join("blobs"))?;
    for (name, _) in copy.files()? {
        let (from, to) = (copy.path.join(&name), scratch.path().join(&name));
        // sled never changes a blob, and a folder that grew may have a gigabyte of them.
        if !name.starts_with("blobs/") || fs::hard_link(&from, &to).is_err() {
            fs::create_dir_all(to.with_file_name(""))?;
            io::copy(&mut fs::File::open(from)?, &mut fs::File::create(to)?)?;
        }
    }
    database::read(scratch.path())
}

/// Makes a copy in the new folder `copy`, and gives its size. `goes_on` can call it off.
pub(super) fn build<'a>(
    copy: &Folder,
    stamp: &'a Stamp,
    entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    goes_on: &dyn Fn() -> bool,
) -> io::Result<u64> {
    let build = || {
        copy.make()?;
        database::write(&copy.path, |out| {
            let mut out = Interruptible { out, goes_on };
            frames::write_state(&mut out, STATE, stamp.head, stamp.with(entries)).map(drop)
        })?;
        let (mut seal, mut size) = (Entries::new(), 0);
        seal.insert(HEAD_KEY, &stamp.head.to_bytes());
        seal.insert(history::KEY, &stamp.history);
        for (name, bytes) in copy.files()? {
            let checksum = checksum(copy, &name)?.ok_or(io::ErrorKind::NotFound)?;
            seal.insert(&[FILE_KEY, &name].concat(), &checksum);
            copy.open(&name)?.sync()?;
            size += bytes;
        }
        copy.inner("blobs").sync()?;
        write_seal(copy, &seal).map(|()| size)
    };
    build().inspect_err(|_| discard(copy))
}

/// Makes a folder that says "no copy yet". A missing one would look like damage.
pub(super) fn build_empty(copy: &Folder) -> io::Result<()> {
    copy.make()?;
    write_seal(copy, &Entries::new())
}

/// Puts the finished copy `name` in the place of the present one.
pub(super) fn install(store: &Folder, name: &str) -> io::Result<()> {
    if store.has(FOLDER)? {
        store.remove(OLD_FOLDER)?;
        store.rename(FOLDER, OLD_FOLDER)?;
    }
    store.rename(name, FOLDER)?;
    store.sync()?;
    store.remove(OLD_FOLDER)
}

/// Gives back the room of an unfinished copy, even if a leaked sled still has its data file open.
pub(super) fn discard(copy: &Folder) {
    let _ = copy.open(database::DATA).and_then(|mut file| file.truncate(0));
    let _ = copy.remove("");
}

fn write_seal(copy: &Folder, seal: &Entries) -> io::Result<()> {
    let mut file = copy.create(SEAL)?;
    file.write_all(&frames::state_to_bytes(SEAL_KIND, seal.iter()))?;
    file.sync()?;
    copy.sync()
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

struct Interruptible<'a> {
    out: &'a mut dyn Write,
    goes_on: &'a dyn Fn() -> bool,
}

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if (self.goes_on)() { self.out.write(bytes) } else { Err(io::Error::other("called off")) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
