use std::io::Write;
use std::process::ExitCode;

use super::Game;
use super::settings::SettingsArguments;
use super::streams::Streams;
use super::userdata::UserDataArguments;

/// The commands that every game gets.
#[derive(clap::Subcommand, Clone, Debug)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub enum Command {
    /// Shows, checks and changes the settings
    Settings(SettingsArguments),
    /// Shows and changes the saved data
    #[command(name = "userdata")]
    UserData(UserDataArguments),
}

impl Command {
    /// Runs the command, with results to `out` and warnings and errors to `err`. The code is 0, or
    /// 1 for bad settings or data.
    pub fn run(self, mut game: Game, out: &mut dyn Write, err: &mut dyn Write) -> ExitCode {
        // A command is no start of the game.
        (game.builder.places().has_safe_start, game.builder.places().is_for_tool) = (false, true);
        let mut streams = Streams { out, err };
        let outcome = match self {
            Self::Settings(arguments) => arguments.run(game, &mut streams),
            Self::UserData(arguments) => arguments.run(&game, &mut streams),
        };
        streams.finish(outcome)
    }
}
