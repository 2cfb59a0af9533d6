//! A command line for any game: flatten [`Options`] and [`Command`] into a clap parser.
//!
//! ```
//! # #[allow(unused_imports)]
//! use std::env::args_os as arguments;
//! use std::io::{stderr, stdout};
//! use std::process::ExitCode;
//!
//! use clap::Parser;
//! use config_core::{Config, cli};
//!
//! #[derive(Parser)]
//! struct Arguments {
//!     #[command(flatten)]
//!     options: cli::Options,
//!     #[command(subcommand)]
//!     command: Option<cli::Command>,
//! }
//!
//! fn main() -> Result<ExitCode, config_core::Error> {
//! #   let folder = tempfile::tempdir().unwrap();
//! #   let arguments = || ["my-game", "--data-dir", folder.path().to_str().unwrap()];
//!     let Arguments { options, command } = Arguments::parse_from(arguments());
//!     let game = options.for_game("my-game", Config::builder().env("GAME"));
//!     if let Some(command) = command {
//!         return Ok(command.run(game, &mut stdout(), &mut stderr()));
//!     }
//!     let config = game.load()?;
//!     // Play.
//! #   assert!(folder.path().join("userdata").is_dir());
//!     Ok(ExitCode::SUCCESS)
//! }
//! ```

#[cfg(feature = "studio")]
mod assets;
mod command;
mod describe;
#[cfg(feature = "editor")]
mod edit;
mod listing;
mod migrate;
mod options;
mod profile;
mod release;
mod settings;
mod stray_variables;
mod streams;
mod userdata;

#[cfg(feature = "studio")]
pub use assets::AssetCommand;
pub use command::Command;
pub use listing::table;
pub use options::{Game, Options};
