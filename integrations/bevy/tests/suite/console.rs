//! The console, with the `World` for its state.

use bevy_app::App;
use bevy_ecs::prelude::*;
use config_core::Config;
use config_core::console::Console;
use config_core_bevy::*;

use crate::Graphics;

#[test]
fn a_line_reaches_the_world_and_the_settings_of_the_same_frame() {
    let console = ConsolePlugin::new(|config| {
        let mut console = Console::for_player(config);
        console.command("spawn", "", |world: &mut World, _| {
            Ok(world.spawn(Name::new("Pip")).id().to_string())
        })?;
        Ok(console)
    });
    let mut app = App::new();
    app.add_plugins((console, ConfigPlugin::new(Config::builder())))
        .add_settings::<Graphics>()
        .update();
    for line in ["spawn; graphics.fov = 90", "graphics.fov = 9"] {
        app.world_mut().write_message(ConsoleLine(line.into()));
    }
    app.update();
    let world = app.world_mut();
    assert_eq!(
        (world.resource::<Graphics>().fov, world.query::<&Name>().iter(world).count()),
        (90, 1)
    );
    let replies = world
        .resource_mut::<Messages<ConsoleReply>>()
        .drain()
        .map(|it| it.0.is_error)
        .collect::<Vec<_>>();
    assert_eq!(replies, [false, true]);
}
