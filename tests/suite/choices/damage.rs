//! What a power cut, or an editor with another encoding, leaves of a player's file.

use serde_json::json;

use super::*;

#[test]
fn a_file_of_zeros_is_set_aside_and_the_lines_before_them_are_kept() {
    for (intact, fov) in [("", 90), ("[screen]\nfov = 70\nra", 70)] {
        let damaged = format!("{intact}{}", "\0".repeat(64));
        let machine = Machine::with("player.toml", &damaged);
        let config = machine.start();
        assert_has(lines(&config.warnings()).concat(), "as after a power cut");
        config.set("screen.rate", 30).unwrap();
        drop(config);

        assert_eq!(machine.names(), ["player.toml", "player.toml.damaged"]);
        assert_eq!(machine.read("player.toml.damaged"), damaged);
        let config = machine.start();
        assert_quiet(&config);
        assert_eq!(["screen.fov", "screen.rate"].map(|key| value(&config, key)), [fov, 30]);
    }
}

#[test]
fn bytes_that_are_not_utf_8_cost_only_the_value_that_has_them() {
    let (machine, bytes) =
        (Machine::new(), b"# caf\xe9\nscreen.fov = 70\nplayer.name = 'Zo\xeb'\n");
    fs::write(machine.path("player.toml"), bytes).unwrap();
    let config = machine.start();
    assert_eq!(warned(&config, |kind| *kind == ProblemKind::NotText), ["", "player.name"]);
    config.set("screen.rate", 30).unwrap();
    drop(config);

    let (config, keys) = (machine.start(), ["screen.fov", "screen.rate", "player.name"]);
    assert_eq!(keys.map(|key| value(&config, key)), [json!(70), json!(30), json!("Pip")]);
    assert_eq!(fs::read(machine.path("player.toml")).unwrap(), bytes);
}
