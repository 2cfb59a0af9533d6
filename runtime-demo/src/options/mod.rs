//! The options screen. It knows the settings only as the rows of a [`Menu`], and changes them
//! through one [`Edit`].

mod changes;
mod keys;
mod lines;

use std::time::Duration;

use config_core::menu::{Control, Lock, Menu, Row};
use config_core::{Config, Edit, Error, Trial};
use winit::keyboard::KeyCode;

use crate::input::key_name;
use crate::view::Screen;
use lines::Item;

/// How long the player has to confirm a change of the display.
const TIME_TO_CONFIRM: Duration = Duration::from_secs(15);

/// The screen, while it is open. Dropping it cancels what was not applied.
pub struct Options {
    menu: Menu,
    edit: Edit,
    items: Vec<Item>,
    selected: usize,
    mode: Mode,
    /// With the time that it has left.
    trial: Option<(Trial, Duration)>,
    refusal: Option<String>,
}

/// What the next key is for.
enum Mode {
    Browsing,
    /// Text for the selected row.
    Typing,
    /// It is to be bound.
    Listening,
    /// The key that was pressed is another action's, and the player is asked whether to swap.
    Clash {
        key: String,
        rival: String,
    },
}

impl Options {
    /// With the first row selected.
    pub fn new(config: &Config) -> Result<Self, Error> {
        let (mut menu, edit) = (Menu::new(), config.edit());
        let items = Item::all(menu.rows(&edit));
        Ok(Self {
            menu,
            edit,
            items,
            selected: 0,
            mode: Mode::Browsing,
            trial: None,
            refusal: None,
        })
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
        let is_editing = matches!(self.mode, Mode::Typing | Mode::Listening);
        lines[self.selected].value.extend(is_editing.then_some('_'));
        let keys = match (&self.mode, item) {
            (Mode::Typing, _) => "Type, then press Enter",
            (Mode::Listening, Item::Keys(_)) => {
                "Press a key to add it, or to remove it   Esc: cancel"
            }
            (Mode::Listening, _) => "Press a key   Esc: cancel",
            (Mode::Clash { .. }, _) => "Enter: swap   Esc: cancel",
            (_, Item::Setting(row)) if row.is_optional || row.parent.is_some() => {
                "Arrows, Enter: change   Del: reset   X: remove   PgUp: move   Esc: apply"
            }
            _ => "Arrows, Enter: change   Del: reset   R: reset section   Esc: apply",
        };
        let remark = match &self.mode {
            Mode::Clash { key, rival } => format!("{key} is used for {rival}. Swap the two?"),
            _ => self.refusal.clone().unwrap_or_else(|| item.remark()),
        };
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
        let (count, item) = (self.items.len(), self.items[self.selected].clone());
        let row = item.row();
        match (std::mem::replace(&mut self.mode, Mode::Browsing), key, &item) {
            (Mode::Browsing, Escape, _) => return self.apply().map(|()| self.trial.is_some()),
            // Tab opens a screen, and cannot be bound.
            (_, Escape, _) | (Mode::Listening, Tab, _) => {}
            (Mode::Listening, ..) => self.listen(&item, key_name(key))?,
            (Mode::Clash { key, .. }, Enter, _) => self.bind(&item, &key)?,
            (clash @ Mode::Clash { .. }, ..) => self.mode = clash,
            (Mode::Typing, _, Item::Setting(row)) => self.type_into(row, key, text)?,
            (_, Enter | Space, Item::Apply) => self.apply()?,
            (_, Enter | Space, Item::Cancel) => return Ok(false),
            (_, ArrowUp, _) => self.selected = (self.selected + count - 1) % count,
            (_, ArrowDown, _) => self.selected = (self.selected + 1) % count,
            (_, Delete | Backspace, _) if let Some(row) = row => self.edit.reset(&row.key)?,
            (_, KeyR, _) if let Some(row) = row => self.reset_group(&row.group)?,
            _ if row.is_some_and(|row| row.lock.is_some()) => {}
            (_, ArrowRight | Enter | Space, Item::Keys(_)) => self.mode = Mode::Listening,
            (_, _, Item::Setting(row)) => self.change(row, key)?,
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

    fn change(&mut self, row: &Row, key: KeyCode) -> Result<(), Error> {
        use KeyCode::*;
        let rows = self.menu.rows(&self.edit);
        let turned = |way| changes::turned(row, way).map(|value| (row.key.clone(), value));
        let change = match key {
            KeyX => changes::removal(rows, row),
            PageUp => changes::raising(rows, row),
            ArrowLeft if !row.is_binding => turned(-1),
            ArrowRight | Enter | Space => {
                if row.is_binding {
                    self.mode = Mode::Listening;
                } else if row.control == Control::Text {
                    self.mode = Mode::Typing;
                }
                turned(1).filter(|_| !row.is_binding)
            }
            _ => None,
        };
        change.map_or(Ok(()), |(key, value)| self.edit.set(&key, value))
    }

    /// Binds the key that was pressed, or first asks if another action has it.
    fn listen(&mut self, item: &Item, key: String) -> Result<(), Error> {
        let rival = match item {
            Item::Keys(keys) => keys.rival(&key).map(|action| format!("{action:?}")),
            Item::Setting(row) => self.menu.clash(&self.edit, &row.key, &key).map(lines::label),
            _ => None,
        };
        let Some(rival) = rival else { return self.bind(item, &key) };
        self.mode = Mode::Clash { key, rival };
        Ok(())
    }

    fn bind(&mut self, item: &Item, key: &str) -> Result<(), Error> {
        match item {
            Item::Keys(keys) => keys.bind(&mut self.edit, key),
            Item::Setting(row) => self.menu.bind(&mut self.edit, &row.key, key),
            _ => Ok(()),
        }
    }

    fn type_into(&mut self, row: &Row, key: KeyCode, typed: &str) -> Result<(), Error> {
        let mut text = row.value.as_str().unwrap_or_default().to_owned();
        self.mode = Mode::Typing;
        match key {
            KeyCode::Enter => self.mode = Mode::Browsing,
            KeyCode::Backspace => drop(text.pop()),
            _ => text.extend(typed.chars().filter(|letter| !letter.is_control())),
        }
        if row.value == text { Ok(()) } else { self.edit.set(&row.key, text) }
    }
}
