//! The player's choices in files, for several players, across versions and after failed starts.

mod changed_types;
mod damage;
mod device;
mod exits;
mod faults;
mod file;
mod migrations;
mod players;
mod safe_start;
mod secrets;
mod stored;
pub mod versions;

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;

use config_core::userdata::MemoryStorage;
use config_core::{Builder, Config, ProblemKind, Settings, UserData};
use tempfile::TempDir;

use crate::fixture::*;

#[derive(Settings)]
#[settings(module = "screen", read_write, persist(device))]
pub struct Screen {
    #[setting(default = Size { width: 1280, height: 720 })]
    pub resolution: Size,
    #[setting(default = 60)]
    pub rate: u32,
    #[setting(persist, default = 90)]
    pub fov: u32,
}

/// One machine: a folder and a store.
pub struct Machine {
    folder: TempDir,
    pub data: UserData,
}

/// The ways in which a game can keep a player's choices.
pub const KEEPINGS: [fn(&Machine, Builder) -> Builder; 4] = [
    |it, builder| builder.user_data(it.data.clone()),
    |it, builder| builder.player_file(it.path("player.toml")),
    |it, builder| builder.player_file(it.path("player.json")).device_file(it.path("device.json")),
    |it, builder| builder.user_data(it.data.clone()).device_file(it.path("device.toml")),
];

impl Machine {
    pub fn new() -> Self {
        let data = UserData::options().open_in(MemoryStorage::default()).unwrap();
        Self { folder: tempfile::tempdir().unwrap(), data }
    }

    pub fn with(name: &str, text: &str) -> Self {
        let machine = Self::new();
        machine.write(name, text);
        machine
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn names(&self) -> Vec<String> {
        files(self.folder.path()).keys().map(|name| name.display().to_string()).collect()
    }

    /// Starts the game with `player.toml`.
    pub fn start(&self) -> Config {
        screen_game().player_file(self.path("player.toml")).load().unwrap()
    }
}

pub fn screen_game() -> Builder {
    game().module::<Screen>()
}

#[track_caller]
pub fn assert_quiet(config: &Config) {
    assert_eq!(lines(&config.warnings()), [""; 0]);
}

/// The keys of the warnings that are of a kind.
pub fn warned(config: &Config, is_of_kind: fn(&ProblemKind) -> bool) -> Vec<String> {
    let warnings = config.warnings().into_iter().filter(|it| is_of_kind(it.kind()));
    warnings.map(|warning| warning.key().unwrap_or_default().to_owned()).collect()
}

/// Ends a game in the way that counts as a crash within one process.
pub fn crash(config: Config) {
    let unwinding = AssertUnwindSafe(move || {
        let _dropped_on_the_way = config;
        resume_unwind(Box::new(()))
    });
    catch_unwind(unwinding).unwrap_err();
}
