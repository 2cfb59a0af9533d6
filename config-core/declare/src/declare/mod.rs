//! The `Settings` trait, the tables that the derive emits, and the checks on one setting's value.

mod accept;
pub mod built;
#[cfg(feature = "schemars")]
mod changes;
mod checked;
pub mod codec;
pub mod data;
pub mod described;
pub mod erased;
#[cfg(feature = "schemars")]
mod module;
pub mod modules;
pub mod options;
pub mod setting;
mod setting_values;
pub mod settings;
mod spelling;
pub mod table;
pub mod validate;

#[cfg(feature = "schemars")]
pub use module::Module;
pub use modules::{Modules, Mount};
pub use setting::{Checked, REDACTED, SettingId, SettingInfo, ShapeCache, Tier};
pub use settings::Settings;
pub use spelling::{CONDITIONS, PRESETS, VERSION, WHEN, variable_name, variable_prefix};
