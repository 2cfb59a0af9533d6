//! A folder that is open for writing: what a repair, the time between commits and a close do to its parts.

mod commit;

use std::io;
use std::time::Duration;

use super::copier::{Copier, State};
use super::copy;
use super::folder::Folder;
use super::history::Stamp;
use super::journal::{Journal, Size};
use super::large::LargeValues;
use super::lock::Lock;
use super::mark::Mark;
use super::repair::{self, SetAside};
use super::survey::Survey;
use crate::entries::{Changes, Entries};
use crate::record::needed_version;

pub(super) struct OpenFolder {
    folder: Folder,
    /// A folder of format 1 stays so until the game's first write.
    format: u32,
    /// Of the last commit.
    stamp: Stamp,
    /// The data version that a game needs to open the store, and the newest that this game reads.
    version: u32,
    known_version: u32,
    /// `None` until one has been written that holds the state.
    journal: Option<Journal>,
    copier: Copier,
    large: LargeValues,
    /// The large values of failed commits that the journal may hold all the same. This keeps their files.
    in_doubt: Vec<Changes>,
    /// What has still to be done before a commit. On a full disk, that waits for room.
    preparation: Option<Preparation>,
    /// Whether this run is in the history.
    has_committed: bool,
    /// Whether a mark is on disk that is later than the copy.
    is_mark_durable: bool,
    has_failed: bool,
    /// Whether a commit has left work for [`tidy`](Self::tidy).
    has_garbage: bool,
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
        (survey, large): (Survey, LargeValues),
        set_aside: Option<SetAside>,
        known_version: u32,
    ) -> (Self, Entries) {
        let Survey {
            format, state, journal, keeps_copy, sealed_head, database, keeps_mark, ..
        } = survey;
        let mut copier = Copier::new(&folder, sealed_head, database);
        // After a crash the copy is of an earlier state, which may refer to any of the files.
        if sealed_head.is_some_and(|head| head != state.stamp.head) {
            copier.large_values = large.unused();
        }
        copier.large_values.extend(state.entries.large_values());
        let this = Self {
            folder,
            format,
            stamp: state.stamp,
            version: needed_version(&state.entries),
            known_version,
            journal,
            copier,
            large,
            in_doubt: Vec::new(),
            preparation: Some(Preparation {
                set_aside,
                is_set_aside: false,
                keeps_copy,
                keeps_mark,
            }),
            has_committed: false,
            is_mark_durable: false,
            has_failed: false,
            has_garbage: false,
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
            empty => {
                empty.insert(Journal::create(folder, self.format, &self.stamp, entries.iter())?)
            }
        };
        journal.make_name_durable(folder)?;
        if !to_do.keeps_copy {
            to_do.set_aside.iter().try_for_each(|set_aside| set_aside.move_copy(folder))?;
            self.copier.empty()?;
            to_do.keeps_copy = true;
        }
        repair::clear_guard(folder)?;
        if !to_do.keeps_mark {
            mark.create(folder)?;
            folder.sync()?;
        }
        self.preparation = None;
        self.shrink(Size::of(entries), entries.iter());
        self.tidy();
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

    /// Fails if the journal has been replaced or removed.
    pub fn verify(&self) -> io::Result<()> {
        self.journal.as_ref().map_or(Ok(()), |journal| journal.check(&self.folder))
    }

    /// Costs nothing after a commit that had to do with no large value.
    pub fn tidy_after_commit(&mut self) {
        if self.has_garbage {
            self.tidy();
        }
    }

    /// Removes the files of large values that nothing refers to any more, and writes those that one lacks.
    fn tidy(&mut self) {
        self.has_garbage = self.large.tidy().is_err();
    }

    pub fn maintain(&mut self, entries: &Entries, elapsed: Duration) {
        // A disk that is full needs no copy besides.
        let elapsed = if self.has_failed { Duration::ZERO } else { elapsed };
        let state = State { stamp: &self.stamp, entries, is_format_1: self.format == 1 };
        if self.copier.is_due(state, elapsed) && self.may_change_copy() {
            self.copier.follow(state);
            self.tidy();
            // The next commit is the first that this copy lacks.
            self.is_mark_durable = false;
        }
    }

    pub fn close(&mut self, entries: &Entries) {
        if !self.is_prepared() || self.verify().is_err() {
            return;
        }
        let state = State { stamp: &self.stamp, entries, is_format_1: self.format == 1 };
        if !self.copier.is_sealed_with(state) && self.may_change_copy() {
            // The journal has everything, and the next run tries again.
            let _ = self.copier.catch_up(state);
        }
        self.tidy();
        if let Some(journal) = &mut self.journal {
            let _ = journal.trim(&self.folder);
        }
    }

    /// Gives back the room of what is outdated.
    fn shrink<'a>(
        &'a mut self,
        live: Size,
        entries: impl Iterator<Item = (&'a str, &'a [u8])> + Clone,
    ) {
        self.copier.limit_size(live.bytes, live.keys);
        if let Some(journal) = self.journal.as_mut().filter(|journal| journal.is_outgrown(live)) {
            journal.compact(&self.folder, &self.stamp, entries);
        }
    }

    /// A sync for every commit would double its time. It is enough that the mark on disk is later
    /// than the copy: falling back on the copy then never passes for having lost nothing.
    fn write_mark(&mut self) {
        let is_written = self.mark().write(&self.folder, !self.is_mark_durable).is_ok();
        self.is_mark_durable |= is_written;
    }

    fn mark(&self) -> Mark {
        Mark { format: self.format, version: self.version, commit: self.stamp.head.commit }
    }

    fn may_change_copy(&self) -> bool {
        // A folder of format 1 that was only opened stays exactly as it was.
        let is_untouched = self.format == 1 && !self.has_committed && self.copier.has_files();
        self.is_prepared() && !is_untouched && self.verify().is_ok() && !self.has_foreign_copy()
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
        self.copier.abandon();
    }
}
