//! The running configuration: `Config`, its handles, and [`Commit`](commit::Commit), the one way in
//! which any of it changes. Its state is private to this folder.

mod access;
mod build_settings;
mod builder;
mod cell;
mod changes;
mod commit;
mod handles;
mod late_module;
mod layers;
mod module_draft;
mod player;
mod published;
#[cfg(feature = "watch")]
mod reload;
#[cfg(any(feature = "console", feature = "editor"))]
mod save;
mod setting_draft;
mod state;
mod transaction;
#[cfg(any(feature = "console", feature = "editor"))]
mod unsaved;
mod watch;
mod write;

pub use build_settings::BuildSettings;
pub use builder::Builder;
pub use changes::{Change, Changes};
pub use handles::{Live, ReadOnly, live, read_only};
pub use layers::LayerUpdate;
#[cfg(feature = "cli")]
pub(crate) use player::{ChoiceEdits, ChoiceStore};
#[cfg(any(feature = "console", feature = "editor"))]
pub(crate) use save::Save;
pub use state::Config;
pub use transaction::{Target, Transaction};
#[cfg(any(feature = "console", feature = "editor"))]
pub(crate) use unsaved::Unsaved;
#[cfg(feature = "console")]
pub(crate) use unsaved::UnsavedState;
pub use watch::{ModuleWatcher, Watcher};
