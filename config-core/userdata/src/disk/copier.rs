//! Keeps sled following the journal, from behind. It hands sled only the keys that have changed.

use std::collections::BTreeSet;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use config_core_declare::value::Text;

use super::copy::{self, Checksums, Seal};
use super::database;
use super::folder::Folder;
use super::history::{self, Stamp};
use crate::entries::{Changes, Entries};
use crate::frames::{Head, framed_size};
use crate::key;
use crate::stored::LargeValue;

/// The least time between two openings of sled in a store that is open.
const PAUSE: Duration = Duration::from_secs(5);
/// Each opening reads all of sled's files for their checksums, so a large database pauses longer.
const BYTES_PER_SECOND: u64 = 1_000_000;
/// At the close, changes of up to this many bytes go into the seal, and sled takes them in a later run.
/// Opening sled for them would take several times as long as all the rest of a short run.
const MOST_IN_SEAL: usize = 4 << 10;

/// The store as of its last commit.
#[derive(Clone, Copy)]
pub(super) struct State<'a> {
    pub stamp: &'a Stamp,
    pub entries: &'a Entries,
    /// If so, the database stays as it is, since an earlier release may have to read it.
    pub is_format_1: bool,
}

pub(super) struct Copier {
    folder: Folder,
    /// The state that the seal names.
    sealed: Option<Head>,
    /// The large values of that state. Holding them keeps their files, so that the state stays whole.
    pub large_values: Vec<Arc<LargeValue>>,
    /// `None` if there is none, or it is not known what it lacks.
    database: Option<Database>,
    /// Of sled's files.
    size: u64,
    job: Option<Job>,
    waited: Duration,
    /// In a row. Each doubles the pause, since each may leak a sled.
    failures: u32,
}

pub(super) struct Database {
    pub files: Checksums,
    pub is_by_key: bool,
    /// The keys that have changed since it was last written.
    pub lacks: BTreeSet<Text>,
}

/// Changes that a thread is handing to sled.
struct Job {
    is_wanted: Arc<AtomicBool>,
    thread: JoinHandle<io::Result<Checksums>>,
}

impl Copier {
    pub fn new(store: &Folder, sealed: Option<Head>, database: Option<Database>) -> Self {
        let size = copy::find(store).map_or(0, |copy| copy::size(&copy));
        let (large_values, job, waited, failures) = Default::default();
        Self {
            folder: store.inner(copy::FOLDER),
            sealed,
            large_values,
            database,
            size,
            job,
            waited,
            failures,
        }
    }

    pub fn has_files(&self) -> bool {
        self.size > 0 || self.sealed.is_some() || self.job.is_some()
    }

