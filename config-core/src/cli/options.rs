use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use crate::choices::UserDataHome;
use crate::{Builder, Config, Error, UserData, userdata};

/// The options that choose a game's settings and data.
#[derive(clap::Args, Clone, Default)]
#[command(about = None, long_about = None)]
#[non_exhaustive]
pub struct Options {
    /// A settings file, over the game's own; repeatable
    #[arg(long, value_name = "FILE")]
    pub settings: Vec<PathBuf>,
    /// Sets one value for this run, over files and variables; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Turns on the files' `when` sections of this name; repeatable
    #[arg(long, value_name = "TAG")]
    pub tag: Vec<String>,
    /// Tells the files' `conditions` a fact about this machine; repeatable
    #[arg(long, value_name = "NAME=VALUE", value_parser = fact)]
    pub fact: Vec<(String, String)>,
    /// Where saves and downloads are kept [default: the system's folder for application data]
    #[arg(long, value_name = "DIR", global = true)]
    pub data_dir: Option<PathBuf>,
}

/// A game's builder with the [`Options`] applied, ready to load or to run a command on.
#[derive(Clone, Debug)]
pub struct Game {
    pub(super) name: String,
    pub(super) builder: Builder,
    data_dir: Option<PathBuf>,
    pub(super) opening: userdata::Options,
    store: Arc<Mutex<Option<UserData>>>,
}

impl Options {
    /// Puts the options over the game's own modules and layers. `name` is the program's, and names
    /// its data folder. Give the files for choices to [`Game::player_file`] and [`Game::device_file`]:
    /// a path that is given to `builder` does not follow `--data-dir`.
    pub fn for_game(self, name: impl Into<String>, builder: Builder) -> Game {
        let builder = self.settings.into_iter().fold(builder, Builder::file);
        let builder = self.tag.into_iter().fold(builder, Builder::tag).overrides(self.set);
        let builder = self.fact.into_iter().fold(builder, |all, (name, it)| all.fact(name, it));
        let (opening, store) = Default::default();
        Game { name: name.into(), builder, data_dir: self.data_dir, opening, store }
    }
}

fn fact(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

/// Without the values of `--set`, since any of them may be a secret.
impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let keys: Vec<_> = self
            .set
            .iter()
            .map(|set| set.split(['=', ' ', ':']).next().unwrap_or_default())
            .collect();
        let mut fields = f.debug_struct("Options");
        fields.field("settings", &self.settings).field("set", &keys).field("tag", &self.tag);
        fields.field("fact", &self.fact).field("data_dir", &self.data_dir).finish()
    }
}

impl Game {
    /// Opens the game's UserData with these migrations and registered keys, for playing and for the commands alike.
    #[must_use]
    pub fn user_data_options(self, opening: userdata::Options) -> Self {
        Self { opening, ..self }
    }

    /// As [`Builder::player_file`], with a path under [`data_dir`](Self::data_dir).
    ///
    /// ```
    /// # use config_core::{Config, cli, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "audio")]
    /// # struct Audio { #[setting(read_write, persist, default = 0.8)] volume: f32 }
    /// # use clap::Parser;
    /// # #[derive(Parser)]
    /// # struct Arguments { #[command(flatten)] options: cli::Options }
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// # let Arguments { options } = Arguments::parse_from(["game", "--data-dir", folder.to_str().unwrap()]);
    /// let game = options.for_game("my-game", Config::builder().module::<Audio>());
    /// let config = game.player_file("player.toml").device_file("device.toml").load()?;
    /// config.set("audio.volume", 0.5)?;
    /// config.flush()?;
    /// assert!(folder.join("player.toml").is_file()); // `folder` is the `--data-dir`
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn player_file(self, name: impl AsRef<Path>) -> Self {
        self.with_file(name.as_ref(), Builder::player_file)
    }

