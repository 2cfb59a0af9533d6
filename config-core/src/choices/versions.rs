//! Each version of a module has a table of its own among the choices, so an older build finds its own.
//!
//! ```toml
//! [pad]                       # version 1, which names none
//! sensitivity = 150
//!
//! ["$v2".pad]
//! "$version" = 2
//! speed = 2.5
//! "$base" = { "$of" = "5f0c…", speed = 1.5 }
//! ```
//!
//! `$base` records the migrated values of the older tables, as they were when this version last read them. If
//! a part of them differs from `$base` now, an older build has changed that part since, and its change wins.

use std::sync::Arc;

use super::parts::{copy_parts, rule_of};
use crate::declare::Module;
use crate::declare::VERSION;
use crate::stack::versions::{move_former_key, read_stamp, upgrade};
use crate::value::diff::part_names;
use crate::value::{Number, Order, Path, Table, Text, Value, ValueError};

pub(super) const BASE: &str = "$base";
/// The key in `$base` for a fingerprint of the older tables as they were stored. While the fingerprint
/// matches, no older build has changed them. Any difference from `$base` then comes from a corrected
/// migration, and must not replace a later choice.
pub(super) const FINGERPRINT: &str = "$of";
/// The fingerprint of a table from before there was a `$base`. It is taken to be up to date.
#[cfg(feature = "userdata")]
pub(super) const UNKNOWN_BASE: &str = "unknown";

/// One version's table in a store.
#[derive(Clone)]
pub(super) struct VersionTable {
    pub version: u32,
    /// The top-level name that it lies under, such as `$v2`. `None` if it has the section's own place.
    pub holder: Option<Text>,
}

/// What a store's tables for one module come to, in the module's present version.
pub(super) struct ModuleChoices {
    /// By the settings' present names. What is no setting is here too.
    pub choices: Table,
    /// The newest table that this build can read.
    pub newest: Option<VersionTable>,
    /// The present version's table as it is stored, but with the settings' present names.
    pub own: Table,
    /// What the older versions' tables come to, if there are any, and their fingerprint.
    pub older: Option<(Table, Text)>,
    /// What could not be migrated, by its path in the store.
    pub failures: Vec<(Path, ValueError)>,
}

/// One module's tables in one store.
pub(super) struct Versions<'a> {
    pub module: &'a Arc<Module>,
    pub root: &'a Value,
    /// The same as a format such as RON reads it without today's types.
    pub guessed: Option<&'a Value>,
    /// Whether the store is a file, which people may edit by hand.
    pub is_file: bool,
    pub modules: &'a [Arc<Module>],
}

impl VersionTable {
    pub fn beside_others(version: u32) -> Self {
        Self { version, holder: Some(format!("$v{version}").into()) }
    }

    pub fn path(&self, module: &Module) -> Path {
        self.holder.iter().cloned().chain(module.section()).collect()
    }
}

/// The version that a top-level name such as `$v2` holds the tables of.
pub(super) fn version_held_by(name: &str) -> Option<u32> {
    name.strip_prefix("$v")?.parse().ok()
}

/// The member of one of the module's tables that `path` in a store leads to or through.
pub(super) fn name_in_table<'p>(module: &Module, path: &'p [Text]) -> Option<&'p str> {
    let has_holder = path.first().is_some_and(|name| version_held_by(name).is_some());
    path.get(module.section().len() + usize::from(has_holder)).map(Text::as_str)
}

