//! Makes the unwritten changes in a file of choices, as that file is now.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::reading::before_zeros;
use super::waiting;
use crate::Error;
use crate::atomic_file;
use crate::choices::contents::Contents;
use crate::choices::parts::{copy_parts, rule_of};
use crate::choices::player::NAME_KEY;
use crate::choices::store::ChoiceEdit;
use crate::declare::Module;
use crate::files::{SettingsFile, TextFile, io_failure};
use crate::format::Document;
use crate::platform::{Platform, System};
use crate::value::{ProblemKind, Table, Value};

/// How many times a write is tried in all, if an editor keeps saving the file in the middle of it.
const ATTEMPTS: usize = 3;
/// How long a write waits for another game's.
const PATIENCE: Duration = Duration::from_secs(2);

/// The files of one player, or of the device.
pub(super) struct Files {
    pub main: SettingsFile,
    pub waiting: SettingsFile,
    /// The player's name, if the file's own name does not spell it.
    pub name_to_store: Option<String>,
}

/// Changes that are not on the disk yet.
#[derive(Clone, Default)]
pub(super) struct Unwritten {
    /// One for each setting, so a dragged slider leaves one.
    edits: Vec<ChoiceEdit>,
    /// The position of each in `edits`, by its module's address and its name.
    positions: foldhash::HashMap<(usize, crate::value::Text), usize>,
    pub to_settle: Vec<Arc<Module>>,
    pub marks: Vec<(&'static str, Option<Value>)>,
}

impl Unwritten {
    pub fn add(&mut self, edit: &ChoiceEdit) {
        let position = *self
            .positions
            .entry((Arc::as_ptr(&edit.module).addr(), edit.name.clone()))
            .or_insert(self.edits.len());
        let Some(earlier) = self.edits.get_mut(position) else {
            return self.edits.push(edit.clone());
        };
        let again: HashSet<_> = edit.touched.iter().collect();
        earlier.touched.retain(|path| !again.contains(path));
        earlier.touched.extend(edit.touched.iter().cloned());
        earlier.choice = edit.choice.clone();
    }

    pub fn append(&mut self, later: Self) {
        later.edits.iter().for_each(|edit| self.add(edit));
        self.to_settle.extend(later.to_settle);
        self.marks.extend(later.marks);
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.to_settle.is_empty() && self.marks.is_empty()
    }

    pub fn make_in(&self, contents: &mut Contents) {
        self.to_settle.iter().for_each(|module| drop(contents.settle(module)));
        self.edits.iter().for_each(|edit| contents.edit(edit));
        self.marks
            .iter()
            .for_each(|(name, value)| contents.put(vec![(*name).into()], value.clone()));
    }
}

impl Contents {
    /// Puts only the parts that the edit has touched, since somebody else may have changed the others.
    pub(super) fn edit(&mut self, ChoiceEdit { module, name, choice, touched }: &ChoiceEdit) {
        let present = self.get(module, name);
        self.set(
            module,
            name,
            copy_parts(rule_of(module, name), choice.as_ref(), present, touched),
        );
    }
}

impl Files {
    /// `earlier` is what the main file starts with if it is not there. Gives the reason if the changes
    /// had to go to the waiting file.
    pub fn write(
        &self,
        changes: &Unwritten,
        earlier: &Value,
        modules: &[Arc<Module>],
    ) -> Result<Option<Error>, Error> {
        let _turn = take_turn(&self.main, PATIENCE)?;
        for file in [&self.main, &self.waiting] {
            // This removes temporary files left by an interrupted write. A failure does no harm.
            let _ = atomic_file::remove_unfinished(&file.path);
        }
        for _ in 1..ATTEMPTS {
            match self.attempt(changes, earlier, modules) {
                Err(error) if error.kind() == Some(&ProblemKind::ChangedMeanwhile) => {}
                outcome => return outcome,
            }
        }
        self.attempt(changes, earlier, modules)
    }

    pub fn delete(&self) -> Result<bool, Error> {
        Ok(remove(&self.waiting)? | remove(&self.main)?)
    }

    fn attempt(
        &self,
        changes: &Unwritten,
        earlier: &Value,
        modules: &[Arc<Module>],
    ) -> Result<Option<Error>, Error> {
        let waiting = open(&self.waiting, modules);
        let waiting_contents = || match &waiting {
            Ok(file) => contents_of(file, modules),
            Err(_) => Contents::new(Value::Null, None, true, Vec::new()),
        };
        let mut left_waiting = waiting_contents();
        let reason = match self.plan_main(changes, earlier, &mut left_waiting, modules) {
            Ok((main, bytes)) => {
                // A reset with nothing to take out makes no file.
                if main.original.is_some() || !is_empty(&main.root) || !earlier.is_null() {
                    save(&main, &bytes)?;
                }
                None
            }
            Err(reason) => {
                left_waiting = waiting_contents();
                changes.edits.iter().for_each(|edit| waiting::add(&mut left_waiting, edit));
                Some(reason)
            }
        };
        let mut waiting = match waiting {
            Err(_) if reason.is_none() => return Ok(None),
            waiting => waiting?,
        };
        if is_empty(&left_waiting.root) {
            return remove(&self.waiting).map(|_| reason);
        }
        self.finish(&mut waiting, left_waiting);
        save(&waiting, &waiting.new_bytes()?).map(|()| reason)
    }

