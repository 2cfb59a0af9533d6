//! What a commit's writes do to the player's stored choice for one setting.

use std::sync::Arc;

use super::setting_draft::{SettingDraft, is_taken_back_by_reset};
use crate::choices::without_part;
use crate::declare::SettingInfo;
use crate::stack::record::{Recording, SeenChange};
use crate::stack::written::{take_back, value_with, without_command_line};
use crate::stack::{LayerId, Origin, Patches, Source, View};
use crate::value::path::PathSet;
use crate::value::{Path, Value, ValueError};

/// Collects a commit's writes to one setting's stored choice. Values are recorded in the choice only after
/// the last write, because halfway through a transaction the setting need not be valid.
pub(in crate::config) struct ChoiceDraft {
    /// The source for the layer of the store that keeps the choice.
    pub source: Arc<Source>,
    /// The parts of the stored choice that were written or reset. `has_changed` is false if there was nothing
    /// to do, as for a reset of a setting that has no choice.
    pub touched: Vec<Path>,
    pub has_changed: bool,
    /// The parts that were reset but that a lower, shared store still has. This store must note that they are
    /// to be ignored.
    pub hidden_beneath: Vec<Path>,
    /// The setting's patches without the values that this commit writes. They give the value that the writer saw.
    pub(super) seen: Patches,
    pub(super) set_paths: Vec<Path>,
    pub(super) for_restart: Patches,
}

impl ChoiceDraft {
    /// Whether a value was written, and not only a reset.
    pub fn has_values(&self) -> bool {
        !self.set_paths.is_empty() || !self.for_restart.is_empty()
    }
}

impl SettingDraft {
    /// Starts drafting the choice that `layer` keeps. `stored` is that choice as just read from the store. It replaces
    /// the layer's patch if the two differ, since another `Config` may share the store and have changed it.
    pub fn start_choice(&mut self, setting: &SettingInfo, layer: LayerId, stored: Option<Value>) {
        let source =
            Arc::new(Source { is_new_choice: true, ..Source::plain(layer, Origin::Player) });
        let seen = self.patches.clone();
        let mut recording = Recording::new(setting, &mut self.patches, source.clone());
        let is_known = match (recording.held(), &stored) {
            (Some(held), Some(stored)) => held.is_identical(stored),
            (held, stored) => held.is_none() && stored.is_none(),
        };
        if !is_known {
            recording.hold(stored);
        }
        let (touched, hidden_beneath, set_paths, for_restart) = Default::default();
        self.choice = Some(Box::new(ChoiceDraft {
            source,
            touched,
            has_changed: false,
            hidden_beneath,
            seen,
            set_paths,
            for_restart,
        }));
    }

    /// The layer that keeps the setting's choice. `None` until a write of this commit concerns the choice.
    pub fn choice_layer(&self) -> Option<LayerId> {
        self.choice.as_ref().map(|choice| choice.source.layer)
    }

    /// Continues from the `patches` of an earlier commit that was never finished, such as an edit's preview.
    /// If `layer` is given, the choice is taken from its patch and not from the store.
    pub fn resume(setting: &SettingInfo, patches: Patches, layer: Option<LayerId>) -> Self {
        let mut draft = Self::new(patches);
        if let Some(layer) = layer {
            let held = draft.patches.iter().find(|it| it.is_of(layer)).map(|it| it.given(setting));
            draft.start_choice(setting, layer, held);
        }
        draft
    }

    /// Patches the stored choice with the values that were written.
    pub fn record_choice(&mut self, setting: &SettingInfo) -> Result<(), ValueError> {
        let Self { patches, new_sources, choice } = self;
        if let Some(choice) = choice.as_deref_mut().filter(|choice| choice.has_values()) {
            let before = choice.seen.tree(setting, View::WITHOUT_PREVIEWS);
            let keepable = without_command_line(setting, &choice.seen, &before);
            let mut record = |patches: &mut Patches, paths: &[Path], after| {
                let Some(after) = &after else { return Ok(()) };
                let mut recording = Recording::new(setting, patches, choice.source.clone());
                let (before, keepable) = (&before, &keepable);
                recording.add(&SeenChange {
                    paths,
                    before,
                    keepable,
                    without_command_line: keepable,
                    after,
                })?;
                choice.touched.extend(recording.touched);
                Ok::<_, ValueError>(())
            };
            if !choice.set_paths.is_empty() {
                let is_own =
                    |source: &Arc<Source>| new_sources.iter().any(|own| Arc::ptr_eq(own, source));
                let after = patches.fold(setting, View::WITHOUT_PREVIEWS).strictly(is_own)?;
                record(patches, &choice.set_paths, after)?;
            }
            if !choice.for_restart.is_empty() {
                let paths: Vec<_> =
                    choice.for_restart.iter().map(|patch| patch.path.clone()).collect();
                let after = value_with(setting, patches, View::NEXT_START, &choice.for_restart)?;
                record(patches, &paths, after)?;
            }
            choice.has_changed |= !choice.touched.is_empty();
        }
        Ok(())
    }

    /// Takes the part at `path` out of the stored choice.
    pub fn reset_choice(&mut self, setting: &SettingInfo, path: &Path) -> Result<(), ValueError> {
        let paths = PathSet::new([path].into_iter());
        let Some(choice) = &mut self.choice else { return Ok(()) };
        take_back(&mut choice.seen, &paths, is_taken_back_by_reset);
        take_back(&mut choice.for_restart, &paths, |_| true);
        choice.set_paths.retain(|set| !paths.covers(set));

        // A choice in a lower store is shared with other machines. So it stays in that store, and is only
        // ignored on this machine.
        let layer = choice.source.layer;
        let shared: Vec<_> =
            self.patches.iter().filter(|it| it.is_stored() && !it.is_of(layer)).cloned().collect();
        for patch in shared {
            let given = patch.given(setting);
            let left = without_part(setting.merge_rule(), given.clone(), path);
            if left != Some(given) {
                Recording::new(setting, &mut self.patches, patch.source).hold(left);
                choice.hidden_beneath.push(path.clone());
                choice.has_changed = true;
            }
        }
        let mut recording = Recording::new(setting, &mut self.patches, choice.source.clone());
        let held = recording.held();
        recording.forget(path)?;
        choice.has_changed |= held.is_some() || recording.held().is_some();
        choice.touched.extend(recording.touched);
        choice.seen.retain(|patch| !patch.is_stored());
        self.patches
            .iter()
            .filter(|patch| patch.is_stored())
            .for_each(|patch| choice.seen.add(patch.clone()));
        Ok(())
    }
}
