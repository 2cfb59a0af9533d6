//! Which item of an old list each item of a new one is, so that comments stay with their items.

use foldhash::HashMap;
use foldhash::quality::RandomState;

use super::compare::{fingerprint, same};
use crate::value::{Item, List, Value};

/// How many items are tried in the search for the one that a changed item used to be.
const LOOK_AHEAD: usize = 8;

/// Where the text of an item comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// The old item with this index stays in its place, though its value may change. These indexes
    /// rise along the list.
    Kept(usize),
    /// The old item with this index has the same value, and is now out of order.
    Moved(usize),
    New,
}

/// An old item and a new one, by their indexes.
#[derive(Clone, Copy)]
struct Pair {
    old: usize,
    new: usize,
}

/// The source of each item of `new`, in O(n log n).
pub fn align(old: &List, new: &List) -> Vec<Source> {
    let (old, new) = (old.items(), new.items());
    let is_same = |(a, b): &(&Item, &Item)| same(&a.value, &b.value);
    let head = old.iter().zip(new).take_while(is_same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(is_same).count();
    let middle = align_middle(&old[head..old.len() - tail], &new[head..new.len() - tail]);

    let mut sources: Vec<Source> = (0..head).map(Source::Kept).collect();
    sources.extend(middle.into_iter().map(|source| match source {
        Source::Kept(index) => Source::Kept(head + index),
        Source::Moved(index) => Source::Moved(head + index),
        Source::New => Source::New,
    }));
    sources.extend((old.len() - tail..old.len()).map(Source::Kept));
    sources
}

/// For each of `count` old items, whether it stays in its place.
pub fn kept_items(sources: &[Source], count: usize) -> Vec<bool> {
    let mut is_kept = vec![false; count];
    for source in sources {
        if let Source::Kept(index) = source {
            is_kept[*index] = true;
        }
    }
    is_kept
}

fn align_middle(old: &[Item], new: &[Item]) -> Vec<Source> {
    if old.is_empty() || new.is_empty() {
        return vec![Source::New; new.len()];
    }
    let equal = equal_pairs(old, new);
    let in_order = longest_rising_run(&equal);

    // From `[1, 0, 2]` to `[2, 0, 5]`, two numbers changed: it is chance that a 2 is in both.
    if old.len() == new.len() && equal.len() < new.len() {
        let unchanged = old.iter().zip(new).filter(|(a, b)| same(&a.value, &b.value)).count();
        if unchanged >= in_order.len() {
            return (0..new.len()).map(Source::Kept).collect();
        }
    }

    let mut sources = vec![Source::New; new.len()];
    let mut is_taken = vec![false; old.len()];
    for pair in &equal {
        sources[pair.new] = Source::Moved(pair.old);
        is_taken[pair.old] = true;
    }
    for pair in &in_order {
        sources[pair.new] = Source::Kept(pair.old);
    }
    // What is left between two kept items, on both sides, is taken to have changed.
    let mut from = Pair { old: 0, new: 0 };
    for to in in_order.into_iter().chain([Pair { old: old.len(), new: new.len() }]) {
        let gone: Vec<usize> = (from.old..to.old).filter(|index| !is_taken[*index]).collect();
        let come: Vec<usize> =
            (from.new..to.new).filter(|index| sources[*index] == Source::New).collect();
        for pair in similar_pairs(old, &gone, new, &come) {
            sources[pair.new] = Source::Kept(pair.old);
        }
        from = Pair { old: to.old + 1, new: to.new + 1 };
    }
    sources
}

/// Pairs each new item with the first old one that is the same and still free, in the new order.
fn equal_pairs(old: &[Item], new: &[Item]) -> Vec<Pair> {
    let hasher = RandomState::default();
    let mut free: HashMap<u64, Vec<usize>> = HashMap::default();
    for (index, item) in old.iter().enumerate().rev() {
        free.entry(fingerprint(&item.value, &hasher)).or_default().push(index);
    }
    let mut pairs = Vec::new();
    for (index, item) in new.iter().enumerate() {
        if let Some(candidate) = free.get_mut(&fingerprint(&item.value, &hasher)).and_then(Vec::pop)
            && same(&old[candidate].value, &item.value)
        {
            pairs.push(Pair { old: candidate, new: index });
        }
    }
    pairs
}

/// The most pairs whose old indexes rise: those that can all stay where they are.
fn longest_rising_run(pairs: &[Pair]) -> Vec<Pair> {
    // `ends[n]` is the pair with the lowest old index that ends a run of n + 1.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous: Vec<Option<usize>> = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let shorter = ends.partition_point(|end| pairs[*end].old < pair.old);
        previous.push(ends[..shorter].last().copied());
        match ends.get_mut(shorter) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    let backwards = std::iter::successors(ends.last().copied(), |index| previous[*index]);
    let mut run: Vec<Pair> = backwards.map(|index| pairs[index]).collect();
    run.reverse();
    run
}

/// Pairs, in order, the items at the indexes `gone` with those at `come`. The longer side skips the
/// items that fit worst: when one enemy is removed and the next gets more health, it is the second
/// that stays.
fn similar_pairs(old: &[Item], gone: &[usize], new: &[Item], come: &[usize]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut left = Pair { old: 0, new: 0 };
    while left.old < gone.len() && left.new < come.len() {
        let (old_count, new_count) = (gone.len() - left.old, come.len() - left.new);
        let skipping = |skipped: usize| {
            if old_count > new_count {
                Pair { old: left.old + skipped, new: left.new }
            } else {
                Pair { old: left.old, new: left.new + skipped }
            }
        };
        let choices = 0..old_count.abs_diff(new_count).min(LOOK_AHEAD) + 1;
        // Of equal choices `max_by_key` takes the last, so they are tried backwards.
        let best = choices.rev().map(skipping).max_by_key(|choice| {
            likeness(&old[gone[choice.old]].value, &new[come[choice.new]].value)
        });
        let best = best.unwrap_or(left);
        pairs.push(Pair { old: gone[best.old], new: come[best.new] });
        left = Pair { old: best.old + 1, new: best.new + 1 };
    }
    pairs
}

/// How many parts two values share.
fn likeness(a: &Value, b: &Value) -> usize {
    match (a, b) {
        (Value::Table(a), Value::Table(b)) => {
            a.iter().filter(|(name, a)| b.get(name).is_some_and(|b| same(a, b))).count()
        }
        (Value::List(a), Value::List(b)) => {
            a.values().zip(b.values()).filter(|(a, b)| same(a, b)).count()
        }
        _ => 0,
    }
}
