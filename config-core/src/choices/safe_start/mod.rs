//! A store of choices, with the safe start's notes on it.
//!
//! A start is counted before the load, since a `validate` function may be what crashes. Choices are
//! taken back in memory for the load, and in the store only once that has succeeded.

mod record;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::places::{Places, Role};
use super::store::{ChoiceEdit, Claim, Store, notice, remark};
use crate::Error;
use crate::declare::{Module, SettingInfo, Tier};
use crate::registry::Registry;
use crate::stack::finding::Finding;
use crate::value::{ProblemKind, Value, ValueError, shorten};
use record::{Changes, Record};

/// After this many failed starts, the next start takes choices back (see `Step`).
const MAX_FAILED: u64 = 2;

pub(super) struct SafeStartStore {
    pub store: Box<dyn Store>,
    pub role: Role,
    state: Mutex<Progress>,
}

#[derive(Default)]
struct Progress {
    /// An existing record is kept up to date even by a program without the safe start, which may be the
    /// game's launcher.
    record: Option<Record>,
    /// `Some` from the load until `mark_started`.
    start: Option<Start>,
    /// The choices changed since this start's load. `mark_started` replaces the record's changes with these,
    /// since the earlier ones have then proved safe.
    since_load: Changes,
    /// What is taken back, and not stored yet. Each edit comes with the choice that it replaces.
    planned: Vec<(ChoiceEdit, Option<Value>)>,
    warnings: Vec<Finding>,
}

struct Start {
    /// `None` if another game is starting at the same time. Only that game's start is counted.
    claim: Option<Claim>,
    /// The stored record from before this start, or `null`.
    uncounted: Value,
    step: Option<Step>,
    /// The keys that are not taken back, since no start has tried their choices yet.
    spared: std::collections::BTreeSet<String>,
}

/// What a start takes back.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// The settings that are likely to stop a game: the `confirm`, readonly and device ones, and presets, which may set those.
    Likely,
    All,
}

impl SafeStartStore {
    pub fn new(store: Box<dyn Store>, role: Role) -> Self {
        let record = Record::read(&store.record().get());
        Self { store, role, state: Mutex::new(Progress { record, ..Progress::default() }) }
    }

    /// A setting's choice, less what is taken back.
    pub fn get(&self, module: &Arc<Module>, setting: &SettingInfo) -> Result<Option<Value>, Error> {
        let state = self.state();
        let is_it =
            |edit: &ChoiceEdit| Arc::ptr_eq(&edit.module, module) && edit.name == setting.name();
        if let Some((edit, _)) = state.planned.iter().find(|(edit, _)| is_it(edit)) {
            return Ok(edit.choice.clone());
        }
        // The record must not hold a secret, so one that is taken back stays in the store, unread.
        if setting.is_secret()
            && state.record.as_ref().is_some_and(|it| it.taken_back.secrets.contains(setting.key()))
        {
            return Ok(None);
        }
        Ok(self.store.contents()?.get(module, setting.name()))
    }

    pub fn edit(&self, edits: &[ChoiceEdit]) -> Result<(), Error> {
        let Progress { record, start, since_load, .. } = &mut *self.state();
        if let Some(record) = record {
            let is_repair = start.is_none() && record.next_step().is_some();
            for (edit, setting) in edits.iter().filter_map(|edit| Some((edit, edit.setting()?))) {
                record.untried.extend(is_repair.then(|| setting.key().to_owned()));
                record.taken_back.forget_parts(&edit.module, setting, &edit.touched);
                let old = self.stored(&edit.module, setting);
                for changes in [&mut record.changes, &mut *since_load] {
                    changes.add(&edit.module, setting, old.as_ref(), edit.choice.as_ref());
                }
            }
            self.store.record().set(record.to_value())?;
        }
        self.store.edit(edits)
    }

    /// Counts this start as a crash in advance, and waits for the disk. `mark_started`, `quit` or `abandon`
    /// corrects that later. A second call during the same start does nothing.
    pub fn count_start(&self) {
        let (state, note) = (&mut *self.state(), self.store.record());
        if state.start.is_some() {
            return;
        }
        let mut start = Start {
            claim: note.claim(),
            uncounted: note.get(),
            step: None,
            spared: Default::default(),
        };
        let record = state.record.get_or_insert_default();
        if start.claim.is_some() {
            (start.step, start.spared) = (record.next_step(), std::mem::take(&mut record.untried));
            record.unfinished = record.unfinished.saturating_add(1);
            record.crashes =
                record.crashes.or(start.step.map(|_| 0)).map(|it| it.saturating_add(1));
            if let Err(error) = note.set(record.to_value()).and_then(|()| note.flush()) {
                state
                    .warnings
                    .push(notice(format!("the safe start cannot count this start: {error}")));
            }
        }
        state.start = Some(start);
    }

