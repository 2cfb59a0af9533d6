//! The plugin in a headless app.

mod comparison;
mod console;

use std::time::Duration;

use bevy_app::{App, AppExit, Last, Startup, Update};
use bevy_ecs::prelude::*;
use bevy_window::AppLifecycle;
use config_core::userdata::{Key, MemoryStorage};
use config_core::{Builder, Config, Settings, UserData};
use config_core_bevy::*;

#[derive(Settings, Resource)]
#[settings(module = "graphics", persist)]
struct Graphics {
    #[setting(read_write, default = 70, range = 50..=120)]
    fov: u32,
    #[setting(read_write, default = 1.0)]
    gamma: f32,
    #[setting(readonly, default = 4)]
    samples: u32,
}

#[derive(Settings, Resource)]
#[settings(module = "audio")]
struct Audio {
    #[setting(read_write, default = 1.0)]
    volume: f32,
}

/// The field of view in each frame in which `Update` saw the resource as changed.
#[derive(Resource, Default)]
struct Seen(Vec<u32>);

fn started(plugin: ConfigPlugin) -> (App, Config) {
    let note = |graphics: Res<Graphics>, mut seen: ResMut<Seen>| seen.0.push(graphics.fov);
    let mut app = App::new();
    app.add_plugins(plugin).add_settings::<Graphics>().init_resource::<Seen>();
    app.add_systems(Update, note.run_if(resource_changed::<Graphics>)).update();
    let config = Config::clone(app.world().resource::<GameConfig>());
    (app, config)
}

fn plain() -> (App, Config) {
    let data = UserData::options().open_in(MemoryStorage::default()).unwrap();
    started(ConfigPlugin::new(Config::builder()).user_data(data))
}

fn graphics(app: &mut App) -> Mut<'_, Graphics> {
    app.world_mut().resource_mut()
}

fn messages<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

fn seen_after_frames(app: &mut App) -> Vec<u32> {
    (0..3).for_each(|_| app.update());
    std::mem::take(&mut app.world_mut().resource_mut::<Seen>().0)
}

#[test]
fn the_resource_is_set_once_a_frame_and_only_when_it_changed() {
    let (mut app, config) = plain();
    assert_eq!(seen_after_frames(&mut app), [70]);
    config.set("graphics.fov", 80).and_then(|()| config.set("graphics.fov", 90)).unwrap();
    app.update();
    let changes = messages::<SettingChanged>(&mut app);
    assert_eq!(Vec::from_iter(changes.iter().map(|it| it.0.value.clone())), [80, 90]);
    assert_eq!(seen_after_frames(&mut app), [90]);
    config.set("graphics.fov", 80).and_then(|()| config.set("graphics.fov", 90)).unwrap();
    assert!(seen_after_frames(&mut app).is_empty());
    graphics(&mut app).fov = 100;
    assert_eq!(seen_after_frames(&mut app), [100]);
}

#[test]
fn an_edit_is_written_back_and_undoes_nobody_elses() {
    let (mut app, config) = plain();
    graphics(&mut app).fov = 100;
    config.set("graphics.gamma", 2.0).unwrap();
    app.update();
    assert_eq!((config.get::<u32>("graphics.fov").unwrap(), graphics(&mut app).gamma), (100, 2.0));

    graphics(&mut app).samples = 8;
    app.update();
    let samples = config.api::<Graphics>().unwrap().samples;
    assert_eq!((graphics(&mut app).samples, samples.pending()), (4, Some(8)));
}

#[test]
fn a_refused_edit_is_undone_and_reported_once() {
    let (mut app, config) = plain();
    let spoil = |mut graphics: ResMut<Graphics>| (graphics.fov, graphics.gamma) = (500, 3.0);
    app.add_systems(Last, spoil.run_if(run_once)).update();
    app.update();
    let errors = messages::<SettingsError>(&mut app);
    assert!(errors.len() == 1 && errors[0].0.to_string().contains("graphics.fov"), "{errors:?}");
    assert_eq!((graphics(&mut app).fov, graphics(&mut app).gamma), (70, 1.0));
    assert_eq!(config.get::<f32>("graphics.gamma").unwrap(), 1.0);
}

