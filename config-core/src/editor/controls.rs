//! One setting's controls, for the page. They are the rows that any menu gets.

use std::ops::Bound;

use serde_json::{Value as Json, json};

use crate::menu::{self, Control, Row};
use crate::schema::profile::ProfileValue;
use crate::value::Value;
use crate::{Config, Error, SettingInfo};

/// A value with more parts than this is edited as JSON, since so many controls would be of no use.
const MAX_PARTS: usize = 1000;

pub(super) fn controls(
    config: &Config,
    setting: &SettingInfo,
    value: Value,
) -> Result<Json, Error> {
    if value.size() > MAX_PARTS {
        return Ok(json!([{"key": setting.key(), "kind": "other", "value": value.to_json()}]));
    }
    let rows = menu::rows_of(config, config.address(setting.key())?.id, value);
    Ok(rows.iter().map(|row| control(row, row.parent.map(|parent| &rows[parent]))).collect())
}

fn control(row: &Row, parent: Option<&Row>) -> Json {
    let mut control = match &row.control {
        Control::Switch => json!({"kind": "switch"}),
        Control::Text => json!({"kind": "text"}),
        Control::Number { is_integer, min, max, step } => {
            let end = |end: &Bound<f64>| match end {
                Bound::Included(end) | Bound::Excluded(end) => Some(*end),
                Bound::Unbounded => None,
            };
            json!({"kind": "number", "isInteger": is_integer, "min": end(min), "max": end(max), "step": step})
        }
        Control::Choice { names, labels, docs, chosen } => {
            // A variant that no Cargo feature stands for cannot be built.
            let can_be_had = |index: &usize| {
                let name = names[*index].as_str().into();
                !row.setting.is_compile_time() || ProfileValue::new(&row.setting, &name).is_ok()
            };
            let option = |at: usize| json!({"name": names[at], "label": labels[at], "doc": docs[at], "isChosen": *chosen == Some(at)});
            let options: Json = (0..names.len()).filter(can_be_had).map(option).collect();
            json!({"kind": "choice", "options": options})
        }
        Control::Map => json!({"kind": "map"}),
        Control::List { new_item, can_remove } => {
            json!({"kind": "list", "newItems": Vec::from_iter(new_item), "canRemove": can_remove})
        }
        Control::Group => json!({"kind": "group"}),
        Control::Other => json!({"kind": "other"}),
    };
    let inherited_help = parent.map_or_else(|| row.setting.doc(), |parent| parent.help.clone());
    let shared = json!({
        "key": row.key,
        "name": row.path[parent.map_or(0, |parent| parent.path.len())..].join("."),
        "parent": row.parent,
        "help": Some(&row.help).filter(|help| **help != inherited_help),
        "value": row.value,
        "newValue": row.new_value,
        "isOptional": row.is_optional,
        "isUnavailable": row.is_unavailable,
        "unit": row.unit,
        "color": row.color,
        "conflicts": row.conflicts,
    });
    shared.as_object().into_iter().flatten().for_each(|(name, it)| control[name] = it.clone());
    control
}
