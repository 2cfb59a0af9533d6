//! Where the demo keeps choices, and what an upgrade does to them.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::fixture::*;

#[track_caller]
fn printed(folder: &Path, arguments: &str) -> String {
    let (code, out, errors) = run_in(folder, arguments);
    assert_eq!((code, &*errors), (0, ""), "{arguments}");
    out.trim_end().to_owned()
}

#[test]
fn nothing_breaks_for_the_players_of_a_release() {
    let releases = fs::read_dir(repository().join("runtime-demo/releases")).unwrap();
    let mut breaking = demo(repository(), "settings breaking");
    let (code, out, errors) = outcome(breaking.args(releases.map(|it| it.unwrap().path())));
    assert_eq!((code, &*out, &*errors), (0, "Nothing breaks.\n", ""));
}

#[test]
fn the_choices_of_the_release_are_in_force_and_a_new_one_for_the_display_goes_to_its_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let export = repository().join("runtime-demo/tests/released-choices.json");
    assert_eq!(outcome(demo(folder, "userdata import").arg(export)).0, 0);
    let chosen = [
        ("view.fit", "\"no_border\""),
        ("view.anti_alias", "false"),
        ("audio.master_volume", "0.25"),
        ("audio.music_volume", "0.0"),
        ("player.name", "\"Zoë\""),
        ("input.bindings.KeyW", "\"jump\""),
    ];
    let check = || {
        for (key, value) in chosen {
            assert_eq!(printed(folder, &format!("settings get {key}")), value);
        }
    };
    check();
    assert!(!folder.join("device.toml").exists());

    printed(folder, "settings set view.render_scale 50");
    let expected = "[view]\nrender_scale = 50\n";
    assert_eq!(fs::read_to_string(folder.join("device.toml")).unwrap(), expected);
    check();

    printed(folder, "settings reset view.fit");
    assert_eq!(printed(folder, "settings get view.fit"), "\"show_all\"");
}

#[test]
fn the_third_start_takes_back_what_came_before_two_that_failed() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let play = || {
        let game = Running::start(&mut demo(folder, "--headless --console 127.0.0.1:0"));
        // The second answer comes after the first frame.
        game.ask("view.render_scale");
        (game.ask("view.render_scale"), game.log())
    };
    printed(folder, "settings set view.render_scale 75");
    play();
    printed(folder, "settings set view.render_scale 25");
    for _ in 0..2 {
        assert_eq!(run_in(folder, "--headless --record-audio no/such/folder.wav").0, 1);
        assert_eq!(printed(folder, "settings get view.render_scale"), "25");
    }
    let (answer, log) = play();
    assert_has(answer, "75");
    assert_has(log, "`view.render_scale`: the last two starts did not finish, so the choice 25");
}

#[test]
fn a_binding_to_no_key_and_a_server_without_a_scheme_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| run_in(folder.path(), line);
    write(folder.path(), "s.json", r#"{"input": {"bindings": {"W": "jump"}}}"#);
    for (line, words) in [
        ("--settings s.json settings check", "no key is called"),
        ("--set input.bindings.Tab=jump settings check", "opens a screen"),
        ("settings set input.bindings.W jump", "no key is called"),
        #[cfg(feature = "remote-assets")]
        ("--set assets.server=localhost:8700 settings check", "must start with http://"),
    ] {
        let (code, out, err) = run(line);
        assert_eq!(code, 1, "{line}");
        assert_has([out, err].concat(), words);
    }
}

#[test]
fn one_bad_binding_in_old_data_costs_no_other() {
    #[derive(config_core::Settings)]
    #[settings(module = "input")]
    #[allow(dead_code)]
    struct Released {
        #[setting(read_write, persist, merge)]
        bindings: BTreeMap<String, String>,
    }
    let folder = tempfile::tempdir().unwrap();
    let data = config_core::UserData::open(folder.path().join("userdata")).unwrap();
    let old = config_core::Config::builder().module::<Released>().user_data(data).load().unwrap();
    ["Bad", "KeyQ", "Worse"]
        .iter()
        .for_each(|key| old.set(&format!("input.bindings.{key}"), "jump").unwrap());
    drop(old);

    let run = |line: &str| run_in(folder.path(), line);
    assert_has(run("settings get input.bindings.KeyQ").2, r#"no key is called "Worse""#);
    assert_eq!(run("settings set input.bindings.KeyE left").0, 0);
    for (key, action) in [("KeyQ", "jump"), ("KeyE", "left"), ("Space", "jump")] {
        assert_has(run(&format!("settings get input.bindings.{key}")).1, action);
    }
}

#[test]
#[ignore = "builds the last release, from the git history"]
fn a_player_goes_back_and_forth_between_the_last_release_and_this_build() {
    let (code, old, errors) = outcome(Command::new("bash").arg(repository().join(".ci/last-demo")));
    assert_eq!(code, 0, "{errors}");
    let (old, new) = (old.trim_end(), env!("CARGO_BIN_EXE_runtime-demo"));
    let folder = tempfile::tempdir().unwrap();
    let mut chosen = BTreeMap::<&str, &str>::new();
    // Each build is played with all the choices so far, and then gets some more. `null` unbinds a key.
    for (program, choices) in [
        (
            old,
            "input.bindings.KeyQ=jump input.bindings.Space=null audio.music_volume=0.25 view.render_scale=75",
        ),
        (new, "input.bindings.KeyE=left view.fit=no_border player.name=Zoë"),
        (old, "input.bindings.KeyQ=right audio.music_volume=0.5 view.render_scale=50"),
        (new, "input.bindings.KeyE=null input.bindings.Space=jump"),
        (old, ""),
    ] {
        let demo = |arguments: &str| build_of_demo(program, folder.path(), arguments);
        let game = Running::start(&mut demo("--headless --console 127.0.0.1:0"));
        // The second answer comes after the first frame, which marks the start.
        game.ask("view.fit");
        let bindings = game.ask("input.bindings");
        assert_has(&bindings, "ArrowLeft");
        for (key, value) in &chosen {
            match (*value, key.strip_prefix("input.bindings.")) {
                ("null", Some(name)) => assert!(!bindings.contains(name), "{program}: {bindings}"),
                _ => assert_has(game.ask(key), value),
            }
        }
        assert!(!game.log().contains("warning"), "{program}: {}", game.log());
        drop(game);
        for (key, value) in choices.split_whitespace().filter_map(|it| it.split_once('=')) {
            let (code, _, errors) = outcome(&mut demo(&format!("settings set {key} {value}")));
            assert_eq!(code, 0, "{errors}");
            chosen.insert(key, value);
        }
    }
}
