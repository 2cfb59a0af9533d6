//! The game's key bindings. They are stored by key, and players think of an action's keys, so they are listed by action.

use config_core::menu::Row;
use config_core::{Edit, Error};
use serde_json::{Value, json};

use crate::input::Action;

/// The keys of one action.
#[derive(Clone)]
pub(super) struct Keys {
    pub map: Row,
    pub action: Action,
}

impl Keys {
    pub const SETTING: &str = "input.bindings";

    pub fn of_each_action(map: &Row) -> [Self; 3] {
        [Action::Left, Action::Right, Action::Jump].map(|action| Self { map: map.clone(), action })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let entries = self.map.value.as_object().into_iter().flatten();
        entries.filter(|(_, bound)| **bound == json!(self.action)).map(|(name, _)| name.as_str())
    }

    /// The other action that has the key `name`.
    pub fn rival(&self, name: &str) -> Option<Action> {
        serde_json::from_value(self.map.value[name].clone()).ok().filter(|it| *it != self.action)
    }

    /// Adds the key `name`, or takes it away if this action has it already. A rival gets this action's first key for it.
    pub fn bind(&self, edit: &mut Edit, name: &str) -> Result<(), Error> {
        let action = json!(self.action);
        let next = if self.map.value[name] == action { Value::Null } else { action };
        edit.set(&self.map.entry_key(name), next)?;
        match self.rival(name).zip(self.names().next()) {
            Some((rival, given)) => edit.set(&self.map.entry_key(given), rival),
            None => Ok(()),
        }
    }
}
