//! What every place for choices can do.

use std::sync::Arc;

use super::player::Player;
use crate::declare::{Module, Registry, SettingInfo};
use crate::error::Error;
use crate::format::Document;
use crate::stack::finding::{Finding, Gravity};
use crate::stack::{LayerId, Origin, Source, StoredChoice};
use crate::value::{Path, Value, ValueError};

/// Among a player's choices, the mark that an old file has been imported.
pub(super) const IMPORTED: &str = "$imported";

/// A new choice for one setting.
#[derive(Clone)]
pub(crate) struct ChoiceEdit {
    pub module: Arc<Module>,
    pub field: usize,
    /// `None` deletes it.
    pub choice: Option<Value>,
    /// The parts that were written or reset, whether or not that changed them.
    pub written: Vec<Path>,
}

/// The choices of one player, or of the device. Only `flush`, `refresh` and `delete` wait for a
/// disk, since the rest is called in the middle of a commit.
pub(crate) trait ChoiceStore: Send + Sync {
    /// In the module's present version.
    fn get(&self, module: &Arc<Module>, field: usize) -> Result<Option<StoredChoice>, Error>;

    /// Fails if [`edit`](Self::edit) could not keep these.
    fn check(&self, edits: &[ChoiceEdit]) -> Result<(), Error>;

    /// Keeps `edits`. A new `record` reaches the disk no later than they do; `null` removes it.
    fn edit(&self, edits: &[ChoiceEdit], record: Option<Value>) -> Result<(), Error>;

    /// Whether it can be read, and has never had an old file's values.
    fn may_import(&self) -> bool;

    /// It reaches the disk no earlier than the edits so far.
    fn mark_imported(&self) -> Result<(), Error>;

    /// The safe start's record, which no cloud save carries.
    fn record(&self) -> Option<Value>;

    fn flush(&self) -> Result<(), Error>;

    /// As `flush`, but it is enough that a storage which cannot wait has begun.
    fn flush_or_begin(&self) -> Result<(), Error> {
        self.flush()
    }

    /// Removes all of it, and says if there was anything.
    fn delete(&self) -> Result<bool, Error>;

    /// What is wrong with it, other than its values.
    fn remarks(&self, registry: &Registry) -> Vec<Finding>;

    /// Reads it again, unless changes are waiting to be written.
    fn refresh(&self) {}

    /// The text that the choices were read from.
    fn document(&self) -> Option<Arc<Document>> {
        None
    }

    /// The choices of sections that have none of `modules`, as a file would hold them.
    fn others(&self, _modules: &[Arc<Module>]) -> Value {
        Value::Null
    }
}

/// A place that has a store for each player.
pub(crate) trait Home: Send + Sync {
    fn open(&self, player: &Player) -> Arc<dyn ChoiceStore>;

    /// The names of those that have choices, other than `""`.
    fn players(&self) -> Result<Vec<String>, Error>;
}

impl ChoiceEdit {
    pub fn setting(&self) -> &SettingInfo {
        &self.module.settings[self.field]
    }
}

/// A warning about the player's layer.
pub(super) fn remark(key: Option<&str>, error: ValueError) -> Finding {
    let source = Source::new(LayerId::PLAYER, Origin::Player);
    let finding = Finding::new(Gravity::Notice, Some(&source), error);
    match key {
        Some(key) => finding.with_key(key),
        None => finding,
    }
}
