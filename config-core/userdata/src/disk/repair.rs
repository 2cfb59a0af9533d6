//! Clearing the way for a repair, without losing anything that somebody may still want.

use std::io;

use super::folder::Folder;
use super::history::WholeState;
use super::journal::{self, Journal};
use super::mark::Mark;
use super::{copy, survey};
use crate::value::version_of;

/// What to move into a folder `damaged-N`.
pub(super) struct SetAside {
    pub name: String,
    pub damaged: Vec<&'static str>,
    pub other_side: Option<WholeState>,
}

impl SetAside {
    pub fn new(store: &Folder, damaged: Vec<&'static str>, other_side: Option<WholeState>) -> Self {
        let mut names = (1..).map(|number| format!("damaged-{number}"));
        let name = names.find(|name| !store.path.join(name).exists()).unwrap_or_default();
        Self { name, damaged, other_side }
    }

    /// Once this has succeeded, the store's own files may be overwritten. Before, it may be retried.
    pub fn run(&self, store: &Folder) -> io::Result<()> {
        let aside = store.inner(&self.name);
        aside.make()?;
        if let Some(WholeState { stamp, entries }) = &self.other_side {
            Journal::create(&aside, stamp, entries)?;
            copy::build_empty(&aside.inner(copy::FOLDER))?;
            Mark { version: version_of(entries), commit: stamp.head.commit }.create(&aside)?;
        } else {
            for name in self.damaged.iter().filter(|name| store.path.join(name).is_file()) {
                let Some(mut old) = store.open_to_read(name)? else { continue };
                let mut new = aside.create(name)?;
                io::copy(&mut old, &mut new)?;
                new.sync()?;
            }
        }
        aside.sync()?;
        store.sync()
    }

    /// Moves a damaged copy, once the journal holds all that could be read of it.
    pub fn move_copy(&self, store: &Folder) -> io::Result<()> {
        let is_evidence = self.other_side.is_none() && self.damaged.contains(&copy::FOLDER);
        let target = format!("{}/{}", self.name, copy::FOLDER);
        if is_evidence && store.has(copy::FOLDER)? && !store.has(&target)? {
            store.rename(copy::FOLDER, &target)?;
        }
        Ok(())
    }
}

/// Removes what a crash left half made.
pub(super) fn clear_leftovers(store: &Folder) -> io::Result<()> {
    if copy::find(store)?.path.ends_with(copy::OLD_FOLDER) {
        store.rename(copy::OLD_FOLDER, copy::FOLDER)?;
    }
    // From an export into the folder. The first release left names such as `.tmpA1b2C3`.
    let is_temporary = |name: &str| {
        crate::atomic_file::is_unfinished(name) || name.starts_with(".tmp") && name.len() == 10
    };
    for name in store.names()? {
        if [journal::NEW_FILE, copy::OLD_FOLDER].contains(&&*name) {
            store.remove(&name)?;
        } else if name.starts_with(copy::NEW_FOLDER) || is_temporary(&name) {
            // It is in nobody's way. On Windows it stays while any program has it open.
            let _ = store.remove(&name);
        }
    }
    Ok(())
}

/// The guard must stay until the database that it warns of has gone.
pub(super) fn clear_guard(store: &Folder) -> io::Result<()> {
    if store.has(survey::GUARD)? { store.remove(survey::GUARD) } else { Ok(()) }
}
