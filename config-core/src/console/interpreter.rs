//! Runs a line. It knows nothing of sockets.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::commands::{Arguments, BUILTINS, Command};
use super::history::History;
use super::reply::{Answer, Failure, Reply};
use super::syntax::{self, Line, MAX_LINE, TOO_LONG};
use super::variables::Variable;
use crate::config::Overlay;
use crate::format::{decode, read_file};
use crate::registry::is_within;
use crate::value::shorten;
use crate::value::suggest::{did_you_mean, nearest};
use crate::{Changes, Config, Error};

const MAX_EXEC_DEPTH: usize = 8;
const MAX_EXEC_LINES: usize = 2000;
const MAX_EXEC_BYTES: u64 = 1 << 20;
const MAX_NOTICES: usize = 256;

pub(super) struct Interpreter<S> {
    pub config: Config,
    /// The settings that were tuned here.
    pub unsaved: Overlay,
    pub variables: BTreeMap<String, Variable<S>>,
    pub commands: BTreeMap<String, Command<S>>,
    /// The usage and help of each that has not been removed.
    pub builtins: Vec<(&'static str, &'static str)>,
    pub is_for_player: bool,
    pub cheats: bool,
    pub history: History,
    /// From the first `watch` on.
    pub changes: Option<Changes>,
    pub watched_variables: BTreeSet<String>,
}

/// What belongs to one client. The rest is shared, as the game is.
#[derive(Default)]
pub(super) struct Session {
    /// Variables, keys and sections. The empty one stands for every visible setting.
    pub watched: BTreeSet<String>,
    pub notices: VecDeque<String>,
    pub has_quit: bool,
    exec_depth: usize,
    exec_lines: usize,
}

/// A developer's changes stay in force. A player's cheats end with the console, since nothing could forbid them then.
impl<S> Drop for Interpreter<S> {
    fn drop(&mut self) {
        if self.is_for_player {
            self.unsaved.release();
        }
    }
}

