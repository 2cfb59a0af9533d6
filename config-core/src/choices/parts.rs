//! A choice, part by part. Somebody else may change one key binding while the game changes another,
//! so a choice is rewritten or taken back only where it has to be.

use crate::value::merge::MergeRule;
use crate::value::{Path, Table, Text, Value};

/// The smallest parts in which two choices differ.
pub(super) fn changed_parts(
    rule: MergeRule,
    old: Option<&Value>,
    new: Option<&Value>,
) -> Vec<Path> {
    if old == new {
        return Vec::new();
    }
    let (Some(old_members), Some(new_members)) = (members(rule, old), members(rule, new)) else {
        return vec![Path::new()];
    };
    let added = new_members.keys().filter(|name| !old_members.contains(name));
    let mut parts = Vec::new();
    for name in old_members.keys().chain(added) {
        let rule = rule.child(new.or(old), name);
        let inner = changed_parts(rule, old_members.get(name), new_members.get(name));
        parts.extend(inner.into_iter().map(|path| [std::slice::from_ref(name), &path].concat()));
    }
    if parts.is_empty() { vec![Path::new()] } else { parts }
}

/// As much of `path` as names a part that `choice` can give or lack on its own.
pub(super) fn separate_part<'p>(
    mut rule: MergeRule,
    mut choice: Option<&Value>,
    path: &'p [Text],
) -> &'p [Text] {
    for (depth, name) in path.iter().enumerate() {
        if members(rule, choice).is_none() {
            return &path[..depth];
        }
        (rule, choice) = (rule.child(choice, name), choice.and_then(|it| it.child(name)));
    }
    path
}

/// `present`, with the change from `before` to `after` undone wherever `after` still stands.
pub(super) fn undone(
    rule: MergeRule,
    present: Option<&Value>,
    (before, after): (Option<&Value>, Option<&Value>),
) -> Option<Value> {
    const SLOT: Text = Text::new_static("choice");
    let part = |choice: Option<&Value>, path: &Path| choice?.at(path).cloned();
    let mut holder = Value::Table(present.map(|it| (SLOT, it.clone())).into_iter().collect());
    for path in changed_parts(rule, before, after) {
        if part(present, &path) == part(after, &path) {
            put_part(&mut holder, &[&[SLOT], &path[..]].concat(), 0, part(before, &path));
        }
    }
    holder.make_table().remove(&SLOT)
}

/// Puts `part` at `path`. `None` takes it out, with the tables that this empties after the first
/// `kept` names.
pub(super) fn put_part(root: &mut Value, path: &[Text], kept: usize, part: Option<Value>) {
    match part {
        Some(_) => root.put(path, part),
        None => drop(root.take(path, kept)),
    }
}

/// The members of a choice that merges. One that is absent has none.
fn members(rule: MergeRule, choice: Option<&Value>) -> Option<Table> {
    match choice {
        Some(choice) => rule.joining(choice).cloned(),
        None => rule.joins().then(Table::default),
    }
}
