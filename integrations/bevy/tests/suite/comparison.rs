//! Each cell of the manual's comparison with bevy-settings. A test is a row, and checks theirs and then ours.

use std::fs;

use bevy_ecs::system::Command;
use bevy_reflect::prelude::*;
use bevy_settings::{ReflectSettingsGroup, SaveSettingsSync, SettingsGroup, SettingsPlugin};

use super::*;

#[derive(Resource, SettingsGroup, Reflect)]
#[reflect(Resource, SettingsGroup, Default)]
#[settings_group(group = "graphics")]
struct Peer {
    fov: u32,
    gamma: f32,
}

impl Default for Peer {
    fn default() -> Self {
        Self { fov: 70, gamma: 1.0 }
    }
}

struct Outcome {
    /// At the start, and some frames after the game set it.
    fov: [u32; 2],
    warnings: usize,
    file: String,
}

/// Starts each on the player's `file`, sets the field of view, and exits.
fn both(file: &str, fov: u32, asks_to_save: bool) -> [Outcome; 2] {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.toml");
    let finish = |app: &mut App| {
        app.world_mut().write_message(AppExit::Success);
        app.update();
        fs::read_to_string(&path).unwrap()
    };

    fs::write(&path, file).unwrap();
    let mut app = App::new();
    // Its folder is the system's joined with this name, so an absolute one takes its place.
    app.register_type::<Peer>()
        .add_plugins((bevy_time::TimePlugin, SettingsPlugin::new(folder.path().to_str().unwrap())));
    app.update();
    let first = std::mem::replace(&mut app.world_mut().resource_mut::<Peer>().fov, fov);
    app.update();
    if asks_to_save {
        SaveSettingsSync::Always.apply(app.world_mut());
    }
    let theirs = Outcome {
        fov: [first, app.world().resource::<Peer>().fov],
        warnings: 0,
        file: finish(&mut app),
    };

    fs::write(&path, file).unwrap();
    let (mut app, _) = started(ConfigPlugin::new(Config::builder().player_file(&path)));
    let warnings = messages::<SettingsWarning>(&mut app).len();
    let first = std::mem::replace(&mut graphics(&mut app).fov, fov);
    app.update();
    [theirs, Outcome { fov: [first, graphics(&mut app).fov], warnings, file: finish(&mut app) }]
}

#[test]
fn a_change_is_saved() {
    assert_eq!(both("", 90, false).map(|it| it.file.contains("fov = 90")), [false, true]);
    assert_eq!(both("", 90, true).map(|it| it.file.contains("fov = 90")), [true, true]);
}

#[test]
fn values_that_the_player_never_chose() {
    assert_eq!(both("", 90, true).map(|it| it.file.contains("gamma")), [true, false]);
}

#[test]
fn comments_and_a_newer_versions_keys() {
    let [theirs, ours] = both("[graphics]\n# mine\nbloom = true\n", 90, true);
    assert_eq!(
        [theirs, ours].map(|it| ["# mine", "bloom"].map(|text| it.file.contains(text))),
        [[false; 2], [true; 2]]
    );
}

#[test]
fn a_file_that_does_not_parse() {
    let broken = "[graphics]\ngamma = 2.0\nfov = = 80\n";
    assert_eq!(both(broken, 90, true).map(|it| it.file.contains("gamma = 2.0")), [false, true]);
}

#[test]
fn a_value_out_of_range() {
    let [theirs, ours] = both("graphics.fov = 500", 900, false);
    assert_eq!((theirs.fov, ours.fov, ours.warnings), ([500, 900], [70, 70], 1));
}

#[test]
fn a_module_that_is_added_after_the_plugin() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = App::new();
    app.add_plugins(SettingsPlugin::new(folder.path().to_str().unwrap())).register_type::<Peer>();
    app.add_plugins(ConfigPlugin::new(Config::builder())).add_settings::<Graphics>().finish();
    assert_eq!(
        [app.world().contains_resource::<Peer>(), app.world().contains_resource::<Graphics>()],
        [false, true]
    );
}
