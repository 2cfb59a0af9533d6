//! Which lines of a TOML file spell which value.

use std::ops::Range;

use crate::edit::lines::{ends_with_blank_line, line_start, next_line};
use crate::value::Order;
use crate::value::{List, Span, Table, Value};

/// How a value is written.
pub(super) enum Form<'a> {
    /// After an `=`, or as an item in brackets.
    Inline,
    /// Under its own `[header]`, or as one `[[item]]`.
    Section(&'a Table),
    /// Only through its members, by their dotted keys or headers.
    Headerless(&'a Table),
    ArrayOfTables(&'a List),
}

impl<'a> Form<'a> {
    /// The spans tell the form; see the notes in `tables.rs`.
    pub fn of(text: &str, value: &'a Value, span: Span) -> Self {
        match value {
            Value::Table(table) if span.range().is_empty() => Self::Headerless(table),
            Value::Table(table) if text[span.range()].starts_with('[') => Self::Section(table),
            Value::List(list) if list.items().first().is_some_and(|first| first.span == span) => {
                Self::ArrayOfTables(list)
            }
            _ => Self::Inline,
        }
    }
}

/// A header, or a key with its value.
pub(super) struct Statement {
    /// Whole lines, with the last line break.
    pub lines: Range<usize>,
    pub is_header: bool,
}

/// The statements of a text that ends with a line break.
pub(super) struct Layout<'a> {
    text: &'a str,
    /// In the order of the text.
    statements: Vec<Statement>,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str, root: &Table) -> Self {
        let mut layout = Self { text, statements: Vec::new() };
        let mut statements = Vec::new();
        for (_, member) in root.members() {
            layout.collect(&member.value, member.span, &mut statements);
        }
        statements.order_by_key(|statement| statement.lines.start);
        layout.statements = statements;
        layout
    }

    /// The whole lines that `span` touches.
    pub fn lines(&self, span: Span) -> Range<usize> {
        let span = span.range();
        line_start(self.text, span.start)..next_line(self.text, span.end).unwrap_or(self.text.len())
    }

    /// All that spells a value, in the order of the text: whole sections, and single statements
    /// outside those.
    pub fn parts(&self, value: &Value, span: Span) -> Vec<Statement> {
        let mut statements = Vec::new();
        self.collect(value, span, &mut statements);
        statements.order_by_key(|statement| statement.lines.start);
        let mut parts: Vec<Statement> = Vec::new();
        for mut statement in statements {
            if parts.last().is_some_and(|last| statement.lines.start < last.lines.end) {
                continue;
            }
            if statement.is_header {
                statement.lines = self.section(statement.lines.start);
            }
            parts.push(statement);
        }
        parts
    }

    /// Where the last of a value's [`parts`](Self::parts) ends.
    pub fn end_of(&self, value: &Value, span: Span) -> usize {
        self.parts(value, span).last().map_or(self.text.len(), |last| last.lines.end)
    }

    /// The start of the first section of the file.
    pub fn first_section(&self) -> Option<usize> {
        let first = self.statements.iter().find(|statement| statement.is_header)?;
        Some(self.section(first.lines.start).start)
    }

    /// From the comment right above the header at `offset`, to the last statement under it. A
    /// comment that begins the file is taken to be about the file, and is left out.
    pub fn section(&self, offset: usize) -> Range<usize> {
        let index = self.statements.partition_point(|statement| statement.lines.end <= offset);
        let (before, from_header) = self.statements.split_at(index);
        let Some((header, after)) = from_header.split_first() else { return offset..offset };
        let last = after.iter().take_while(|statement| !statement.is_header).last();

        let gap = before.last().map_or(0, |previous| previous.lines.end)..header.lines.start;
        let lines_above = self.text[gap].split_inclusive('\n').rev();
        let comments = lines_above.take_while(|line| !line.trim().is_empty());
        let start = match header.lines.start - comments.map(str::len).sum::<usize>() {
            0 => header.lines.start,
            start => start,
        };
        start..last.unwrap_or(header).lines.end
    }

    /// Whether a blank line, or the start of the file, is right above the line at `start`.
    pub fn is_set_apart(&self, start: usize) -> bool {
        start == 0 || ends_with_blank_line(&self.text[..start])
    }

    /// Passes the blank lines from the line at `start` on.
    pub fn skip_blank_lines(&self, start: usize) -> usize {
        let lines = self.text[start..].split_inclusive('\n');
        start + lines.take_while(|line| line.trim().is_empty()).map(str::len).sum::<usize>()
    }

    fn collect(&self, value: &Value, span: Span, statements: &mut Vec<Statement>) {
        let table = match Form::of(self.text, value, span) {
            Form::Inline => {
                return statements.push(Statement { lines: self.lines(span), is_header: false });
            }
            Form::ArrayOfTables(list) => {
                for item in list.items() {
                    self.collect(&item.value, item.span, statements);
                }
                return;
            }
            Form::Section(table) => {
                statements.push(Statement { lines: self.lines(span), is_header: true });
                table
            }
            Form::Headerless(table) => table,
        };
        for (_, member) in table.members() {
            self.collect(&member.value, member.span, statements);
        }
    }
}

/// The span of the last value that `table` has after an `=`, also through dotted keys.
pub(super) fn last_entry(text: &str, table: &Table) -> Option<Span> {
    let spans = table.members().iter().filter_map(|(_, member)| {
        match Form::of(text, &member.value, member.span) {
            Form::Inline => Some(member.span),
            Form::Headerless(inner) => last_entry(text, inner),
            Form::Section(_) | Form::ArrayOfTables(_) => None,
        }
    });
    spans.max_by_key(|span| span.end)
}

pub fn is_headerless(text: &str, value: &Value, span: Span) -> bool {
    matches!(Form::of(text, value, span), Form::Headerless(_))
}
