//! A game's own `settings` commands, without the game: its schema stands in for its declarations.

use std::error::Error;
use std::io::{stderr, stdout};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use config_core::{Config, cli};
use serde_json::Value;

/// The game's other commands need its code, or a player's data.
const COMMANDS: [&str; 7] = ["check", "get", "list", "explain", "template", "reference", "edit"];

/// Checks, explains and edits a game's settings files, from its schema alone
#[derive(Parser)]
#[command(name = "config-core", version)]
struct Arguments {
    /// What the game's `settings schema` has written
    #[arg(long, value_name = "FILE", default_value = "settings.schema.json")]
    schema: PathBuf,
    #[command(flatten)]
    options: cli::Options,
}

#[derive(Parser)]
struct InGame {
    #[command(subcommand)]
    command: cli::Command,
}

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        let has_label = matches!(error.downcast_ref(), Some(config_core::Error::Load(_)));
        eprintln!("{}{error}", if has_label { "" } else { "error: " });
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode, Box<dyn Error>> {
    let in_game = InGame::command();
    let settings =
        in_game.find_subcommand("settings").ok_or("the library has no `settings` commands")?;
    let commands =
        settings.get_subcommands().filter(|it| COMMANDS.contains(&it.get_name())).cloned();
    let player = settings.get_arguments().map(|argument| argument.clone().hide(true));
    let parser = Arguments::command().subcommands(commands).args(player).subcommand_required(true);
    let matches = parser.mut_arg("data_dir", |argument| argument.hide(true)).get_matches();
    let Arguments { schema, options } = Arguments::from_arg_matches(&matches)?;

    let name = schema.display().to_string();
    let text = std::fs::read(&schema).map_err(|error| format!("cannot read {name}: {error}"))?;
    let prefix = serde_json::from_slice(&text).ok().and_then(|schema| variable_prefix(&schema, ""));
    // The prefix is only for the names that are shown. This program's variables are not the game's.
    let builder = Config::builder()
        .declare("", &name, text)
        .env_from(prefix.unwrap_or_default(), [("", ""); 0]);
    // For a mod, a mistake is only a warning. Here it would leave nothing to work with.
    let _ = builder.clone().strict().schemas()?;

    if matches!(matches.subcommand_name(), Some("check" | "edit")) {
        eprintln!(
            "note: the game's `validate` functions and migrations are not at hand, so it may judge otherwise"
        );
    }
    let command = cli::Command::Settings(FromArgMatches::from_arg_matches(&matches)?);
    let name = options
        .settings
        .last()
        .unwrap_or(&schema)
        .file_name()
        .unwrap_or_default()
        .display()
        .to_string();
    Ok(command.run(options.for_game(name, builder), &mut stdout(), &mut stderr()))
}

/// What the first variable has before its setting's key. `key` is that of `schema`, spelled as in a variable.
fn variable_prefix(schema: &Value, key: &str) -> Option<String> {
    if let Some(variable) = schema["x-env"].as_str() {
        return variable.strip_suffix(key).map(str::to_owned);
    }
    let mut inner = schema["properties"].as_object()?.iter();
    inner.find_map(|(name, it)| variable_prefix(it, &format!("{key}_{}", name.to_uppercase())))
}
