//! All that one store holds, as a tree, and how a choice is read from it and put into it.
//!
//! The tree is kept as it was stored. A change puts one member of one table, so what this build does
//! not know, in any module or version, stays as it is.

use std::sync::Arc;

use foldhash::HashMap;

use super::versions::{BASE, FINGERPRINT, ModuleChoices, VersionTable, Versions, name_in_table};
use crate::declare::Module;
use crate::declare::VERSION;
use crate::value::{Number, Path, Text, Value, path};

/// In the device's table of a module: the parts that were reset there, and for which a choice that
/// all machines share must therefore not count.
pub(super) const IGNORE_SHARED: &str = "$ignore_shared";

pub(crate) struct Contents {
    pub root: Value,
    guessed: Option<Value>,
    is_file: bool,
    modules: Vec<Arc<Module>>,
    /// By a module's address.
    known: HashMap<usize, KnownModule>,
    /// The paths of the members that were put or taken out, until the store takes this list.
    pub changed: Vec<Path>,
}

struct KnownModule {
    choices: ModuleChoices,
    /// The path of the present version's table, once that is there and up to date.
    settled: Option<Path>,
}

impl Contents {
    /// `guessed` is the same tree as its format reads it without today's types, if that differs.
    pub fn new(
        root: Value,
        guessed: Option<Value>,
        is_file: bool,
        modules: Vec<Arc<Module>>,
    ) -> Self {
        Self { root, guessed, is_file, modules, known: HashMap::default(), changed: Vec::new() }
    }

    pub fn modules(&self) -> &[Arc<Module>] {
        &self.modules
    }

    pub fn add_modules(&mut self, modules: &[Arc<Module>]) {
        self.modules.extend_from_slice(modules);
    }

    pub(super) fn versions<'a>(&'a self, module: &'a Arc<Module>) -> Versions<'a> {
        let Self { root, guessed, is_file, modules, .. } = self;
        Versions { module, root, guessed: guessed.as_ref(), is_file: *is_file, modules }
    }

    pub(super) fn of_module(&mut self, module: &Arc<Module>) -> &ModuleChoices {
        &self.known(module).choices
    }

    /// The choice for the setting `name`, in the module's present version.
    pub fn get(&mut self, module: &Arc<Module>, name: &str) -> Option<Value> {
        let own = self.of_module(module).choices.get(name).cloned();
        own.or_else(|| {
            keys_in_other_sections(module, name).find_map(|key| self.moved_here(module, name, key))
        })
    }

    /// A list of keys in a module's table, such as [`IGNORE_SHARED`].
    pub fn get_keys(&mut self, module: &Arc<Module>, name: &str) -> Vec<Path> {
        let Some(Value::List(list)) = self.of_module(module).choices.get(name) else {
            return Vec::new();
        };
        let keys = list.values().filter_map(Value::as_text).map(path::split);
        keys.filter(|key| !key.is_empty()).collect()
    }

    /// A former key in another section stays for the build that knows it, until a reset.
    pub fn set(&mut self, module: &Arc<Module>, name: &str, choice: Option<Value>) {
        for key in keys_in_other_sections(module, name).filter(|_| choice.is_none()) {
            match self.module_of(key) {
                Some((other, name)) if self.of_module(&other).choices.contains(name) => {
                    self.set(&other, name, None)
                }
                Some(_) => {}
                None => self.put(path::split(key), None),
            }
        }
        let known = self.known(module);
        let is_stuck = known
            .choices
            .failures
            .iter()
            .any(|(path, _)| name_in_table(module, path) == Some(name));
        // A reset with nothing to take out makes no table.
        if choice.is_none() && !known.choices.choices.contains(name) && !is_stuck {
            return;
        }
        let table = known.settled.clone().unwrap_or_else(|| self.settle(module));
        self.note_as_seen(module, &table, name, is_stuck && choice.is_none());
        self.put_choice(module, &table, name, choice);
    }

    /// Whether the present version has a table, and the older versions' tables have changed since it was last
    /// brought up to date with them.
    pub fn is_behind(&mut self, module: &Arc<Module>) -> bool {
        let ModuleChoices { newest, older, .. } = self.of_module(module);
        let (Some(own), Some((_, fingerprint))) = (newest.clone(), older.clone()) else {
            return false;
        };
        let seen = self.root.at(&own.path(module)).and_then(|it| it.at(&[BASE, FINGERPRINT]));
        own.version == module.version() && seen.and_then(Value::as_text) != Some(&fingerprint)
    }

    /// Makes the present version's table, or brings it up to date, and gives its path. The older
    /// tables stay as they are.
    pub fn settle(&mut self, module: &Arc<Module>) -> Path {
        let newest =
            self.of_module(module).newest.clone().filter(|it| it.version == module.version());
        let own = newest.unwrap_or_else(|| self.versions(module).new_table());
        let table = own.path(module);
        if own.version > 1 || own.holder.is_some() {
            self.put(
                member(&table, VERSION),
                Some(Value::Number(Number::Unsigned(own.version.into()))),
            );
        }
        let ModuleChoices { choices, own: stored, older, .. } = self.of_module(module);
        let (choices, stored) = (choices.clone(), stored.clone());
        // Skip a table that was just made at the section's plain path, and is the only one: no older table remains.
        if let Some((older, fingerprint)) = older
            .clone()
            .filter(|_| own.holder.is_some() || self.versions(module).tables().len() > 1)
        {
            let mut base = self.root.at(&member(&table, BASE)).cloned().unwrap_or_default();
            base.put(&[FINGERPRINT.into()], Some(Value::Text(fingerprint)));
            for name in module.settings.iter().map(|setting| setting.name()).chain([IGNORE_SHARED])
            {
                let was_given_up = base.child(name).filter(|it| it.is_null());
                base.put(&[name.into()], older.get(name).or(was_given_up).cloned());
                if choices.get(name) != stored.get(name) {
                    self.put_choice(module, &table, name, choices.get(name).cloned());
                }
            }
            self.put(member(&table, BASE), Some(base));
        }
        let known = self.known(module);
        (known.choices.newest, known.settled) = (Some(own), Some(table.clone()));
        table
    }

