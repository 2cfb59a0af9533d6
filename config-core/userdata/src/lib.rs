//! Saves and players' choices that are never silently lost. Start at [`UserData`].
//!
//! Writes go to a [`Storage`] in commits. The usual one is `DiskStorage`: a sled database, a journal that makes
//! each commit durable, and files for large values. In a web page it is `BrowserStorage`.
#![warn(clippy::print_stdout, clippy::print_stderr)]
// What only the disk's storage needs of the shared code is unused in a web page.
#![cfg_attr(all(target_family = "wasm", target_os = "unknown"), expect(dead_code))]

mod batch;
#[cfg(all(feature = "web", target_family = "wasm", target_os = "unknown"))]
mod browser;
mod choices;
mod cloud;
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
mod disk;
mod entries;
mod frames;
mod handle;
#[doc(hidden)]
pub mod json;
mod key;
mod migrations;
mod opening;
mod options;
mod record;
mod registered;
mod slots;
mod storage;
mod store;
mod stored;
mod transfer;
mod value;

// Where a store lives, and what pumps it.
#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "system_web.rs")]
#[cfg_attr(not(all(target_family = "wasm", target_os = "unknown")), path = "system_native.rs")]
mod system;

pub use batch::Batch;
#[cfg(all(feature = "web", target_family = "wasm", target_os = "unknown"))]
pub use browser::BrowserStorage;
#[cfg(all(feature = "web", target_family = "wasm", target_os = "unknown"))]
#[doc(hidden)]
pub use browser::{BrowserFiles, sleep};
pub use cloud::{CloudConflict, CloudImport};
use config_core_declare::userdata::{error, recovery};
use config_core_format as format;
use config_core_platform::{self as platform, at_exit, atomic_file, writer_lock};
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub use disk::DiskStorage;
pub use entries::Entries;
#[doc(inline)]
pub use error::Error;
pub use handle::UserData;
#[doc(hidden)]
pub use key::LOCAL_CHOICES;
pub use key::{Key, KeyFor};
pub use options::Options;
#[doc(inline)]
pub use recovery::Recovery;
#[doc(hidden)]
pub use registered::Fate;
pub use slots::SlotInfo;
pub use storage::{Commit, Conformance, MemoryStorage, Nonconformance, Storage};
#[doc(hidden)]
pub use system::{app_folder, is_in_use};
