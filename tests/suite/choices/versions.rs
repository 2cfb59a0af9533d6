//! One game through three versions, and back one.

use config_core::{Error, Migration};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::*;

#[derive(Settings)]
#[settings(module = "pad", read_write, persist)]
pub struct First {
    #[setting(default = 100, range = 0..=300, unit = "%")]
    sensitivity: u32,
    invert: bool,
    rumble: bool,
    #[setting(persist(device), default = 10, range = 0..=100, unit = "%")]
    dead_zone: u32,
}

#[derive(Settings)]
#[settings(module = "pad", read_write, persist, version = 2, migrate = to_second)]
pub struct Second {
    #[setting(default = 1.0, range = 0.0..=3.0, unit = "×")]
    sensitivity: f32,
    invert_y: bool,
    rumble: bool,
    #[setting(persist(device), default = 0.1, range = 0.0..=1.0, unit = "×")]
    dead_zone: f32,
}

#[derive(Settings)]
#[settings(module = "pad", read_write, persist, version = 3, migrate = to_third)]
pub struct Third {
    #[setting(default = 1.0, range = 0.0..=3.0, unit = "×")]
    sensitivity: f32,
    invert_y: bool,
    feedback: Feedback,
    #[setting(persist(device), default = 0.1, range = 0.0..=1.0, unit = "×")]
    dead_zone: f32,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Feedback {
    #[default]
    Off,
    Soft,
    Strong,
}

fn to_second(_: u32, values: &mut Migration) -> Result<(), Error> {
    values.map("sensitivity", |percent: u32| percent as f32 / 100.0)?;
    values.map("dead_zone", |percent: u32| percent as f32 / 100.0)?;
    values.rename("invert", "invert_y")
}

fn to_third(from: u32, values: &mut Migration) -> Result<(), Error> {
    if from < 2 {
        to_second(from, values)?;
    }
    match values.take("rumble")? {
        Some(is_on) => values.set("feedback", if is_on { Feedback::Strong } else { Feedback::Off }),
        None => Ok(()),
    }
}

pub fn version(number: u32) -> Builder {
    let builder = Config::builder().module::<Audio>();
    match number {
        1 => builder.module::<First>(),
        2 => builder.module::<Second>(),
        _ => builder.module::<Third>(),
    }
}

pub fn pad(config: &Config) -> serde_json::Value {
    config.build_settings().query("pad").unwrap()
}

#[test]
fn no_choice_is_misread_and_none_is_lost_on_coming_forward_again() {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let start = |number| keep(&machine, version(number)).load().unwrap();
        let config = start(1);
        config.set("pad.sensitivity", 150).unwrap();
        config.set("pad.invert", true).unwrap();
        config.set("pad.rumble", true).unwrap();
        config.set("pad.dead_zone", 1).unwrap();
        drop(config);

        let before = files(machine.folder.path());
        let second =
            json!({"sensitivity": 1.5, "invert_y": true, "rumble": true, "dead_zone": 0.01});
        assert_eq!(pad(&start(2)), second);
        assert!(files(machine.folder.path()) == before, "a load rewrote something");
        start(2).set("pad.sensitivity", 2.0).unwrap();

        let config = start(3);
        assert_quiet(&config);
        assert_eq!(value(&config, "pad.feedback"), "Strong");
        config.set("pad.feedback", "Soft").unwrap();
        config.set("pad.sensitivity", 2.5).unwrap();
        config.reset("pad.invert_y").unwrap();
        drop(config);

        let config = start(2);
        assert_quiet(&config);
        assert_eq!(
            pad(&config),
            json!({"sensitivity": 2.0, "invert_y": true, "rumble": true, "dead_zone": 0.01})
        );
        config.set("pad.sensitivity", 0.5).unwrap();
        config.set("audio.master_volume", 0.5).unwrap();
        drop(config);
        assert_eq!(value(&start(2), "pad.sensitivity"), json!(0.5));

        let config = start(3);
        assert_quiet(&config);
        assert_eq!(
            pad(&config),
            json!({"sensitivity": 0.5, "invert_y": false, "feedback": "Soft", "dead_zone": 0.01})
        );
        assert_eq!(value(&config, "audio.master_volume"), json!(0.5));
    }
}

#[test]
fn resetting_every_choice_does_not_bring_the_older_versions_back() {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let start = |number| keep(&machine, version(number)).load().unwrap();
        start(1).set("pad.sensitivity", 150).unwrap();
        start(3).reset("pad").unwrap();
        assert_eq!(value(&start(3), "pad.sensitivity"), json!(1.0));
    }
}