    /// Takes away the module's tables, of this version and the older ones.
    pub fn remove_tables(&mut self, module: &Arc<Module>) {
        for table in self.versions(module).tables() {
            let place = table.path(module);
            let stored =
                self.root.at(&place).and_then(Value::as_table).cloned().unwrap_or_default();
            let values = self.versions(module).values(&table);
            let is_own = |name: &&Text| {
                values.contains(name) || [VERSION, BASE, IGNORE_SHARED, RESETS].contains(&&***name)
            };
            stored
                .keys()
                .filter(is_own)
                .for_each(|name| drop(self.root.take(&member(&place, name), 0)));
            if stored.is_empty() {
                self.root.take(&place, 0);
            }
        }
        self.known.remove(&Arc::as_ptr(module).addr());
    }

    /// Puts or takes out one member of the tree.
    pub fn put(&mut self, path: Path, value: Option<Value>) {
        let is_there = match (self.root.at(&path), &value) {
            (Some(old), Some(new)) => old.is_scalar() && old.is_identical(new),
            (old, new) => old.is_none() && new.is_none(),
        };
        if !is_there {
            self.root.put(&path, value);
            self.changed.push(path);
        }
    }

    fn put_choice(
        &mut self,
        module: &Arc<Module>,
        table: &[Text],
        name: &str,
        choice: Option<Value>,
    ) {
        let former = aliases(module, name).filter(|it| !it.contains('.'));
        let mut places = [name].into_iter().chain(former).map(|it| member(table, it));
        match &choice {
            // A choice stays under the name that it has. So if `fov` was renamed, an older build still shares it.
            Some(_) => {
                let place = places.find(|place| self.root.at(place).is_some());
                self.put(place.unwrap_or_else(|| member(table, name)), choice.clone());
            }
            None => places.for_each(|place| self.put(place, None)),
        }
        let choices = &mut self.known(module).choices.choices;
        match choice {
            Some(choice) => choices.insert(name.into(), choice),
            None => drop(choices.remove(name)),
        }
    }

    /// Records in `$base` what the older tables have for `name`, unless something is recorded already. `settle` does
    /// that for the module's own settings, but a key that has moved to another module needs it too.
    ///
    /// `is_given_up` means that the player reset a choice that cannot be migrated. That is recorded as
    /// `null`, so that the choice does not come back in a build that can migrate it.
    fn note_as_seen(
        &mut self,
        module: &Arc<Module>,
        table: &[Text],
        name: &str,
        is_given_up: bool,
    ) {
        let older =
            self.of_module(module).older.as_ref().and_then(|(older, _)| older.get(name)).cloned();
        let Some(older) = older.or(is_given_up.then_some(Value::Null)) else { return };
        let place = member(table, BASE);
        if let Some(mut base) =
            self.root.at(&place).filter(|base| base.child(name).is_none()).cloned()
        {
            base.put(&[name.into()], Some(older));
            self.put(place, Some(base));
        }
    }

    /// The choice under `key`, which the setting `name` had when it was in another section. That
    /// section's module migrates it first, and then this one, as it would a choice of version 1.
    fn moved_here(&mut self, module: &Arc<Module>, name: &str, key: &str) -> Option<Value> {
        let choice = match self.module_of(key) {
            Some((other, name)) => self.of_module(&other).choices.get(name)?.clone(),
            None => self.root.at(&path::split(key))?.clone(),
        };
        let values = Value::Table([(name.into(), choice)].into_iter().collect());
        let (migrated, _) =
            self.versions(module).migrated(&VersionTable::beside_others(1), Some(&values), None);
        migrated.get(name).cloned()
    }

    /// The module whose section `key` lies in, and the name there.
    fn module_of<'k>(&self, key: &'k str) -> Option<(Arc<Module>, &'k str)> {
        let (section, name) = key.rsplit_once('.')?;
        Some((self.modules.iter().find(|it| it.mount.path == section)?.clone(), name))
    }

    fn known(&mut self, module: &Arc<Module>) -> &mut KnownModule {
        let Self { root, guessed, is_file, modules, known, .. } = self;
        known.entry(Arc::as_ptr(module).addr()).or_insert_with(|| {
            let versions =
                Versions { module, root, guessed: guessed.as_ref(), is_file: *is_file, modules };
            KnownModule { choices: versions.read(), settled: None }
        })
    }
}

/// In a waiting file's table of a module: the parts that were reset, which the main file may still have.
pub(super) const RESETS: &str = "$reset";

/// Keys as a table's list of them, for [`Contents::get_keys`].
pub(super) fn key_list(keys: &[Path]) -> Option<Value> {
    let texts = keys.iter().map(|key| Value::from(&*path::join("", key)));
    (!keys.is_empty()).then(|| Value::List(texts.collect()))
}

fn member(table: &[Text], name: &str) -> Path {
    table.iter().cloned().chain([name.into()]).collect()
}

fn aliases<'a>(module: &'a Module, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    module.field(name).into_iter().flat_map(|field| module.settings[field].aliases())
}

/// The setting's former keys that include a section, such as `video.zoom`. They apply only to a module that
/// is mounted at its declared section.
fn keys_in_other_sections<'a>(
    module: &'a Module,
    name: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let is_usual = module.mount.path == module.mount.declaration.module;
    aliases(module, name).filter(move |alias| is_usual && alias.contains('.'))
}
