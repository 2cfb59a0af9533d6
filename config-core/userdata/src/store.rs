//! An open store: reads come from memory, and writes wait there for the next commit.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::task::Poll;
use std::time::Duration;
use std::{future, io, mem};

use super::entries::{Bytes, Changes, Entries, Listing, overlay};
use super::error::Error;
use super::key;
use super::storage::{Commit, Storage};
use crate::at_exit::{AtExit, is_soon_free};
use config_core_declare::value::Text;

/// Leaves over half of the promised second for the storage.
pub(crate) const COMMIT_EVERY: Duration = Duration::from_millis(400);

pub(crate) struct Store {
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
    /// How often the shared choices have been written, and how often the local ones.
    choices_revisions: [u64; 2],
}

struct Committer {
    /// `None` for a store that is only read.
    storage: Option<Box<dyn Storage>>,
    /// Why there is no storage, for a store that is written all the same.
    blockage: Option<String>,
    since_last_turn: Duration,
}

impl Store {
    pub fn new(entries: Entries, storage: Option<Box<dyn Storage>>) -> Self {
        Self {
            memory: RwLock::new(Memory { committed: Arc::new(entries), ..Memory::default() }),
            committer: Mutex::new(Committer {
                storage,
                blockage: None,
                since_last_turn: Duration::ZERO,
            }),
        }
    }

    /// Lets go of the storage. Writes stay in memory, and only a flush fails.
    pub fn block(&self) {
        let mut committer = self.committer();
        (committer.storage, committer.blockage) = (None, self.problem());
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
        let mut has_choices = [0; 2];
        for (key, value) in changes {
            if key.starts_with(key::CHOICES) {
                has_choices[usize::from(key::is_local_choice(&key))] = 1;
            }
            memory.waiting.insert(key, value);
        }
        memory.choices_revisions =
            [0, 1].map(|kind| memory.choices_revisions[kind] + has_choices[kind]);
    }

    pub fn choices_revision(&self, is_local: bool) -> u64 {
        self.read().choices_revisions[usize::from(is_local)]
    }

    /// A failed background commit is tried again here, so only the new outcome counts.
    pub fn flush(&self) -> Result<(), Error> {
        let mut committer = self.committer();
        if let Some(reason) = &committer.blockage {
            return Err(Error::Storage(io::Error::new(io::ErrorKind::Unsupported, reason.clone())));
        }
        let outcome = match (self.commit(&mut committer), &mut committer.storage) {
            (Ok(false), Some(storage)) => storage.verify().map_err(Error::from_storage),
            (outcome, _) => outcome.map(drop),
        };
        if let Err(Error::Pending) = outcome {
            return outcome;
        }
        let mut memory = self.write();
        if let Err(error) = &outcome {
            memory.problem = Some(error.to_string());
        }
        (memory.unseen_failure, memory.is_reported) = (None, outcome.is_err());
        outcome
    }

    /// As [`flush`](Self::flush), but it is enough that a storage which cannot wait has begun.
    pub fn flush_or_begin(&self) -> Result<(), Error> {
        match self.flush() {
            Err(Error::Pending) => Ok(()),
            outcome => outcome,
        }
    }

    pub async fn flush_async(&self) -> Result<(), Error> {
        // A storage that cannot wait may first give the failure of an attempt from before this call.
        if self.flush().is_ok() {
            return Ok(());
        }
        future::poll_fn(|context| match self.flush() {
            Err(Error::Pending) => {
                let storage = &mut self.committer().storage;
                storage.iter_mut().for_each(|storage| storage.wake_when_ready(context.waker()));
                Poll::Pending
            }
            outcome => Poll::Ready(outcome),
        })
        .await
    }

    /// Finds out whether the storage would take a write, while there is none to try.
    #[cfg(all(feature = "web", target_family = "wasm", target_os = "unknown"))]
    pub fn look_for_problem(&self) {
        let storage = &mut self.committer().storage;
        let is_idle = self.read().committing.is_empty();
        let Some(storage) = storage.as_mut().filter(|_| is_idle) else { return };
        match storage.verify().map_err(Error::from_storage) {
            Err(Error::Pending) => {}
            outcome => self.set_problem(outcome.err().map(|error| error.to_string())),
        }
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
            Err(Error::Pending) => {}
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
        if let Err(Error::Pending) = outcome {
            return Err(Error::Pending);
        }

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

impl AtExit for Store {
    fn at_exit(&self) {
        if is_soon_free(&self.committer) && self.committer().storage.is_some() {
            let _ = self.commit(&mut self.committer());
        }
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
