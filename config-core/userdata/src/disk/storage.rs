//! `DiskStorage`: opening a folder, and what is then reported.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io, mem};

use super::folder::Folder;
use super::lock::Lock;
use super::open_folder::OpenFolder;
use super::repair::SetAside;
use super::survey::{Survey, survey};
use crate::entries::Entries;
use crate::error::Error;
use crate::opening::Purpose;
use crate::recovery::Recovery;
use crate::storage::{Commit, Storage};

/// How often a reader looks again before it believes in damage that a running game seems to have.
const LOOKS: usize = 3;

/// The [`Storage`] in a folder, which [`UserData::open`](crate::UserData::open) uses.
///
/// Name it only to wrap it in a storage of your own. A wrapped one repairs damage without a
/// [`Recovery`], and fails one `load` if data was lost.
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
            reports_loss: false,
            is_temporary: false,
        };
        let folder = Folder { path: folder.into(), observer: None };
        Self { folder, purpose, open: None, recovery: None, problem: None }
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.folder.path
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
        let set_aside = self.note_damage(&mut survey);
        let (mut open, entries) = OpenFolder::new(self.folder.clone(), lock, survey, set_aside);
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
        let look = || survey(&self.folder, self.purpose.known_version, false);
        let mut found = look();
        for _ in 1..LOOKS {
            if !found.as_ref().is_ok_and(|survey| survey.damaged.is_empty()) {
                found = look();
            }
        }
        let mut survey = found?;
        self.note_damage(&mut survey);
        Ok(survey.state.entries)
    }

    fn note_damage(&mut self, survey: &mut Survey) -> Option<SetAside> {
        if survey.damaged.is_empty() {
            return None;
        }
        let (damaged, other_side) = (mem::take(&mut survey.damaged), survey.other_side.take());
        let set_aside = SetAside::new(&self.folder, damaged, other_side);
        self.recovery = Some(Recovery {
            damaged: set_aside.damaged.iter().map(|name| (*name).to_owned()).collect(),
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
        match &self.recovery {
            Some(loss) if loss.lost_data && !self.purpose.reports_loss => {
                Err(Error::DataLost(loss.clone()).into())
            }
            _ => loaded.map_err(|error| self.explained(error)),
        }
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        let open = self.open.as_mut().ok_or(Error::ReadOnly)?;
        open.commit(commit).map_err(|error| self.explained(error))
    }

    fn verify(&mut self) -> io::Result<()> {
        self.open.as_ref().map_or(Ok(()), OpenFolder::verify).map_err(|error| self.explained(error))
    }

    fn maintain(&mut self, committed: &Entries, elapsed: Duration) {
        if let Some(open) = &mut self.open {
            open.maintain(committed, elapsed);
        }
    }

    fn close(&mut self, committed: &Entries) {
        if let Some(mut open) = self.open.take().filter(|_| !self.purpose.is_temporary) {
            open.close(committed);
        }
    }
}

impl fmt::Debug for DiskStorage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("DiskStorage").field(&self.folder.path).finish()
    }
}
