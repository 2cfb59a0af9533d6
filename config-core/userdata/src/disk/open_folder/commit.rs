//! One commit: the files of its large values, then the journal, then the mark. Also what it does on a full disk.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io::{self, ErrorKind};

use config_core_declare::value::Text;

use super::OpenFolder;
use crate::disk::exports;
use crate::disk::history::{self, Stamp};
use crate::disk::journal::{Journal, Size};
use crate::disk::large::{Files, is_large};
use crate::entries::{Changes, Listing};
use crate::error::FORMAT;
use crate::frames::{Head, weight};
use crate::key;
use crate::record::{OUTSIDE_SLOTS, Record};
use crate::storage::Commit;
use crate::stored::Stored;

impl OpenFolder {
    /// Gives the keys whose values it has put into files, with those values.
    pub fn commit(&mut self, commit: &Commit) -> io::Result<Changes> {
        self.has_failed = true;
        self.prepare(commit.before)?;
        let is_full = |outcome: &io::Result<_>| {
            let kind = outcome.as_ref().err().map(io::Error::kind);
            matches!(kind, Some(ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
        };
        let mut outcome = self.attempt(commit, Files::Both);
        if is_full(&outcome) && self.copier.has_files() && self.copier.give_up().is_ok() {
            self.tidy();
            outcome = self.attempt(commit, Files::Both);
        }
        // What the commit replaces is freed only after it. So that goes down to one file first, and each new
        // value gets its second file last, from `tidy`.
        if is_full(&outcome) && self.make_room_for_one_file(commit).unwrap_or(false) {
            outcome = self.attempt(commit, Files::One);
        }
        self.has_failed = outcome.is_err();
        outcome
    }

    fn attempt(&mut self, commit: &Commit, files: Files) -> io::Result<Changes> {
        // Nothing is added to a folder whose files have been replaced.
        let needs_files = self.converts(commit) || commit.changes.values().flatten().any(is_large);
        if needs_files {
            self.verify()?;
        }
        let outcome = self.write(commit, files);
        self.has_garbage |= needs_files || !self.in_doubt.is_empty();
        if outcome.is_ok() {
            self.in_doubt.clear();
        } else if self.undo(commit).is_ok() {
            self.tidy_after_commit();
        }
        outcome
    }

    /// Lets go of the files of a failed commit, once it is sure that the journal does not hold that commit. If only
    /// its sync failed, a loss of power could otherwise bring it back without them.
    fn undo(&mut self, commit: &Commit) -> io::Result<()> {
        let journal = self.journal.as_mut().ok_or(ErrorKind::NotFound)?;
        if journal.format != self.format {
            return Err(io::Error::other("the journal of the new format is in place"));
        }
        if !self.in_doubt.is_empty() {
            journal.drop_leftovers_durably(&self.folder)?;
            self.in_doubt.clear();
        }
        if self.converts(commit) {
            // An export from this attempt would keep a second set of all the large values.
            self.large.note_export();
            export_names(commit).into_iter().try_for_each(|name| self.folder.remove(name))?;
        }
        Ok(())
    }

    fn write(&mut self, commit: &Commit, files: Files) -> io::Result<Changes> {
        let converts = self.converts(commit);
        let on_disk = self.write_large_values(commit, files)?;
        let mut changes = Cow::Borrowed(commit.changes);
        if !on_disk.is_empty() {
            changes.to_mut().extend(on_disk.clone());
            self.in_doubt.push(on_disk.clone());
        }
        let commit = Commit { before: commit.before, changes: &changes };
        let (stamp, live) = self.after(&commit);
        if converts {
            // The change of format and the commit are one step: the rename of the new journal.
            let journal = Journal::create(&self.folder, FORMAT, &stamp, commit.after())?;
            self.journal.insert(journal).make_name_durable(&self.folder)?;
            (self.format, self.is_mark_durable) = (FORMAT, false);
        } else {
            let history = stamp.entry().filter(|_| !self.has_committed);
            let changes = commit.changes().chain(history.map(|(key, value)| (key, Some(value))));
            let journal = self.journal.as_mut().ok_or(ErrorKind::NotFound)?;
            journal.append(&self.folder, stamp.head, changes)?;
        }

        // The commit is durable, and nothing that fails from here on changes that.
        (self.stamp, self.has_committed) = (stamp, true);
        let get = |key: &str| {
            changes.get(key).map_or_else(|| commit.before.get(key).cloned(), Clone::clone)
        };
        self.version = Record::read(OUTSIDE_SLOTS, get).written;
        self.copier.note_changes(changes.keys());
        self.write_mark();
        self.release_outdated_values(&commit);
        self.shrink(live, commit.after());
        Ok(on_disk)
    }

    /// Whether the commit changes the folder's format. Choices and notes do not, so that a build which was only
    /// opened leaves a folder that the earlier release still opens.
    fn converts(&self, commit: &Commit) -> bool {
        self.format < FORMAT && commit.changes.keys().any(|key| key::is_games_write(key))
    }

    /// Puts into files the large values of the commit, and at a change of format those that were there before. It
    /// also writes the exports that the commit asks for, since they refer to such files.
    fn write_large_values(&mut self, commit: &Commit, files: Files) -> io::Result<Changes> {
        if self.format < FORMAT && !self.converts(commit) {
            return Ok(Changes::new());
        }
        let exports = export_names(commit);
        let mut earlier = Changes::new();
        if self.format < FORMAT {
            let all = commit.before.starting_with("");
            let needed =
                all.filter(|(key, _)| !exports.is_empty() || !commit.changes.contains_key(*key));
            earlier = self.write_files(needed, files)?;
        }
        for name in exports {
            let current = |(key, value): (&Text, &Stored)| {
                let on_disk = earlier.get(key).cloned().flatten();
                (key.clone(), on_disk.unwrap_or_else(|| value.clone()))
            };
            let entries: Listing = commit.before.starting_with("").map(current).collect();
            self.large.note_export();
            self.has_garbage = true;
            exports::write(&self.folder, name, &entries, self.known_version)?;
        }
        earlier.retain(|key, _| !commit.changes.contains_key(key));
        let set = commit.changes.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)));
        earlier.append(&mut self.write_files(set, files)?);
        Ok(earlier)
    }

    fn write_files<'a>(
        &mut self,
        entries: impl Iterator<Item = (&'a Text, &'a Stored)>,
        files: Files,
    ) -> io::Result<Changes> {
        let large: Vec<_> = entries.filter(|(_, value)| is_large(value)).collect();
        if large.is_empty() {
            return Ok(Changes::new());
        }
        let written = self.large.write(large.iter().map(|(_, value)| value.raw()), files)?;
        Ok(large
            .into_iter()
            .zip(written)
            .map(|((key, _), value)| (key.clone(), Some(value)))
            .collect())
    }

    /// Says whether what the commit replaces is enough room for the second files of what it brings.
    fn make_room_for_one_file(&mut self, commit: &Commit) -> io::Result<bool> {
        // The old journal has the large values, and goes with the commit.
        if self.converts(commit) {
            return Ok(true);
        }
        let mut outgoing: HashSet<_> =
            replaced(commit).filter_map(|it| Some(it.large()?.name)).collect();
        // Another key may have the same value.
        let kept =
            commit.before.starting_with("").filter(|(key, _)| !commit.changes.contains_key(*key));
        let after = kept.map(|(_, value)| value).chain(commit.changes.values().flatten());
        after.filter_map(Stored::large).for_each(|value| _ = outgoing.remove(&value.name));
        let incoming = commit.changes.values().flatten().filter(|value| is_large(value));
        self.has_garbage = true;
        self.large.remove_twins(outgoing, incoming.map(Stored::size).sum())
    }

    /// The copy keeps the large values of its own state until it catches up. That must not keep the room of
    /// saves that the player has deleted, so it lets go once it holds much more than the store does.
    fn release_outdated_values(&mut self, commit: &Commit) {
        let outgoing: u64 = replaced(commit).map(Stored::size_on_disk).sum();
        if outgoing == 0 {
            return;
        }
        self.has_garbage = true;
        let incoming: u64 = commit.changes.values().flatten().map(Stored::size_on_disk).sum();
        let held: u64 = self.copier.large_values.iter().map(|value| value.name.size as u64).sum();
        if held > 2 * (commit.before.large_bytes() + incoming - outgoing) {
            self.copier.large_values.clear();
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
            let old = commit.before.get(key).map(Stored::raw);
            count(key, old, new);
            let size = |value: Option<&[u8]>| value.map_or(0, |it| (key.len() + it.len()) as u64);
            live.bytes = live.bytes + size(new) - size(old);
            live.keys = live.keys + usize::from(new.is_some()) - usize::from(old.is_some());
        }
        let head = Head { commit: self.stamp.head.commit.wrapping_add(1), digest };
        (Stamp { head, history }, live)
    }
}

/// The values that the commit's keys have before it.
fn replaced<'a>(commit: &Commit<'a>) -> impl Iterator<Item = &'a Stored> {
    commit.changes.keys().filter_map(|key| commit.before.get(key))
}

/// The names of the exports that the commit asks for.
fn export_names<'a>(commit: &Commit<'a>) -> Vec<&'a str> {
    commit.changes.keys().filter_map(|key| key.strip_prefix(key::EXPORT_FIRST)).collect()
}
