//! Setting and resetting a value in the edited table, and what a row says about that table.

use std::sync::Arc;

use super::viewpoint::Table;
use super::{Change, Draft, Resolved};
use crate::Error;
use crate::config::commit::write::{Action, Write};
use crate::config::menu;
use crate::config::overlay::{Overlay, record};
use crate::declare::{SettingId, SettingInfo};
use crate::files::TextFile;
use crate::registry::Address;
use crate::stack::record::Recording;
use crate::stack::written::Input;
use crate::stack::{
    LayerId, LayerKind, Origin, Patch, PatchContent, Patches, PresetRole, Source, View,
};
use crate::value::diff::{changed_paths, common_path, part_names, rebase};
use crate::value::{Path, ProblemKind, Text, Value, ValueError};

impl Draft {
    /// Sets a setting or a part, even of a readonly one. `null` removes a map's entry, and the other forms that a menu's
    /// controls give are taken too. `seen` is the value that the editor's page showed. If it is out of date, only the
    /// difference from `seen` to `value` is applied, so that a stale page does not undo somebody else's change.
    pub fn set(&mut self, key: &str, value: Value, seen: Option<Value>) -> Result<(), Error> {
        self.follow()?;
        let config = self.unsaved.config.clone();
        let Address { id, path, .. } = config.address(key)?;
        let setting = config.published().setting(id).clone();
        let (before, beneath) =
            (self.unsaved.value(&setting), self.beneath(id).tree(&setting, View::NEXT_START));
        if value.is_null()
            && beneath.at(&path).is_some_and(Value::is_null)
            && self.decider(key).is_none()
        {
            return self.reset(key);
        }
        let spelled = menu::spelled_out(&config, (id, &path), &value, || [before.clone(), beneath]);
        let value = match (spelled.unwrap_or(value), seen, before.at(&path)) {
            (value, Some(seen), Some(present)) if seen != *present && !value.is_scalar() => {
                rebase(setting.shape.at(Some(&before), &path), &seen, &value, present)
            }
            (value, ..) => value,
        };
        let is_entry =
            path.split_last().is_some_and(|(_, map)| setting.shape.at(Some(&before), map).is_map());
        let mut whole = before.clone();
        whole.put(&path, Some(value).filter(|value| !(is_entry && value.is_null())));
        self.set_whole(key, id, whole)
    }

    /// Makes the edited table give what it must for the setting to load as `whole`. `key` is for the error.
    fn set_whole(&mut self, key: &str, id: SettingId, whole: Value) -> Result<(), Error> {
        let config = self.unsaved.config.clone();
        let setting = config.published().setting(id).clone();
        let before = self.unsaved.value(&setting);
        // A write checks the value, and says which parts it changes.
        let overlay = Overlay::new(&config);
        let action =
            Action::Tune { layer: overlay.layer, input: Input::Tree(whole), takes_readonly: true };
        config.write([Write { id, path: Path::new(), action }])?;
        let tuned = overlay.settings().pop();
        overlay.release();
        let Some((Some(after), tuned)) =
            tuned.map(|it| it.after().map(|after| (after, it))).transpose()?
        else {
            return Ok(());
        };
        let wanted = setting.tree(&after);
        if let Some((changes, without)) = self.without_change(id, &setting, &wanted) {
            self.take(changes, without);
            return Ok(());
        }
        let (changes, result) =
            self.recorded(id, |recording| record::add_tuned(recording, &tuned, &after))?;
        let loaded = result.value(&setting);
        if changed_paths(&setting.shape, &before, &wanted)
            .iter()
            .any(|part| loaded.at(part) != wanted.at(part))
        {
            let decider =
                self.decider_in(&result, id).map_or("another layer".into(), |it| it.to_string());
            return Err(Error::not_writable(
                key,
                ProblemKind::WouldBeLost,
                &format!("is decided by {decider}"),
            ));
        }
        self.take(changes, result);
        Ok(())
    }

