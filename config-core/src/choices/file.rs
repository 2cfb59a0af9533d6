//! Choices in a text file. They are read once and then served from memory, where a change shows at
//! once. The file is read again for each write, so what somebody else put in it stays.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;

use super::file_mistakes::mistakes;
use super::file_writing::{Batch, Files, ModuleBatch};
use super::parts::{changed_parts, separate_part};
use super::store::{ChoiceEdit, ChoiceStore, IMPORTED, remark};
use super::table::{Change, choice_in, content, is_due, upgraded, waiting_changes};
use super::write_behind::WriteBehind;
use crate::declare::{Module, Registry, SettingInfo};
use crate::error::Error;
use crate::files::SettingsFile;
use crate::format::Document;
use crate::stack::finding::Finding;
use crate::stack::record::would_be_lost;
use crate::stack::versions::move_former_key;
use crate::stack::{Content, Layer, LayerId, StoredChoice};
use crate::value::{Path, ProblemKind, Value, ValueError, path};

pub(super) struct ChoiceFile {
    shared: Arc<Shared>,
    writer: OnceLock<WriteBehind>,
}

/// Whose file it is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Device,
    Player,
    /// A player, in a game that has a device's file too.
    PlayerBesideDevice,
}

struct Shared {
    files: Files,
    owner: Owner,
    /// Where the choices were before the game had this file. The first that has one serves.
    earlier: Vec<Arc<dyn ChoiceStore>>,
    /// Held for the whole of a write, and taken before `memory`.
    disk: Mutex<()>,
    /// Never held while the disk is read or written.
    memory: Mutex<Memory>,
}

struct Memory {
    main: Layer,
    waiting: Layer,
    modules: Vec<ModuleChoices>,
    /// The index in `modules`, by a module's address.
    indices: HashMap<usize, usize>,
    /// Whether the choices from before the file have yet to be copied into it.
    owes_others: bool,
    /// Counts the changes.
    turn: u64,
    /// The last turn that is on the disk.
    written: u64,
    record: Option<Value>,
    owes_record: bool,
    owes_import_mark: bool,
    /// Why the last write failed, or did not go to the main file.
    problem: Option<ValueError>,
}

struct ModuleChoices {
    module: Arc<Module>,
    /// By field.
    choices: Vec<Option<Value>>,
    /// Those that have yet to be copied into the file.
    earlier: Vec<(usize, Value)>,
    /// Whether one of the two files can take its table.
    can_be_written: bool,
    /// The parts that are not written yet, by field and path, each with its turn.
    unwritten: BTreeMap<(usize, Path), (u64, Option<Value>)>,
}

impl ChoiceFile {
    pub fn open(
        files: Files,
        owner: Owner,
        earlier: Vec<Arc<dyn ChoiceStore>>,
        modules: &[Arc<Module>],
    ) -> Self {
        let memory = Mutex::new(Memory::read(&files));
        let shared = Arc::new(Shared { files, owner, earlier, disk: Mutex::default(), memory });
        shared.take_up_all(&mut shared.memory(), modules);
        Self { shared, writer: OnceLock::new() }
    }
}

impl ChoiceStore for ChoiceFile {
    fn get(&self, module: &Arc<Module>, field: usize) -> Result<Option<StoredChoice>, Error> {
        let memory = &mut *self.shared.memory();
        Ok(self.shared.choices_of(memory, module).choices[field].clone().map(Ok))
    }

    fn check(&self, edits: &[ChoiceEdit]) -> Result<(), Error> {
        let (files, memory) = (&self.shared.files, &mut *self.shared.memory());
        for edit in edits {
            let known = self.shared.choices_of(memory, &edit.module);
            let refuse = |why: String| Error::invalid(edit.setting(), would_be_lost(&why));
            if !known.can_be_written {
                let (main, waiting) = (&files.main.name, &files.waiting.name);
                return Err(refuse(format!("this game can read neither {main} nor {waiting}")));
            }
            // Only a value with parts can be too deep, or too odd, for the format.
            let mut root = Value::Null;
            let changes = changes_for(known.choices[edit.field].as_ref(), edit);
            let large =
                changes.iter().filter(|it| it.part.as_ref().is_some_and(|it| !it.is_scalar()));
            large.for_each(|change| change.apply(&edit.module, &mut root));
            if let (Some(root), Ok(empty)) =
                (root.as_table(), Document::parse(files.main.name.clone(), b""))
            {
                let empty = empty.typed_for(std::slice::from_ref(&edit.module)).unwrap_or(empty);
                empty.edited(root).map_err(|why| refuse(format!("{}: {why}", files.main.name)))?;
            }
        }
        Ok(())
    }

