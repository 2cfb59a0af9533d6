//! Clearing the way for a repair, without losing anything that somebody may still want.

use std::io;

use super::folder::Folder;
use super::history::WholeState;
use super::journal::{self, Journal};
use super::mark::Mark;
use super::{copy, exports, large, survey};
use crate::error::FORMAT;
use crate::record::needed_version;
use crate::stored::LargeName;

/// What to move into a folder `damaged-N`.
pub(super) struct SetAside {
    pub name: String,
    pub damaged: Vec<&'static str>,
    pub other_side: Option<WholeState>,
    /// After a loss, the large values that no key refers to any more. They may be the newest saves.
    pub orphans: Vec<LargeName>,
}

impl SetAside {
    pub fn new(store: &Folder, damaged: Vec<&'static str>, other_side: Option<WholeState>) -> Self {
        let mut names = (1..).map(|number| format!("damaged-{number}"));
        let name = names.find(|name| !store.path.join(name).exists()).unwrap_or_default();
        Self { name, damaged, other_side, orphans: Vec::new() }
    }

    /// Once this has succeeded, the store's own files may be overwritten. Before, it may be retried.
    pub fn run(&self, store: &Folder) -> io::Result<()> {
        let aside = store.inner(&self.name);
        aside.make()?;
        if let Some(WholeState { stamp, entries }) = &self.other_side {
            large::copy_files(store, &aside, entries)?;
            Journal::create(&aside, FORMAT, stamp, entries.iter())?;
            copy::make_empty(&aside.inner(copy::FOLDER))?;
            let (version, commit) = (needed_version(entries), stamp.head.commit);
            Mark { format: FORMAT, version, commit }.create(&aside)?;
        } else {
            large::move_files(store, &self.name, &self.orphans)?;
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
    for name in store.names()? {
        if [journal::NEW_FILE, exports::NEW_FILE, copy::OLD_FOLDER].contains(&&*name) {
            store.remove(&name)?;
        } else if is_our_temporary(&name, store.path.join(&name).is_file()) {
            // It is in nobody's way. On Windows it stays while any program has it open.
            let _ = store.remove(&name);
        }
    }
    Ok(())
}

/// A player or a game may keep other things in the folder, so only these exact forms count.
fn is_our_temporary(name: &str, is_file: bool) -> bool {
    let has_only = |start: &str, is_allowed: fn(&u8) -> bool| {
        name.strip_prefix(start)
            .is_some_and(|rest| !rest.is_empty() && rest.as_bytes().iter().all(is_allowed))
    };
    if is_file {
        // From an export into the folder. The first release left names such as `.tmpA1b2C3`.
        crate::atomic_file::is_unfinished(name)
            || name.len() == 10 && has_only(".tmp", u8::is_ascii_alphanumeric)
    } else {
        // Format 1 made each copy in a folder such as `sled.new-2`.
        has_only("sled.new-", u8::is_ascii_digit)
            || has_only(copy::SCRATCH, u8::is_ascii_alphanumeric)
    }
}

/// The guard must stay until the database that it warns of has gone.
pub(super) fn clear_guard(store: &Folder) -> io::Result<()> {
    if store.has(survey::GUARD)? { store.remove(survey::GUARD) } else { Ok(()) }
}
