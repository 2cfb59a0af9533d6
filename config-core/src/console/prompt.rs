//! What a console in the game's own window keeps between frames, in any UI toolkit.

use std::collections::VecDeque;

use super::Console;

const MAX_OUTPUT: usize = 1000;
const MAX_HISTORY: usize = 200;
const MAX_LISTED: usize = 40;

/// The line that is being typed into a [`Console`], the earlier lines, and their answers. A UI draws it, and calls
/// its methods for Enter, Tab and the arrow keys.
///
/// ```
/// use config_core::Config;
/// use config_core::console::{Console, Prompt};
///
/// let (mut console, mut prompt) = (Console::for_player(Config::builder().load()?), Prompt::default());
/// prompt.line.push_str("he");
/// prompt.complete(&console);
/// assert_eq!(prompt.line, "help");
/// prompt.submit(&mut console, &mut ());
/// assert_eq!(prompt.output().next(), Some(("> help", false)));
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Prompt {
    /// What has been typed so far.
    pub line: String,
    output: VecDeque<(String, bool)>,
    history: VecDeque<String>,
    /// Which of `history` is in `line`, and what was being typed before that.
    recalled: Option<(usize, String)>,
}

impl Prompt {
    /// The last 1,000 lines to show, oldest first, each with whether it is an error.
    pub fn output(&self) -> impl DoubleEndedIterator<Item = (&str, bool)> + ExactSizeIterator {
        self.output.iter().map(|(line, is_error)| (line.as_str(), *is_error))
    }

    /// Runs the line.
    pub fn submit<S: 'static>(&mut self, console: &mut Console<S>, state: &mut S) {
        let line = std::mem::take(&mut self.line);
        self.recalled = None;
        self.print(&format!("> {line}"), false);
        let reply = console.run(state, &line);
        self.print(&reply.text, reply.is_error);
        if !line.trim().is_empty() && self.history.back() != Some(&line) {
            self.history.drain(..self.history.len().saturating_sub(MAX_HISTORY - 1));
            self.history.push_back(line);
        }
    }

    /// Completes the line as far as all its [completions](Console::complete) agree. If that adds nothing, it lists them.
    pub fn complete<S: 'static>(&mut self, console: &Console<S>) {
        let all = console.complete(&self.line);
        let Some(first) = all.first() else { return };
        let is_common =
            |end: &usize| all.iter().all(|other| other.get(..*end) == first.get(..*end));
        let ends = first.char_indices().map(|(at, letter)| at + letter.len_utf8());
        let common = &first[..ends.take_while(is_common).last().unwrap_or(0)];
        if common.len() > self.line.len() || all.len() == 1 {
            self.line = common.into();
        } else {
            all.iter()
                .take(MAX_LISTED)
                .for_each(|completion| self.print(&format!("  {completion}"), false));
            if all.len() > MAX_LISTED {
                self.print(&format!("  and {} more", all.len() - MAX_LISTED), false);
            }
        }
    }

    /// Goes one line back in the history.
    pub fn earlier(&mut self) {
        let (at, typed) =
            self.recalled.take().unwrap_or_else(|| (self.history.len(), self.line.clone()));
        if let Some(line) = self.history.get(at.saturating_sub(1)) {
            (self.line, self.recalled) = (line.clone(), Some((at.saturating_sub(1), typed)));
        }
    }

    /// Goes one line on, and at the end back to what was being typed.
    pub fn later(&mut self) {
        let Some((at, typed)) = self.recalled.take() else { return };
        match self.history.get(at + 1) {
            Some(line) => (self.line, self.recalled) = (line.clone(), Some((at + 1, typed))),
            None => self.line = typed,
        }
    }

    /// Adds text to the output, such as a log's or the console's [`notices`](Console::notices).
    pub fn print(&mut self, text: &str, is_error: bool) {
        self.output.extend(text.lines().map(|line| (line.to_owned(), is_error)));
        self.output.drain(..self.output.len().saturating_sub(MAX_OUTPUT));
    }
}
