//! A small game that shows config-core at work. Each module declares and handles its own settings.

/// In a page the standard macro prints nowhere, so this takes its place in the modules below.
#[cfg(target_family = "wasm")]
macro_rules! eprintln {
    ($($arguments:tt)*) => {
        web_sys::console::log_1(&format!($($arguments)*).into())
    };
}

pub mod animation;
pub mod app;
pub mod assets;
pub mod audio;
mod game;
pub mod geometry;
pub mod input;
pub mod level;
pub mod options;
pub mod physics;
pub mod player;
#[cfg(feature = "remote-assets")]
pub mod remote;
pub mod saves;
pub mod stage;
pub mod tools;
pub mod view;

use config_core::{Builder, Config, Modules};

pub use game::Game;

/// The program's name.
pub const NAME: &str = "runtime-demo";

/// The settings of every module.
pub fn modules() -> Modules {
    Modules::new()
        .with::<view::ViewSettings>()
        .with::<audio::AudioSettings>()
        .with::<animation::AnimationSettings>()
        .with::<physics::PhysicsSettings>()
        .with::<player::PlayerSettings>()
        .with::<input::InputSettings>()
        .with::<assets::AssetSettings>()
        .with::<tools::ToolSettings>()
        .passthrough(level::SECTION)
}

/// The modules, over the settings that are compiled in.
pub fn bundled_settings() -> Builder {
    Config::builder()
        .modules(modules())
        .fact("version", env!("CARGO_PKG_VERSION"))
        .embedded("bundled/settings.json", include_str!("../settings.json"))
}
