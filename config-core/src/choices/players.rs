//! Several players on one machine: switching between them, listing them and deleting one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::all_stores::Choices;
use super::places::{PlayerStores, Role};
use super::player::bad_player;
use super::safe_start::SafeStartStore;
use crate::Error;
use crate::declare::Module;

pub(super) struct Players {
    current: Arc<PlayerStores>,
    /// All of this launch. They stay open, since their last changes may not be written yet.
    opened: BTreeMap<String, Arc<PlayerStores>>,
}

impl Players {
    pub fn new(current: Arc<PlayerStores>) -> Self {
        Self { opened: BTreeMap::from([(current.name.clone(), current.clone())]), current }
    }
}

impl PlayerStores {
    /// Without the device's file.
    fn own(&self) -> impl Iterator<Item = &Arc<SafeStartStore>> {
        self.stores.iter().filter(|store| store.role != Role::DeviceFile)
    }
}

impl Choices {
    pub fn current(&self) -> Arc<PlayerStores> {
        self.players().current.clone()
    }

    /// Reads a player's choices from the disk, for a switch to them.
    pub fn open_player(
        &self,
        name: &str,
        modules: &[Arc<Module>],
    ) -> Result<Arc<PlayerStores>, Error> {
        let known = self.players().opened.get(name).cloned();
        let player = match known {
            Some(player) => {
                player.own().for_each(|own| own.store.refresh());
                player
            }
            None => {
                let new = Arc::new(self.places.open_player(name, self.device.as_ref(), modules)?);
                self.players().opened.entry(name.into()).or_insert(new).clone()
            }
        };
        for own in player.own().filter(|it| self.places.is_in_use(it.role)) {
            if self.is_starting.load(Ordering::Acquire) {
                own.count_start();
            } else if self.places.has_safe_start {
                own.begin_record();
            }
        }
        Ok(player)
    }

    pub fn switch_to(&self, player: Arc<PlayerStores>) {
        self.players().current = player;
    }

    pub fn player_names(&self) -> Result<Vec<String>, Error> {
        let mut names: BTreeSet<_> = self.players().opened.keys().cloned().collect();
        if let Some(home) = &self.places.user_data {
            names.extend(home.players()?);
        }
        if let Some(home) = &self.places.player_file {
            names.extend(home.players()?);
        }
        Ok(names.into_iter().filter(|name| !name.is_empty()).collect())
    }

    pub fn delete_player(&self, name: &str) -> Result<bool, Error> {
        if self.current().name == name {
            return Err(bad_player(name, "this player is playing: switch to another first"));
        }
        let known = self.players().opened.get(name).cloned();
        let mut was_there = known.is_some();
        let player =
            known.map_or_else(|| self.places.open_player(name, None, &[]).map(Arc::new), Ok)?;
        for own in player.own() {
            was_there |= own.delete()?;
        }
        self.players().opened.remove(name);
        Ok(was_there)
    }

    /// The files of the present player and of the device.
    #[cfg(feature = "watch")]
    pub fn files(&self) -> Vec<crate::files::SettingsFile> {
        self.current().stores.iter().filter_map(|it| it.store.file().cloned()).collect()
    }

    /// Reads those again.
    #[cfg(feature = "watch")]
    pub fn refresh(&self) {
        self.current().stores.iter().for_each(|it| it.store.refresh());
    }

    /// Of the device, and of every player of this launch.
    pub(super) fn all_stores(&self) -> Vec<Arc<SafeStartStore>> {
        let players = self.players();
        self.device.iter().chain(players.opened.values().flat_map(|it| it.own())).cloned().collect()
    }

    fn players(&self) -> MutexGuard<'_, Players> {
        self.players.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
