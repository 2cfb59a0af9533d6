//! The choices that belong to one machine.

use config_core::userdata::CloudImport;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::*;

fn with_both_files(machine: &Machine) -> Config {
    let builder = screen_game().player_file(machine.path("player.toml"));
    builder.device_file(machine.path("device.toml")).load().unwrap()
}

#[test]
fn a_cloud_save_carries_the_players_choices_and_not_the_devices() {
    let (desktop, laptop) = (Machine::new(), Machine::new());
    let start = |machine| KEEPINGS[3](machine, screen_game().safe_start()).load().unwrap();
    let config = start(&desktop);
    config.set("screen.rate", 144).unwrap();
    config.set("screen.fov", 70).unwrap();
    config.flush().unwrap();
    assert_eq!(desktop.read("device.toml"), "[screen]\nrate = 144\n");

    // The safe start's record is no progress that an import could cost.
    drop(start(&laptop));
    let imported = laptop.data.import_cloud(&desktop.data.export_cloud().unwrap());
    assert!(matches!(imported, Ok(CloudImport::Newer)));
    let config = start(&laptop);
    assert_eq!(
        (value(&config, "screen.rate"), value(&config, "screen.fov")),
        (60.into(), 70.into())
    );
}

#[test]
fn a_device_choice_in_the_players_file_ranks_beneath_and_stays_for_other_machines() {
    let shared = "[screen]\nrate = 30\nresolution = { width = 1 }\n";
    let machine = Machine::with("player.toml", shared);
    machine.write("device.toml", "[screen]\nrate = 50\nfov = 1\nresolution = { height = 2 }\n");
    let config = with_both_files(&machine);
    assert_eq!(
        (value(&config, "screen.rate"), value(&config, "screen.fov")),
        (50.into(), 90.into())
    );
    assert_eq!(warned(&config, |kind| *kind == ProblemKind::NotPersistent), ["screen.fov"]);
    assert_eq!(config.explain("screen.rate").unwrap().layers.len(), 3);

    config.reset("screen.rate").unwrap();
    config.set("screen.resolution.height", 3).unwrap();
    drop(config);
    assert_eq!(machine.read("player.toml"), shared);
    let next = with_both_files(&machine);
    assert_eq!(value(&next, "screen.rate"), 60);
    assert_eq!(value(&next, "screen.resolution"), json!({"width": 1, "height": 3}));
}

#[test]
fn user_data_keeps_a_device_choice_out_of_a_new_players_file() {
    let machine = Machine::new();
    KEEPINGS[0](&machine, screen_game()).load().unwrap().set("screen.rate", 30).unwrap();
    let start =
        || KEEPINGS[2](&machine, screen_game().user_data(machine.data.clone())).load().unwrap();
    start().set("screen.fov", 70).unwrap();
    assert!(!machine.read("player.json").contains("rate"));
    assert_eq!(value(&start(), "screen.rate"), 30);
    start().reset("screen.rate").unwrap();
    assert_eq!(value(&start(), "screen.rate"), 60);
}

#[test]
fn a_device_file_alone_keeps_only_the_devices_choices() {
    let machine = Machine::new();
    let config = screen_game().device_file(machine.path("device.toml")).load().unwrap();
    config.set_on_restart("screen.rate", 30).unwrap();
    let error = config.set_on_restart("screen.fov", 70).unwrap_err();
    assert_eq!(error.kind(), Some(&ProblemKind::NoStore));
}

#[test]
fn a_preset_and_its_keys_are_kept_in_one_place() {
    #[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
    enum Level {
        #[default]
        Low,
    }
    #[derive(Settings)]
    #[settings(module = "quality")]
    struct Quality {
        #[setting(read_write, persist, preset)]
        level: Level,
    }
    let with = |table: &str| {
        let text = format!("[presets.'quality.level'.Low]\n{table}");
        screen_game().module::<Quality>().embedded("s.toml", text).lenient()
    };
    assert!(with("screen.fov = 1").load().is_ok());
    assert_has(&lines(&errors(with("screen.rate = 1")))[0], "must both be `persist(device)`");
}
