//! The game as a program: its command line, and the ways to play.

mod atlas;
mod interrupt;
mod play;

use std::io::{ErrorKind, Write, stderr, stdout};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};
use config_core::cli;

use crate::{NAME, bundled_settings};

/// A small platformer in which every setting does something. Without a command: play.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(flatten)]
    options: cli::Options,
    /// Uses the options of this player; the saves are shared
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    #[command(flatten)]
    play: play::Play,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(flatten)]
    Config(cli::Command),
    /// Serves, publishes and downloads remote assets
    #[cfg(feature = "remote-assets")]
    #[command(subcommand)]
    Assets(crate::remote::Command),
    /// Lists an atlas; with --screenshot, draws a contact sheet of it
    Atlas(atlas::Atlas),
    /// Prints a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command line.
pub fn main() -> ExitCode {
    run(Arguments::parse()).unwrap_or_else(|error| {
        if let Some(problems @ config_core::Error::Load(_)) = error.downcast_ref() {
            eprintln!("{problems}");
        } else if error.downcast_ref().map(std::io::Error::kind) == Some(ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        } else {
            eprintln!("error: {error:#}");
        }
        ExitCode::FAILURE
    })
}

fn run(Arguments { options, player, play, command }: Arguments) -> Result<ExitCode> {
    let builder = bundled_settings().env("DEMO").player(player.unwrap_or_default()).safe_start();
    let setup = options.for_game(NAME, builder).user_data_options(crate::saves::store_options());
    let setup = setup.device_file("device.toml");
    // If the settings do not load, the command or the game says why.
    #[cfg(feature = "remote-assets")]
    let setup = crate::remote::cache_of(&setup).iter().fold(setup, cli::Game::remote);
    match command {
        None => play.run(&setup)?,
        Some(Command::Config(command)) => {
            return Ok(command.run(setup, &mut stdout(), &mut stderr()));
        }
        #[cfg(feature = "remote-assets")]
        Some(Command::Assets(command)) => return command.run(&setup),
        Some(Command::Atlas(atlas)) => atlas.run(play.screenshot.as_deref())?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), NAME, &mut script);
            stdout().write_all(&script)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
