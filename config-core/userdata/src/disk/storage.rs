//! `DiskStorage`: opening a folder, and what is then reported.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io, mem};

use super::folder::Folder;
use super::large::{self, LargeValues};
use super::lock::Lock;
use super::open_folder::OpenFolder;
use super::repair::SetAside;
use super::survey::{Survey, survey};
use crate::entries::{Changes, Entries};
use crate::error::Error;
use crate::opening::Purpose;
use crate::recovery::Recovery;
use crate::storage::{Commit, Storage};

/// How often a reader looks again before it believes in damage that a running game seems to have.
const LOOKS: usize = 3;
/// Likewise for a large value that has gone, as long as the game has made another commit meanwhile.
const MOST_LOOKS: usize = 1000;

/// The [`Storage`] in a folder, which [`UserData::open`](crate::UserData::open) uses.
///
/// Name it only to wrap it in a storage of your own. A wrapped one repairs damage without a
/// [`Recovery`], and fails one `load` if data was lost. Like any storage, it loads all its values at once.
///
/// ```
/// # use config_core::UserData;
/// # use config_core::userdata::DiskStorage;
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// UserData::options().open_in(DiskStorage::new(folder))?.set("gold", &120)?;
/// assert_eq!(UserData::open(folder)?.get("gold")?, Some(120));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct DiskStorage {
    pub(super) folder: Folder,
    pub(crate) purpose: Purpose,
    open: Option<OpenFolder>,
    /// For a wrapped one: the entries as they are stored. Its wrapper has the large values' bytes.
    own_entries: Option<Entries>,
    /// The large values that the last commit put into files, for the store to hold in place of their bytes.
    pub(crate) moved_to_disk: Changes,
    /// What the load found.
    pub(crate) recovery: Option<Recovery>,
    pub(crate) problem: Option<String>,
}

impl DiskStorage {
    /// Nothing is read or made before the load.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let purpose = Purpose {
            known_version: u32::MAX,
            is_read_only: false,
            is_wrapped: true,
            is_temporary: false,
        };
        let folder = Folder { path: folder.into(), observer: None };
        let (open, own_entries, moved_to_disk, recovery, problem) = Default::default();
        Self { folder, purpose, open, own_entries, moved_to_disk, recovery, problem }
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.folder.path
    }

    /// Follows a commit, once the store has let go of what that replaced.
    pub(crate) fn tidy(&mut self) {
        self.open.iter_mut().for_each(OpenFolder::tidy_after_commit);
    }

    fn load_to_write(&mut self) -> io::Result<Entries> {
        self.folder.make()?;
        let lock = match Lock::take(&self.folder.path) {
            Err(error) if error.kind() == io::ErrorKind::ResourceBusy => return Err(error),
            // A disk that cannot make the file takes no commit either, and one asks for it again.
            lock => lock.ok(),
        };
        let mut survey = survey(&self.folder, self.purpose.known_version, true)?;
        let is_new = survey.journal.is_none() && survey.damaged.is_empty();
        let (mut large, damaged_files) =
            LargeValues::open(&self.folder, &mut survey.state.entries)?;
        let mut set_aside = self.note_damage(&mut survey, damaged_files);
        if let Some(set_aside) = set_aside.as_mut().filter(|_| survey.lost_data) {
            set_aside.orphans = large.orphans()?;
        }
        let (folder, known_version) = (self.folder.clone(), self.purpose.known_version);
        let (mut open, entries) =
            OpenFolder::new(folder, lock, (survey, large), set_aside, known_version);
        match open.prepare(&entries).and_then(|()| open.probe()) {
            Err(error) if is_new => return Err(error),
            outcome => self.problem = outcome.err().map(|error| self.explained(error).to_string()),
        }
        if let Some(recovery) = &mut self.recovery {
            recovery.is_repaired = open.is_prepared();
        }
        self.open = Some(open);
        Ok(entries)
    }

    fn load_to_read(&mut self) -> io::Result<Entries> {
        self.folder.names()?;
        let (mut looks, mut last_head) = (0, None);
        loop {
            let found = self.look();
            looks += 1;
            let head = found.as_ref().ok().map(|(survey, _)| survey.state.stamp.head);
            let is_final = match &found {
                Ok((_, false)) => head == mem::replace(&mut last_head, head) || looks >= MOST_LOOKS,
                Ok((survey, true)) if survey.damaged.is_empty() => true,
                _ => looks >= LOOKS,
            };
            if is_final {
                let (mut survey, _) = found?;
                self.note_damage(&mut survey, Vec::new());
                return Ok(survey.state.entries);
            }
        }
    }

    /// The folder as it is just now, and whether all its large values were there.
    fn look(&self) -> io::Result<(Survey, bool)> {
        let mut survey = survey(&self.folder, self.purpose.known_version, false)?;
        let has_all = large::open_to_read(&self.folder, &mut survey.state.entries)?;
        Ok((survey, has_all))
    }

    /// `damaged_files` are those of large values.
    fn note_damage(&mut self, survey: &mut Survey, damaged_files: Vec<String>) -> Option<SetAside> {
        if survey.damaged.is_empty() && damaged_files.is_empty() {
            return None;
        }
        let (damaged, other_side) = (mem::take(&mut survey.damaged), survey.other_side.take());
        let set_aside = SetAside::new(&self.folder, damaged, other_side);
        self.recovery = Some(Recovery {
            damaged: set_aside
                .damaged
                .iter()
                .map(|name| (*name).to_owned())
                .chain(damaged_files)
                .collect(),
            set_aside: self.folder.path.join(&set_aside.name),
            lost_data: survey.lost_data,
            has_other_history: set_aside.other_side.is_some(),
            is_repaired: false,
        });
        Some(set_aside)
    }

    /// With the folder's path, unless it is one of our own errors already.
    fn explained(&self, error: io::Error) -> io::Error {
        error.downcast().unwrap_or_else(Error::at(&self.folder.path)).into()
    }
}

