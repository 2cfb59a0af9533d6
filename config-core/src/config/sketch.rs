//! What an edit's changes would come to, worked out without changing anything.

use std::collections::BTreeMap;

use super::presets::menu_view;
use super::setting_draft::SettingDraft;
use super::state::Config;
use super::write::Write;
use crate::declare::{Checked, SettingId, SettingInfo, Tier};
use crate::error::Error;
use crate::stack::written::{strict_value, tree_in};
use crate::stack::{LayerId, Patch, View};
use crate::value::{Text, Value, ValueError};

/// The settings that the changes touch, a chosen preset's keys among them.
#[derive(Clone, Default)]
pub(super) struct Sketch {
    /// Of the configuration, when this was made.
    pub revision: u64,
    pub settings: BTreeMap<SettingId, Sketched>,
}

#[derive(Clone)]
pub(super) struct Sketched {
    /// Without the edit or its preview, and with its changes. For a readonly setting these are the
    /// values of a restart.
    pub before: Checked,
    pub after: Checked,
    /// The same without any preview or forced value, which could hide a change that is to be kept.
    lasting: [Value; 2],
    pub patches: Vec<Patch>,
}

impl Sketched {
    fn new(
        setting: &SettingInfo,
        old: &[Patch],
        draft: &SettingDraft,
        running: &Checked,
    ) -> Result<Self, ValueError> {
        let value = |patches: &[Patch], is_strict: &dyn Fn(&Patch) -> bool| {
            let view = menu_view(setting.tier(), patches);
            let value = strict_value(setting, patches.iter().filter(|it| view.sees(it)), is_strict);
            value.map(|value| value.unwrap_or_else(|| running.clone()))
        };
        let lasting = |patches: &[Patch]| match setting.tier() {
            Tier::ReadOnly => tree_in(setting, patches, View::of_restart(patches)),
            _ => tree_in(setting, patches, View::WITHOUT_PREVIEWS),
        };
        Ok(Self {
            before: value(old, &|_| false)?,
            after: value(&draft.patches, &|patch| draft.has_written(&patch.source))?,
            lasting: [lasting(old), lasting(&draft.patches)],
            patches: draft.patches.to_vec(),
        })
    }

    /// Whether applying the edit would give the part at `path` another value for good.
    pub fn changes(&self, path: &[Text]) -> bool {
        self.lasting[0].at(path) != self.lasting[1].at(path)
    }
}

impl Config {
    /// Checks each value alone. Rules across fields wait for the preview, so that a menu may pass
    /// through values that break them.
    pub(super) fn sketch(&self, preview: LayerId, writes: Vec<Write>) -> Result<Sketch, Error> {
        let mut commit = self.begin()?;
        let mut sketch = Sketch { revision: self.revision(), settings: BTreeMap::new() };
        commit.remove_preview(preview);
        commit.write_all(writes)?;
        commit.record_choices()?;
        for (module, draft) in &commit.modules {
            for (field, setting_draft) in &draft.settings {
                let setting = &draft.stack.module.settings[*field];
                let mut old = draft.stack.fields[*field].to_vec();
                old.retain(|patch| patch.source.layer != preview);
                let running = &draft.running.values[*field].value;
                let sketched = Sketched::new(setting, &old, setting_draft, running);
                let id = SettingId { module: *module, field: *field };
                sketch.settings.insert(id, sketched.map_err(|e| Error::invalid(setting, e))?);
            }
        }
        Ok(sketch)
    }
}
