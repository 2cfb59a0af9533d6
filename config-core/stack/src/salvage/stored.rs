//! Extra repairs that only the player's stored choices get.
//!
//! A settings file is written for this build, and its author can fix it. A choice may have been stored by any
//! other build, and nobody is there to fix it. So a bad item is dropped and the rest of its list is kept, and
//! a field that the other build did not have is taken from the default.

use super::{Salvage, ValuePlace};
use crate::declare::erased::Erased;
use crate::value::merge::{MergeRule, REPLACE, replacement};
use crate::value::shape::{Form, Shape};
use crate::value::{Path, Text, Value, index_name};

impl ValuePlace<'_> {
    /// The value at `path` in the layers beneath, or else in the declared default. Any `$replace` in `path` is skipped.
    fn default_at(&self, path: &[Text]) -> Option<Value> {
        let path: Path = path.iter().filter(|name| *name != REPLACE).cloned().collect();
        let declared = || self.setting.tree(&self.setting.default()?).at(&path).cloned();
        self.beneath.at(&path).cloned().or_else(declared)
    }

    /// The fields that a choice lacks and the default has, in structs that do not merge.
    pub(super) fn missing_fields(&self, given: &Value) -> Vec<Path> {
        let mut missing = Vec::new();
        if self.is_stored {
            collect_missing(self.rule, given, self.beneath, &mut Path::new(), &mut missing);
        }
        missing
    }
}

fn collect_missing(
    rule: MergeRule,
    given: &Value,
    default: &Value,
    path: &mut Path,
    missing: &mut Vec<Path>,
) {
    let mut look_into = |name: Text, rule: MergeRule, part: &Value, default: Option<&Value>| {
        if let Some(default) = default {
            path.push(name);
            collect_missing(rule, part, default, path, missing);
            path.pop();
        }
    };
    match given {
        Value::List(list) => {
            for (index, item) in list.values().enumerate().filter(|(_, item)| !item.is_scalar()) {
                let name = index_name(index);
                look_into(name.clone(), rule.child(None, &name), item, default.child(&name));
            }
        }
        Value::Table(table) => {
            for (name, member) in table.iter().filter(|(_, member)| !member.is_scalar()) {
                look_into(name.clone(), rule.child(Some(given), name), member, default.child(name));
            }
            let shape = rule.shape.variant_of(given).unwrap_or(rule.shape);
            if !rule.joins() && is_same_variant(rule.shape, given, default) {
                let names = shape.fields().iter().map(|field| &field.name);
                let lacking =
                    names.filter(|name| !table.contains(name) && default.child(name).is_some());
                missing
                    .extend(lacking.map(|name| [&path[..], std::slice::from_ref(name)].concat()));
            }
        }
        _ => {}
    }
}

fn is_same_variant(shape: &Shape, a: &Value, b: &Value) -> bool {
    shape.variant_of(a).map(std::ptr::from_ref) == shape.variant_of(b).map(std::ptr::from_ref)
}

