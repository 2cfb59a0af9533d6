//! An open store: writes wait in memory, and a thread commits them.

use std::fs::File;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::backup::{self, Backup};
use super::commit::{self, Bytes, Changes, Entries, Head, weight};
use super::database::{Database, Lock};
use super::mark::Mark;
use super::recovery::Opened;
use super::{Error, key, value};

/// Leaves over half of the promised second for the disk.
const COMMIT_EVERY: Duration = Duration::from_millis(400);

pub(super) struct Store {
    pub folder: PathBuf,
    memory: RwLock<Memory>,
    database: Database,
    disk: Mutex<Disk>,
    /// Last, so that it is let go after the files.
    _lock: Lock,
}

/// The changes that the database does not have yet, newest first.
#[derive(Default)]
struct Memory {
    waiting: Changes,
    committing: Arc<Changes>,
    /// Safe in the backup, after the database has failed. The next opening rebuilds it.
    stranded: Changes,
    /// Of a background commit, until a caller has seen it.
    failure: Option<Error>,
    /// Whether a failure was reported for all that is waiting.
    reported: bool,
}

struct Disk {
    backup: Backup,
    mark: File,
    head: Head,
    version: u32,
}

impl Store {
    pub fn new(folder: &Path, opened: Opened) -> Self {
        let Opened { database, backup, mark, lock, head, version, .. } = opened;
        let disk = Mutex::new(Disk { backup, mark, head, version });
        Self { folder: folder.into(), memory: RwLock::default(), database, disk, _lock: lock }
    }

    pub fn get(&self, key: &str) -> Result<Option<Bytes>, Error> {
        let memory = self.read()?;
        if let Some(value) = memory.newest_first().iter().find_map(|changes| changes.get(key)) {
            return Ok(value.clone());
        }
        drop(memory);
        self.database.get(key).map_err(Error::at(&self.folder))
    }

    /// The entries under `prefix`, all as of one moment.
    pub fn entries(&self, prefix: &str) -> Result<Entries, Error> {
        let memory = self.read()?;
        let mut entries = self.database.entries(prefix).map_err(Error::at(&self.folder))?;
        memory.newest_first().iter().rev().for_each(|c| commit::apply(&mut entries, c, prefix));
        Ok(entries)
    }

    /// Makes the changes visible together. They will be in one commit.
    pub fn put(
        &self,
        changes: impl IntoIterator<Item = (String, Option<Bytes>)>,
    ) -> Result<(), Error> {
        let mut memory = self.memory();
        memory.failure.take().map_or(Ok(()), Err)?;
        memory.reported = false;
        memory.waiting.extend(changes);
        Ok(())
    }

    /// A failed background commit is tried again here, so only the new outcome counts.
    pub fn flush(&self) -> Result<(), Error> {
        let mut disk = self.disk();
        let outcome = self.commit(&mut disk);
        let mut memory = self.memory();
        (memory.failure, memory.reported) = (None, outcome.is_err());
        outcome
    }

    fn commit_in_background(&self) {
        let mut disk = self.disk();
        if let Err(error) = self.commit(&mut disk) {
            let mut memory = self.memory();
            if !mem::replace(&mut memory.reported, true) {
                memory.failure = Some(error);
            }
        }
    }

    fn commit(&self, disk: &mut Disk) -> Result<(), Error> {
        let mut memory = self.memory();
        if memory.waiting.is_empty() {
            return Ok(());
        }
        let changes = Arc::new(mem::take(&mut memory.waiting));
        memory.committing = changes.clone();
        let database_works = memory.stranded.is_empty();
        drop(memory);

        let logged = self.log(disk, &changes);
        let stored =
            logged.is_ok() && database_works && self.database.write(disk.head, &changes).is_ok();

        let mut memory = self.memory();
        memory.committing = Arc::default();
        if logged.is_err() {
            let newer = mem::replace(&mut memory.waiting, Arc::unwrap_or_clone(changes));
            memory.waiting.extend(newer);
            return logged;
        }
        if !stored {
            memory.stranded.extend(Arc::unwrap_or_clone(changes));
        }
        drop(memory);
        let mark = Mark { version: disk.version, commit: disk.head.commit };
        mark.write(&disk.mark).map_err(Error::at(&self.folder))?;
        disk.backup.compact(&self.folder, disk.head, || self.database.entries("").ok())
    }

    /// Puts the next commit into the backup, after which it is durable.
    fn log(&self, disk: &mut Disk, changes: &Changes) -> Result<(), Error> {
        let Head { commit, mut digest } = disk.head;
        for (key, new) in changes {
            let stranded = self.peek().stranded.get(key).cloned();
            let old = stranded.map_or_else(|| self.database.get(key), Ok);
            let old = old.map_err(Error::at(&self.folder))?;
            let [old, new] = [&old, new].map(|v| v.as_ref().map_or(0, |value| weight(key, value)));
            digest = digest.wrapping_sub(old).wrapping_add(new);
        }
        let head = Head { commit: commit.wrapping_add(1), digest };
        disk.backup.append(head, changes).map_err(Error::at(&self.folder.join(backup::FILE)))?;
        disk.head = head;
        if let Some(Some(version)) = changes.get(key::VERSION) {
            disk.version = value::decode("version", version)?;
        }
        Ok(())
    }

    fn read(&self) -> Result<RwLockReadGuard<'_, Memory>, Error> {
        let memory = self.peek();
        if memory.failure.is_none() {
            return Ok(memory);
        }
        drop(memory);
        let failure = self.memory().failure.take();
        failure.map_or_else(|| Ok(self.peek()), Err)
    }

    // No code of the caller's runs under these locks.
    fn peek(&self) -> RwLockReadGuard<'_, Memory> {
        self.memory.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn memory(&self) -> RwLockWriteGuard<'_, Memory> {
        self.memory.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn disk(&self) -> MutexGuard<'_, Disk> {
        self.disk.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Memory {
    fn newest_first(&self) -> [&Changes; 3] {
        [&self.waiting, &self.committing, &self.stranded]
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // Nobody is left to tell. A caller who wants to know flushes first.
        let _ = self.flush();
        self.disk().backup.trim();
        let _ = self.database.sync().and_then(|()| self.disk().mark.sync_data());
    }
}

/// The thread that commits. Dropping this waits for it.
pub(super) struct Committer(Option<(Sender<()>, JoinHandle<()>)>);

impl Committer {
    pub fn start(store: Arc<Store>) -> std::io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let thread = thread::Builder::new().name("userdata".into()).spawn(move || {
            while stopped.recv_timeout(COMMIT_EVERY) == Err(RecvTimeoutError::Timeout) {
                store.commit_in_background();
            }
        })?;
        Ok(Self(Some((stop, thread))))
    }
}

impl Drop for Committer {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
