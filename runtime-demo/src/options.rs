//! The options screen. Its rows are the `persist` settings, and their metadata decides the controls.

use std::ops::Bound;

use config_core::{Config, Error, SettingInfo, Tier, ValueKind};
use serde_json::{Value, json};
use winit::keyboard::KeyCode;

use crate::input::{Action, InputSettings, InputSettingsApi, key_name};
use crate::view::{Line, Screen};

/// A number's range is crossed in this many presses.
const NOTCHES: f64 = 20.0;

/// The screen, while it is open.
pub struct Options {
    config: Config,
    input: InputSettingsApi,
    rows: Vec<Row>,
    selected: usize,
    /// Whether the next keys are the selected row's: as text, or to be bound.
    is_editing: bool,
    refusal: Option<Error>,
}

enum Row {
    Setting(SettingInfo),
    Keys(Action),
}

impl Options {
    /// With the first row selected.
    pub fn new(config: &Config) -> Result<Self, Error> {
        let offered = |setting: &SettingInfo| {
            let can_show = setting.kind() != ValueKind::Compound && !setting.is_secret();
            setting.is_persistent() && setting.missing_feature().is_none() && can_show
        };
        let settings = config.settings().into_iter().filter(offered).map(Row::Setting);
        let rows = settings.chain([Action::Left, Action::Right, Action::Jump].map(Row::Keys));
        let (config, input) = (config.clone(), config.api::<InputSettings>()?);
        Ok(Self {
            config,
            input,
            rows: rows.collect(),
            selected: 0,
            is_editing: false,
            refusal: None,
        })
    }

    /// Takes a key and the text that it typed, and says if the screen stays open.
    pub fn press(&mut self, key: KeyCode, text: &str) -> bool {
        let count = self.rows.len();
        self.refusal = None;
        match key {
            KeyCode::Escape => return std::mem::take(&mut self.is_editing),
            _ if self.is_editing => self.refusal = self.edit(key, text).err(),
            KeyCode::ArrowUp => self.selected = (self.selected + count - 1) % count,
            KeyCode::ArrowDown => self.selected = (self.selected + 1) % count,
            KeyCode::ArrowLeft => self.refusal = self.turn(-1).err(),
            KeyCode::ArrowRight | KeyCode::Enter | KeyCode::Space => {
                self.refusal = self.turn(1).err()
            }
            KeyCode::Delete | KeyCode::Backspace => {
                self.refusal = self.config.reset(self.info().key()).err();
            }
            _ => {}
        }
        true
    }

    /// What to draw.
    pub fn screen(&self) -> Screen {
        let mut lines: Vec<_> = self.rows.iter().map(|row| self.line(row)).collect();
        lines[self.selected].value.extend(self.is_editing.then_some('_'));
        let keys = match (&self.rows[self.selected], self.is_editing) {
            (Row::Keys(_), true) => "Press a key to add it, or to remove it",
            (Row::Setting(_), true) => "Type, then press Enter",
            _ => "Arrows, Enter: change   Delete: reset   Esc: back",
        };
        let doc = || self.info().doc().split_inclusive(". ").take(1).collect();
        let remark = self.refusal.as_ref().map_or_else(doc, Error::to_string);
        Screen { title: "Options", lines, selected: self.selected, remark, keys }
    }

    fn info(&self) -> SettingInfo {
        match &self.rows[self.selected] {
            Row::Setting(setting) => setting.clone(),
            Row::Keys(_) => self.input.bindings.info(),
        }
    }

    fn line(&self, row: &Row) -> Line {
        let setting = match row {
            Row::Setting(setting) => setting,
            Row::Keys(action) => {
                let bindings = self.input.bindings.read();
                let keys = bindings.iter().filter(|(_, bound)| *bound == action);
                let keys: Vec<_> = keys.map(|(key, _)| key.trim_start_matches("Key")).collect();
                return Line {
                    label: format!("{action:?} keys"),
                    value: keys.join(", "),
                    ..Line::default()
                };
            }
        };
        let value = self.chosen(setting).unwrap_or_default();
        let bar =
            value.as_f64().zip(ends(setting)).map(|(at, (min, max))| (at - min) / (max - min));
        Line {
            label: setting.key()[setting.module().len() + 1..].replace('_', " "),
            value: match value {
                Value::Bool(on) => if on { "on" } else { "off" }.into(),
                Value::String(choice) if setting.kind() == ValueKind::Choice => {
                    choice.replace('_', " ")
                }
                Value::String(text) => text,
                other => format!("{other}{}", setting.unit().unwrap_or("")),
            },
            bar: bar.map(|share| share as f32),
            mark: (setting.tier() == Tier::ReadOnly).then_some("after restart"),
        }
    }

    /// What the player chose, even if it waits for a restart.
    fn chosen(&self, setting: &SettingInfo) -> Result<Value, Error> {
        self.config.explain(setting.key()).map(|state| state.pending.unwrap_or(state.value))
    }

    fn choose(&self, setting: &SettingInfo, value: Value) -> Result<(), Error> {
        match setting.tier() {
            Tier::ReadWrite => self.config.set(setting.key(), value),
            _ => self.config.set_on_restart(setting.key(), value),
        }
    }

    fn turn(&mut self, way: i8) -> Result<(), Error> {
        let setting = self.info();
        let value = self.chosen(&setting)?;
        let number = value.as_f64().unwrap_or_default();
        let (min, max) = ends(&setting).unwrap_or((number - NOTCHES / 2.0, number + NOTCHES / 2.0));
        let moved = |notch: f64| (number + f64::from(way) * notch).clamp(min, max);
        let next = match setting.kind() {
            ValueKind::Bool => json!(value != true),
            ValueKind::Integer => json!(moved(((max - min) / NOTCHES).ceil()) as i64),
            ValueKind::Float => json!((moved((max - min) / NOTCHES) * 1e4).round() / 1e4),
            ValueKind::Choice => {
                let choices = setting.choices();
                let now = choices.iter().position(|choice| value == *choice).unwrap_or(0);
                json!(
                    choices[(now + choices.len()).wrapping_add_signed(way.into()) % choices.len()]
                )
            }
            _ => {
                self.is_editing = true;
                return Ok(());
            }
        };
        self.choose(&setting, next)
    }

    fn edit(&mut self, key: KeyCode, typed: &str) -> Result<(), Error> {
        match &self.rows[self.selected] {
            Row::Keys(action) => {
                self.is_editing = false;
                let mut bindings = self.input.bindings.get();
                if key != KeyCode::Tab && bindings.insert(key_name(key), *action) == Some(*action) {
                    bindings.remove(&key_name(key));
                }
                self.input.bindings.set(bindings)
            }
            Row::Setting(_) if key == KeyCode::Enter => {
                self.is_editing = false;
                Ok(())
            }
            Row::Setting(setting) => {
                let mut text = self.chosen(setting)?.as_str().unwrap_or_default().to_owned();
                if key == KeyCode::Backspace {
                    text.pop();
                }
                text.extend(typed.chars().filter(|letter| !letter.is_control()));
                self.choose(setting, text.into())
            }
        }
    }
}

fn ends(setting: &SettingInfo) -> Option<(f64, f64)> {
    match setting.range()? {
        (Bound::Included(min), Bound::Included(max)) => Some((min, max)),
        _ => None,
    }
}
