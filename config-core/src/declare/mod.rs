//! The registry of keys, built from the declarations. Nothing here knows of files or of a running game.

mod module;
mod registry;
pub(crate) mod salvage;
mod sections;
mod spelling;
mod variable_names;

pub(crate) use config_core_declare::declare::{
    codec, erased, modules, setting, settings, table, validate,
};
pub(crate) use module::Module;
pub(crate) use modules::{Modules, Mount};
pub(crate) use registry::{Address, Registry};
pub(crate) use sections::{CONDITIONS, Entry, PRESETS, SectionId, VERSION, WHEN, is_within};
#[cfg(feature = "cli")]
pub(crate) use setting::REDACTED;
pub(crate) use setting::{Checked, SettingId, SettingInfo, ShapeCache, Tier};
pub(crate) use settings::Settings;
pub(crate) use spelling::{variable_name, variable_prefix};