impl Salvage<'_> {
    /// Fits a stored array to the length that its type has in this build. Extra items are passed over, and
    /// missing ones are taken from the default.
    pub(super) fn fit_arrays(&mut self) {
        let Some(given) = &mut self.given else { return };
        let mut has_changed = false;
        for mismatch in self.mismatches.iter().filter(|mismatch| mismatch.is_certain()) {
            let path = &mismatch.error.path;
            let is_array = is_array(shape_at(self.value_place.rule.shape, given, path));
            if let (Some(Value::List(list)), Some(Value::List(default)), true) =
                (given.at_mut(path), self.value_place.default_at(path), is_array)
            {
                let (items, due) = (list.items_mut(), default.len());
                let extra =
                    (due..items.len()).map(|index| [&path[..], &[index_name(index)]].concat());
                self.remarks.passed_over.extend(extra);
                if items.len() > due {
                    self.remarks.errors.push(mismatch.error.clone().tolerated());
                }
                items.truncate(due);
                items.extend(default.items()[items.len()..].iter().cloned());
                has_changed = true;
            }
        }
        if has_changed {
            self.mismatches = self.value_place.mismatches(given);
        }
    }

    /// Copies the missing field `name` from the default into the struct at `path`. Returns false if the field
    /// is not missing, or the default does not have it in the same variant.
    pub(super) fn fill(&mut self, path: &[Text], name: &str) -> bool {
        let Some(given) = &mut self.given else { return false };
        let (Some(own @ Value::Table(_)), Some(default)) =
            (given.at(path), self.value_place.default_at(path))
        else {
            return false;
        };
        let shape = shape_at(self.value_place.rule.shape, given, path);
        let is_gap = own.child(name).is_none() && is_same_variant(shape, own, &default);
        let Some(field) = default.child(name).filter(|_| is_gap) else { return false };
        given.put(&[path, &[name.into()]].concat(), Some(field.clone()));
        true
    }

    /// Fills in, from the setting's default, the missing fields that the type decodes without, as with
    /// `#[serde(default)]`. A field is filled only if the type would have serialized it. Otherwise it was
    /// left out on purpose, as `skip_serializing_if` does with a `None`.
    pub(super) fn fill_optional_fields(&mut self, typed: &Erased) {
        let Some(given) = &self.given else { return };
        let mut missing = self.value_place.missing_fields(given);
        missing.retain(|path| !self.remarks.is_passed_over(path));
        let Some(Ok(written)) =
            (!missing.is_empty()).then(|| (self.value_place.setting.codec.encode)(&**typed))
        else {
            return;
        };
        for path in missing {
            let Some(mut filled) = self.given.clone() else { return };
            let (own, default) = (
                written.at(&self.remarks.path_in_value(&path)),
                self.value_place.default_at(&path),
            );
            if own.is_some() && own != default.as_ref() {
                filled.put(&path, default);
                // The type refuses it if the field is there after all, under an alias.
                if let Some(Ok(_)) = self.ask(&filled) {
                    self.given = Some(filled);
                }
            }
        }
    }

    /// The smallest part of a choice that contains `path` and can be dropped. That is the innermost list item
    /// or map entry. Inside a fixed-length array, it is the innermost part that the default can replace.
    pub(super) fn smallest_stored_part<'p>(&self, given: &Value, path: &'p [Text]) -> &'p [Text] {
        let leaf = self.value_place.rule.leaf_holding(given, path).len();
        let (mut smallest, mut is_in_array) = (leaf, false);
        for depth in leaf..path.len() {
            let (holder, part) = (&path[..depth], &path[..=depth]);
            if given.at(part).is_none() || path[depth] == REPLACE {
                continue;
            }
            let shape = shape_at(self.value_place.rule.shape, given, holder);
            is_in_array |= is_array(shape);
            if shape.is_map() || is_list(shape) {
                (smallest, is_in_array) = (depth + 1, false);
            } else if is_in_array
                && self.value_place.default_at(part).is_some_and(|it| Some(&it) != given.at(part))
            {
                smallest = depth + 1;
            }
        }
        &path[..smallest]
    }

    /// Drops a part that `smallest_stored_part` returned: a list's item is marked as dropped, and a part of an array is
    /// replaced by the default's. Returns false for an ordinary member of a table, which the caller removes.
    pub(super) fn remove_stored_part(&mut self, path: &[Text]) -> bool {
        let (Some(given), Some((_, holder))) = (&mut self.given, path.split_last()) else {
            return false;
        };
        let shape = shape_at(self.value_place.rule.shape, given, holder);
        let is_item = matches!(given.at(holder), Some(Value::List(_)));
        let is_field = !shape.is_map() && shape.child(&path[holder.len()]).is_some();
        if is_item && is_list(shape) {
            // It stays in `given` for now, so that the other mismatches' paths stay true.
            self.remarks.dropped_items.push(path.to_vec());
        } else if (is_item || is_field)
            && self.value_place.rule.leaf_holding(given, path).len() < path.len()
        {
            given.put(path, self.value_place.default_at(path));
        } else {
            return false;
        }
        true
    }
}

/// As `Shape::at`, through any `$replace` on the way.
fn shape_at<'a>(mut shape: &'a Shape, given: &Value, path: &[Text]) -> &'a Shape {
    let mut value = Some(given);
    for name in path {
        if value.and_then(replacement).is_none() {
            shape = shape.child_in(value, name);
        }
        value = value.and_then(|value| value.child(name));
    }
    shape
}

/// Whether `shape` is a list of fixed length, such as an array or a tuple.
pub fn is_array(shape: &Shape) -> bool {
    matches!(shape.bare(), Form::List { length, .. } if length.max == Some(length.min))
}

/// Whether `shape` is a list whose length can vary, such as a `Vec` or a set.
pub fn is_list(shape: &Shape) -> bool {
    matches!(shape.bare(), Form::List { .. }) && !is_array(shape)
}
