//! Files by name in IndexedDB, for config-core's cache of downloads. They are read from memory.

use std::cell::{Cell, RefCell};
use std::io;

use js_sys::Math;

use super::database::{Content, Database, Write};
use crate::entries::{Changes, Entries};
use crate::stored::Stored;

/// Any tab may save them. Each has a whole state of its own, and the database has one of those.
pub struct BrowserFiles {
    /// `None` where the browser blocks storage.
    database: Option<Database>,
    files: RefCell<Entries>,
    unsaved: RefCell<Changes>,
    /// The random number of the save that this tab last read or made.
    commit: Cell<u32>,
}

impl BrowserFiles {
    /// Reads all that the database of that name holds.
    pub async fn open(name: &str) -> io::Result<Self> {
        let (database, content) = Database::open(name).await?.unzip();
        let Content { commit, entries, .. } = content.unwrap_or_default();
        Ok(Self {
            database,
            files: entries.into(),
            unsaved: RefCell::default(),
            commit: commit.into(),
        })
    }

    /// `None` if there is no such file.
    pub fn with<T>(&self, name: &str, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        self.files.borrow().get(name).filter(|bytes| !bytes.is_lost()).map(Stored::raw).map(read)
    }

    /// Sorted.
    pub fn names(&self) -> Vec<String> {
        self.files.borrow().iter().map(|(name, _)| name.into()).collect()
    }

    /// `None` removes the file.
    pub fn set(&self, name: &str, bytes: Option<&[u8]>) {
        let bytes = bytes.map(Stored::from);
        if self.files.borrow_mut().change(name.into(), bytes.clone()).is_some() || bytes.is_some() {
            self.unsaved.borrow_mut().insert(name.into(), bytes);
        }
    }

    /// Stores all changes or none. Only one call may run at a time.
    ///
    /// If another tab has saved since, its state may be the later one. The changes then wait in memory, unless this state
    /// `is_latest`.
    pub async fn save(&self, is_latest: bool) -> io::Result<()> {
        let Some(database) = &self.database else {
            self.unsaved.take();
            return Ok(());
        };
        let found = database.read_commit().await?;
        // Another tab may have removed files that this one's state needs.
        let starts_afresh = found != self.commit.get() || database.is_gone();
        let was_cleared = starts_afresh && found == 0;
        let is_due = !self.unsaved.borrow().is_empty() && (is_latest || !starts_afresh);
        if !is_due && !was_cleared {
            return Ok(());
        }
        let unsaved = self.unsaved.take();
        let changes = if starts_afresh {
            let files = self.files.borrow();
            files
                .starting_with("")
                .map(|(name, bytes)| (name.clone(), Some(bytes.clone())))
                .collect()
        } else {
            unsaved.clone()
        };
        let commit = (Math::random() * f64::from(u32::MAX)) as u32;
        let outcome = database.write(&Write { commit, starts_afresh, changes, copy: None }).await;
        match outcome {
            Ok(()) => self.commit.set(commit),
            Err(_) => {
                _ = self.unsaved.replace(unsaved.into_iter().chain(self.unsaved.take()).collect())
            }
        }
        outcome
    }
}
