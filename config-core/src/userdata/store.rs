//! An open store: reads come from memory, and writes wait there for the next commit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{io, mem};

use super::entries::{Bytes, Changes, Entries, Listing, overlay};
use super::error::Error;
use super::storage::{Commit, Storage};
use crate::value::Text;

/// Leaves over half of the promised second for the storage.
const COMMIT_EVERY: Duration = Duration::from_millis(400);

pub(super) struct Store {
    /// Never held across a call to the storage, so neither a read nor a `set` waits for that.
    memory: RwLock<Memory>,
    committer: Mutex<Committer>,
}

#[derive(Default)]
struct Memory {
    committed: Arc<Entries>,
    /// The changes of the commit that is being made, or of the last one if that failed.
    committing: Arc<Changes>,
    waiting: Changes,
    /// Of a commit in the background, until a caller has seen it.
    unseen_failure: Option<Error>,
    /// Whether a failure was reported for all that is not committed.
    is_reported: bool,
    /// Why the storage took no writes when it was last tried.
    problem: Option<String>,
}

struct Committer {
    /// `None` for a store that is only read.
    storage: Option<Box<dyn Storage>>,
    since_last_turn: Duration,
}

impl Store {
    pub fn new(entries: Entries, storage: Option<Box<dyn Storage>>) -> Self {
        Self {
            memory: RwLock::new(Memory { committed: Arc::new(entries), ..Memory::default() }),
            committer: Mutex::new(Committer { storage, since_last_turn: Duration::ZERO }),
        }
    }

    /// As [`peek`](Self::peek), unless there is a failure to report.
    #[inline]
    pub fn get(&self, key: &str) -> Result<Option<Bytes>, Error> {
        Ok(self.read_or_report()?.get(key))
    }

    pub fn peek(&self, key: &str) -> Option<Bytes> {
        self.read().get(key)
    }

    /// The entries under `prefix`, all as of one moment.
    pub fn listing(&self, prefix: &str) -> Result<Listing, Error> {
        self.report().map(|()| self.peek_listing(prefix))
    }

    pub fn peek_listing(&self, prefix: &str) -> Listing {
        let memory = self.read();
        let committed = memory.committed.starting_with(prefix);
        let mut listing = committed.map(|(key, value)| (key.clone(), value.clone())).collect();
        overlay(&mut listing, &memory.committing, prefix);
        overlay(&mut listing, &memory.waiting, prefix);
        listing
    }

    /// Gives a background commit's failure, once.
    pub fn report(&self) -> Result<(), Error> {
        self.read_or_report().map(drop)
    }

    /// Makes the changes visible together. They will be in one commit.
    pub fn put(&self, changes: impl IntoIterator<Item = (Text, Option<Bytes>)>) {
        let mut memory = self.write();
        memory.is_reported = false;
        memory.waiting.extend(changes);
    }

    /// A failed background commit is tried again here, so only the new outcome counts.
    pub fn flush(&self) -> Result<(), Error> {
        let mut committer = self.committer();
        let outcome = match (self.commit(&mut committer), &mut committer.storage) {
            (Ok(false), Some(storage)) => storage.verify().map_err(Error::from_storage),
            (outcome, _) => outcome.map(drop),
        };
        let mut memory = self.write();
        if let Err(error) = &outcome {
            memory.problem = Some(error.to_string());
        }
        (memory.unseen_failure, memory.is_reported) = (None, outcome.is_err());
        outcome
    }

    /// Commits, and lets the storage do its own work, if that is due.
    pub fn pump(&self, elapsed: Duration) {
        let mut committer = self.committer();
        committer.since_last_turn = committer.since_last_turn.saturating_add(elapsed);
        if committer.since_last_turn < COMMIT_EVERY {
            return;
        }
        let elapsed = mem::take(&mut committer.since_last_turn);
        let outcome = self.commit(&mut committer);
        let mut memory = self.write();
        match outcome {
            Ok(_) => memory.unseen_failure = None,
            Err(_) if memory.is_reported => {}
            Err(error) => (memory.unseen_failure, memory.is_reported) = (Some(error), true),
        }
        let committed = memory.committed.clone();
        drop(memory);
        if let Some(storage) = &mut committer.storage {
            storage.maintain(&committed, elapsed);
        }
    }

    pub fn problem(&self) -> Option<String> {
        self.read().problem.clone()
    }

    pub fn set_problem(&self, problem: Option<String>) {
        self.write().problem = problem;
    }

    /// False if there was nothing to commit.
    fn commit(&self, committer: &mut Committer) -> Result<bool, Error> {
        let Some(storage) = &mut committer.storage else { return Ok(false) };
        let Some((before, changes)) = self.write().start_commit() else { return Ok(false) };
        // A panic would end the thread that commits, and every later write would wait in silence.
        let commit = || storage.commit(&Commit { before: &before, changes: &changes });
        let outcome = catch_unwind(AssertUnwindSafe(commit))
            .unwrap_or_else(|_| Err(io::Error::other("its commit panicked")));
        let outcome = outcome.map_err(Error::from_storage);
        // With these gone, the entries are changed in place.
        drop((before, changes));

        let mut memory = self.write();
        memory.problem = outcome.as_ref().err().map(Error::to_string);
        if outcome.is_ok() {
            let changes = Arc::unwrap_or_clone(mem::take(&mut memory.committing));
            Arc::make_mut(&mut memory.committed).apply(changes);
        }
        outcome.map(|()| true)
    }

    #[inline]
    fn read_or_report(&self) -> Result<RwLockReadGuard<'_, Memory>, Error> {
        let memory = self.read();
        if memory.unseen_failure.is_none() {
            return Ok(memory);
        }
        drop(memory);
        let failure = self.write().unseen_failure.take();
        failure.map_or_else(|| Ok(self.read()), Err)
    }

    // No code of the caller's runs under these two.
    #[inline]
    fn read(&self) -> RwLockReadGuard<'_, Memory> {
        self.memory.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Memory> {
        self.memory.write().unwrap_or_else(PoisonError::into_inner)
    }

    fn committer(&self) -> MutexGuard<'_, Committer> {
        self.committer.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Memory {
    #[inline]
    fn get(&self, key: &str) -> Option<Bytes> {
        match self.waiting.get(key).or_else(|| self.committing.get(key)) {
            Some(changed) => changed.clone(),
            None => self.committed.get(key).cloned(),
        }
    }

    /// What the storage holds and what it lacks, unless that is nothing.
    fn start_commit(&mut self) -> Option<(Arc<Entries>, Arc<Changes>)> {
        if !self.waiting.is_empty() {
            Arc::make_mut(&mut self.committing).append(&mut self.waiting);
        }
        (!self.committing.is_empty()).then(|| (self.committed.clone(), self.committing.clone()))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        // Nobody is left to tell. A caller who wants to know flushes first.
        let _ = self.flush();
        let committed = self.read().committed.clone();
        if let Some(storage) = &mut self.committer().storage {
            storage.close(&committed);
        }
    }
}

/// The thread that pumps a store. Dropping this waits for it.
pub(super) struct PumpThread(Option<(Sender<()>, JoinHandle<()>)>);

impl PumpThread {
    pub fn start(store: Arc<Store>) -> io::Result<Self> {
        let (stop, stopped) = mpsc::channel();
        let thread = thread::Builder::new().name("userdata".into()).spawn(move || {
            while stopped.recv_timeout(COMMIT_EVERY) == Err(RecvTimeoutError::Timeout) {
                store.pump(COMMIT_EVERY);
            }
        })?;
        Ok(Self(Some((stop, thread))))
    }
}

impl Drop for PumpThread {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
