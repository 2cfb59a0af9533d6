//! Showing and changing one setting or variable, and taking changes back.

use serde_json::Value;

use super::interpreter::Interpreter;
use super::{Answer, Failure, arithmetic, syntax};
use crate::declare::shape::{Form, Shape, part};
use crate::{Origin, SettingInfo, Tier};

const MAX_UNDO: usize = 256;

/// Whole settings and variables, each with a value. For a setting, `None` is no temporary value.
pub(super) type Step = Vec<(String, Option<Value>)>;

impl<S: 'static> Interpreter<S> {
    /// The value, and for a setting what lies behind it.
    pub fn show(&self, state: &mut S, name: &str) -> Answer {
        let line = self.value_line(state, name)?;
        if self.variables.contains_key(name) {
            return Ok(line);
        }
        let ((setting, path), explanation) = (self.setting(name)?, self.config.explain(name)?);
        let mut notes = Vec::new();
        if explanation.origin == Origin::Default {
            notes.push("default".into());
        } else {
            let default = setting.default_value();
            let default = default.as_ref().and_then(|default| part(default, &path));
            notes.extend(default.map(|default| format!("default {default}")));
            notes.push(format!("from {}", explanation.origin));
        }
        notes.extend(
            explanation
                .pending
                .map(|next| format!("after a restart {}", part(&next, &path).unwrap_or(&next))),
        );
        notes.extend(
            setting.missing_feature().map(|feature| format!("no effect without `{feature}`")),
        );
        Ok(format!("{line}  ({})", notes.join(", ")))
    }

    pub fn value_line(&self, state: &mut S, name: &str) -> Answer {
        let value = self.value(state, name)?;
        let shown =
            self.config.setting(name).map_or(value.clone(), |setting| setting.shown(&value));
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
            None => syntax::value(&shape, written)?,
            Some(operator) => {
                let current = self.value(state, name)?;
                let number =
                    current.as_number().ok_or_else(|| format!("`{name}` is not a number"))?;
                let is_integer = matches!(shape.bare(), Form::Number { integer: true, .. });
                arithmetic::apply(number, is_integer, operator, written)?
            }
        };
        self.change(state, name, Some(value))
    }

    pub fn toggle(&mut self, state: &mut S, name: &str) -> Answer {
        let (current, shape) = (self.value(state, name)?, self.shape(name)?);
        let choices = shape.choices();
        let next = choices
            .iter()
            .position(|choice| current == *choice)
            .map_or(0, |at| (at + 1) % choices.len());
        let next = current
            .as_bool()
            .map(|on| Value::from(!on))
            .or(choices.get(next).map(|name| (*name).into()));
        self.change(
            state,
            name,
            Some(next.ok_or_else(|| format!("`{name}` is not a switch or a choice"))?),
        )
    }

    /// Resets one name, or everything tuned in a section. The empty section has the variables too.
    pub fn reset(&mut self, state: &mut S, name: &str) -> Answer {
        if self.variables.contains_key(name) || !self.is_section(name) && !name.is_empty() {
            return self.change(state, name, None);
        }
        let settings =
            self.config.tuned().into_iter().map(|tuned| (tuned.setting.key().to_owned(), None));
        let variables = self
            .variables
            .iter()
            .filter_map(|(name, v)| Some((name.clone(), Some(v.original.clone()?))));
        let within =
            |(key, _): &(String, _)| name.is_empty() || key.starts_with(&format!("{name}."));
        let step: Step = settings.chain(variables).filter(within).collect();
        if step.is_empty() {
            return Ok("nothing is tuned".into());
        }
        let back =
            step.iter().map(|(name, _)| self.present(state, name)).collect::<Result<_, _>>()?;
        let answer = self.restore(state, &step)?;
        self.remember(back);
        Ok(answer)
    }

    pub fn undo(&mut self, state: &mut S) -> Answer {
        let step = self.history.pop_back().ok_or("there is nothing to undo")?;
        self.restore(state, &step)
    }

    pub fn diff(&self, state: &mut S) -> Answer {
        let settings = self.config.tuned().into_iter().map(|tuned| {
            let [before, after] =
                [&tuned.before, &tuned.after].map(|value| tuned.setting.shown(value));
            format!("{} = {after}  (was {before})", tuned.setting.key())
        });
        let variables = self.variables.iter().filter_map(|(name, variable)| {
            let now = variable.place.get(state);
            let before = variable.original.as_ref().filter(|before| **before != now)?;
            Some(format!("{name} = {now}  (was {before}; a variable, which `save` leaves out)"))
        });
        let lines: Vec<_> = settings.chain(variables).collect();
        Ok(if lines.is_empty() { "nothing is tuned".into() } else { lines.join("\n") })
    }

    pub fn setting(&self, name: &str) -> Result<(SettingInfo, Vec<String>), Failure> {
        let address = self.config.address(name).map_err(|error| self.unknown(name, error))?;
        Ok((self.config.info(address.id), address.path))
    }

    fn value(&self, state: &mut S, name: &str) -> Result<Value, Failure> {
        match self.variables.get(name) {
            Some(variable) => Ok(variable.place.get(state)),
            None => self.config.get(name).map_err(|error| self.unknown(name, error)),
        }
    }

    fn shape(&self, name: &str) -> Result<Shape, Failure> {
        let Some(variable) = self.variables.get(name) else {
            let (setting, path) = self.setting(name)?;
            return Ok(setting.shape.at(&path).unwrap_or(&setting.shape).clone());
        };
        Ok(Shape::clone(&variable.shape))
    }

    /// `None` resets.
    fn change(&mut self, state: &mut S, name: &str, value: Option<Value>) -> Answer {
        let back = self.present(state, name)?;
        if let Some(variable) = self.variables.get(name) {
            self.permit(name, variable.is_cheat && value.is_some())?;
            if let Some(value) = value.or(variable.original.clone()) {
                variable
                    .set(state, value)
                    .map_err(|flaw| format!("`{name}`: {}", flaw.message(false)))?;
            }
            self.variables
                .entry(name.into())
                .and_modify(|v| v.original = v.original.take().or(back.1.clone()));
        } else if let Some(value) = value {
            let (setting, _) = self.setting(name)?;
            self.permit(name, setting.is_cheat() && setting.tier() == Tier::ReadWrite)?;
            self.config.set_temporary(name, value)?;
        } else {
            self.config.clear_temporary(name)?;
        }
        self.remember(vec![back]);
        // A map's entry may be gone now.
        self.value_line(state, name).or_else(|_| Ok(format!("{name} is removed")))
    }

    /// What would bring the whole of `name` back to how it is now.
    fn present(&self, state: &mut S, name: &str) -> Result<(String, Option<Value>), Failure> {
        if self.variables.contains_key(name) {
            return Ok((name.into(), Some(self.value(state, name)?)));
        }
        let key = self.setting(name)?.0.key().to_owned();
        let is_tuned = self.config.origin(&key)? == Origin::Temporary;
        Ok((key.clone(), is_tuned.then(|| self.config.get(&key)).transpose()?))
    }

    fn restore(&self, state: &mut S, step: &Step) -> Answer {
        self.config.transaction(|writes| {
            let mut settings = step.iter().filter(|(name, _)| !self.variables.contains_key(name));
            settings.try_for_each(|(key, value)| match value {
                Some(value) => writes.set_temporary(key, value),
                None => writes.clear_temporary(key),
            })
        })?;
        let mut lines = Vec::new();
        for (name, value) in step {
            if let Some((variable, value)) = self.variables.get(name).zip(value.clone()) {
                variable.set(state, value).map_err(|flaw| flaw.message(false))?;
            }
            lines.push(self.value_line(state, name)?);
        }
        Ok(lines.join("\n"))
    }

    fn remember(&mut self, step: Step) {
        self.history.drain(..self.history.len().saturating_sub(MAX_UNDO - 1));
        self.history.push_back(step);
    }
}