    fn edit(&self, edits: &[ChoiceEdit], record: Option<Value>) -> Result<(), Error> {
        let memory = &mut *self.shared.memory();
        for edit in edits {
            let mut turn = memory.turn;
            let known = self.shared.choices_of(memory, &edit.module);
            for change in changes_for(known.choices[edit.field].as_ref(), edit) {
                turn += 1;
                known.add_unwritten(change, turn);
            }
            known.choices[edit.field] = edit.choice.clone();
            memory.turn = turn;
        }
        if record.is_some() {
            (memory.record, memory.owes_record) = (record, true);
        }
        let shared = self.shared.clone();
        self.writer.get_or_init(|| WriteBehind::start(move || shared.flush().is_ok())).wake();
        Ok(())
    }

    fn may_import(&self) -> bool {
        let is_unmarked =
            content(&self.shared.memory().main).is_some_and(|root| root.child(IMPORTED).is_none());
        is_unmarked && self.shared.earlier.iter().all(|earlier| earlier.may_import())
    }

    fn mark_imported(&self) -> Result<(), Error> {
        let mut memory = self.shared.memory();
        (memory.owes_import_mark, memory.turn) = (true, memory.turn + 1);
        Ok(())
    }

    fn record(&self) -> Option<Value> {
        self.shared.memory().record.clone()
    }

    fn flush(&self) -> Result<(), Error> {
        self.shared.flush()
    }

    fn delete(&self) -> Result<bool, Error> {
        let shared = &*self.shared;
        let _disk = shared.disk.lock().unwrap_or_else(PoisonError::into_inner);
        let mut had_any = false;
        for earlier in &shared.earlier {
            had_any |= earlier.delete()?;
        }
        had_any |= shared.files.delete()?;
        let (empty, memory) = (Memory::read(&shared.files), &mut *shared.memory());
        had_any |= memory.turn > memory.written;
        *memory = empty;
        Ok(had_any)
    }

    fn remarks(&self, registry: &Registry) -> Vec<Finding> {
        let (main, waiting, problem, is_borrowing) = {
            let memory = self.shared.memory();
            (
                memory.main.clone(),
                memory.waiting.clone(),
                memory.problem.clone(),
                memory.owes_others,
            )
        };
        let mut findings = mistakes(registry, &main, self.shared.owner == Owner::Device);
        let is_for_this_game = |module: &Arc<Module>| {
            let [main, waiting] = [&main, &waiting].map(|it| content(it).unwrap_or_default());
            is_due(module, &main, &waiting)
                && waiting.at(&module.section()).is_some_and(|it| !it.is_null())
        };
        if waiting.content.is_broken() {
            findings.extend(mistakes(registry, &waiting, self.shared.owner == Owner::Device));
        } else if registry.modules.iter().any(is_for_this_game) {
            let message = format!(
                "{} has choices that {} could not take; they apply on top of it, and move there \
                 once it can",
                waiting.name, main.name
            );
            findings.push(remark(None, ValueError::new(ProblemKind::StoreNotice, message)));
        }
        if is_borrowing && self.shared.owner != Owner::Device {
            findings.extend(self.shared.earlier.iter().flat_map(|it| it.remarks(registry)));
        }
        findings.extend(problem.map(|problem| remark(None, problem)));
        findings
    }

    fn refresh(&self) {
        let shared = &*self.shared;
        let _disk = shared.disk.lock().unwrap_or_else(PoisonError::into_inner);
        let (fresh, memory) = (Memory::read(&shared.files), &mut *shared.memory());
        if memory.turn == memory.written && !memory.owes_record {
            let old = std::mem::replace(memory, fresh).modules;
            let modules: Vec<_> = old.into_iter().map(|known| known.module).collect();
            shared.take_up_all(memory, &modules);
        }
    }

