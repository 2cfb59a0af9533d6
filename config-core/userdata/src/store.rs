//! An open store: writes wait in memory for the next commit, and reads see them at once.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::task::Poll;
use std::time::Duration;
use std::{future, io, mem};

use config_core_declare::value::Text;

use super::entries::{Changes, Entries, Listing, overlay};
use super::error::Error;
use super::storage::{Commit, Storage};
use super::stored::Stored;
use super::{key, system};
use crate::at_exit::{AtExit, is_soon_free};

/// Under a second, with over half of it to spare for the storage, so that a write is on the disk within one.
pub(crate) const COMMIT_EVERY: Duration = Duration::from_millis(400);

pub(crate) struct Store {
    /// The newest data version that the game reads.
    pub known_version: u32,
    /// Milliseconds since 1970, for a slot's date. Where it gives none, a write leaves the date as it is.
    pub clock: fn() -> Option<u64>,
    /// Never held across a call to the storage, so neither a read nor a `set` waits for that.
    memory: RwLock<Memory>,
    committer: Mutex<Committer>,
}

/// Each of the first four lies on top of the one before.
#[derive(Default)]
struct Memory {
    committed: Arc<Entries>,
    /// What the migrations changed at the opening. It joins the game's first write, so that a build which
    /// was only opened leaves the store as an older one can read it.
    held_back: Changes,
    /// The changes of the commit that is being made, or of the last one if that failed.
    committing: Arc<Changes>,
    waiting: Changes,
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
    pub fn new(entries: Entries, storage: Option<Box<dyn Storage>>, known_version: u32) -> Self {
        let committer = Committer { storage, blockage: None, since_last_turn: Duration::ZERO };
        Self {
            known_version,
            clock: system::now,
            memory: RwLock::new(Memory { committed: Arc::new(entries), ..Memory::default() }),
            committer: Mutex::new(committer),
        }
    }

    /// A store to run migrations in. It has no storage, and its writes keep each slot's date.
    pub fn in_memory(entries: Entries, known_version: u32) -> Self {
        let mut store = Self::new(entries, None, known_version);
        store.clock = || None;
        store
    }

    /// Lets go of the storage. Writes stay in memory, and only a flush fails.
    pub fn block(&self) {
        let mut committer = self.committer();
        (committer.storage, committer.blockage) = (None, self.problem());
    }

    #[inline]
    pub fn get(&self, key: &str) -> Option<Stored> {
        let memory = self.read();
        let layers = [&memory.waiting, &*memory.committing, &memory.held_back];
        match layers.into_iter().find_map(|changes| changes.get(key)) {
            Some(changed) => changed.clone(),
            None => memory.committed.get(key).cloned(),
        }
    }

    /// The entries under `prefix`, all as of one moment.
    pub fn listing(&self, prefix: &str) -> Listing {
        let memory = self.read();
        let committed = memory.committed.starting_with(prefix);
        let mut listing = committed.map(|(key, value)| (key.clone(), value.clone())).collect();
        for changes in [&memory.held_back, &*memory.committing, &memory.waiting] {
            overlay(&mut listing, changes, prefix);
        }
        listing
    }

    /// Makes the changes visible together. They will be in one commit.
    pub fn put(&self, changes: impl IntoIterator<Item = (Text, Option<Stored>)>) {
        let memory = &mut *self.write();
        let mut has_choices = [0; 2];
        for (key, value) in changes {
            if key.starts_with(key::CHOICES) {
                has_choices[usize::from(key::is_local_choice(&key))] = 1;
            }
            if !memory.held_back.is_empty() && key::is_games_write(&key) {
                memory.waiting.append(&mut memory.held_back);
            }
            memory.waiting.insert(key, value);
        }
        memory.choices_revisions =
            [0, 1].map(|kind| memory.choices_revisions[kind] + has_choices[kind]);
    }

    /// Makes the changes visible, and commits them only with the game's first write.
    pub fn hold_back(&self, changes: Changes) {
        self.write().held_back = changes;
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
        match &outcome {
            Ok(()) | Err(Error::Pending) => {}
            Err(error) => self.set_problem(Some(error.to_string())),
        }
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
        // A failure shows in `problem`, and the next turn tries again.
        let _ = self.commit(&mut committer);
        let committed = self.read().committed.clone();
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
        // With these gone, the entries are changed in place.
        drop((before, changes));
        match outcome.map_err(Error::from_storage) {
            Ok(()) => {}
            Err(Error::Pending) => return Err(Error::Pending),
            Err(error) => {
                self.set_problem(Some(error.to_string()));
                return Err(error);
            }
        }
        self.write().end_commit(system::moved_to_disk(&mut **storage));
        // Only now has the store let go of the large values that the commit replaced.
        system::tidy(&mut **storage);
        Ok(true)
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
    /// What the storage holds and what it lacks, unless that is nothing.
    fn start_commit(&mut self) -> Option<(Arc<Entries>, Arc<Changes>)> {
        if !self.waiting.is_empty() {
            Arc::make_mut(&mut self.committing).append(&mut self.waiting);
        }
        (!self.committing.is_empty()).then(|| (self.committed.clone(), self.committing.clone()))
    }

    /// `on_disk` has the large values that the commit put into files. They take the place of their bytes.
    fn end_commit(&mut self, on_disk: Changes) {
        let changes = Arc::unwrap_or_clone(mem::take(&mut self.committing));
        Arc::make_mut(&mut self.committed).apply(changes.into_iter().chain(on_disk));
        self.problem = None;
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