    /// As [`Builder::device_file`], with a path under [`data_dir`](Self::data_dir).
    #[must_use]
    pub fn device_file(self, name: impl AsRef<Path>) -> Self {
        self.with_file(name.as_ref(), Builder::device_file)
    }

    /// As [`Builder::remote`], for playing and for the commands alike.
    #[cfg(all(feature = "remote", not(all(target_family = "wasm", target_os = "unknown"))))]
    #[must_use]
    pub fn remote(self, cache: &crate::remote::Cache) -> Self {
        Self { builder: self.builder.remote(cache), ..self }
    }

    /// Loads the settings to play with, the player's choices among them. If the store had to be
    /// repaired, [`Config::warnings`] says so.
    pub fn load(&self) -> Result<Config, Error> {
        self.builder.clone().user_data(self.user_data()?).load()
    }

    /// The store in `userdata` under [`data_dir`](Self::data_dir), which is opened once. It opens
    /// after any repair, so look at [`UserData::recovery`] or at the warnings of [`Self::load`].
    pub fn user_data(&self) -> Result<UserData, userdata::Error> {
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        let open = || self.opening.clone().accept_loss().open(self.store_folder()?);
        let data = store.clone().map_or_else(open, Ok)?;
        Ok(store.insert(data).clone())
    }

    /// `--data-dir`, or the system's folder for this game.
    pub fn data_dir(&self) -> Result<PathBuf, userdata::Error> {
        let Some(path) = &self.data_dir else { return userdata::app_folder(&self.name) };
        std::path::absolute(path).map_err(|cause| userdata::Error::Io { path: path.clone(), cause })
    }

    /// Loads the settings for a command that only reads them. It neither makes a store nor writes to
    /// one, works beside a running game, and is no start for [`Builder::safe_start`]. A store that cannot be read is only a warning.
    pub fn load_for_reading(&self) -> Result<Config, Error> {
        let mut builder = self.builder.clone().for_tool();
        if let Some(store) = self.opened_store() {
            return builder.user_data(store).load();
        }
        let Some(folder) = self.store_folder().ok().filter(|folder| folder.exists()) else {
            return without_store(builder).load();
        };
        let read = match self.user_data_to_read() {
            Ok(read) => read,
            Err(error) => {
                let warning = format!("the player's choices are left out: {error}");
                return without_store(builder).warn(warning).load();
            }
        };
        if userdata::is_in_use(&folder) {
            let in_use = userdata::Error::InUse { path: folder };
            builder = builder.warn(format!("{in_use}, so the player's choices may be changing"));
        }
        if let Some(recovery) = read.recovery() {
            builder = builder.warn(recovery.to_string());
        }
        // The store is opened only if a choice is written after all.
        let game = self.clone();
        let access = move |is_for_write| {
            if is_for_write {
                game.user_data()
            } else {
                Ok(game.opened_store().unwrap_or(read.clone()))
            }
        };
        builder.places().user_data = Some(Arc::new(UserDataHome(Arc::new(access))));
        builder.load()
    }

    pub(super) fn user_data_to_read(&self) -> Result<UserData, userdata::Error> {
        self.opening.clone().accept_loss().read_only().open(self.store_folder()?)
    }

    /// Without a data folder, `load` fails and says so. Commands that need none still work.
    fn with_file(self, name: &Path, add: fn(Builder, PathBuf) -> Builder) -> Self {
        let Ok(folder) = self.data_dir() else { return self };
        Self { builder: add(self.builder, folder.join(name)), ..self }
    }

    fn opened_store(&self) -> Option<UserData> {
        self.store.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(super) fn store_folder(&self) -> Result<PathBuf, userdata::Error> {
        Ok(self.data_dir()?.join("userdata"))
    }
}

/// Where there is no store, no player has choices in one.
fn without_store(mut builder: Builder) -> Builder {
    if builder.places().player_file.is_none() && builder.places().user_data.is_none() {
        builder.places().player.clear();
    }
    builder
}
