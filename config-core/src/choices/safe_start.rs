//! The safe start's record for one store: how many starts in a row have not finished, and what this
//! device has changed since the last one that did.
//!
//! It has changes, and no copy of the choices, so that what a cloud sync brought is never undone.

use std::sync::Arc;

use super::parts::undone;
use super::table::{choice_in, remove_table, upgraded};
use crate::declare::Module;
use crate::stack::versions::{move_former_key, stamp, stamp_path, version_in};
use crate::value::{Number, Value, path};

const FORMAT_KEY: &str = "safe_start_format";
const FORMAT: u64 = 1;

/// After so many unfinished starts, the next takes the changes back.
pub(super) const MAX_UNFINISHED: u64 = 2;

#[derive(Default)]
pub(super) struct Record {
    pub unfinished: u64,
    /// Since the last finished start loaded its choices.
    pub changes: Changes,
    /// Since this start did. They are all that is left once it has finished.
    pub of_this_start: Changes,
    /// The keys that a command or a launcher has changed since the last start failed. That is likely
    /// a repair, so the next start tries them.
    pub untried: Vec<String>,
}

/// Two trees as a file of choices has them, with the settings that were changed. Each module's table
/// is stamped, so that it can be migrated like any other.
#[derive(Clone, Default)]
pub(super) struct Changes {
    before: Value,
    after: Value,
}

impl Record {
    /// `None` if it is damaged, or of another format.
    pub fn read(stored: &Value) -> Option<Self> {
        let number = |name| match stored.child(name)? {
            Value::Number(Number::Unsigned(number)) => Some(*number),
            _ => None,
        };
        let (before, after) = (stored.child("before")?.clone(), stored.child("after")?.clone());
        let (unfinished, changes) = (number("unfinished")?, Changes { before, after });
        let untried = match stored.child("untried") {
            Some(Value::List(keys)) => {
                keys.values().filter_map(Value::as_text).map(Into::into).collect()
            }
            _ => Vec::new(),
        };
        let record = Self { unfinished, changes, untried, ..Self::default() };
        (number(FORMAT_KEY)? == FORMAT).then_some(record)
    }

    pub fn to_value(&self) -> Value {
        let number = |number| Value::Number(Number::Unsigned(number));
        let members = [
            (FORMAT_KEY, number(FORMAT)),
            ("unfinished", number(self.unfinished)),
            ("before", self.changes.before.clone()),
            ("after", self.changes.after.clone()),
            ("untried", Value::List(self.untried.iter().map(|key| Value::from(&**key)).collect())),
        ];
        Value::Table(members.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

impl Changes {
    /// Notes that a choice goes from `old` to `new`.
    pub fn add(
        &mut self,
        module: &Arc<Module>,
        field: usize,
        old: Option<&Value>,
        new: Option<&Value>,
    ) {
        let before = self.undone(module, field, old);
        let key = path::split(module.settings[field].key());
        for (root, choice) in [(&mut self.before, before), (&mut self.after, new.cloned())] {
            stamp(module, root);
            move_former_key(module, field, root);
            root.put(&key, choice);
        }
    }

    /// The choice `present`, without those of the changes that still stand in it.
    pub fn undone(
        &mut self,
        module: &Arc<Module>,
        field: usize,
        present: Option<&Value>,
    ) -> Option<Value> {
        self.upgrade(module);
        let [before, after] =
            [&self.before, &self.after].map(|root| choice_in(module, field, root));
        undone(module.settings[field].merge_rule(), present, (before, after))
    }

    /// The latest choice that was noted. `None` if nothing was of that module.
    pub fn latest(&mut self, module: &Arc<Module>, field: usize) -> Option<Option<Value>> {
        self.upgrade(module);
        self.after.at(&stamp_path(module))?;
        Some(choice_in(module, field, &self.after).cloned())
    }

    /// Changes that this version cannot read are forgotten.
    fn upgrade(&mut self, module: &Arc<Module>) {
        let version = version_in(module, &self.after);
        if version.is_ok_and(|version| version.is_none_or(|it| it == module.version())) {
            return;
        }
        let readable = |root| upgraded(module, root).filter(|table| table.failures.is_empty());
        match (readable(&self.before), readable(&self.after)) {
            (Some(before), Some(after)) => (self.before, self.after) = (before.root, after.root),
            _ => [&mut self.before, &mut self.after]
                .into_iter()
                .for_each(|root| remove_table(module, root)),
        }
    }
}
