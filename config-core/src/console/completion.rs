//! What a line can go on with.

use super::interpreter::Interpreter;
use super::syntax::{self, Line};
use crate::value::shape::{Form, Shape};
use crate::value::{Value, diff, path};

/// Gives the values that a command's next argument can have, from the arguments before it.
pub(super) type Completer = Box<dyn Fn(&[&str]) -> Vec<String> + Send>;

impl<S: 'static> Interpreter<S> {
    pub fn complete(&self, line: &str) -> Vec<String> {
        let command = syntax::commands(line).pop().unwrap_or_default().trim_start();
        let ends_word = command.ends_with(char::is_whitespace);
        let (typed, mut all) = match syntax::parse(command) {
            Line::Blank if command.is_empty() => ("", self.names_for("", true)),
            Line::Assignment { name, operator: None, value } => (value, self.values_of(name)),
            Line::Words { first, rest: "" } if !ends_word => (first, self.names_for(first, true)),
            Line::Words { first, rest } => {
                let mut before: Vec<_> = rest.split_whitespace().collect();
                let typed = before.pop_if(|_| !ends_word).unwrap_or_default();
                (typed, self.arguments_of(first, &before, typed))
            }
            _ => return Vec::new(),
        };
        let (Some(start), typed) = (line.strip_suffix(typed), typed.to_lowercase()) else {
            return Vec::new();
        };
        let without_quote = |it: &str| it.trim_start_matches('"').to_lowercase();
        all.retain(|it| {
            it.to_lowercase().starts_with(&typed) || without_quote(it).starts_with(&typed)
        });
        let mut seen = foldhash::HashSet::default();
        all.into_iter()
            .filter(|it| seen.insert(it.clone()))
            .map(|it| format!("{start}{it}"))
            .collect()
    }

    /// The keys and variables, and the parts of the value whose key `typed` starts with.
    fn names_for(&self, typed: &str, has_commands: bool) -> Vec<String> {
        let commands = self.usages().map(|(usage, _)| syntax::first_word(usage).0.to_owned());
        let mut names: Vec<_> = commands.filter(|_| has_commands).collect();
        names.extend(self.described().into_iter().map(|(name, _)| name));
        names.sort();
        if let Some((holder, _)) = typed.rsplit_once('.')
            && let Some((shape, value)) = self.part(holder)
        {
            let fixed = shape.child_names().into_iter().map(Into::into);
            let parts = diff::part_names(&value, &value).into_iter().chain(fixed);
            names.extend(parts.map(|name| path::join(holder, &[name])));
        }
        names
    }

    fn values_of(&self, name: &str) -> Vec<String> {
        let variable = self.variables.get(name);
        if let Some(completer) = variable.and_then(|it| it.completer.as_ref()) {
            return completer(&[]).into_iter().map(quoted).collect();
        }
        let shape = variable.map(|it| Shape::clone(&it.shape)).or_else(|| Some(self.part(name)?.0));
        let Some(shape) = shape else { return Vec::new() };
        let spelled = |value: Value| {
            value.as_text().map_or_else(|| value.to_string(), |it| quoted(it.into()))
        };
        match self.config.options_of(name) {
            Some(options) => options.into_iter().map(spelled).collect(),
            None if *shape.bare() == Form::Bool => vec!["true".into(), "false".into()],
            None => shape.choices().into_iter().map(|choice| quoted(choice.into())).collect(),
        }
    }

    fn arguments_of(&self, name: &str, before: &[&str], typed: &str) -> Vec<String> {
        if let Some(command) = self.commands.get(name) {
            let completer =
                command.completer.as_ref().filter(|_| self.permit(name, command.is_cheat).is_ok());
            return completer.map_or(Vec::new(), |it| it(before)).into_iter().map(quoted).collect();
        }
        match self.builtin_usage(name).filter(|_| before.is_empty()) {
            Some(usage) if usage.contains("NAME") || usage.contains("PREFIX") => {
                self.names_for(typed, name == "help")
            }
            Some(_) if name == "cheats" => vec!["on".into(), "off".into()],
            _ => Vec::new(),
        }
    }

    /// The shape and the value of a setting or a part of one. A secret has none, since its keys are of its value.
    fn part(&self, name: &str) -> Option<(Shape, Value)> {
        let (setting, path) =
            self.setting(name).ok().filter(|(setting, _)| !setting.is_secret())?;
        let whole: Value = self.config.get(setting.key()).ok()?;
        Some((
            setting.shape.at(Some(&whole), &path).clone(),
            whole.at(&path).cloned().unwrap_or_default(),
        ))
    }
}

fn quoted(text: String) -> String {
    let is_plain =
        !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "_-.:/".contains(it));
    if is_plain { text } else { serde_json::Value::from(text).to_string() }
}
