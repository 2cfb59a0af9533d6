//! One module's choices in a file's content, and the changes that wait to be made to them.

use std::sync::Arc;

use super::parts::{changed_parts, put_part};
use crate::declare::Module;
use crate::stack::versions::{upgrade, version_in};
use crate::stack::{Content, Layer};
use crate::value::{Path, Text, Value, ValueError, path};

/// In the waiting file, the list of a module's parts that were reset.
const RESETS: &str = "$reset";

/// A new value for one part of a setting's choice. `None` takes it out.
#[derive(Clone)]
pub(super) struct Change {
    pub field: usize,
    pub path: Path,
    pub part: Option<Value>,
}

/// A file's content, with one module's table in its present version.
pub(super) struct Upgraded {
    pub root: Value,
    /// What had to be left out. While there is any, the table is not written.
    pub failures: Vec<(Path, ValueError)>,
}

/// `None` if the file cannot be read, or does not parse.
pub(super) fn content(file: &Layer) -> Option<Value> {
    match &*file.content {
        _ if file.content.is_broken() => None,
        Content::Document(document) => Some(Value::Table(document.root.clone())),
        _ => Some(Value::Null),
    }
}

/// `None` if the table is of a newer version. Choices without a stamp are of version 1.
pub(super) fn upgraded(module: &Arc<Module>, root: &Value) -> Option<Upgraded> {
    version_in(module, root).ok()?;
    let mut root = root.clone();
    let failures = upgrade(module, &mut root, &[Path::new()], 1).failures;
    Some(Upgraded { root, failures })
}

/// The choice under a setting's key, or else under a former one.
pub(super) fn choice_in<'a>(module: &Module, field: usize, root: &'a Value) -> Option<&'a Value> {
    module.spellings(&module.settings[field]).find_map(|key| root.at(&key))
}

/// Whether the waiting file's table is for this game. It is not if an older game wrote it only
/// because it could not read the main file's table, which then stands as its own version left it.
pub(super) fn is_due(module: &Module, main: &Value, waiting: &Value) -> bool {
    let version = |root| version_in(module, root).map(|version| version.unwrap_or(1));
    match (version(main), version(waiting)) {
        (Ok(main), Ok(waiting)) => waiting >= main,
        (_, waiting) => waiting.is_ok(),
    }
}

/// What the waiting file has for the main one.
pub(super) fn waiting_changes(module: &Module, waiting: &Value) -> Vec<Change> {
    let (mut changes, resets) = (Vec::new(), resets_in(module, waiting));
    for (field, setting) in module.settings.iter().enumerate() {
        for reset in resets.iter().filter(|reset| reset[0] == setting.field.key) {
            changes.push(Change { field, path: reset[1..].to_vec(), part: None });
        }
        let choice = choice_in(module, field, waiting);
        for path in changed_parts(setting.merge_rule(), None, choice) {
            changes.push(Change { field, part: choice.and_then(|it| it.at(&path)).cloned(), path });
        }
    }
    changes
}

/// Takes a module's table out of `root`.
pub(super) fn remove_table(module: &Module, root: &mut Value) {
    let marks = [resets_path(module), crate::stack::versions::stamp_path(module)];
    let keys = module.settings.iter().flat_map(|setting| module.spellings(setting));
    keys.chain(marks).for_each(|key| drop(root.take(&key, 0)));
}

impl Change {
    /// The setting must stand under its present key.
    pub fn apply(&self, module: &Module, root: &mut Value) {
        let key = path::split(module.settings[self.field].key());
        put_part(root, &[&key[..], &self.path].concat(), key.len() - 1, self.part.clone());
    }

    /// As `apply`. A removal is listed too, since the main file may still have that part.
    pub fn apply_to_waiting(&self, module: &Module, waiting: &mut Value) {
        self.apply(module, waiting);
        let key = [&[Text::from(module.settings[self.field].field.key)], &self.path[..]].concat();
        let mut resets = resets_in(module, waiting);
        if self.part.is_none() && !resets.contains(&key) {
            resets.push(key);
            let list = resets.iter().map(|key| Value::from(&*path::join("", key)));
            waiting.put(&resets_path(module), Some(Value::List(list.collect())));
        }
    }
}

fn resets_in(module: &Module, waiting: &Value) -> Vec<Path> {
    let Some(Value::List(list)) = waiting.at(&resets_path(module)) else { return Vec::new() };
    let keys = list.values().filter_map(Value::as_text).map(path::split);
    keys.filter(|key| !key.is_empty()).collect()
}

fn resets_path(module: &Module) -> Path {
    [&module.section()[..], &[RESETS.into()]].concat()
}
