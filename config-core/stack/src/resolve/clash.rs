//! Finds as much of a stored choice as the game's `validate` function accepts, when it refuses the whole.
//!
//! Say that no key may be bound twice, the player has put `jump` on F, and an update adds the default
//! `torch` on F. The player's entries come first, so `torch` is left without a key. Nothing is
//! deleted: once `jump` has moved, the next fold gives `torch` its key.

use foldhash::HashSet;

use crate::declare::Checked;
use crate::salvage::{Remarks, ValuePlace, is_list};
use crate::value::diff::part_names;
use crate::value::merge::MergeRule;
use crate::value::{Path, Text, Value, ValueError};

/// Limits the search. Each attempt decodes the whole value, and all attempts together may decode about this
/// many values, which takes about a second.
const MAX_WORK: usize = 4_000_000;
/// How many of the lower entries are tried as the only one to leave out.
const MAX_SUSPECTS: usize = 200;

type Accept<'a> = &'a dyn Fn(&Value) -> Result<Checked, ValueError>;

/// A part that the search may include or leave out: a field, item or entry of the player's choice, or a map
/// entry from the layers beneath.
struct Part {
    path: Path,
    is_chosen: bool,
    is_in: bool,
    refusal: Option<ValueError>,
}

struct Search<'a> {
    value_place: &'a ValuePlace<'a>,
    usable: &'a Value,
    accept: Accept<'a>,
    /// The chosen ones come first.
    parts: Vec<Part>,
    best: Option<Checked>,
    attempts_left: usize,
}

/// The value with as many parts as `accept` allows. `given` is the stored choice, and `usable` is what remains of it
/// without the parts that its type cannot read. `None` if the choice cannot be split, or none of its parts passes.
pub(crate) fn most_that_passes(
    value_place: &ValuePlace,
    (given, usable): (&Value, &Value),
    accept: Accept,
    remarks: &mut Remarks,
) -> Option<Checked> {
    let rule = value_place.rule;
    let is_collection = is_list(rule.shape) || rule.shape.is_map() && !rule.joins();
    if rule.joining(usable).is_none() && !is_collection {
        return None;
    }
    let lower = if rule.joins_entries() { entries(rule, value_place.beneath) } else { Vec::new() };
    let chosen = entries(rule, usable).into_iter().map(|path| (path, true));
    let parts = chosen.chain(lower.into_iter().map(|path| (path, false)));
    let parts =
        parts.map(|(path, is_chosen)| Part { path, is_chosen, is_in: false, refusal: None });
    let attempts_left = (MAX_WORK / (usable.size() + value_place.beneath.size())).max(16);
    let mut search =
        Search { value_place, usable, accept, parts: parts.collect(), best: None, attempts_left };
    search.find_start();
    // A part that gets in late may make room for an earlier one.
    for _ in 0..2 {
        let waiting: Vec<_> =
            (0..search.parts.len()).filter(|at| !search.parts[*at].is_in).collect();
        search.let_in(&waiting);
    }
    if !search.parts.iter().any(|part| part.is_chosen && part.is_in) {
        return None;
    }
    search.report(given, remarks);
    search.best
}

/// The paths of the direct parts of `value`. For an inner map that merges by entry, it lists the paths of
/// that map's entries instead.
fn entries(rule: MergeRule, value: &Value) -> Vec<Path> {
    let of_part = |name: Text| {
        let (inner, part) = (rule.child(Some(value), &name), value.child(&name));
        let paths = match part.filter(|part| inner.joins_entries() && inner.joining(part).is_some())
        {
            Some(part) => entries(inner, part),
            None => vec![Path::new()],
        };
        paths.into_iter().map(move |path| [std::slice::from_ref(&name), &path].concat())
    };
    part_names(value, value).into_iter().flat_map(of_part).collect()
}

