//! The editor's unsaved changes, which are all meant for the last settings file.

use super::{Overlay, Removal};
use crate::Error;
use crate::config::commit::write::{Action, Write};
use crate::config::menu;
use crate::declare::SettingId;
use crate::registry::Address;
use crate::stack::written::Input;
use crate::stack::{LayerId, LayerKind, Patch, View};
use crate::value::diff::{common_path, rebase};
use crate::value::{Path, ProblemKind, Value};

/// One setting as an editor of the last settings file sees it: beneath that file, with it, and with the changes.
pub(crate) struct FileView {
    /// Under the last settings file, which is what Reset goes back to.
    pub beneath_file: Value,
    with_file: Value,
    without_changes: Value,
    /// With every change, even if the setting is readonly.
    pub top: Value,
    pub has_changes: bool,
    /// The parts that the file gives, outside its `when` sections, and that have not been reset.
    pub in_file: Vec<Path>,
}

impl Overlay {
    /// Sets the value that a save will write for a setting or a part, even of a readonly one. `null` removes a map's
    /// entry, and the other forms that a menu's controls give are taken too. `seen` is the value
    /// that the editor's page showed. If it is out of date, only the difference from `seen` to `value` is
    /// applied, so that a stale page does not undo somebody else's change.
    pub fn propose(&mut self, key: &str, value: Value, seen: Option<Value>) -> Result<(), Error> {
        let Address { id, path, .. } = self.config.address(key)?;
        let setting = self.config.published().setting(id).clone();
        let FileView { beneath_file, mut top, .. } = self.file_view(key)?;
        let value =
            menu::spelled_out(&self.config, (id, &path), &value, || [top.clone(), beneath_file])
                .unwrap_or(value);
        let value = match (seen, top.at(&path)) {
            (Some(seen), Some(present)) if seen != *present && !value.is_scalar() => {
                rebase(setting.shape.at(Some(&top), &path), &seen, &value, present)
            }
            _ => value,
        };
        let is_entry =
            path.split_last().is_some_and(|(_, map)| setting.shape.at(Some(&top), map).is_map());
        top.put(&path, Some(value).filter(|value| !(is_entry && value.is_null())));
        self.replace_changes(id, top)?;
        let FileView { with_file, without_changes, top, .. } = self.file_view(key)?;
        // Going back to the saved value leaves nothing to save, unless the file's value is bad.
        let is_faulted = || self.config.warnings().iter().any(|it| it.key() == Some(setting.key()));
        if top == without_changes
            && (top == with_file || !top.is_scalar())
            && !self.has_removal(id)
            && !is_faulted()
        {
            self.write(id, [Action::Restore(self.layer, Vec::new())])?;
        }
        Ok(())
    }

    /// Shows a setting or a part as it is without the file, and has a save take it out of the file.
    pub fn reset(&mut self, key: &str) -> Result<(), Error> {
        let Address { id, path, .. } = self.config.address(key)?;
        let setting = self.config.published().setting(id).clone();
        let FileView { beneath_file, mut top, .. } = self.file_view(key)?;
        let common = common_path(&setting.shape, &top, &beneath_file, &path);
        if common.len() < path.len() {
            let reason = format!("has no default: reset all of `{}`", setting.key_at(common));
            return Err(Error::not_writable(key, ProblemKind::NoSuchPart, &reason));
        }
        top.put(&path, beneath_file.at(&path).cloned());
        self.replace_changes(id, top)?;
        self.removals.push(Removal { id, path, beneath: beneath_file });
        Ok(())
    }

    /// Goes back to the value that a setting had before this owner changed it. That also drops what
    /// others have previewed on top since, or the row would not seem to change.
    pub fn undo(&mut self, key: &str) -> Result<(), Error> {
        let id = self.config.address(key)?.id;
        self.write(id, [Action::Undo(self.layer)])?;
        self.removals.retain(|removal| removal.id != id);
        Ok(())
    }

    /// Drops the resets of the settings that have no change left, as after a save.
    pub fn forget_saved_resets(&mut self) {
        let unsaved: Vec<_> = self.settings().iter().map(|it| it.id).collect();
        self.removals.retain(|removal| unsaved.contains(&removal.id));
    }

    pub fn file_view(&self, key: &str) -> Result<FileView, Error> {
        let id = self.config.address(key)?.id;
        let (stack, _) = self.config.module_state(id.module);
        let (setting, patches) = (&stack.module.settings[id.field], &stack.fields[id.field]);
        let above_files = LayerId::new(LayerKind::Provided, 0);
        let file = self.config.inner.files.last().map_or(above_files, |(layer, _)| *layer);
        let others = patches.only(|it| it.source.layer != self.layer);
        let is_files_own = |Patch { source, .. }: &&Patch| {
            source.layer == file && source.origin.tag().is_none() && source.preset.is_none()
        };
        let is_reset =
            |part: &Path| self.removals.iter().any(|it| it.id == id && part.starts_with(&it.path));
        let in_file = patches.iter().filter(is_files_own).flat_map(|patch| patch.parts(setting));
        Ok(FileView {
            beneath_file: patches.tree(setting, View::NOW.below(file)),
            with_file: patches.tree(setting, View::NOW.up_to(file)),
            without_changes: others.tree(setting, View::NOW),
            top: patches.tree(setting, View::NOW),
            has_changes: !self.own_patches(&stack, id.field).is_empty(),
            in_file: in_file.filter(|part| !is_reset(part)).collect(),
        })
    }

    fn replace_changes(&self, id: SettingId, value: Value) -> Result<(), Error> {
        let tune =
            Action::Tune { layer: self.layer, input: Input::Tree(value), takes_readonly: true };
        self.write(id, [Action::Restore(self.layer, Vec::new()), tune])
    }

    fn write(&self, id: SettingId, actions: impl IntoIterator<Item = Action>) -> Result<(), Error> {
        self.config.write(actions.into_iter().map(|action| Write { id, path: Path::new(), action }))
    }

    fn has_removal(&self, id: SettingId) -> bool {
        self.removals.iter().any(|removal| removal.id == id)
    }
}
