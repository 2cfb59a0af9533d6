//! What the page is told: the schemas, and the state of each setting.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::controls::controls;
use crate::config::Overlay;
use crate::menu::{Lock, Menu};
use crate::{Config, Contribution, Error, Origin, Problem, SettingInfo, Standing, Tier};

/// Of the parts that the file gives, so many get a Reset of their own.
const MAX_PARTS_LISTED: usize = 24;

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
        unsaved: &Overlay,
        known: Option<u64>,
    ) -> Result<Value, Error> {
        let revision = config.revision();
        if self.revision != Some(revision) {
            let locks = locks(config);
            for setting in config.settings().iter().filter(|s| !s.is_compile_time()) {
                let mut row = row(config, unsaved, setting)?;
                row["lock"] = locks.get(setting.key()).cloned().unwrap_or_default();
                if self.rows.get(setting.key()).is_none_or(|(_, old)| *old != row) {
                    self.rows.insert(setting.key().into(), (revision, row));
                }
            }
            self.revision = Some(revision);
        }
        let new = self.rows.iter().filter(|(_, (changed, _))| Some(*changed) > known);
        let rows: Map<_, _> = new.map(|(key, (_, row))| (key.clone(), row.clone())).collect();
        Ok(json!({"revision": revision, "rows": rows}))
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

/// Why a player's menu would grey each setting out. Only one that is forced in all its parts takes no change here.
fn locks(config: &Config) -> HashMap<String, Value> {
    let (mut menu, edit, mut locks) = (Menu::of(|_| true), config.edit(), HashMap::new());
    for rows in menu.rows(&edit).chunk_by(|a, b| a.setting.key() == b.setting.key()) {
        let is_total = rows.iter().all(|row| matches!(row.lock, Some(Lock::Forced(_))));
        let reason = rows.iter().find_map(|row| match &row.lock {
            Some(Lock::Forced(layer)) if is_total => Some(format!("Forced by {layer}.")),
            Some(Lock::Forced(layer)) => Some(format!("{} is forced by {layer}.", row.key)),
            Some(Lock::Disabled(why)) => Some(format!("Greyed out in menus: {why}")),
            _ => None,
        });
        locks.extend(reason.map(|reason| {
            (rows[0].setting.key().into(), json!({"reason": reason, "isTotal": is_total}))
        }));
    }
    locks
}

/// By setting, the first of `problems` about it.
pub(super) fn by_setting<'a>(
    config: &Config,
    problems: impl Iterator<Item = &'a Problem>,
) -> Map<String, Value> {
    let mut found = Map::new();
    for problem in problems {
        if let Some(setting) = problem.key().and_then(|key| config.setting(key).ok()) {
            found.entry(setting.key()).or_insert_with(|| format!("{problem:#}").into());
        }
    }
    found
}

fn row(config: &Config, unsaved: &Overlay, setting: &SettingInfo) -> Result<Value, Error> {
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
        let file_view = unsaved.file_view(setting.key())?;
        row["changed"] =
            (file_view.top != file_view.beneath_file || !file_view.in_file.is_empty()).into();
        let parts = file_view.in_file.iter().filter(|part| !part.is_empty()).take(MAX_PARTS_LISTED);
        row["parts"] = parts.map(|part| setting.key_at(part)).collect();
        row["custom"] = explanation.is_custom.into();
        let counts = |layer: &&Contribution| {
            layer.origin != Origin::Temporary
                && !matches!(layer.standing, Standing::Inactive | Standing::Rejected)
        };
        row["outrankedBy"] = match explanation.layers.iter().find(counts).map(|layer| &layer.origin)
        {
            Some(Origin::Player) => "The player's choice".into(),
            Some(Origin::Environment { .. }) => "A variable".into(),
            Some(Origin::Override) => "An override".into(),
            _ => Value::Null,
        };
        row["unsaved"] = file_view.has_changes.into();
        let top = file_view.top.to_json();
        if explanation.value != top && setting.tier() == Tier::ReadOnly {
            row["running"] = explanation.value;
        }
        row["value"] = top;
        row["controls"] = controls(config, setting, file_view.top)?;
    }
    Ok(row)
}
