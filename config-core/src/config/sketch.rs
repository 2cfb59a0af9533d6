//! What an edit's changes would come to, worked out without changing anything.

use std::collections::BTreeMap;

use super::presets::menu_view;
use super::state::Config;
use super::write::Write;
use crate::declare::{Checked, SettingId};
use crate::error::Error;
use crate::stack::written::strict_value;
use crate::stack::{LayerId, Patch};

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
    pub patches: Vec<Patch>,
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
                let value = |patches: &[Patch]| {
                    let view = menu_view(setting.tier(), patches);
                    let is_own = |patch: &Patch| setting_draft.has_written(&patch.source);
                    let value =
                        strict_value(setting, patches.iter().filter(|it| view.sees(it)), is_own);
                    let running = || draft.running.values[*field].value.clone();
                    Ok(value
                        .map_err(|error| Error::invalid(setting, error))?
                        .unwrap_or_else(running))
                };
                let mut old = draft.stack.fields[*field].to_vec();
                old.retain(|patch| patch.source.layer != preview);
                let patches = setting_draft.patches.to_vec();
                let values: Result<_, Error> =
                    value(&old).and_then(|old| Ok((old, value(&patches)?)));
                let (before, after) = values?;
                let id = SettingId { module: *module, field: *field };
                sketch.settings.insert(id, Sketched { before, after, patches });
            }
        }
        Ok(sketch)
    }
}
