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
                if let Err(failure) = run.attempt(batch) {
                    run.leave_behind(batch, &slot, &failure.reason);
                }
            }
        }
        Ok(())
    }
}

impl Run<'_> {
    /// After each failure it runs again, with the slot that it last touched hidden.
    fn without_failing_slots(mut self, batch: &mut Batch) -> Result<(), Error> {
        while let Err(Failure { reason, slot }) = self.attempt(batch) {
            let Some(slot) = slot else {
                return Err(Error::Migration { version: self.version, reason });
            };
            self.leave_behind(batch, &slot, &reason);
        }
        Ok(())
    }

    fn leave_behind(&mut self, batch: &mut Batch, slot: &str, reason: &StepError) {
        let failure = Some((self.version, shorten(&reason.to_string(), 1000)));
        let record = self.visible.remove(slot).map(|record| Record { failure, ..record });
        batch.set_record(slot, record.as_ref());
    }

    /// Runs the steps on a copy of what is visible. `batch` gets their changes only if they succeed.
    fn attempt(&self, batch: &mut Batch) -> Result<(), Failure> {
        let copy = self.copy_of_visible(batch);
        let (outcome, mut changes) = Batch::gather(&copy, key::GAME, |seen| {
            let outcome = self.steps.iter().try_for_each(|step| step(seen));
            let slot = seen.log().slots.iter().rfind(|it| self.visible.contains_key(*it)).cloned();
            outcome.map(|()| seen.records()).map_err(|reason| Failure { reason, slot })
        });
        let after = outcome?;
        // Writing back what was there is no change, and must not lock an older build out.
        changes.retain(|key, value| key::owner(key).is_some() && copy.get(key) != *value);
        self.keep_off_hidden(batch, &mut changes, &after)?;

        let changed: BTreeSet<Text> =
            changes.keys().filter_map(|key| Some(key::owner(key)?.into())).collect();
        batch.changes.extend(changes);
        for slot in changed.iter().chain(self.visible.keys()) {
            let unchanged = self.visible.get(slot).filter(|_| !changed.contains(slot));
            let written = unchanged.map_or(self.version, |before| before.written);
            let record = after.get(slot).map(|after| Record { written, ..after.clone() });
            batch.set_record(slot, record.as_ref());
        }
        Ok(())
    }

    fn copy_of_visible(&self, batch: &Batch) -> Store {
        let mut entries = Entries::new();
        for (slot, record) in &self.visible {
            let keys = batch.listing(&key::area_of(slot)).into_iter();
            entries.apply(keys.map(|(key, value)| (key, Some(value))));
            entries.apply([Record::of_version(self.version, record.saved_at).change(slot)]);
        }
        entries.apply([(key::VERSION.into(), Some(super::value::of_version(self.version)))]);
        Store::in_memory(entries, self.version)
    }

    /// Fails if the steps wrote to a part that they could not see. `after` has the slots that they left.
    ///
    /// There is one exception. A step that goes through slots of fixed names writes defaults into a hidden
    /// one, which it takes for empty. Those writes are dropped, unless they may be data that the step has
    /// moved there: from the keys outside slots, or from a slot that is now gone.
    fn keep_off_hidden(
        &self,
        batch: &Batch,
        changes: &mut Changes,
        after: &Records,
    ) -> Result<(), Failure> {
        let is_over_store = self.visible.contains_key(OUTSIDE_SLOTS);
        let mut hidden: BTreeSet<Text> =
            changes.keys().filter_map(|key| Some(key::owner(key)?.into())).collect();
        let may_have_moved = hidden.contains(OUTSIDE_SLOTS)
            || self.visible.keys().any(|slot| !after.contains_key(slot));
        // A run over the store may make new slots.
        let is_new = |slot: &Text| is_over_store && batch.slot_entries(slot).is_empty();
        hidden.retain(|slot| !self.visible.contains_key(slot) && !is_new(slot));
        let Some(slot) = hidden.first() else { return Ok(()) };
        if is_over_store && !may_have_moved {
            changes.retain(|key, _| key::owner(key).is_some_and(|slot| !hidden.contains(slot)));
            return Ok(());
        }
        let reason = match slot.as_str() {
            OUTSIDE_SLOTS => "it runs on one slot alone, and writes a key outside slots".into(),
            _ => {
                format!("it writes to the slot `{slot}`, which is not among those that it runs on")
            }
        };
        Err(Failure { reason: reason.into(), slot: None })
    }
}