#[test]
fn an_old_choice_that_cannot_be_migrated_costs_no_other_and_stays_in_its_file() {
    let text = "[pad]\nsensitivity = 'fast'\ninvert = true\n";
    let machine = Machine::with("player.toml", text);
    let start = || KEEPINGS[1](&machine, version(3)).load().unwrap();
    let config = start();
    assert_has(
        &lines(&config.warnings())[0],
        "player.toml:2:1: `pad.sensitivity`: cannot be migrated from version 1",
    );
    config.set("pad.feedback", "Soft").unwrap();
    drop(config);
    assert!(machine.read("player.toml").starts_with(text));
    assert_eq!(
        pad(&start()),
        json!({"sensitivity": 1.0, "invert_y": true, "feedback": "Soft", "dead_zone": 0.1})
    );
}

#[test]
fn the_safe_start_undoes_an_older_versions_write_in_todays_units() {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let start = |number| keep(&machine, version(number).safe_start()).load().unwrap();
        for percent in [150, 300] {
            let config = start(1);
            config.mark_started().unwrap();
            config.set("pad.sensitivity", percent).unwrap();
        }
        (0..4).for_each(|_| crash(start(3)));
        assert_eq!(value(&start(3), "pad.sensitivity"), 1.5);
    }
}

#[test]
fn a_new_choice_replaces_a_value_that_cannot_be_migrated() {
    let machine = Machine::with("player.toml", "[pad]\nsensitivity = 'fast'\ninvert = true\n");
    let start = || KEEPINGS[1](&machine, version(2)).load().unwrap();
    start().set("pad.sensitivity", 2.0).unwrap();
    let config = start();
    assert_quiet(&config);
    assert_eq!(value(&config, "pad.sensitivity"), 2.0);
    assert_eq!(value(&config, "pad.invert_y"), true);
    assert_eq!(machine.names(), ["player.toml"]);
}

#[test]
fn a_slip_in_a_migration_is_a_warning_wherever_choices_are_kept() {
    #[derive(Settings)]
    #[settings(module = "pad", read_write, persist, version = 2, migrate = with_slips)]
    struct Slipped {
        sensitivity: f32,
        invert_y: bool,
    }
    fn with_slips(_: u32, values: &mut Migration) -> Result<(), Error> {
        values.map("pad.sensitivity", |percent: f32| percent / 100.0)?;
        values.rename("invert", "invret_y")
    }
    let slips =
        [("pad.invert", json!(true), "invret_y"), ("pad.sensitivity", json!(150), "`sensitivity`")];
    for keep in KEEPINGS {
        for (key, choice, hint) in &slips {
            let machine = Machine::new();
            keep(&machine, version(1)).load().unwrap().set(key, choice).unwrap();
            let config = keep(&machine, Config::builder().module::<Slipped>()).load().unwrap();
            assert_has(lines(&config.warnings()).concat(), hint);
            assert_eq!(value(&config, "pad.sensitivity"), 0.0);
        }
    }
}

#[test]
fn each_version_finds_its_own_and_takes_over_what_an_older_one_changed_since() {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let start = |number| keep(&machine, version(number)).load().unwrap();
        start(1).set("pad.sensitivity", 90).unwrap();
        start(2).set("pad.invert_y", true).unwrap();
        assert_eq!(value(&start(1), "pad.sensitivity"), 90);

        start(1).set("pad.sensitivity", 200).unwrap();
        let keys = ["pad.sensitivity", "pad.invert_y"];
        assert_eq!(keys.map(|key| value(&start(2), key)), [json!(2.0), json!(true)]);
        start(2).set("pad.sensitivity", 3.0).unwrap();
        start(1).set("pad.rumble", true).unwrap();
        assert_eq!(value(&start(2), "pad.sensitivity"), 3.0);
        start(1).reset("pad.sensitivity").unwrap();
        assert_eq!(value(&start(2), "pad.sensitivity"), 1.0);
    }
}

#[test]
fn a_choice_that_could_not_be_migrated_comes_with_the_hotfix_unless_it_was_reset() {
    #[derive(Settings)]
    #[settings(module = "pad", read_write, persist, version = 2, migrate = fails)]
    struct Faulty {
        sensitivity: f32,
        rumble: bool,
    }
    fn fails(_: u32, values: &mut Migration) -> Result<(), Error> {
        values.map("sensitivity", |list: Vec<f32>| list.len())
    }
    for (keep, is_reset) in KEEPINGS.into_iter().flat_map(|keep| [(keep, false), (keep, true)]) {
        let machine = Machine::new();
        let start = |builder| keep(&machine, builder).load().unwrap();
        let faulty = || start(Config::builder().module::<Faulty>());
        start(version(1)).set("pad.sensitivity", 150).unwrap();
        is_reset.then(|| faulty().reset("pad").unwrap());
        faulty().set("pad.rumble", true).unwrap();
        assert_eq!(faulty().warnings().is_empty(), is_reset);
        assert_eq!(value(&start(version(2)), "pad.sensitivity"), if is_reset { 1.0 } else { 1.5 });
    }
}
