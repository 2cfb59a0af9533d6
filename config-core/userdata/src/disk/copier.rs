//! Keeps the second copy following the journal, from behind.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::copy;
use super::folder::Folder;
use super::history::Stamp;
use super::journal::Size;
use crate::entries::Entries;
use crate::frames::Head;

/// The least time between two copies of a store that is open.
const PAUSE: Duration = Duration::from_secs(5);
/// Each copy is of everything, so a large store pauses longer, to spare the disk.
const BYTES_PER_SECOND: u64 = 100_000;

#[derive(Default)]
pub(super) struct Copier {
    /// The state in the copy, if it has a seal.
    held: Option<Head>,
    /// The copy's size on disk.
    size: u64,
    job: Option<Job>,
    waited: Duration,
    /// In a row. Each doubles the pause, since each may leak a sled.
    failures: u32,
    /// So that each has a folder of its own, which no earlier sled can reach.
    attempts: u32,
}

/// A copy that a thread is making.
struct Job {
    name: String,
    head: Head,
    live: Size,
    is_wanted: Arc<AtomicBool>,
    thread: JoinHandle<io::Result<u64>>,
}

/// A copy that is ready to be installed.
pub(super) struct Built {
    name: String,
    head: Option<Head>,
    size: u64,
}

impl Copier {
    pub fn new(held: Option<Head>, size: u64) -> Self {
        Self { held, size, job: None, waited: Duration::ZERO, failures: 0, attempts: 0 }
    }

    /// Starts a copy if one is due, and gives one that has been finished.
    pub fn poll(
        &mut self,
        store: &Folder,
        stamp: &Stamp,
        entries: &Entries,
        elapsed: Duration,
    ) -> Option<Built> {
        if let Some(job) = &self.job {
            return if job.thread.is_finished() { self.finish_job(store) } else { None };
        }
        self.waited = self.waited.saturating_add(elapsed);
        let seconds = if self.held.is_some() { entries.bytes() / BYTES_PER_SECOND } else { 0 };
        let pause = (PAUSE + Duration::from_secs(seconds)) * (1 << self.failures.min(8));
        if self.held != Some(stamp.head) && self.waited >= pause {
            self.waited = Duration::ZERO;
            self.job = self.start_job(store, stamp, entries).ok();
        }
        None
    }

    /// A copy of the present state, unless there is one already or it cannot be made.
    pub fn catch_up(&mut self, store: &Folder, stamp: &Stamp, entries: &Entries) -> Option<Built> {
        if self.job.as_ref().is_some_and(|job| job.head != stamp.head) {
            self.call_off();
        }
        let finished = self.finish_job(store).filter(|built| built.head == Some(stamp.head));
        if finished.is_some() || self.held == Some(stamp.head) {
            return finished;
        }
        let name = self.new_name(store);
        let size = copy::build(&store.inner(&name), stamp, entries.iter(), &|| true).ok()?;
        Some(Built { name, head: Some(stamp.head), size })
    }

    /// An empty copy, if the present one is far larger than the data that is left.
    pub fn shrink(&mut self, store: &Folder, live: Size) -> Option<Built> {
        // A fresh copy is always well within this.
        let most = (2 * live.bytes).max(live.framed * 5 / 4) + (2 << 20);
        if self.job.as_ref().is_some_and(|job| job.live.framed > most) {
            self.call_off();
        }
        if self.size > most { self.empty(store).ok() } else { None }
    }

    pub fn empty(&mut self, store: &Folder) -> io::Result<Built> {
        let name = self.new_name(store);
        let folder = store.inner(&name);
        copy::build_empty(&folder).inspect_err(|_| copy::discard(&folder))?;
        Ok(Built { name, head: None, size: 0 })
    }

    pub fn install(&mut self, store: &Folder, built: Built) -> io::Result<()> {
        // After a failure there is no telling which copy is in place.
        self.held = None;
        copy::install(store, &built.name).inspect_err(|_| built.discard(store))?;
        (self.held, self.size) = (built.head, built.size);
        Ok(())
    }

    /// Stops a copy that is being made, which gives its room back.
    pub fn call_off(&mut self) {
        if let Some(job) = &self.job {
            job.is_wanted.store(false, Ordering::Relaxed);
        }
    }

    /// Waits for a copy that is being made, and throws it away.
    pub fn abandon(&mut self, store: &Folder) {
        self.call_off();
        self.finish_job(store);
    }

    fn start_job(&mut self, store: &Folder, stamp: &Stamp, entries: &Entries) -> io::Result<Job> {
        let (name, is_wanted) = (self.new_name(store), Arc::new(AtomicBool::new(true)));
        let shared = entries.starting_with("").map(|(key, value)| (key.clone(), value.clone()));
        let (all, head): (Vec<_>, _) = (shared.collect(), stamp.head);
        let (folder, stamp, flag) = (store.inner(&name), stamp.clone(), is_wanted.clone());
        let thread = thread::Builder::new().name("userdata copy".into()).spawn(move || {
            let entries = all.iter().map(|(key, value)| (key.as_str(), &**value));
            copy::build(&folder, &stamp, entries, &|| flag.load(Ordering::Relaxed))
        })?;
        Ok(Job { name, head, live: Size::of(entries), is_wanted, thread })
    }

    fn finish_job(&mut self, store: &Folder) -> Option<Built> {
        let Job { name, head, is_wanted, thread, .. } = self.job.take()?;
        let Ok(Ok(size)) = thread.join() else {
            self.failures += 1;
            return None;
        };
        self.failures = 0;
        let built = Built { name, head: Some(head), size };
        if !is_wanted.load(Ordering::Relaxed) {
            built.discard(store);
            return None;
        }
        Some(built)
    }

    fn new_name(&mut self, store: &Folder) -> String {
        loop {
            self.attempts += 1;
            let name = format!("{}-{}", copy::NEW_FOLDER, self.attempts);
            if !store.path.join(&name).exists() {
                return name;
            }
        }
    }
}

impl Built {
    pub fn discard(&self, store: &Folder) {
        copy::discard(&store.inner(&self.name));
    }
}