impl<S: 'static> Interpreter<S> {
    pub fn new(config: Config) -> Self {
        let (variables, commands, history, watched_variables) = Default::default();
        Self {
            unsaved: Overlay::new(&config),
            config,
            variables,
            commands,
            builtins: BUILTINS.into(),
            is_for_player: false,
            cheats: false,
            history,
            changes: None,
            watched_variables,
        }
    }

    pub fn check_name(&self, name: &str) -> Result<(), Error> {
        let is_word = name.ends_with(|c: char| c.is_alphanumeric() || c == '_')
            && name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        if !is_word
            || self.own_names().any(|taken| taken == name)
            || self.config.address(name).is_ok()
        {
            return Err(Error::Declaration(format!(
                "the console cannot take the name `{name}`: use one word that is free"
            )));
        }
        Ok(())
    }

    pub fn run(&mut self, state: &mut S, session: &mut Session, line: &str) -> Reply {
        (session.exec_depth, session.exec_lines) = (0, 0);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.line(state, session, line)));
        Reply::new(outcome.unwrap_or_else(|panic| {
            let message = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            Err(format!("the command panicked: {}", message.unwrap_or("no message")).into())
        }))
    }

    /// Tells each session of the changes that it watches.
    pub fn notify<'a>(&mut self, state: &mut S, sessions: impl Iterator<Item = &'a mut Session>) {
        let Some(changes) = &mut self.changes else { return };
        let settings = changes.take(MAX_NOTICES).map(|change| {
            let is_listed =
                self.config.setting(&change.key).is_ok_and(|setting| !setting.is_hidden());
            (change.key, change.value, is_listed)
        });
        let variables =
            self.variables.iter_mut().filter(|(name, _)| self.watched_variables.contains(*name));
        let variables = variables.filter_map(|(name, Variable { place, .. })| {
            place.has_changed(state).then(|| (name.clone(), place.get(state).to_json(), false))
        });
        let news: Vec<_> = settings.chain(variables).collect();
        for session in sessions {
            for (name, value, is_listed) in &news {
                let covers = |watched: &String| {
                    watched == name
                        || *is_listed && (watched.is_empty() || is_within(name, watched))
                };
                if session.watched.iter().any(covers) {
                    session.notices.drain(..session.notices.len().saturating_sub(MAX_NOTICES - 1));
                    session.notices.push_back(format!("changed: {name} = {value}"));
                }
            }
        }
    }

    /// Runs a file's lines, up to the first that fails.
    pub fn exec(&mut self, state: &mut S, session: &mut Session, path: &str) -> Answer {
        if session.exec_depth == MAX_EXEC_DEPTH {
            return Err(
                format!("`exec` is nested deeper than the limit of {MAX_EXEC_DEPTH}").into()
            );
        }
        let unreadable = |why: std::io::Error| format!("cannot read {path}: {why}");
        let file = std::fs::metadata(path).map_err(unreadable)?;
        if !file.is_file() || file.len() > MAX_EXEC_BYTES {
            return Err(format!("{path} is not a plain file of at most 1 MiB").into());
        }
        let text = decode(&read_file(path.as_ref()).map_err(unreadable)?)
            .map_err(|why| why.to_string())?;
        session.exec_depth += 1;
        let mut answers = Vec::new();
        for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
            session.exec_lines += 1;
            let answer = match session.exec_lines {
                ..=MAX_EXEC_LINES => self.line(state, session, line),
                _ => Err(format!("one `exec` runs at most {MAX_EXEC_LINES} lines").into()),
            };
            answers.push(answer.map_err(|error| format!("{path}:{number}: {error}"))?);
            if session.has_quit {
                break;
            }
        }
        session.exec_depth -= 1;
        answers.retain(|answer| !answer.is_empty());
        Ok(answers.join("\n"))
    }

    pub fn permit(&self, name: &str, is_cheat: bool) -> Result<(), Failure> {
        if is_cheat && !self.cheats {
            let advice = self
                .builtin_usage("cheats")
                .map_or(", and cheats are off", |_| ": type `cheats on` first");
            Err(format!("`{name}` is a cheat{advice}").into())
        } else {
            Ok(())
        }
    }

    pub fn is_section(&self, name: &str) -> bool {
        let is_inside = |(key, _): &(String, _)| key != name && is_within(key, name);
        if self.is_for_player {
            return self.described().iter().any(is_inside);
        }
        self.config.registry().names_in(name).next().is_some()
    }

    pub fn builtin_usage(&self, name: &str) -> Option<&'static str> {
        self.builtins
            .iter()
            .map(|(usage, _)| *usage)
            .find(|usage| syntax::first_word(usage).0 == name)
    }

    /// Widens the suggestion for an unknown key to the console's own names.
    pub fn unknown(&self, name: &str, error: Error) -> Failure {
        let Error::UnknownKey { mut help, .. } = error else { return error.into() };
        // The library's advice may name a secret, or the parts of a hidden setting.
        if self.is_for_player {
            help = nearest(name, self.described().iter().map(|(key, _)| key.as_str()))
                .map(did_you_mean);
        }
        if self.own_names().any(|own| own == name) && !self.variables.contains_key(name) {
            return format!("`{name}` is a command, and no setting: see `help {name}`").into();
        }
        let is_key = help.is_some() && (name.contains('.') || self.is_section(name));
        let own = nearest(name, self.own_names()).map(did_you_mean).filter(|_| !is_key);
        format!(
            "unknown name `{}` ({})",
            shorten(name, 80),
            own.or(help).unwrap_or("try `help`".into())
        )
        .into()
    }

    fn line(&mut self, state: &mut S, session: &mut Session, line: &str) -> Answer {
        if line.len() > MAX_LINE {
            return Err(TOO_LONG.into());
        }
        let mut answers = Vec::new();
        for (index, command) in syntax::commands(line).into_iter().enumerate() {
            // Each counts as a line, or a file could get round the limit with `;`.
            session.exec_lines += usize::from(index > 0);
            if session.exec_lines > MAX_EXEC_LINES {
                return Err(
                    format!("one line or `exec` runs at most {MAX_EXEC_LINES} commands").into()
                );
            }
            match self.command(state, session, command) {
                Ok(answer) => answers.extend(Some(answer).filter(|it| !it.is_empty())),
                Err(error) if answers.is_empty() => return Err(error),
                Err(error) => {
                    return Err(format!("{error} (the commands before it have run)").into());
                }
            }
            if session.has_quit {
                break;
            }
        }
        Ok(answers.join("\n"))
    }

    fn command(&mut self, state: &mut S, session: &mut Session, line: &str) -> Answer {
        let quoted = self.with_key_in_quotes(line);
        let (name, rest) = match syntax::parse(quoted.as_deref().unwrap_or(line)) {
            Line::Blank => return Ok(String::new()),
            Line::Assignment { name, operator, value } => {
                return self.assign(state, name, operator, value);
            }
            Line::Words { first, rest } => (first, rest),
        };
        if let Some(usage) = self.builtin_usage(name) {
            return self.builtin(state, session, name, &Arguments::parse(usage, rest)?);
        }
        self.permit(name, self.commands.get(name).is_some_and(|command| command.is_cheat))?;
        if let Some(command) = self.commands.get_mut(name) {
            return (command.action)(state, &Arguments::parse(&command.usage, rest)?);
        }
        match rest {
            "" if !self.variables.contains_key(name) && self.is_section(name) => {
                self.list(state, &format!("{name}."))
            }
            "" => self.show(state, name),
            _ => self
                .show(state, name)
                .and(Err(format!("to change it, write `{name} = VALUE`").into())),
        }
    }

    /// So that a key with spaces or punctuation can be typed as `list` shows it.
    fn with_key_in_quotes(&self, line: &str) -> Option<String> {
        let line = line.trim();
        let left = line.split('=').next()?;
        // The `+` is part of the key in `Zoom + = 1`, and the operator in `Zoom += 1`.
        let has_operator = line.contains('=') && left.ends_with(['+', '-', '*', '/']);
        let key = left[..left.len() - usize::from(has_operator)].trim_end();
        let is_misread = key.contains(' ') || key.starts_with(['#', '/']);
        if !is_misread || self.config.setting(key).ok()?.key() != key {
            return None;
        }
        let names = key.split('.').map(|name| serde_json::Value::from(name).to_string());
        Some(names.collect::<Vec<_>>().join(".") + &line[key.len()..])
    }

    fn own_names(&self) -> impl Iterator<Item = &str> {
        let registered = self.variables.keys().chain(self.commands.keys()).map(String::as_str);
        registered.chain(self.builtins.iter().map(|(usage, _)| syntax::first_word(usage).0))
    }
}
