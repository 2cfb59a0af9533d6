//! The one way in which a running configuration changes.
//!
//! A commit gathers writes and changes of layer in drafts. It then resolves the drafts, checks them
//! for now and for the next start, stores the player's choices, and publishes. Until that last step
//! nobody sees any of it, so a failure changes nothing.

mod check;
mod choice_draft;
mod module_draft;
pub(super) mod presets;
mod publish;
pub(super) mod setting_draft;
pub(super) mod store;
pub(super) mod target;
pub(super) mod transaction;
pub(super) mod write;

use std::collections::BTreeMap;
use std::sync::{Arc, MutexGuard, PoisonError};

use super::state::Config;
use crate::Error;
use crate::choices::PlayerStores;
use crate::declare::SettingId;
use crate::declare::validate::despite_panics;
use crate::problem::{Problem, Problems};
use crate::stack::finding::{Finding, list_problems};
use crate::stack::{Layer, LayerId, LayerReader, Mode, Patch, Patches, Tags};
use crate::value::ProblemKind;
use crate::writer_lock::WriterGuard;
use module_draft::ModuleDraft;
use write::{Action, Write};

pub(super) struct Commit<'a> {
    pub config: &'a Config,
    pub modules: BTreeMap<usize, ModuleDraft>,
    removed_layers: Vec<LayerId>,
    /// Each with what its reading found.
    added_layers: Vec<(Layer, Vec<Finding>)>,
    /// Whether a write gives a value, rather than taking one back.
    gives_values: bool,
    /// Whether the commit may go ahead even if values of other layers must then be set aside, as when a value
    /// is forced.
    pub lets_others_give_way: bool,
    /// The new tags and facts, if the commit changes a fact.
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

/// A guard, such as a `Forced`, that the game's code drops during a commit cannot remove its layer at that
/// point. Such layers are removed here, however the commit ends.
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

impl Config {
    /// Other writers wait until the commit is finished or dropped.
    pub(super) fn begin(&self) -> Result<Commit<'_>, Error> {
        Ok(Commit { _writing: Some(self.lock_writer()?), ..self.draft() })
    }

    /// A commit that only works out the result of some writes, and is never finished. It does not take the
    /// writers' lock.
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

    /// Removes the layer of a guard or an edit. It cannot fail: values that were valid only with that layer
    /// are set aside. Inside another commit, the removal is put off until that commit ends.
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
        let storing = config.storing().filter(|it| it.choices().keeps(setting));
        action.permit(setting, storing.is_some())?;
        self.gives_values |= action.gives_value();

        let draft = self.module(id.module);
        action.refuse_if_forced(setting, &path, &draft.stack.fields[id.field])?;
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
        match storing.filter(|_| is_lasting) {
            Some(storing) => storing.apply(draft, module, setting, path, action),
            None => {
                draft.apply(setting, path, action).map_err(|error| Error::invalid(setting, error))
            }
        }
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
        let findings = LayerReader::new(&registry, &tags, &mut sink).read(&layer).findings;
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
        if let Some(storing) = self.config.storing() {
            storing.store(&mut self)?;
        }
        Ok(self.publish(verdict))
    }

    pub fn module(&mut self, index: usize) -> &mut ModuleDraft {
        self.modules
            .entry(index)
            .or_insert_with(|| ModuleDraft::new(self.config.module_state(index)))
    }
}
