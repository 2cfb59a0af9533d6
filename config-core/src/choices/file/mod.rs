//! Choices in a text file. They are read once and then served from memory, where a change shows at
//! once. The file is read again for each write, so what somebody else put in it stays.

mod mistakes;
mod names;
mod note;
mod reading;
mod waiting;
mod write_behind;
mod writing;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use super::contents::Contents;
use super::lock;
use super::store::{ChoiceEdit, Note, Store, migration_remarks, remark};
use crate::Error;
use crate::declare::Module;
use crate::format::Document;
use crate::registry::Registry;
use crate::stack::finding::Finding;
use crate::stack::record::would_be_lost;
use crate::value::{ProblemKind, Value, ValueError};
pub(crate) use mistakes::{not_kept, read_choices};
pub(crate) use names::FileHome;
use note::NoteFile;
use reading::ReadFile;
use write_behind::WriteBehind;
use writing::{Files, Unwritten};

pub(super) struct ChoiceFile {
    shared: Arc<Shared>,
    writer: OnceLock<WriteBehind>,
}

/// Its locks are taken in the order in which they stand here.
struct Shared {
    files: Files,
    is_of_device: bool,
    record: NoteFile,
    /// Held for the whole of a write. `contents` and `memory` are never held while the disk is read or written.
    disk: Mutex<()>,
    /// The main file's, with the waiting file's choices and the unwritten changes on top.
    contents: Mutex<Contents>,
    memory: Mutex<Memory>,
}

struct Memory {
    main: ReadFile,
    waiting: ReadFile,
    /// The choices from before there was a file. They serve while there is none, and its first write copies them.
    earlier: Value,
    /// The changes that are being written, or whose write has failed, and then the later ones.
    unwritten: [Unwritten; 2],
    /// Why the last write failed, or did not go to the main file.
    problem: Option<ValueError>,
}

impl ChoiceFile {
    fn open(
        files: Files,
        record: NoteFile,
        is_of_device: bool,
        earlier: &dyn Fn() -> Value,
    ) -> Self {
        let (main, waiting) = (ReadFile::read(&files.main), ReadFile::read(&files.waiting));
        let earlier = if main.is_absent() { earlier() } else { Value::Null };
        let memory =
            Memory { main, waiting, earlier, unwritten: Default::default(), problem: None };
        let (contents, memory) = (Mutex::new(memory.contents(Vec::new())), Mutex::new(memory));
        let shared =
            Shared { files, is_of_device, record, disk: Mutex::default(), contents, memory };
        Self { shared: Arc::new(shared), writer: OnceLock::new() }
    }

    /// Makes a change in memory now, and on the disk soon.
    fn change(
        &self,
        add: impl FnOnce(&mut Unwritten),
        make: impl FnOnce(&mut Contents),
    ) -> Result<(), Error> {
        let contents = &mut *lock(&self.shared.contents);
        make(contents);
        contents.changed.clear();
        add(&mut lock(&self.shared.memory).unwritten[1]);
        let start = || {
            let shared = self.shared.clone();
            WriteBehind::start(move || shared.flush().is_ok())
        };
        self.writer.get_or_init(start).wake();
        Ok(())
    }
}

impl Store for ChoiceFile {
    fn add_modules(&self, modules: &[Arc<Module>]) {
        let (contents, memory) = (&mut *lock(&self.shared.contents), lock(&self.shared.memory));
        if memory.main.depends_on_types() || !memory.waiting.is_absent() {
            *contents = memory.contents([contents.modules(), modules].concat());
        } else {
            contents.add_modules(modules);
        }
    }

