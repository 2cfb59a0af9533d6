//! The running configuration: `Config`, its handles, and [`Commit`](commit::Commit), the one way in
//! which any of it changes. Its state is private to this folder.

mod backend;
mod commit;
#[cfg(feature = "editor")]
mod draft;
mod edit;
mod layers;
mod load;
pub mod menu;
mod overlay;
mod read;
mod state;

pub use commit::target::{ResetTarget, Target};
pub use commit::transaction::Transaction;
#[cfg(feature = "editor")]
pub(crate) use draft::{Draft, PlannedSave, SYSTEMS, Viewpoint};
pub use edit::Edit;
pub use edit::trial::Trial;
pub use layers::LayerUpdate;
pub use layers::forced::{Following, Forced, Replicated};
#[cfg(feature = "watch")]
pub(crate) use layers::reload::Follower;
pub use load::builder::Builder;
#[cfg(feature = "console")]
pub(crate) use overlay::Overlay;
#[cfg(feature = "console")]
pub(crate) use overlay::OverlayState;
#[cfg(feature = "console")]
pub(crate) use overlay::save::Save;
pub use read::build_settings::BuildSettings;
pub use read::changes::{Change, Changes};
pub use read::mirror::Mirror;
pub use read::watch::ModuleWatcher;
pub use state::Config;