    fn plan_main(
        &self,
        changes: &Unwritten,
        earlier: &Value,
        waiting: &mut Contents,
        modules: &[Arc<Module>],
    ) -> Result<(TextFile, Vec<u8>), Error> {
        let mut main = open(&self.main, modules)?;
        if main.original.is_none() && !earlier.is_null() {
            main.root = earlier.clone();
        }
        let mut contents = contents_of(&main, modules);
        waiting::move_over(waiting, &mut contents);
        changes.make_in(&mut contents);
        self.finish(&mut main, contents);
        let bytes = main.new_bytes()?;
        Ok((main, bytes))
    }

    fn finish(&self, file: &mut TextFile, mut contents: Contents) {
        let modules = contents.modules().to_vec();
        let has_secret = |module: &Arc<Module>| {
            let mut secrets = module.settings.iter().filter(|setting| setting.is_secret());
            secrets.any(|setting| contents.get(module, setting.name()).is_some())
        };
        file.is_private = modules.iter().any(has_secret);
        file.root = contents.root;
        if let Some(name) = &self.name_to_store {
            file.root.put(&[NAME_KEY.into()], Some(name.as_str().into()));
        }
    }
}

/// Fails if the format of `file` cannot spell what the edit has touched. Only a value with parts can
/// be too deep, or too odd.
pub(super) fn check_format_can_hold(file: &SettingsFile, edit: &ChoiceEdit) -> Result<(), String> {
    let has_parts =
        |path| edit.choice.as_ref().and_then(|it| it.at(path)).is_some_and(|it| !it.is_scalar());
    if !edit.touched.iter().any(|path| has_parts(&path[..])) {
        return Ok(());
    }
    let (modules, empty) = (vec![edit.module.clone()], Document::parse(file.name.clone(), b""));
    let empty =
        empty.map(|it| it.typed_for(&modules).unwrap_or(it)).map_err(|why| why.to_string())?;
    let mut contents = Contents::new(Value::Null, None, true, modules);
    contents.edit(edit);
    empty.edited(contents.root.make_table()).map(drop)
}

fn open(file: &SettingsFile, modules: &[Arc<Module>]) -> Result<TextFile, Error> {
    TextFile::open_part(file, modules, |bytes| before_zeros(file, bytes).unwrap_or(bytes))
}

fn contents_of(file: &TextFile, modules: &[Arc<Module>]) -> Contents {
    Contents::new(file.root.clone(), file.guessed(), true, modules.to_vec())
}

fn is_empty(root: &Value) -> bool {
    root.as_table().into_iter().flat_map(Table::keys).all(|key| key == NAME_KEY)
}

/// What a power cut has left of the file is first copied beside it, as `player.toml.damaged`.
fn save(file: &TextFile, bytes: &[u8]) -> Result<(), Error> {
    if let Some(damaged) =
        file.original.as_ref().filter(|it| before_zeros(&file.file, it).is_some())
    {
        let aside = file.file.path.with_added_extension("damaged");
        atomic_file::replace_privately(&aside, damaged)
            .map_err(|error| io_failure(&file.file, &error))?;
    }
    if file.original.as_deref() == Some(bytes) { Ok(()) } else { file.write(bytes) }
}

/// Creates the file's folder and locks it, so that other games do not write there until the result is dropped. Returns
/// `None` if the folder cannot be locked, or another game holds the lock for longer than `patience`. The write then
/// goes ahead without the lock, and a file of choices relies on the check that it has not changed since it was read.
pub(super) fn take_turn(file: &SettingsFile, patience: Duration) -> Result<Option<File>, Error> {
    let folder = file.path.parent().map(PathBuf::from).unwrap_or_default();
    fs::create_dir_all(&folder).map_err(|error| io_failure(file, &error))?;
    let start = Instant::now();
    loop {
        match System::take_turn(&folder) {
            Err(error) if error.kind() == ErrorKind::WouldBlock && start.elapsed() < patience => {
                std::thread::sleep(Duration::from_millis(1));
            }
            turn => return Ok(turn.ok()),
        }
    }
}

pub(super) fn remove(file: &SettingsFile) -> Result<bool, Error> {
    match fs::remove_file(&file.path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(io_failure(file, &error)),
    }
}