    /// Starts recording changes for a player who was switched to after the start, because the next start may
    /// load that player's choices.
    pub fn begin_record(&self) {
        self.state().record.get_or_insert_default();
    }

    pub fn is_beside_another_start(&self) -> bool {
        self.state().start.as_ref().is_some_and(|start| start.claim.is_none())
    }

    /// Works out what this start takes back of these modules' choices. [`get`](Self::get) shows it.
    pub fn plan(&self, modules: &[Arc<Module>], places: &Places) {
        let Progress { record, start, planned, .. } = &mut *self.state();
        planned.clear();
        let (Some(record), Some(Start { step: Some(step), spared, .. })) = (record, start) else {
            return;
        };
        for (module, setting) in self.settings(modules, places) {
            let is_likely = setting.needs_confirmation()
                || setting.is_preset()
                || setting.tier() == Tier::ReadOnly
                || setting.is_per_device();
            if !is_likely && *step == Step::Likely || spared.contains(setting.key()) {
                continue;
            }
            let from = self.stored(module, setting);
            let is_changed_secret = record.changes.secrets.contains(setting.key());
            let choice = if is_changed_secret {
                None
            } else {
                record.changes.undone(module, setting, from.as_ref())
            };
            if choice != from {
                planned.push((ChoiceEdit::between(module, setting, from.as_ref(), choice), from));
            }
        }
    }

    /// Carries the plan out, now that the modules have loaded. It does not wait for the disk.
    pub fn settle(&self, modules: &[Arc<Module>], places: &Places) {
        let Progress { record, start, since_load, planned, warnings } = &mut *self.state();
        let (Some(record), Some(start)) = (record, start) else { return };
        let (stored_record, mut edits) = (record.to_value(), Vec::new());
        if start.step.is_some() {
            record.unfinished = record.unfinished.min(1);
        }
        if start.step == Some(Step::All) {
            record.crashes = Some(1);
        }
        for (edit, from) in planned.drain(..) {
            let Some(setting) = edit.setting() else { continue };
            let (module, from, to) = (&edit.module, from.as_ref(), edit.choice.as_ref());
            warnings.push(taken_back(setting, from, to));
            record.changes.add(module, setting, from, to);
            record.changes.secrets.remove(setting.key());
            record.taken_back.add(module, setting, from, to);
            if !setting.is_secret() {
                edits.push(edit);
            }
        }
        for (module, setting) in self.settings(modules, places) {
            // A record from before this rule may have a secret's values.
            if setting.is_secret() && record.changes.forget(module, setting) {
                record.changes.secrets.insert(setting.key().into());
            }
        }
        let mut outcome = Ok(());
        if !edits.is_empty() {
            outcome = self.store.check(&edits).and_then(|()| self.store.edit(&edits));
        }
        if self.role == Role::DeviceFile {
            self.note_hand_edits([&mut record.changes, since_load], modules, places);
        }
        if record.to_value() != stored_record {
            outcome = outcome.and_then(|()| self.store.record().set(record.to_value()));
        }
        if let Err(error) = outcome {
            warnings.push(notice(format!("the safe start cannot keep what it did: {error}")));
        }
    }

    /// Puts back what was taken, wherever the player has not chosen anew.
    pub fn restore(&self, modules: &[Arc<Module>], places: &Places) -> Result<(), Error> {
        let Some(mut taken_back) = self.state().record.as_ref().map(|it| it.taken_back.clone())
        else {
            return Ok(());
        };
        let (mut edits, mut secrets) = (Vec::new(), Vec::new());
        for (module, setting) in self.settings(modules, places) {
            let present = self.stored(module, setting);
            let choice = taken_back.undone(module, setting, present.as_ref());
            if taken_back.secrets.contains(setting.key()) {
                secrets.push(setting.key().to_owned());
            } else if choice != present {
                edits.push(ChoiceEdit::between(module, setting, present.as_ref(), choice));
            }
        }
        if edits.is_empty() && secrets.is_empty() {
            return Ok(());
        }
        self.store.check(&edits)?;
        {
            let Progress { record, since_load, warnings, .. } = &mut *self.state();
            warnings.retain(|warning| warning.error.kind != ProblemKind::TakenBack);
            since_load.secrets.extend(secrets.clone());
            if let Some(record) = record {
                record.taken_back.secrets.retain(|key| !secrets.contains(key));
                record.changes.secrets.extend(secrets);
            }
        }
        self.edit(&edits)
    }

