//! The tests that every storage must pass.

use std::error::Error;
use std::fmt;
use std::time::Duration;

use super::contract::{Commit, Storage};
use crate::userdata::entries::{Bytes, Changes, Entries};
use crate::value::{Text, shorten};

type Outcome = Result<(), Box<dyn Error>>;
type Check<S> = fn(&mut Run<S>) -> Outcome;

/// Tests that a [`Storage`] keeps its contract. It needs no thread, clock or file of its own, so it
/// can run on the device.
///
/// It cannot cut the power: that a commit is durable is for the storage's author to see to.
///
/// ```
/// use std::collections::HashMap;
///
/// use config_core::userdata::{Conformance, MemoryStorage};
///
/// let mut places: HashMap<String, MemoryStorage> = HashMap::new();
/// Conformance::new(|place| places.entry(place.into()).or_default().clone())
///     .with_failure_switch(MemoryStorage::set_full)
///     .run()?;
/// # Ok::<(), config_core::userdata::Nonconformance>(())
/// ```
#[must_use = "call `run`"]
pub struct Conformance<'a, S> {
    open: Box<dyn FnMut(&str) -> S + 'a>,
    set_failing: Option<SetFailing<'a, S>>,
    largest_value: usize,
}

type SetFailing<'a, S> = Box<dyn FnMut(&S, bool) + 'a>;

/// The checks that a storage failed. `Display` gives a line for each.
#[derive(thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct Nonconformance(Vec<String>);

impl<'a, S: Storage> Conformance<'a, S> {
    /// `open` gives a storage for the place of that name, which is a short word. A place is empty
    /// at first, and keeps its content when it is opened again. It is open only once at a time.
    pub fn new(open: impl FnMut(&str) -> S + 'a) -> Self {
        Self { open: Box::new(open), set_failing: None, largest_value: 5 << 20 }
    }

    /// The size in bytes of the largest value to try, if 5 MiB is too much.
    pub fn largest_value(self, bytes: usize) -> Self {
        Self { largest_value: bytes, ..self }
    }

    /// Adds the check of failing commits. `set_failing` makes a storage's writes fail, as by
    /// filling its disk, and with `false` mends that.
    pub fn with_failure_switch(self, set_failing: impl FnMut(&S, bool) + 'a) -> Self {
        Self { set_failing: Some(Box::new(set_failing)), ..self }
    }

    /// Runs every check, each in a place of its own.
    pub fn run(mut self) -> Result<(), Nonconformance> {
        let checks: [(&str, Check<S>); 7] = [
            ("changes", changes),
            ("keys", keys),
            ("values", values),
            ("many", many),
            ("large", large),
            ("closing", closing),
            ("failing", failing),
        ];
        let mut failures = Vec::new();
        for (place, check) in checks {
            let storage = (self.open)(place);
            let mut run =
                Run { suite: &mut self, place, storage: Some(storage), held: Entries::new() };
            if let Err(error) = run.load().and_then(|()| check(&mut run)) {
                failures.push(format!("the check `{place}` failed: {error}"));
            }
        }
        if failures.is_empty() { Ok(()) } else { Err(Nonconformance(failures)) }
    }
}

fn changes<S: Storage>(run: &mut Run<S>) -> Outcome {
    run.commit(&set([("a", "a longer first value"), ("b", "2"), ("c", "3")]))?;
    run.commit(&set([("a", "1")]))?;
    run.restart()?;
    run.commit(&[("b".into(), None), ("never there".into(), None)].into())?;
    run.restart()?;
    run.commit(&[("a".into(), None), ("c".into(), None)].into())?;
    run.restart()
}

fn keys<S: Storage>(run: &mut Run<S>) -> Outcome {
    let long = "k".repeat(2100);
    let keys = ["a", "A", "a ", "a/b", "a\\b", "..", "s\0", "s\0k", "é", "e\u{301}", "🎮", &long];
    run.commit(&set(keys.map(|key| (key, key))))?;
    run.restart()
}

fn values<S: Storage>(run: &mut Run<S>) -> Outcome {
    let every_byte: Vec<u8> = (0..=255).collect();
    run.commit(&set([("empty", &[][..]), ("zeros", &[0; 9]), ("bytes", &every_byte)]))?;
    run.restart()
}

