//! The game's steps from older versions of its data, and which keys each of them runs on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use config_core_declare::value::{Text, shorten};

use super::batch::Batch;
use super::entries::{Changes, Entries};
use super::error::Error;
use super::key;
use super::record::{OUTSIDE_SLOTS, Record, Records};
use super::store::Store;

pub(crate) type StepError = Box<dyn std::error::Error + Send + Sync>;
pub(crate) type Step = Arc<dyn Fn(&mut Batch) -> Result<(), StepError> + Send + Sync>;

/// By the version that they lead to.
#[derive(Clone, Default)]
pub(crate) struct Migrations(pub BTreeMap<u32, Vec<Step>>);

/// One run of a version's steps.
struct Run<'a> {
    version: u32,
    steps: &'a [Step],
    /// The slots that the steps see, and perhaps the keys outside slots. All else looks empty to them.
    visible: Records,
}

/// What one run of the steps has done, in a copy of the store.
struct Effect {
    changes: Changes,
    /// Of the slots that it left.
    records: Records,
    /// The stored keys that it asked for.
    read: Vec<Text>,
}

struct Failure {
    reason: StepError,
    /// The visible slot that the steps had last turned to.
    slot: Option<Text>,
}

impl Migrations {
    /// The newest version that the game reads.
    pub fn version(&self) -> u32 {
        self.0.last_key_value().map_or(0, |(version, _)| *version)
    }

    /// The first version whose steps have yet to run on some part of the store.
    pub fn first_due(&self, batch: &Batch) -> Option<u32> {
        if self.0.is_empty() {
            return None;
        }
        let oldest = batch.records().values().map(|record| record.migrated).min()?;
        self.0.keys().copied().find(|version| *version > oldest)
    }

    /// Brings the store up to date. A slot on which a step fails stays as it was before that step, and its
    /// record says why. Only a failure that no slot is to blame for is an error.
    pub fn run(&self, batch: &mut Batch) -> Result<(), Error> {
        let Some(first) = self.first_due(batch) else { return Ok(()) };
        let mut records = batch.records();
        // What failed before is tried again, since this build may have mended the step.
        let is_behind = |record: &&mut Record| record.migrated < self.version();
        records.values_mut().filter(is_behind).for_each(|record| record.failure = None);
        batch.set_records(&records);

        for (&version, steps) in self.0.range(first..) {
            let mut due = batch.records();
            due.retain(|_, record| record.migrated < version && record.failure.is_none());
            if due.contains_key(OUTSIDE_SLOTS) {
                Run { version, steps, visible: due }.without_failing_slots(batch)?;
                continue;
            }
            // The steps have run over the store before, and must not do that work twice.
            for (slot, record) in due {
                let mut run = Run { version, steps, visible: Records::new() };
                run.visible.insert(slot.clone(), record);
                match run.attempt(batch) {
                    Ok(effect) => run.apply(batch, effect),
                    Err(failure) => run.leave_behind(batch, &slot, &failure.reason),
                }
            }
        }
        Ok(())
    }
}

