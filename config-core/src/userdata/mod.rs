//! Saves and players' choices that are never silently lost. Start at [`UserData`].
//!
//! Reads come from memory, and writes go to a [`Storage`] in commits. The usual one is
//! [`DiskStorage`]: a journal that makes each commit durable, and a second copy in sled.

mod batch;
mod cloud;
mod disk;
mod entries;
mod error;
mod frames;
mod handle;
pub(crate) mod json;
mod key;
mod migrations;
mod options;
mod recovery;
mod registered;
mod storage;
mod store;
mod transfer;
mod value;

pub use batch::Batch;
pub use cloud::{CloudConflict, CloudImport};
pub use disk::DiskStorage;
#[cfg(feature = "cli")]
pub(crate) use disk::is_in_use;
pub use entries::Entries;
pub use error::Error;
pub use handle::UserData;
pub use key::{Key, KeyFor};
pub use options::Options;
#[cfg(feature = "cli")]
pub(crate) use options::app_folder;
pub use recovery::Recovery;
pub(crate) use registered::Fate;
pub use storage::{Commit, Conformance, MemoryStorage, Nonconformance, Storage};
