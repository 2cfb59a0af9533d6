//! One setting's patches with a commit's writes applied. Nobody sees a draft until all are valid.

use std::sync::Arc;

use super::write::Action;
#[cfg(any(feature = "console", feature = "editor"))]
use super::write::UnsavedAction;
use crate::declare::{Checked, SettingInfo};
use crate::stack::record::{Recording, SeenChange};
use crate::stack::written::{
    self, Input, WrittenPart, strict_value, take_back, tree_in, without_command_line,
};
use crate::stack::{LayerId, LayerKind, Origin, Patch, PatchContent, Patches, Source, View};
use crate::value::path::PathSet;
use crate::value::{Path, Value, ValueError};

pub(super) struct SettingDraft {
    pub patches: Patches,
    /// The sources of the patches that this commit wrote.
    new_sources: smallvec::SmallVec<[Arc<Source>; 1]>,
    /// For a setting whose choice is kept, once a write concerns that.
    pub choice: Option<Box<ChoiceDraft>>,
}

/// The player's choice is worked out last, since halfway through a transaction the value need not
/// be valid.
#[derive(Default)]
pub(super) struct ChoiceDraft {
    /// What the store is to hold, and whether that differs from what it does.
    pub stored: Option<Value>,
    pub has_changed: bool,
    /// The value that the next start must then have.
    pub expected: Option<Checked>,
    /// The patches without this commit's values: what its writer saw.
    seen: Patches,
    set_paths: Vec<Path>,
    reset_paths: Vec<Path>,
    for_restart: Patches,
}

impl SettingDraft {
    pub fn new(patches: Patches) -> Self {
        Self { patches, new_sources: Default::default(), choice: None }
    }

    /// `stored` is fresh from the store, which another `Config` may share.
    pub fn start_choice(&mut self, stored: Option<Value>) {
        self.choice = Some(Box::new(ChoiceDraft {
            stored,
            seen: self.patches.clone(),
            ..Default::default()
        }));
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
            Action::Set(input) => {
                let parts = self.parts(setting, path, input, View::WITHOUT_PREVIEWS)?;
                let paths = parts.iter().map(|part| &part.path);
                if self.patches.iter().any(|patch| patch.source.layer.is_preview()) {
                    take_back(&mut self.patches, &PathSet::new(paths.clone()), LayerId::is_preview);
                }
                if let Some(choice) = &mut self.choice {
                    take_back(&mut choice.for_restart, &PathSet::new(paths.clone()), |_| true);
                    choice.set_paths.extend(paths.cloned());
                }
                let source = self.new_source(LayerId::RUNTIME, Origin::Runtime);
                written::write(&mut self.patches, &source, parts);
            }
            Action::SetTemporary(input) => {
                let parts = self.parts(setting, path, input, View::NOW)?;
                let source = self.new_source(LayerId::TEMPORARY, Origin::Temporary);
                written::write(&mut self.patches, &source, parts);
            }
            Action::SetOnRestart(input) => {
                let parts = self.parts(setting, path, input, View::NEXT_START)?;
                let source = self.new_source(LayerId::NEW_CHOICES, Origin::Player);
                if let Some(choice) = &mut self.choice {
                    written::write(&mut choice.for_restart, &source, parts);
                }
            }
            Action::Preview(layer, input) => {
                let parts = self.parts(setting, path, input, View::NOW)?;
                let source = self.new_source(layer, Origin::Temporary);
                written::write(&mut self.patches, &source, parts);
            }
            Action::Reset | Action::ClearTweak => self.reset(setting, path)?,
            Action::ClearTemporary => self.clear(path, LayerId::TEMPORARY),
            #[cfg(any(feature = "console", feature = "editor"))]
            Action::Unsaved(layer, action) => self.change_unsaved(setting, path, layer, action)?,
        }
        Ok(())
    }

    #[cfg(any(feature = "console", feature = "editor"))]
    fn change_unsaved(
        &mut self,
        setting: &SettingInfo,
        path: Path,
        layer: LayerId,
        action: UnsavedAction,
    ) -> Result<(), ValueError> {
        let write_changes = |draft: &mut Self, input| {
            let current = tree_in(setting, &draft.patches, View::NOW);
            let parts = Input::into_parts(input, setting, path.clone(), || current.clone())?;
            let source = draft.new_source(layer, Origin::Temporary);
            let lasting = tree_in(setting, &draft.patches, View::NEXT_START);
            let parts = written::only_changes(setting, parts, &source, [&current, &lasting]);
            written::write(&mut draft.patches, &source, parts);
            Ok::<_, ValueError>(())
        };
        match action {
            #[cfg(feature = "console")]
            UnsavedAction::Set(input) => write_changes(self, input)?,
            #[cfg(feature = "console")]
            UnsavedAction::Clear => self.clear(path, layer),
            #[cfg(feature = "editor")]
            UnsavedAction::Propose(input) => write_changes(self, input)?,
            #[cfg(feature = "editor")]
            UnsavedAction::Undo => {
                let first = self.patches.iter().position(|patch| is_own(patch, layer));
                let later: Vec<_> =
                    self.patches.drain(first.unwrap_or(self.patches.len())..).collect();
                self.patches
                    .extend(later.into_iter().filter(|patch| patch.source.layer.is_forced()));
            }
            UnsavedAction::Restore(patches) => {
                self.patches.retain(|patch| !is_own(patch, layer));
                patches.into_iter().for_each(|patch| patch.add_to(&mut self.patches));
            }
        }
        Ok(())
    }

    fn parts(
        &self,
        setting: &SettingInfo,
        path: Path,
        input: Input,
        view: View,
    ) -> Result<Vec<WrittenPart>, ValueError> {
        input.into_parts(setting, path, || tree_in(setting, &self.patches, view))
    }

    fn new_source(&mut self, layer: LayerId, origin: Origin) -> Arc<Source> {
        let source = Source::new(layer, origin);
        self.new_sources.push(source.clone());
        source
    }

    fn clear(&mut self, path: Path, layer: LayerId) {
        take_back(&mut self.patches, &PathSet::new([&path].into_iter()), |of| of == layer);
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

        let mut recording = recording(setting, &self.patches, choice.stored.clone());
        recording.forget(&path);
        choice.reset_paths.push(path.clone());
        let (stored, _) = recording.finish()?;
        choice.store(&mut self.patches, stored);
        Ok(())
    }

    /// Works out what to store for the values that were written.
    pub fn record_player_choice(&mut self, setting: &SettingInfo) -> Result<(), ValueError> {
        let Some(choice) = &self.choice else { return Ok(()) };
        if choice.set_paths.is_empty() && choice.for_restart.is_empty() {
            return Ok(());
        }
        let before = tree_in(setting, &choice.seen, View::WITHOUT_PREVIEWS);
        let keepable = without_command_line(setting, &choice.seen, &before);
        let restart_paths: Vec<_> =
            choice.for_restart.iter().map(|patch| patch.path.clone()).collect();
        let writes = [
            (&choice.set_paths, View::WITHOUT_PREVIEWS, &[][..]),
            (&restart_paths, View::NEXT_START, &choice.for_restart[..]),
        ];
        let mut recording = recording(setting, &self.patches, choice.stored.clone());
        for (paths, view, on_top) in writes.into_iter().filter(|(paths, ..)| !paths.is_empty()) {
            let patches = self.patches.iter().filter(|patch| view.sees(patch));
            let after = strict_value(setting, patches.chain(on_top), |patch| {
                self.has_written(&patch.source)
            })?;
            if let Some(after) = &after {
                recording.add(&SeenChange {
                    paths,
                    before: &before,
                    keepable: &keepable,
                    without_command_line: &keepable,
                    after,
                })?;
            }
        }
        let (stored, expected) = recording.finish()?;
        if let Some(choice) = self.choice.as_mut().filter(|_| expected.is_some()) {
            choice.store(&mut self.patches, stored);
            (choice.expected, choice.has_changed) = (expected, true);
        }
        Ok(())
    }
}

