//! Showing and changing one setting or variable, and taking changes back.

use super::history::Earlier;
use super::interpreter::Interpreter;
use super::reply::{Answer, Failure};
use super::{arithmetic, syntax};
use crate::stack::read::text;
use crate::value::shape::Shape;
use crate::value::{Path, Value, ValueError, encode};
use crate::{Error, Origin, SettingInfo, Tier, ValueKind};

impl<S: 'static> Interpreter<S> {
    /// The value, and for a setting what lies behind it.
    pub fn show(&self, state: &mut S, name: &str) -> Answer {
        let line = self.value_line(state, name)?;
        // An origin would tell a player of the game's files.
        if self.variables.contains_key(name) || self.is_for_player {
            return Ok(line);
        }
        let ((setting, path), explanation) = (self.setting(name)?, self.config.explain(name)?);
        let mut notes = Vec::new();
        let part_of = |whole: &serde_json::Value| encode(whole).ok()?.at(&path).cloned();
        match self.config.origin(name)? {
            Origin::Default => notes.push("default".into()),
            origin => {
                let default = setting.default_value().and_then(|default| part_of(&default));
                notes.extend(default.map(|default| format!("default {default}")));
                notes.push(format!("from {origin}"));
            }
        }
        notes.extend(explanation.is_custom.then(|| "now custom".into()));
        if let Some(next) = explanation.pending {
            notes.push(format!(
                "after a restart {}",
                part_of(&next).map_or(next, |part| part.to_json())
            ));
        }
        notes.extend(
            setting.missing_feature().map(|feature| format!("no effect without `{feature}`")),
        );
        Ok(format!("{line}  ({})", notes.join(", ")))
    }

    pub fn value_line(&self, state: &mut S, name: &str) -> Answer {
        let value = self.value(state, name)?;
        let shown =
            self.config.setting(name).map_or(value.to_json(), |setting| setting.shown(&value));
        Ok(format!("{name} = {shown}"))
    }

    pub fn assign(
        &mut self,
        state: &mut S,
        name: &str,
        operator: Option<char>,
        written: &str,
    ) -> Answer {
        let shape = self.shape(name)?;
        let value = match operator {
            None if self.variables.contains_key(name) => {
                syntax::value(written, |it| text::parse(&shape, it))?
            }
            None => {
                let (setting, path) = self.setting(name)?;
                let current = self.config.get(setting.key())?;
                syntax::value(written, |it| text::parse_part(&setting, Some(&current), &path, it))?
            }
            Some(operator) => {
                let Value::Number(current) = self.value(state, name)? else {
                    return Err(format!("`{name}` is not a number").into());
                };
                let is_integer = shape.kind() == ValueKind::Integer;
                Value::Number(arithmetic::apply(current, is_integer, operator, written)?)
            }
        };
        self.change(state, name, Some(value))
    }

    pub fn toggle(&mut self, state: &mut S, name: &str) -> Answer {
        let (current, shape) = (self.value(state, name)?, self.shape(name)?);
        let choices = shape.choices();
        let next = match current {
            Value::Bool(is_on) => Value::Bool(!is_on),
            _ if choices.is_empty() => {
                return Err(format!("`{name}` is not a switch or a choice").into());
            }
            _ => {
                let position = choices.iter().position(|choice| current.as_text() == Some(choice));
                choices[position.map_or(0, |at| (at + 1) % choices.len())].into()
            }
        };
        self.change(state, name, Some(next))
    }

    /// Resets one name, or everything tuned in a section. The empty section has the variables too.
    pub fn reset(&mut self, state: &mut S, name: &str) -> Answer {
        if self.variables.contains_key(name)
            || self.is_for_player
            || !self.is_section(name) && !name.is_empty()
        {
            return self.change(state, name, None);
        }
        let settings = self.unsaved.settings().into_iter().map(|tuned| Earlier::Setting {
            key: tuned.setting().key().to_owned(),
            changes: tuned.without_changes(),
        });
        let variables = self.variables.iter().filter_map(|(name, variable)| {
            Some(Earlier::Variable { name: name.clone(), value: variable.original.clone()? })
        });
        let is_within = |earlier: &Earlier| crate::registry::is_within(earlier.name(), name);
        let untuned: Vec<_> = settings.chain(variables).filter(is_within).collect();
        if untuned.is_empty() {
            return Ok("nothing is tuned".into());
        }
        let way_back = untuned.iter().map(|earlier| self.present(state, earlier.name()));
        let way_back = way_back.collect::<Result<_, _>>()?;
        let answer = self.restore(state, &untuned)?;
        self.history.push(way_back);
        Ok(answer)
    }

    /// A step that is refused stays, to be undone once cheats are on.
    pub fn undo(&mut self, state: &mut S) -> Answer {
        let step = self.history.last().ok_or("there is nothing to undo")?;
        for earlier in step {
            self.permit(earlier.name(), self.brings_back_a_cheat(earlier))?;
        }
        let answer = self.restore(state, step);
        self.history.pop();
        answer
    }

    pub fn diff(&self, state: &mut S) -> Answer {
        let settings = self.unsaved.settings().into_iter().map(|tuned| {
            let [before, after] =
                [tuned.before(), tuned.tuned()].map(|value| tuned.setting().shown(&value));
            format!("{} = {after}  (was {before})", tuned.setting().key())
        });
        let variables = self.variables.iter().filter_map(|(name, variable)| {
            let now = variable.place.get(state);
            let before = variable.original.as_ref().filter(|before| **before != now)?;
            Some(format!("{name} = {now}  (was {before}; a variable, which `save` leaves out)"))
        });
        let lines: Vec<_> = settings.chain(variables).collect();
        Ok(if lines.is_empty() { "nothing is tuned".into() } else { lines.join("\n") })
    }

    pub fn setting(&self, name: &str) -> Result<(SettingInfo, Path), Failure> {
        let address = self.config.address(name).map_err(|error| self.unknown(name, error))?;
        let unknown =
            || self.unknown(name, Error::unknown_key(name, ValueError::unknown_key(None)));
        let setting = Some(self.config.setting(name)?).filter(|setting| self.knows(setting));
        Ok((setting.ok_or_else(unknown)?, address.path))
    }

    fn value(&self, state: &mut S, name: &str) -> Result<Value, Failure> {
        match self.variables.get(name) {
            Some(variable) => Ok(variable.place.get(state)),
            None => self.setting(name).and_then(|_| Ok(self.config.get(name)?)),
        }
    }

    fn shape(&self, name: &str) -> Result<Shape, Failure> {
        let Some(variable) = self.variables.get(name) else {
            let (setting, path) = self.setting(name)?;
            return Ok(setting.shape.at(Some(&self.config.get(setting.key())?), &path).clone());
        };
        Ok(Shape::clone(&variable.shape))
    }

    /// `None` resets.
    fn change(&mut self, state: &mut S, name: &str, value: Option<Value>) -> Answer {
        if self.is_for_player && !self.variables.contains_key(name) {
            return self.change_for_player(state, name, value);
        }
        let way_back = self.present(state, name)?;
        if let Some(variable) = self.variables.get(name) {
            self.permit(name, variable.is_cheat && value.is_some())?;
            let before = variable.place.get(state);
            if let Some(value) = value.or(variable.original.clone()) {
                variable
                    .set(state, value)
                    .map_err(|error| format!("`{name}`: {}", error.message()))?;
            }
            self.variables.entry(name.into()).and_modify(|variable| {
                variable.original.get_or_insert(before);
            });
        } else if let Some(value) = value {
            let (setting, _) = self.setting(name)?;
            self.permit(name, setting.is_cheat() && setting.tier() == Tier::ReadWrite)?;
            self.unsaved.set(name, value)?;
        } else {
            self.unsaved.clear(name)?;
        }
        self.history.push(vec![way_back]);
        // A map's entry may be gone now.
        self.value_line(state, name).or_else(|_| Ok(format!("{name} is removed")))
    }

    /// What would bring the whole of `name` back to how it is now.
    fn present(&self, state: &mut S, name: &str) -> Result<Earlier, Failure> {
        if self.variables.contains_key(name) {
            return Ok(Earlier::Variable { name: name.into(), value: self.value(state, name)? });
        }
        let key = self.setting(name)?.0.key().to_owned();
        Ok(Earlier::Setting { changes: self.unsaved.state(&key)?, key })
    }

    /// Going back to what the game itself had is no cheat.
    fn brings_back_a_cheat(&self, earlier: &Earlier) -> bool {
        match earlier {
            Earlier::Setting { key, changes } => {
                changes.has_changes()
                    && self.config.setting(key).is_ok_and(|setting| setting.is_cheat())
            }
            Earlier::Variable { name, value } => self
                .variables
                .get(name)
                .is_some_and(|v| v.is_cheat && v.original.as_ref() != Some(value)),
        }
    }

    fn restore(&self, state: &mut S, step: &[Earlier]) -> Answer {
        self.unsaved.restore(step.iter().filter_map(|earlier| match earlier {
            Earlier::Setting { changes, .. } => Some(changes),
            Earlier::Variable { .. } => None,
        }))?;
        let mut lines = Vec::new();
        for earlier in step {
            if let Earlier::Variable { name, value } = earlier
                && let Some(variable) = self.variables.get(name)
            {
                variable.set(state, value.clone()).map_err(|error| error.message())?;
            }
            lines.push(self.value_line(state, earlier.name())?);
        }
        Ok(lines.join("\n"))
    }
}
