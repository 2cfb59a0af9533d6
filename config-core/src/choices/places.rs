//! The places that the builder was given, the stores that a player has in them, and which setting goes where.

use std::sync::Arc;

use super::file::FileHome;
use super::player::Player;
use super::safe_start::SafeStartStore;
use super::store::{Home, Note, Store};
use super::tuning::CachedTuning;
use crate::Error;
use crate::declare::{Module, SettingInfo};
use crate::stack::finding::Finding;
use crate::stack::{LayerId, LayerKind};
use crate::value::merge::union;
use crate::value::{ProblemKind, Value};

const PLACES: &str = "a place for choices: give the builder `player_file` or `user_data`";

#[derive(Clone, Default)]
pub(crate) struct Places {
    pub user_data: Option<Arc<dyn Home>>,
    pub player_file: Option<FileHome>,
    pub device_file: Option<FileHome>,
    pub tuning: Option<Arc<dyn CachedTuning>>,
    pub player: String,
    pub has_safe_start: bool,
    /// Whether the load is a tool's, and no run of the game. It then stores only what it is told to.
    pub is_for_tool: bool,
    /// Warnings from before the load.
    pub notices: Vec<Finding>,
}

/// What a store is for, lowest first. Each is a layer of its own.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// In `UserData`, what cloud saves carry.
    Shared,
    /// In `UserData`, the device's and `secret` settings.
    Local,
    PlayerFile,
    DeviceFile,
}

/// A player, with the stores of their choices, lowest first. The device's file is among them.
#[derive(Default)]
pub(crate) struct PlayerStores {
    pub name: String,
    pub(super) stores: Vec<Arc<SafeStartStore>>,
}

impl Role {
    pub fn layer(self) -> LayerId {
        LayerId::new(LayerKind::Player, self as u32)
    }
}

impl Places {
    /// Whether `path` is the file of the device or of any player.
    #[cfg(feature = "cli")]
    pub fn has_file(&self, path: &std::path::Path) -> bool {
        self.files().any(|home| home.has_file(path))
    }

    /// Fails if the game has asked for something that needs a place, and has given none.
    pub fn require_place(&self, what: &str) -> Result<(), Error> {
        if self.files().next().is_none() && self.user_data.is_none() {
            return Err(Error::Declaration(format!("{what} needs {PLACES}")));
        }
        Ok(())
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        self.files().try_for_each(FileHome::check)?;
        if let (Some(device), Some(player)) = (&self.device_file, &self.player_file)
            && device.is_same(player)
        {
            return Err(Error::Declaration("the player and the device need a file each".into()));
        }
        if self.has_safe_start && self.tuning.is_none() {
            self.require_place("the safe start")?;
        }
        Ok(())
    }

    /// The store that takes a new choice for `setting`.
    #[inline]
    pub(super) fn role_for(&self, setting: &SettingInfo) -> Option<Role> {
        if !setting.is_persistent() {
            None
        } else if setting.is_per_device() && self.device_file.is_some() {
            Some(Role::DeviceFile)
        } else if self.player_file.is_some() {
            Some(Role::PlayerFile)
        } else if setting.is_per_device() || setting.is_secret() {
            self.user_data.as_ref().map(|_| Role::Local)
        } else {
            self.user_data.as_ref().map(|_| Role::Shared)
        }
    }

    /// Whether the store with this `role` is read for `setting`. If a setting became `persist(device)` after
    /// the player chose a value, that older choice is still read, beneath the device's own. It is not moved,
    /// so other machines keep it.
    pub(super) fn is_read_from(&self, role: Role, setting: &SettingInfo) -> bool {
        let is_for_device = self.role_for(setting) == Some(Role::DeviceFile);
        match role {
            Role::DeviceFile => is_for_device,
            Role::PlayerFile => setting.is_persistent(),
            Role::Shared | Role::Local => {
                is_for_device || setting.is_persistent() && self.player_file.is_none()
            }
        }
    }

    /// False for `UserData` in a game that has moved on to a player's file. It is then only read.
    pub(super) fn is_in_use(&self, role: Role) -> bool {
        self.player_file.is_none() || matches!(role, Role::PlayerFile | Role::DeviceFile)
    }

    pub(super) fn open_device(&self, modules: &[Arc<Module>]) -> Option<Arc<SafeStartStore>> {
        Some(with_safe_start(self.device_file.as_ref()?.open_device(), Role::DeviceFile, modules))
    }

    pub(super) fn open_player(
        &self,
        name: &str,
        device: Option<&Arc<SafeStartStore>>,
        modules: &[Arc<Module>],
    ) -> Result<PlayerStores, Error> {
        let (player, mut stores) = (Player::new(name)?, Vec::new());
        if let Some(home) = &self.user_data {
            stores.push(with_safe_start(home.open(&player, false), Role::Shared, modules));
            stores.push(with_safe_start(home.open(&player, true), Role::Local, modules));
        }
        if let Some(file) = &self.player_file {
            let earlier = || self.choices_in_user_data(&stores, modules);
            let store = file.open_player(&player, self.device_file.as_ref(), &earlier);
            stores.push(with_safe_start(store, Role::PlayerFile, modules));
        }
        if stores.is_empty() && !name.is_empty() {
            let reason = format!("needs, as a player, {PLACES}");
            return Err(Error::not_writable(name, ProblemKind::NoStore, &reason));
        }
        stores.extend(device.cloned());
        Ok(PlayerStores { name: name.into(), stores })
    }

    /// Where facts are remembered: with the device's choices, or else with the player's.
    pub(super) fn open_facts(&self) -> Option<Box<dyn Note>> {
        let in_file = self.device_file.as_ref().or(self.player_file.as_ref()).map(FileHome::facts);
        in_file.or_else(|| Some(self.user_data.as_ref()?.facts()))
    }

    /// What a player's file starts with, in a game that kept its choices in `UserData` before.
    fn choices_in_user_data(
        &self,
        stores: &[Arc<SafeStartStore>],
        modules: &[Arc<Module>],
    ) -> Value {
        let mut all = Value::Null;
        for contents in stores.iter().filter_map(|it| it.store.contents().ok()) {
            if !contents.root.is_null() {
                union(&mut all, &contents.root);
            }
        }
        // The device's choices stay where they are, since the player's file may go to other machines.
        let holders = all.as_table().into_iter().flat_map(|it| it.keys());
        let holders: Vec<_> =
            holders.filter(|it| it.starts_with("$v")).map(|it| vec![it.clone()]).collect();
        for module in modules {
            let of_device =
                module.settings.iter().filter(|it| self.role_for(it) == Some(Role::DeviceFile));
            for key in of_device.flat_map(|setting| module.spellings(setting)) {
                for holder in holders.iter().chain([&Vec::new()]) {
                    all.take(&[&holder[..], &key].concat(), 0);
                }
            }
        }
        all
    }

    fn files(&self) -> impl Iterator<Item = &FileHome> {
        self.player_file.iter().chain(&self.device_file)
    }
}

fn with_safe_start(
    store: Box<dyn Store>,
    role: Role,
    modules: &[Arc<Module>],
) -> Arc<SafeStartStore> {
    store.add_modules(modules);
    Arc::new(SafeStartStore::new(store, role))
}