    fn contents(&self) -> Result<MutexGuard<'_, Contents>, Error> {
        Ok(lock(&self.shared.contents))
    }

    fn check(&self, edits: &[ChoiceEdit]) -> Result<(), Error> {
        let Files { main, waiting, .. } = &self.shared.files;
        let can_be_written = {
            let memory = lock(&self.shared.memory);
            memory.main.can_be_written() || memory.waiting.can_be_written()
        };
        for (edit, setting) in edits.iter().filter_map(|edit| Some((edit, edit.setting()?))) {
            let refuse = |why: String| Error::invalid(setting, would_be_lost(&why));
            if !can_be_written {
                return Err(refuse(format!(
                    "this game can read neither {} nor {}",
                    main.name, waiting.name
                )));
            }
            writing::check_format_can_hold(main, edit)
                .map_err(|why| refuse(format!("{}: {why}", main.name)))?;
        }
        Ok(())
    }

    fn edit(&self, edits: &[ChoiceEdit]) -> Result<(), Error> {
        self.change(
            |unwritten| edits.iter().for_each(|edit| unwritten.add(edit)),
            |contents| {
                edits.iter().for_each(|it| contents.set(&it.module, &it.name, it.choice.clone()))
            },
        )
    }

    fn settle(&self, module: &Arc<Module>) -> Result<(), Error> {
        if !lock(&self.shared.memory).main.can_be_written() {
            return Ok(());
        }
        self.change(
            |unwritten| unwritten.to_settle.push(module.clone()),
            |contents| drop(contents.settle(module)),
        )
    }

    fn mark(&self, name: &'static str, value: Option<Value>) -> Result<(), Error> {
        let mark = (name, value.clone());
        self.change(
            |unwritten| unwritten.marks.push(mark),
            |contents| contents.put(vec![name.into()], value),
        )
    }

    fn is_wholly_readable(&self) -> bool {
        lock(&self.shared.memory).main.is_whole()
    }

    fn record(&self) -> &dyn Note {
        &self.shared.record
    }

    fn flush(&self) -> Result<(), Error> {
        self.shared.flush()
    }

    fn delete(&self) -> Result<bool, Error> {
        let shared = &*self.shared;
        let _disk = lock(&shared.disk);
        shared.record.set(Value::Null).and_then(|()| shared.record.flush())?;
        let had_files = shared.files.delete()?;
        let memory = &mut *lock(&shared.memory);
        let unwritten = std::mem::take(&mut memory.unwritten);
        memory.earlier = Value::Null;
        Ok(had_files || !unwritten.iter().all(Unwritten::is_empty))
    }

    fn remarks(&self, registry: &Registry) -> Vec<Finding> {
        let (main, waiting, problem, is_borrowing) = {
            let memory = lock(&self.shared.memory);
            (
                memory.main.clone(),
                memory.waiting.clone(),
                memory.problem.clone(),
                !memory.earlier.is_null(),
            )
        };
        let mut findings = mistakes::mistakes(registry, &main, self.shared.is_of_device);
        if waiting.is_whole() {
            findings.extend(waiting::remark_on(&main, &waiting, &registry.modules));
        } else {
            findings.extend(mistakes::mistakes(registry, &waiting, self.shared.is_of_device));
        }
        if is_borrowing {
            findings.extend(migration_remarks(&mut lock(&self.shared.contents), registry));
        }
        findings.extend(problem.map(|problem| remark(None, problem)));
        findings
    }

    fn refresh(&self) {
        let shared = &*self.shared;
        let _disk = lock(&shared.disk);
        let (main, waiting) =
            (ReadFile::read(&shared.files.main), ReadFile::read(&shared.files.waiting));
        let (contents, memory) = (&mut *lock(&shared.contents), &mut *lock(&shared.memory));
        (memory.main, memory.waiting) = (main, waiting);
        *contents = memory.contents(contents.modules().to_vec());
    }

    fn document(&self) -> Option<Arc<Document>> {
        lock(&self.shared.memory).main.document().cloned()
    }

    #[cfg(feature = "watch")]
    fn file(&self) -> Option<&crate::files::SettingsFile> {
        Some(&self.shared.files.main)
    }

    fn is_soon_idle(&self) -> bool {
        crate::at_exit::is_soon_free(&self.shared.disk)
            && crate::at_exit::is_soon_free(&self.shared.contents)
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
    fn flush(&self) -> Result<(), Error> {
        let _disk = lock(&self.disk);
        let modules = lock(&self.contents).modules().to_vec();
        let (changes, earlier) = {
            let Memory { unwritten: [changes, later], earlier, .. } = &mut *lock(&self.memory);
            changes.append(std::mem::take(later));
            (changes.clone(), earlier.clone())
        };
        // The safe start's record is written first, so that it lists any choice that could stop the next
        // start. The choices are written even if that fails.
        let recorded = self.record.flush();
        let written = (!changes.is_empty())
            .then(|| self.files.write(&changes, &earlier, &modules))
            .transpose();
        let read = matches!(written, Ok(Some(_)))
            .then(|| [&self.files.main, &self.files.waiting].map(ReadFile::read));

        let memory = &mut *lock(&self.memory);
        if let Some([main, waiting]) = read {
            if !main.is_absent() {
                memory.earlier = Value::Null;
            }
            (memory.main, memory.waiting, memory.unwritten[0]) =
                (main, waiting, Unwritten::default());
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
            (Ok(None), _) if !memory.waiting.is_absent() => {}
            (Ok(_), _) => memory.problem = None,
        }
        written.and(recorded)
    }
}

impl Memory {
    fn contents(&self, modules: Vec<Arc<Module>>) -> Contents {
        let mut contents = self.main.contents(modules.clone());
        if self.main.is_absent() {
            contents.root = self.earlier.clone();
        }
        waiting::move_over(&mut self.waiting.contents(modules), &mut contents);
        self.unwritten.iter().for_each(|changes| changes.make_in(&mut contents));
        contents.changed.clear();
        contents
    }
}
