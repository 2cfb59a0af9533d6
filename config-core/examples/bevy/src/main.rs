//! A settings module as a Bevy resource, with Bevy's own change detection.

use bevy_app::{App, First, Update};
use bevy_ecs::prelude::*;
use config_core::{Config, Settings};

/// How things fall.
#[derive(Settings, Resource)]
#[settings(module = "physics")]
struct Physics {
    /// Steps in a second.
    #[setting(readonly, default = 10, range = 1..=240)]
    rate: u32,
    /// Pulls bodies down.
    #[setting(read_write, default = -10.0, unit = "m/s²")]
    gravity: f32,
}

#[derive(Component)]
struct Velocity(f32);

/// Keeps the resource `T` current. A whole frame sees one set of values, whichever thread writes.
fn add_settings<T: Settings + Resource>(app: &mut App, config: &Config) -> Result {
    config.register::<T>()?;
    let mut watcher = config.watch::<T>()?;
    app.insert_resource(watcher.get()).add_systems(First, move |mut commands: Commands| {
        if let Some(settings) = watcher.changed() {
            commands.insert_resource(settings);
        }
    });
    Ok(())
}

fn announce(physics: Res<Physics>) {
    println!("gravity is {}", physics.gravity);
}

fn fall(physics: Res<Physics>, mut bodies: Query<&mut Velocity>) {
    for mut velocity in &mut bodies {
        velocity.0 += physics.gravity / physics.rate as f32;
        println!("velocity {}", velocity.0);
    }
}

fn main() -> Result {
    let config = Config::builder().module::<Physics>().env("GAME").load()?;
    let mut app = App::new();
    add_settings::<Physics>(&mut app, &config)?;
    app.add_systems(Update, (announce.run_if(resource_changed::<Physics>), fall).chain());
    app.world_mut().spawn(Velocity(0.0));

    app.update();
    app.update();
    // As the console, the editor or an options menu would.
    config.set("physics.gravity", 20.0)?;
    app.update();
    Ok(())
}
