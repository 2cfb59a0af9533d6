//! What changes the game from outside while it runs.

#[cfg(feature = "console")]
mod commands;
mod settings;

use anyhow::Result;
use config_core::Config;
use config_core::watch::FileWatcher;

use crate::Game;
#[cfg(feature = "console")]
pub use commands::console;
pub use settings::*;

/// Where the tools listen.
#[derive(clap::Args, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct Addresses {
    /// Serves the telnet console, as on 127.0.0.1:7777
    #[cfg(feature = "console")]
    #[arg(long, value_name = "ADDR")]
    console: Option<String>,
}

/// The tools that are running.
pub struct Tools {
    watcher: FileWatcher,
    #[cfg(feature = "console")]
    console: Option<config_core::console::Console<Game>>,
}

impl Tools {
    /// Starts them, and prints each address that was bound.
    #[cfg_attr(not(feature = "console"), expect(unused_variables))]
    pub fn start(config: &Config, addresses: &Addresses) -> Result<Self> {
        Ok(Self {
            watcher: FileWatcher::start(config)?,
            #[cfg(feature = "console")]
            console: addresses
                .console
                .as_ref()
                .map(|at| commands::serve(config, at))
                .transpose()?,
        })
    }

    /// Lets them act on the game. Call it once a step.
    #[cfg_attr(not(feature = "console"), expect(unused_variables))]
    pub fn poll(&mut self, game: &mut Game) {
        self.watcher.by_ref().for_each(|reload| eprintln!("{reload}"));
        #[cfg(feature = "console")]
        self.console.iter_mut().for_each(|console| console.poll(game));
    }
}
