//! The console in the game's own window.

use anyhow::Result;
use config_core::Config;
use config_core::console::{Console, Prompt};
use winit::keyboard::KeyCode;

use crate::Game;
use crate::view::Terminal;

/// A console, and the panel that the backquote key drops down for it.
pub struct DropDown {
    console: Console<Game>,
    prompt: Prompt,
    /// How many lines the player has scrolled back.
    scroll: usize,
}

impl DropDown {
    /// With a console that is safe to ship.
    pub fn for_player(config: &Config) -> Result<Self> {
        Ok(Self::of(super::commands::for_player(config)?))
    }

    /// With any console, such as a developer's that telnet reaches too.
    pub fn of(console: Console<Game>) -> Self {
        let mut prompt = Prompt::default();
        prompt.print("Type `help`. Tab completes, and PgUp scrolls.", false);
        Self { console, prompt, scroll: 0 }
    }

    /// Takes a key that went down, and the text that it typed. It says if the key was the console's.
    pub fn press(&mut self, game: &mut Game, key: KeyCode, text: &str) -> bool {
        use KeyCode::*;
        // While it is closed, a key that the player has bound keeps its action, and a menu may be taking text.
        if game.terminal.is_none() && (key != Backquote || game.takes(key)) {
            return false;
        }
        match key {
            Backquote | Escape if game.terminal.is_some() => {
                game.terminal = None;
                return true;
            }
            Backquote => {}
            Enter | NumpadEnter => self.prompt.submit(&mut self.console, game),
            Tab => self.prompt.complete(&self.console),
            ArrowUp => self.prompt.earlier(),
            ArrowDown => self.prompt.later(),
            Backspace => drop(self.prompt.line.pop()),
            _ => self.prompt.line.extend(text.chars().filter(|letter| !letter.is_control())),
        }
        self.scroll = match key {
            PageUp => self.scroll + Terminal::ROWS / 2,
            PageDown => self.scroll.saturating_sub(Terminal::ROWS / 2),
            _ => 0,
        };
        self.show(game);
        true
    }

    /// Runs what has come over telnet. Call it once a step.
    pub fn poll(&mut self, game: &mut Game) {
        self.console.poll(game);
        for notice in self.console.notices() {
            self.prompt.print(&notice, false);
            if game.terminal.is_some() {
                self.show(game);
            }
        }
    }

    fn show(&mut self, game: &mut Game) {
        let rows = self.prompt.output().flat_map(|(line, is_error)| {
            let letters: Vec<char> = line.chars().collect();
            let rows: Vec<String> =
                letters.chunks(Terminal::COLUMNS).map(String::from_iter).collect();
            rows.into_iter().map(move |row| (row, is_error))
        });
        let rows: Vec<_> = rows.collect();
        self.scroll = self.scroll.min(rows.len().saturating_sub(Terminal::ROWS));
        let end = rows.len() - self.scroll;
        let rows = rows[end.saturating_sub(Terminal::ROWS)..end].to_vec();
        game.terminal = Some(Terminal { rows, line: self.prompt.line.clone() });
    }
}
