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
    /// Serves the settings editor, as on 127.0.0.1:7778
    #[cfg(feature = "editor")]
    #[arg(long, value_name = "ADDR")]
    editor: Option<String>,
}

/// The tools that are running.
pub struct Tools {
    watcher: FileWatcher,
    #[cfg(feature = "console")]
    console: Option<config_core::console::Console<Game>>,
    #[cfg(feature = "editor")]
    _editor: Option<config_core::editor::Server>,
}

impl Tools {
    /// Starts them, and prints each address that was bound.
    #[cfg_attr(not(any(feature = "console", feature = "editor")), expect(unused_variables))]
    pub fn start(config: &Config, addresses: &Addresses) -> Result<Self> {
        Ok(Self {
            watcher: FileWatcher::start(config)?,
            #[cfg(feature = "console")]
            console: addresses
                .console
                .as_ref()
                .map(|at| commands::serve(config, at))
                .transpose()?,
            #[cfg(feature = "editor")]
            _editor: addresses.editor.as_ref().map(|at| editor(config, at)).transpose()?,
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

#[cfg(feature = "editor")]
fn editor(config: &Config, address: &str) -> Result<config_core::editor::Server> {
    let server = config_core::editor::Editor::new(config).title(crate::NAME).listen(address);
    let server =
        anyhow::Context::with_context(server, || format!("cannot serve the editor on {address}"))?;
    println!("editor on {}", server.url());
    Ok(server)
}
