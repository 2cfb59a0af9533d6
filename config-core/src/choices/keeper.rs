//! All the stores of one configuration, and which of them keeps which setting.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::file_home::FileHome;
use super::guarded::Guarded;
use super::player::{Player, bad_player};
use super::store::{ChoiceEdit, ChoiceStore, Home};
use super::tuning::CachedTuning;
use crate::declare::{Module, Registry, SettingId, SettingInfo};
use crate::error::Error;
use crate::stack::finding::Finding;
use crate::stack::{Content, Layer, LayerId, LayerKind};
use crate::value::{ProblemKind, Value};

/// What the builder was told.
#[derive(Clone, Default)]
pub(crate) struct Places {
    pub user_data: Option<Arc<dyn Home>>,
    pub player_file: Option<FileHome>,
    pub device_file: Option<FileHome>,
    pub tuning: Option<Arc<dyn CachedTuning>>,
    pub player: String,
    pub has_safe_start: bool,
    /// An old file to take choices from, and what came of that.
    pub import: Option<crate::files::SettingsFile>,
    pub import_findings: Vec<Finding>,
}

pub(crate) struct Choices {
    places: Places,
    device: Option<Guarded>,
    /// Whether the safe start is on, and the game has not reached its mark.
    is_starting: AtomicBool,
    players: Mutex<Players>,
    tuning_warnings: OnceLock<Vec<Finding>>,
}

struct Players {
    current: Profile,
    /// All of this launch. They stay open, since their last changes may not be written yet.
    opened: BTreeMap<String, Profile>,
}

/// A player, with the store of their choices if the game has one.
#[derive(Clone)]
pub(crate) struct Profile {
    pub name: String,
    own: Option<Arc<Guarded>>,
}

impl Choices {
    /// Reads the stores, and counts the start.
    pub fn open(places: Places, modules: &[Arc<Module>]) -> Result<Self, Error> {
        let files = || places.player_file.iter().chain(&places.device_file);
        files().try_for_each(FileHome::check)?;
        if places
            .device_file
            .as_ref()
            .zip(places.player_file.as_ref())
            .is_some_and(|(a, b)| a.is_same(b))
        {
            return Err(Error::Declaration("the player and the device need a file each".into()));
        }
        let has_place =
            files().next().is_some() || places.user_data.is_some() || places.tuning.is_some();
        if places.has_safe_start && !has_place {
            return Err(Error::Declaration(format!("the safe start needs {PLACES}")));
        }
        if places.import.is_some() && files().next().is_none() && places.user_data.is_none() {
            return Err(Error::Declaration(format!("an import needs {PLACES}")));
        }
        let player = Player::new(&places.player)?;
        let current = places.open_profile(&player, modules)?;
        let device = places.device_file.as_ref().map(|file| {
            let in_file = current.own.iter().filter(|_| places.player_file.is_some());
            let in_user_data = places.user_data.iter().map(|home| home.open(&player));
            let earlier = in_file.map(|own| own.store.clone()).chain(in_user_data);
            Guarded::new(file.open_device(earlier.collect(), modules), true)
        });
        let opened = BTreeMap::from([(player.name, current.clone())]);
        let (is_starting, players) = (places.has_safe_start.into(), Players { current, opened });
        let this = Self {
            places,
            device,
            is_starting,
            players: players.into(),
            tuning_warnings: OnceLock::new(),
        };
        if this.places.has_safe_start {
            this.stores(&this.current()).for_each(Guarded::count_start);
        }
        Ok(this)
    }

    /// Fills in the layer of the cached tuning, if there is one, and counts the start for that.
    pub fn start_tuning(&self, layers: &mut [Layer]) {
        let layer = layers.iter_mut().find(|layer| layer.id.kind == LayerKind::CachedRemote);
        if let (Some(tuning), Some(layer)) = (&self.places.tuning, layer) {
            let (content, warnings) = tuning.for_load(self.places.has_safe_start);
            layer.content = content.into();
            self.tuning_warnings.get_or_init(|| warnings);
        }
    }

    /// Whether a choice for `setting` has a place.
    pub fn keeps(&self, setting: &SettingInfo) -> bool {
        let has_own = self.places.player_file.is_some() || self.places.user_data.is_some();
        setting.is_persistent() && has_own || self.is_for_device(setting)
    }

    /// Without a device's file, a `persist(device)` setting is the player's like any other.
    pub fn is_for_device(&self, setting: &SettingInfo) -> bool {
        setting.is_per_device() && self.device.is_some()
    }

    /// Whether its choice is kept where a hand edit or a second game can change it unseen.
    pub fn is_in_file(&self, setting: &SettingInfo) -> bool {
        self.places.player_file.is_some() || self.is_for_device(setting)
    }

