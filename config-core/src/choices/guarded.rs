//! A store of choices, under the safe start's eye.
//!
//! A start is counted before the load, since a `validate` function may be what crashes. Choices are
//! taken back in memory for the load, and in the store only once that has succeeded.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::safe_start::{MAX_UNFINISHED, Record};
use super::store::{ChoiceEdit, ChoiceStore, remark};
use crate::declare::{Module, Registry, SettingInfo};
use crate::error::Error;
use crate::stack::StoredChoice;
use crate::stack::finding::Finding;
use crate::value::{ProblemKind, Value, ValueError, shorten};

pub(super) struct Guarded {
    pub store: Arc<dyn ChoiceStore>,
    /// Nothing but this device changes its file, so a hand edit there counts as one of its changes.
    is_of_device: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// A program without the safe start keeps up a record that is there: it may be the launcher.
    record: Option<Record>,
    /// The stored record from before this start was counted, or `null`.
    uncounted: Option<Value>,
    is_taking_back: bool,
    /// The keys that are not taken back, since no start has tried their choices yet.
    spared: Vec<String>,
    /// What is taken back, and not stored yet.
    taken_back: Vec<TakenBack>,
    warnings: Vec<Finding>,
}

struct TakenBack {
    edit: ChoiceEdit,
    from: Option<Value>,
}

impl Guarded {
    pub fn new(store: Arc<dyn ChoiceStore>, is_of_device: bool) -> Self {
        let record = store.record().and_then(|stored| Record::read(&stored));
        Self { store, is_of_device, state: Mutex::new(State { record, ..State::default() }) }
    }

    pub fn get(&self, module: &Arc<Module>, field: usize) -> Result<Option<StoredChoice>, Error> {
        let is_it =
            |it: &&TakenBack| Arc::ptr_eq(&it.edit.module, module) && it.edit.field == field;
        let taken_back =
            self.state().taken_back.iter().find(is_it).map(|it| it.edit.choice.clone());
        taken_back.map_or_else(|| self.store.get(module, field), |choice| Ok(choice.map(Ok)))
    }

    pub fn edit(&self, edits: &[ChoiceEdit]) -> Result<(), Error> {
        let state = &mut *self.state();
        if let Some(record) = &mut state.record {
            let is_repair = state.uncounted.is_none() && record.unfinished >= MAX_UNFINISHED;
            for ChoiceEdit { module, field, choice, .. } in edits {
                let key = module.settings[*field].key();
                if is_repair && !record.untried.iter().any(|known| known == key) {
                    record.untried.push(key.into());
                }
                let old = self.stored(module, *field);
                for changes in [&mut record.changes, &mut record.of_this_start] {
                    changes.add(module, *field, old.as_ref(), choice.as_ref());
                }
            }
        }
        self.store.edit(edits, state.record.as_ref().map(Record::to_value))
    }

    /// Counts this start as unfinished, once, and waits for the disk.
    pub fn count_start(&self) {
        let state = &mut *self.state();
        if state.uncounted.is_some() {
            return;
        }
        state.uncounted = Some(self.store.record().unwrap_or_default());
        let record = state.record.get_or_insert_default();
        state.is_taking_back = record.unfinished >= MAX_UNFINISHED;
        state.spared = std::mem::take(&mut record.untried);
        record.unfinished = record.unfinished.saturating_add(1);
        if let Err(error) =
            self.store.edit(&[], Some(record.to_value())).and_then(|()| self.store.flush_or_begin())
        {
            let message = format!("the safe start cannot count this start: {error}");
            state.warnings.push(remark(None, ValueError::new(ProblemKind::StoreNotice, message)));
        }
    }

    /// Works out what this start takes back of these modules' choices. [`get`](Self::get) shows it.
    pub fn plan(&self, modules: &[Arc<Module>]) {
        let state = &mut *self.state();
        state.taken_back.clear();
        let Some(record) = state.record.as_mut().filter(|_| state.is_taking_back) else { return };
        for (module, field) in self.settings(modules) {
            let from = self.stored(module, field);
            let choice = record.changes.undone(module, field, from.as_ref());
            let is_spared = state.spared.iter().any(|key| key == module.settings[field].key());
            if choice != from && !is_spared {
                let edit =
                    ChoiceEdit { module: module.clone(), field, choice, written: Vec::new() };
                state.taken_back.push(TakenBack { edit, from });
            }
        }
    }

