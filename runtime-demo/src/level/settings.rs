//! The settings that a level declares beside its script, in `levels/N.settings.toml`.

use std::sync::OnceLock;

use anyhow::{Result, anyhow};
use config_core::Config;
use serde_json::Value;

/// The section that holds those of every level.
pub const SECTION: &str = "levels";

/// One level's declaration, and where its script finds the values.
pub struct LevelSettings {
    module: String,
    name: String,
    text: Vec<u8>,
    /// Has only these settings, at their defaults. A level is checked with it, far from any game.
    defaults: Config,
    game: OnceLock<Config>,
}

impl LevelSettings {
    /// Fails if `text` has a mistake. `name` is its file's.
    pub fn read(level: u32, name: &str, text: Vec<u8>) -> Result<Self> {
        let module = format!("{SECTION}.{level}");
        let defaults = Config::builder().declare(&module, name, &text).strict().load();
        let defaults = defaults.map_err(|error| match &error {
            // In Rhai's words, so that the studio finds the line in one way.
            config_core::Error::Load(problems)
                if let Some((line, column)) = problems[0].position() =>
            {
                anyhow!("{error:#} (line {line}, position {column})")
            }
            _ => anyhow!("{error:#}"),
        })?;
        Ok(Self { module, name: name.into(), text, defaults, game: OnceLock::new() })
    }

    /// Gives the settings to the game, whose values the script reads from then on.
    ///
    /// # Errors
    /// If the game has another declaration for this level. The keys that both have still follow the game.
    pub fn declare_in(&self, config: &Config) -> Result<()> {
        if self.game.set(config.clone()).is_err() {
            return Ok(());
        }
        let declared = config.declare(&self.module, &self.name, &self.text);
        declared.map_err(|_| anyhow!("{} has changed, which takes a restart", self.name))
    }

    pub(super) fn value(&self, name: &str) -> Result<Value, config_core::Error> {
        let key = format!("{}.{name}", self.module);
        let in_game = self.game.get().and_then(|game| game.get(&key).ok());
        in_game.map_or_else(|| self.defaults.get(&key), Ok)
    }
}
