//! What the page is told: the schemas, and the state of each setting.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use crate::config::Unsaved;
use crate::{Config, Error, Origin, SettingInfo, Tier};

/// Each row with the revision at which it last changed, so that a page gets only what is new to it.
#[derive(Default)]
pub(super) struct Rows {
    revision: Option<u64>,
    rows: HashMap<String, (u64, Value)>,
}

impl Rows {
    pub fn since(
        &mut self,
        config: &Config,
        unsaved: &Unsaved,
        known: Option<u64>,
    ) -> Result<Value, Error> {
        let revision = config.revision();
        if self.revision != Some(revision) {
            for setting in config.settings().iter().filter(|s| !s.is_compile_time()) {
                let row = row(config, unsaved, setting)?;
                if self.rows.get(setting.key()).is_none_or(|(_, old)| *old != row) {
                    self.rows.insert(setting.key().into(), (revision, row));
                }
            }
            self.revision = Some(revision);
        }
        let new = self.rows.iter().filter(|(_, (changed, _))| Some(*changed) > known);
        let rows: Map<_, _> = new.map(|(key, (_, row))| (key.clone(), row.clone())).collect();
        let warnings: Vec<_> = config.warnings().iter().take(20).map(|w| w.to_string()).collect();
        Ok(json!({"revision": revision, "rows": rows, "warnings": warnings}))
    }
}

/// A schema without what no editor offers: hidden settings, aliases, and the likes of `when`.
pub(super) fn offered(mut schema: Value) -> Value {
    if schema.get("x-tier").is_none()
        && let Some(Value::Object(properties)) = schema.get_mut("properties")
    {
        properties
            .retain(|_, inner| inner.get("x-order").is_some() && inner["doNotSuggest"] != true);
        properties.values_mut().for_each(|inner| *inner = offered(inner.take()));
    }
    schema
}

fn row(config: &Config, unsaved: &Unsaved, setting: &SettingInfo) -> Result<Value, Error> {
    let mut explanation = config.explain(setting.key())?;
    // An unsaved change is kept by parts, and shown as one.
    explanation.layers.reverse();
    explanation.layers.dedup_by(|a, b| a.origin == Origin::Temporary && b.origin == a.origin);
    let layers = explanation.layers.iter().map(|layer| {
        let (origin, standing) = (layer.origin.to_string(), format!("{:?}", layer.standing));
        let part = layer.key.get(setting.key().len() + 1..);
        json!({"origin": origin, "part": part, "value": layer.value, "standing": standing})
    });
    let mut row = json!({"layers": layers.collect::<Value>(), "missing": setting.missing_feature(), "frozen": setting.is_frozen()});
    if !setting.is_secret() {
        let heights = unsaved.heights(setting.key())?;
        row["changed"] = (heights.top != heights.beneath_file).into();
        row["unsaved"] = heights.has_changes.into();
        let top = heights.top.to_json();
        if explanation.value != top && setting.tier() == Tier::ReadOnly {
            row["running"] = explanation.value;
        }
        row["value"] = top;
    }
    Ok(row)
}
