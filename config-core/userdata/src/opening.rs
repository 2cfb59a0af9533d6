//! What passes between an opener and the system's own storage, beyond the `Storage` trait.

use std::path::PathBuf;

use super::recovery::Recovery;

/// What the opener wants.
#[derive(Clone, Copy)]
pub(crate) struct Purpose {
    /// The newest version of the data that the game reads. Later data is refused untouched.
    pub known_version: u32,
    pub is_read_only: bool,
    /// Whether a game's own storage calls it. That looks at no recovery, so a loss must fail the load. And it
    /// needs the bytes of every value.
    pub is_wrapped: bool,
    /// A store that is about to be deleted needs no last copy.
    pub is_temporary: bool,
}

/// What the load found.
#[derive(Default)]
pub(crate) struct Findings {
    /// Empty unless the store is on disk.
    pub folder: PathBuf,
    pub recovery: Option<Recovery>,
    /// Why the storage takes no writes.
    pub problem: Option<String>,
    /// Whether it never will, so that the store is only in memory.
    pub is_blocked: bool,
}

/// Whether the opener can wait for a storage that answers later.
#[derive(Clone, Copy)]
pub(crate) enum Manner {
    AtOnce,
    Asynchronous,
}