    pub fn current(&self) -> Profile {
        self.players().current.clone()
    }

    /// The layers of the choices for `modules`, the first of which has the index `first`. Whatever
    /// else is stored is left alone: it may belong to a plugin, or to another version of the game.
    ///
    /// They show what the safe start takes back. If they are put to use, [`settle`](Self::settle)
    /// must follow.
    pub fn layers(
        &self,
        profile: &Profile,
        modules: &[Arc<Module>],
        first: usize,
    ) -> Result<Vec<Layer>, Error> {
        let mut layers = Vec::new();
        for store in self.stores(profile) {
            store.plan(modules);
            let mut choices = Vec::new();
            for (module, index) in modules.iter().zip(first..) {
                for (field, setting) in module.settings.iter().enumerate() {
                    if self.is_read_from(store, setting) {
                        let id = SettingId { module: index, field };
                        choices.extend(store.get(module, field)?.map(|choice| (id, choice)));
                    }
                }
            }
            let content = Content::Choices(choices, store.store.document()).into();
            layers.push(Layer { id: LayerId::PLAYER, name: "player".into(), content });
        }
        Ok(layers)
    }

    /// Keeps what the safe start did for [`layers`](Self::layers). It does not wait for the disk.
    pub fn settle(&self, profile: &Profile, modules: &[Arc<Module>]) {
        self.stores(profile).for_each(|store| store.settle(modules));
    }

    /// Ends the load that [`open`](Self::open) was for.
    pub fn finish_load(&self, modules: &[Arc<Module>], has_succeeded: bool) {
        let profile = self.current();
        if has_succeeded {
            self.settle(&profile, modules);
            self.flush_while_starting(&profile);
        } else {
            self.stores(&profile).for_each(Guarded::abandon);
            self.places
                .tuning
                .iter()
                .filter(|_| self.places.has_safe_start)
                .for_each(|it| it.abandon_start());
        }
    }

    /// The game may be about to crash. A failure shows in the warnings.
    pub fn flush_while_starting(&self, profile: &Profile) {
        if self.is_starting.load(Ordering::Acquire) {
            self.stores(profile).for_each(|guarded| drop(guarded.store.flush()));
        }
    }

    /// The choice that a write of this setting starts from.
    pub fn get(&self, module: &Arc<Module>, field: usize) -> Result<Option<Value>, Error> {
        let (profile, setting, mut all) = (self.current(), &module.settings[field], None);
        for store in self.stores(&profile).filter(|store| self.is_read_from(store, setting)) {
            let Some(Ok(upper)) = store.get(module, field)? else { continue };
            let lower = all.as_ref().and_then(|lower| setting.merge_rule().joining(lower));
            all = Some(match (lower, setting.merge_rule().joining(&upper)) {
                (Some(lower), Some(upper)) => {
                    let both = lower.iter().chain(upper.iter());
                    Value::Table(both.map(|(name, part)| (name.clone(), part.clone())).collect())
                }
                _ => upper,
            });
        }
        Ok(all)
    }

    /// Keeps all of them, or after an error none. It does not wait for the disk.
    pub fn edit(&self, edits: Vec<ChoiceEdit>) -> Result<(), Error> {
        let (of_device, mut of_player): (Vec<_>, Vec<_>) =
            edits.into_iter().partition(|edit| self.is_for_device(edit.setting()));
        let own = self.current().own;
        if let Some(own) = &own {
            // A choice from before the setting was the device's moves there.
            for edit in of_device.iter().filter(|edit| self.is_read_from(own, edit.setting())) {
                if own.get(&edit.module, edit.field)?.is_some() {
                    of_player.push(ChoiceEdit {
                        choice: None,
                        written: vec![Vec::new()],
                        ..edit.clone()
                    });
                }
            }
        }
        // UserData can still refuse after the check, so it comes first.
        let work = [(own.as_deref(), of_player), (self.device.as_ref(), of_device)];
        let work = work.iter().filter_map(|(store, edits)| Some(((*store)?, edits)));
        let mut work = work.filter(|(_, edits)| !edits.is_empty());
        work.clone().try_for_each(|(guarded, edits)| guarded.store.check(edits))?;
        work.try_for_each(|(guarded, edits)| guarded.edit(edits))
    }

    /// Writes every store, and gives the first error.
    pub fn flush(&self) -> Result<(), Error> {
        self.for_all(|guarded| guarded.store.flush())
    }

