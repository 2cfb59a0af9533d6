//! What a web page does in its own way. `native` has the same names for a system with files and threads.

mod fetch;
mod storage;
mod syncing;

pub(super) use storage::Storage;
pub(super) use syncing::Connection;
pub(super) use web_time::{Instant, SystemTime};

/// The standard library has no source of chance here, so each player would get the same numbers from it.
pub(super) fn random() -> u64 {
    (js_sys::Math::random() * u64::MAX as f64) as u64
}
