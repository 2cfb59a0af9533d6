//! The running configuration: `Config`, its handles, and [`Commit`](commit::Commit), the one way in
//! which any of it changes. Its state is private to this folder.

mod access;
mod backend;
mod build_settings;
mod builder;
mod changes;
mod commit;
mod edit;
mod edit_changes;
mod edit_preview;
mod facts;
#[cfg(feature = "editor")]
mod file_edits;
mod forced;
mod import;
mod late_module;
mod layers;
pub mod menu;
mod mirror;
mod module_draft;
mod overlay;
mod player;
mod presets;
mod published;
#[cfg(feature = "watch")]
mod reload;
mod reread_choices;
#[cfg(any(feature = "console", feature = "editor"))]
mod save;
mod setting_draft;
mod state;
mod transaction;
mod trial;
mod watch;
mod write;

pub use build_settings::BuildSettings;
pub use builder::Builder;
pub use changes::{Change, Changes};
pub use edit::Edit;
pub use forced::{Following, Forced, Replicated};
pub use layers::LayerUpdate;
pub use mirror::Mirror;
#[cfg(any(feature = "console", feature = "editor"))]
pub(crate) use overlay::Overlay;
#[cfg(feature = "console")]
pub(crate) use overlay::OverlayState;
#[cfg(feature = "watch")]
pub(crate) use reload::Follower;
#[cfg(any(feature = "console", feature = "editor"))]
pub(crate) use save::Save;
pub use state::Config;
pub use transaction::{Target, Transaction};
pub use trial::Trial;
pub use watch::ModuleWatcher;
