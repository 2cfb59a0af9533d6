//! Changes what a layer holds for one setting, so that a write comes back at the next start. The
//! player's store and a settings file are both written through this.
//!
//! Two promises meet here. Only what was chosen is kept, and not what a variable or another editor
//! gave its neighbours. And the result is read back before it is kept, so it is never lost.

use std::sync::Arc;

use super::fold::value_of;
use super::patch::{Patch, PatchContent, layer_rule};
use super::source::Source;
use crate::declare::{Checked, SettingInfo};
use crate::value::diff::{changed_paths, common_path, part_names, rebase};
use crate::value::merge::{MergeRule, Merging, replacing};
use crate::value::path::PathSet;
use crate::value::shape::Shape;
use crate::value::{Path, ProblemKind, Table, Text, Value, ValueError};

/// A write, as its writer saw it.
pub(crate) struct SeenChange<'a> {
    /// The parts that were written.
    pub paths: &'a [Path],
    pub before: &'a Value,
    /// `before`, without the parts that are not to be kept unless they changed.
    pub keepable: &'a Value,
    /// `before`, without the parts that a variable or an override gave.
    pub without_command_line: &'a Value,
    pub after: &'a Checked,
}

impl SeenChange<'_> {
    /// Whether the value at `path` has a part from the command line that was not `written`. With
    /// `--set size={"w":1,"h":1}` over `None`, a write of `size.h` could be kept only with that `w`.
    fn brings_along(&self, after: &Value, written: &PathSet, path: &mut Path) -> bool {
        let Some(part) = after.at(path).filter(|_| !written.covers(path)) else {
            return false;
        };
        if part.is_scalar() {
            return self.before.at(path) == Some(part)
                && self.without_command_line.at(path) != Some(part);
        }
        part_names(part, part).into_iter().any(|name| {
            path.push(name);
            let is_brought = self.brings_along(after, written, path);
            path.pop();
            is_brought
        })
    }
}

/// One setting in one lasting layer, while it is being changed.
pub(crate) struct Recording<'a> {
    setting: &'a SettingInfo,
    source: Arc<Source>,
    /// The patches that the next start has beneath that layer, and their value.
    lower: Vec<&'a Patch>,
    beneath: Value,
    /// What the layer holds.
    held: Option<Value>,
    /// The value with that, before and after the changes.
    old_value: Value,
    new_value: Value,
    /// The parts that the layer must spell out.
    chosen: Vec<Path>,
    /// Whether to leave out a struct's `null` fields where that reads the same, as suits TOML.
    pub avoids_null: bool,
}

impl<'a> Recording<'a> {
    pub fn new(
        setting: &'a SettingInfo,
        lower: Vec<&'a Patch>,
        source: Arc<Source>,
        held: Option<Value>,
    ) -> Self {
        let (beneath, old_value, new_value, chosen) = Default::default();
        let mut this = Self {
            setting,
            source,
            lower,
            beneath,
            held,
            old_value,
            new_value,
            chosen,
            avoids_null: false,
        };
        this.beneath = setting.tree_or_null(this.read_back(None).as_ref());
        this.old_value = setting.tree_or_null(this.read_back(this.held.clone()).as_ref());
        this.new_value = this.old_value.clone();
        this
    }

    /// The setting's value at the next start, without the changes.
    #[cfg(any(feature = "console", feature = "editor"))]
    pub fn old_value(&self) -> &Value {
        &self.old_value
    }

