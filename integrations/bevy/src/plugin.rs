//! The plugin, and the load once every other plugin has added its modules.

use std::any::TypeId;

use bevy_app::{App, AppExit, First, Last, MainScheduleOrder, Plugin, PreStartup};
use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use config_core::{Builder, Config, Error, Settings};

use crate::messages::{
    self, ChangeStream, SettingChanged, SettingsError, SettingsWarning, TrialExpired,
};
use crate::resources::GameConfig;
#[cfg(feature = "userdata")]
use crate::resources::GameData;
use crate::{SettingsTrial, flush, module, trial};

/// Loads the settings when all plugins have been built, so that those can add their modules in any order.
///
/// If the load fails, its error goes to the app's error handler in `PreStartup`. To deal with it yourself, or to
/// have the values earlier, call [`load_settings`](AppSettingsExt::load_settings).
#[derive(Debug)]
pub struct ConfigPlugin {
    builder: Builder,
    #[cfg(feature = "userdata")]
    data: Option<config_core::UserData>,
}

/// The systems in `First` that bring the resources up to date. Order a system of that schedule after them.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SettingsSystems;

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
enum Step {
    WriteBack,
    Announce,
    Refresh,
}

/// After `Last`, so that no system can change a setting or ask to exit any later in the frame.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct EndOfFrame;

#[derive(Resource, Default)]
struct Setup {
    builder: Option<Builder>,
    modules: Vec<Module>,
}

#[derive(Clone, Copy)]
struct Module {
    id: TypeId,
    declare: fn(Builder) -> Builder,
    insert: fn(&Config, &mut World) -> Result<(), Error>,
}

/// Settings for an [`App`].
pub trait AppSettingsExt {
    /// Makes the module `T` a resource. It may be called before or after [`ConfigPlugin`] is added, and twice.
    fn add_settings<T: Settings + Resource<Mutability = Mutable>>(&mut self) -> &mut Self;

    /// Loads now, with the modules so far, as for a window that is to open at the player's size. Name the
    /// sections of later modules in [`Builder::passthrough`], or a strict load refuses their keys.
    ///
    /// # Errors
    /// If the load fails, or there is no [`ConfigPlugin`].
    fn load_settings(&mut self) -> Result<Config, Error>;
}

impl ConfigPlugin {
    /// `builder` has the game's files and other layers. It need not have the modules.
    pub fn new(builder: Builder) -> Self {
        Self {
            builder,
            #[cfg(feature = "userdata")]
            data: None,
        }
    }

    /// As [`Builder::user_data`]. The store becomes the resource [`GameData`], and is flushed with the choices.
    #[cfg(feature = "userdata")]
    #[must_use]
    pub fn user_data(self, data: config_core::UserData) -> Self {
        Self { builder: self.builder.user_data(data.clone()), data: Some(data) }
    }
}

impl Plugin for ConfigPlugin {
    fn build(&self, app: &mut App) {
        setup(app).builder = Some(self.builder.clone());
        #[cfg(feature = "userdata")]
        if let Some(data) = &self.data {
            app.insert_resource(GameData(data.clone()));
        }
        app.init_resource::<SettingsTrial>()
            .add_message::<SettingChanged>()
            .add_message::<SettingsWarning>()
            .add_message::<SettingsError>()
            .add_message::<TrialExpired>()
            .add_message::<AppExit>();

        let is_loaded = resource_exists::<GameConfig>;
        let steps =
            (Step::WriteBack, Step::Announce, Step::Refresh).chain().in_set(SettingsSystems);
        app.configure_sets(First, steps.run_if(is_loaded)).add_systems(
            First,
            (trial::tick, messages::announce_changes).chain().in_set(Step::Announce),
        );

        app.world_mut().resource_mut::<MainScheduleOrder>().insert_after(Last, EndOfFrame);
        let flush = || flush::flush.after(Step::WriteBack).run_if(is_loaded);
        app.add_systems(EndOfFrame, flush().run_if(flush::is_exiting));
        #[cfg(feature = "suspend")]
        app.add_message::<bevy_window::AppLifecycle>()
            .add_systems(EndOfFrame, flush().run_if(flush::is_suspending));
    }

    fn finish(&self, app: &mut App) {
        // After a failure, `start` tries again, and has somebody to tell.
        let _ = load(app.world_mut());
    }
}

impl AppSettingsExt for App {
    fn add_settings<T: Settings + Resource<Mutability = Mutable>>(&mut self) -> &mut Self {
        let mut setup = setup(self);
        if setup.modules.iter().any(|module| module.id == TypeId::of::<T>()) {
            return self;
        }
        setup.modules.push(Module {
            id: TypeId::of::<T>(),
            declare: Builder::module::<T>,
            insert: module::insert::<T>,
        });
        if let Some(GameConfig(config)) = self.world().get_resource().cloned() {
            // As in `finish`.
            let _ = module::insert::<T>(&config, self.world_mut());
        }
        let is_there = resource_exists::<module::Link<T>>;
        self.add_systems(First, module::write_back::<T>.in_set(Step::WriteBack).run_if(is_there))
            .add_systems(First, module::refresh::<T>.in_set(Step::Refresh).run_if(is_there))
            .add_systems(
                EndOfFrame,
                module::write_back::<T>.in_set(Step::WriteBack).run_if(is_there),
            )
    }

    fn load_settings(&mut self) -> Result<Config, Error> {
        setup(self);
        load(self.world_mut())
    }
}

/// Whichever of the plugin and a module comes first starts it.
fn setup(app: &mut App) -> Mut<'_, Setup> {
    if !app.world().contains_resource::<Setup>() {
        app.init_resource::<Setup>().add_systems(PreStartup, start);
    }
    app.world_mut().resource_mut()
}

fn load(world: &mut World) -> Result<Config, Error> {
    let setup = world.resource::<Setup>();
    let (builder, modules) = (setup.builder.clone(), setup.modules.clone());
    if !world.contains_resource::<GameConfig>() {
        let no_plugin = || Error::Declaration("add `ConfigPlugin` to the app".into());
        let builder = builder.ok_or_else(no_plugin)?;
        let config =
            modules.iter().fold(builder, |builder, module| (module.declare)(builder)).load()?;
        world.insert_resource(ChangeStream(config.changes()));
        world.insert_resource(GameConfig(config));
    }
    let GameConfig(config) = world.resource::<GameConfig>().clone();
    modules.iter().try_for_each(|module| (module.insert)(&config, world))?;
    Ok(config)
}

/// By now every module is known, so a warning of an unknown key is true.
fn start(world: &mut World) -> Result {
    for warning in load(world)?.warnings() {
        log::warn!("{warning}");
        world.write_message(SettingsWarning(warning));
    }
    Ok(())
}
