//! A menu's changes, which are private until they are previewed, and stored only when applied.

mod changes;
mod preview;
pub(super) mod trial;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::de::DeserializeOwned;

use self::changes::EditChanges;
use super::commit::Commit;
use super::commit::target::{ResetTarget, Target, input_for, key_of};
use super::commit::write::{Action, Write};
use super::menu;
use super::overlay::Overlay;
use super::read::published::read_part;
use super::state::Config;
use crate::Error;
use crate::declare::{Checked, SettingId, Settings, Tier};
use crate::registry::Address;
use crate::stack::written::Input;
use crate::stack::{LayerId, Patch, Patches, View};
use crate::value::diff::common_path;
use crate::value::merge::{REPLACE, replacing};
use crate::value::{Path, ProblemKind, Text};

/// Changes that are applied together or not at all, from [`Config::edit`]. Dropping it cancels them.
///
/// It takes readonly settings too, as choices for the next start. Several can be open at once.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// # let config = Config::builder().module::<View>().load()?;
/// let mut edit = config.edit();
/// edit.set("view.zoom", 2.0)?;
/// assert_eq!((edit.get::<f32>("view.zoom")?, config.get::<f32>("view.zoom")?), (2.0, 1.0));
/// edit.preview()?; // live, and stored nowhere
/// edit.apply()?;
/// # Ok::<(), config_core::Error>(())
/// ```
#[must_use = "dropping an edit cancels it"]
pub struct Edit {
    /// What its last `preview` has put in force.
    overlay: Overlay,
    is_previewed: bool,
    changes: Mutex<EditChanges>,
    /// The changes that need no confirming, handed back by this edit's trials when they reverted.
    pub(super) returned: Arc<Mutex<Vec<EditChanges>>>,
}

impl Config {
    /// Starts an edit that has no changes.
    pub fn edit(&self) -> Edit {
        let (changes, returned) = Default::default();
        Edit { overlay: Overlay::new(self), is_previewed: false, changes, returned }
    }
}

impl Edit {
    /// Changes a setting or a part of one, by its key or its handle. Choosing a preset drops the
    /// earlier changes to its keys. Setting a value back to what it was drops that change.
    ///
    /// A key takes what a [row's](crate::menu::Row) control gives too: seconds for a `Duration`, `#rrggbb` for a colour,
    /// and a variant's name. Such a variant gets the default's data if that is of this variant, or else the least valid data.
    ///
    /// # Errors
    /// If the value is not valid by itself, or the setting is forced or could never take it. The
    /// edit is then as it was.
    pub fn set<V>(&mut self, target: impl Target<V>, value: V) -> Result<(), Error> {
        let (id, path, input) = input_for(target, self.config(), value)?;
        let input = self.spelled_out(id, &path, input);
        self.add(vec![self.setting_to(id, path, input)])
    }

