//! The one way in which a running configuration changes.
//!
//! A commit gathers writes and changes of layer in drafts. It then resolves the drafts, checks them
//! for now and for the next start, stores the player's choices, and publishes. Until that last step
//! nobody sees any of it, so a failure changes nothing.

use std::collections::{BTreeMap, HashSet};
use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::changes::Change;
use super::module_draft::{ModuleDraft, ResolvedDraft};
use super::published::Snapshot;
use super::setting_draft::ChoiceDraft;
use super::state::Config;
use super::write::{Action, Write};
use crate::choices::{ChoiceEdit, Profile};
use crate::declare::SettingId;
use crate::error::Error;
use crate::problem::{Problem, Problems};
use crate::stack::finding::{Finding, Gravity, list_problems};
use crate::stack::{Layer, LayerId, Mode, Patch, Reader, Tags};
use crate::value::ProblemKind;
use crate::writer_lock::WriterGuard;

pub(super) struct Commit<'a> {
    pub config: &'a Config,
    _writer: WriterGuard<'a>,
    pub modules: BTreeMap<usize, ModuleDraft>,
    removed_layers: Vec<LayerId>,
    /// Each with what its reading found.
    added_layers: Vec<(Layer, Vec<Finding>)>,
    /// Whether a write gives a value, rather than taking one back.
    gives_values: bool,
    /// Whether values of other layers may be set aside for it, as for a forced layer.
    pub lets_others_give_way: bool,
    /// New ones, if a fact changes.
    pub tags: Option<Arc<Tags>>,
    /// Another player, whose layers the commit puts in force.
    pub new_player: Option<Profile>,
    /// What is wrong with the presets' tables, if layers change; each with its module.
    pub preset_findings: Vec<(usize, Finding)>,
}

/// What a commit did.
#[derive(Default)]
pub(super) struct Committed {
    /// The settings that now have another value.
    pub changed: Vec<SettingId>,
    /// The readonly settings whose layers changed.
    pub readonly: Vec<SettingId>,
    pub warnings: Vec<Problem>,
}

/// The drafts of a commit that passed, in the order of their modules.
struct Verdict {
    modules: Vec<ResolvedDraft>,
    warnings: Vec<Problem>,
}

