//! One setting's patches with a commit's writes applied. Nobody sees a draft until all are valid.

use std::sync::Arc;

use super::write::Action;
use crate::choices::without_part;
use crate::declare::SettingInfo;
use crate::stack::record::{Recording, SeenChange};
use crate::stack::written::{self, take_back, value_with, without_command_line};
use crate::stack::{LayerId, LayerKind, Origin, Patch, PatchContent, Patches, Source, View};
use crate::value::path::PathSet;
use crate::value::{Path, Value, ValueError};

pub(in crate::config) struct SettingDraft {
    pub patches: Patches,
    /// The sources of the patches that this commit wrote.
    new_sources: smallvec::SmallVec<[Arc<Source>; 1]>,
    /// For a setting whose choice is kept, once a write concerns that.
    pub choice: Option<Box<ChoiceDraft>>,
}

/// The player's choice is patched last, since halfway through a transaction the value need not be valid.
pub(in crate::config) struct ChoiceDraft {
    /// Of the layer that keeps it.
    pub source: Arc<Source>,
    /// The parts of the stored choice that were written or reset, and whether that has changed anything.
    pub touched: Vec<Path>,
    pub has_changed: bool,
    /// The parts that were reset, and that a store beneath this one has.
    pub hidden_beneath: Vec<Path>,
    /// The patches without this commit's values: what its writer saw.
    seen: Patches,
    set_paths: Vec<Path>,
    for_restart: Patches,
}

impl SettingDraft {
    pub fn new(patches: Patches) -> Self {
        Self { patches, new_sources: Default::default(), choice: None }
    }

    /// `stored` is fresh from the store of `layer`, which another `Config` may share.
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

    /// The layer that its choice is kept in, once a write has concerned that.
    pub fn choice_layer(&self) -> Option<LayerId> {
        self.choice.as_ref().map(|choice| choice.source.layer)
    }

    /// Starts from `patches` that an unfinished commit came to, with the choice as those have it in `layer`.
    pub fn resume(setting: &SettingInfo, patches: Patches, layer: Option<LayerId>) -> Self {
        let mut draft = Self::new(patches);
        if let Some(layer) = layer {
            let held = draft.patches.iter().find(|it| it.is_of(layer)).map(|it| it.given(setting));
            draft.start_choice(setting, layer, held);
        }
        draft
    }

    /// Changes the presets' tables among the patches, and among those that the writer saw.
    pub fn change_presets(&mut self, change: impl Fn(&mut Patches)) {
        change(&mut self.patches);
        if let Some(choice) = &mut self.choice {
            change(&mut choice.seen);
        }
    }

    pub fn has_written(&self, source: &Arc<Source>) -> bool {
        self.new_sources.iter().any(|own| Arc::ptr_eq(own, source))
    }

    pub fn apply(
        &mut self,
        setting: &SettingInfo,
        path: Path,
        action: Action,
    ) -> Result<(), ValueError> {
        match action {
            Action::Set(input) => self.set(setting, path, input),
            Action::SetOnRestart(input) => {
                let parts = input.into_parts(setting, path, &mut self.patches, View::NEXT_START)?;
                let source = self.new_source(LayerId::RUNTIME, Origin::Player);
                let Some(choice) = &mut self.choice else { return Ok(()) };
                written::write(setting, &mut choice.for_restart, &source, parts)
            }
            Action::Reset | Action::ClearTweak => self.reset(setting, path),
            Action::Show(layer, input) => {
                let parts = input.into_parts(setting, path, &mut self.patches, View::NOW)?;
                let source = self.new_source(layer, Origin::Temporary);
                written::write(setting, &mut self.patches, &source, parts)
            }
            Action::Hide(layer) => {
                take_back(&mut self.patches, &PathSet::new([&path].into_iter()), |of| of == layer);
                Ok(())
            }
            #[cfg(any(feature = "console", feature = "editor"))]
            Action::Tune { layer, input, .. } => {
                let parts = input.into_parts(setting, path, &mut self.patches, View::NOW)?;
                let source = self.new_source(layer, Origin::Temporary);
                let parts = written::only_changes(setting, parts, &source, &self.patches);
                written::write(setting, &mut self.patches, &source, parts)
            }
            #[cfg(any(feature = "console", feature = "editor"))]
            Action::Restore(layer, patches) => {
                self.patches.retain(|patch| !patch.is_of(layer));
                patches.into_iter().for_each(|patch| self.patches.add(patch));
                Ok(())
            }
            #[cfg(feature = "editor")]
            Action::Undo(layer) => {
                let mut is_later = false;
                self.patches.retain(|patch| {
                    is_later |= patch.is_of(layer);
                    !is_later || patch.source.layer.is_forced()
                });
                Ok(())
            }
        }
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
        self.drop_idle_removals(setting);
        Ok(())
    }

