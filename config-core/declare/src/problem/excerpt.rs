//! The stretch of a file that a message shows.

use std::ops::Range;

use super::printable;
use crate::value::shorten;

/// How many bytes an excerpt shows on either side of a syntax error, and at most of a value.
const WINDOW: usize = 40;

/// A short stretch of one line, and the part of it to underline.
#[derive(Clone, PartialEq)]
pub struct Excerpt {
    pub text: String,
    pub marked: Range<usize>,
}

impl Excerpt {
    /// From a key to the end of `marked`, and no neighbour: the next value may be a secret.
    pub fn of_entry(text: &str, key_start: usize, marked: Range<usize>) -> Option<Self> {
        let is_short = |lead: &&str| lead.len() <= 2 * WINDOW && !lead.contains('\n');
        let lead = text.get(key_start..marked.start).filter(is_short).unwrap_or_default();
        let end = text.floor_char_boundary(marked.end.min(marked.start + 8 * WINDOW));
        let shown = shorten(text.get(marked.start..end)?.lines().next()?, WINDOW);
        Some(Self { marked: lead.len()..lead.len() + shown.len(), text: format!("{lead}{shown}") })
    }

    /// Both sides of a syntax error.
    pub fn around(text: &str, span: &Range<usize>) -> Self {
        let at = text.floor_char_boundary(span.start);
        let before = &text[text.ceil_char_boundary(at.saturating_sub(WINDOW))..at];
        let after = &text[at..text.floor_char_boundary(at + WINDOW)];
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.lines().next().unwrap_or_default();
        let marked = before.len()..before.len() + after.floor_char_boundary(span.len());
        Self { text: format!("{before}{after} "), marked }
    }

    /// The text as a terminal is to show it, and the line of `^` beneath that.
    pub(super) fn drawn(&self) -> (String, String) {
        let shown = |text: Option<&str>| printable(&text.unwrap_or_default().replace('\t', "    "));
        let [before, marked] = [0..self.marked.start, self.marked.clone()]
            .map(|part| columns(&shown(self.text.get(part))));
        (shown(Some(self.text.trim_end())), " ".repeat(before) + &"^".repeat(marked.max(1)))
    }
}

/// Chinese, Japanese and Korean letters and emoji take two columns, and an accent that stands apart takes none.
fn columns(text: &str) -> usize {
    let width = |letter| match letter {
        '\u{300}'..='\u{36f}' => 0,
        '\u{2e80}'..='\u{d7a3}' | '\u{ff01}'..='\u{ff60}' | '\u{1f300}'..='\u{3ffff}' => 2,
        _ => 1,
    };
    text.chars().map(width).sum()
}