impl Run<'_> {
    /// After each failure it runs again, with the slot that it last touched hidden.
    fn without_failing_slots(mut self, batch: &mut Batch) -> Result<(), Error> {
        let mut blamed: Vec<(Text, StepError)> = Vec::new();
        let mut effect = loop {
            match self.attempt(batch) {
                Ok(effect) => break effect,
                Err(Failure { reason, slot: Some(slot) }) => {
                    self.visible.remove(&slot);
                    blamed.push((slot, reason));
                }
                Err(Failure { mut reason, slot: None }) => {
                    if let Some((slot, why)) = blamed.last() {
                        reason =
                            format!("on the slot `{slot}`: {why}; and without it: {reason}").into();
                    }
                    return Err(Error::Migration { version: self.version, reason });
                }
            }
        };
        if let Some((slot, reason)) = blamed.pop() {
            self.leave_behind(batch, &slot, &reason);
        }
        // The others may be healthy. A step that reads a, b and c, and then fails on what it found in a, has had c and b
        // blamed first. So each gets another try without the ones that are known to fail.
        for (slot, _) in blamed {
            self.visible.insert(slot.clone(), batch.record(&slot));
            match self.attempt(batch) {
                Ok(with_slot) => effect = with_slot,
                Err(failure) => self.leave_behind(batch, &slot, &failure.reason),
            }
        }
        self.apply(batch, effect);
        Ok(())
    }

    fn leave_behind(&mut self, batch: &mut Batch, slot: &str, reason: &StepError) {
        self.visible.remove(slot);
        let failure = Some((self.version, shorten(&reason.to_string(), 1000)));
        batch.set_record(slot, Some(&Record { failure, ..batch.record(slot) }));
    }

    /// Runs the steps on a copy of what is visible.
    fn attempt(&self, batch: &Batch) -> Result<Effect, Failure> {
        let mut effect = self.effect_on(batch, &self.visible)?;
        if !self.is_over_store() {
            effect = self.with_keys_outside(batch, effect)?;
        }
        self.keep_off_hidden(batch, &mut effect).map(|()| effect)
    }

    fn apply(&self, batch: &mut Batch, effect: Effect) {
        let changed = effect.changed_slots();
        batch.changes.extend(effect.changes);
        for slot in changed.iter().chain(self.visible.keys()) {
            let unchanged = self.visible.get(slot).filter(|_| !changed.contains(slot));
            let written = unchanged.map_or(self.version, |before| before.written);
            let record = effect.records.get(slot).map(|after| {
                let saved_at = after.saved_at.or(batch.record(slot).saved_at);
                Record { written, saved_at, ..after.clone() }
            });
            batch.set_record(slot, record.as_ref());
        }
    }

    fn is_over_store(&self) -> bool {
        self.visible.contains_key(OUTSIDE_SLOTS)
    }

    /// What the steps do to a store that has only these `parts` of `batch`.
    fn effect_on(&self, batch: &Batch, parts: &Records) -> Result<Effect, Failure> {
        let mut entries = Entries::new();
        for (slot, record) in parts {
            let keys = batch.listing(&key::area_of(slot)).into_iter();
            entries.apply(keys.map(|(key, value)| (key, Some(value))));
            entries.apply([Record::of_version(self.version, record.saved_at).change(slot)]);
        }
        entries.apply([(key::VERSION.into(), Some(super::value::of_version(self.version)))]);
        let copy = Store::in_memory(entries, self.version);

        let (outcome, mut changes) = Batch::gather(&copy, key::GAME, |seen| {
            let outcome = self.steps.iter().try_for_each(|step| step(seen));
            let slot = seen.log().slots.iter().rfind(|it| parts.contains_key(*it)).cloned();
            let read = seen.log().reads.iter().map(|(key, _)| key.clone()).collect();
            outcome.map(|()| (seen.records(), read)).map_err(|reason| Failure { reason, slot })
        });
        let (records, read) = outcome?;
        // Writing back what was there is no change, and must not lock an older build out.
        changes.retain(|key, value| key::owner(key).is_some() && copy.get(key) != *value);
        Ok(Effect { changes, records, read })
    }

    /// Corrects the effect on one slot `alone`, if the steps looked for a key outside slots that is really there.
    ///
    /// A step such as `gold = coins * rate` would have found no `rate`. So it runs again with those keys in view,
    /// and if that changes the slot in another way, the second run counts. If the keys have been rewritten for this
    /// version, the step may misread them too, so then neither run does.
    fn with_keys_outside(&self, batch: &Batch, alone: Effect) -> Result<Effect, Failure> {
        let is_missed = |key: &&Text| key.starts_with(key::GAME) && batch.peek(key).is_some();
        let Some(missed) = alone.read.iter().find(is_missed) else { return Ok(alone) };
        let (mut parts, outside) = (self.visible.clone(), batch.record(OUTSIDE_SLOTS));
        parts.insert(OUTSIDE_SLOTS.into(), outside.clone());
        // A step that converts a key outside slots fails on the converted one. That says nothing about the slot.
        let Ok(beside) = self.effect_on(batch, &parts) else { return Ok(alone) };
        let in_slots = |(key, _): &(&Text, _)| key::in_slot(key).is_some();
        if beside.changes.iter().filter(in_slots).eq(alone.changes.iter().filter(in_slots)) {
            return Ok(alone);
        }
        if outside.written < self.version {
            return Ok(beside);
        }
        let name = &missed[key::GAME.len()..];
        let reason = format!("it needs `{name}` outside slots, which is of the new version by now");
        Err(Failure { reason: reason.into(), slot: None })
    }

    /// Fails if the steps wrote to a part that they could not see, and took for empty. Two kinds of write to a hidden
    /// slot are harmless:
    ///
    /// - One that the steps make in an empty store too. It is a default, from a step that goes through slots of fixed
    ///   names, and is dropped.
    /// - In a run over the store, one that adds a key to a slot of this version, or to a new slot. It is kept.
    ///
    /// Any other may be data that was moved there, which must neither be dropped nor replace what is there.
    fn keep_off_hidden(&self, batch: &Batch, effect: &mut Effect) -> Result<(), Failure> {
        let is_hidden = |slot: &str| {
            let is_new = self.is_over_store() && batch.slot_entries(slot).is_empty();
            !self.visible.contains_key(slot) && !is_new
        };
        let (hidden, changed): (BTreeSet<_>, BTreeSet<_>) =
            effect.changed_slots().into_iter().partition(|slot| is_hidden(slot));
        if hidden.contains(OUTSIDE_SLOTS) {
            let reason = "it runs on one slot alone, and writes a key outside slots".into();
            return Err(Failure { reason, slot: None });
        } else if hidden.is_empty() {
            return Ok(());
        }
        let hidden_owner = |key: &Text| hidden.get(key::owner(key)?);
        let defaults = self.effect_on(batch, &Records::new()).map(|it| it.changes);
        let defaults = defaults.unwrap_or_default();
        effect
            .changes
            .retain(|key, to| hidden_owner(key).is_none() || defaults.get(key) != Some(to));

        let endangered = effect.changes.keys().find_map(|key| {
            let slot = hidden_owner(key)?;
            let has_room = batch.record(slot).migrated == self.version && batch.peek(key).is_none();
            (!(self.is_over_store() && has_room)).then_some(slot)
        });
        let Some(slot) = endangered else { return Ok(()) };
        let reason =
            format!("it writes to the slot `{slot}`, which is not among those that it runs on");
        // The data came from one of the slots that changed, unless it came from outside them.
        let source =
            changed.into_iter().rfind(|it| !it.is_empty() && self.visible.contains_key(it));
        Err(Failure { reason: reason.into(), slot: source })
    }
}

impl Effect {
    /// With the empty name for the keys outside slots.
    fn changed_slots(&self) -> BTreeSet<Text> {
        self.changes.keys().filter_map(|key| Some(key::owner(key)?.into())).collect()
    }
}
