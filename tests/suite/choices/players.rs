//! Several players on one machine.

use serde_json::json;

use super::*;
use crate::command_line::run;

#[test]
fn any_name_has_choices_of_its_own_and_is_listed_and_deleted() {
    let long = "名".repeat(300);
    let longer = format!("{long}!");
    let mut names = [
        "bob",
        "Bob",
        "../x",
        "a/b\\c",
        "CON",
        ".",
        " ",
        "a\0b",
        "%62ob",
        "bob.waiting",
        "@",
        &long,
        &longer,
    ];
    names.sort();
    for keep in KEEPINGS {
        let machine = Machine::new();
        let start = |name| keep(&machine, screen_game().player(name)).load().unwrap();
        let config = start("");
        for (name, fov) in names.iter().zip(1..) {
            config.switch_player(name).unwrap();
            config.set("screen.fov", fov).unwrap();
        }
        drop(config);
        let lowered: std::collections::BTreeSet<_> =
            machine.names().iter().map(|it| it.to_lowercase()).collect();
        assert_eq!(lowered.len(), machine.names().len());
        assert!(lowered.iter().all(|name| name.starts_with("player@")), "{lowered:?}");

        let config = start("");
        assert_eq!(config.players().unwrap(), names);
        assert_eq!(value(&config, "screen.fov"), 90);
        for (name, fov) in names.into_iter().zip(1..) {
            assert_quiet(&start(name));
            assert_eq!(value(&start(name), "screen.fov"), fov);
            assert!(config.delete_player(name).unwrap());
            assert!(!config.delete_player(name).unwrap());
            assert_eq!(value(&start(name), "screen.fov"), 90);
        }
        assert!(config.players().unwrap().is_empty() && machine.names().is_empty());
        let error = config.switch_player(&"x".repeat(1025)).unwrap_err();
        assert_eq!(error.kind(), Some(&ProblemKind::BadPlayer));
    }
}

#[test]
fn a_switch_is_one_change_and_succeeds_beneath_a_forced_value() {
    let machine = Machine::with(
        "player@bob.toml",
        "audio.master_volume = 0.1\nview.anti_alias = false\nscreen.fov = 1",
    );
    let config = machine.start();
    config.set("player.name", "Ann").unwrap();
    config.set("physics.gravity", 1).unwrap();
    let forced = config.force("event", json!({"screen": {"fov": 2}})).unwrap();

    let update = config.switch_player("bob").unwrap();
    assert_eq!(update.changed, ["audio.master_volume", "player.name"]);
    assert_eq!(update.needs_restart, ["view.anti_alias"]);
    assert_eq!((config.player(), value(&config, "physics.gravity")), ("bob".into(), json!(1.0)));
    drop(forced);
    assert_eq!(value(&config, "screen.fov"), 1);
    assert_eq!(config.delete_player("bob").unwrap_err().kind(), Some(&ProblemKind::BadPlayer));

    config.switch_player("").unwrap();
    assert_eq!(value(&config, "player.name"), "Ann");
    assert_eq!(config.api::<View>().unwrap().anti_alias.pending(), None);
}

#[test]
fn a_deleted_player_does_not_come_back_from_a_late_write_or_from_user_data() {
    let machine = Machine::new();
    KEEPINGS[0](&machine, screen_game().player("bob"))
        .load()
        .unwrap()
        .set("screen.fov", 1)
        .unwrap();
    let start =
        || KEEPINGS[1](&machine, screen_game().user_data(machine.data.clone())).load().unwrap();
    let config = start();
    config.switch_player("bob").unwrap();
    config.set("screen.rate", 1).unwrap();
    config.switch_player("").unwrap();
    assert!(config.delete_player("bob").unwrap());
    drop(config);
    assert!(start().players().unwrap().is_empty());
}

#[test]
fn a_player_needs_a_place_for_choices() {
    assert_eq!(game().player("bob").load().unwrap_err().kind(), Some(&ProblemKind::NoStore));
    assert!(game().load().unwrap().switch_player("bob").is_err());
}

#[test]
fn the_commands_know_the_players() {
    let machine = Machine::new();
    let data = machine.folder.path();
    assert_eq!(run(data, "settings --player bob get audio.master_volume"), "0.8\n");
    run(data, "settings set audio.master_volume 0.5 --player bob");
    assert_eq!(run(data, "settings --player bob get audio.master_volume"), "0.5\n");
    assert_eq!(run(data, "settings get audio.master_volume"), "0.8\n");
    assert_eq!(run(data, "settings players"), "\"bob\"\n");
    run(data, "settings delete-player bob");
    assert_eq!(run(data, "settings players"), "");
}

#[test]
fn an_edit_stays_with_the_player_who_made_it() {
    let machine = Machine::new();
    let config = KEEPINGS[2](&machine, screen_game()).player("bob").load().unwrap();
    let (mut own, mut of_device) = (config.edit(), config.edit());
    own.set("screen.fov", 111).unwrap();
    of_device.set("screen.rate", 30).unwrap();
    config.switch_player("amy").unwrap();
    assert_eq!(own.apply().unwrap_err().kind(), Some(&ProblemKind::PlayerSwitched));
    of_device.apply().unwrap();
    assert_eq!(value(&config, "screen.fov"), 90);
    config.switch_player("bob").unwrap();
    own.apply().unwrap();
    assert_eq!(value(&config, "screen.fov"), 111);
}