#[test]
fn plugins_add_their_modules_in_any_order() {
    let file = "graphics.fov = 90\naudio.volume = 0.5";
    let steps: [fn(&mut App, Builder); 3] = [
        |app, builder| _ = app.add_plugins(ConfigPlugin::new(builder)),
        |app, _| _ = app.add_settings::<Graphics>().add_settings::<Graphics>(),
        |app, _| _ = app.add_settings::<Audio>(),
    ];
    for order in [[0, 1, 2], [1, 0, 2], [2, 1, 0]] {
        let (mut app, builder) =
            (App::new(), Config::builder().module::<Audio>().embedded("s.toml", file).strict());
        order.iter().for_each(|step| steps[*step](&mut app, builder.clone()));
        app.finish();
        assert_eq!((graphics(&mut app).fov, app.world().resource::<Audio>().volume), (90, 0.5));
        app.add_systems(Startup, |mut audio: ResMut<Audio>| audio.volume = 0.25).update();
        assert_eq!(app.world().resource::<GameConfig>().get::<f32>("audio.volume").unwrap(), 0.25);
    }
}

#[test]
fn an_early_load_gives_no_false_warning_about_a_later_module() {
    let builder = Config::builder().embedded("s.toml", "graphics.fow = 90\naudio.volume = 0.5");
    let mut app = App::new();
    assert!(app.load_settings().unwrap_err().to_string().contains("ConfigPlugin"));
    app.add_plugins(ConfigPlugin::new(builder)).add_settings::<Graphics>().load_settings().unwrap();
    assert_eq!(app.add_settings::<Audio>().world().resource::<Audio>().volume, 0.5);
    app.update();
    let warnings = messages::<SettingsWarning>(&mut app);
    assert_eq!(Vec::from_iter(warnings.iter().map(|it| it.0.key())), [Some("graphics.fow")]);
}

#[test]
#[should_panic(expected = "s.toml:1")]
fn a_failed_load_goes_to_the_error_handler() {
    let _ = started(ConfigPlugin::new(Config::builder().embedded("s.toml", "graphics.fov = 9")));
}

#[test]
fn a_trial_reverts_unless_it_is_confirmed() {
    let (mut app, config) = plain();
    let start = |app: &mut App, time| {
        let mut edit = config.edit();
        edit.set("graphics.fov", 100).unwrap();
        app.world_mut().resource_mut::<SettingsTrial>().start(&mut edit, time).unwrap();
        app.update();
        (graphics(app).fov, messages::<TrialExpired>(app).len())
    };
    assert_eq!(start(&mut app, Duration::from_nanos(1)), (70, 1));
    assert_eq!(start(&mut app, Duration::from_secs(3600)), (100, 0));
    let mut trial = app.world_mut().resource_mut::<SettingsTrial>();
    assert!(trial.time_left().unwrap() < Duration::from_secs(3600));
    assert!(trial.confirm().unwrap() && !trial.confirm().unwrap());
    assert_eq!(config.get::<u32>("graphics.fov").unwrap(), 100);
}

#[test]
fn choices_and_saves_are_flushed_on_exit_and_on_suspend() {
    const GOLD: Key<u32> = Key::new("gold");
    let endings: [fn(&mut World); 2] = [
        |world| _ = world.write_message(AppExit::Success),
        |world| _ = world.write_message(AppLifecycle::Suspended),
    ];
    for ending in endings {
        let (folder, storage) = (tempfile::tempdir().unwrap(), MemoryStorage::default());
        let data = UserData::options().without_thread().open_in(storage.clone()).unwrap();
        let file = folder.path().join("player.toml");
        let (mut app, _) =
            started(ConfigPlugin::new(Config::builder().player_file(&file)).user_data(data));
        let play = |mut graphics: ResMut<Graphics>, data: Res<GameData>| {
            graphics.fov = 100;
            data.set(GOLD, &7).unwrap();
        };
        app.add_systems(Last, (play, ending)).update();
        // A process that is ended runs no destructor.
        std::mem::forget(app);
        assert!(std::fs::read_to_string(file).unwrap().contains("fov = 100"));
        assert_eq!(
            UserData::options().read_only().open_in(storage).unwrap().get(GOLD).unwrap(),
            Some(7)
        );
    }
}
