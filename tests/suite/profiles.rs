//! Build profiles, on the three crates under `engine`.

use std::path::Path;
use std::process::Command;

use config_core::schema::Schemas;

use crate::fixture::assert_has;

const GAME: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/engine/game/Cargo.toml");

fn flags(profile: &str) -> Result<String, String> {
    let file = tempfile::Builder::new().suffix(".toml").tempfile().unwrap();
    std::fs::write(&file, profile).unwrap();
    let flags =
        Schemas::new(test_game::modules()).unwrap().cargo_flags(file.path(), Some(Path::new(GAME)));
    flags.map(|flags| flags.join(" ")).map_err(|error| error.to_string())
}

#[test]
fn choices_become_flags_that_cargo_agrees_with() {
    for (profile, expected, built) in [
        ("engine.physics.solver = 'Swept'", "", "[default,easy-mode,hard-mode]"),
        ("engine.render.tracing = true", "--features test-engine/tracing", ",tracing]"),
        ("game.hard_mode = false", "--no-default-features --features easy-mode", "[easy-mode]"),
        ("engine.physics.joints = true", "--features test-engine/ragdolls", "[joints,swept]"),
    ] {
        assert_eq!(flags(profile).unwrap(), expected);
        let mut tree = Command::new(env!("CARGO"));
        tree.args(["tree", "--manifest-path", GAME, "--format", "[{f}]"])
            .args(expected.split_whitespace());
        assert_has(String::from_utf8(tree.output().unwrap().stdout).unwrap(), built);
    }
}

#[test]
fn a_choice_that_would_have_no_effect_says_what_to_change() {
    for (profile, advice) in [
        ("engine.physics.solver = 'Gpu'", "engine/Cargo.toml:\n    gpu = [\"test-physics/gpu\"]"),
        ("engine.physics.solver = 'Simple'", "test-engine = { …, features = [] }"),
        (
            "engine.render.shadows = false",
            "default-features = false, features = [\"physics-swept\"]",
        ),
        ("engine.render.tracin = true", "did you mean `engine.render.tracing`?"),
        ("engine.physics.solver = 'swept'", "did you mean `Swept`?"),
        ("game.lives = 4", "put it in a settings file"),
    ] {
        assert_has(flags(profile).unwrap_err().replace('\\', "/"), advice);
    }
}
