//! Tells a `Builder` where the player's choices are kept, and loads them.

use std::path::PathBuf;

use super::builder::{Builder, Gathered};
use crate::choices::{Choices, FileHome, Places};
use crate::platform::{Platform, System};
use crate::stack::Stack;
use crate::{Config, Error};

impl Builder {
    /// Turns on the player's layer: `persist` settings are read from `store`, and kept in it. If
    /// the store was repaired on opening or takes no writes, that is one of the [warnings](crate::Config::warnings).
    ///
    /// Choices belong to the whole store. A [slot](crate::UserData::slot) has none of its own, and
    /// giving one here is a warning too.
    #[cfg(feature = "userdata")]
    pub fn user_data(mut self, store: crate::userdata::UserData) -> Self {
        if let Some(recovery) = store.recovery() {
            self = self.warn(recovery.to_string());
        }
        if let Some(problem) = store.save_problem() {
            self = self.warn(format!("nothing can be saved for now: {problem}"));
        }
        if let Some(slot) = store.slot_name() {
            self = self.warn(format!(
                "the player's choices are kept for the whole store, and not in the slot `{slot}`"
            ));
        }
        let home = crate::choices::UserDataHome(std::sync::Arc::new(move |_| Ok(store.clone())));
        self.places().user_data = Some(std::sync::Arc::new(home));
        self
    }

    /// Keeps the choices of `persist` settings in a JSON, TOML or RON file that the player can edit. It
    /// has only what was chosen, and is made, with its folder, by the first choice.
    ///
    /// Comments and hand edits are kept, and nothing in the file stops a start. While it is absent,
    /// the choices that are in [`user_data`](Self::user_data) serve, and its first write copies them.
    /// A web page has no files, so there they stay in `user_data`.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "audio")]
    /// # struct Audio { #[setting(read_write, persist, default = 0.8)] volume: f32 }
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let file = folder.join("player.toml");
    /// let config = Config::builder().module::<Audio>().player_file(&file).load()?;
    /// config.set("audio.volume", 0.5)?;
    /// config.flush()?;
    /// assert!(std::fs::read_to_string(&file)?.contains("volume = 0.5"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn player_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.places().player_file = System::HAS_FILES.then(|| FileHome::new(&path.into()));
        self.has_file_for_choices = true;
        self
    }

    /// As [`player_file`](Self::player_file), for the `persist(device)` settings, which all players
    /// share. Put it where no cloud service syncs it.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, persist(device), default = 1280)] width: u32 }
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let config = Config::builder()
    ///     .module::<View>() // `width` has `persist(device)`
    ///     .player_file(folder.join("player.toml"))
    ///     .device_file(folder.join("device.toml"))
    ///     .player("first")
    ///     .load()?;
    /// config.set("view.width", 1920)?;
    /// config.switch_player("second")?;
    /// assert_eq!(config.get::<u32>("view.width")?, 1920);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn device_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.places().device_file = System::HAS_FILES.then(|| FileHome::new(&path.into()));
        self.has_file_for_choices = true;
        self
    }

    /// Starts with the choices of this player, in place of `""`. A name is any text of up to 1 KiB.
    /// See [`Config::switch_player`](crate::Config::switch_player).
    pub fn player(mut self, name: impl Into<String>) -> Self {
        self.places().player = name.into();
        self
    }

    /// Gets the player out of a choice that stops the game, such as a resolution that shows nothing.
    ///
    /// After two starts in a row that never reached [`Config::mark_started`](crate::Config::mark_started), the next takes back the
    /// `confirm`, readonly, `preset` and `persist(device)` settings that were changed on this device since the last
    /// start that did. After two more that crash, it takes back the other changes too. Its
    /// [warnings](crate::Config::warnings) name each key and value, and [`Config::restore_taken_back`](crate::Config::restore_taken_back) undoes it.
    ///
    /// Each `load` waits for the disk. It counts as a start unless it fails, or another game is still starting.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, persist, confirm, default = 1280)] width: u32 }
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let game = Config::builder().module::<View>().player_file(folder.join("player.toml"));
    /// let start = || game.clone().safe_start().load();
    ///
    /// let config = start()?;
    /// config.mark_started()?;
    /// config.set("view.width", 99_999)?;
    /// drop(config);
    ///
    /// for _ in 0..2 {
    ///     assert_eq!(start()?.get::<u32>("view.width")?, 99_999); // and no frame is ever shown
    /// }
    /// assert_eq!(start()?.get::<u32>("view.width")?, 1280);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn safe_start(mut self) -> Self {
        self.places().has_safe_start = true;
        self
    }

    /// Where choices are kept. Calling this also makes `load` read the choices, and so links the code for that.
    pub(crate) fn places(&mut self) -> &mut Places {
        self.load_with_choices = Some(load_with_choices);
        &mut self.places
    }
}

fn load_with_choices(mut builder: Builder) -> Result<Config, Error> {
    if !System::HAS_FILES && builder.has_file_for_choices && builder.places.user_data.is_none() {
        builder.places.has_safe_start = false;
        let message = "choices are not kept: a web page has no files, so add `user_data`";
        builder = builder.warn(message.into());
    }
    let import = builder.import.take();
    import.iter().try_for_each(|import| import.before_load(&mut builder))?;
    let (places, mode) = (std::mem::take(&mut builder.places), builder.mode);
    let Gathered { registry, mut layers, files, mut tags, facts } = builder.gather()?;
    let choices = Choices::open(places, &registry.modules)?;
    tags.set_first_facts(facts, choices.facts.all());
    choices.start_tuning(&mut layers);
    let loaded =
        choices.first_layers(&choices.current(), &registry.modules, 0).and_then(|chosen| {
            layers.extend(chosen);
            Stack::load(registry.clone(), layers, tags.into(), mode).map_err(Error::Load)
        });
    choices.finish_load(&registry.modules, loaded.is_ok());
    let config = Config::new(loaded?, files, Some(choices));
    import.into_iter().for_each(|import| _ = config.inner.import.set(import));
    Ok(config)
}
