//! What an edit's changes would come to, worked out by a commit that is never finished.

use std::collections::BTreeMap;

use crate::Error;
use crate::config::commit::Commit;
use crate::config::commit::presets::menu_view;
use crate::config::commit::setting_draft::SettingDraft;
use crate::config::commit::write::Write;
use crate::declare::{Checked, SettingId, SettingInfo, Tier};
use crate::stack::{LayerId, Patch, Patches, View};
use crate::value::{Text, Value, ValueError};

/// The effect of an edit on one setting, which it changes either directly or by choosing a preset.
#[derive(Clone)]
pub(in crate::config) struct EditPreview {
    /// `before` is the value without the edit and its overlay, and `after` is the value with the edit's
    /// changes. For a readonly setting, both are values after a restart.
    pub before: Checked,
    pub after: Checked,
    /// The values before and after, ignoring temporary and forced values, which could hide a lasting change.
    lasting: [Value; 2],
    pub patches: Patches,
    choice_layer: Option<LayerId>,
}

impl EditPreview {
    fn new(
        setting: &SettingInfo,
        old: &Patches,
        draft: &SettingDraft,
        running: &Checked,
    ) -> Result<Self, ValueError> {
        let fold = |patches: &Patches| patches.fold(setting, menu_view(setting.tier(), patches));
        let lasting = |patches: &Patches| match setting.tier() {
            Tier::ReadOnly => patches.tree(setting, View::of_restart(patches)),
            _ => patches.tree(setting, View::WITHOUT_PREVIEWS),
        };
        let after = fold(&draft.patches);
        // Refuse a value that makes a `validate` function object to the stored choice, as binding a key twice might.
        let known: Vec<_> = fold(old).findings.iter().map(|it| it.identity()).collect();
        if let Some(clash) = after
            .findings
            .iter()
            .find(|it| it.is_objection() && it.is_about_choice() && !known.contains(&it.identity()))
        {
            return Err(clash.as_refusal());
        }
        let after = after.strictly(|source| draft.has_written(source))?;
        Ok(Self {
            before: fold(old).checked().unwrap_or(running).clone(),
            after: after.unwrap_or_else(|| running.clone()),
            lasting: [lasting(old), lasting(&draft.patches)],
            patches: draft.patches.clone(),
            choice_layer: draft.choice_layer(),
        })
    }

    /// Whether applying the edit would give the part at `path` another value for good.
    pub fn changes(&self, path: &[Text]) -> bool {
        self.lasting[0].at(path) != self.lasting[1].at(path)
    }

    /// Whether the part at `path` is at the end of a limit, as it is without the edit. The player's choice may lie
    /// beyond that end, and a slider that comes back to it must not replace the choice.
    pub fn is_back_at_limit(&self, setting: &SettingInfo, path: &[Text]) -> bool {
        let was_limited = |patch: &Patch| patch.limited(self.lasting[0].at(path)).is_some();
        self.patches.iter().any(|patch| patch.path == path && was_limited(patch))
            && setting.tree(&self.before).at(path) == setting.tree(&self.after).at(path)
    }
}

impl Commit<'_> {
    /// Goes on from an earlier preview of the setting `id`.
    pub fn resume(mut self, id: SettingId, preview: &EditPreview) -> Self {
        let setting = self.config.published().setting(id);
        let draft = SettingDraft::resume(setting, preview.patches.clone(), preview.choice_layer);
        self.module(id.module).settings.insert(id.field, draft);
        self
    }

    /// Previews the result of `writes`. What `overlay` currently shows of the settings `ids` is ignored.
    ///
    /// It checks each value alone. Rules across fields wait, so that a menu may pass through values
    /// that break them.
    pub fn previews(
        mut self,
        overlay: LayerId,
        ids: &[SettingId],
        writes: Vec<Write>,
    ) -> Result<BTreeMap<SettingId, EditPreview>, Error> {
        ids.iter().for_each(|id| self.hide(overlay, *id));
        self.write_all(writes)?;
        self.record_choices()?;
        let mut previews = BTreeMap::new();
        for (module, draft) in &self.modules {
            for (field, setting_draft) in &draft.settings {
                let setting = &draft.stack.module.settings[*field];
                let old = draft.stack.fields[*field].only(|patch| patch.source.layer != overlay);
                let preview = EditPreview::new(
                    setting,
                    &old,
                    setting_draft,
                    &draft.running.values[*field].value,
                );
                let id = SettingId { module: *module, field: *field };
                previews.insert(id, preview.map_err(|error| Error::invalid(setting, error))?);
            }
        }
        Ok(previews)
    }
}
