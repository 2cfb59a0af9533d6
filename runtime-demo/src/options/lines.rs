//! What the options screen lists, and in which words.

use std::ops::Bound;
use std::time::Duration;

use config_core::menu::{Control, Lock, Row};
use serde_json::Value;

use super::keys::Keys;
use crate::view::{Line, Screen};

/// One line of the screen.
#[derive(Clone)]
pub(super) enum Item {
    Setting(Row),
    Keys(Keys),
    Apply,
    Cancel,
}

impl Item {
    pub fn all(rows: &[Row]) -> Vec<Self> {
        let (keys, settings): (Vec<_>, Vec<_>) =
            rows.iter().partition(|row| row.setting.key() == Keys::SETTING);
        let keys = keys.into_iter().take(1).flat_map(Keys::of_each_action).map(Self::Keys);
        // With no colour picker here, a colour is changed by its channels.
        let is_shown = |row: &&Row| !row.is_detail || row.hint.as_deref() == Some("color");
        let settings = settings.into_iter().filter(is_shown).cloned().map(Self::Setting);
        settings.chain(keys).chain([Self::Apply, Self::Cancel]).collect()
    }

    pub fn row(&self) -> Option<&Row> {
        match self {
            Self::Setting(row) | Self::Keys(Keys { map: row, .. }) => Some(row),
            Self::Apply | Self::Cancel => None,
        }
    }

    pub fn line(&self) -> Line {
        let (label, value) = match self {
            Self::Setting(row) => return setting(row),
            Self::Keys(keys) => {
                let names: Vec<_> = keys.names().map(|key| key.trim_start_matches("Key")).collect();
                (format!("{:?} keys", keys.action), names.join(", "))
            }
            Self::Apply => ("Apply".into(), String::new()),
            Self::Cancel => ("Cancel".into(), String::new()),
        };
        Line { label, value, ..Line::default() }
    }

    /// A sentence about it.
    pub fn remark(&self) -> String {
        match self {
            Self::Setting(row) | Self::Keys(Keys { map: row, .. }) => match &row.lock {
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
        ) if max - min < 1e4 => Some(((at - min) / (max - min)) as f32),
        _ => None,
    };
    let value = match (&row.value, &row.control) {
        _ if row.is_custom => "Custom".into(),
        _ if let Some(color) = &row.color => color.clone(),
        (_, Control::Choice { labels, chosen: Some(chosen), .. }) if !row.is_binding => {
            labels[*chosen].replace('_', " ")
        }
        (Value::Null, _) => "none".into(),
        (_, Control::List { .. }) => "Enter: add".into(),
        (_, Control::Map | Control::Group) if !row.is_binding => String::new(),
        (Value::Bool(on), _) => if *on { "on" } else { "off" }.into(),
        (Value::String(text), _) => text.clone(),
        (other, _) => format!("{other}{}", row.unit.as_deref().unwrap_or("")),
    };
    let marks = [
        (row.lock.is_some(), "locked"),
        (row.is_unavailable, "unplugged"),
        (!row.conflicts.is_empty(), "used twice"),
        (row.pending.is_some(), "after restart"),
        (row.is_changed, "changed"),
    ];
    Line {
        label: label(row),
        value,
        bar,
        mark: marks.into_iter().find(|mark| mark.0).map(|mark| mark.1),
    }
}

/// The setting's name, and those of the parts on the way to this one.
pub(super) fn label(row: &Row) -> String {
    let name = row.setting.key().rsplit('.').next().unwrap_or_default();
    let names: Vec<_> = [name].into_iter().chain(row.path.iter().map(String::as_str)).collect();
    names.join(" ").replace('_', " ")
}
