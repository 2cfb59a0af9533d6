//! The safe start's record for one store: how many starts in a row have not finished, what this
//! device has changed since the last one that did, and what has been taken back.
//!
//! It has changes, and no copy of the choices, so that what a cloud sync brought is never undone. Of a
//! `secret` it has only the key.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::choices::parts::{copy_parts, undone};
use crate::declare::{Module, SettingInfo};
use crate::stack::versions::{move_former_key, stamp, stamp_path, upgrade, version_in};
use crate::value::{Number, Path, Table, Value, path};

const FORMAT_KEY: &str = "safe_start_format";
const FORMAT: u64 = 1;

#[derive(Clone, Default)]
pub(super) struct Record {
    /// How many starts in a row did not reach `mark_started`, counted from the last one that took something back.
    pub unfinished: u64,
    /// The starts that crashed or were killed since the first step was taken. `None` before that step.
    pub crashes: Option<u64>,
    /// Since the last finished start loaded its choices.
    pub changes: Changes,
    /// The keys that a command or a launcher has changed since the last start failed. That is likely
    /// a repair, so the next start tries them.
    pub untried: BTreeSet<String>,
    /// What the safe start itself has changed. Undoing these gives the player their choices back.
    pub taken_back: Changes,
}

/// The changed settings' choices before and after, as two trees laid out like a file of choices. Each
/// module's table has a `$version`, so that it can be migrated like any other.
#[derive(Clone, Default)]
pub(super) struct Changes {
    before: Value,
    after: Value,
    /// The keys of the `secret` settings that were changed.
    pub secrets: BTreeSet<String>,
}

impl Record {
    /// `None` if it is damaged, or of another format.
    pub fn read(stored: &Value) -> Option<Self> {
        let number = |name| match stored.child(name)? {
            Value::Number(Number::Unsigned(number)) => Some(*number),
            _ => None,
        };
        (number(FORMAT_KEY)? == FORMAT).then_some(Self {
            unfinished: number("unfinished")?,
            crashes: number("crashes"),
            changes: Changes::read(stored)?,
            untried: read_keys(stored.child("untried")),
            taken_back: stored.child("taken_back").and_then(Changes::read).unwrap_or_default(),
        })
    }

    pub fn to_value(&self) -> Value {
        let number = |number| Value::Number(Number::Unsigned(number));
        let mut table = Table::from_iter([
            (FORMAT_KEY.into(), number(FORMAT)),
            ("unfinished".into(), number(self.unfinished)),
            ("crashes".into(), self.crashes.map_or(Value::Null, number)),
            ("untried".into(), key_list(&self.untried)),
            ("taken_back".into(), Value::Table(self.taken_back.to_table())),
        ]);
        self.changes
            .to_table()
            .iter()
            .for_each(|(name, value)| table.insert(name.clone(), value.clone()));
        Value::Table(table)
    }
}

impl Changes {
    /// Notes that a choice goes from `old` to `new`.
    pub fn add(
        &mut self,
        module: &Arc<Module>,
        setting: &SettingInfo,
        old: Option<&Value>,
        new: Option<&Value>,
    ) {
        if setting.is_secret() {
            self.forget(module, setting);
            self.secrets.extend((old != new).then(|| setting.key().to_owned()));
            return;
        }
        let before = self.undone(module, setting, old);
        self.put(module, setting, [before, new.cloned()]);
    }

    /// The choice `present` with the recorded changes undone, except in parts that have changed again since.
    pub fn undone(
        &mut self,
        module: &Arc<Module>,
        setting: &SettingInfo,
        present: Option<&Value>,
    ) -> Option<Value> {
        let [before, after] = self.get(module, setting);
        undone(setting.merge_rule(), present, (before.as_ref(), after.as_ref()))
    }

    /// Drops the changes to these parts of a choice.
    pub fn forget_parts(&mut self, module: &Arc<Module>, setting: &SettingInfo, paths: &[Path]) {
        self.secrets.remove(setting.key());
        let [before, after] = self.get(module, setting);
        if before != after {
            let before = copy_parts(setting.merge_rule(), after.as_ref(), before, paths);
            self.put(module, setting, [before, after]);
        }
    }

    /// Takes a setting's values out of both trees, and says if they differed.
    pub fn forget(&mut self, module: &Arc<Module>, setting: &SettingInfo) -> bool {
        let [before, after] = self.get(module, setting);
        if before.is_some() || after.is_some() {
            self.put(module, setting, [None, None]);
        }
        before != after
    }

    /// The last recorded choice for `setting`. The outer `None` means that nothing is recorded for its
    /// module, and the inner one that the setting had no choice.
    pub fn latest(&mut self, module: &Arc<Module>, setting: &SettingInfo) -> Option<Option<Value>> {
        let [_, after] = self.get(module, setting);
        self.after.at(&stamp_path(module)).map(|_| after)
    }

    /// The choice before and after.
    fn get(&mut self, module: &Arc<Module>, setting: &SettingInfo) -> [Option<Value>; 2] {
        if self.after.is_null() {
            return [None, None];
        }
        self.upgrade(module);
        [&self.before, &self.after]
            .map(|root| module.spellings(setting).find_map(|key| root.at(&key)).cloned())
    }

    fn put(&mut self, module: &Module, setting: &SettingInfo, choices: [Option<Value>; 2]) {
        for (root, choice) in [&mut self.before, &mut self.after].into_iter().zip(choices) {
            stamp(module, root);
            move_former_key(module, setting.index(), root);
            root.put(&path::split(setting.key()), choice);
        }
    }

    /// Changes that this version cannot read are forgotten.
    fn upgrade(&mut self, module: &Arc<Module>) {
        let version = version_in(module, &self.after);
        if version.as_ref().is_ok_and(|version| version.is_none_or(|it| it == module.version())) {
            return;
        }
        let mut is_readable = version.is_ok();
        for root in [&mut self.before, &mut self.after] {
            is_readable &= upgrade(module, root, &[Path::new()], 1, None).failures.is_empty();
        }
        for root in [&mut self.before, &mut self.after].into_iter().filter(|_| !is_readable) {
            let keys = module.settings.iter().flat_map(|setting| module.spellings(setting));
            keys.chain([stamp_path(module)]).for_each(|key| drop(root.take(&key, 0)));
        }
    }

    fn read(stored: &Value) -> Option<Self> {
        let (before, after) = (stored.child("before")?.clone(), stored.child("after")?.clone());
        Some(Self { before, after, secrets: read_keys(stored.child("secrets")) })
    }

    fn to_table(&self) -> Table {
        let members = [
            ("before", self.before.clone()),
            ("after", self.after.clone()),
            ("secrets", key_list(&self.secrets)),
        ];
        members.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }
}

fn read_keys(list: Option<&Value>) -> BTreeSet<String> {
    let Some(Value::List(keys)) = list else { return BTreeSet::new() };
    keys.values().filter_map(Value::as_text).map(Into::into).collect()
}

fn key_list(keys: &BTreeSet<String>) -> Value {
    Value::List(keys.iter().map(|key| Value::from(&**key)).collect())
}
