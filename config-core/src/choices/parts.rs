//! A choice, part by part. Somebody else may change one key binding while the game changes another,
//! so a choice is rewritten or taken back only where it has to be. `None` is no choice at all.

use crate::declare::Module;
use crate::value::merge::{MergeRule, Merging};
use crate::value::shape::ANY;
use crate::value::{Path, Table, Text, Value};

/// How the member `name` of a module's table merges. One that is no setting is a single part.
pub(super) fn rule_of<'a>(module: &'a Module, name: &str) -> MergeRule<'a> {
    match module.field(name) {
        Some(field) => module.settings[field].merge_rule(),
        None => MergeRule::new(&ANY, Merging::Whole),
    }
}

/// Copies the parts at `paths` from `from` to `into`, and returns the result. A part that `from` lacks is removed.
pub(super) fn copy_parts<'p>(
    rule: MergeRule,
    from: Option<&Value>,
    mut into: Option<Value>,
    paths: impl IntoIterator<Item = &'p Path>,
) -> Option<Value> {
    for path in paths {
        // A part of a list or an enum cannot go alone.
        let mut path = &path[..];
        for choice in from.into_iter().chain(&into) {
            if rule.is_inside_leaf(choice, path) {
                path = rule.leaf_holding(choice, path);
            }
        }
        match from.and_then(|from| from.at(path)) {
            Some(part) => into.get_or_insert_default().put(path, Some(part.clone())),
            None => into = into.and_then(|choice| without_part(rule, choice, path)),
        }
    }
    into
}

/// The choice without the part at `path`, unless that lies inside a value which does not merge.
pub(crate) fn without_part(rule: MergeRule, mut choice: Value, path: &[Text]) -> Option<Value> {
    if rule.is_inside_leaf(&choice, path) || choice.take(path, 0).is_none() {
        return Some(choice);
    }
    Some(choice).filter(|rest| !rest.as_table().is_none_or(Table::is_empty))
}

/// Undoes the change from `before` to `after` in `present`, but only in the parts that still have their `after` value.
pub(super) fn undone(
    rule: MergeRule,
    present: Option<&Value>,
    (before, after): (Option<&Value>, Option<&Value>),
) -> Option<Value> {
    let mut paths = rule.changed_leaves(before, after);
    paths.retain(|path| present.and_then(|it| it.at(path)) == after.and_then(|it| it.at(path)));
    copy_parts(rule, before, present.cloned(), &paths)
}
