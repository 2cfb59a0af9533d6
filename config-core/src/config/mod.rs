//! The running configuration: `Config`, `BuildSettings`, the handles, and the one write path.

mod access;
mod build_settings;
mod builder;
mod cell;
mod changes;
mod draft;
mod explain;
mod handles;
mod layers;
pub(crate) mod player;
mod published;
mod state;
mod transaction;
mod watch;
mod write;

pub use access::Config;
pub use build_settings::BuildSettings;
pub use builder::Builder;
pub use changes::{Change, Changes};
pub use explain::{Contribution, Explanation, Standing};
pub use handles::{Live, ReadOnly, live, read_only};
pub use layers::LayerUpdate;
pub use transaction::{Target, Transaction};
pub use watch::{ModuleWatcher, Watcher};
