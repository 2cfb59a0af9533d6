//! The tests that every storage must pass.

use std::error::Error;
use std::fmt;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::contract::{Commit, Storage, when_ready};
use crate::entries::{Changes, Entries};
use crate::stored::Stored;
use config_core_declare::value::{Text, shorten};

type Outcome = Result<(), Box<dyn Error>>;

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
    pub fn run(self) -> Result<(), Nonconformance> {
        match pin!(self.run_async()).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => {
                Err(Nonconformance(vec!["it gave `WouldBlock`: use `run_async`".into()]))
            }
        }
    }

    /// As [`run`](Self::run), for a storage that cannot wait.
    pub async fn run_async(mut self) -> Result<(), Nonconformance> {
        let failures = [
            self.check("changes", changes).await,
            self.check("keys", keys).await,
            self.check("values", values).await,
            self.check("many", many).await,
            self.check("large", large).await,
            self.check("closing", closing).await,
            self.check("failing", failing).await,
        ];
        let failures: Vec<_> = failures.into_iter().flatten().collect();
        if failures.is_empty() { Ok(()) } else { Err(Nonconformance(failures)) }
    }

    /// What went wrong, if anything.
    async fn check(
        &mut self,
        place: &'static str,
        check: impl AsyncFnOnce(&mut Run<S>) -> Outcome,
    ) -> Option<String> {
        let storage = Some((self.open)(place));
        let mut run = Run { suite: self, place, storage, held: Entries::new() };
        let outcome = match run.load().await {
            Ok(()) => check(&mut run).await,
            failure => failure,
        };
        outcome.err().map(|error| format!("the check `{place}` failed: {error}"))
    }
}

async fn changes<S: Storage>(run: &mut Run<'_, '_, S>) -> Outcome {
    run.commit(&set([("a", "a longer first value"), ("b", "2"), ("c", "3")])).await?;
    run.commit(&set([("a", "1")])).await?;
    run.restart().await?;
    run.commit(&[("b".into(), None), ("never there".into(), None)].into()).await?;
    run.restart().await?;
    run.commit(&[("a".into(), None), ("c".into(), None)].into()).await?;
    run.restart().await
}

async fn keys<S: Storage>(run: &mut Run<'_, '_, S>) -> Outcome {
    let long = "k".repeat(2100);
    let keys = ["a", "A", "a ", "a/b", "a\\b", "..", "s\0", "s\0k", "é", "e\u{301}", "🎮", &long];
    run.commit(&set(keys.map(|key| (key, key)))).await?;
    run.restart().await
}

async fn values<S: Storage>(run: &mut Run<'_, '_, S>) -> Outcome {
    let every_byte: Vec<u8> = (0..=255).collect();
    run.commit(&set([("empty", &[][..]), ("zeros", &[0; 9]), ("bytes", &every_byte)])).await?;
    run.restart().await
}

async fn many<S: Storage>(run: &mut Run<'_, '_, S>) -> Outcome {
    run.commit(&set((0..2000).map(|number| (format!("k{number}"), number.to_string())))).await?;
    for round in 0..50 {
        run.commit(&set([(format!("k{}", round % 7), "x".repeat(50 - round))])).await?;
    }
    run.restart().await
}

async fn large<S: Storage>(run: &mut Run<'_, '_, S>) -> Outcome {
    for round in 0..3 {
        let value = (0..run.suite.largest_value).map(|at| (at % 251) as u8 ^ round);
        run.commit(&set([("large", value.collect::<Vec<_>>())])).await?;
    }
    run.restart().await
}

async fn closing<S: Storage>(run: &mut Run<'_, '_, S>) -> Outcome {
    for value in ["1", "2"] {
        run.commit(&set([("a", value)])).await?;
        let (storage, held) = run.parts()?;
        storage.maintain(held, Duration::from_secs(3600));
        run.commit(&set([("b", value)])).await?;
        let (storage, held) = run.parts()?;
        storage.close(held);
        run.restart().await?;
    }
    Ok(())
}

async fn failing<S: Storage>(run: &mut Run<'_, '_, S>) -> Outcome {
    if run.suite.set_failing.is_none() {
        return Ok(());
    }
    run.commit(&set([("a", "old"), ("b", "old"), ("d", "old")])).await?;
    for (restarts, value) in [(false, "new"), (true, "newer")] {
        // It grows the store, since one that is full may still take a change that needs no room.
        let mut changes = set([("a", value), ("c", &value.repeat(1000))]);
        changes.insert(if restarts { "b" } else { "d" }.into(), None);
        run.set_failing(true);
        let outcome = run.commit(&changes).await;
        run.set_failing(false);
        if outcome.is_ok() {
            return Err("a commit gave `Ok` while writes were made to fail".into());
        }
        if !restarts {
            run.commit(&changes).await?;
            run.restart().await?;
        } else if run.restart().await.is_err() {
            // All of a failed commit may be there, but never a part.
            run.held.apply(changes);
            run.restart().await?;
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

    async fn commit(&mut self, changes: &Changes) -> Outcome {
        let (storage, before) = self.parts()?;
        let outcome = when_ready(storage, |it| it.commit(&Commit { before, changes })).await;
        outcome.map_err(|error| format!("a commit failed: {error}"))?;
        self.held.apply(changes.clone());
        Ok(())
    }

    fn set_failing(&mut self, fails: bool) {
        if let (Some(set_failing), Some(storage)) = (&mut self.suite.set_failing, &self.storage) {
            set_failing(storage, fails);
        }
    }

    /// As after a crash: the storage is dropped without `close`.
    async fn restart(&mut self) -> Outcome {
        self.storage = None;
        self.storage = Some((self.suite.open)(self.place));
        self.load().await
    }

    async fn load(&mut self) -> Outcome {
        let (storage, held) = self.parts()?;
        let loaded = when_ready(storage, S::load)
            .await
            .map_err(|error| format!("a load failed: {error}"))?;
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
    entries.map(|(key, value)| (key.into(), Some(Stored::from(value.as_ref())))).collect()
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
