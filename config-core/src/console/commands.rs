//! A game's own commands, and the arguments of any command.

use std::fmt::Display;
use std::str::FromStr;

use super::completion::Completer;
use super::reply::{Answer, Failure};
use super::syntax;
use crate::value::shorten;

/// The usage and help of the commands of a developer's console.
pub(super) const BUILTINS: [(&str, &str); 14] = [
    ("help [NAME]", "Lists the commands, or describes one name."),
    ("list [PREFIX]", "Lists settings and variables with their values."),
    ("find TEXT...", "Searches names and descriptions."),
    ("explain NAME", "Shows what each layer says, and which won."),
    ("toggle NAME", "Flips a switch, or takes the next choice."),
    ("reset [NAME]", "Drops the tuning of a name, a section or everything."),
    ("undo", "Takes the last change back."),
    ("diff", "Lists everything tuned here so far."),
    ("save [FILE]", "Writes the tuned settings into FILE, or the last settings file."),
    ("watch [NAME]", "Reports changes to a name, a section or every setting."),
    ("unwatch", "Stops those reports."),
    ("exec FILE", "Runs the lines of a file, up to the first error."),
    ("cheats [on|off]", "Allows or forbids cheats."),
    ("quit", "Closes the connection."),
];

type Action<S> = dyn FnMut(&mut S, &Arguments) -> Answer + Send;

pub(super) struct Command<S> {
    pub usage: String,
    pub help: String,
    pub is_cheat: bool,
    pub completer: Option<Completer>,
    pub action: Box<Action<S>>,
}

/// What was typed after a command's name. There are as many as its usage allows.
#[derive(Debug)]
pub struct Arguments(Vec<(String, String)>);

impl Arguments {
    /// The argument at `index`, from 0. The error names the parameter.
    pub fn get<T: FromStr<Err: Display>>(
        &self,
        index: usize,
    ) -> Result<T, Box<dyn std::error::Error>> {
        Ok(self.optional(index)?.ok_or_else(|| format!("argument {} is missing", index + 1))?)
    }

    /// As [`get`](Self::get), for a parameter in brackets.
    pub fn optional<T: FromStr<Err: Display>>(
        &self,
        index: usize,
    ) -> Result<Option<T>, Box<dyn std::error::Error>> {
        let parse = |(name, text): &(String, String)| {
            text.parse().map_err(|why| format!("{name} cannot be `{}`: {why}", shorten(text, 40)))
        };
        Ok(self.0.get(index).map(parse).transpose()?)
    }

    /// An argument that is left out is empty.
    pub(super) fn text(&self, index: usize) -> &str {
        self.0.get(index).map_or("", |(_, text)| text)
    }

    pub(super) fn parse(usage: &str, mut rest: &str) -> Result<Self, Failure> {
        let (mut given, misuse) = (Vec::new(), || format!("usage: {usage}").into());
        for parameter in usage.split_whitespace().skip(1) {
            let (name, text) = (parameter.trim_matches(['[', ']', '.']).to_owned(), rest);
            if text.is_empty() {
                return if parameter.starts_with('[') { Ok(Self(given)) } else { Err(misuse()) };
            }
            let argument;
            (argument, rest) = match name.as_str() {
                _ if parameter.contains("...") => (text.into(), ""),
                "FILE" => syntax::file_argument(text)?,
                _ => syntax::argument(text)?,
            };
            given.push((name, argument));
        }
        match (rest, given.len()) {
            ("", _) => Ok(Self(given)),
            (_, 0) => Err(misuse()),
            _ => Err(format!("usage: {usage} (put an argument with spaces in quotes)").into()),
        }
    }
}
