//! Changes to a text, collected in any order and made in one pass.

use std::ops::Range;

use super::lines::ends_with_blank_line;
use crate::value::Order;

/// All offsets are those of the old text. New text breaks its lines with `\n`, which becomes the
/// file's own line end. What is inserted at one offset keeps the order of the calls.
pub struct Splices<'a> {
    text: &'a str,
    line_end: &'static str,
    splices: Vec<Splice>,
}

struct Splice {
    range: Range<usize>,
    content: Content,
    /// Whether it comes after the other insertions at its offset.
    is_late: bool,
}

enum Content {
    Text(String),
    /// A line break, unless the text before is empty or already ends with a blank line.
    BlankLine,
}

/// The line end that `text` uses.
pub fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

impl<'a> Splices<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line_end: line_end(text), splices: Vec::new() }
    }

    /// The old text.
    pub fn text(&self) -> &'a str {
        self.text
    }

    pub fn replace(&mut self, range: Range<usize>, new: &str) {
        self.push(range, Content::Text(new.replace('\n', self.line_end)), false);
    }

    pub fn insert(&mut self, at: usize, new: &str) {
        self.replace(at..at, new);
    }

    /// Removals may overlap.
    pub fn remove(&mut self, range: Range<usize>) {
        self.replace(range, "");
    }

    /// Inserts a stretch of the old text, byte for byte.
    pub fn copy(&mut self, at: usize, from: Range<usize>) {
        self.push(at..at, Content::Text(self.text[from].into()), false);
    }

    /// Inserts a TOML section. It comes after any line that is inserted at the same offset, which
    /// would otherwise land under the new header.
    pub fn insert_section(&mut self, at: usize, new: &str) {
        self.push(at..at, Content::Text(new.replace('\n', self.line_end)), true);
    }

    /// Inserts a section of the old text, byte for byte.
    pub fn copy_section(&mut self, at: usize, from: Range<usize>) {
        self.push(at..at, Content::Text(self.text[from].into()), true);
    }

    /// Sees to it that a blank line stands before the next section that is inserted at `at`.
    pub fn separate_sections(&mut self, at: usize) {
        self.push(at..at, Content::BlankLine, true);
    }

    pub fn apply(mut self) -> String {
        self.splices.order_by_key(|splice| (splice.range.start, splice.is_late, splice.range.end));
        let mut result = String::with_capacity(self.text.len());
        let mut done = 0;
        for splice in &self.splices {
            if splice.range.start > done {
                result.push_str(&self.text[done..splice.range.start]);
            }
            done = done.max(splice.range.end);
            match &splice.content {
                Content::Text(text) => result.push_str(text),
                Content::BlankLine if result.is_empty() || ends_with_blank_line(&result) => {}
                Content::BlankLine => result.push_str(self.line_end),
            }
        }
        result + &self.text[done..]
    }

    fn push(&mut self, range: Range<usize>, content: Content, is_late: bool) {
        self.splices.push(Splice { range, content, is_late });
    }
}
