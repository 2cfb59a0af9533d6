//! Writes waiting changes into a file of choices, as that file is now.
//!
//! A file that does not parse, or a table that this game cannot read, is never written. Its changes
//! go to the *waiting file* beside it, and move over at the first write after it has been mended.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use super::player::NAME_KEY;
use super::store::IMPORTED;
use super::table::{Change, choice_in, is_due, remove_table, upgraded, waiting_changes};
use crate::atomic_file;
use crate::declare::Module;
use crate::error::Error;
use crate::files::{SettingsFile, TextFile, io_failure};
use crate::platform::{Platform, System};
use crate::value::merge::union;
use crate::value::{Path, ProblemKind, Table, Value};

/// How often a write starts again because an editor saved the file in the middle of it.
const ATTEMPTS: usize = 3;

/// The files of one player, or of the device.
pub(super) struct Files {
    pub main: SettingsFile,
    pub waiting: SettingsFile,
    pub record: SettingsFile,
    /// The player's name, if the file's own name does not spell it.
    pub name_to_store: Option<String>,
}

/// All that one write is to do.
#[derive(Default)]
pub(super) struct Batch {
    pub modules: Vec<ModuleBatch>,
    /// The earlier choices of modules that this game does not have now.
    pub others: Value,
    /// Whether the file replaces earlier choices, which would serve again if it were not made.
    pub takes_over: bool,
    /// Whether to mark the file as having had an old file's values.
    pub marks_import: bool,
}

pub(super) struct ModuleBatch {
    pub module: Arc<Module>,
    /// The choices from before there was a file, by field. They fill only gaps.
    pub earlier: Vec<(usize, Value)>,
    pub changes: Vec<Change>,
}

impl Files {
    /// Gives the reason if some changes had to go to the waiting file.
    pub fn write(&self, batch: &Batch) -> Result<Option<Error>, Error> {
        let _turn = take_turn(&self.main)?;
        for file in [&self.main, &self.waiting] {
            // It is only litter.
            let _ = atomic_file::remove_unfinished(&file.path);
        }
        for _ in 1..ATTEMPTS {
            match self.attempt(batch) {
                Err(error) if error.kind() == Some(&ProblemKind::ChangedMeanwhile) => {}
                outcome => return outcome,
            }
        }
        self.attempt(batch)
    }

    pub fn read_record(&self) -> Option<Value> {
        serde_json::from_slice(&self.record.read().ok()?).ok()
    }

    pub fn write_record(&self, record: &Value) -> Result<(), Error> {
        if record.is_null() {
            return remove(&self.record).map(drop);
        }
        let _turn = take_turn(&self.record)?;
        let _ = atomic_file::remove_unfinished(&self.record.path);
        let text = serde_json::to_string(record).unwrap_or_default() + "\n";
        let written = atomic_file::replace(&self.record.path, text.as_bytes());
        written.map_err(|error| io_failure(&self.record, &error))
    }

    pub fn delete(&self) -> Result<bool, Error> {
        remove(&self.record)?;
        Ok(remove(&self.waiting)? | remove(&self.main)?)
    }

    fn attempt(&self, batch: &Batch) -> Result<Option<Error>, Error> {
        let waiting = TextFile::open(&self.waiting, &batch.declared());
        let mut left_waiting = waiting.as_ref().map(|file| file.root.clone()).unwrap_or_default();
        let mut refused = Vec::new();
        let reason = match self.plan_main(batch, left_waiting.clone()) {
            Ok(Plan { main, bytes, waiting, refused: some, reason }) => {
                // A reset with nothing to take out makes no file.
                let is_needed =
                    main.original.is_some() || main.root != Value::Table(Table::default());
                if main.original.as_ref() != Some(&bytes) && (is_needed || batch.takes_over) {
                    main.write(&bytes)?;
                }
                (left_waiting, refused) = (waiting, some);
                reason
            }
            Err(reason) => {
                refused.extend(batch.modules.iter().filter(|module| !module.is_empty()));
                Some(reason)
            }
        };
        if waiting.is_err() && refused.is_empty() {
            return Ok(None);
        }
        let mut waiting = waiting?;
        waiting.root = left_waiting;
        for batch in refused {
            batch.prepare(&mut waiting, &[])?;
            batch
                .changes
                .iter()
                .for_each(|it| it.apply_to_waiting(&batch.module, &mut waiting.root));
        }
        if waiting.root.as_table().is_some_and(|root| root.keys().all(|key| key == NAME_KEY)) {
            return remove(&self.waiting).map(|_| reason);
        }
        self.add_name(&mut waiting);
        let bytes = waiting.new_bytes()?;
        if waiting.original.as_ref() != Some(&bytes) {
            waiting.write(&bytes)?;
        }
        Ok(reason)
    }

