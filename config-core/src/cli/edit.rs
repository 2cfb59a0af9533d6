//! The `settings edit` command.

use std::path::PathBuf;

use super::Game;
use super::streams::{Outcome, Streams};
use crate::editor::Editor;
use crate::watch::FileWatcher;

#[derive(clap::Args, Clone, Debug)]
pub(super) struct Edit {
    /// The loopback address to bind
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
    /// The build profile to edit, which need not exist yet
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
    /// The game's Cargo.toml [default: the one that Cargo finds from here]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
}

impl Edit {
    pub fn run(self, mut game: Game, streams: &mut Streams) -> Outcome {
        // Lenient, so that the page can mend a bad value. Only for reading, so that the game can run.
        let mode = game.builder.mode();
        game.builder = game.builder.lenient().last_file_optional();
        let config = game.load_for_reading()?;
        let mut editor = Editor::new(&config).title(game.name).without_game(mode);
        editor = self.profile.into_iter().fold(editor, Editor::profile);
        editor = self.manifest_path.into_iter().fold(editor, Editor::manifest_path);
        let server = editor.listen(&self.listen);
        let server =
            server.map_err(|error| format!("cannot listen on {}: {error}", self.listen))?;
        writeln!(streams.out, "editor on {}", server.url())?;
        streams.out.flush()?;
        let mut watcher = FileWatcher::start(&config)?;
        loop {
            std::thread::sleep(std::time::Duration::from_millis(200));
            watcher.try_for_each(|reload| writeln!(streams.err, "{reload}"))?;
        }
    }
}
