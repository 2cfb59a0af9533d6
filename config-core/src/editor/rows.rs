//! What the page is told: the schemas, and the state of each setting.

use std::collections::HashMap;

use serde_json::{Map, Value, json};

use super::Editor;
use super::controls::controls;
use crate::config::Draft;
use crate::menu::{Lock, Menu};
use crate::{Config, Contribution, Error, Origin, Problem, SettingInfo, Standing};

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
        editor: &Editor,
        draft: &Draft,
        known: Option<u64>,
    ) -> Result<Value, Error> {
        let (config, revision) = (&editor.config, editor.config.revision() + draft.revision);
        if self.revision != Some(revision) {
            let locks = locks(config);
            for setting in draft.unsaved.config.settings().iter().filter(|s| !s.is_compile_time()) {
                let mut row = row(editor, draft, setting)?;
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

fn row(editor: &Editor, draft: &Draft, setting: &SettingInfo) -> Result<Value, Error> {
    let (key, value) = (setting.key(), draft.unsaved.value(setting));
    let mut row = json!({"layers": layers(draft, setting)?, "missing": setting.missing_feature(), "frozen": setting.is_frozen()});
    if setting.is_secret() {
        return Ok(row);
    }
    let given = draft.given_parts(setting)?;
    row["changed"] = (!given.is_empty()).into();
    let parts = given.iter().filter(|part| !part.is_empty()).take(MAX_PARTS_LISTED);
    row["parts"] = parts.map(|part| setting.key_at(part)).collect();
    row["custom"] = (setting.is_preset() && draft.is_custom(key)).into();
    row["unsaved"] = draft.is_unsaved(key).into();
    row["value"] = value.to_json();
    if let Some(decider) = draft.decider(key) {
        let is_in_file = matches!(&decider, Origin::File { name, .. } if draft.file().is_some_and(|it| it.name == *name));
        row["decider"] = json!({"name": decider.to_string(), "isOverPreset": draft.viewpoint.is_of_preset(), "section": decider.tag().filter(|_| is_in_file)});
    }
    if draft.viewpoint.is_here() {
        let in_game = editor.config.explain(key)?;
        let counts = |layer: &&Contribution| {
            !matches!(layer.standing, Standing::Inactive | Standing::Rejected)
        };
        let mut origins = in_game.layers.iter().rev().filter(counts).map(|layer| &layer.origin);
        let is_tuned = origins
            .clone()
            .next()
            .is_some_and(|it| matches!(it, Origin::Temporary | Origin::Runtime));
        row["outrankedBy"] = match origins.find(|origin| **origin != Origin::Temporary) {
            Some(Origin::Player) => "The player's choice".into(),
            Some(Origin::Environment { .. }) => "A variable".into(),
            Some(Origin::Override) => "An override".into(),
            _ => Value::Null,
        };
        if editor.has_game && in_game.value != row["value"] {
            row[if is_tuned { "tuned" } else { "running" }] = in_game.value;
        }
    }
    row["controls"] = controls(&editor.config, setting, value)?;
    Ok(row)
}

/// Highest first. An unsaved change is shown as a layer of its own, over those of the saved files.
fn layers(draft: &Draft, setting: &SettingInfo) -> Result<Value, Error> {
    let is_unsaved = draft.is_unsaved(setting.key());
    let shown = if is_unsaved { &draft.saved } else { &draft.unsaved };
    let all = shown.config.explain(setting.key())?.layers;
    let layer = |layer: &Contribution| {
        let standing = if is_unsaved && layer.standing == Standing::Won {
            Standing::Overridden
        } else {
            layer.standing
        };
        let part = layer.key.get(setting.key().len() + 1..);
        json!({"origin": layer.origin.to_string(), "part": part, "value": layer.value, "standing": format!("{standing:?}")})
    };
    let change = is_unsaved.then(|| json!({"origin": "temporary", "standing": "Won"}));
    Ok(change.into_iter().chain(all.iter().rev().map(layer)).collect())
}
