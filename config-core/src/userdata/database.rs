//! The folder `sled`. Its head is written in the same batch as the entries that it describes.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::Error;
use super::commit::{Bytes, Changes, Entries, Head};

pub(super) const FOLDER: &str = "sled";
/// sled's own name for its data file, which it locks.
const DATA: &str = "db";
/// Sorts before every area.
const HEAD: &str = "c";
/// sled's threads may hold its lock for a while after a drop.
const RELEASE_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Database {
    db: sled::Db,
    path: PathBuf,
}

impl Database {
    /// Opens it and checks every entry. `None` if it is missing or damaged.
    pub fn open(folder: &Path) -> Result<Option<(Self, Head, Entries)>, Error> {
        let path = folder.join(FOLDER);
        if !path.join(DATA).exists() {
            return Ok(None);
        }
        wait_for_release(folder)?;
        // sled asserts what it reads, so some damage shows as a panic.
        let checked = catch_unwind(|| {
            let this = Self::start(path.clone())?;
            let head = this.db.get(HEAD)?.and_then(|head| (*head).try_into().ok());
            let entries = this.entries("")?;
            let head = head.map(Head::from_bytes).filter(|head| head.describes(&entries));
            sled::Result::Ok(head.map(|head| (this, head, entries)))
        });
        match checked {
            Ok(Ok(whole)) => Ok(whole),
            Ok(Err(sled::Error::Io(error))) if !is_damage(&error) => Err(Error::at(&path)(error)),
            _ => Ok(None),
        }
    }

    /// Makes a new one, where there is none.
    pub fn create(folder: &Path, head: Head, entries: &Entries) -> io::Result<Self> {
        let this = Self::start(folder.join(FOLDER))?;
        this.write(head, &entries.iter().map(|(k, v)| (k.clone(), Some(v.clone()))).collect())?;
        this.sync().map(|()| this)
    }

    pub fn get(&self, key: &str) -> sled::Result<Option<Bytes>> {
        self.db.get(key)
    }

    pub fn entries(&self, prefix: &str) -> sled::Result<Entries> {
        let all = self.db.scan_prefix(prefix);
        let named = all.map(|entry| entry.map(|(k, v)| (String::from_utf8_lossy(&k).into(), v)));
        named.filter(|entry| !matches!(entry, Ok((key, _)) if key == HEAD)).collect()
    }

    /// Returns once the system has the commit, which is not yet to say that the disk has.
    pub fn write(&self, head: Head, changes: &Changes) -> io::Result<()> {
        let mut batch = sled::Batch::default();
        for (key, value) in changes {
            match value {
                Some(value) => batch.insert(key.as_str(), value),
                None => batch.remove(key.as_str()),
            }
        }
        batch.insert(HEAD, &head.to_bytes());
        self.db.apply_batch(batch)?;
        Ok(self.db.flush().map(drop)?)
    }

    /// On Linux sled's own flush stops short of this.
    pub fn sync(&self) -> io::Result<()> {
        File::options().write(true).open(self.path.join(DATA))?.sync_data()
    }

    fn start(path: PathBuf) -> sled::Result<Self> {
        Ok(Self { db: sled::Config::new().path(&path).flush_every_ms(None).open()?, path })
    }
}

/// Waits until no earlier sled of this folder is left.
pub(super) fn wait_for_release(folder: &Path) -> Result<(), Error> {
    let Ok(file) = File::open(folder.join(FOLDER).join(DATA)) else { return Ok(()) };
    Lock::take(file, folder, RELEASE_WAIT).map(drop)
}

/// An exclusive lock on a file.
pub(super) struct Lock(File);

impl Lock {
    pub fn take(file: File, folder: &Path, wait: Duration) -> Result<Self, Error> {
        let start = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::Error(error)) => return Err(Error::at(folder)(error)),
                Err(_) if start.elapsed() > wait => {
                    return Err(Error::InUse { path: folder.into() });
                }
                Err(_) => sleep(Duration::from_millis(2)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned shares the descriptor.
        let _ = self.0.unlock();
    }
}

/// Tells bad content from a full disk or a lack of permission, which no repair would mend.
fn is_damage(error: &io::Error) -> bool {
    error.raw_os_error().is_none()
        || matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidInput)
}
