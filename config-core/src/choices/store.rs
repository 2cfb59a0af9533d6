//! What every place for choices can do.

use std::any::Any;
use std::sync::{Arc, MutexGuard};

use super::contents::Contents;
use super::player::Player;
use crate::Error;
use crate::declare::{Module, SettingInfo};
use crate::format::Document;
use crate::registry::Registry;
use crate::stack::finding::{Finding, Seriousness};
use crate::stack::{LayerId, Origin, Source};
use crate::value::{Path, ProblemKind, Text, Value, ValueError};

/// A change to one member of a module's table.
#[derive(Clone)]
pub(crate) struct ChoiceEdit {
    pub module: Arc<Module>,
    /// A setting's name in its section, or a mark's.
    pub name: Text,
    /// All of it after the change. `None` deletes it.
    pub choice: Option<Value>,
    /// The parts that were written or reset. If the store has changed meanwhile, only these are put.
    pub touched: Vec<Path>,
}

/// The choices of one player, or of the device. Only `flush`, `refresh` and `delete` wait for a
/// disk, since the rest is called in the middle of a commit.
pub(crate) trait Store: Send + Sync {
    /// Tells it of modules before they are asked about.
    fn add_modules(&self, modules: &[Arc<Module>]);

    fn contents(&self) -> Result<MutexGuard<'_, Contents>, Error>;

    /// Fails if [`edit`](Self::edit) could not keep these.
    fn check(&self, edits: &[ChoiceEdit]) -> Result<(), Error>;

    fn edit(&self, edits: &[ChoiceEdit]) -> Result<(), Error>;

    /// Stores what the module's table has taken over from older builds.
    fn settle(&self, module: &Arc<Module>) -> Result<(), Error>;

    /// Puts or takes out a top-level mark. It reaches the disk no earlier than the edits so far.
    fn mark(&self, name: &'static str, value: Option<Value>) -> Result<(), Error>;

    /// Whether all of the store could be read. Only then does a mark missing from its contents prove that the
    /// mark was never stored.
    fn is_wholly_readable(&self) -> bool {
        true
    }

    /// The safe start's record. A change to it reaches the disk no later than the next edit.
    fn record(&self) -> &dyn Note;

    fn flush(&self) -> Result<(), Error>;

    /// As `flush`, but on a storage that cannot be waited for, as in a web page, it only starts the write.
    fn flush_or_begin(&self) -> Result<(), Error> {
        self.flush()
    }

    /// Removes all of it, and says if there was anything.
    fn delete(&self) -> Result<bool, Error>;

    /// What is wrong with it, other than its values.
    fn remarks(&self, registry: &Registry) -> Vec<Finding>;

    /// Reads it again. The changes that wait to be written stay.
    fn refresh(&self) {}

    /// False if the process is ending in the middle of a call to this.
    fn is_soon_idle(&self) -> bool {
        true
    }

    /// The text that the choices were read from.
    fn document(&self) -> Option<Arc<Document>> {
        None
    }

    /// The file that people may edit, if it is one.
    #[cfg(feature = "watch")]
    fn file(&self) -> Option<&crate::files::SettingsFile> {
        None
    }
}

/// Something small that this device keeps beside the choices, and that no cloud save carries.
pub(crate) trait Note: Send + Sync {
    /// `null` if there is none, or it is damaged.
    fn get(&self) -> Value;

    /// It does not wait for the disk. `null` removes the note.
    fn set(&self, value: Value) -> Result<(), Error>;

    /// Waits for the disk, except in a web page.
    fn flush(&self) -> Result<(), Error>;

    /// Claims the note until the result is dropped or the process ends. `None` if another game has.
    fn claim(&self) -> Option<Claim>;
}

pub(crate) type Claim = Box<dyn Any + Send + Sync>;

/// `UserData`, as the place that has two stores for each player.
pub(crate) trait Home: Send + Sync {
    /// The store that cloud saves carry, or with `is_local` the one that stays on this device.
    fn open(&self, player: &Player, is_local: bool) -> Box<dyn Store>;

    /// The names of those that have choices, other than `""`.
    fn players(&self) -> Result<Vec<String>, Error>;

    fn facts(&self) -> Box<dyn Note>;

    /// Moves the `secret` choices of these modules to the local stores, and closes the folder to other users.
    fn protect_secrets(&self, modules: &[Arc<Module>]) -> Result<(), Error>;
}

impl ChoiceEdit {
    /// An edit that changes a setting's choice from `old` to `choice`, and touches only the parts that differ.
    pub(super) fn between(
        module: &Arc<Module>,
        setting: &SettingInfo,
        old: Option<&Value>,
        choice: Option<Value>,
    ) -> Self {
        let touched = setting.merge_rule().changed_leaves(old, choice.as_ref());
        Self { module: module.clone(), name: setting.name().into(), choice, touched }
    }

    /// `None` for a mark.
    pub fn setting(&self) -> Option<&SettingInfo> {
        Some(&self.module.settings[self.module.field(&self.name)?])
    }
}

/// A warning about the player's layer.
pub(super) fn remark(key: Option<&str>, error: ValueError) -> Finding {
    let source = Source::new(LayerId::PLAYER, Origin::Player);
    let finding = Finding::new(Seriousness::Notice, Some(&source), error);
    match key {
        Some(key) => finding.with_key(key),
        None => finding,
    }
}

/// A warning about a store as a whole.
pub(crate) fn notice(message: String) -> Finding {
    remark(None, ValueError::new(ProblemKind::StoreNotice, message))
}

/// What is wrong with the choices that have been migrated, in a store that has no text to point at.
pub(super) fn migration_remarks(contents: &mut Contents, registry: &Registry) -> Vec<Finding> {
    use crate::value::path::join;
    let mut findings = Vec::new();
    for module in &registry.versioned {
        let of_module = contents.of_module(module);
        for (path, error) in &of_module.failures {
            let has_holder = path.first().is_some_and(|it| it.starts_with('$'));
            findings.push(remark(Some(&join("", &path[usize::from(has_holder)..])), error.clone()));
        }
        for name in of_module
            .choices
            .keys()
            .filter(|it| !it.starts_with('$') && !of_module.own.contains(it))
        {
            let key = join(&module.mount.path, std::slice::from_ref(name));
            if registry.locate(&key).is_none() && registry.sections.entry(&key).is_none() {
                let message = "is no setting, so this choice has no effect after the migration";
                findings
                    .push(remark(Some(&key), ValueError::unknown_key(None).with_message(message)));
            }
        }
    }
    findings
}
