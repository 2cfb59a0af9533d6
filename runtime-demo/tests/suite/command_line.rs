//! The demo's command line, as a user runs it.

use config_core::UserData;

use crate::fixture::*;

/// Runs the demo in a folder that holds only `file`, as `s.json`.
fn run(arguments: &str, file: &str) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "s.json", file);
    outcome(demo(folder.path(), arguments).env("DEMO_PLAYER_NAME", "007"))
}

#[test]
fn the_command_line_page_is_a_true_transcript() {
    let folder = tempfile::tempdir().unwrap();
    let transcript = blocks("command-line.md", "console").concat();
    for (arguments, printed) in exchanges(&transcript, "$ runtime-demo ") {
        let (_, out, err) = run_in(folder.path(), &arguments);
        assert_eq!([err, out].concat().trim_end(), printed, "{arguments}");
    }
}

#[test]
fn settings_can_be_read_while_a_game_holds_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let _held = UserData::open(folder.path().join("userdata")).unwrap();
    for (arguments, code) in [("settings get animation.fps", 0), ("userdata list", 1)] {
        let (found, _, errors) = run_in(folder.path(), arguments);
        assert_eq!(found, code);
        assert!(errors.contains("in use by another process"), "{errors}");
    }
}

#[test]
fn get_prints_one_json_value() {
    let file = r#"{"animation": {"fps": 5}, "when": {"tv": {"animation": {"fps": 6}}}}"#;
    for (arguments, printed) in [
        ("settings get player.name", "\"007\"\n"),
        ("--set audio.master_volume=0.1 settings get audio.master_volume", "0.1\n"),
        ("--settings s.json settings get animation.fps", "5\n"),
        ("--settings s.json --tag tv settings get animation.fps", "6\n"),
        ("settings get view.design_resolution.width", "960\n"),
    ] {
        assert_eq!(run(arguments, file), (0, printed.into(), String::new()));
    }
}

#[test]
fn exit_codes_tell_bad_settings_from_bad_usage() {
    let typo = r#"{"audio": {"master_volme": 0.2}}"#;
    for (arguments, code, words) in [
        ("--settings s.json settings get animation.fps", 0, "did you mean `master_volume`"),
        ("--settings s.json settings check", 1, "s.json:1:12"),
        ("--settings nope.json settings list", 1, "nope.json"),
        ("settings get nope", 1, "unknown key `nope`"),
        ("settings frobnicate", 2, "Usage"),
    ] {
        let (found, _, errors) = run(arguments, typo);
        assert_eq!(found, code, "{arguments}");
        assert!(errors.contains(words), "{errors}");
    }
}

#[test]
fn list_is_a_table_of_key_value_tier_and_origin() {
    let (_, table, _) = run("settings list", "");
    let rows: Vec<Vec<_>> = table.lines().map(|row| row.split_whitespace().collect()).collect();
    assert!(
        rows.contains(&vec!["player.name", "\"007\"", "read_write", "DEMO_PLAYER_NAME"]),
        "{table}"
    );
}

#[test]
fn check_names_a_variable_of_the_build_that_no_setting_reads() {
    let folder = tempfile::tempdir().unwrap();
    let check = |name, text| outcome(demo(folder.path(), "settings check").env(name, text));
    for (name, help) in [
        ("CONFIG_CORE_AUDIO_MAX_EFFECT", "did you mean `CONFIG_CORE_AUDIO_MAX_EFFECTS`?"),
        ("CONFIG_CORE_MAX_EFFECTS", "did you mean `CONFIG_CORE_AUDIO_MAX_EFFECTS`?"),
        ("CONFIG_CORE_AUDIO_MASTER_VOLUME", "`audio.master_volume` is not a `constant`"),
    ] {
        let (code, printed, warnings) = check(name, "8");
        assert!(code == 0 && printed.contains("Warnings: 1"), "{printed}");
        assert!(warnings.contains(&format!("{name} has no effect")), "{warnings}");
        assert!(warnings.contains(help), "{warnings}");
        assert_eq!(check(name, "").2, "");
    }
    assert_eq!(check("CONFIG_CORE_AUDIO_MAX_EFFECTS", "8").2, "");
}