    /// Takes back the count of a start whose load was refused. No choice can have caused that.
    pub fn abandon(&self) {
        let (state, note) = (&mut *self.state(), self.store.record());
        state.planned.clear();
        if let Some(Start { claim: Some(_claim), uncounted, .. }) = state.start.take() {
            state.record = Record::read(&uncounted);
            // At worst the start stays counted.
            let _ = note.set(uncounted).and_then(|()| note.flush());
        }
    }

    /// Called when the game exits normally before `mark_started`. The start stays unfinished, since the
    /// player may have given up on a black screen. But it no longer counts as a crash.
    pub fn quit(&self) {
        let (state, note) = (&mut *self.state(), self.store.record());
        if let (Some(Start { claim: Some(_claim), .. }), Some(record)) =
            (state.start.take(), &mut state.record)
            && let Some(crashes) = &mut record.crashes
        {
            *crashes = crashes.saturating_sub(1);
            // At worst it counts as a crash.
            let _ = note.set(record.to_value()).and_then(|()| note.flush());
        }
    }

    /// The choices that this start loaded are good.
    pub fn mark_started(&self) -> Result<(), Error> {
        let _start = {
            let state = &mut *self.state();
            let (Some(start), Some(record)) = (state.start.take(), &mut state.record) else {
                return Ok(());
            };
            (record.unfinished, record.crashes, record.changes) =
                (0, None, state.since_load.clone());
            self.store.record().set(record.to_value())?;
            start
        };
        self.store.flush_or_begin()
    }

    pub fn delete(&self) -> Result<bool, Error> {
        *self.state() = Progress::default();
        self.store.delete()
    }

    pub fn remarks(&self, registry: &Registry) -> Vec<Finding> {
        let mut findings = self.state().warnings.clone();
        findings.extend(self.store.remarks(registry));
        findings
    }

    /// False if the process is ending in the middle of a call to this.
    pub fn is_soon_idle(&self) -> bool {
        crate::at_exit::is_soon_free(&self.state) && self.store.is_soon_idle()
    }

    /// Records hand edits of the device's file as changes that the safe start can take back. No sync touches
    /// that file, so any change to it was made on this device. To detect an edit, the record holds every
    /// choice in the file except secrets, whether changed or not.
    fn note_hand_edits(
        &self,
        [changes, since_load]: [&mut Changes; 2],
        modules: &[Arc<Module>],
        places: &Places,
    ) {
        let mut known = changes.clone();
        for (module, setting) in self.settings(modules, places).filter(|(_, it)| !it.is_secret()) {
            let now = self.stored(module, setting);
            let was = known.latest(module, setting).unwrap_or(now.clone());
            changes.add(module, setting, was.as_ref(), now.as_ref());
            since_load.add(module, setting, now.as_ref(), now.as_ref());
        }
    }

    fn settings<'a>(
        &self,
        modules: &'a [Arc<Module>],
        places: &'a Places,
    ) -> impl Iterator<Item = (&'a Arc<Module>, &'a SettingInfo)> + use<'a> {
        let role = self.role;
        let all =
            modules.iter().flat_map(|module| module.settings.iter().map(move |it| (module, it)));
        all.filter(move |(_, setting)| places.is_read_from(role, setting))
    }

    fn stored(&self, module: &Arc<Module>, setting: &SettingInfo) -> Option<Value> {
        self.store.contents().ok()?.get(module, setting.name())
    }

    fn state(&self) -> MutexGuard<'_, Progress> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Record {
    fn next_step(&self) -> Option<Step> {
        if self.unfinished > 0 && self.crashes >= Some(MAX_FAILED) {
            Some(Step::All)
        } else {
            (self.unfinished >= MAX_FAILED).then_some(Step::Likely)
        }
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
