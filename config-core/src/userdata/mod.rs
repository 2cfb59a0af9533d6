//! Saves and players' choices that are never silently lost. Start at [`UserData`].
//!
//! Every commit goes to two places: a sled database, which serves the reads, and a checksummed
//! backup. Opening checks one against the other, and mends whichever is damaged.

mod backup;
mod batch;
mod commit;
mod database;
mod error;
mod handle;
pub(crate) mod json;
mod key;
mod mark;
mod options;
#[cfg(feature = "cli")]
mod peek;
mod recovery;
mod shortest_floats;
mod store;
mod transfer;
mod value;

pub use batch::Batch;
pub use error::Error;
pub use handle::UserData;
pub use key::{Key, KeyFor};
pub use options::Options;
#[cfg(feature = "cli")]
pub(crate) use options::app_folder;
#[cfg(feature = "cli")]
pub(crate) use peek::PeekedChoices;
pub use recovery::Recovery;

/// The version of the files in a store's folder, and of an export.
const FORMAT: u32 = 1;