impl Storage for DiskStorage {
    fn load(&mut self) -> io::Result<Entries> {
        // The game may change its working folder later.
        self.folder.path = std::path::absolute(&self.folder.path).map_err(|e| self.explained(e))?;
        let loaded =
            if self.purpose.is_read_only { self.load_to_read() } else { self.load_to_write() };
        if !self.purpose.is_wrapped {
            return loaded.map_err(|error| self.explained(error));
        }
        if let Some(loss) = self.recovery.as_ref().filter(|found| found.lost_data) {
            return Err(Error::DataLost(loss.clone()).into());
        }
        let (stored, mut entries) =
            (loaded.map_err(|error| self.explained(error))?, Entries::new());
        for (key, value) in stored.starting_with("") {
            let bytes =
                if value.large().is_some() { (*value.load(key)?).into() } else { value.clone() };
            entries.change(key.clone(), Some(bytes));
        }
        self.own_entries = Some(stored);
        Ok(entries)
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        let open = self.open.as_mut().ok_or(Error::ReadOnly)?;
        let before = self.own_entries.as_ref().unwrap_or(commit.before);
        let outcome = open.commit(&Commit { before, changes: commit.changes });
        let on_disk = outcome.map_err(|error| self.explained(error))?;
        if let Some(entries) = &mut self.own_entries {
            entries.apply(commit.changes.clone().into_iter().chain(on_disk));
            self.tidy();
        } else {
            self.moved_to_disk = on_disk;
        }
        Ok(())
    }

    fn verify(&mut self) -> io::Result<()> {
        self.open.as_ref().map_or(Ok(()), OpenFolder::verify).map_err(|error| self.explained(error))
    }

    fn maintain(&mut self, committed: &Entries, elapsed: Duration) {
        if let Some(open) = &mut self.open {
            open.maintain(self.own_entries.as_ref().unwrap_or(committed), elapsed);
        }
    }

    fn close(&mut self, committed: &Entries) {
        if let Some(mut open) = self.open.take().filter(|_| !self.purpose.is_temporary) {
            open.close(self.own_entries.as_ref().unwrap_or(committed));
        }
    }
}

impl fmt::Debug for DiskStorage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("DiskStorage").field(&self.folder.path).finish()
    }
}
