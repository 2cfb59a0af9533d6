//! The player's choices in a running game: writing them out, and changing the player.

use super::LayerUpdate;
use crate::Error;
use crate::config::commit::Commit;
use crate::config::state::Config;
use crate::stack::finding::list_problems;
use crate::stack::{LayerId, Mode};
use crate::value::ProblemKind;

pub(in crate::config) const UNKEPT: &str =
    "was set, and will be lost at the exit: give the builder `player_file` or `user_data`";

impl Config {
    /// Returns once every choice so far is on the disk.
    ///
    /// A `set` never waits for that. Its choice is written within a second, when the last clone
    /// and handle of this `Config` is dropped, and when the process exits.
    ///
    /// # Errors
    /// If a write fails. The choices stay in memory, and are tried again. Also if a `persist` setting
    /// was set in a game that has no store for it.
    pub fn flush(&self) -> Result<(), Error> {
        self.choices().flush()?;
        let unkept = self.unkept_choices().into_iter().next();
        unkept.map_or(Ok(()), |key| Err(Error::not_writable(&key, ProblemKind::NoStore, UNKEPT)))
    }

    /// The keys of the `persist` settings that were set, and that no store keeps.
    pub(in crate::config) fn unkept_choices(&self) -> Vec<String> {
        let (modules, mut keys) = (self.state().stack.modules.clone(), Vec::new());
        for stack in &modules {
            for (setting, patches) in stack.module.settings.iter().zip(&stack.fields) {
                let is_set = || patches.iter().any(|patch| patch.is_of(LayerId::RUNTIME));
                if setting.is_persistent() && !self.choices().keeps(setting) && is_set() {
                    keys.push(setting.key().to_owned());
                }
            }
        }
        keys
    }

    /// Tells the [safe start](crate::Builder::safe_start) that the game has come up, so the choices
    /// that it loaded are good. Call it once the first frames are on the screen. It waits for the
    /// disk, except in a web page. A second call does nothing, and so does one without the safe start.
    pub fn mark_started(&self) -> Result<(), Error> {
        self.choices().mark_started()
    }

    /// The name of the player whose choices are in force. Without a name given, it is `""`.
    pub fn player(&self) -> String {
        self.choices().current().name.clone()
    }

    /// The names of the players that have stored choices or have played in this launch, sorted. The
    /// player `""` is always there, and is not listed.
    pub fn players(&self) -> Result<Vec<String>, Error> {
        self.choices().player_names()
    }

    /// Puts another player's choices in force, in one step. A new name is a player without any.
    ///
    /// What was `set` for `persist` settings is cleared, and readonly ones become pending. The
    /// device's choices stay, and so do temporary and forced values. The next start is as the player
    /// that the game gives to [`Builder::player`](crate::Builder::player).
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "audio")]
    /// # struct Audio { #[setting(read_write, persist, default = 0.8)] volume: f32 }
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let config = Config::builder().module::<Audio>().player_file(folder.join("player.toml")).load()?;
    /// config.set("audio.volume", 0.2)?;
    /// config.switch_player("Zoë")?;
    /// assert_eq!(config.get::<f32>("audio.volume")?, 0.8);
    /// assert_eq!(config.players()?, ["Zoë"]);
    ///
    /// config.switch_player("")?;
    /// assert!(config.delete_player("Zoë")?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If the name has over 1 KiB, or the game has no place for a player's choices.
    pub fn switch_player(&self, name: &str) -> Result<LayerUpdate, Error> {
        let choices = self.choices();
        if self.player() == name {
            return Ok(LayerUpdate::default());
        }
        let player = choices.open_player(name, &self.registry().modules)?;
        let mut commit = self.begin()?;
        let registry = self.registry();
        let layers = choices.first_layers(&player, &registry.modules, 0)?;
        layers.iter().for_each(|layer| commit.remove_layer(layer.id));
        commit.clear_what_the_player_set();
        for layer in layers {
            commit.add_layer(layer)?;
        }
        commit.lets_others_give_way = true;
        commit.new_player = Some(player.clone());
        let mut update = self.layer_update(commit.finish()?);
        choices.flush_while_starting(&player);
        update.warnings.extend(list_problems(choices.remarks(&registry), Mode::Running));
        Ok(update)
    }

    /// Deletes a player's choices, and says if there was such a player.
    ///
    /// # Errors
    /// For the present player, among others.
    pub fn delete_player(&self, name: &str) -> Result<bool, Error> {
        self.choices().delete_player(name)
    }
}

impl Commit<'_> {
    fn clear_what_the_player_set(&mut self) {
        let config = self.config;
        let modules = config.state().stack.modules_with(LayerId::RUNTIME);
        for index in modules {
            let settings = config.published().module(index).module.settings.iter();
            for (field, setting) in settings.enumerate() {
                if setting.is_persistent() && !config.choices().is_for_device(setting) {
                    let draft = self.module(index);
                    draft.outlasts_previews = true;
                    draft.setting(field).patches.retain(|it| it.source.layer != LayerId::RUNTIME);
                }
            }
        }
    }
}
