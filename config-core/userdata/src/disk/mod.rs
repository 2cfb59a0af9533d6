//! The storage in a folder.
//!
//! | Name | Is |
//! | --- | --- |
//! | `backup` | the journal: a commit is durable once it is synced here |
//! | `sled` | a second copy of a recent state, which no commit waits for |
//! | `commit` | one line that says how far the journal had come |

mod copier;
mod copy;
mod database;
#[cfg(all(test, unix))]
mod fault_tests;
mod folder;
mod history;
mod journal;
mod lock;
mod mark;
mod open_folder;
mod repair;
mod storage;
mod survey;

pub use lock::is_in_use;
pub use storage::DiskStorage;