    fn document(&self) -> Option<Arc<Document>> {
        match &*self.shared.memory().main.content {
            Content::Document(document) if document.errors.is_empty() => Some(document.clone()),
            _ => None,
        }
    }
}

impl Drop for ChoiceFile {
    fn drop(&mut self) {
        self.writer.take();
        // Nobody is left to tell. A caller who wants to know flushes first.
        let _ = self.shared.flush();
    }
}

impl Shared {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take_up_all(&self, memory: &mut Memory, modules: &[Arc<Module>]) {
        let is_absent = matches!(*memory.main.content, Content::Nothing);
        modules.iter().for_each(|module| self.take_up(memory, module, is_absent));
    }

    fn choices_of<'m>(
        &self,
        memory: &'m mut Memory,
        module: &Arc<Module>,
    ) -> &'m mut ModuleChoices {
        let address = Arc::as_ptr(module).addr();
        if !memory.indices.contains_key(&address) {
            // A late module may have been away when the file was first written.
            let main = content(&memory.main);
            let is_absent = main.is_some_and(|root| root.at(&module.section()).is_none());
            self.take_up(memory, module, is_absent);
        }
        &mut memory.modules[memory.indices[&address]]
    }

    /// Works out a module's choices from the files as they were read.
    fn take_up(&self, memory: &mut Memory, module: &Arc<Module>, takes_earlier: bool) {
        let fields = 0..module.settings.len();
        let typed = |file: &Layer| content(&file.typed_for(std::slice::from_ref(module)));
        let [main, waiting] = [&memory.main, &memory.waiting].map(typed);
        let tables = [&main, &waiting].map(|root| upgraded(module, root.as_ref()?));
        let can_be_written = tables.iter().flatten().any(|table| table.failures.is_empty());
        let [table, waiting_table] = tables;
        let mut root = table.map(|table| table.root).unwrap_or_default();
        fields.clone().for_each(|field| drop(move_former_key(module, field, &mut root)));

        let earlier =
            fields.clone().filter(|field| takes_earlier && self.keeps(&module.settings[*field]));
        let earlier: Vec<_> =
            earlier.filter_map(|field| Some((field, self.earlier(module, field)?))).collect();
        for (field, choice) in &earlier {
            root.put(&path::split(module.settings[*field].key()), Some(choice.clone()));
        }
        let (main, waiting) = (main.unwrap_or_default(), waiting.unwrap_or_default());
        if let Some(table) = waiting_table.filter(|_| is_due(module, &main, &waiting)) {
            waiting_changes(module, &table.root).iter().for_each(|it| it.apply(module, &mut root));
        }
        let choices = fields.map(|field| choice_in(module, field, &root).cloned()).collect();
        let (module, unwritten) = (module.clone(), BTreeMap::new());
        memory.indices.insert(Arc::as_ptr(&module).addr(), memory.modules.len());
        memory.modules.push(ModuleChoices { module, choices, earlier, can_be_written, unwritten });
    }

    fn keeps(&self, setting: &SettingInfo) -> bool {
        match self.owner {
            Owner::Device => setting.is_per_device(),
            Owner::Player => setting.is_persistent(),
            Owner::PlayerBesideDevice => setting.is_persistent() && !setting.is_per_device(),
        }
    }

    fn earlier(&self, module: &Arc<Module>, field: usize) -> Option<Value> {
        self.earlier.iter().find_map(|store| store.get(module, field).ok()??.ok())
    }

    fn flush(&self) -> Result<(), Error> {
        let _disk = self.disk.lock().unwrap_or_else(PoisonError::into_inner);
        let (record, batch, turn) = {
            let memory = &mut *self.memory();
            let record = memory.record.clone().filter(|_| std::mem::take(&mut memory.owes_record));
            let batch = (memory.turn > memory.written).then(|| self.batch(memory));
            (record, batch, memory.turn)
        };
        // The record goes first, so that it knows of any choice that could stop the next start. But
        // a choice does not wait for it.
        let recorded = record.as_ref().map(|record| self.files.write_record(record)).transpose();
        let written = batch.as_ref().map(|batch| self.files.write(batch)).transpose();

        let memory = &mut *self.memory();
        memory.owes_record |= recorded.is_err();
        if let (Ok(_), Some(batch)) = (&written, &batch) {
            (memory.written, memory.owes_others) = (turn, false);
            for known in &mut memory.modules[..batch.modules.len()] {
                known.earlier.clear();
                known.unwritten.retain(|_, (its_turn, _)| *its_turn > turn);
            }
        }
        let problem = |error: &Error, outcome: &str| {
            let kind = error.kind().cloned().unwrap_or(ProblemKind::StoreNotice);
            Some(ValueError::new(kind, format!("{error}; {outcome}")))
        };
        match (&written, &recorded) {
            (Err(error), _) | (_, Err(error)) => {
                memory.problem = problem(error, "it is tried again")
            }
            (Ok(Some(Some(reason))), _) => {
                let outcome = format!("new choices are kept in {}", self.files.waiting.name);
                memory.problem = problem(reason, &outcome);
            }
            (Ok(Some(None)), _) => memory.problem = None,
            (Ok(None), Ok(Some(()))) if memory.turn == 0 => memory.problem = None,
            (Ok(None), _) => {}
        }
        written.and(recorded).map(drop)
    }

    fn batch(&self, memory: &Memory) -> Batch {
        let modules: Vec<_> = memory.modules.iter().map(|known| known.module.clone()).collect();
        let lender =
            self.earlier.first().filter(|_| memory.owes_others && self.owner != Owner::Device);
        let others = lender.map(|store| store.others(&modules)).unwrap_or_default();
        let takes_over = memory.modules.iter().any(|known| !known.earlier.is_empty());
        let modules = memory.modules.iter().map(ModuleChoices::batch).collect();
        Batch { modules, others, takes_over, marks_import: memory.owes_import_mark }
    }
}