    /// Takes a setting or a part out of the edited table.
    pub fn reset(&mut self, key: &str) -> Result<(), Error> {
        self.follow()?;
        let Address { id, path, .. } = self.game.address(key)?;
        let setting = self.game.published().setting(id).clone();
        let beneath = self.beneath(id).tree(&setting, View::NEXT_START);
        let common = common_path(&setting.shape, &self.unsaved.value(&setting), &beneath, &path);
        if common.len() < path.len() {
            let reason = format!("has no default: reset all of `{}`", setting.key_at(common));
            return Err(Error::not_writable(key, ProblemKind::NoSuchPart, &reason));
        }
        let (changes, result) = self.recorded(id, |recording| recording.forget(&path))?;
        self.take(changes, result);
        Ok(())
    }

    /// Drops a setting's unsaved change in the edited table.
    pub fn undo(&mut self, key: &str) -> Result<(), Error> {
        let changes = self.other_changes(self.game.address(key)?.id);
        let result = self.resolve(&changes, &self.viewpoint)?;
        self.take(changes, result);
        Ok(())
    }

    pub fn is_unsaved(&self, key: &str) -> bool {
        self.game
            .address(key)
            .is_ok_and(|address| self.changes.iter().any(|it| self.is_of(it, address.id)))
    }

    /// The parts of a setting that the edited table gives.
    pub fn given_parts(&self, setting: &SettingInfo) -> Result<Vec<Path>, Error> {
        let keys = self.keys(self.game.address(setting.key())?.id);
        let held = keys.iter().find_map(|key| self.unsaved.root.at(key));
        let parts = |held: &Value| {
            Patch::whole(self.source(), PatchContent::Value(held.clone())).parts(setting)
        };
        Ok(held.map_or(Vec::new(), parts))
    }

    /// Whether `key` is a preset, and a file gives one of the chosen table's settings a value of its own.
    pub fn is_custom(&self, key: &str) -> bool {
        let config = &self.unsaved.config;
        let is_overruled = |member| {
            let patches = config.patches(member);
            let mut from_table = patches
                .iter()
                .filter(|patch| View::NOW.sees(patch))
                .skip_while(|it| it.source.preset.is_none());
            from_table.any(|patch| patch.source.preset.is_none())
        };
        config.preset_id(key).is_ok_and(|id| config.presets().members_of(id).any(is_overruled))
    }

    /// What wins over the edited table for this setting. For a preset's table, it is where that was chosen.
    pub fn decider(&self, key: &str) -> Option<Origin> {
        self.decider_in(&self.unsaved, self.game.address(key).ok()?.id)
    }

    fn decider_in(&self, resolved: &Resolved, id: SettingId) -> Option<Origin> {
        let patches = resolved.config.patches(id);
        let is_of_preset = self.viewpoint.is_of_preset();
        // A preset's table is shown on top of the files, but their own values win over it where a file picks it.
        let counts = |patch: &&Patch| {
            View::NOW.sees(patch) && !(is_of_preset && patch.source.preset.is_some())
        };
        let highest = patches.iter().rfind(counts)?;
        let origin = match &highest.source.preset {
            Some(PresetRole::Chosen { by, .. }) => by,
            _ => &highest.source.origin,
        };
        let (layer, edited) = (highest.source.layer, self.basis.layer);
        let is_above = match &self.viewpoint.table {
            Table::Preset(..) => layer.kind != LayerKind::Override,
            _ if layer != edited => layer.rank() > edited.rank(),
            Table::Top => origin.tag().is_some(),
            Table::When(tag) => {
                let is_own = |patch: &Patch| {
                    patch.source.layer == edited && patch.source.origin.tag() == Some(tag)
                };
                origin.tag() != Some(tag) && patches.iter().any(is_own)
            }
        };
        is_above.then(|| origin.clone())
    }

    /// Going back to the value that the file has leaves nothing to save, unless the file's value is bad.
    fn without_change(
        &self,
        id: SettingId,
        setting: &SettingInfo,
        wanted: &Value,
    ) -> Option<(Vec<Change>, Resolved)> {
        let changes =
            Some(self.other_changes(id)).filter(|others| others.len() < self.changes.len())?;
        let without = self.resolve(&changes, &self.viewpoint).ok()?;
        // In a section or a preset's table, a value counts even if the layers beneath agree with it.
        let is_needless = self.viewpoint.table == Table::Top && without.value(setting) == *wanted;
        (is_needless && !without.has_error_in(setting.key())).then_some((changes, without))
    }