    /// Carries the plan out, now that the modules have loaded. It does not wait for the disk.
    pub fn settle(&self, modules: &[Arc<Module>]) {
        let state = &mut *self.state();
        let Some(record) = state.record.as_mut().filter(|_| state.uncounted.is_some()) else {
            return;
        };
        let stored_record = record.to_value();
        if state.is_taking_back {
            record.unfinished = record.unfinished.min(1);
        }
        let mut edits = Vec::new();
        for TakenBack { edit, from } in std::mem::take(&mut state.taken_back) {
            record.changes.add(&edit.module, edit.field, from.as_ref(), edit.choice.as_ref());
            state.warnings.push(taken_back(edit.setting(), from.as_ref(), edit.choice.as_ref()));
            edits.push(edit);
        }
        let mut outcome = Ok(());
        if !edits.is_empty() {
            outcome = self.store.check(&edits).and_then(|()| self.store.edit(&edits, None));
        }
        if self.is_of_device {
            self.note_hand_edits(record, modules);
        }
        if record.to_value() != stored_record {
            outcome = outcome.and_then(|()| self.store.edit(&[], Some(record.to_value())));
        }
        if let Err(error) = outcome {
            let message = format!("the safe start cannot keep what it did: {error}");
            state.warnings.push(remark(None, ValueError::new(ProblemKind::StoreNotice, message)));
        }
    }

    /// Takes back the count of a start whose load was refused. No choice can have caused that.
    pub fn abandon(&self) {
        let state = &mut *self.state();
        state.taken_back.clear();
        if let Some(stored) = state.uncounted.take() {
            state.record = Record::read(&stored);
            // At worst the start stays counted.
            let _ = self.store.edit(&[], Some(stored)).and_then(|()| self.store.flush_or_begin());
        }
    }

    /// The choices that this start loaded are good.
    pub fn mark_started(&self) -> Result<(), Error> {
        {
            let state = &mut *self.state();
            let was_counted = state.uncounted.take().is_some();
            let Some(record) = state.record.as_mut().filter(|_| was_counted) else { return Ok(()) };
            (record.unfinished, record.changes) = (0, record.of_this_start.clone());
            state.is_taking_back = false;
            self.store.edit(&[], Some(record.to_value()))?;
        }
        self.store.flush_or_begin()
    }

    pub fn remarks(&self, registry: &Registry) -> Vec<Finding> {
        let mut findings = self.state().warnings.clone();
        findings.extend(self.store.remarks(registry));
        findings
    }

    /// The device's record has every choice, changed or not, so that a hand edit shows.
    fn note_hand_edits(&self, record: &mut Record, modules: &[Arc<Module>]) {
        let mut known = record.changes.clone();
        for (module, field) in self.settings(modules) {
            let now = self.stored(module, field);
            let was = known.latest(module, field).unwrap_or(now.clone());
            record.changes.add(module, field, was.as_ref(), now.as_ref());
            record.of_this_start.add(module, field, now.as_ref(), now.as_ref());
        }
    }

    fn settings<'a>(&self, modules: &'a [Arc<Module>]) -> Vec<(&'a Arc<Module>, usize)> {
        let is_kept =
            if self.is_of_device { SettingInfo::is_per_device } else { SettingInfo::is_persistent };
        let all =
            modules.iter().flat_map(|it| (0..it.settings.len()).map(move |field| (it, field)));
        all.filter(|(module, field)| is_kept(&module.settings[*field])).collect()
    }

    fn stored(&self, module: &Arc<Module>, field: usize) -> Option<Value> {
        self.store.get(module, field).ok()??.ok()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn taken_back(setting: &SettingInfo, from: Option<&Value>, to: Option<&Value>) -> Finding {
    let shown = |choice: &Value| shorten(&setting.shown(choice).to_string(), 1000);
    let outcome = match (from.map(shown), to.map(shown)) {
        (Some(from), Some(to)) => format!("the choice {from} was taken back, for the earlier {to}"),
        (Some(from), None) => format!("the choice {from} was taken back"),
        (None, to) => format!("the earlier choice {} was restored", to.unwrap_or_default()),
    };
    let message = format!("the last two starts did not finish, so {outcome}");
    remark(Some(setting.key()), ValueError::new(ProblemKind::TakenBack, message))
}
