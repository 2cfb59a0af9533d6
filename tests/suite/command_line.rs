//! The options and commands that a game gets.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use config_core::cli;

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
