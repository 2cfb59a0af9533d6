//! A folder that is open for writing: what a commit, a repair and a close do to its parts.

use std::io;
use std::time::Duration;

use super::copier::{Built, Copier};
use super::copy;
use super::folder::Folder;
use super::history::{self, Stamp};
use super::journal::{Journal, Size};
use super::lock::Lock;
use super::mark::Mark;
use super::repair::{self, SetAside};
use super::survey::Survey;
use crate::entries::Entries;
use crate::frames::{ENTRY_OVERHEAD, Head, weight};
use crate::key;
use crate::storage::Commit;
use crate::value::{version_in, version_of};

pub(super) struct OpenFolder {
    folder: Folder,
    /// Of the last commit.
    stamp: Stamp,
    version: u32,
    /// `None` until one has been written that holds the state.
    journal: Option<Journal>,
    copier: Copier,
    /// What has still to be done before a commit. On a full disk, that waits for room.
    preparation: Option<Preparation>,
    /// Whether this run is in the history.
    has_committed: bool,
    /// Whether a mark is on disk that is later than the copy.
    is_mark_durable: bool,
    has_failed: bool,
    /// Last, so that it is let go after the files. `None` while it cannot be made.
    lock: Option<Lock>,
}

struct Preparation {
    set_aside: Option<SetAside>,
    is_set_aside: bool,
    keeps_copy: bool,
    keeps_mark: bool,
}

impl OpenFolder {
    pub fn new(
        folder: Folder,
        lock: Option<Lock>,
        survey: Survey,
        set_aside: Option<SetAside>,
    ) -> (Self, Entries) {
        let Survey { state, journal, keeps_copy, sealed_head, keeps_mark, .. } = survey;
        let copy_size = copy::find(&folder).map_or(0, |copy| copy::size(&copy));
        let this = Self {
            folder,
            stamp: state.stamp,
            version: version_of(&state.entries),
            journal,
            copier: Copier::new(sealed_head, copy_size),
            preparation: Some(Preparation {
                set_aside,
                is_set_aside: false,
                keeps_copy,
                keeps_mark,
            }),
            has_committed: false,
            is_mark_durable: false,
            has_failed: false,
            lock,
        };
        (this, state.entries)
    }

    /// Makes every part hold `entries`, or an earlier state where that will do. The journal is made
    /// whole before the copy is touched, and the mark is corrected last. So if this is cut short,
    /// the next opening has the same state and finds the same loss.
    pub fn prepare(&mut self, entries: &Entries) -> io::Result<()> {
        let (folder, mark) = (&self.folder, self.mark());
        let Some(to_do) = &mut self.preparation else { return Ok(()) };
        if self.lock.is_none() {
            self.lock = Some(Lock::take(&folder.path)?);
        }
        if let Some(journal) = &self.journal {
            journal.check(folder)?;
        }
        repair::clear_leftovers(folder)?;
        if let Some(set_aside) = to_do.set_aside.as_ref().filter(|_| !to_do.is_set_aside) {
            set_aside.run(folder)?;
            to_do.is_set_aside = true;
        }
        let journal = match &mut self.journal {
            Some(journal) => journal,
            empty => empty.insert(Journal::create(folder, &self.stamp, entries)?),
        };
        journal.make_name_durable(folder)?;
        if !to_do.keeps_copy {
            let empty = self.copier.empty(folder)?;
            to_do.set_aside.iter().try_for_each(|set_aside| set_aside.move_copy(folder))?;
            self.copier.install(folder, empty)?;
            to_do.keeps_copy = true;
        }
        repair::clear_guard(folder)?;
        if !to_do.keeps_mark {
            mark.create(folder)?;
            folder.sync()?;
        }
        self.preparation = None;
        self.shrink(Size::of(entries), entries.iter());
        Ok(())
    }

    pub fn is_prepared(&self) -> bool {
        self.preparation.is_none()
    }

    /// Fails if the disk takes no writes.
    pub fn probe(&mut self) -> io::Result<()> {
        let outcome = self.journal.as_mut().map_or(Ok(()), |it| it.make_ready(&self.folder));
        self.has_failed = outcome.is_err();
        outcome
    }

    pub fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        let (stamp, live) = self.after(commit);
        let outcome = self.prepare(commit.before).and_then(|()| {
            let history = stamp.entry().filter(|_| !self.has_committed);
            let changes = commit.changes().chain(history.map(|(key, value)| (key, Some(value))));
            let journal = self.journal.as_mut().ok_or(io::ErrorKind::NotFound)?;
            journal.append(&self.folder, stamp.head, changes)
        });
        self.has_failed = outcome.is_err();
        outcome.inspect_err(|_| self.copier.call_off())?;

