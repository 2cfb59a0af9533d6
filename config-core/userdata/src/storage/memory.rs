//! A storage that ends with the process.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::contract::{Commit, Storage};
use crate::entries::Entries;

/// A [`Storage`] in memory, for tests and for a guest who saves nothing. Clones share their content,
/// so opening one is like starting the game again.
///
/// ```
/// use config_core::UserData;
/// use config_core::userdata::MemoryStorage;
///
/// let storage = MemoryStorage::new();
/// let data = UserData::options().open_in(storage.clone())?;
/// data.set("gold", &120)?;
/// storage.set_full(true);
/// assert!(data.flush().is_err());
/// storage.set_full(false);
/// data.flush()?;
/// assert_eq!(UserData::options().open_in(storage)?.get("gold")?, Some(120));
/// # Ok::<(), config_core::userdata::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct MemoryStorage(Arc<Mutex<Content>>);

#[derive(Debug, Default)]
struct Content {
    entries: Entries,
    is_full: bool,
}

impl MemoryStorage {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// While it is full every commit fails, so that a game can test what it then tells the player.
    pub fn set_full(&self, is_full: bool) {
        self.content().is_full = is_full;
    }

    fn content(&self) -> MutexGuard<'_, Content> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Storage for MemoryStorage {
    fn load(&mut self) -> io::Result<Entries> {
        Ok(self.content().entries.clone())
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        let mut content = self.content();
        if content.is_full {
            return Err(io::ErrorKind::StorageFull.into());
        }
        content.entries.apply(commit.changes.clone());
        Ok(())
    }
}
