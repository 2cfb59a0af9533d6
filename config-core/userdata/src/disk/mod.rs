//! The storage in a folder.
//!
//! | Name | Is |
//! | --- | --- |
//! | `sled` | the database: the entries by key. It follows the journal, and no commit waits for it. |
//! | `backup` | the journal: a commit is durable once it is synced here. It is also the second copy of the entries. |
//! | `values` | two files for each large value |
//! | `commit` | one line that says how far the journal had come |

mod copier;
mod copy;
mod database;
mod exports;
#[cfg(all(test, unix))]
mod fault_tests;
mod folder;
mod history;
mod journal;
mod large;
mod lock;
mod mark;
mod open_folder;
mod repair;
mod storage;
mod survey;

pub(crate) use large::read_exported;
pub use lock::is_in_use;
pub use storage::DiskStorage;