    fn set(
        &mut self,
        setting: &SettingInfo,
        path: Path,
        input: written::Input,
    ) -> Result<(), ValueError> {
        let mut parts =
            input.into_parts(setting, path, &mut self.patches, View::WITHOUT_PREVIEWS)?;
        if self.patches.iter().any(|patch| patch.source.layer.is_overlay()) {
            let changed = parts
                .iter_mut()
                .flat_map(|part| written::without_overlays(setting, &self.patches, part));
            let changed: Vec<_> = changed.collect();
            take_back(&mut self.patches, &PathSet::new(changed.iter()), LayerId::is_overlay);
        }
        let paths = || parts.iter().map(|part| &part.path);
        if self.patches.iter().any(|patch| patch.source.layer == LayerId::TEMPORARY) {
            take_back(&mut self.patches, &PathSet::new(paths()), |layer| {
                layer == LayerId::TEMPORARY
            });
        }
        if let Some(choice) = &mut self.choice {
            if !choice.for_restart.is_empty() {
                take_back(&mut choice.for_restart, &PathSet::new(paths()), |_| true);
            }
            choice.set_paths.extend(paths().cloned());
        }
        let source = self.new_source(LayerId::RUNTIME, Origin::Runtime);
        written::write(setting, &mut self.patches, &source, parts)
    }

    fn reset(&mut self, setting: &SettingInfo, path: Path) -> Result<(), ValueError> {
        let paths = PathSet::new([&path].into_iter());
        let is_written =
            |layer: LayerId| matches!(layer.kind, LayerKind::Runtime | LayerKind::Temporary);
        take_back(&mut self.patches, &paths, is_written);
        let Some(choice) = &mut self.choice else { return Ok(()) };
        take_back(&mut choice.seen, &paths, is_written);
        take_back(&mut choice.for_restart, &paths, |_| true);
        choice.set_paths.retain(|set| !paths.covers(set));

        // A choice beneath this store is shared with other machines. It stays there, and only this one ignores it.
        let layer = choice.source.layer;
        let shared: Vec<_> =
            self.patches.iter().filter(|it| it.is_stored() && !it.is_of(layer)).cloned().collect();
        for patch in shared {
            let given = patch.given(setting);
            let left = without_part(setting.merge_rule(), given.clone(), &path);
            if left != Some(given) {
                Recording::new(setting, &mut self.patches, patch.source).hold(left);
                choice.hidden_beneath.push(path.clone());
                choice.has_changed = true;
            }
        }
        let mut recording = Recording::new(setting, &mut self.patches, choice.source.clone());
        let held = recording.held();
        recording.forget(&path)?;
        choice.has_changed |= held.is_some() || recording.held().is_some();
        choice.touched.extend(recording.touched);
        choice.seen.retain(|patch| !patch.is_stored());
        self.patches
            .iter()
            .filter(|patch| patch.is_stored())
            .for_each(|patch| choice.seen.add(patch.clone()));
        Ok(())
    }

    /// Removing an entry that no lower layer has needs no patch, or each name that came and went would leave one.
    fn drop_idle_removals(&mut self, setting: &SettingInfo) {
        let Self { patches, new_sources, .. } = self;
        let is_new_removal = |patch: &Patch| {
            matches!(&patch.content, PatchContent::Written(written) if written.value.is_none())
                && patch.is_of(LayerId::RUNTIME)
                && new_sources.iter().any(|own| Arc::ptr_eq(own, &patch.source))
        };
        if patches.iter().any(is_new_removal) {
            let beneath =
                patches.only(|patch| !is_new_removal(patch)).fold(setting, View::WITHOUT_PREVIEWS);
            let (is_sound, tree) =
                (beneath.findings.iter().all(|it| !it.rejects_patch), beneath.tree(setting));
            patches.retain(|patch| {
                !(is_sound && is_new_removal(patch) && tree.at(&patch.path).is_none())
            });
        }
    }

    fn new_source(&mut self, layer: LayerId, origin: Origin) -> Arc<Source> {
        let source = Source::new(layer, origin);
        self.new_sources.push(source.clone());
        source
    }
}

impl ChoiceDraft {
    /// Whether a value was written, and not only a reset.
    pub fn has_values(&self) -> bool {
        !self.set_paths.is_empty() || !self.for_restart.is_empty()
    }
}
