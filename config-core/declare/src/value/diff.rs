//! Which parts of a value changed, and how to make just those changes to another value.
//!
//! [`changed_paths`] is the one way to take a difference. All else here and elsewhere builds on it.

use super::merge::{MergeRule, union};
use super::path::Path;
use super::shape::{Form, Shape};
use super::tree::{List, Table, Text, Value, index_name};

/// The paths of the smallest parts in which the two differ. A part that only one of them has is
/// among them, and so is a map whose entries have changed places, as an `IndexMap`'s can.
pub fn changed_paths(shape: &Shape, before: &Value, after: &Value) -> Vec<Path> {
    let mut changed = Vec::new();
    collect_changes(shape, before, after, &mut Path::new(), &mut changed);
    changed
}

fn collect_changes(
    shape: &Shape,
    before: &Value,
    after: &Value,
    path: &mut Path,
    changed: &mut Vec<Path>,
) {
    if before.is_identical(after) {
        return;
    }
    let is_one_change = shape.is_duration() || shape.is_map() && is_reordered(before, after);
    if is_one_change || !have_same_parts(shape, before, after) {
        return changed.push(path.clone());
    }
    for (name, old, new) in paired_parts(before, after) {
        path.push(name.clone());
        match (old, new) {
            (Some(old), Some(new)) => {
                collect_changes(shape.child_in(Some(after), &name), old, new, path, changed);
            }
            _ => changed.push(path.clone()),
        }
        path.pop();
    }
}

/// Each part's name, with what the two have there.
fn paired_parts<'a>(
    a: &'a Value,
    b: &'a Value,
) -> Vec<(Text, Option<&'a Value>, Option<&'a Value>)> {
    match (a, b) {
        (Value::Table(a), Value::Table(b)) => {
            let in_a = a
                .iter()
                .enumerate()
                .map(|(at, (name, it))| (name.clone(), Some(it), b.get_near(at, name)));
            let only_in_b =
                b.iter().enumerate().filter(|(at, (name, _))| a.get_near(*at, name).is_none());
            in_a.chain(only_in_b.map(|(_, (name, it))| (name.clone(), None, Some(it)))).collect()
        }
        (Value::List(a), Value::List(b)) => {
            let pairs = a.values().zip(b.values()).enumerate();
            pairs.map(|(index, (a, b))| (index_name(index), Some(a), Some(b))).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether the keys that two tables have in common stand in another order, and that could matter.
fn is_reordered(a: &Value, b: &Value) -> bool {
    let (Value::Table(a), Value::Table(b)) = (a, b) else { return false };
    a.may_keep_order(b)
        && a.keys().filter(|name| b.contains(name)).ne(b.keys().filter(|name| a.contains(name)))
}

impl MergeRule<'_> {
    /// The same for what a layer holds, which need not be a whole value. The paths are among the
    /// [`leaves`](Self::leaves) of either, so each can be given or taken away alone.
    pub fn changed_leaves(self, before: Option<&Value>, after: Option<&Value>) -> Vec<Path> {
        let nothing = Value::Table(Table::default());
        let (old, new) = (before.unwrap_or(&nothing), after.unwrap_or(&nothing));
        if self.joining(old).is_none() || self.joining(new).is_none() {
            return if before == after { Vec::new() } else { vec![Path::new()] };
        }
        let mut leaves = Vec::new();
        for (name, old, new) in paired_parts(old, new) {
            for mut leaf in self.child(after.or(before), &name).changed_leaves(old, new) {
                leaf.insert(0, name.clone());
                leaves.push(leaf);
            }
        }
        if leaves.is_empty() && before != after { vec![Path::new()] } else { leaves }
    }
}

/// Makes the changes from `before` to `after` in `onto`.
///
/// This keeps a neighbour's value out of a store or file. With `--set size.width=640` over a stored
/// 960 × 540, a write of 640 × 600 changes only the height, so it is rebased to 960 × 600.
///
/// A change that means nothing in `onto`, such as a field of another variant, brings along the
/// smallest value that holds it.
pub fn rebase(shape: &Shape, before: &Value, after: &Value, onto: &Value) -> Value {
    if before.is_identical(onto) {
        return after.clone();
    }
    let mut rebased = onto.clone();
    for changed in changed_paths(shape, before, after) {
        let path = common_path(shape, before, onto, &changed);
        let part = match (before.at(path), after.at(path), onto.at(path)) {
            (Some(old), Some(new), Some(kept)) => {
                Some(rebase_unlike(shape.at(Some(after), path), old, new, kept))
            }
            (_, new, _) => new.cloned(),
        };
        rebased.put(path, part);
    }
    rebased
}

/// For a value that has changed as a whole. Something of `onto` can still stay in a list that grew
/// or shrank, in a map that was reordered, and in a struct whose flattened enum changed its variant.
fn rebase_unlike(shape: &Shape, before: &Value, after: &Value, onto: &Value) -> Value {
    match (before, after, onto) {
        (Value::List(before), Value::List(after), Value::List(onto)) => {
            Value::List(rebase_items(before, after, onto))
        }
        (Value::Table(_), Value::Table(_), Value::Table(_)) if shape.is_map() => {
            rebase_members(shape, before, after, onto)
        }
        (Value::Table(_), Value::Table(_), Value::Table(_)) if shape.has_flattened_enum() => {
            let only = |value: &Value, shared: bool| {
                let mut part = value.clone();
                let is_shared = |name: &Text| shape.field(name).is_none_or(|field| field.is_shared);
                part.make_table().retain(|name, _| is_shared(name) == shared);
                part
            };
            // The struct's own fields go one by one, and the enum goes whole.
            let variant = if only(before, false) == only(after, false) { onto } else { after };
            let [before, after, onto] = [before, after, onto].map(|value| only(value, true));
            let mut rebased = rebase_members(shape, &before, &after, &onto);
            union(&mut rebased, &only(variant, false));
            rebased
        }
        _ => after.clone(),
    }
}

/// In the order of `after`.
fn rebase_members(shape: &Shape, before: &Value, after: &Value, onto: &Value) -> Value {
    let members = paired_parts(after, onto).into_iter().filter_map(|(name, new, kept)| {
        let member = match (before.child(&name), new, kept) {
            (Some(old), Some(new), Some(kept)) => {
                Some(rebase(shape.child_in(Some(after), &name), old, new, kept))
            }
            (old, ..) if old == new => kept.cloned(),
            _ => new.cloned(),
        };
        Some((name, member?))
    });
    Value::Table(members.collect())
}

/// An item that is still in its place has not changed. If `onto` has another length than `before`,
/// places mean nothing, and only items that were added at the end can be told from the rest.
fn rebase_items(before: &List, after: &List, onto: &List) -> List {
    if before.len() != onto.len() {
        let added = after.items().strip_prefix(before.items());
        return added.map_or_else(|| after.clone(), |added| [onto.items(), added].concat().into());
    }
    let mut items = after.clone();
    for (item, (old, kept)) in items.items_mut().iter_mut().zip(before.values().zip(onto.values()))
    {
        if item.value == *old {
            item.value = kept.clone();
        }
    }
    items
}

/// The longest start of `path` that means the same in both values. In `mode.hz`, that is `mode` if
/// they are different variants.
pub fn common_path<'p>(shape: &Shape, a: &Value, b: &Value, path: &'p [Text]) -> &'p [Text] {
    let Some((name, rest)) = path.split_first() else { return path };
    let is_in_both = match (shape.bare(), a, b) {
        (Form::List { unique: false, .. }, ..) => a.child(name).and(b.child(name)).is_some(),
        (_, Value::Table(_), Value::Table(_)) => shape.field(name).is_some_and(|f| f.is_shared),
        _ => false,
    };
    if !is_in_both && !have_same_parts(shape, a, b) {
        return &[];
    }
    let deeper = match (a.child(name), b.child(name)) {
        (Some(x), Some(y)) => common_path(shape.child_in(Some(a), name), x, y, rest).len(),
        _ => 0,
    };
    &path[..1 + deeper]
}

