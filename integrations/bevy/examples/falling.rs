//! A module as a resource, changed by a system and from outside.

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use config_core::{Config, Settings};
use config_core_bevy::{AppSettingsExt, ConfigPlugin, GameConfig};

/// How things fall.
#[derive(Settings, Resource)]
#[settings(module = "physics")]
struct Physics {
    /// Pulls bodies down.
    #[setting(read_write, default = -10.0, range = -100.0..=100.0, unit = "m/s²")]
    gravity: f32,
}

fn announce(physics: Res<Physics>) {
    println!("gravity is {}", physics.gravity);
}

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins(ConfigPlugin::new(
        Config::builder().optional_file("settings.toml").env("GAME"),
    ))
    .add_settings::<Physics>()
    .add_systems(Update, announce.run_if(resource_changed::<Physics>));
    app.update();

    // As the console or the editor would.
    let config = app.world().resource::<GameConfig>().clone();
    config.set("physics.gravity", 20.0)?;
    app.update();

    // As a system with `ResMut<Physics>` would.
    app.world_mut().resource_mut::<Physics>().gravity = 5.0;
    app.update();
    assert_eq!(config.get::<f32>("physics.gravity")?, 5.0);
    Ok(())
}
