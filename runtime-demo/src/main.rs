//! The demo's command line.

use std::io::{stderr, stdout};
use std::process::ExitCode;

use clap::Parser;
use config_core::cli;

/// A small game that shows config-core at work.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(flatten)]
    options: cli::Options,
    #[command(subcommand)]
    command: Option<cli::Command>,
}

fn main() -> ExitCode {
    let Arguments { options, command } = Arguments::parse();
    let game = options.for_game(runtime_demo::NAME, runtime_demo::bundled_settings().env("DEMO"));
    let list = || Arguments::parse_from([runtime_demo::NAME, "settings", "list"]).command;
    command.or_else(list).map_or(ExitCode::FAILURE, |c| c.run(game, &mut stdout(), &mut stderr()))
}