fn many<S: Storage>(run: &mut Run<S>) -> Outcome {
    run.commit(&set((0..2000).map(|number| (format!("k{number}"), number.to_string()))))?;
    for round in 0..50 {
        run.commit(&set([(format!("k{}", round % 7), "x".repeat(50 - round))]))?;
    }
    run.restart()
}

fn large<S: Storage>(run: &mut Run<S>) -> Outcome {
    for round in 0..3 {
        let value = (0..run.suite.largest_value).map(|at| (at % 251) as u8 ^ round);
        run.commit(&set([("large", value.collect::<Vec<_>>())]))?;
    }
    run.restart()
}

fn closing<S: Storage>(run: &mut Run<S>) -> Outcome {
    for value in ["1", "2"] {
        run.commit(&set([("a", value)]))?;
        let (storage, held) = run.parts()?;
        storage.maintain(held, Duration::from_secs(3600));
        run.commit(&set([("b", value)]))?;
        let (storage, held) = run.parts()?;
        storage.close(held);
        run.restart()?;
    }
    Ok(())
}

fn failing<S: Storage>(run: &mut Run<S>) -> Outcome {
    if run.suite.set_failing.is_none() {
        return Ok(());
    }
    run.commit(&set([("a", "old"), ("b", "old"), ("d", "old")]))?;
    for (restarts, value) in [(false, "new"), (true, "newer")] {
        let mut changes = set([("a", value), ("c", value)]);
        changes.insert(if restarts { "b" } else { "d" }.into(), None);
        run.set_failing(true);
        let outcome = run.commit(&changes);
        run.set_failing(false);
        if outcome.is_ok() {
            return Err("a commit gave `Ok` while writes were made to fail".into());
        }
        if !restarts {
            run.commit(&changes)?;
            run.restart()?;
        } else if run.restart().is_err() {
            // All of a failed commit may be there, but never a part.
            run.held.apply(changes);
            run.restart()?;
        }
    }
    Ok(())
}

/// One check's storage, and what it must hold.
struct Run<'s, 'a, S> {
    suite: &'s mut Conformance<'a, S>,
    place: &'static str,
    storage: Option<S>,
    held: Entries,
}

impl<S: Storage> Run<'_, '_, S> {
    fn parts(&mut self) -> Result<(&mut S, &Entries), &'static str> {
        Ok((self.storage.as_mut().ok_or("the storage is not open")?, &self.held))
    }

    fn commit(&mut self, changes: &Changes) -> Outcome {
        let (storage, before) = self.parts()?;
        storage.commit(&Commit { before, changes }).map_err(|e| format!("a commit failed: {e}"))?;
        self.held.apply(changes.clone());
        Ok(())
    }

    fn set_failing(&mut self, fails: bool) {
        if let (Some(set_failing), Some(storage)) = (&mut self.suite.set_failing, &self.storage) {
            set_failing(storage, fails);
        }
    }

    /// As after a crash: the storage is dropped without `close`.
    fn restart(&mut self) -> Outcome {
        self.storage = None;
        self.storage = Some((self.suite.open)(self.place));
        self.load()
    }

    fn load(&mut self) -> Outcome {
        let (storage, held) = self.parts()?;
        let loaded = storage.load().map_err(|error| format!("a load failed: {error}"))?;
        let mut keys = held.iter().chain(loaded.iter()).map(|(key, _)| key);
        let Some(key) = keys.find(|key| held.get(key) != loaded.get(key)) else { return Ok(()) };
        let fault = match (held.get(key), loaded.get(key)) {
            (None, _) => "has a key that was removed or never committed",
            (_, None) => "lacks the committed key",
            _ => "has another value than the committed one for the key",
        };
        Err(format!("a load {fault}: {:?}", shorten(key, 40)).into())
    }
}

fn set(entries: impl IntoIterator<Item = (impl Into<Text>, impl AsRef<[u8]>)>) -> Changes {
    let entries = entries.into_iter();
    entries.map(|(key, value)| (key.into(), Some(Bytes::from(value.as_ref())))).collect()
}

impl<S> fmt::Debug for Conformance<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Conformance");
        fields.field("largest_value", &self.largest_value).finish_non_exhaustive()
    }
}

impl fmt::Debug for Nonconformance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")
    }
}