impl Memory {
    fn read(files: &Files) -> Self {
        let read = |file: &SettingsFile| file.layer(LayerId::PLAYER, file.read().as_deref());
        let (main, waiting) = (read(&files.main), read(&files.waiting));
        Self {
            owes_others: matches!(*main.content, Content::Nothing),
            main,
            waiting,
            modules: Vec::new(),
            indices: HashMap::default(),
            turn: 0,
            written: 0,
            record: files.read_record(),
            owes_record: false,
            owes_import_mark: false,
            problem: None,
        }
    }
}

impl ModuleChoices {
    /// It takes the place of the earlier changes to that part, so a slider leaves one.
    fn add_unwritten(&mut self, Change { field, path, part }: Change, turn: u64) {
        let key = (field, path);
        let from_here = self.unwritten.range(key.clone()..).map(|(inner, _)| inner);
        let inside = from_here.take_while(|inner| inner.0 == field && inner.1.starts_with(&key.1));
        for inner in inside.cloned().collect::<Vec<_>>() {
            self.unwritten.remove(&inner);
        }
        self.unwritten.insert(key, (turn, part));
    }

    fn batch(&self) -> ModuleBatch {
        let mut in_order: Vec<_> = self.unwritten.iter().collect();
        in_order.sort_by_key(|(_, (turn, _))| *turn);
        let changes = in_order.into_iter().map(|((field, path), (_, part))| Change {
            field: *field,
            path: path.clone(),
            part: part.clone(),
        });
        let (module, earlier) = (self.module.clone(), self.earlier.clone());
        ModuleBatch { module, earlier, changes: changes.collect() }
    }
}

/// The parts that differ, and those that were named: the file may have another value there by now.
fn changes_for(old: Option<&Value>, edit: &ChoiceEdit) -> Vec<Change> {
    let (rule, new) = (edit.setting().merge_rule(), edit.choice.as_ref());
    let mut paths = changed_parts(rule, old, new);
    let named = edit.written.iter().filter(|path| !path.is_empty() || new.is_none());
    paths.extend(named.map(|path| separate_part(rule, new, path).to_vec()));
    if paths.is_empty() {
        paths.push(Path::new());
    }
    let change = |path: Path| Change {
        field: edit.field,
        part: new.and_then(|new| new.at(&path)).cloned(),
        path,
    };
    paths.into_iter().map(change).collect()
}