impl Versions<'_> {
    /// Those that this build can read, oldest first.
    pub fn tables(&self) -> Vec<VersionTable> {
        let (known, section) = (self.module.version(), self.module.section());
        let version_in = |root: &Value| match root.at(&section)?.as_table()?.get(VERSION) {
            Some(stamp) => read_stamp(stamp, known).ok(),
            None => Some(1),
        };
        // In UserData a table that has lost its last key leaves nothing behind.
        let plain = version_in(self.root).or((!self.is_file).then_some(1));
        let mut tables =
            Vec::from_iter(plain.map(|version| VersionTable { version, holder: None }));
        for (name, root) in self.root.as_table().into_iter().flat_map(Table::iter) {
            let has_table = || root.at(&section).is_some_and(|it| it.child(VERSION).is_some());
            if let Some(version) = version_held_by(name).filter(|it| *it <= known && has_table()) {
                tables.push(VersionTable { version, holder: Some(name.clone()) });
            }
        }
        tables.order_by_key(|table| table.version);
        tables
    }

    /// Where the present version's table is to be made. In a file, the first to come has the section's own place.
    pub fn new_table(&self) -> VersionTable {
        let plain = VersionTable { version: self.module.version(), holder: None };
        let has_stamp =
            self.stored(self.root, &plain).is_some_and(|it| it.child(VERSION).is_some());
        if self.is_file && !has_stamp && self.values(&plain).is_empty() {
            plain
        } else {
            VersionTable::beside_others(plain.version)
        }
    }

    pub fn read(&self) -> ModuleChoices {
        let (own, choices, newest, older, failures) = Default::default();
        let mut all = ModuleChoices { own, choices, newest, older, failures };
        let mut earlier = Vec::new();
        for table in self.tables() {
            let stored = self.stored(self.root, &table);
            let guessed = self.guessed.and_then(|root| self.stored(root, &table));
            let (own, failures) = self.migrated(&table, stored, guessed);
            let mut choices = own.clone();
            if !earlier.is_empty() {
                let base = stored.and_then(|it| it.child(BASE));
                let older = (all.choices.clone(), fingerprint(&earlier));
                let guessed = guessed.and_then(|it| it.child(BASE));
                self.catch_up(
                    &mut choices,
                    &table,
                    (base, guessed),
                    &older,
                    all.failures.is_empty(),
                );
                all.older = Some(older);
            }
            // A value that cannot be migrated is of no concern once the player has chosen anew, or has reset it.
            let is_settled = |name: &str| {
                own.contains(name)
                    || stored.and_then(|it| it.at(&[BASE, name])).is_some_and(Value::is_null)
            };
            all.failures
                .retain(|(path, _)| !name_in_table(self.module, path).is_some_and(is_settled));
            all.failures.extend(failures);
            earlier.push(Value::Table(self.values(&table)));
            (all.own, all.choices, all.newest) = (own, choices, Some(table));
        }
        if all.newest.as_ref().is_some_and(|newest| newest.version < self.module.version()) {
            (all.own, all.older) =
                (Table::default(), Some((all.choices.clone(), fingerprint(&earlier))));
        }
        all
    }

    /// Updates `choices`, which were read from `table`, with the parts that have changed in the `older`
    /// tables since `base` was recorded.
    fn catch_up(
        &self,
        choices: &mut Table,
        table: &VersionTable,
        (base, guessed): (Option<&Value>, Option<&Value>),
        (older, fingerprint): &(Table, Text),
        is_older_whole: bool,
    ) {
        let seen = base.and_then(|base| base.child(FINGERPRINT)?.as_text());
        #[cfg(feature = "userdata")]
        if seen == Some(UNKNOWN_BASE) {
            return;
        }
        let (base, older) =
            (Value::Table(self.migrated(table, base, guessed).0), Value::Table(older.clone()));
        for name in part_names(&older, &base) {
            let (was, now, own) = (base.child(&name), older.child(&name), choices.get(&name));
            let has_changed = if seen == Some(fingerprint) {
                // No older build has changed anything. Take only a choice that this table has never seen,
                // because it could not be migrated when the table was made, or was not a setting then.
                was.is_none() && own.is_none()
            } else {
                // A choice that is missing from the older tables counts as reset only if all of them could be migrated.
                now.is_some() || is_older_whole
            };
            if has_changed {
                let rule = rule_of(self.module, &name);
                let choice = copy_parts(rule, now, own.cloned(), &rule.changed_leaves(was, now));
                match choice {
                    Some(choice) => choices.insert(name, choice),
                    None => drop(choices.remove(&name)),
                }
            }
        }
    }

    /// `values`, which are of the version of `table`, in the present version and under the present names.
    pub fn migrated(
        &self,
        table: &VersionTable,
        values: Option<&Value>,
        guessed: Option<&Value>,
    ) -> (Table, Vec<(Path, ValueError)>) {
        let (module, section) = (self.module, self.module.section());
        let in_section = |values: Option<&Value>| {
            let mut values = values.and_then(Value::as_table).cloned().unwrap_or_default();
            values.retain(|name, _| {
                ![BASE, FINGERPRINT].contains(&&**name) && version_held_by(name).is_none()
            });
            // Without a stamp, a table may have been typed in today.
            if !self.is_file || table.holder.is_some() || table.version > 1 {
                values
                    .insert(VERSION.into(), Value::Number(Number::Unsigned(table.version.into())));
            }
            let mut root = Value::Null;
            root.put(&section, Some(Value::Table(values)));
            root
        };
        let (mut root, guessed) = (in_section(values), guessed.map(|it| in_section(Some(it))));
        let failures = upgrade(module, &mut root, &[Path::new()], 1, guessed.as_ref()).failures;
        for setting in module.settings.iter().filter(|it| it.aliases().next().is_some()) {
            move_former_key(module, setting.index(), &mut root);
        }
        let mut values = root.at(&section).and_then(Value::as_table).cloned().unwrap_or_default();
        values.retain(|name, _| name != VERSION && !self.is_of_others(name));
        let in_store =
            |(path, error): (Path, _)| (table.holder.iter().cloned().chain(path).collect(), error);
        (values, failures.into_iter().map(in_store).collect())
    }

    /// The table's members, less its marks and the sections of other modules.
    pub fn values(&self, table: &VersionTable) -> Table {
        let stored = self.stored(self.root, table).and_then(Value::as_table);
        let mut values = stored.cloned().unwrap_or_default();
        values.retain(|name, _| !name.starts_with('$') && !self.is_of_others(name));
        values
    }

    fn is_of_others(&self, name: &str) -> bool {
        let section = &self.module.mount.path;
        if self.module.field(name).is_some() {
            return false;
        }
        let key = if section.is_empty() { name.to_owned() } else { format!("{section}.{name}") };
        self.modules.iter().any(|other| crate::registry::is_within(&other.mount.path, &key))
    }

    fn stored<'v>(&self, root: &'v Value, table: &VersionTable) -> Option<&'v Value> {
        root.at(&table.path(self.module))
    }
}

/// The same for the same values, in any order and any format.
fn fingerprint(tables: &[Value]) -> Text {
    let text = Value::List(tables.iter().cloned().collect()).to_string();
    super::short_hash(&text, 8).into()
}
