//! A console whose commands get the `World`.

use std::fmt;

use bevy_app::{App, First, Plugin};
use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use config_core::console::{Console, Reply};
use config_core::{Config, Error};

use crate::{GameConfig, SettingsSystems};

/// Makes a console once the settings are loaded, and runs its lines at the start of each frame: those from telnet,
/// and each [`ConsoleLine`].
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use config_core::console::Console;
/// # use config_core_bevy::ConsolePlugin;
/// let plugin = ConsolePlugin::new(|config| {
///     let mut console = Console::for_player(config);
///     console.command("count", "Counts the entities.", |world: &mut World, _| {
///         Ok(world.query::<Entity>().iter(world).count().to_string())
///     })?;
///     Ok(console)
/// });
/// ```
pub struct ConsolePlugin(std::sync::Mutex<Option<Make>>);

type Make = Box<dyn FnOnce(Config) -> Result<Console<World>, Error> + Send>;

/// The console, as for `allow_cheats` or a widget. Take it out with `World::resource_scope` to run a line at once.
#[derive(Resource)]
pub struct GameConsole(SyncCell<Console<World>>);

/// A line for the console to run.
#[derive(Message, Clone, Debug)]
pub struct ConsoleLine(pub String);

/// The answer to a [`ConsoleLine`].
#[derive(Message, Clone, Debug)]
pub struct ConsoleReply(pub Reply);

impl ConsolePlugin {
    /// An error from `make` goes to the app's error handler.
    pub fn new(
        make: impl FnOnce(Config) -> Result<Console<World>, Error> + Send + 'static,
    ) -> Self {
        Self(std::sync::Mutex::new(Some(Box::new(make))))
    }
}

impl GameConsole {
    /// The console itself.
    pub fn get(&mut self) -> &mut Console<World> {
        self.0.get()
    }
}

impl Plugin for ConsolePlugin {
    fn build(&self, app: &mut App) {
        let mut make = SyncCell::new(self.0.lock().ok().and_then(|mut make| make.take()));
        let run = move |world: &mut World| -> Result {
            if let Some(make) = make.get().take() {
                let console = make(Config::clone(world.resource::<GameConfig>()))?;
                world.insert_resource(GameConsole(SyncCell::new(console)));
            }
            world.try_resource_scope(|world, mut console: Mut<GameConsole>| {
                run_lines(console.get(), world)
            });
            Ok(())
        };
        // Before the resources are brought up to date, so that this frame sees what a line has changed.
        let run = run.before(SettingsSystems).run_if(resource_exists::<GameConfig>);
        app.add_message::<ConsoleLine>().add_message::<ConsoleReply>().add_systems(First, run);
    }
}

fn run_lines(console: &mut Console<World>, world: &mut World) {
    console.poll(world);
    let lines: Vec<_> = world.resource_mut::<Messages<ConsoleLine>>().drain().collect();
    for ConsoleLine(line) in lines {
        let reply = console.run(world, &line);
        world.write_message(ConsoleReply(reply));
    }
}

impl fmt::Debug for ConsolePlugin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ConsolePlugin").finish_non_exhaustive()
    }
}

impl fmt::Debug for GameConsole {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("GameConsole").finish_non_exhaustive()
    }
}