/// Whether a part's name means the same in both: they are one variant, or lists of one length. A
/// set's items have no names.
pub fn have_same_parts(shape: &Shape, a: &Value, b: &Value) -> bool {
    match (shape.bare(), a, b) {
        (Form::List { unique: true, .. }, ..) => false,
        (_, Value::List(a), Value::List(b)) => a.len() == b.len(),
        (Form::OneOf { .. }, Value::Table(_), Value::Table(_)) => {
            shape.variant_of(a).zip(shape.variant_of(b)).is_some_and(|(a, b)| std::ptr::eq(a, b))
        }
        (_, Value::Table(_), Value::Table(_)) => true,
        _ => false,
    }
}

/// The names of the parts of `first`, then those that only `second` has.
pub fn part_names(first: &Value, second: &Value) -> Vec<Text> {
    match (first, second) {
        (Value::Table(first), Value::Table(second)) => {
            let more = second.keys().filter(|name| !first.contains(name));
            first.keys().chain(more).cloned().collect()
        }
        (Value::List(list), _) => (0..list.len()).map(|index| index.to_string().into()).collect(),
        _ => Vec::new(),
    }
}

/// `value` with each field that its struct left out set to an empty value, if it left any out.
///
/// With `skip_serializing_if = "Vec::is_empty"`, an emptied list is absent from the tree, and would
/// come back as the struct's default.
pub fn with_omitted_fields(shape: &Shape, value: &Value) -> Option<Value> {
    let mut filled: Option<Value> = None;
    let mut put = |name: &Text, part| {
        filled.get_or_insert_with(|| value.clone()).put(std::slice::from_ref(name), Some(part));
    };
    match value {
        Value::Table(table) => {
            let shape = shape.variant_of(value).unwrap_or(shape);
            for (name, member) in table.iter().filter(|(_, member)| !member.is_scalar()) {
                if let Some(part) = with_omitted_fields(shape.child_in(None, name), member) {
                    put(name, part);
                }
            }
            if matches!(shape.bare(), Form::Struct { .. }) {
                for field in shape.fields().iter().filter(|field| !table.contains(&field.name)) {
                    field.shape.empty_value().into_iter().for_each(|part| put(&field.name, part));
                }
            }
        }
        Value::List(list) => {
            for (index, item) in list.values().enumerate().filter(|(_, item)| !item.is_scalar()) {
                if let Some(part) = with_omitted_fields(shape.item(index), item) {
                    put(&index.to_string().into(), part);
                }
            }
        }
        _ => {}
    }
    filled
}