    pub fn mark_started(&self) -> Result<(), Error> {
        let was_starting = self.is_starting.swap(false, Ordering::AcqRel);
        let tuning = self.places.tuning.as_ref().filter(|_| was_starting);
        self.for_all(Guarded::mark_started)
            .and(tuning.map_or(Ok(()), |tuning| tuning.mark_started()))
    }

    /// The player's store has the mark, or without one the device's.
    pub fn may_import(&self) -> bool {
        self.stores(&self.current()).next().is_none_or(|guarded| guarded.store.may_import())
    }

    /// Waits for the disk. The mark goes last, so that an import which is cut short goes on at the next start.
    pub fn mark_imported(&self) -> Result<(), Error> {
        let flush = || self.for_all(|guarded| guarded.store.flush_or_begin());
        flush()?;
        self.stores(&self.current())
            .take(1)
            .try_for_each(|guarded| guarded.store.mark_imported())?;
        flush()
    }

    pub fn remarks(&self, registry: &Registry) -> Vec<Finding> {
        let mut findings = self.tuning_warnings.get().cloned().unwrap_or_default();
        findings.extend(self.places.import_findings.iter().cloned());
        findings.extend(self.stores(&self.current()).flat_map(|store| store.remarks(registry)));
        findings
    }

    /// Reads a player's choices from the disk, for a switch to them.
    pub fn open_profile(&self, name: &str, modules: &[Arc<Module>]) -> Result<Profile, Error> {
        let known = self.players().opened.get(name).cloned();
        let profile = match known {
            Some(profile) => {
                profile.own.iter().for_each(|own| own.store.refresh());
                profile
            }
            None => {
                let new = self.places.open_profile(&Player::new(name)?, modules)?;
                self.players().opened.entry(name.into()).or_insert(new).clone()
            }
        };
        if self.is_starting.load(Ordering::Acquire) {
            profile.own.iter().for_each(|own| own.count_start());
        }
        Ok(profile)
    }

    pub fn switch_to(&self, profile: Profile) {
        self.players().current = profile;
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
        let known = {
            let players = self.players();
            if players.current.name == name {
                return Err(bad_player(name, "this player is playing: switch to another first"));
            }
            players.opened.get(name).cloned()
        };
        let was_known = known.is_some();
        let profile =
            known.map_or_else(|| self.places.open_profile(&Player::new(name)?, &[]), Ok)?;
        let had_choices = profile.own.map_or(Ok(false), |own| own.store.delete())?;
        self.players().opened.remove(name);
        Ok(had_choices || was_known)
    }

    /// The player's store, and above it the device's.
    fn stores<'a>(&'a self, profile: &'a Profile) -> impl Iterator<Item = &'a Guarded> {
        profile.own.as_deref().into_iter().chain(&self.device)
    }

    /// A device's setting counts in the player's file too, where somebody may have typed it. What
    /// `UserData` has of it serves only through the device's store, while that has no file.
    fn is_read_from(&self, store: &Guarded, setting: &SettingInfo) -> bool {
        if self.device.as_ref().is_some_and(|device| std::ptr::eq(device, store)) {
            return setting.is_per_device();
        }
        setting.is_persistent()
            && (self.places.player_file.is_some() || !self.is_for_device(setting))
    }

    fn for_all(&self, action: impl Fn(&Guarded) -> Result<(), Error>) -> Result<(), Error> {
        let opened: Vec<_> =
            self.players().opened.values().filter_map(|it| it.own.clone()).collect();
        let stores = self.device.iter().chain(opened.iter().map(|own| &**own));
        stores.map(action).fold(Ok(()), Result::and)
    }

    fn players(&self) -> MutexGuard<'_, Players> {
        self.players.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

const PLACES: &str = "a place for choices: give the builder `player_file` or `user_data`";

impl Places {
    /// Whether `path` is the file of the device or of any player.
    #[cfg(feature = "cli")]
    pub fn has_file(&self, path: &std::path::Path) -> bool {
        self.player_file.iter().chain(&self.device_file).any(|home| home.has_file(path))
    }

    fn open_profile(&self, player: &Player, modules: &[Arc<Module>]) -> Result<Profile, Error> {
        let mut store: Option<Arc<dyn ChoiceStore>> =
            self.user_data.as_ref().map(|it| it.open(player));
        if let Some(file) = &self.player_file {
            store = Some(file.open_player(player, self.device_file.as_ref(), store, modules));
        }
        if store.is_none() && !player.name.is_empty() {
            let reason = format!("needs, as a player, {PLACES}");
            return Err(Error::not_writable(&player.name, ProblemKind::NoStore, &reason));
        }
        let own = store.map(|store| Arc::new(Guarded::new(store, false)));
        Ok(Profile { name: player.name.clone(), own })
    }
}
