//! Starts that never reach their mark.

use serde_json::json;

use super::*;
use crate::command_line::run_on;
use crate::menu_fixture::{TABLES, video};

fn taken_back(config: &Config) -> Vec<String> {
    let mut keys = warned(config, |kind| *kind == ProblemKind::TakenBack);
    keys.sort();
    keys
}

/// The game crashes at this rate.
const FATAL: u32 = 999;

/// `None` if the game did not come up.
fn play(builder: Builder) -> Option<Config> {
    let config = builder.safe_start().load().unwrap();
    if value(&config, "screen.rate") == FATAL {
        crash(config);
        return None;
    }
    config.mark_started().unwrap();
    Some(config)
}

#[test]
fn the_third_start_runs_names_the_key_and_keeps_every_other_choice() {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let play = || play(keep(&machine, screen_game()));
        let config = play().unwrap();
        config.set("screen.rate", 30).unwrap();
        config.set("audio.master_volume", 0.5).unwrap();
        config.set("input.bindings.A", "left").unwrap();
        drop(config);
        let config = play().unwrap();
        config.set("screen.rate", 50).unwrap();
        config.set("screen.rate", FATAL).unwrap();
        config.set("input.bindings.B", "left").unwrap();
        drop(config);

        assert!(play().is_none() && play().is_none());
        let config = play().unwrap();
        assert_eq!(taken_back(&config), ["screen.rate"]);
        assert_has(
            lines(&config.warnings()).concat(),
            "the choice 999 was taken back, for the earlier 30",
        );
        for config in [config, play().unwrap()] {
            assert_eq!(value(&config, "screen.rate"), 30);
            assert_eq!(value(&config, "audio.master_volume"), json!(0.5));
            assert_eq!(value(&config, "input.bindings.B"), "left");
        }
        assert_quiet(&play().unwrap());
    }
}

#[test]
fn a_choice_made_before_the_mark_is_not_proven_by_it() {
    let machine = Machine::new();
    let builder = || KEEPINGS[1](&machine, screen_game());
    let config = builder().safe_start().load().unwrap();
    config.set("screen.rate", FATAL).unwrap();
    config.mark_started().unwrap();
    drop(config);
    assert!(play(builder()).is_none() && play(builder()).is_none());
    assert_eq!(taken_back(&play(builder()).unwrap()), ["screen.rate"]);
}

#[test]
fn neither_one_failure_nor_commands_nor_refused_loads_take_anything_back() {
    let machine = Machine::new();
    let builder = || KEEPINGS[2](&machine, screen_game().safe_start());
    play(builder()).unwrap().set("screen.rate", 30).unwrap();
    drop(builder().load().unwrap());
    for line in [
        "settings list",
        "settings check",
        "settings set screen.fov 70",
        "settings get screen.rate",
    ] {
        assert!(run_on(builder(), machine.folder.path(), line).0);
        assert!(builder().overrides(["screen.rate=fast"]).load().is_err());
    }
    let config = play(builder()).unwrap();
    assert_quiet(&config);
    assert_eq!(
        (value(&config, "screen.rate"), value(&config, "screen.fov")),
        (30.into(), 70.into())
    );
}

#[test]
fn what_another_machine_wrote_is_not_undone() {
    let machine = Machine::new();
    let builder = || KEEPINGS[2](&machine, screen_game());
    let config = play(builder()).unwrap();
    config.set("screen.fov", 70).unwrap();
    config.set("input.bindings.A", "left").unwrap();
    config.set("screen.rate", FATAL).unwrap();
    drop(config);
    let synced = json!({"screen": {"fov": 80}, "input": {"bindings": {"A": "left", "B": "jump"}}});
    machine.write("player.json", &synced.to_string());

    (0..4).for_each(|_| crash(builder().safe_start().load().unwrap()));
    let config = play(builder()).unwrap();
    assert_eq!(value(&config, "screen.fov"), 80);
    assert_eq!(value(&config, "input.bindings"), json!({"B": "jump", "Space": "jump"}));
    assert!(
        machine.names().iter().all(|name| name == "player.json" || name.starts_with("device.json"))
    );
}

#[test]
fn a_hand_edit_of_the_devices_file_is_undone_unless_it_came_after_the_failures() {
    for (mend, expected) in [(None, 30), (Some(50), 50)] {
        let machine = Machine::with("device.toml", "screen.rate = 30");
        let builder = || KEEPINGS[3](&machine, screen_game());
        play(builder()).unwrap();
        machine.write("device.toml", "screen.rate = 999 # brave");
        assert!(play(builder()).is_none() && play(builder()).is_none());
        mend.inspect(|rate| machine.write("device.toml", &format!("screen.rate = {rate} # brave")));
        assert_eq!(value(&play(builder()).unwrap(), "screen.rate"), expected);
        assert_eq!(machine.read("device.toml"), format!("screen.rate = {expected} # brave"));
    }
}

