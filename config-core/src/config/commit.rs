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
use super::state::Config;
use super::write::{Action, Write};
use crate::Error;
use crate::choices::{ChoiceEdit, PlayerStores};
use crate::declare::SettingId;
use crate::declare::validate::despite_panics;
use crate::problem::{Problem, Problems};
use crate::stack::finding::{Finding, Gravity, list_problems};
use crate::stack::{Layer, LayerId, Mode, Patch, Patches, Reader, Tags};
use crate::value::ProblemKind;
use crate::writer_lock::WriterGuard;

pub(super) struct Commit<'a> {
    pub config: &'a Config,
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
    pub new_player: Option<Arc<PlayerStores>>,
    /// What is wrong with the presets' tables, if layers change; each with its module.
    pub preset_findings: Vec<(usize, Finding)>,
    /// `None` for a commit that is only looked at, and never finished.
    _writing: Option<Writing<'a>>,
}

/// Keeps other writers waiting.
pub(super) struct Writing<'a> {
    config: &'a Config,
    guard: Option<WriterGuard<'a>>,
}

/// However a write ends, the guards that the game's code has dropped in the middle of it are released.
impl Drop for Writing<'_> {
    fn drop(&mut self) {
        self.guard = None;
        let released = std::mem::take(&mut *self.config.released());
        released.into_iter().for_each(|layer| self.config.release(layer));
    }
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
        Ok(Commit { _writing: Some(self.lock_writer()?), ..self.draft() })
    }

    /// A commit for seeing what writes would come to. It keeps nobody waiting.
    pub(super) fn draft(&self) -> Commit<'_> {
        Commit {
            config: self,
            _writing: None,
            modules: BTreeMap::new(),
            removed_layers: Vec::new(),
            added_layers: Vec::new(),
            gives_values: false,
            lets_others_give_way: false,
            tags: None,
            new_player: None,
            preset_findings: Vec::new(),
        }
    }

    pub(super) fn lock_writer(&self) -> Result<Writing<'_>, Error> {
        let Some(guard) = self.inner.writer.acquire() else {
            let reason = "cannot be called from inside a `validate` function or an `update`";
            return Err(Error::not_writable("set", ProblemKind::NestedWrite, reason));
        };
        Ok(Writing { config: self, guard: Some(guard) })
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
        despite_panics(|| drop(commit.finish()));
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
        #[cfg(any(feature = "console", feature = "editor"))]
        if let Action::Tune { takes_readonly: true, .. } = action {
            draft.changes_unsaved = true;
        }
        let draft = draft.setting(id.field);
        if is_kept
            && is_lasting
            && draft.choice.is_none()
            && let Some((layer, stored)) =
                config.inner.choices.start_write(module, setting, &draft.patches)?
        {
            draft.start_choice(setting, layer, stored);
        }
        draft.apply(setting, path, action).map_err(|error| Error::invalid(setting, error))
    }

    pub fn remove_layer(&mut self, layer: LayerId) {
        let modules = self.config.state().stack.modules_with(layer);
        modules.into_iter().for_each(|module| self.module(module).remove_layer(layer));
        self.removed_layers.push(layer);
    }

    /// Takes away what an overlay shows of one setting.
    pub fn hide(&mut self, overlay: LayerId, id: SettingId) {
        let is_shown = |patch: &Patch| patch.source.layer == overlay;
        if self.module(id.module).stack.fields[id.field].iter().any(is_shown) {
            self.module(id.module).setting(id.field).patches.retain(|patch| !is_shown(patch));
        }
    }

    /// A setting's patches, with what the commit has done so far.
    pub fn patches(&self, id: SettingId) -> Patches {
        match self.modules.get(&id.module).and_then(|draft| draft.settings.get(&id.field)) {
            Some(draft) => draft.patches.clone(),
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
        Ok(self.publish(verdict))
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
                    let recorded = setting_draft.record_choice(setting);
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
        let warnings = if self.changes_layers() || self.lets_others_give_way {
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
                let module = &draft.stack.module;
                let key = match (&finding.key, finding.field) {
                    _ if finding.breaks_rule() => module.name(),
                    (_, Some(field)) if finding.has_given_way() => module.settings[field].key(),
                    (key, _) => key.as_deref().unwrap_or(module.name()),
                };
                return Err(Error::refused_write(key, finding.as_refusal()));
            }
        }
        Ok(())
    }

    fn store_choices(&mut self) -> Result<(), Error> {
        let choices = &self.config.inner.choices;
        if let Some(player) = self.new_player.take() {
            choices.settle(&player, &self.config.registry().modules);
            choices.switch_to(player);
        }
        let mut edits = Vec::new();
        for ModuleDraft { stack, settings, .. } in self.modules.values_mut() {
            let (module, mut hidden) = (&stack.module, Vec::new());
            for (field, draft) in settings {
                let Some(choice) = draft.choice.take() else { continue };
                let (setting, layer) = (&module.settings[*field], choice.source.layer);
                let name = setting.field.key;
                hidden.extend(
                    choice
                        .hidden_beneath
                        .iter()
                        .map(|path| (layer, [&[name.into()], &path[..]].concat())),
                );
                // A reset is also for what the running game does not have: a choice that a file has gained
                // since it was read, that cannot be migrated, or that the safe start has taken back.
                if choice.has_changed || !choice.touched.is_empty() && choices.takes_writes(layer) {
                    let stored = draft
                        .patches
                        .iter()
                        .find(|patch| patch.is_of(layer))
                        .map(|it| it.given(setting));
                    edits.push((
                        layer,
                        ChoiceEdit {
                            module: module.clone(),
                            name,
                            choice: stored,
                            touched: choice.touched,
                        },
                    ));
                }
            }
            hidden.sort_by_key(|(layer, _)| layer.rank());
            for keys in hidden.chunk_by(|a, b| a.0 == b.0) {
                let layer = keys[0].0;
                edits.push((
                    layer,
                    choices.ignoring(
                        layer,
                        module,
                        keys.iter().map(|it| it.1.clone()).collect(),
                    )?,
                ));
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
            for (field, mut draft) in settings {
                draft.patches.expect(None);
                stack.fields[field] = draft.patches;
            }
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