impl Config {
    /// Other writers wait until the commit is finished or dropped.
    pub(super) fn begin(&self) -> Result<Commit<'_>, Error> {
        Ok(Commit {
            config: self,
            _writer: self.lock_writer()?,
            modules: BTreeMap::new(),
            removed_layers: Vec::new(),
            added_layers: Vec::new(),
            gives_values: false,
            lets_others_give_way: false,
            tags: None,
            new_player: None,
            preset_findings: Vec::new(),
        })
    }

    pub(super) fn lock_writer(&self) -> Result<WriterGuard<'_>, Error> {
        self.inner.writer.acquire().ok_or_else(|| {
            let reason = "cannot be called from inside a `validate` function or an `update`";
            Error::not_writable("set", ProblemKind::NestedWrite, reason)
        })
    }

    /// A commit of nothing but these writes.
    pub(super) fn write(&self, writes: impl IntoIterator<Item = Write>) -> Result<(), Error> {
        let mut commit = self.begin()?;
        commit.write_all(writes)?;
        commit.finish().map(drop)
    }

    /// Takes away the layer of a guard or an edit. It cannot fail: whatever leant on it gives way.
    pub(super) fn release(&self, layer: LayerId) {
        let Ok(mut commit) = self.begin() else { return self.released().push(layer) };
        commit.remove_layer(layer);
        commit.lets_others_give_way = true;
        // With no write and no new layer, there is nothing in it to refuse.
        let _ = commit.finish();
    }

    fn released(&self) -> MutexGuard<'_, Vec<LayerId>> {
        self.inner.released.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Commit<'_> {
    pub fn write(&mut self, Write { id, path, action }: Write) -> Result<(), Error> {
        let config = self.config;
        let module = &config.published().module(id.module).module;
        let setting = &module.settings[id.field];
        let is_kept = config.inner.choices.keeps(setting);
        action.permit(setting, is_kept)?;
        self.gives_values |= action.gives_value();

        let draft = self.module(id.module);
        action.permit_beside(setting, &path, &draft.stack.fields[id.field])?;
        let is_lasting = matches!(
            action,
            Action::Set(_) | Action::SetOnRestart(_) | Action::Reset | Action::ClearTweak
        );
        draft.outlasts_previews |= is_lasting;
        #[cfg(feature = "editor")]
        if let Action::Unsaved(_, super::write::UnsavedAction::Propose(_)) = action {
            draft.changes_unsaved = true;
        }
        let draft = draft.setting(id.field);
        if is_kept && is_lasting && draft.choice.is_none() {
            draft.start_choice(config.inner.choices.get(module, id.field)?);
        }
        draft.apply(setting, path, action).map_err(|error| Error::invalid(setting, error))
    }

    pub fn remove_layer(&mut self, layer: LayerId) {
        let modules = self.config.state().stack.modules_with(layer);
        modules.into_iter().for_each(|module| self.module(module).remove_layer(layer));
        self.removed_layers.push(layer);
    }

    /// Takes an edit's preview away, as a part of writes that take its place.
    pub fn remove_preview(&mut self, layer: LayerId) {
        let modules = self.config.state().stack.modules_with(layer);
        modules.into_iter().for_each(|module| self.module(module).remove_patches(layer));
    }

    /// A setting's patches, with what the commit has done so far.
    pub fn patches(&self, id: SettingId) -> Vec<Patch> {
        match self.modules.get(&id.module).and_then(|draft| draft.settings.get(&id.field)) {
            Some(draft) => draft.patches.to_vec(),
            None => self.config.patches(id),
        }
    }

    pub fn changes_layers(&self) -> bool {
        !self.added_layers.is_empty() || !self.removed_layers.is_empty()
    }

    /// A layer that cannot be parsed is an error even in a lenient configuration, so that the last
    /// good values stay.
    pub fn add_layer(&mut self, layer: Layer) -> Result<(), Error> {
        let (registry, tags) = {
            let stack = &self.config.state().stack;
            (stack.registry.clone(), self.tags.as_ref().unwrap_or(&stack.tags).clone())
        };
        let mut sink = |id: SettingId, patch| self.module(id.module).add_patch(id.field, patch);
        let findings = Reader::new(&registry, &tags, &mut sink).read(&layer).findings;
        if layer.content.is_broken()
            && findings.iter().any(|finding| finding.is_error(Mode::Normal))
        {
            return Err(Error::Load(Problems(list_problems(findings, Mode::Normal))));
        }
        self.added_layers.push((layer, findings));
        Ok(())
    }

    /// Says whether [`finish`](Self::finish) would succeed, and changes nothing.
    pub fn rehearse(mut self) -> Result<(), Error> {
        self.check().map(drop)
    }

    pub fn finish(mut self) -> Result<Committed, Error> {
        let verdict = self.check()?;
        self.store_choices()?;
        let (config, committed) = (self.config, self.publish(verdict));
        let released = std::mem::take(&mut *config.released());
        released.into_iter().for_each(|layer| config.release(layer));
        Ok(committed)
    }

    pub fn module(&mut self, index: usize) -> &mut ModuleDraft {
        self.modules
            .entry(index)
            .or_insert_with(|| ModuleDraft::new(self.config.module_state(index)))
    }

    /// Works out what the player's store is to hold.
    pub fn record_choices(&mut self) -> Result<(), Error> {
        self.apply_presets()?;
        for draft in self.modules.values_mut() {
            for (field, setting_draft) in &mut draft.settings {
                let setting = &draft.stack.module.settings[*field];
                if !setting.is_preset() {
                    let recorded = setting_draft.record_player_choice(setting);
                    recorded.map_err(|error| Error::invalid(setting, error))?;
                }
            }
        }
        Ok(())
    }

    fn check(&mut self) -> Result<Verdict, Error> {
        let mode = self.config.inner.mode;
        self.record_choices()?;
        for (_, finding) in std::mem::take(&mut self.preset_findings) {
            let source = finding.source.as_ref().map(|source| source.layer);
            match self.added_layers.iter_mut().find(|(layer, _)| Some(layer.id) == source) {
                Some((_, findings)) => findings.push(finding),
                // A new table has come between an older one and its key.
                None if finding.is_error(mode) => {
                    return Err(Error::Load(Problems(list_problems(vec![finding], mode))));
                }
                None => {}
            }
        }
        let modules: Vec<_> = self.modules.values().map(|draft| draft.resolve(mode)).collect();
        let warnings = if self.changes_layers() {
            self.check_layers(&modules, mode)?
        } else {
            self.check_writes(&modules, mode).map(|()| Vec::new())?
        };
        Ok(Verdict { modules, warnings })
    }

    /// A change of layer is weighed as a load would weigh it.
    fn check_layers(&self, modules: &[ResolvedDraft], mode: Mode) -> Result<Vec<Problem>, Error> {
        let is_of_new_layer = |finding: &&Finding| {
            let layer = finding.source.as_ref().map(|source| source.layer);
            self.added_layers.iter().any(|(added, _)| Some(added.id) == layer)
        };
        let of_values = modules.iter().flat_map(|module| {
            module.findings.iter().filter(is_of_new_layer).chain(&module.new_findings)
        });
        // Several views may have found the same.
        let mut seen = HashSet::new();
        let of_values = of_values.filter(|finding| seen.insert(finding.identity()));
        let of_keys = self.added_layers.iter().flat_map(|(_, findings)| findings);
        let weighed = |finding: &Finding| {
            let layer = finding.source.as_ref().map(|source| source.layer);
            let is_written = layer.is_some_and(|layer| layer.is_written());
            let is_own =
                is_of_new_layer(&finding) || layer.is_none() && !self.added_layers.is_empty();
            let mut finding = finding.clone();
            if self.lets_others_give_way && !is_own {
                finding.gravity = Gravity::Notice;
            } else if is_written {
                finding.gravity = Gravity::Fatal;
            }
            finding
        };
        let findings = of_keys.chain(of_values).filter(|finding| finding.is_in_force());
        let problems = list_problems(findings.map(weighed).collect(), mode);
        if problems.iter().any(Problem::is_error) {
            return Err(Error::Load(Problems(problems)));
        }
        Ok(problems)
    }

    /// A write must not cost any value its effect, not even in a lenient configuration. But taking
    /// a write back may bring back a file's problem that the write had covered.
    fn check_writes(&self, modules: &[ResolvedDraft], mode: Mode) -> Result<(), Error> {
        let is_tolerable = |finding: &Finding| {
            let is_loaded = finding.source.as_ref().is_some_and(|source| source.layer.is_loaded());
            !self.gives_values && is_loaded && !finding.is_error(mode)
        };
        for (draft, resolved) in self.modules.values().zip(modules) {
            if let Some(finding) =
                resolved.new_findings.iter().find(|finding| !is_tolerable(finding))
            {
                let key = match &finding.key {
                    Some(key) if !finding.breaks_rule() => key,
                    _ => draft.stack.module.name(),
                };
                return Err(Error::refused_write(key, finding.error.clone()));
            }
        }
        Ok(())
    }

    fn store_choices(&mut self) -> Result<(), Error> {
        let choices = &self.config.inner.choices;
        if let Some(profile) = self.new_player.take() {
            choices.settle(&profile, &self.config.registry().modules);
            choices.switch_to(profile);
        }
        let mut edits = Vec::new();
        for ModuleDraft { stack, settings, .. } in self.modules.values() {
            for (field, draft) in settings {
                // A file may have gained a choice since it was read, and a reset is for that too.
                let is_due = |choice: &&ChoiceDraft| {
                    let setting = &stack.module.settings[*field];
                    choice.has_changed || choice.has_resets() && choices.is_in_file(setting)
                };
                if let Some(choice) = draft.choice.as_deref().filter(is_due) {
                    edits.push(ChoiceEdit {
                        module: stack.module.clone(),
                        field: *field,
                        choice: choice.stored.clone(),
                        written: choice.written_parts(),
                    });
                }
            }
        }
        if edits.is_empty() { Ok(()) } else { choices.edit(edits) }
    }

    /// Shows the values to readers: the snapshots, then the handles' cells. Watchers are told last,
    /// so that one which wakes finds all of the commit there.
    fn publish(self, Verdict { modules, warnings }: Verdict) -> Committed {
        let published = self.config.published();
        let mut committed = Committed { warnings, ..Committed::default() };
        let mut resolved_ids = Vec::new();
        let mut state = self.config.state();
        for ((module, draft), resolved) in self.modules.into_iter().zip(modules) {
            committed
                .readonly
                .extend(draft.readonly_fields().map(|field| SettingId { module, field }));
            let ModuleDraft { stack, running, settings, inactive, .. } = draft;

            let (mut values, changes_before) = (running.values.clone(), committed.changed.len());
            for (field, value) in resolved.values {
                let id = SettingId { module, field };
                if !stack.module.settings[field].are_equal(&values[field].value, &value.value) {
                    committed.changed.push(id);
                }
                // An equal value is stored too: it may differ in what `==` ignores, such as order.
                resolved_ids.push((id, value.value.typed.clone()));
                values[field] = value;
            }
            let version = running.version + u64::from(committed.changed.len() > changes_before);
            published.module(module).current.store(Arc::new(Snapshot { version, values }));

            // With this last other reference gone, the stack is changed in place.
            drop(stack);
            let stack = Arc::make_mut(&mut state.stack.modules[module]);
            settings.into_iter().for_each(|(field, draft)| stack.fields[field] = draft.patches);
            stack.findings = resolved.findings;
            if let Some(inactive) = inactive {
                stack.inactive = inactive;
            }
        }
        self.removed_layers.into_iter().for_each(|layer| state.stack.remove_layer(layer));
        self.added_layers
            .into_iter()
            .for_each(|(layer, findings)| state.stack.add_layer(layer, findings));
        if let Some(tags) = self.tags {
            state.stack.tags = tags;
        }
        self.config.inner.revision.fetch_add(1, Ordering::Release);

        for (id, value) in resolved_ids {
            state.cells.get(&id).into_iter().for_each(|cell| cell.store(value.clone()));
        }
        committed
            .changed
            .iter()
            .filter_map(|id| state.cells.get(id))
            .for_each(|cell| cell.announce());
        let change = |id: &SettingId| Change::new(published.setting(*id), &published.current(*id));
        state.subscribers.send(committed.changed.iter().map(change));
        committed
    }
}