        // The commit is durable, and nothing that fails from here on changes that.
        (self.stamp, self.has_committed) = (stamp, true);
        if let Some(version) = commit.changes.get(key::VERSION) {
            self.version = version_in(version.as_ref());
        }
        self.write_mark();
        self.shrink(live, commit.after());
        Ok(())
    }

    /// Fails if the journal has been replaced or removed.
    pub fn verify(&self) -> io::Result<()> {
        self.journal.as_ref().map_or(Ok(()), |journal| journal.check(&self.folder))
    }

    pub fn maintain(&mut self, entries: &Entries, elapsed: Duration) {
        // A disk that is full needs no copy besides.
        let elapsed = if self.has_failed { Duration::ZERO } else { elapsed };
        if self.is_prepared()
            && let Some(built) = self.copier.poll(&self.folder, &self.stamp, entries, elapsed)
        {
            self.install(built);
        }
    }

    pub fn close(&mut self, entries: &Entries) {
        if !self.is_prepared() || self.verify().is_err() {
            return;
        }
        if !self.has_failed
            && let Some(built) = self.copier.catch_up(&self.folder, &self.stamp, entries)
        {
            self.install(built);
        }
        if let Some(journal) = &mut self.journal {
            let _ = journal.trim(&self.folder);
        }
    }

    /// The stamp and the size that a commit leads to.
    fn after(&self, commit: &Commit) -> (Stamp, Size) {
        let mut history = self.stamp.history.clone();
        if !self.has_committed {
            history = self.stamp.history_with_new_run();
        }
        let (mut digest, mut live) = (self.stamp.head.digest, Size::of(commit.before));
        let mut count = |key: &str, old: Option<&[u8]>, new: Option<&[u8]>| {
            let [old_weight, new_weight] = [old, new].map(|it| it.map_or(0, |it| weight(key, it)));
            digest = digest.wrapping_sub(old_weight).wrapping_add(new_weight);
        };
        if !self.has_committed {
            count(history::KEY, self.stamp.entry().map(|(_, old)| old), Some(&history));
        }
        for (key, new) in commit.changes() {
            let old = commit.before.get(key).map(|old| &**old);
            count(key, old, new);
            let size = |value: Option<&[u8]>, overhead| {
                value.map_or(0, |value| (key.len() + value.len()) as u64 + overhead)
            };
            live.bytes = live.bytes + size(new, 0) - size(old, 0);
            live.framed = live.framed + size(new, ENTRY_OVERHEAD) - size(old, ENTRY_OVERHEAD);
        }
        let head = Head { commit: self.stamp.head.commit.wrapping_add(1), digest };
        (Stamp { head, history }, live)
    }

    /// Gives back the room of what is outdated.
    fn shrink<'a>(
        &'a mut self,
        live: Size,
        entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    ) {
        if let Some(empty) = self.copier.shrink(&self.folder, live) {
            self.install(empty);
        }
        if let Some(journal) = self.journal.as_mut().filter(|journal| journal.is_outgrown(live)) {
            journal.compact(&self.folder, &self.stamp, entries);
        }
    }

    fn install(&mut self, built: Built) {
        if self.verify().is_err() || self.has_foreign_copy() {
            return built.discard(&self.folder);
        }
        self.is_mark_durable = false;
        self.write_mark();
        // The next commit is the first that this copy lacks.
        self.is_mark_durable = false;
        // If this fails, the next copy is another try.
        let _ = self.copier.install(&self.folder, built);
    }

    /// A sync for every commit would double its time. It is enough that the mark on disk is later
    /// than the copy: falling back on the copy then never passes for having lost nothing.
    fn write_mark(&mut self) {
        let is_written = self.mark().write(&self.folder, !self.is_mark_durable).is_ok();
        self.is_mark_durable |= is_written;
    }

    fn mark(&self) -> Mark {
        Mark { version: self.version, commit: self.stamp.head.commit }
    }

    /// Whether another machine's copy has arrived since the opening. It is left for the next to find.
    fn has_foreign_copy(&self) -> bool {
        let stamp = copy::sealed_stamp(&self.folder.inner(copy::FOLDER)).ok().flatten();
        stamp.is_some_and(|copy| {
            copy.head.commit > self.stamp.head.commit
                || self.stamp.descends_from(&copy) == Some(false)
        })
    }
}

impl Drop for OpenFolder {
    fn drop(&mut self) {
        self.copier.abandon(&self.folder);
    }
}
