//! The options screen. It knows the settings only as the rows of a [`Menu`], and changes them
//! through one [`Edit`].

mod lines;

use std::ops::Bound;
use std::time::Duration;

use config_core::menu::{Control, Lock, Menu, Row};
use config_core::{Config, Edit, Error, Trial};
use serde_json::{Value, json};
use winit::keyboard::KeyCode;

use crate::input::{Action, key_name};
use crate::view::Screen;
use lines::Item;

/// How long the player has to confirm a change of the display.
const TIME_TO_CONFIRM: Duration = Duration::from_secs(15);
/// The range of a number without a `step` is crossed in this many presses.
const NOTCHES: f64 = 20.0;

/// The screen, while it is open. Dropping it cancels what was not applied.
pub struct Options {
    menu: Menu,
    edit: Edit,
    items: Vec<Item>,
    selected: usize,
    /// Whether the next keys are the selected item's: as text, or to be bound.
    is_editing: bool,
    /// With the time that it has left.
    trial: Option<(Trial, Duration)>,
    refusal: Option<String>,
}

impl Options {
    /// With the first row selected.
    pub fn new(config: &Config) -> Result<Self, Error> {
        let (mut menu, edit) = (Menu::new(), config.edit());
        let items = Item::all(menu.rows(&edit));
        Ok(Self { menu, edit, items, selected: 0, is_editing: false, trial: None, refusal: None })
    }

    /// Takes a key and the text that it typed, and says if the screen stays open.
    pub fn press(&mut self, key: KeyCode, text: &str) -> bool {
        let outcome = self.obey(key, text);
        self.refusal = outcome.as_ref().err().map(Error::to_string);
        self.tick(Duration::ZERO);
        outcome.unwrap_or(true)
    }

    /// Counts a trial down, and follows other writers, such as the console.
    pub fn tick(&mut self, elapsed: Duration) {
        let ticked = |(mut trial, _): (Trial, _)| trial.tick(elapsed).map(|left| (trial, left));
        self.trial = self.trial.take().and_then(ticked);
        self.items = Item::all(self.menu.rows(&self.edit));
        self.selected = self.selected.min(self.items.len() - 1);
    }

    /// What to draw.
    pub fn screen(&self) -> Screen {
        if let Some((_, left)) = &self.trial {
            return lines::countdown(*left);
        }
        let item = &self.items[self.selected];
        let mut lines: Vec<_> = self.items.iter().map(Item::line).collect();
        lines[self.selected].value.extend(self.is_editing.then_some('_'));
        let keys = match (item, self.is_editing) {
            (Item::Keys(..), true) => "Press a key to add it, or to remove it",
            (_, true) => "Type, then press Enter",
            _ => "Arrows, Enter: change   Del: reset   R: reset section   Esc: apply",
        };
        let remark = self.refusal.clone().unwrap_or_else(|| item.remark());
        Screen { title: "Options", lines, selected: self.selected, remark, keys }
    }

    /// Says if the screen stays open.
    fn obey(&mut self, key: KeyCode, text: &str) -> Result<bool, Error> {
        use KeyCode::*;
        if self.trial.is_some() {
            // Taking the trial out drops it, which reverts it unless it is confirmed.
            let answered = self.trial.take_if(|_| matches!(key, Enter | Escape));
            answered.filter(|_| key == Enter).map_or(Ok(()), |(trial, _)| trial.confirm())?;
            return Ok(true);
        }
        let count = self.items.len();
        match (key, self.items[self.selected].clone()) {
            (Escape, _) if self.is_editing => self.is_editing = false,
            (_, Item::Keys(map, action)) if self.is_editing => self.bind(&map, action, key)?,
            (_, Item::Setting(row)) if self.is_editing => self.type_into(&row, key, text)?,
            (Escape, _) => return self.apply().map(|()| self.trial.is_some()),
            (Enter | Space, Item::Apply) => self.apply()?,
            (Enter | Space, Item::Cancel) => return Ok(false),
            (ArrowUp, _) => self.selected = (self.selected + count - 1) % count,
            (ArrowDown, _) => self.selected = (self.selected + 1) % count,
            (Delete | Backspace, Item::Setting(row) | Item::Keys(row, _)) => {
                self.edit.reset(&row.key)?;
            }
            (KeyR, Item::Setting(row) | Item::Keys(row, _)) => self.reset_group(&row.group)?,
            (ArrowLeft, Item::Setting(row)) => self.turn(&row, -1)?,
            (ArrowRight | Enter | Space, Item::Setting(row)) => self.turn(&row, 1)?,
            (ArrowRight | Enter | Space, Item::Keys(..)) => self.is_editing = true,
            _ => {}
        }
        // A change of the display may leave the player blind, so it shows only with a countdown.
        if self.trial.is_none() && !self.edit.needs_confirmation() {
            self.edit.preview()?;
        }
        Ok(true)
    }

    fn apply(&mut self) -> Result<(), Error> {
        if self.edit.needs_confirmation() {
            self.trial = Some((self.edit.try_for(TIME_TO_CONFIRM)?, TIME_TO_CONFIRM));
            return Ok(());
        }
        self.edit.apply()
    }

    /// Of the rows on the screen, and not of what a designer has tuned in the same module.
    fn reset_group(&mut self, group: &str) -> Result<(), Error> {
        let rows = self.menu.rows(&self.edit).iter();
        let mut rows = rows.filter(|row| row.group == group && row.path.is_empty());
        rows.try_for_each(|row| match row.lock {
            Some(Lock::Forced(_) | Lock::Fixed) => Ok(()),
            _ => self.edit.reset(&row.key),
        })
    }

    fn turn(&mut self, row: &Row, way: i8) -> Result<(), Error> {
        let next = match &row.control {
            _ if row.lock.is_some() => return Ok(()),
            Control::Switch => json!(row.value != true),
            Control::Number {
                min: Bound::Included(min), max: Bound::Included(max), step, ..
            } => {
                let notch = step.unwrap_or((max - min) / NOTCHES) * f64::from(way);
                let moved = (row.value.as_f64().unwrap_or(*min) + notch).clamp(*min, *max);
                json!((moved * 1e4).round() / 1e4)
            }
            Control::Choice { names: choices, .. } => {
                let now = choices.iter().position(|choice| row.value == *choice).unwrap_or(0);
                let next = (now + choices.len()).wrapping_add_signed(way.into());
                json!(choices[next % choices.len()])
            }
            control => {
                self.is_editing = *control == Control::Text;
                return Ok(());
            }
        };
        self.edit.set(&row.key, next)
    }

    /// Binds `key`, or takes it away if it has this action already. Tab opens a screen.
    fn bind(&mut self, map: &Row, action: Action, key: KeyCode) -> Result<(), Error> {
        self.is_editing = false;
        if key == KeyCode::Tab {
            return Ok(());
        }
        let (name, action) = (key_name(key), json!(action));
        let next = if map.value[&name] == action { Value::Null } else { action };
        self.edit.set(&map.entry_key(&name), next)
    }

    fn type_into(&mut self, row: &Row, key: KeyCode, typed: &str) -> Result<(), Error> {
        let mut text = row.value.as_str().unwrap_or_default().to_owned();
        match key {
            KeyCode::Enter => self.is_editing = false,
            KeyCode::Backspace => drop(text.pop()),
            _ => text.extend(typed.chars().filter(|letter| !letter.is_control())),
        }
        if row.value == text { Ok(()) } else { self.edit.set(&row.key, text) }
    }
}