impl ChoiceDraft {
    pub fn has_resets(&self) -> bool {
        !self.reset_paths.is_empty()
    }

    pub fn written_parts(&self) -> Vec<Path> {
        let for_restart = self.for_restart.iter().map(|patch| &patch.path);
        self.reset_paths.iter().chain(&self.set_paths).chain(for_restart).cloned().collect()
    }

    fn store(&mut self, patches: &mut Patches, stored: Option<Value>) {
        // A choice that could not even be read is `None` here too, and goes with a reset.
        self.has_changed |= stored != self.stored || patches.iter().any(is_choice);
        for patches in [patches, &mut self.seen] {
            patches.retain(|patch| !is_choice(patch));
            if let Some(value) = stored.clone() {
                Patch::whole(choice_source(), PatchContent::Value(value)).add_to(patches);
            }
        }
        self.stored = stored;
    }
}

fn is_choice(patch: &Patch) -> bool {
    patch.source.layer.policy().is_stored && patch.source.preset.is_none()
}

#[cfg(any(feature = "console", feature = "editor"))]
fn is_own(patch: &Patch, layer: LayerId) -> bool {
    patch.source.layer == layer && patch.source.preset.is_none()
}

fn choice_source() -> Arc<Source> {
    Source::new(LayerId::NEW_CHOICES, Origin::Player)
}

fn recording<'a>(
    setting: &'a SettingInfo,
    patches: &'a [Patch],
    stored: Option<Value>,
) -> Recording<'a> {
    let beneath = View::NEXT_START.below(LayerId::PLAYER);
    let lower = patches.iter().filter(|patch| beneath.sees(patch));
    Recording::new(setting, lower.collect(), choice_source(), stored)
}
