//! One setting's patches with a commit's writes applied. Nobody sees a draft until all are valid.

use std::sync::Arc;

use super::choice_draft::ChoiceDraft;
use super::write::Action;
use crate::declare::SettingInfo;
use crate::stack::written::{self, take_back};
use crate::stack::{LayerId, LayerKind, Origin, Patch, PatchContent, Patches, Source, View};
use crate::value::path::PathSet;
use crate::value::{Path, ValueError};

pub(in crate::config) struct SettingDraft {
    pub patches: Patches,
    /// The sources of the patches that this commit wrote.
    pub(super) new_sources: smallvec::SmallVec<[Arc<Source>; 1]>,
    /// The draft of the stored choice. It is made at the first lasting write, if a store keeps this setting.
    pub choice: Option<Box<ChoiceDraft>>,
}

impl SettingDraft {
    pub fn new(patches: Patches) -> Self {
        Self { patches, new_sources: Default::default(), choice: None }
    }

    /// Runs `change`, which replaces the patches from presets' tables, on both `patches` and the choice's `seen`.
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
            Action::Reset | Action::ClearTweak => {
                take_back(
                    &mut self.patches,
                    &PathSet::new([&path].into_iter()),
                    is_taken_back_by_reset,
                );
                Ok(())
            }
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
        }
    }

    fn set(
        &mut self,
        setting: &SettingInfo,
        path: Path,
        input: written::Input,
    ) -> Result<(), ValueError> {
        let mut parts =
            input.into_parts(setting, path, &mut self.patches, View::WITHOUT_PREVIEWS)?;
        if self.patches.iter().any(Patch::is_only_shown) {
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

    /// Drops this commit's patches that remove a map entry which no other patch gives. They have no effect,
    /// and every entry that was ever added and removed would otherwise leave one behind.
    pub fn drop_idle_removals(&mut self, setting: &SettingInfo) {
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

pub(super) fn is_taken_back_by_reset(layer: LayerId) -> bool {
    matches!(layer.kind, LayerKind::Runtime | LayerKind::Temporary)
}
