//! The options and commands that a game gets.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use config_core::{Builder, UserData, cli};

use crate::fixture::*;

#[derive(Parser)]
struct Arguments {
    #[command(flatten)]
    options: cli::Options,
    #[command(subcommand)]
    command: Option<cli::Command>,
}

/// The output of a command that must succeed.
#[track_caller]
pub fn run(data: &Path, line: &str) -> String {
    let (has_succeeded, out, err) = run_on(game(), data, line);
    assert!(has_succeeded, "{err}");
    out
}

/// Whether a command succeeds, and its two outputs. A leading `@` stands for the folder `data`.
pub fn run_on(builder: Builder, data: &Path, line: &str) -> (bool, String, String) {
    let line = format!("game --data-dir @ {line}");
    let words = line.split(' ').map(|word| match word.strip_prefix('@') {
        Some(rest) => data.join(rest).into_os_string(),
        None => word.into(),
    });
    let Arguments { options, command } = Arguments::parse_from(words);
    let (mut out, mut err) = (Vec::new(), Vec::new());
    let code = command.unwrap().run(options.for_game("game", builder), &mut out, &mut err);
    (code == ExitCode::SUCCESS, String::from_utf8(out).unwrap(), String::from_utf8(err).unwrap())
}

#[test]
fn commands_that_read_leave_the_store_as_it_is() {
    let data = tempfile::tempdir().unwrap();
    run(data.path(), "settings set audio.master_volume 0.5");
    let before = files(data.path());
    assert_eq!(run(data.path(), "settings get audio.master_volume"), "0.5\n");
    for line in ["settings list", "settings explain audio.master_volume", "settings check"] {
        run(data.path(), line);
    }
    assert!(files(data.path()) == before);
}

#[test]
fn the_options_debug_text_has_no_value_of_set() {
    let Arguments { options, .. } = Arguments::parse_from(["game", "--set", "net.token=hunter2"]);
    let text = format!("{options:?} {:?}", options.clone().for_game("game", game()));
    assert_has(&text, "net.token");
    assert!(!text.contains("hunter2"), "{text}");
}

#[test]
fn commands_can_read_beside_a_running_game() {
    let data = tempfile::tempdir().unwrap();
    let held = UserData::open(data.path().join("userdata")).unwrap();
    game().user_data(held.clone()).load().unwrap().set("audio.master_volume", 0.5).unwrap();
    held.set("gold", &7).and(held.flush()).unwrap();
    assert_eq!(run(data.path(), "settings get audio.master_volume"), "0.5\n");
    assert_eq!(run(data.path(), "userdata get gold --read-only"), "7\n");
}

#[test]
fn commands_carry_a_cloud_save_between_two_stores() {
    let [here, there] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let file = here.path().join("one.cloud").display().to_string();
    let send = |gold: u32, options: &str| {
        run(here.path(), &format!("userdata set gold {gold} --slot one"));
        run(here.path(), &format!("userdata export-cloud {file} --slot one"));
        run(there.path(), &format!("userdata import-cloud {file}{options}"))
    };
    assert_eq!([send(1, ""), send(1, "")], ["newer\n", "same\n"]);
    run(there.path(), "userdata set gold 5 --slot one");
    assert_eq!(send(2, " --keep theirs"), "kept theirs\n");
    assert_eq!(run(there.path(), "userdata get gold --slot one"), "2\n");
}
