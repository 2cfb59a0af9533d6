//! A settings editor in the browser, drawn from the schemas alone. Start at [`Editor`].

mod build;
mod controls;
mod files;
mod rows;
mod server;
mod session;

use std::io;
use std::net::ToSocketAddrs;
use std::path::PathBuf;

use crate::Config;
use crate::stack::Mode;
pub use server::Server;

/// Serves a page with a control for every visible setting. A change there is temporary, and reaches
/// the game's handles at once; the game has nothing to poll. Save writes the last settings file.
/// While a page is open, changes to the settings files apply to the game.
///
/// ```
/// # let config = config_core::Config::builder().load()?;
/// let server = config_core::editor::Editor::new(&config).title("My game").listen("127.0.0.1:0")?;
/// println!("Open {}", server.url());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Editor {
    config: Config,
    title: String,
    profile: Option<PathBuf>,
    manifest_path: Option<PathBuf>,
    has_game: bool,
    /// How the game itself loads, if `config` was loaded otherwise.
    mode: Option<Mode>,
}

impl Editor {
    /// An editor of `config`.
    pub fn new(config: &Config) -> Self {
        let title = "Settings".into();
        Self {
            config: config.clone(),
            title,
            profile: None,
            manifest_path: None,
            has_game: true,
            mode: None,
        }
    }

    /// Names the game in the page.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Saves the choice of features to this build profile, which need not exist yet.
    pub fn profile(self, path: impl Into<PathBuf>) -> Self {
        Self { profile: Some(path.into()), ..self }
    }

    /// The game's `Cargo.toml`, for the Cargo command that the page shows. Without this, it is the
    /// one that Cargo finds from the working folder.
    pub fn manifest_path(self, path: impl Into<PathBuf>) -> Self {
        Self { manifest_path: Some(path.into()), ..self }
    }

    /// Serves on a thread of its own, until the [`Server`] is dropped.
    ///
    /// # Errors
    /// If the address is not loopback, or cannot be bound.
    pub fn listen(self, address: impl ToSocketAddrs) -> io::Result<Server> {
        Server::start(session::Session::new(self).map_err(io::Error::other)?, address)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn without_game(self, mode: Mode) -> Self {
        Self { has_game: false, mode: Some(mode), ..self }
    }
}
