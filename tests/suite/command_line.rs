//! The options and commands that a game gets.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use config_core::{UserData, cli};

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
    let words = ["game", "--data-dir", data.to_str().unwrap()].into_iter();
    let Arguments { options, command } = Arguments::parse_from(words.chain(line.split(' ')));
    let (mut out, mut err) = (Vec::new(), Vec::new());
    let code = command.unwrap().run(options.for_game("game", game()), &mut out, &mut err);
    assert_eq!(code, ExitCode::SUCCESS, "{}", String::from_utf8_lossy(&err));
    String::from_utf8(out).unwrap()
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
