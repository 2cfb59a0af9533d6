//! What is different in a console for players: which settings it knows, and how it changes them.

use super::interpreter::Interpreter;
use super::reply::{Answer, Failure};
use crate::value::Value;
use crate::{SettingInfo, Tier};

/// The built-in commands that it has. None touches a file, or tells of one.
pub(super) const COMMANDS: [(&str, &str); 5] = [
    ("help [NAME]", "Lists the commands, or describes one name."),
    ("list [PREFIX]", "Lists settings and variables with their values."),
    ("find TEXT...", "Searches names and descriptions."),
    ("toggle NAME", "Flips a switch, or takes the next choice."),
    ("reset NAME", "Takes a setting back to its default."),
];

impl<S: 'static> Interpreter<S> {
    /// To a player, a hidden or secret setting does not exist.
    pub fn knows(&self, setting: &SettingInfo) -> bool {
        !self.is_for_player || !setting.is_hidden() && !setting.is_secret()
    }

    /// Changes the setting `name`, or with `None` resets it.
    pub fn change_for_player(&mut self, state: &mut S, name: &str, value: Option<Value>) -> Answer {
        let (setting, _) = self.setting(name)?;
        if setting.is_cheat() {
            self.permit(name, true)?;
            value
                .map_or_else(|| self.unsaved.clear(name), |value| self.unsaved.set(name, value))?;
        } else {
            self.choose(&setting, name, value)?;
        }
        let line = self.value_line(state, name).unwrap_or_else(|_| format!("{name} is removed"));
        Ok(if setting.tier() == Tier::ReadOnly {
            format!("{name} changes after a restart")
        } else {
            line
        })
    }

    fn choose(
        &self,
        setting: &SettingInfo,
        name: &str,
        value: Option<Value>,
    ) -> Result<(), Failure> {
        if !setting.is_persistent() {
            return Err(format!("`{name}` is no option that a player can change").into());
        }
        let mut edit = self.config.edit();
        match value {
            Some(value) => edit.set(name, value)?,
            None => edit.reset(name)?,
        }
        // A preset may bring such a change along.
        if setting.needs_confirmation() || edit.needs_confirmation() {
            return Err(
                format!("`{name}` must be tried out first: change it in the options").into()
            );
        }
        Ok(edit.apply()?)
    }
}