    fn plan_main<'a>(&self, batch: &'a Batch, mut waiting: Value) -> Result<Plan<'a>, Error> {
        let mut main = TextFile::open(&self.main, &batch.declared())?;
        if batch.others.as_table().is_some() {
            let mut root = batch.others.clone();
            union(&mut root, &main.root);
            main.root = root;
        }
        self.add_name(&mut main);
        if batch.marks_import {
            main.root.put(&[IMPORTED.into()], Some(Value::Bool(true)));
        }
        let (mut refused, mut reason) = (Vec::new(), None);
        for batch in &batch.modules {
            let module = &batch.module;
            let due = upgraded(module, &waiting).filter(|_| is_due(module, &main.root, &waiting));
            let due = due.filter(|table| table.failures.is_empty());
            let overdue = due.map(|it| waiting_changes(module, &it.root)).unwrap_or_default();
            if batch.is_empty() && overdue.is_empty() {
                continue;
            }
            match batch.prepare(&mut main, &overdue) {
                Ok(()) => {
                    overdue
                        .iter()
                        .chain(&batch.changes)
                        .for_each(|it| it.apply(module, &mut main.root));
                    if !overdue.is_empty() {
                        remove_table(module, &mut waiting);
                    }
                }
                Err(_) if batch.is_empty() => {}
                Err(error) => {
                    refused.push(batch);
                    reason = Some(error);
                }
            }
        }
        Ok(Plan { bytes: main.new_bytes()?, main, waiting, refused, reason })
    }

    fn add_name(&self, file: &mut TextFile) {
        if let Some(name) = &self.name_to_store {
            file.root.put(&[NAME_KEY.into()], Some(name.as_str().into()));
        }
    }
}

struct Plan<'a> {
    main: TextFile,
    bytes: Vec<u8>,
    /// The waiting file's content, without what the main file takes over.
    waiting: Value,
    /// The modules whose tables cannot be written, and why not.
    refused: Vec<&'a ModuleBatch>,
    reason: Option<Error>,
}

impl Batch {
    fn declared(&self) -> Vec<Arc<Module>> {
        self.modules.iter().map(|batch| batch.module.clone()).collect()
    }
}

impl ModuleBatch {
    fn is_empty(&self) -> bool {
        self.earlier.is_empty() && self.changes.is_empty()
    }

    /// A value that cannot be migrated holds up its table, unless the player has replaced it.
    fn drop_replaced_misfits(&self, root: &mut Value, more: &[Change]) {
        let module = &self.module;
        let whole = self.changes.iter().chain(more).filter(|change| change.path.is_empty());
        let keys: Vec<_> =
            whole.flat_map(|change| module.spellings(&module.settings[change.field])).collect();
        for (misfit, _) in upgraded(module, root).map(|table| table.failures).unwrap_or_default() {
            if let Some(key) = keys.iter().find(|key| misfit.starts_with(key)) {
                root.put(key, None);
            }
        }
    }

    /// Makes the module's table ready for its own changes, and for `more`.
    fn prepare(&self, file: &mut TextFile, more: &[Change]) -> Result<(), Error> {
        let (module, roots) = (&self.module, [Path::new()]);
        self.drop_replaced_misfits(&mut file.root, more);
        file.upgrade(module, &roots, 1)?;
        let fields = self.changes.iter().chain(more).map(|change| change.field);
        file.move_former_keys(module, fields, &roots)?;
        for (field, choice) in &self.earlier {
            if choice_in(module, *field, &file.root).is_none() {
                let whole = Change { field: *field, path: Path::new(), part: Some(choice.clone()) };
                whole.apply(module, &mut file.root);
            }
        }
        Ok(())
    }
}

/// Makes the file's folder, and keeps other games from writing there until the result is dropped.
/// Where a folder cannot be locked, the comparison before each write has to do.
fn take_turn(file: &SettingsFile) -> Result<Option<File>, Error> {
    let folder = file.path.parent().map(PathBuf::from).unwrap_or_default();
    fs::create_dir_all(&folder).map_err(|error| io_failure(file, &error))?;
    Ok(System::take_turn(&folder).ok())
}

fn remove(file: &SettingsFile) -> Result<bool, Error> {
    match fs::remove_file(&file.path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(io_failure(file, &error)),
    }
}
