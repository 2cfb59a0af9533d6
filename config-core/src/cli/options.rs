use std::path::PathBuf;

use crate::{Builder, Config, Error};

/// The options that choose a game's settings.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Options {
    /// A JSON or TOML settings file, over the game's own; repeatable
    #[arg(long, value_name = "FILE")]
    pub settings: Vec<PathBuf>,
    /// Sets one value for this run, over files and variables; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Turns on the files' `when` sections of this name; repeatable
    #[arg(long, value_name = "TAG")]
    pub tag: Vec<String>,
}

/// A game's builder with the [`Options`] applied, ready to load or to run a command on.
#[derive(Clone, Debug)]
pub struct Game {
    pub(super) name: String,
    pub(super) builder: Builder,
}

impl Options {
    /// Puts the options over the game's own modules and layers. `name` is the program's.
    pub fn for_game(self, name: impl Into<String>, builder: Builder) -> Game {
        let builder = self.settings.into_iter().fold(builder, Builder::file);
        let builder = self.tag.into_iter().fold(builder, Builder::tag);
        Game { name: name.into(), builder: builder.overrides(self.set) }
    }
}

impl Game {
    /// Loads the settings, to play with.
    pub fn load(&self) -> Result<Config, Error> {
        self.builder.clone().load()
    }
}