    /// A whole module with the changes. Its readonly settings have their values after a restart.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
    /// # let config = Config::builder().module::<View>().load()?;
    /// let (view, mut edit) = (config.api::<View>()?, config.edit());
    /// edit.set(&view.zoom, 2.0)?;
    /// assert_eq!(edit.snapshot::<View>()?.zoom, 2.0);
    /// edit.reset(&view.zoom)?;
    /// assert_eq!(edit.snapshot::<View>()?.zoom, 1.0);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn snapshot<T: Settings>(&self) -> Result<T, Error> {
        Ok(built(&self.module_values(self.config().published().module_of::<T>(None)?)))
    }

    /// As [`snapshot`](Self::snapshot), for a module that is mounted at `section`.
    pub fn snapshot_at<T: Settings>(&self, section: &str) -> Result<T, Error> {
        Ok(built(&self.module_values(self.config().published().module_of::<T>(Some(section))?)))
    }

    /// Changes the fields of a module that `change` alters, and of those only the altered parts.
    /// To choose the same preset afresh, which alters nothing here, use [`set`](Self::set).
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
    /// # let config = Config::builder().module::<View>().load()?;
    /// let mut edit = config.edit();
    /// edit.update(|view: &mut View| view.zoom *= 2.0)?;
    /// assert_eq!(edit.get::<f32>("view.zoom")?, 2.0);
    /// edit.discard("view.zoom")?;
    /// assert!(edit.is_empty());
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn update<T: Settings>(&mut self, change: impl FnOnce(&mut T)) -> Result<(), Error> {
        let module = self.config().published().module_of::<T>(None)?;
        let ids = (0..T::__DECLARATION.fields.len()).map(|field| SettingId { module, field });
        let before = self.module_values(module);
        let mut values = built::<T>(&before);
        change(&mut values);
        let mut writes = Vec::new();
        for ((id, before), after) in ids.zip(before).zip(values.__values()) {
            let codec = self.config().published().setting(id).codec;
            if !(codec.equal)(&*before.typed, after) {
                let input = Input::Changes { before, after: (codec.erase_clone)(after) };
                writes.push(self.setting_to(id, Path::new(), input));
            }
        }
        self.add(writes)
    }

    /// As [`Config::reset`]: of a setting, a part or a whole section. It takes a key or a handle.
    ///
    /// # Errors
    /// Also for a field of a struct that only the player gave, since it has nothing to go back to.
    pub fn reset(&mut self, target: &(impl ResetTarget + ?Sized)) -> Result<(), Error> {
        let key = &key_of(target, self.config())?;
        let resets = self.config().resets(key)?;
        for Write { id, path, .. } in resets.iter().filter(|reset| !reset.path.is_empty()) {
            let setting = self.config().published().setting(*id);
            let is_beneath = |patch: &Patch| {
                patch.source.layer.policy().order <= LayerId::PLAYER.policy().order
                    && !patch.is_stored()
            };
            let beneath = self.patches(*id).only(is_beneath).tree(setting, View::NOW);
            let common =
                common_path(&setting.shape, &setting.tree(&self.value(*id)), &beneath, path);
            if common.len() < path.len() {
                let reason = format!("has no default: reset all of `{}`", setting.key_at(common));
                return Err(Error::not_writable(key, ProblemKind::NoSuchPart, &reason));
            }
        }
        self.add(resets)
    }

    /// Drops the changes to a setting, or those made to a part of it by that part's key. That is
    /// the way on when a changed key has been forced since, and `apply` refuses it.
    pub fn discard(&mut self, key: &str) -> Result<(), Error> {
        let Address { id, path, .. } = self.config().address(key)?;
        self.changes().discard(&self.overlay, id, &path)
    }

    /// The value at `key` with the changes. For a readonly setting, that is its value after a restart.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T, Error> {
        let address = self.config().address(key)?;
        let setting = self.config().published().setting(address.id);
        read_part(setting, &self.value(address.id), &address.path)
    }

    /// As [`Config::preset`], with the changes.
    pub fn preset(&self, key: &str) -> Result<Option<String>, Error> {
        let choice = self.config().preset_id(key)?;
        Ok(self.config().preset_name(choice, &self.config().presets(), |id| self.patches(id)))
    }

    /// Whether it has no changes.
    pub fn is_empty(&self) -> bool {
        self.changes().is_empty()
    }

    /// Whether it changes a live setting that has `confirm`, so that a menu must
    /// [`try_for`](Self::try_for) a while in place of applying.
    pub fn needs_confirmation(&self) -> bool {
        self.changes().to_confirm(self.config()).next().is_some()
    }

    /// Puts the changes so far in force, and stores nothing. Readonly settings are not previewed.
    ///
    /// # Errors
    /// If the changes could not be applied, as when they break a rule across fields. An earlier
    /// preview then stays.
    pub fn preview(&mut self) -> Result<(), Error> {
        self.commit()?.rehearse()?;
        let (published, presets, changes) =
            (self.config().published(), self.config().presets(), self.changes());
        let mut values = Vec::new();
        for (id, it) in &changes.previews {
            let setting = published.setting(*id);
            // A previewed preset puts its table in the overlay, above the player's choices and writes. So
            // each of its settings is previewed whole, or the table would hide values that `apply` keeps.
            let has_new_preset =
                presets.choice_of(*id).is_some_and(|choice| changes.has_write_to(choice));
            let is_forced = it.patches.iter().any(|patch| patch.source.layer.is_forced());
            let (before, after) = (it.before.clone(), it.after.typed.clone());
            let input = match setting.tier() {
                Tier::ReadWrite if setting.missing_feature().is_some() => continue,
                Tier::ReadWrite if has_new_preset && !is_forced => Input::Typed(after),
                Tier::ReadWrite if !setting.are_equal(&it.before, &it.after) => {
                    Input::Changes { before, after }
                }
                _ => continue,
            };
            values.push((*id, input));
        }
        drop(changes);
        self.overlay.show_only(values)?;
        self.is_previewed = true;
        Ok(())
    }

    /// Makes the changes, in one commit, as `set` and `set_on_restart` would. The edit is then empty.
    ///
    /// # Errors
    /// If any of them fails, none is made, and the edit keeps them all. A choice fails if the game
    /// has [switched](Config::switch_player) to another player since. And while it
    /// [needs confirmation](Self::needs_confirmation), only a [trial](Self::try_for) can apply it.
    pub fn apply(&mut self) -> Result<(), Error> {
        if let Some(id) = self.changes().to_confirm(self.config()).next() {
            let (key, reason) = (
                self.config().published().setting(id).key(),
                "must be confirmed: call `try_for` in place of `apply`",
            );
            return Err(Error::not_writable(key, ProblemKind::NeedsConfirmation, reason));
        }
        self.apply_confirmed()
    }

    /// Drops the changes and their preview, as dropping the edit does.
    pub fn cancel(&mut self) {
        if std::mem::take(&mut self.is_previewed) {
            self.overlay.release();
        }
        // A trial that is running then has nowhere to hand its changes back to.
        self.returned = Arc::default();
        self.changes.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }

    pub(super) fn apply_confirmed(&mut self) -> Result<(), Error> {
        self.commit()?.finish()?;
        self.is_previewed = false;
        self.changes.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
        Ok(())
    }

    pub(super) fn config(&self) -> &Config {
        &self.overlay.config
    }

    /// Identifies this edit and its changes so far. It differs between the edits of one configuration, and
    /// after every change to this edit.
    pub(super) fn state(&self) -> (u32, u64) {
        (self.overlay.layer.owner, self.changes().turns)
    }

    /// Its changes, brought up to date with other writers and with its trials.
    pub(super) fn changes(&self) -> MutexGuard<'_, EditChanges> {
        let mut changes = self.changes.lock().unwrap_or_else(PoisonError::into_inner);
        let returned =
            std::mem::take(&mut *self.returned.lock().unwrap_or_else(PoisonError::into_inner));
        returned.into_iter().rev().for_each(|earlier| changes.take_in(earlier));
        changes.refresh(&self.overlay);
        changes
    }

    /// The value of a setting with the changes.
    pub(super) fn value(&self, id: SettingId) -> Checked {
        if let Some(preview) = self.changes().previews.get(&id) {
            return preview.after.clone();
        }
        let (stack, running) = self.config().module_state(id.module);
        let current = &running.values[id.field];
        stack.pending(id.field, current).unwrap_or_else(|| current.value.clone())
    }

    pub(super) fn module_values(&self, module: usize) -> Vec<Checked> {
        let fields = 0..self.config().published().module(module).module.settings.len();
        fields.map(|field| self.value(SettingId { module, field })).collect()
    }

    /// Gives each key exactly its value, all in one step. `null` removes a map's entry.
    pub(super) fn set_together(
        &mut self,
        values: impl Iterator<Item = (String, serde_json::Value)>,
    ) -> Result<(), Error> {
        let write = |(key, value): (String, serde_json::Value)| {
            let exact = if value.is_object() { serde_json::json!({REPLACE: value}) } else { value };
            let (id, path, input) = input_for(&key, self.config(), exact)?;
            Ok(self.setting_to(id, path, input))
        };
        let writes = values.map(write).collect::<Result<_, Error>>()?;
        self.add(writes)
    }

    fn spelled_out(&self, id: SettingId, path: &[Text], input: Input) -> Input {
        let Input::Tree(given) = &input else { return input };
        let setting = self.config().published().setting(id);
        let values =
            || [setting.tree(&self.value(id)), menu::after_reset(setting, &self.patches(id))];
        match menu::spelled_out(self.config(), (id, path), given, values) {
            Some(value) if value.is_scalar() => Input::Tree(value),
            Some(value) => Input::Tree(replacing(value)),
            None => input,
        }
    }

    pub(super) fn patches(&self, id: SettingId) -> Patches {
        let previewed = self.changes().previews.get(&id).map(|preview| preview.patches.clone());
        previewed.unwrap_or_else(|| self.config().patches(id))
    }

    fn setting_to(&self, id: SettingId, path: Path, input: Input) -> Write {
        Write { id, path, action: Action::lasting(self.config().published().setting(id), input) }
    }

    fn add(&mut self, new: Vec<Write>) -> Result<(), Error> {
        self.changes().add(&self.overlay, new)
    }

    fn commit(&self) -> Result<Commit<'_>, Error> {
        let (writes, player) = {
            let changes = self.changes();
            (changes.writes().cloned().collect::<Vec<_>>(), changes.player.clone())
        };
        let mut commit = self.overlay.begin_without_it()?;
        // What one player picked must not become the next one's choice.
        let (config, choices) = (self.config(), self.config().choices());
        let mut settings = writes.iter().map(|write| config.published().setting(write.id));
        if let Some(setting) = settings.find(|it| it.is_persistent() && !choices.is_for_device(it))
            && config.player() != player
        {
            let reason = "was changed for another player: cancel the edit, or switch back";
            return Err(Error::not_writable(setting.key(), ProblemKind::PlayerSwitched, reason));
        }
        commit.write_all(writes)?;
        Ok(commit)
    }
}

fn built<T: Settings>(values: &[Checked]) -> T {
    T::__from_values(&values.iter().map(|it| &*it.typed).collect::<Vec<_>>())
}

impl Drop for Edit {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let changes = self.changes();
        let keys = changes.writes().map(|it| self.config().published().setting(it.id).key());
        f.debug_tuple("Edit").field(&keys.collect::<Vec<_>>()).finish()
    }
}
