//! The steps of a commit that concern the stores of choices.

use super::Commit;
use super::module_draft::ModuleDraft;
use super::setting_draft::SettingDraft;
use super::write::Action;
use crate::Error;
use crate::choices::{ChoiceEdit, Choices};
use crate::declare::{Module, SettingInfo};
use crate::value::{Order, Path, ValueError};
use std::sync::Arc;

/// [`Choices`] is its only implementation. A commit goes through the trait so that a game which gives
/// the builder no store links none of this: it is about a tenth of the library's code.
pub(in crate::config) trait Storing: Send + Sync {
    fn choices(&self) -> &Choices;

    /// As [`SettingDraft::apply`], for a setting whose choice is kept.
    fn apply(
        &self,
        draft: &mut SettingDraft,
        module: &Arc<Module>,
        setting: &SettingInfo,
        path: Path,
        action: Action,
    ) -> Result<(), Error>;

    /// Patches the draft's choice with all that was written to it.
    fn record(&self, draft: &mut SettingDraft, setting: &SettingInfo) -> Result<(), ValueError>;

    /// Hands the choices of a commit that has passed to their stores.
    fn store(&self, commit: &mut Commit) -> Result<(), Error>;
}

impl Storing for Choices {
    fn choices(&self) -> &Choices {
        self
    }

    fn apply(
        &self,
        draft: &mut SettingDraft,
        module: &Arc<Module>,
        setting: &SettingInfo,
        path: Path,
        action: Action,
    ) -> Result<(), Error> {
        if draft.choice.is_none()
            && let Some((layer, stored)) = self.start_write(module, setting, &draft.patches)?
        {
            draft.start_choice(setting, layer, stored);
        }
        let reset_path = matches!(action, Action::Reset | Action::ClearTweak).then(|| path.clone());
        let invalid = |error| Error::invalid(setting, error);
        draft.apply(setting, path, action).map_err(invalid)?;
        reset_path.map_or(Ok(()), |path| draft.reset_choice(setting, &path).map_err(invalid))
    }

    fn record(&self, draft: &mut SettingDraft, setting: &SettingInfo) -> Result<(), ValueError> {
        draft.record_choice(setting)
    }

    fn store(&self, commit: &mut Commit) -> Result<(), Error> {
        if let Some(player) = commit.new_player.take() {
            self.settle(&player, &commit.config.registry().modules);
            self.switch_to(player);
        }
        let mut edits = Vec::new();
        for ModuleDraft { stack, settings, .. } in commit.modules.values_mut() {
            let (module, mut hidden) = (&stack.module, Vec::new());
            for (field, draft) in settings {
                let Some(choice) = draft.choice.take() else { continue };
                let (setting, layer) = (&module.settings[*field], choice.source.layer);
                let name = setting.name();
                for path in &choice.hidden_beneath {
                    hidden.push((layer, [&[name.into()], &path[..]].concat()));
                }
                // A reset goes to the store even if it changed nothing here, because the store may hold a
                // choice that the running game does not have: one added to the file since it was read, one
                // that cannot be migrated, or one that the safe start has taken back.
                if choice.has_changed || !choice.touched.is_empty() && self.takes_writes(layer) {
                    let stored = draft.patches.iter().find(|patch| patch.is_of(layer));
                    let (choice, touched) = (stored.map(|it| it.given(setting)), choice.touched);
                    edits.push((
                        layer,
                        ChoiceEdit { module: module.clone(), name: name.into(), choice, touched },
                    ));
                }
            }
            hidden.order_by_key(|(layer, _)| layer.rank());
            for of_layer in hidden.chunk_by(|a, b| a.0 == b.0) {
                let (layer, keys) = (of_layer[0].0, of_layer.iter().map(|it| it.1.clone()));
                edits.push((layer, self.ignoring(layer, module, keys.collect())?));
            }
        }
        if edits.is_empty() { Ok(()) } else { self.edit(edits) }
    }
}

impl SettingDraft {
    /// Call this after a commit's last write to the setting. It records the choice, and drops needless removals.
    pub fn finish_writes(
        &mut self,
        setting: &SettingInfo,
        storing: Option<&dyn Storing>,
    ) -> Result<(), Error> {
        let recorded = storing.map_or(Ok(()), |storing| storing.record(self, setting));
        recorded.map_err(|error| Error::invalid(setting, error))?;
        self.drop_idle_removals(setting);
        Ok(())
    }
}