#[test]
fn it_undoes_a_launchers_write_for_the_player_that_the_start_switches_to() {
    for keep in &KEEPINGS[..2] {
        let machine = Machine::new();
        let start = || {
            let config = keep(&machine, screen_game().safe_start()).load().unwrap();
            config.switch_player("bob").unwrap();
            config
        };
        start().mark_started().unwrap();
        keep(&machine, screen_game().player("bob"))
            .load()
            .unwrap()
            .set("screen.rate", FATAL)
            .unwrap();
        assert_eq!([(); 3].map(|()| value(&start(), "screen.rate")), [FATAL, FATAL, 60]);
    }
}

#[test]
fn a_crash_inside_the_load_counts_and_a_secret_is_not_quoted() {
    #[derive(Settings)]
    #[settings(module = "net", read_write, persist)]
    struct Careless {
        #[setting(secret)]
        token: String,
    }
    #[derive(Settings)]
    #[settings(module = "net", read_write, persist)]
    struct Crashing {
        #[setting(secret, validate = must_be_empty)]
        token: String,
    }
    fn must_be_empty(token: &str) -> Result<(), String> {
        assert!(token.is_empty());
        Ok(())
    }
    let machine = Machine::new();
    let builder = || KEEPINGS[1](&machine, Config::builder().safe_start());
    let config = builder().module::<Careless>().load().unwrap();
    config.mark_started().unwrap();
    config.set("net.token", "hunter2").unwrap();
    drop(config);
    let start =
        || catch_unwind(AssertUnwindSafe(|| builder().module::<Crashing>().load().unwrap()));
    assert!((0..4).all(|_| start().is_err()));
    assert_has(&lines(&start().unwrap().warnings())[0], "the choice \"<secret>\" was taken back");
}

#[test]
fn a_damaged_record_costs_no_choice_and_without_a_store_the_load_says_so() {
    let machine = Machine::with("player.toml", "screen.fov = 70");
    machine.write("player.toml.safe-start@", "{\"unfini");
    assert_eq!(value(&play(KEEPINGS[1](&machine, screen_game())).unwrap(), "screen.fov"), 70);
    assert_has(game().safe_start().load().unwrap_err(), "the safe start needs a place");
}

#[test]
fn a_repair_after_the_failed_starts_gets_its_chance() {
    for (keep, (repair, rate)) in
        KEEPINGS.into_iter().flat_map(|it| [(it, (75, 75)), (it, (FATAL, 60))])
    {
        let machine = Machine::new();
        let builder = || keep(&machine, screen_game());
        play(builder()).unwrap().set("screen.rate", FATAL).unwrap();
        assert!(play(builder()).is_none() && play(builder()).is_none());
        builder().load().unwrap().set("screen.rate", repair).unwrap();
        let config = (0..3).find_map(|_| play(builder())).unwrap();
        assert_eq!(value(&config, "screen.rate"), rate);
    }
}

#[test]
fn it_rescues_a_player_who_was_first_switched_to_after_the_mark() {
    for keep in &KEEPINGS[..2] {
        let machine = Machine::new();
        let config = play(keep(&machine, screen_game())).unwrap();
        config.switch_player("bob").and_then(|_| config.set("screen.rate", FATAL)).unwrap();
        drop(config);
        let as_bob = || play(keep(&machine, screen_game().player("bob")));
        assert_eq!([(); 3].map(|()| as_bob().is_some()), [false, false, true]);
    }
}

#[test]
fn the_first_step_takes_a_preset_back_and_a_reset_then_leaves_nothing_to_restore() {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let start = || keep(&machine, video(TABLES).safe_start()).load().unwrap();
        let config = start();
        config.mark_started().unwrap();
        config.set("v.quality", "low").and_then(|()| config.set("v.size.width", 9)).unwrap();
        drop(config);
        assert_eq!([(); 2].map(|()| value(&start(), "v.textures")), [1, 1]);
        let config = start();
        assert_eq!(taken_back(&config), ["v.quality", "v.size"]);
        config.reset("v.size").unwrap();
        assert_eq!(
            config.restore_taken_back().unwrap().changed,
            ["v.quality", "v.shadows", "v.grass"]
        );
    }
}
