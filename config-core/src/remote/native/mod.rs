//! What a system with files and threads does in its own way. `page` has the same names for a web page.

mod blocking;
#[cfg(feature = "remote-http")]
mod http_client;
mod storage;
mod transport;

use std::hash::{BuildHasher, RandomState};
pub(super) use std::time::{Instant, SystemTime};

pub(super) use blocking::Connection;
pub(super) use storage::Storage;
pub use transport::Transport;

pub(super) fn random() -> u64 {
    RandomState::new().hash_one(())
}
