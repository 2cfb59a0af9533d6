//! Declares an engine module's settings, and gives it handles to them. A game loads them with `config-core`,
//! which has all of these names too. This crate reads no file and knows no format, so a module builds quickly.
//!
//! ```
//! use config_core_declare::Settings;
//!
//! #[derive(Settings)]
//! #[settings(module = "physics")]
//! pub struct Physics {
//!     /// The acceleration of a falling body.
//!     #[setting(read_write, default = -9.8)]
//!     pub gravity: f32,
//! }
//!
//! pub fn fall(settings: &PhysicsApi, seconds: f32) -> f32 {
//!     settings.gravity.get() * seconds
//! }
//!
//! // In the game:
//! let config = config_core::Config::builder().module::<Physics>().load()?;
//! assert_eq!(fall(&config.api::<Physics>()?, 2.0), -19.6);
//! # Ok::<(), config_core_declare::Error>(())
//! ```
//!
//! [`Settings`](trait@Settings) lists the attributes. Its examples use config-core's names, which are the same items.
//!
//! A value's type needs `Clone`, `PartialEq`, `Serialize` and `Deserialize`. If it has `JsonSchema` too, menus and
//! schemas get its docs and bounds. Those traits come from your own serde 1 and schemars 1, or from the re-exports here
//! under the feature `schemars`, with `#[serde(crate = "config_core_declare::serde")]` and the like.
#![warn(clippy::print_stdout, clippy::print_stderr)]

// The hidden modules are for config-core, and are outside the compatibility promise.
#[doc(hidden)]
pub mod declare;
mod error;
#[doc(hidden)]
pub mod handles;
mod migration;
mod origin;
#[doc(hidden)]
pub mod problem;
#[cfg(feature = "userdata")]
#[doc(hidden)]
pub mod userdata;
#[doc(hidden)]
pub mod value;

pub use config_core_derive::SettingsOfDeclare as Settings;
pub use declare::modules::Modules;
pub use declare::setting::{SettingInfo, Tier};
pub use declare::settings::Settings;
pub use error::Error;
pub use handles::{Freezable, Live, ReadOnly, Watcher};
pub use migration::Migration;
pub use origin::Origin;
pub use problem::{Problem, Problems, Severity};
#[cfg(feature = "schemars")]
pub use schemars;
pub use serde;
pub use value::{ProblemKind, ValueKind};

/// What the derive's output calls. It is outside the compatibility promise.
#[doc(hidden)]
pub mod __glue {
    pub use crate::declare::built::{
        BuildVariable, Frozen, Given, Reads, Scalar, is_within, listed_text, plain_text,
        scalar_text, variant_text,
    };
    pub use crate::declare::codec::{Codec, decoded, default, switch, typed, typed_mut, verdict};
    pub use crate::declare::described::{Has, NoSchema};
    pub use crate::declare::erased::{AnyValue, erase};
    pub use crate::declare::settings::{defaults, value};
    pub use crate::declare::table::{
        Declaration, Field, ForMenus, Gate, KeyIndex, Kind, Package, Range, Rule,
    };
    pub use crate::handles::{freezable, live, read_only};
    pub use crate::migration::migrate;
    pub use crate::value::bounds::{Bounds, excluded, included};
    pub use crate::value::merge::Merging;
    pub use crate::value::{Encoder, Number};
}
