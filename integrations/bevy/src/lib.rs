//! config-core's settings as Bevy resources.
//!
//! ```
#![doc = include_str!("../examples/falling.rs")]
//! ```
//!
//! A module's resource is brought up to date in `First`, so a whole frame sees one set of values. What a system
//! changes through `ResMut` is written back at the end of the frame, and checked and stored like any other write.

#[cfg(feature = "console")]
mod console;
mod flush;
mod messages;
mod module;
mod plugin;
mod resources;
mod trial;

#[cfg(feature = "console")]
pub use console::{ConsoleLine, ConsolePlugin, ConsoleReply, GameConsole};
pub use messages::{SettingChanged, SettingsError, SettingsWarning, TrialExpired};
pub use plugin::{AppSettingsExt, ConfigPlugin, SettingsSystems};
pub use resources::GameConfig;
#[cfg(feature = "userdata")]
pub use resources::GameData;
pub use trial::SettingsTrial;
