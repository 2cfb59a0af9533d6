//! Runs the commands that every console has.

use super::commands::Arguments;
use super::interpreter::{Interpreter, Session};
use super::reply::{Answer, Failure};
use super::syntax;
use crate::config::Save;
use crate::files::SettingsFile;
use crate::value::bounds::Bounds;
use crate::value::shorten;

const FORMS: [(&str, &str); 2] =
    [("NAME", "Shows a setting or variable."), ("NAME = VALUE", "Changes it. Also += -= *= /=")];

impl<S: 'static> Interpreter<S> {
    pub fn builtin(
        &mut self,
        state: &mut S,
        session: &mut Session,
        name: &str,
        arguments: &Arguments,
    ) -> Answer {
        match (name, arguments.text(0)) {
            ("help", "") => Ok(table(FORMS.into_iter().chain(self.usages()))),
            ("help" | "explain", name) => self.explain(state, name),
            ("list", prefix) => self.list(state, prefix),
            ("find", text) => self.find(text),
            ("toggle", name) => self.toggle(state, name),
            ("reset", name) => self.reset(state, name),
            ("undo", _) => self.undo(state),
            ("diff", _) => self.diff(state),
            ("save", file) => self.save(file),
            ("watch", name) => self.watch(state, session, name),
            ("unwatch", _) => {
                session.watched.clear();
                Ok("watching nothing".into())
            }
            ("exec", file) => self.exec(state, session, file),
            ("cheats", word @ ("on" | "off" | "")) => {
                self.cheats = word == "on" || word.is_empty() && self.cheats;
                Ok(format!("cheats are {}", if self.cheats { "on" } else { "off" }))
            }
            ("cheats", _) => Err("usage: cheats [on|off]".into()),
            _ => {
                session.has_quit = true;
                Ok("bye".into())
            }
        }
    }

    pub fn list(&self, state: &mut S, prefix: &str) -> Answer {
        let names = self.described().into_iter().filter(|(name, _)| name.starts_with(prefix));
        let lines = names.map(|(name, _)| Ok(shorten(&self.value_line(state, &name)?, 120)));
        let lines = lines.collect::<Result<Vec<_>, Failure>>()?;
        Ok(if lines.is_empty() { "no name starts like that".into() } else { lines.join("\n") })
    }

    pub fn usages(&self) -> impl Iterator<Item = (&str, &str)> {
        self.builtins
            .iter()
            .copied()
            .chain(self.commands.values().map(|command| (&*command.usage, &*command.help)))
    }

    /// The visible settings and the variables, with their docs.
    pub fn described(&self) -> Vec<(String, String)> {
        let settings = self
            .config
            .settings()
            .into_iter()
            .filter(|setting| self.knows(setting))
            .map(|setting| (setting.key().to_owned(), setting.doc()));
        settings
            .chain(
                self.variables.iter().map(|(name, variable)| (name.clone(), variable.help.clone())),
            )
            .collect()
    }

    fn explain(&self, state: &mut S, name: &str) -> Answer {
        if let Some(command) = self.usages().find(|(usage, _)| syntax::first_word(usage).0 == name)
        {
            return Ok(table([command].into_iter()));
        }
        let line = self.value_line(state, name)?;
        match self.variables.get(name) {
            Some(v) => Ok(format!(
                "{line}\n  {}\n  a variable of the game: {}",
                v.help,
                v.shape.expected(&Bounds::NONE)
            )),
            None if self.is_for_player => {
                let (setting, _) = self.setting(name)?;
                Ok(format!(
                    "{line}\n  {}\n  {}",
                    setting.doc(),
                    setting.shape.expected(setting.bounds())
                ))
            }
            None => Ok(self.config.explain(name)?.to_string()),
        }
    }

    fn find(&self, text: &str) -> Answer {
        let (described, text) = (self.described(), text.trim_matches(['"', '\'']).to_lowercase());
        let all = described.iter().map(|(name, doc)| (&**name, &**doc)).chain(self.usages());
        let found =
            table(all.filter(|(name, doc)| format!("{name} {doc}").to_lowercase().contains(&text)));
        Ok(if found.is_empty() { "nothing matches".into() } else { found })
    }

    fn watch(&mut self, state: &mut S, session: &mut Session, name: &str) -> Answer {
        let mut name = name.to_owned();
        if let Some(variable) = self.variables.get_mut(&name) {
            if self.watched_variables.insert(name.clone()) {
                variable.place.has_changed(state);
            }
        } else if !name.is_empty() && !self.is_section(&name) {
            name = self.setting(&name)?.0.key().into();
        }
        self.changes.get_or_insert_with(|| self.config.changes());
        let answer = format!("watching {}", if name.is_empty() { "every setting" } else { &name });
        session.watched.insert(name);
        Ok(answer)
    }

    fn save(&mut self, path: &str) -> Answer {
        let named = SettingsFile::new(path.as_ref(), true);
        let file = if path.is_empty() { self.config.last_file() } else { Some(&named) };
        let file = file.ok_or("this game loaded no settings file, so name one: `save FILE`")?;
        let save = Save::plan(&self.unsaved, file)?;
        if save.settings.is_empty() {
            return Ok("no setting is tuned, so nothing was saved".into());
        }
        let keys: Vec<_> = save.settings.iter().map(|tuned| tuned.setting().key()).collect();
        let warnings =
            save.write(&self.unsaved)?.into_iter().map(|warning| format!("\nwarning: {warning}"));
        // An undo would no longer lead back to the earlier value.
        self.history.clear();
        Ok(format!("saved to {}: {}{}", file.name, keys.join(", "), warnings.collect::<String>()))
    }
}

fn table<'a>(rows: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let rows: Vec<_> = rows.collect();
    let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    let line =
        |(name, doc): &(&str, &str)| format!("{name:width$}  {}", doc.lines().next().unwrap_or(""));
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
