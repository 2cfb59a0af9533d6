//! Writes parts of a value into what a layer holds, and leaves the rest of that as it is stored.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;

use super::Recording;
use crate::patch::layer_rule;
use crate::policy::View;
use crate::resolve::fold::{Folded, fold};
use crate::salvage::{Remarks, is_array};
use crate::value::diff::have_same_parts;
use crate::value::merge::{MergeRule, Merging, REPLACE, replacement, replacing};
use crate::value::shape::{Form, Shape};
use crate::value::{List, Order, Path, Table, Text, Value, index_name};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// The chosen parts, without the `null` fields of their structs.
    WithoutNull,
    Plain,
    /// All of the value.
    Whole,
    /// All of it, inside `$replace`.
    Replacing,
}

pub(super) struct Spelling<'a> {
    recording: &'a Recording<'a>,
    /// The next start's value before this write. `remarks` lists the parts of `held` that it did not use.
    old: Value,
    remarks: Arc<Remarks>,
    /// The value beneath the layer. Few writes need it.
    beneath: OnceCell<Value>,
    pub held: Option<Value>,
    pub touched: Vec<Path>,
}

impl<'a> Spelling<'a> {
    pub fn new(recording: &'a Recording, old: &Folded, held: Option<Value>) -> Self {
        let remarks = old.remarks_on(recording.source.layer);
        Self {
            recording,
            old: old.tree(recording.setting),
            remarks,
            beneath: OnceCell::new(),
            held,
            touched: Vec::new(),
        }
    }

    /// Makes the layer give the parts of `new` at `paths`.
    pub fn put(&mut self, new: &Value, paths: &[Path], style: Style) {
        let whole = [Path::new()];
        if style == Style::Replacing {
            let held = self.held.take().unwrap_or_default();
            self.held =
                Some(if replacement(&held).is_some() { held } else { replacing(Value::Null) });
        }
        let mut done = foldhash::HashSet::default();
        for path in if matches!(style, Style::Whole | Style::Replacing) { &whole } else { paths } {
            self.drop_aliases(path);
            let (path, rule, is_entry) = self.smallest_part(new, path);
            if !done.insert(path) {
                continue;
            }
            let held = self.held.as_ref().and_then(|held| held.at(path));
            let spelled = match new.at(path) {
                Some(Value::Null) if is_entry => Some(replacing(Value::Null)),
                Some(new) => Some(self.spelled(rule, &mut path.to_vec(), held, new)),
                // Removing an entry that no lower layer has needs no marker.
                None if is_entry => self.beneath().at(path).map(|_| Value::Null),
                None => rule.shape.empty_value(),
            };
            match spelled {
                Some(value) if style == Style::WithoutNull => {
                    self.set(path, without_null_fields(rule.shape, value))
                }
                Some(value) => self.set(path, value),
                None => self.remove(path),
            }
        }
    }

    /// Takes a part out, with the tables that this empties.
    pub fn remove(&mut self, path: &[Text]) {
        self.touched.push(path.to_vec());
        let was_there = self.held.as_mut().and_then(|held| held.take(path, 0)).is_some();
        if was_there
            && self.held.as_ref().is_some_and(|held| held.as_table().is_none_or(Table::is_empty))
        {
            self.held = None;
        }
    }

    /// Renames each stored member along `path` that is under a serde alias to its proper name. If the proper
    /// name is stored too, the member under the alias is removed.
    pub fn drop_aliases(&mut self, path: &[Text]) {
        for (member, alias) in self.remarks.aliases.iter().filter(|(it, _)| path.starts_with(it)) {
            let Some((name, parent)) = member.split_last() else { continue };
            let Some(Value::Table(table)) = self.held.as_mut().and_then(|it| it.at_mut(parent))
            else {
                continue;
            };
            if table.contains(name) {
                table.remove(alias);
            } else {
                table.rename(alias, name);
            }
            self.touched.extend([[parent, std::slice::from_ref(alias)].concat(), member.clone()]);
        }
    }

    fn set(&mut self, path: &[Text], value: Value) {
        self.touched.push(path.to_vec());
        self.held.get_or_insert_default().put(path, Some(value));
    }

    /// The value beneath the layer. It includes the layers that the running game added, since the game may
    /// well add them again after the next start.
    fn beneath(&self) -> &Value {
        self.beneath.get_or_init(|| {
            let Recording { setting, patches, source, .. } = self.recording;
            let view = View::NEXT_START.and_this_launch().below(source.layer);
            fold(setting, patches.iter().filter(|patch| view.sees(patch))).tree(setting)
        })
    }