    /// A scalar, or a part that was named by its path, is always kept. Of a larger value, a part
    /// that did not change is kept as `keepable` has it.
    pub fn add(&mut self, change: &SeenChange) -> Result<(), ValueError> {
        let (setting, shape) = (self.setting, &*self.setting.shape);
        if !setting.survives_encoding(change.after) {
            return Err(would_be_lost("its type does not read back what it writes of this value"));
        }
        let after = setting.tree(change.after);
        let written = PathSet::new(change.paths.iter());
        for named in change.paths {
            let path = common_path(shape, &self.old_value, &after, named);
            if path.len() < named.len() && change.brings_along(&after, &written, &mut path.to_vec())
            {
                let reason = "the rest of this value comes from a variable or an override";
                let help = format!("set all of `{}`", setting.key_at(path));
                return Err(would_be_lost(reason).with_help(Some(help)).under(named));
            }
            let (old, new) = (change.before.at(path), after.at(path));
            let is_always_kept =
                new.is_none_or(Value::is_scalar) || old == new && !named.is_empty();
            let part = if is_always_kept {
                new.cloned()
            } else {
                rebase(shape.at(Some(&after), path), old, new, change.keepable.at(path))
            };
            self.new_value.put(path, part);
            if !named.is_empty() || setting.merge_rule().joining(&after).is_none() {
                self.chosen.push(named.clone());
            }
        }
        // A part that the writer changed is a choice, even if the layers beneath agree with it.
        let changed = changed_paths(shape, change.before, &after);
        self.chosen.extend(changed.into_iter().filter(|path| written.covers(path)));
        // So is a struct that was written just as it was.
        if self.chosen.is_empty() && after == self.old_value && !setting.merges_entries() {
            self.chosen.extend(change.paths.iter().cloned());
        }
        Ok(())
    }

    /// Takes the part at `path` out of the layer. Inside a value that does not merge, the part
    /// takes the value that it has beneath.
    pub fn forget(&mut self, path: &[Text]) {
        let Some(held) = &mut self.held else { return };
        if self.setting.merge_rule().leaf_holding(held, path).len() < path.len() {
            let path = common_path(&self.setting.shape, &self.old_value, &self.beneath, path);
            return self.new_value.put(path, self.beneath.at(path).cloned());
        }
        let is_emptied = |value: &Value| value.as_table().is_some_and(|table| table.len() == 1);
        let mut path = path;
        while path.split_last().is_some_and(|(_, parent)| held.at(parent).is_some_and(is_emptied)) {
            path = &path[..path.len() - 1];
        }
        if path.is_empty() {
            self.held = None;
        } else {
            held.put(path, None);
        }
    }

    /// What the layer is to hold, and the value that the next start then reads.
    pub fn finish(mut self) -> Result<(Option<Value>, Option<Checked>), ValueError> {
        if self.chosen.is_empty() && self.old_value == self.new_value {
            return Ok((self.held, None));
        }
        let expected = self.setting.accept(&self.new_value).map_err(|error| {
            let reason = self.setting.publishable(error).message();
            would_be_lost(&format!(
                "it is valid only with values that end with this launch: {reason}"
            ))
        })?;
        // As the type orders it, so that only an ordered map can count as reordered.
        let new_value = self.setting.tree(&expected);
        self.chosen.extend(changed_paths(&self.setting.shape, &self.old_value, &new_value));
        // From the plainest spelling to the surest.
        let whole = [Path::new()];
        let spellings = [
            &(|| self.with_parts(&self.chosen, self.avoids_null)) as &dyn Fn() -> Value,
            &|| self.with_parts(&self.chosen, false),
            &|| self.with_parts(&whole, false),
            &|| replacing(self.new_value.clone()),
        ];
        for held in
            spellings.iter().map(|spell| Some(spell()).filter(|held| !self.says_nothing(held)))
        {
            if self
                .read_back(held.clone())
                .is_some_and(|read| self.setting.are_equal(&read, &expected))
            {
                return Ok((held, Some(expected)));
            }
        }
        Err(would_be_lost("no way of writing it reads back as the same value"))
    }

    /// Whether a layer that held nothing has only had an entry of nobody's removed.
    fn says_nothing(&self, held: &Value) -> bool {
        self.held.is_none() && held.is_null() && !self.new_value.is_null()
    }

    fn read_back(&self, held: Option<Value>) -> Option<Checked> {
        let own = held.map(|held| Patch::whole(self.source.clone(), PatchContent::Value(held)));
        value_of(self.setting, self.lower.iter().copied().chain(&own))
    }

