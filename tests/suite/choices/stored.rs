//! Choices as earlier builds have stored them.

use std::path::Path;

use serde_json::json;

use super::versions::{pad, version};
use super::*;

fn machine_with(fixture: &str) -> Machine {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("stores").join(fixture);
    let machine = Machine { folder: folder_of(&files(&fixture)), ..Machine::new() };
    machine.data.import(machine.path("export.json")).unwrap();
    machine
}

/// `stores/choices-1` has a file for a named player, its waiting file, a record and keys of UserData.
#[test]
fn the_first_format_of_choices_opens() {
    let machine = machine_with("choices-1");
    let builder = |keep: fn(&Machine, Builder) -> Builder| keep(&machine, version(3).player("Zoë"));
    let config = builder(KEEPINGS[0]).load().unwrap();
    assert_eq!(
        pad(&config),
        json!({"sensitivity": 2.5, "invert_y": true, "feedback": "Strong", "dead_zone": 0.1})
    );

    // The record has two failed starts already.
    let start = || builder(KEEPINGS[1]).safe_start().load().unwrap();
    (0..2).for_each(|_| crash(start()));
    let config = start();
    assert_eq!(
        pad(&config),
        json!({"sensitivity": 1.5, "invert_y": false, "feedback": "Soft", "dead_zone": 0.1})
    );
}

/// `stores/choices-1-apart` has a table for each of two versions, a device's reset of a shared choice, a
/// choice that was taken back, a remembered fact, and the keys of UserData that stay on the device.
#[test]
fn choices_that_versions_and_devices_keep_apart_open() {
    let machine = machine_with("choices-1-apart");
    for keep in [KEEPINGS[0], KEEPINGS[2]] {
        let start = |number| keep(&machine, version(number).module::<Screen>()).load().unwrap();
        let config = start(2);
        assert_quiet(&config);
        assert_eq!(
            pad(&config),
            json!({"sensitivity": 2.5, "invert_y": true, "rumble": true, "dead_zone": 0.25})
        );
        assert_eq!(value(&config, "screen.rate"), 60);
        assert_eq!(value(&start(1), "pad.sensitivity"), 150);
    }

    let machine = machine_with("choices-1-apart");
    let game =
        screen_game().embedded("s.toml", "conditions.weak.gpu = 'old'\nwhen.weak.view.buffers = 1");
    let config = KEEPINGS[2](&machine, game.safe_start()).load().unwrap();
    assert_eq!(value(&config, "view.buffers"), 1);
    config.restore_taken_back().unwrap();
    assert_eq!(value(&config, "screen.resolution.width"), 9999);
}
