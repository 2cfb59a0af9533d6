//! Declarations: the `Settings` trait, the tables that the derive emits, and the registry of keys
//! built from them. Nothing here knows of files or of a running game.

mod accept;
#[doc(hidden)]
pub(crate) mod built;
#[doc(hidden)]
pub(crate) mod codec;
#[doc(hidden)]
pub(crate) mod erased;
mod module;
mod modules;
mod registry;
pub(crate) mod salvage;
mod sections;
mod setting;
pub(crate) mod settings;
mod spelling;
#[doc(hidden)]
pub(crate) mod table;
pub(crate) mod validate;
mod variable_names;

pub(crate) use module::Module;
pub use modules::Modules;
pub(crate) use modules::Mount;
pub(crate) use registry::{Address, Registry};
pub(crate) use sections::{
    CONDITIONS, Entry, PRESETS, SectionId, SettingId, VERSION, WHEN, is_within,
};
#[cfg(feature = "cli")]
pub(crate) use setting::REDACTED;
pub(crate) use setting::{Checked, ShapeCache};
pub use setting::{SettingInfo, Tier};
pub use settings::Settings;
pub(crate) use spelling::{variable_name, variable_prefix};