    /// What the layer holds, with the new value's parts at `paths` spelled out in it.
    fn with_parts(&self, paths: &[Path], avoids_null: bool) -> Value {
        let mut held = self.held.clone().unwrap_or_default();
        for path in paths {
            let part = self.part_to_write(&held, path);
            let (beneath, new) = (self.beneath.at(part.path), self.new_value.at(part.path));
            let spelled = match new {
                Some(Value::Null) if part.is_entry => Some(replacing(Value::Null)),
                Some(new) => Some(spell(part.rule, beneath, new)),
                // A file's line can simply go. The player's removal must outlast new defaults.
                None if part.is_entry => (beneath.is_some()
                    || self.source.layer.policy().is_stored)
                    .then_some(Value::Null),
                None => part.rule.shape.empty_value(),
            };
            let tidy = |value| {
                if avoids_null { without_null_fields(part.rule.shape, value) } else { value }
            };
            held.put(part.path, spelled.map(tidy));
        }
        held
    }

    /// As much of `path` as merges, which is the smallest part there that a layer can give alone.
    fn part_to_write<'p>(&self, held: &Value, path: &'p [Text]) -> PartToWrite<'a, 'p> {
        let rule = layer_rule(self.setting, &self.source);
        let mut part = PartToWrite { path: &[], rule, is_entry: false };
        while self.setting.field.merging != Merging::Whole && part.path.len() < path.len() {
            let declared = MergeRule { merges_durations: false, ..part.rule };
            let new = self.new_value.at(part.path);
            let own = held.at(part.path).filter(|_| self.held.is_some() || !held.is_null());
            let old = own.or(self.beneath.at(part.path));
            if [new, old].iter().any(|value| value.and_then(|v| declared.joining(v)).is_none()) {
                break;
            }
            part = PartToWrite {
                rule: part.rule.child(new, &path[part.path.len()]),
                is_entry: part.rule.joins_entries(),
                path: &path[..=part.path.len()],
            };
        }
        part
    }
}

struct PartToWrite<'a, 'p> {
    path: &'p [Text],
    rule: MergeRule<'a>,
    /// Whether it is an entry of a map that merges.
    is_entry: bool,
}

/// What a layer must hold to turn `beneath` into exactly `new`.
fn spell(rule: MergeRule, beneath: Option<&Value>, new: &Value) -> Value {
    let Some(members) = new.as_table().filter(|_| rule.joins()) else { return new.clone() };
    let mut spelled = Table::default();
    for (name, member) in members.iter() {
        let member = match member {
            Value::Null if rule.joins_entries() => replacing(Value::Null),
            _ => {
                spell(rule.child(Some(new), name), beneath.and_then(|old| old.child(name)), member)
            }
        };
        spelled.insert(name.clone(), member);
    }
    let variant = rule.shape.variant_of(new).unwrap_or(rule.shape);
    let old_names = beneath.and_then(Value::as_table).into_iter().flat_map(Table::keys);
    for gone in old_names.filter(|name| !members.contains(name)) {
        let removal = if rule.joins_entries() {
            Some(Value::Null)
        } else {
            variant.field(gone).and_then(|field| field.shape.empty_value())
        };
        removal.into_iter().for_each(|removal| spelled.insert(gone.clone(), removal));
    }
    Value::Table(spelled)
}

fn without_null_fields(shape: &Shape, mut value: Value) -> Value {
    let shape = shape.variant_of(&value).unwrap_or(shape);
    match &mut value {
        Value::Table(table) => table.retain(|name, member| {
            *member = without_null_fields(shape.child_in(None, name), std::mem::take(member));
            !member.is_null() || shape.field(name).is_none()
        }),
        Value::List(list) => {
            for (index, item) in list.items_mut().iter_mut().enumerate() {
                item.value =
                    without_null_fields(shape.item(index), std::mem::take(&mut item.value));
            }
        }
        _ => {}
    }
    value
}

pub(crate) fn would_be_lost(reason: &str) -> ValueError {
    ValueError::new(ProblemKind::WouldBeLost, format!("would be lost at the next start: {reason}"))
}