impl Search<'_> {
    /// Finds a valid set of parts to start from. The first try is the player's parts alone, which can fail
    /// under a rule such as "`pause` must have a key". Next come everything except one lower entry, then no
    /// parts, and last the lower entries alone.
    fn find_start(&mut self) {
        let lower = (0..self.parts.len()).filter(|at| !self.parts[*at].is_chosen);
        let suspects: Vec<_> = lower.take(MAX_SUSPECTS.min(self.attempts_left / 2)).collect();
        let has_start = self.start_with(|_, part| part.is_chosen)
            || suspects.into_iter().rev().any(|suspect| self.start_with(|at, _| at != suspect))
            || self.start_with(|_, _| false);
        if !has_start {
            self.start_with(|_, part| !part.is_chosen);
        }
    }

    fn start_with(&mut self, is_in: impl Fn(usize, &Part) -> bool) -> bool {
        self.parts.iter_mut().enumerate().for_each(|(at, part)| part.is_in = is_in(at, part));
        self.attempt().is_ok()
    }

    /// Adds the `waiting` parts in order, and skips each one that makes the value invalid. Few do, so it
    /// tries them all at once, and splits the list in half only after a failure.
    fn let_in(&mut self, waiting: &[usize]) {
        if waiting.is_empty() || self.attempts_left == 0 {
            return;
        }
        waiting.iter().for_each(|at| self.parts[*at].is_in = true);
        let Err(refusal) = self.attempt() else { return };
        for at in waiting {
            (self.parts[*at].is_in, self.parts[*at].refusal) = (false, Some(refusal.clone()));
        }
        if waiting.len() > 1 {
            let (first, second) = waiting.split_at(waiting.len() / 2);
            self.let_in(first);
            self.let_in(second);
        }
    }

    fn attempt(&mut self) -> Result<(), ValueError> {
        self.attempts_left = self.attempts_left.saturating_sub(1);
        let left_out = |is_chosen: bool| {
            let parts = self.left_out().filter(|part| part.is_chosen == is_chosen);
            parts.map(|part| &part.path[..]).collect::<HashSet<_>>()
        };
        let (lower, chosen) = (left_out(false), left_out(true));
        let mut tree = self.value_place.beneath.without(&|path| lower.contains(path));
        self.value_place.apply(&mut tree, &self.usable.without(&|path| chosen.contains(path)))?;
        self.best = Some((self.accept)(&tree)?);
        Ok(())
    }

    /// The parts to leave out. A lower entry stays in if an included part of the choice is that entry or
    /// contains it: the choice may give only some of the entry's fields, and need the rest from beneath.
    fn left_out(&self) -> impl Iterator<Item = &Part> {
        let used = self.parts.iter().filter(|part| part.is_chosen && part.is_in);
        let used: HashSet<_> = used.map(|part| &part.path[..]).collect();
        let is_spoken_of =
            move |path: &Path| (1..=path.len()).any(|end| used.contains(&path[..end]));
        self.parts.iter().filter(move |part| !part.is_in && !is_spoken_of(&part.path))
    }

    fn report(&self, given: &Value, remarks: &mut Remarks) {
        let is_item = matches!(self.usable, Value::List(_));
        let mut passed_over = Vec::new();
        for Part { path, is_chosen, refusal, .. } in self.left_out() {
            let place = remarks.path_in_layer(given, path);
            let help = if *is_chosen {
                "this part of the player's choice is passed over, and stays stored"
            } else {
                "this entry is left out, since it clashes with the player's choices"
            };
            let error = refusal.clone().map(|mut error| {
                // A write can change an item's index, so the message names the list and not the item.
                error.path = if is_item { Path::new() } else { place.clone() };
                error.with_help(Some(help.into()))
            });
            remarks.errors.extend(error);
            passed_over.extend(is_chosen.then_some(place));
        }
        remarks.dropped_items.extend(passed_over.iter().filter(|_| is_item).cloned());
        remarks.passed_over.extend(passed_over);
    }
}
