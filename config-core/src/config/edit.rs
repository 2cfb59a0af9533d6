//! A menu's changes, which are private until they are previewed, and stored only when applied.

use std::fmt;
use std::sync::Arc;

use arc_swap::ArcSwap;
use serde::de::DeserializeOwned;

use super::commit::Commit;
use super::published::read_part;
use super::sketch::Sketch;
use super::state::Config;
use super::transaction::{Target, input_for};
use super::write::{Action, Write};
use crate::declare::{Address, Checked, SettingId, Settings, Tier};
use crate::error::Error;
use crate::stack::written::{Input, tree_in};
use crate::stack::{LayerId, LayerKind, Patch, View};
use crate::value::diff::common_path;
use crate::value::{Path, ProblemKind};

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
    pub(super) config: Config,
    /// Of its preview.
    layer: LayerId,
    writes: Vec<Write>,
    /// Who was playing at the first of them.
    player: String,
    /// Counts the changes to `writes`.
    turns: u64,
    sketch: ArcSwap<Sketch>,
    is_previewed: bool,
}

impl Config {
    /// Starts an edit that has no changes.
    pub fn edit(&self) -> Edit {
        let layer = LayerId { owner: self.new_owner(), ..LayerId::new(LayerKind::Temporary, 0) };
        let (writes, player, sketch) = Default::default();
        Edit { config: self.clone(), layer, writes, player, turns: 0, sketch, is_previewed: false }
    }
}

impl Edit {
    /// Changes a setting or a part of one, by its key or its handle. Choosing a preset drops the
    /// earlier changes to its keys. Setting a value back to what it was drops that change.
    ///
    /// # Errors
    /// If the value is not valid by itself, or the setting is forced or could never take it. The
    /// edit is then as it was.
    pub fn set<V>(&mut self, target: impl Target<V>, value: V) -> Result<(), Error> {
        let (id, path, input) = input_for(target, &self.config, value)?;
        self.add(vec![self.setting_to(id, path, input)])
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
        let module = self.config.published().module_of::<T>(None)?;
        let ids = (0..T::__DECLARATION.fields.len()).map(|field| SettingId { module, field });
        let before: Vec<Checked> = ids.clone().map(|id| self.value(id)).collect();
        let mut values = T::__from_values(&before.iter().map(|it| &*it.typed).collect::<Vec<_>>());
        change(&mut values);
        let mut writes = Vec::new();
        for ((id, before), after) in ids.zip(before).zip(values.__values()) {
            let codec = self.config.published().setting(id).codec;
            if !(codec.equal)(&*before.typed, after) {
                let input = Input::Changes { before, after: (codec.erase_clone)(after) };
                writes.push(self.setting_to(id, Path::new(), input));
            }
        }
        self.add(writes)
    }

    /// As [`Config::reset`]: of a setting, a part or a whole section.
    ///
    /// # Errors
    /// Also for a field of a struct that only the player gave, since it has nothing to go back to.
    pub fn reset(&mut self, key: &str) -> Result<(), Error> {
        let resets = self.config.resets(key)?;
        for Write { id, path, .. } in resets.iter().filter(|reset| !reset.path.is_empty()) {
            let setting = self.config.published().setting(*id);
            let beneath = tree_in(setting, &self.patches(*id), View::NOW.below(LayerId::PLAYER));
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
        let Address { id, path, .. } = self.config.address(key)?;
        let mut writes = self.writes.clone();
        writes.retain(|write| write.id != id || !write.path.starts_with(&path));
        self.keep(self.sketch_of(&writes, &[])?, writes);
        Ok(())
    }

    /// The value at `key` with the changes. For a readonly setting, that is its value after a restart.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T, Error> {
        let address = self.config.address(key)?;
        let setting = self.config.published().setting(address.id);
        read_part(setting, &setting.tree(&self.value(address.id)), &address.path)
    }

    /// As [`Config::preset`], with the changes.
    pub fn preset(&self, key: &str) -> Result<Option<String>, Error> {
        let choice = self.config.preset_id(key)?;
        Ok(self.config.preset_name(choice, &self.config.presets(), |id| self.patches(id)))
    }