    pub fn note_changes<'a>(&mut self, keys: impl Iterator<Item = &'a Text>) {
        if let Some(database) = &mut self.database {
            database.lacks.extend(keys.cloned());
        }
    }

    /// Whether it is time to call [`follow`](Self::follow).
    pub fn is_due(&mut self, state: State, elapsed: Duration) -> bool {
        if let Some(job) = &self.job {
            return job.thread.is_finished();
        }
        self.waited = self.waited.saturating_add(elapsed);
        let pause = PAUSE + Duration::from_secs(self.size / BYTES_PER_SECOND);
        self.waited >= pause * (1 << self.failures.min(8))
            && (!self.is_sealed_with(state) || self.needs_sled(state, 0))
    }

    pub fn is_sealed_with(&self, state: State) -> bool {
        self.sealed == Some(state.stamp.head)
    }

    /// Takes the next step towards a copy of `state`, and does not wait for sled.
    pub fn follow(&mut self, state: State) {
        self.waited = Duration::ZERO;
        let outcome = match self.job.take() {
            Some(job) => self.finish(job).and_then(|()| self.seal(state)),
            None if self.needs_sled(state, 0) => self.start(state),
            None => self.seal(state),
        };
        self.failures = if outcome.is_err() { self.failures + 1 } else { self.failures };
    }

    /// Leaves a copy of `state`. If sled fails, or did so last time, the seal alone holds it.
    pub fn catch_up(&mut self, state: State) -> io::Result<()> {
        let mut is_healthy = self.finish_any_job() && self.failures == 0;
        // A second turn makes the database anew, if the first has left it too large.
        for _ in 0..2 {
            self.limit_size(state.entries.bytes(), state.entries.len());
            if is_healthy && self.needs_sled(state, MOST_IN_SEAL) {
                is_healthy = self.start(state).is_ok() && self.finish_any_job();
            }
        }
        self.seal(state)
    }

    /// Gives up a database that is far larger than a new one of that many `bytes` and `keys` would be.
    /// sled does not shrink by itself.
    pub fn limit_size(&mut self, bytes: u64, keys: usize) {
        if self.size > 3 * bytes + 160 * keys as u64 + (5 << 19) {
            // If this fails, the next commit tries again.
            let _ = self.empty();
        }
    }

    /// Gives the copy's room to a commit. The next copy then waits longer, as after a failure.
    pub fn give_up(&mut self) -> io::Result<()> {
        self.failures += 1;
        self.empty()
    }

    /// Leaves a folder that says "no copy yet".
    pub fn empty(&mut self) -> io::Result<()> {
        self.abandon();
        self.clear()?;
        // Without room for a seal, the folder says so too.
        let _ = copy::make_empty(&self.folder);
        Ok(())
    }

    /// Stops a job, and waits for it.
    pub fn abandon(&mut self) {
        if let Some(job) = self.job.take() {
            job.is_wanted.store(false, Ordering::Relaxed);
            let _ = job.thread.join();
            self.database = None;
        }
    }

    /// Whether sled has to be opened, given that the seal may hold changes of up to `most_in_seal` bytes.
    fn needs_sled(&self, state: State, most_in_seal: usize) -> bool {
        let entries = state.entries;
        let Some(database) = &self.database else {
            // sled starts threads that never end, which a store that holds nothing yet should not pay for.
            let has_content =
                key::CONTENT.iter().any(|area| entries.starting_with(area).next().is_some());
            return has_content || framed_size(entries) > MOST_IN_SEAL as u64;
        };
        let size = |key: &Text| key.len() + entries.get(key).map_or(0, |value| value.raw().len());
        let lacks = database.lacks.iter().map(size).sum::<usize>();
        !state.is_format_1 && (!database.is_by_key || lacks > most_in_seal)
    }

    fn start(&mut self, state: State) -> io::Result<()> {
        self.database.take_if(|database| !database.is_by_key);
        let mut changes: Vec<_> = self.changes(state.entries).into_iter().collect();
        changes
            .extend(state.stamp.entry().map(|(_, runs)| (history::KEY.into(), Some(runs.into()))));
        let files = match self.database.take() {
            Some(database) => self.unseal().map(|()| database.files)?,
            None => self.clear().map(|()| Checksums::new())?,
        };
        let is_wanted = Arc::new(AtomicBool::new(true));
        let (folder, head, flag) = (self.folder.clone(), state.stamp.head, is_wanted.clone());
        let thread = thread::Builder::new().name("userdata copy".into()).spawn(move || {
            // sled could panic on damage that has come since the store was opened.
            if !copy::are_unchanged(&folder, &files)? {
                return Err(io::ErrorKind::InvalidData.into());
            }
            database::write(&folder.path, head, changes, &|| flag.load(Ordering::Relaxed))?;
            copy::sync_database(&folder)
        })?;
        self.database =
            Some(Database { files: Checksums::new(), is_by_key: true, lacks: BTreeSet::new() });
        self.job = Some(Job { is_wanted, thread });
        Ok(())
    }

    /// False if there was one, and it failed.
    fn finish_any_job(&mut self) -> bool {
        self.job.take().is_none_or(|job| self.finish(job).is_ok())
    }

    fn finish(&mut self, job: Job) -> io::Result<()> {
        let outcome = job.thread.join().unwrap_or_else(|_| Err(io::Error::other("it panicked")));
        let files = outcome.inspect_err(|_| _ = self.clear())?;
        if let Some(database) = &mut self.database {
            database.files = files;
        }
        (self.size, self.failures) = (copy::size(&self.folder), 0);
        Ok(())
    }

    fn seal(&mut self, state: State) -> io::Result<()> {
        if self.database.is_none() && self.size > 0 {
            self.clear()?;
        }
        let (files, is_by_key) =
            self.database.as_ref().map(|it| (it.files.clone(), it.is_by_key)).unwrap_or_default();
        let changes = self.changes(state.entries);
        // After a failure there is no telling which seal is in place.
        self.sealed = None;
        Seal { stamp: state.stamp.clone(), files, is_by_key, changes }.write(&self.folder)?;
        (self.sealed, self.large_values) = (Some(state.stamp.head), state.entries.large_values());
        Ok(())
    }

    /// What the database lacks of `entries`.
    fn changes(&self, entries: &Entries) -> Changes {
        let change = |key: &Text| (key.clone(), entries.get(key).cloned());
        match &self.database {
            Some(database) => database.lacks.iter().map(change).collect(),
            None => entries.starting_with("").map(|(key, _)| change(key)).collect(),
        }
    }

    fn unseal(&mut self) -> io::Result<()> {
        self.sealed = None;
        copy::unseal(&self.folder).map(|()| self.large_values.clear())
    }

    fn clear(&mut self) -> io::Result<()> {
        (self.sealed, self.database) = (None, None);
        copy::clear(&self.folder)?;
        (self.size, self.large_values) = (0, Vec::new());
        Ok(())
    }
}
