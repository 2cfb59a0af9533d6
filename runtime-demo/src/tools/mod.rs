//! What changes the game from outside while it runs.

mod commands;
mod drop_down;
mod settings;

use anyhow::Result;
use config_core::Config;
use config_core::watch::FileWatcher;

pub use commands::console;
pub use drop_down::DropDown;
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
    #[cfg(feature = "editor")]
    _editor: Option<config_core::editor::Server>,
}

impl Addresses {
    /// The developer's console if `--console` was given, which then listens there too. Otherwise the player's.
    pub fn console(&self, config: &Config) -> Result<DropDown> {
        #[cfg(feature = "console")]
        if let Some(address) = &self.console {
            return commands::serve(config, address).map(DropDown::of);
        }
        DropDown::for_player(config)
    }
}

impl Tools {
    /// Starts them, and prints each address that was bound.
    #[cfg_attr(not(feature = "editor"), expect(unused_variables))]
    pub fn start(config: &Config, addresses: &Addresses) -> Result<Self> {
        Ok(Self {
            watcher: FileWatcher::start(config)?,
            #[cfg(feature = "editor")]
            _editor: addresses.editor.as_ref().map(|at| editor(config, at)).transpose()?,
        })
    }

    /// Tells of the files that were reloaded. Call it once a step.
    pub fn poll(&mut self) {
        self.watcher.by_ref().for_each(|reload| eprintln!("{reload}"));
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
