//! The unsaved changes of one owner, such as a console or an editor.
//!
//! Each owner has a temporary layer of its own, so none lists, saves or takes back another's
//! changes. Where two change the same part, the later change is in force.

use std::sync::Arc;

use super::state::Config;
use super::write::{Action, UnsavedAction, Write};
use crate::declare::{SettingId, SettingInfo};
use crate::error::Error;
#[cfg(feature = "console")]
use crate::stack::written::Input;
use crate::stack::written::tree_in;
use crate::stack::{LayerId, ModuleStack, Patch, View};
use crate::value::{Path, Value};

/// Dropping it leaves its changes in force.
pub(crate) struct Unsaved {
    pub(super) config: Config,
    pub(super) layer: LayerId,
    /// The parts that a save is to take out of the file.
    pub(super) removals: Vec<Removal>,
}

pub(super) struct Removal {
    pub id: SettingId,
    pub path: Path,
    /// The setting's value without the file, which the owner was shown for that part.
    pub beneath: Value,
}

/// One setting that an owner has changed, as of one moment.
pub(crate) struct UnsavedSetting {
    pub(super) id: SettingId,
    pub(super) stack: Arc<ModuleStack>,
    /// The owner's patches.
    pub(super) patches: Vec<Patch>,
}

/// An owner's changes to one setting, or their absence, for going back to.
#[cfg(feature = "console")]
pub(crate) struct UnsavedState {
    id: SettingId,
    patches: Vec<Patch>,
}

impl Unsaved {
    pub fn new(config: &Config) -> Self {
        let owner = config.new_owner();
        Self {
            config: config.clone(),
            layer: LayerId { owner, ..LayerId::TEMPORARY },
            removals: Vec::new(),
        }
    }

    /// Every setting that has a change of this owner's.
    pub fn settings(&self) -> Vec<UnsavedSetting> {
        let modules = self.config.state().stack.modules.clone();
        let mut changed = Vec::new();
        for (module, stack) in modules.iter().enumerate() {
            for field in 0..stack.fields.len() {
                let patches = self.own_patches(stack, field);
                if !patches.is_empty() {
                    changed.push(UnsavedSetting {
                        id: SettingId { module, field },
                        stack: stack.clone(),
                        patches,
                    });
                }
            }
        }
        changed
    }

    pub(super) fn own_patches(&self, stack: &ModuleStack, field: usize) -> Vec<Patch> {
        stack.fields[field]
            .iter()
            .filter(|patch| patch.source.layer == self.layer && patch.source.preset.is_none())
            .cloned()
            .collect()
    }

    pub(super) fn write(&self, id: SettingId, path: Path, action: UnsavedAction) -> Write {
        Write { id, path, action: Action::Unsaved(self.layer, action) }
    }
}

#[cfg(feature = "console")]
impl Unsaved {
    /// As [`Config::set_temporary`].
    pub fn set(&self, key: &str, value: Value) -> Result<(), Error> {
        let address = self.config.address(key)?;
        self.config.write([self.write(
            address.id,
            address.path,
            UnsavedAction::Set(Input::Tree(value)),
        )])
    }

    /// As [`Config::clear_temporary`].
    pub fn clear(&self, key: &str) -> Result<(), Error> {
        let address = self.config.address(key)?;
        self.config.write([self.write(address.id, address.path, UnsavedAction::Clear)])
    }

    /// The present changes to the setting that `key` names or reaches into.
    pub fn state(&self, key: &str) -> Result<UnsavedState, Error> {
        let id = self.config.address(key)?.id;
        Ok(UnsavedState {
            id,
            patches: self.own_patches(&self.config.module_state(id.module).0, id.field),
        })
    }

    /// Goes back to these states, all together.
    pub fn restore<'a>(&self, states: impl Iterator<Item = &'a UnsavedState>) -> Result<(), Error> {
        let restoring = |state: &UnsavedState| {
            self.write(state.id, Path::new(), UnsavedAction::Restore(state.patches.clone()))
        };
        self.config.write(states.map(restoring))
    }
}

#[cfg(feature = "console")]
impl UnsavedState {
    pub fn has_changes(&self) -> bool {
        !self.patches.is_empty()
    }
}

impl UnsavedSetting {
    pub fn setting(&self) -> &SettingInfo {
        &self.stack.module.settings[self.id.field]
    }

    /// The value without anybody's unsaved changes.
    pub fn before(&self) -> Value {
        tree_in(self.setting(), &self.stack.fields[self.id.field], View::WITHOUT_PREVIEWS)
    }

    /// The value with only this owner's. They may not stand without another's, as a width does not
    /// without the size that somebody else switched on.
    pub(super) fn after(&self) -> Result<Option<crate::declare::Checked>, Error> {
        let all = self.stack.fields[self.id.field].iter();
        let lasting = all.filter(|patch| View::WITHOUT_PREVIEWS.sees(patch));
        let is_own = |patch: &Patch| patch.source.layer.is_preview();
        let after = crate::stack::written::strict_value(
            self.setting(),
            lasting.chain(&self.patches),
            is_own,
        );
        after.map_err(|error| Error::invalid(self.setting(), error))
    }
}

#[cfg(feature = "console")]
impl UnsavedSetting {
    /// The value with only this owner's changes, or else with everybody's.
    pub fn tuned(&self) -> Value {
        match self.after() {
            Ok(after) => self.setting().tree_or_null(after.as_ref()),
            Err(_) => tree_in(self.setting(), &self.stack.fields[self.id.field], View::NOW),
        }
    }

    pub fn without_changes(&self) -> UnsavedState {
        UnsavedState { id: self.id, patches: Vec::new() }
    }
}