    /// Whether it has no changes.
    pub fn is_empty(&self) -> bool {
        self.writes.is_empty()
    }

    /// Whether it changes a live setting that has `confirm`, so that a menu should
    /// [`try_for`](Self::try_for) a while in place of applying.
    pub fn needs_confirmation(&self) -> bool {
        self.sketch().settings.iter().any(|(id, it)| {
            let setting = self.config.published().setting(*id);
            let is_tried = setting.needs_confirmation() && setting.tier() == Tier::ReadWrite;
            is_tried && it.changes(&[])
        })
    }

    /// Puts the changes so far in force, and stores nothing. Readonly settings are not previewed.
    ///
    /// # Errors
    /// If the changes could not be applied, as when they break a rule across fields. An earlier
    /// preview then stays.
    pub fn preview(&mut self) -> Result<(), Error> {
        self.commit()?.rehearse()?;
        let sketch = self.config.sketch(self.layer, self.writes.clone())?;
        let (published, presets) = (self.config.published(), self.config.presets());
        let is_written = |id| self.writes.iter().any(|write| write.id == id);
        let mut commit = self.config.begin()?;
        commit.remove_preview(self.layer);
        for (id, it) in sketch.settings {
            let setting = published.setting(id);
            // A previewed choice brings its table along above all else, so its keys are given whole.
            let has_new_preset = presets.choice_of(id).is_some_and(is_written);
            let is_forced = it.patches.iter().any(|patch| patch.source.layer.is_forced());
            let input = match setting.tier() {
                Tier::ReadWrite if setting.missing_feature().is_some() => continue,
                Tier::ReadWrite if has_new_preset && !is_forced => Input::Typed(it.after.typed),
                Tier::ReadWrite if !setting.are_equal(&it.before, &it.after) => {
                    Input::Changes { before: it.before, after: it.after.typed }
                }
                _ => continue,
            };
            commit.write(Write {
                id,
                path: Path::new(),
                action: Action::Preview(self.layer, input),
            })?;
        }
        commit.finish()?;
        self.is_previewed = true;
        Ok(())
    }

    /// Makes the changes, in one commit, as `set` and `set_on_restart` would. The edit is then empty.
    ///
    /// # Errors
    /// If any of them fails, none is made, and the edit keeps them all. A choice fails if the game
    /// has [switched](Config::switch_player) to another player since.
    pub fn apply(&mut self) -> Result<(), Error> {
        self.commit()?.finish()?;
        self.is_previewed = false;
        self.cancel();
        Ok(())
    }

    /// Drops the changes and their preview, as dropping the edit does.
    pub fn cancel(&mut self) {
        if std::mem::take(&mut self.is_previewed) {
            self.config.release(self.layer);
        }
        (self.writes, self.sketch) = Default::default();
        self.turns += 1;
    }

    /// Differs for any other edit of its configuration, and after any change to this one.
    pub(super) fn state(&self) -> (u32, u64) {
        (self.layer.owner, self.turns)
    }

    /// The value of a setting with the changes.
    pub(super) fn value(&self, id: SettingId) -> Checked {
        if let Some(sketched) = self.sketch().settings.get(&id) {
            return sketched.after.clone();
        }
        let (stack, running) = self.config.module_state(id.module);
        let current = &running.values[id.field];
        stack.pending(id.field, current).unwrap_or_else(|| current.value.clone())
    }

    pub(super) fn patches(&self, id: SettingId) -> Vec<Patch> {
        match self.sketch().settings.get(&id) {
            Some(sketched) => sketched.patches.clone(),
            None => self.config.patches(id),
        }
    }

    /// Follows other writers. If the changes no longer stand, as when the struct that they reach
    /// into has become `None`, it stays as it was; `preview` and `apply` then say why.
    pub(super) fn sketch(&self) -> Arc<Sketch> {
        let (old, revision) = (self.sketch.load_full(), self.config.revision());
        if self.writes.is_empty() || old.revision == revision {
            return old;
        }
        let fresh = self.sketch_of(&self.writes, &[]);
        let fresh = Arc::new(fresh.unwrap_or_else(|_| Sketch { revision, ..Sketch::clone(&old) }));
        self.sketch.store(fresh.clone());
        fresh
    }

