//! Settings for games and engines: declare them once, load them in layers, tune them while running.
//!
//! ```
#![doc = include_str!("../examples/smallest.rs")]
//! ```
//!
//! - [`Settings`] lists the attributes of a declaration.
//! - [`Builder`] stacks the layers, and [`Config`] is the result.
//! - [`Live`] and [`ReadOnly`] are the handles that a module keeps.
//! - [`BuildSettings`] is what was resolved at start-up.
//!
//! No Cargo feature is on by default:
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `userdata` | `UserData`: saves, and the layer of the player's choices |
//! | `cli` | `cli`: options and commands for a game's own clap parser |
//! | `console` | `console`: tune a running game over telnet |
//! | `editor` | `editor`: a settings editor in the browser |
//! | `watch` | `watch`: settings files that apply when they are saved |
#![warn(clippy::print_stdout, clippy::print_stderr)]

#[cfg(any(feature = "userdata", feature = "console", feature = "editor"))]
mod atomic_file;
#[cfg(feature = "cli")]
pub mod cli;
mod config;
#[cfg(feature = "console")]
pub mod console;
mod declare;
#[cfg(feature = "editor")]
pub mod editor;
mod error;
mod load;
#[cfg(any(feature = "console", feature = "editor"))]
mod save;
pub mod schema;
#[cfg(feature = "userdata")]
pub mod userdata;
#[cfg(feature = "watch")]
pub mod watch;

pub use config::{
    BuildSettings, Builder, Change, Changes, Config, Contribution, Explanation, LayerUpdate, Live,
    ModuleWatcher, ReadOnly, Standing, Target, Transaction, Watcher,
};
pub use config_core_derive::Settings;
pub use declare::{Modules, SettingInfo, Settings, Tier, ValueKind};
pub use error::Error;
pub use load::{Origin, Problem, Problems, Severity};
#[cfg(feature = "userdata")]
pub use userdata::UserData;
pub use {figment, schemars, serde, serde_json};

/// What the derive's output calls. It is outside the compatibility promise.
#[doc(hidden)]
pub mod __glue {
    pub use crate::config::{live, read_only};
    pub use crate::declare::bounds::{excluded, included};
    pub use crate::declare::codec::{
        AnyValue, Codec, ENCODER, decoded, default, erase, switch, typed, value, verdict,
    };
    pub use crate::declare::table::{Declaration, Field, Gate, Kind};
}
