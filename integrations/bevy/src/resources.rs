//! The library's two objects as resources.

use std::ops::Deref;

use bevy_ecs::prelude::*;
use config_core::Config;

/// The loaded [`Config`], for edits, a console, or anything else that works by name.
#[derive(Resource, Clone, Debug)]
pub struct GameConfig(pub(crate) Config);

/// The store that was given to [`ConfigPlugin::user_data`](crate::ConfigPlugin::user_data).
#[cfg(feature = "userdata")]
#[derive(Resource, Clone, Debug)]
pub struct GameData(pub(crate) config_core::UserData);

impl Deref for GameConfig {
    type Target = Config;

    fn deref(&self) -> &Config {
        &self.0
    }
}

#[cfg(feature = "userdata")]
impl Deref for GameData {
    type Target = config_core::UserData;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}