    fn setting_to(&self, id: SettingId, path: Path, input: Input) -> Write {
        Write { id, path, action: Action::lasting(self.config.published().setting(id), input) }
    }

    fn add(&mut self, mut new: Vec<Write>) -> Result<(), Error> {
        let covers = |new: &Write, old: &Write| new.id == old.id && old.path.starts_with(&new.path);
        let is_preset = |write: &Write| self.config.published().setting(write.id).is_preset();
        let mut kept = self.writes.clone();
        let choices = new.iter().filter(|write| is_preset(write) && write.action.gives_value());
        let resets: Vec<_> = choices.flat_map(|it| self.config.tweak_resets(it.id)).collect();
        for reset in resets {
            kept.retain(|old| !covers(&reset, old));
            // A write of a whole struct stays, less the preset's parts of it.
            if kept.iter().any(|old| covers(old, &reset)) {
                kept.push(reset);
            }
        }
        // A slider that is dragged leaves one write, and not one for each frame.
        let count = kept.len();
        for write in new.iter().filter(|write| write.action.replaces_all_at_its_path()) {
            kept.retain(|old| !covers(write, old));
        }
        let mut sketch = self.sketch_of(&kept, &new)?;

        // One that is dragged back leaves none, or the old value would be stored as a choice. But a
        // preset or a whole struct in the edit may have moved the value too.
        let is_moved_back = |write: &Write| {
            let has_a_say = |other: &Write| is_preset(other) || covers(other, write);
            let is_as_it_was =
                sketch.settings.get(&write.id).is_some_and(|it| !it.changes(&write.path));
            write.action.gives_value()
                && is_as_it_was
                && !is_preset(write)
                && !kept.iter().any(has_a_say)
        };
        if kept.len() < count && new.iter().all(is_moved_back) {
            new.clear();
            sketch = self.sketch_of(&kept, &new)?;
        }
        kept.extend(new);
        self.keep(sketch, kept);
        Ok(())
    }

    fn keep(&mut self, sketch: Sketch, writes: Vec<Write>) {
        if self.writes.is_empty() {
            self.player = self.config.player();
        }
        (self.sketch, self.writes) = (ArcSwap::from_pointee(sketch), writes);
        self.turns += 1;
    }

    /// An old write whose key has been forced since waits, so that the other rows still work.
    fn sketch_of(&self, old: &[Write], new: &[Write]) -> Result<Sketch, Error> {
        let is_free = |Write { id, path, action }: &&Write| {
            let (stack, _) = self.config.module_state(id.module);
            let setting = &stack.module.settings[id.field];
            action.permit_beside(setting, path, &stack.fields[id.field]).is_ok()
        };
        self.config.sketch(self.layer, old.iter().filter(is_free).chain(new).cloned().collect())
    }

    fn commit(&self) -> Result<Commit<'_>, Error> {
        let mut commit = self.config.begin()?;
        self.check_player()?;
        commit.remove_preview(self.layer);
        commit.write_all(self.writes.clone())?;
        Ok(commit)
    }

    /// What one player picked must not become the next one's choice.
    fn check_player(&self) -> Result<(), Error> {
        let (published, choices) = (self.config.published(), &self.config.inner.choices);
        let mut settings = self.writes.iter().map(|write| published.setting(write.id));
        match settings.find(|setting| setting.is_persistent() && !choices.is_for_device(setting)) {
            Some(setting) if self.config.player() != self.player => {
                let reason = "was changed for another player: cancel the edit, or switch back";
                Err(Error::not_writable(setting.key(), ProblemKind::PlayerSwitched, reason))
            }
            _ => Ok(()),
        }
    }
}

impl Drop for Edit {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl fmt::Debug for Edit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let keys = self.writes.iter().map(|it| self.config.published().setting(it.id).key());
        f.debug_tuple("Edit").field(&keys.collect::<Vec<_>>()).finish()
    }
}
