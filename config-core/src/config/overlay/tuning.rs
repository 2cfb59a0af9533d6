//! What a console and an editor ask of their overlay: which settings it has changed, and the way back.

use std::sync::Arc;

use super::Overlay;
use crate::Error;
#[cfg(feature = "console")]
use crate::config::commit::write::{Action, Write};
use crate::declare::{Checked, SettingId, SettingInfo};
#[cfg(feature = "console")]
use crate::stack::written::Input;
use crate::stack::written::value_with;
use crate::stack::{ModuleStack, Patch, View};
#[cfg(feature = "console")]
use crate::value::Path;
use crate::value::Value;

/// One setting that an owner has changed, as of one moment.
pub(crate) struct TunedSetting {
    pub(in crate::config) id: SettingId,
    pub(in crate::config) stack: Arc<ModuleStack>,
    /// The owner's patches.
    pub(in crate::config) patches: Vec<Patch>,
}

/// An owner's changes to one setting, or their absence, for going back to.
#[cfg(feature = "console")]
pub(crate) struct OverlayState {
    id: SettingId,
    patches: Vec<Patch>,
}

impl Overlay {
    /// Every setting that has a change of this owner's.
    pub fn settings(&self) -> Vec<TunedSetting> {
        let modules = self.config.state().stack.modules.clone();
        let mut changed = Vec::new();
        for (module, stack) in modules.iter().enumerate() {
            for field in 0..stack.fields.len() {
                let patches = self.own_patches(stack, field);
                if !patches.is_empty() {
                    changed.push(TunedSetting {
                        id: SettingId { module, field },
                        stack: stack.clone(),
                        patches,
                    });
                }
            }
        }
        changed
    }

    pub(in crate::config) fn own_patches(&self, stack: &ModuleStack, field: usize) -> Vec<Patch> {
        stack.fields[field].iter().filter(|patch| patch.is_of(self.layer)).cloned().collect()
    }
}

#[cfg(feature = "console")]
impl Overlay {
    /// As `Config::set_temporary`.
    pub fn set(&self, key: &str, value: Value) -> Result<(), Error> {
        let address = self.config.address(key)?;
        let action =
            Action::Tune { layer: self.layer, input: Input::Tree(value), takes_readonly: false };
        self.config.write([Write { id: address.id, path: address.path, action }])
    }

    /// As `Config::clear_temporary`.
    pub fn clear(&self, key: &str) -> Result<(), Error> {
        let address = self.config.address(key)?;
        self.config.write([Write {
            id: address.id,
            path: address.path,
            action: Action::Hide(self.layer),
        }])
    }

    /// The present changes to the setting that `key` names or reaches into.
    pub fn state(&self, key: &str) -> Result<OverlayState, Error> {
        let id = self.config.address(key)?.id;
        Ok(OverlayState {
            id,
            patches: self.own_patches(&self.config.module_state(id.module).0, id.field),
        })
    }

    /// Goes back to these states, all together.
    pub fn restore<'a>(&self, states: impl Iterator<Item = &'a OverlayState>) -> Result<(), Error> {
        let restoring = |state: &OverlayState| Write {
            id: state.id,
            path: Path::new(),
            action: Action::Restore(self.layer, state.patches.clone()),
        };
        self.config.write(states.map(restoring))
    }
}

#[cfg(feature = "console")]
impl OverlayState {
    pub fn has_changes(&self) -> bool {
        !self.patches.is_empty()
    }
}

impl TunedSetting {
    pub fn setting(&self) -> &SettingInfo {
        &self.stack.module.settings[self.id.field]
    }

    /// The value without anybody's unsaved changes.
    pub fn before(&self) -> Value {
        self.stack.fields[self.id.field].tree(self.setting(), View::WITHOUT_PREVIEWS)
    }

    /// The value with only this owner's unsaved changes. It is an error if they depend on another owner's, as
    /// a width does when somebody else changed the size from `None`.
    pub(in crate::config) fn after(&self) -> Result<Option<Checked>, Error> {
        let after = value_with(
            self.setting(),
            &self.stack.fields[self.id.field],
            View::WITHOUT_PREVIEWS,
            &self.patches,
        );
        after.map_err(|error| Error::invalid(self.setting(), error))
    }
}

#[cfg(feature = "console")]
impl TunedSetting {
    /// The value with only this owner's changes, or else with everybody's.
    pub fn tuned(&self) -> Value {
        match self.after() {
            Ok(after) => self.setting().tree_or_null(after.as_ref()),
            Err(_) => self.stack.fields[self.id.field].tree(self.setting(), View::NOW),
        }
    }

    pub fn without_changes(&self) -> OverlayState {
        OverlayState { id: self.id, patches: Vec::new() }
    }
}