    /// All the changes once `change` has been made to what the edited table holds for a setting, and what they come to.
    fn recorded(
        &self,
        id: SettingId,
        change: impl FnOnce(&mut Recording) -> Result<(), ValueError>,
    ) -> Result<(Vec<Change>, Resolved), Error> {
        let (module, table) = (&self.modules()[id.module], self.viewpoint.table.path());
        let upgraded =
            |mut file: TextFile| file.make_current(module, &self.basis.registry).map(|()| file);
        let (saved, mut file) = (upgraded(self.text(&[])?)?, upgraded(self.text(&self.changes)?)?);
        let keys = self.keys(id);
        record::record(
            &mut file,
            &keys,
            &module.settings[id.field],
            self.beneath(id),
            self.source(),
            change,
        )?;

        let (mut parts, mut changes) = (Vec::new(), self.other_changes(id));
        keys.into_iter().for_each(|key| {
            add_differences(saved.root.at(&key), file.root.at(&key), key, &mut parts)
        });
        if !parts.is_empty() {
            changes.push(Change { id, table, parts });
        }
        let result = self.resolve(&changes, &self.viewpoint)?;
        result.refuse_errors_beyond(&self.unsaved)?;
        Ok((changes, result))
    }

    /// The patches that the edited table goes on top of.
    fn beneath(&self, id: SettingId) -> Patches {
        let (edited, table) = (self.basis.layer, &self.viewpoint.table);
        self.unsaved.config.patches(id).only(|patch| {
            let Source { layer, origin, preset, .. } = &*patch.source;
            let is_own_or_above = match (table, origin) {
                (Table::Preset(key, _), Origin::Preset { key: of, .. }) => **of == **key,
                (Table::Preset(..), _) => false,
                _ => {
                    *layer == edited
                        && preset.is_none()
                        && (*table == Table::Top || origin.tag() == table.tag())
                }
            };
            View::NEXT_START.up_to(edited).sees(patch) && !is_own_or_above
        })
    }

    /// Where the edited table may have a setting: under its key, and its former ones.
    fn keys(&self, id: SettingId) -> Vec<Path> {
        let (module, table) = (&self.modules()[id.module], self.viewpoint.table.path());
        module
            .spellings(&module.settings[id.field])
            .map(|key| [&table[..], &key].concat())
            .collect()
    }

    /// Stands for the edited table, above all of `beneath`.
    fn source(&self) -> Arc<Source> {
        let origin = Origin::File { name: self.file.name.clone(), tag: None };
        Source::new(LayerId::new(LayerKind::File, u32::MAX), origin)
    }

    fn other_changes(&self, id: SettingId) -> Vec<Change> {
        self.changes.iter().filter(|change| !self.is_of(change, id)).cloned().collect()
    }

    fn is_of(&self, change: &Change, id: SettingId) -> bool {
        change.id == id && change.table == self.viewpoint.table.path()
    }
}

impl Resolved {
    pub fn value(&self, setting: &SettingInfo) -> Value {
        self.config.get(setting.key()).unwrap_or_default()
    }
}

fn add_differences(
    old: Option<&Value>,
    new: Option<&Value>,
    path: Path,
    parts: &mut Vec<(Path, Option<Value>)>,
) {
    match (old, new) {
        _ if old == new => {}
        (None | Some(Value::Table(_)), Some(new @ Value::Table(table))) if !table.is_empty() => {
            let names: Vec<Text> = part_names(new, old.unwrap_or(new));
            for name in names {
                let inner = [&path[..], std::slice::from_ref(&name)].concat();
                add_differences(
                    old.and_then(|old| old.child(&name)),
                    new.child(&name),
                    inner,
                    parts,
                );
            }
        }
        _ => parts.push((path, new.cloned())),
    }
}