    /// Shortens `path` to the smallest part that a layer can give alone. A list does not merge, for example,
    /// so the path of one of its items becomes the path of the list. Also returns that part's merge rule, and
    /// whether the part is an entry of a map that merges.
    fn smallest_part<'p>(
        &self,
        new: &Value,
        path: &'p [Text],
    ) -> (&'p [Text], MergeRule<'a>, bool) {
        let Recording { setting, source, .. } = self.recording;
        let (mut depth, mut rule, mut is_entry) = (0, layer_rule(setting, source), false);
        while setting.field.merging != Merging::Whole && depth < path.len() {
            let (declared, place) = (MergeRule { merges_durations: false, ..rule }, &path[..depth]);
            let merges =
                |value: Option<&Value>| value.is_some_and(|it| declared.joining(it).is_some());
            let held = self.held.as_ref().and_then(|held| held.at(place));
            let held = held.filter(|_| !self.remarks.is_passed_over(place));
            if !merges(new.at(place)) || !merges(held.or(self.old.at(place))) {
                break;
            }
            (is_entry, rule) = (rule.joins_entries(), rule.child(new.at(place), &path[depth]));
            depth += 1;
        }
        (&path[..depth], rule, is_entry)
    }

    /// What the layer must hold at `path`, in place of `held`, for the value there to be exactly `new`.
    fn spelled(
        &self,
        rule: MergeRule,
        path: &mut Path,
        held: Option<&Value>,
        new: &Value,
    ) -> Value {
        let old = self.old.at(path);
        let Some(members) = new.as_table().filter(|_| rule.joins()) else {
            return if new.is_scalar() {
                new.clone()
            } else {
                self.rewritten(rule.shape, path, held, old, new)
            };
        };
        if let Some(inner) = held.and_then(replacement) {
            path.push(REPLACE.into());
            let rewritten = self.rewritten(rule.shape, path, Some(inner), old, new);
            path.pop();
            return replacing(rewritten);
        }
        let mut spelled = Table::default();
        for (name, member) in members.iter() {
            let own = held.and_then(|held| held.child(name));
            path.push(name.clone());
            let member = match own {
                Some(own)
                    if self.remarks.is_passed_over(path) && self.old.at(path) == Some(member) =>
                {
                    own.clone()
                }
                _ if member.is_null() && rule.joins_entries() => replacing(Value::Null),
                _ => self.spelled(rule.child(Some(new), name), path, own, member),
            };
            path.pop();
            spelled.insert(name.clone(), member);
        }
        let variant = rule.shape.variant_of(new).unwrap_or(rule.shape);
        let lower =
            self.beneath().at(path).and_then(Value::as_table).into_iter().flat_map(Table::keys);
        for gone in lower.filter(|name| !members.contains(name)) {
            let removal = if rule.joins_entries() {
                Some(Value::Null)
            } else {
                variant.field(gone).and_then(|field| field.shape.empty_value())
            };
            removal.into_iter().for_each(|removal| spelled.insert(gone.clone(), removal));
        }
        self.keep_unread_members(path, held, &mut spelled, rule.joins_entries());
        Value::Table(spelled)
    }

    /// Rewrites a stored value that does not merge. `held` is what is stored, and it was read as `old`. The result
    /// reads as `new`, and where possible keeps the unchanged and unreadable parts of `held` as they are.
    fn rewritten(
        &self,
        shape: &Shape,
        path: &mut Path,
        held: Option<&Value>,
        old: Option<&Value>,
        new: &Value,
    ) -> Value {
        let (Some(held), Some(old)) = (held, old) else { return new.clone() };
        if held.is_identical(old) || self.remarks.is_passed_over(path) {
            return new.clone();
        }
        match (held, old, new) {
            (Value::List(held), Value::List(old), Value::List(new)) if is_array(shape) => {
                let mut items: Vec<_> = held.values().cloned().collect();
                items.extend(new.values().skip(held.len()).cloned());
                for (index, (old, new)) in old.values().zip(new.values()).enumerate() {
                    items[index] = self.part(
                        shape.item(index),
                        path,
                        index_name(index),
                        Some(&items[index]),
                        Some(old),
                        new,
                    );
                }
                Value::List(items.into_iter().collect())
            }
            (Value::List(held), Value::List(old), Value::List(new)) => {
                Value::List(self.rewritten_list(shape, path, held, old, new))
            }
            (Value::Table(_), _, Value::Table(members)) if have_same_parts(shape, old, new) => {
                let member = |(name, member): (&Text, &Value)| {
                    let inner = shape.child_in(Some(new), name);
                    (
                        name.clone(),
                        self.part(
                            inner,
                            path,
                            name.clone(),
                            held.child(name),
                            old.child(name),
                            member,
                        ),
                    )
                };
                let mut table = members.iter().map(member).collect();
                self.keep_unread_members(path, Some(held), &mut table, false);
                Value::Table(table)
            }
            _ => new.clone(),
        }
    }

    /// A part that has not changed stays as it was stored.
    fn part(
        &self,
        shape: &Shape,
        path: &mut Path,
        name: Text,
        held: Option<&Value>,
        old: Option<&Value>,
        new: &Value,
    ) -> Value {
        if let Some(held) = held.filter(|_| old.is_some_and(|old| old.is_identical(new))) {
            return held.clone();
        }
        path.push(name);
        let rewritten = self.rewritten(shape, path, held, old, new);
        path.pop();
        rewritten
    }

    /// Rewrites a stored list. An item that this build could not read is kept, after the item that came
    /// before it. If a build without `Grapple` appends `Run` to a stored `[Crouch, Grapple, Jump]`, it stores
    /// `[Crouch, Grapple, Jump, Run]`.
    fn rewritten_list(
        &self,
        shape: &Shape,
        path: &mut Path,
        held: &List,
        old: &List,
        new: &List,
    ) -> List {
        let dropped = self.remarks.dropped_from(path);
        let stored = |index: &usize| held.items()[*index].value.clone();
        let used: Vec<usize> =
            (0..held.len()).filter(|it| dropped.binary_search(it).is_err()).collect();
        // A set reorders its items, so they cannot be matched with the stored ones by position. The unread
        // items then go at the end.
        if matches!(shape.bare(), Form::List { unique: true, .. }) || used.len() != old.len() {
            return new.values().cloned().chain(dropped.iter().map(stored)).collect();
        }
        let sources = earlier_places(old, new);
        let mut has_stayed: Vec<_> = sources.iter().flatten().map(|at| used[*at]).collect();
        has_stayed.order();
        let mut behind = HashMap::<Option<usize>, Vec<Value>>::default();
        for index in &dropped {
            let before = has_stayed[..has_stayed.partition_point(|it| it < index)].last();
            behind.entry(before.copied()).or_default().push(stored(index));
        }
        let mut items = behind.remove(&None).unwrap_or_default();
        for (item, source) in new.values().zip(sources) {
            let Some(at) = source else {
                items.push(item.clone());
                continue;
            };
            let (own, old) = (stored(&used[at]), &old.items()[at].value);
            items.push(self.part(
                shape.item(at),
                path,
                index_name(used[at]),
                Some(&own),
                Some(old),
                item,
            ));
            items.extend(behind.remove(&Some(used[at])).unwrap_or_default());
        }
        items.into_iter().collect()
    }

    /// Copies into `table` the members of `held` that this build could not use, unless `table` has them
    /// already. With `removals`, it also copies the `null`s that mark a map's entries as removed.
    fn keep_unread_members(
        &self,
        path: &mut Path,
        held: Option<&Value>,
        table: &mut Table,
        removals: bool,
    ) {
        for (name, member) in held.and_then(Value::as_table).into_iter().flat_map(Table::iter) {
            path.push(name.clone());
            let is_unread = self.remarks.passed_over.contains(path) || removals && member.is_null();
            path.pop();
            if is_unread && !table.contains(name) {
                table.insert(name.clone(), member.clone());
            }
        }
    }
}

/// For each item of `new`, the index that it had in `old`, or `None` for an added item. Equal items are
/// matched first. If the list has kept its length, an unmatched item whose old place is unmatched too is
/// taken to have been edited in place.
fn earlier_places(old: &List, new: &List) -> Vec<Option<usize>> {
    let mut unclaimed = HashMap::<String, VecDeque<usize>>::default();
    let is_in_place =
        |at: usize| new.items().get(at).is_some_and(|it| Some(it) == old.items().get(at));
    for (at, item) in old.values().enumerate().filter(|(at, _)| !is_in_place(*at)) {
        unclaimed.entry(item.to_string()).or_default().push_back(at);
    }
    let place = |(at, item): (usize, &Value)| {
        if is_in_place(at) { Some(at) } else { unclaimed.get_mut(&item.to_string())?.pop_front() }
    };
    let mut places: Vec<_> = new.values().enumerate().map(place).collect();
    for at in unclaimed.into_values().flatten().filter(|_| old.len() == new.len()) {
        places[at].get_or_insert(at);
    }
    places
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
