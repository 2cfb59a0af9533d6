//! From a folder of assets to the static tree that any web server can serve.

pub(super) mod folder;
mod history;
mod key;
pub(super) mod names;
mod publisher;
mod serial;
mod served;
#[cfg(test)]
mod tests;
mod tuning_check;

#[cfg(all(feature = "cli", feature = "studio"))]
pub(crate) use history::warnings as history_warnings;
pub use history::{HistoryEntry, history};
pub use key::SecretKey;
pub use publisher::{Published, Publisher};
