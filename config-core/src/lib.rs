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
//! - [`Edit`] and [`menu`] are for an options screen.
//! - [`Builder::player_file`] keeps the player's choices, and [`Migration`] carries them to a new version.
//!
//! No Cargo feature is on by default:
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `userdata` | `UserData`: saves, and the player's choices in the same store |
//! | `web` | for `wasm32-unknown-unknown`: `UserData` and `remote`'s cache in the browser's storage, through wasm-bindgen |
//! | `cli` | `cli`: options and commands for a game's own clap parser |
//! | `console` | `console`: tune a running game over telnet |
//! | `editor` | `editor`: a settings editor in the browser |
//! | `remote` | `remote`: signed tuning and assets from a static host, through the game's own HTTP client |
//! | `remote-http` | an HTTP client for that |
//! | `publish` | `remote::Publisher`: checks, signs and writes the static tree |
//! | `studio` | `remote::Studio`: serves a folder of assets, with a page for changing it |
//! | `ron`, `yaml` | settings files in RON, and the reading of YAML |
//! | `watch` | `watch`: settings files that apply when they are saved |
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod choices;
#[cfg(feature = "cli")]
pub mod cli;
mod config;
#[cfg(feature = "console")]
pub mod console;
mod declared;
#[cfg(feature = "editor")]
pub mod editor;
mod files;
#[cfg(any(feature = "editor", feature = "studio"))]
mod http;
// In a web page its cache is in the browser's storage.
#[cfg(all(
    feature = "remote",
    any(feature = "web", not(all(target_family = "wasm", target_os = "unknown")))
))]
pub mod remote;
pub mod schema;
#[cfg(feature = "watch")]
pub mod watch;

pub use config::{
    BuildSettings, Builder, Change, Changes, Config, Edit, Following, Forced, LayerUpdate, Mirror,
    ModuleWatcher, Replicated, ResetTarget, Target, Transaction, Trial, menu,
};
#[doc(hidden)]
pub use config_core_declare::__glue;
#[doc(inline)]
pub use config_core_declare::declare::settings::Settings;
#[doc(inline)]
pub use config_core_declare::{
    Error, Freezable, Live, Migration, Modules, Origin, Problem, ProblemKind, Problems, ReadOnly,
    SettingInfo, Severity, Tier, ValueKind, Watcher,
};
use config_core_declare::{declare, handles, problem, value};
pub use config_core_derive::Settings;
use config_core_format as format;
use config_core_platform::{self as platform, at_exit, atomic_file, writer_lock};
use config_core_stack::{self as stack, registry};
#[cfg(feature = "userdata")]
#[doc(inline)]
pub use config_core_userdata as userdata;
pub use declared::Adjustment;
#[doc(inline)]
pub use stack::{Contribution, Explanation, Standing};
#[cfg(feature = "userdata")]
#[doc(inline)]
pub use userdata::UserData;
pub use {figment, schemars, serde, serde_json};
