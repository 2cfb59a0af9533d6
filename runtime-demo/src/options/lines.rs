//! What the options screen lists, and in which words.

use std::ops::Bound;
use std::time::Duration;

use config_core::menu::{Control, Lock, Row};
use serde_json::{Value, json};

use crate::input::Action;
use crate::view::{Line, Screen};

/// One line of the screen.
#[derive(Clone)]
pub(super) enum Item {
    Setting(Row),
    /// The entries of the map of bindings that have this action.
    Keys(Row, Action),
    Apply,
    Cancel,
}

impl Item {
    /// Players think of an action's keys, so the bindings are listed by action and not by entry.
    pub fn all(rows: &[Row]) -> Vec<Self> {
        let (maps, settings): (Vec<_>, Vec<_>) = rows
            .iter()
            .filter(|row| row.path.is_empty())
            .partition(|row| row.control == Control::Map);
        let keys = maps.into_iter().flat_map(|map| {
            [Action::Left, Action::Right, Action::Jump].map(|it| Self::Keys(map.clone(), it))
        });
        let settings = settings.into_iter().cloned().map(Self::Setting);
        settings.chain(keys).chain([Self::Apply, Self::Cancel]).collect()
    }

    pub fn line(&self) -> Line {
        let (label, value) = match self {
            Self::Setting(row) => return setting(row),
            Self::Keys(map, action) => {
                let entries = map.value.as_object().into_iter().flatten();
                let bound = entries.filter(|(_, bound)| **bound == json!(action));
                let keys: Vec<_> = bound.map(|(key, _)| key.trim_start_matches("Key")).collect();
                (format!("{action:?} keys"), keys.join(", "))
            }
            Self::Apply => ("Apply".into(), String::new()),
            Self::Cancel => ("Cancel".into(), String::new()),
        };
        Line { label, value, ..Line::default() }
    }

    /// A sentence about it.
    pub fn remark(&self) -> String {
        match self {
            Self::Setting(row) | Self::Keys(row, _) => match &row.lock {
                Some(Lock::Forced(layer)) => format!("Set by {layer}."),
                Some(Lock::Disabled(reason)) => reason.clone(),
                Some(_) => "This cannot be changed here.".into(),
                None => row.help.split_inclusive(". ").take(1).collect(),
            },
            Self::Apply => "Keeps the changes.".into(),
            Self::Cancel => "Takes back what was not applied, and returns to the game.".into(),
        }
    }
}

pub(super) fn countdown(left: Duration) -> Screen {
    let seconds = format!("{} s", left.as_secs_f32().ceil());
    Screen {
        title: "Keep this picture?",
        lines: vec![Line { label: "Going back in".into(), value: seconds, ..Line::default() }],
        selected: 0,
        remark: "Nothing is stored until you keep it.".into(),
        keys: "Enter: keep   Esc: go back",
    }
}

fn setting(row: &Row) -> Line {
    let bar = match (&row.control, row.value.as_f64()) {
        (
            Control::Number { min: Bound::Included(min), max: Bound::Included(max), .. },
            Some(at),
        ) => Some(((at - min) / (max - min)) as f32),
        _ => None,
    };
    let value = match (&row.value, &row.control) {
        _ if row.is_custom => "Custom".into(),
        (Value::Bool(on), _) => if *on { "on" } else { "off" }.into(),
        (Value::String(choice), Control::Choice { .. }) => choice.replace('_', " "),
        (Value::String(text), _) => text.clone(),
        (other, _) => format!("{other}{}", row.setting.unit().unwrap_or("")),
    };
    let marks = [
        (row.lock.is_some(), "locked"),
        (row.pending.is_some(), "after restart"),
        (row.is_changed, "changed"),
    ];
    let label = row.label.rsplit('.').next().unwrap_or_default().replace('_', " ");
    Line { label, value, bar, mark: marks.into_iter().find(|mark| mark.0).map(|mark| mark.1) }
}
