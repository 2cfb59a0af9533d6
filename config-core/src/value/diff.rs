//! Which parts of a value changed, and how to make just those changes to another value.

use super::path::Path;
use super::shape::{Form, Shape};
use super::tree::{Table, Text, Value};

/// The paths of the smallest parts in which the two differ. A part that only one of them has is
/// among them, and so is a map whose entries have changed places, as an `IndexMap`'s can.
pub(crate) fn changed_paths(shape: &Shape, before: &Value, after: &Value) -> Vec<Path> {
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
    for name in part_names(before, after) {
        path.push(name.clone());
        match (before.child(&name), after.child(&name)) {
            (Some(old), Some(new)) => {
                collect_changes(shape.child_in(Some(after), &name), old, new, path, changed);
            }
            _ => changed.push(path.clone()),
        }
        path.pop();
    }
}

/// Whether the keys that two tables have in common stand in another order.
fn is_reordered(a: &Value, b: &Value) -> bool {
    let (Value::Table(a), Value::Table(b)) = (a, b) else { return false };
    a.keys().filter(|name| b.contains(name)).ne(b.keys().filter(|name| a.contains(name)))
}

/// Makes the changes from `before` to `after` in `onto`. `None` is a part that is absent.
///
/// This keeps a neighbour's value out of a store or file. With `--set size.width=640` over a stored
/// 960 × 540, a write of 640 × 600 changes only the height, so it is rebased to 960 × 600.
///
/// A change that means nothing in `onto`, such as a field of another variant, brings along the
/// smallest value that holds it.
pub(crate) fn rebase(
    shape: &Shape,
    before: Option<&Value>,
    after: Option<&Value>,
    onto: Option<&Value>,
) -> Option<Value> {
    if before.zip(after).map_or(before == after, |(before, after)| before.is_identical(after)) {
        return onto.cloned();
    }
    let (Some(before), Some(after), Some(onto)) = (before, after, onto) else {
        return after.cloned();
    };
    if shape.is_duration() {
        return Some(after.clone());
    }
    if have_same_parts(shape, before, onto) {
        if have_same_parts(shape, before, after) {
            return Some(rebase_parts(shape, before, after, onto));
        }
        if let (Value::List(before), Value::List(after), Value::List(onto)) = (before, after, onto)
        {
            // The list grew or shrank. An item that is still in its place has not changed.
            let mut items = after.clone();
            let pairs = before.values().zip(onto.values());
            for (item, (old, kept)) in items.items_mut().iter_mut().zip(pairs) {
                if item.value == *old {
                    item.value = kept.clone();
                }
            }
            return Some(Value::List(items));
        }
    }
    if !shape.has_flattened_enum() || [before, after, onto].iter().any(|value| value.is_scalar()) {
        return Some(after.clone());
    }
    // The variants differ. The struct's own fields still go one by one, and the enum goes whole.
    let only = |value: &Value, shared: bool| {
        let mut part = value.clone();
        part.make_table().retain(|name, _| shape.field(name).is_none_or(|f| f.is_shared) == shared);
        part
    };
    let variant = if only(before, false) == only(after, false) { onto } else { after };
    let mut rebased =
        rebase_parts(shape, &only(before, true), &only(after, true), &only(onto, true));
    super::merge::union(&mut rebased, &only(variant, false));
    Some(rebased)
}

fn rebase_parts(shape: &Shape, before: &Value, after: &Value, onto: &Value) -> Value {
    let parts = part_names(after, onto).into_iter().filter_map(|name| {
        let inner = shape.child_in(Some(after), &name);
        let part = rebase(inner, before.child(&name), after.child(&name), onto.child(&name))?;
        Some((name, part))
    });
    match after {
        Value::List(_) => Value::List(parts.map(|(_, item)| item).collect()),
        _ => Value::Table(parts.collect::<Table>()),
    }
}

/// The longest start of `path` that means the same in both values. In `mode.hz`, that is `mode` if
/// they are different variants.
pub(crate) fn common_path<'p>(shape: &Shape, a: &Value, b: &Value, path: &'p [Text]) -> &'p [Text] {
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
fn have_same_parts(shape: &Shape, a: &Value, b: &Value) -> bool {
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
pub(crate) fn part_names(first: &Value, second: &Value) -> Vec<Text> {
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
pub(crate) fn with_omitted_fields(shape: &Shape, value: &Value) -> Option<Value> {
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
