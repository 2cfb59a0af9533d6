//! An engine with each kind of value that a build can give.

use config_core::Settings;
use config_core::schemars::JsonSchema;
use config_core::serde::{Deserialize, Serialize};

pub type Real = f32;

#[derive(Settings)]
#[settings(module = "rig")]
pub struct Rig {
    #[setting(constant, default = 64, range = 1..=1024)]
    pub max_bones: usize,
    #[setting(constant, default = "Pip")]
    pub title: String,
    #[setting(constant(VeryHigh), default = Detail::Low)]
    pub detail: Detail,
    #[setting(read_write, freeze, default = 4.2, range = 0.1..20.0)]
    pub jump: Real,
    #[setting(read_write, freeze, default = true)]
    pub outlines: bool,
    #[setting(read_write, freeze, default = Detail::High)]
    pub shadows: Detail,
    #[setting(read_write, preset, default = Detail::High)]
    pub quality: Detail,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(crate = "config_core::serde", rename_all = "kebab-case")]
#[schemars(crate = "config_core::schemars")]
pub enum Detail {
    Low,
    High,
    VeryHigh,
}
