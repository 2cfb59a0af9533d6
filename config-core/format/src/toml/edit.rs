//! Changing the lines and sections of a TOML file.

use super::edit_inline::{as_same_kind, edit_value, new_entries, new_members};
use super::layout::{Form, Layout, last_entry};
use super::print::{key_text, value_text};
use super::read::parse;
use super::tables::{NULL_KEY, OpenTables};
use crate::edit::align::{Source, align, kept_items};
use crate::edit::compare::same_tables;
use crate::edit::lines::{ends_with_blank_line, indentation, line_start};
use crate::edit::splices::{Splices, line_end};
use crate::value::{Item, List, Span, Table, Text, Value};

pub(super) fn edit(text: &str, old: &Table, new: &Table) -> String {
    if same_tables(old, new) {
        return text.to_owned();
    }
    if text.is_empty() || text.ends_with('\n') {
        return edit_whole_lines(text, new);
    }
    let line_end = line_end(text);
    let edited = edit_whole_lines(&format!("{text}{line_end}"), new);
    let unended = edited.strip_suffix("\r\n").or(edited.strip_suffix('\n'));
    unended.unwrap_or(&edited).to_owned()
}

/// Edits a text whose last line has its line break, so that no line is a special case.
fn edit_whole_lines(text: &str, new: &Table) -> String {
    // In the document's own tree, a null that has a header has lost the spans of its lines.
    let Ok(old) = parse(text, OpenTables::keeping_spread_nulls()) else {
        return text.to_owned();
    };
    let layout = Layout::new(text, &old);
    let mut editor = Editor { text, layout, path: Vec::new(), splices: Splices::new(text) };
    editor.root(&old, new);
    let mut edited = editor.splices.apply();
    // Removing the last section leaves the blank line that stood before it.
    if !ends_with_blank_line(text) {
        while ends_with_blank_line(&edited) {
            edited.truncate(line_start(&edited, edited.len() - 1));
        }
    }
    edited
}

struct Editor<'a> {
    text: &'a str,
    layout: Layout<'a>,
    /// The keys that lead to the table at hand, as a header would name it.
    path: Vec<Text>,
    splices: Splices<'a>,
}

impl Editor<'_> {
    /// New tables get headers at the end of the file, and other new values go before all headers.
    fn root(&mut self, old: &Table, new: &Table) {
        let mut entries = self.edit_members(old, new, 0);
        let mut tables = entries.clone();
        entries.retain(|_, value| as_section(value).is_none());
        tables.retain(|_, value| as_section(value).is_some());

        if let Some(last) = last_entry(self.text, old) {
            self.add_entries(old, &entries, 0, last);
        } else if !entries.is_empty() {
            let lines = entry_lines(&entries, "");
            match self.layout.first_section() {
                Some(at) => self.splices.insert(at, &(lines + "\n")),
                None => self.splices.insert(self.text.len(), &lines),
            }
        }
        self.add_sections(&tables, self.text.len());
    }

    /// Edits the table under `header`.
    fn section(&mut self, old: &Table, new: &Table, header: Span) {
        let added = self.edit_members(old, new, self.path.len());
        if !added.is_empty() {
            let last = last_entry(self.text, old).unwrap_or(header);
            self.add_entries(old, &added, self.path.len(), last);
        }
    }

    /// Edits a table that has no header. The first `header_length` keys of the path are those of
    /// the nearest table above that has one.
    fn headerless(&mut self, old: &Table, new: &Table, span: Span, header_length: usize) {
        let added = self.edit_members(old, new, header_length);
        if added.is_empty() {
            return;
        }
        match last_entry(self.text, old) {
            // TOML allows no header for a table that dotted keys have made.
            Some(last) => self.add_entries(old, &added, header_length, last),
            None => {
                let end = self.layout.end_of(&Value::Table(old.clone()), span);
                self.add_sections(&added, end);
            }
        }
    }

    /// Changes or removes each member of `old`, and returns the members that are still to be
    /// written: the new ones, and those whose old form cannot hold their new value.
    fn edit_members(&mut self, old: &Table, new: &Table, header_length: usize) -> Table {
        let mut added = new_members(old, new);
        for (name, member) in old.members() {
            let Some(value) = new.get(name) else {
                self.remove_but_for_comments(&member.value, member.span);
                continue;
            };
            self.path.push(name.clone());
            if !self.edit_in_place(&member.value, value, member.span, header_length) {
                self.remove(&member.value, member.span);
                added.insert(name.clone(), value.clone());
            }
            self.path.pop();
        }
        added
    }

    /// Tells whether the form of `old` can hold `new`. If not, nothing was changed.
    fn edit_in_place(
        &mut self,
        old: &Value,
        new: &Value,
        span: Span,
        header_length: usize,
    ) -> bool {
        match Form::of(self.text, old, span) {
            Form::Inline => edit_value(old, new, span, &mut self.splices),
            Form::Section(old) => match as_same_kind(old, new) {
                Some(new) => self.section(old, new, span),
                None => return false,
            },
            Form::Headerless(old) => match as_same_kind(old, new) {
                Some(new) if !new.is_empty() => self.headerless(old, new, span, header_length),
                _ => return false,
            },
            Form::ArrayOfTables(old) => match new {
                Value::List(new) if fits_array_of_tables(new) => self.array_of_tables(old, new),
                _ => return false,
            },
        }
        true
    }

    fn array_of_tables(&mut self, old: &List, new: &List) {
        let sources = align(old, new);
        let items = old.items();
        for (item, is_kept) in items.iter().zip(kept_items(&sources, items.len())) {
            if !is_kept {
                self.remove(&item.value, item.span);
            }
        }
        let start_of = |item: &Item| self.layout.section(item.span.range().start).start;
        let front = start_of(&items[0]);
        let is_spaced = items.get(1).is_none_or(|item| self.layout.is_set_apart(start_of(item)));
        let header_indent = indentation(self.text, items[0].span.range().start);
        let last = items[0].value.as_table().and_then(|first| last_entry(self.text, first));
        let indent = last.map_or(header_indent, |last| indentation(self.text, last.range().start));

        let mut at = front;
        for (source, value) in sources.iter().zip(new.values()) {
            let table = spelled_as_table(value);
            if let Source::Kept(index) = *source {
                let item = &items[index];
                if let Value::Table(old) = &item.value {
                    self.section(old, &table, item.span);
                }
                at = self.layout.end_of(&item.value, item.span);
                continue;
            }
            if is_spaced && at != front {
                self.splices.separate_sections(at);
            }
            if let Source::Moved(index) = *source {
                for part in self.layout.parts(&items[index].value, items[index].span) {
                    self.splices.copy_section(at, part.lines);
                }
            } else {
                let header = format!("{header_indent}[[{}]]\n", self.dotted_path());
                self.splices.insert_section(at, &(header + &entry_lines(&table, indent)));
            }
            if is_spaced && at == front {
                self.splices.separate_sections(at);
            }
        }
    }

    /// As for a single key, a comment above a table's header stays: it may be about what follows, too.
    fn remove_but_for_comments(&mut self, value: &Value, span: Span) {
        let parts = self.layout.parts(value, span);
        let comment = parts.first().filter(|part| part.is_header).map(|part| {
            let lines = self.text[part.lines.clone()].split_inclusive('\n');
            lines.take_while(|line| line.trim_start().starts_with('#')).map(str::len).sum::<usize>()
        });
        let Some(comment @ 1..) = comment else { return self.remove(value, span) };
        self.splices.remove(parts[0].lines.start + comment..parts[0].lines.end);
        parts.into_iter().skip(1).for_each(|part| self.splices.remove(part.lines));
    }

    fn remove(&mut self, value: &Value, span: Span) {
        for part in self.layout.parts(value, span) {
            let mut lines = part.lines;
            // Of the blank lines on both sides of a section, one side's are enough.
            if part.is_header && self.layout.is_set_apart(lines.start) {
                lines.end = self.layout.skip_blank_lines(lines.end);
            }
            self.splices.remove(lines);
        }
    }

    /// Adds `members` to `table`, on lines after that of `neighbour` and indented like it.
    fn add_entries(
        &mut self,
        table: &Table,
        members: &Table,
        header_length: usize,
        neighbour: Span,
    ) {
        let lines = self.layout.lines(neighbour);
        let indent = indentation(self.text, lines.start);
        for entry in new_entries(self.text, table, &self.path[header_length..], members) {
            self.splices.insert(lines.end, &format!("{indent}{entry}\n"));
        }
    }

    /// Writes `members` of the table at hand under new headers. `at` is the end of a section.
    fn add_sections(&mut self, members: &Table, at: usize) {
        let mut entries = members.clone();
        entries.retain(|_, value| as_section(value).is_none());
        if !entries.is_empty() {
            let section = format!("[{}]\n{}", self.dotted_path(), entry_lines(&entries, ""));
            self.splices.separate_sections(at);
            self.splices.insert_section(at, &section);
        }
        for (name, value) in members.iter() {
            if let Some(table) = as_section(value) {
                self.path.push(name.clone());
                self.add_sections(table, at);
                self.path.pop();
            }
        }
    }

    fn dotted_path(&self) -> String {
        self.path.iter().map(|name| key_text(name)).collect::<Vec<_>>().join(".")
    }
}

/// A table that is worth a header.
fn as_section(value: &Value) -> Option<&Table> {
    value.as_table().filter(|table| !table.is_empty())
}

fn fits_array_of_tables(list: &List) -> bool {
    let fits = |item: &Value| matches!(item, Value::Table(_) | Value::Null);
    !list.items().is_empty() && list.values().all(fits)
}

/// An item of an array of tables, which is a table or null.
fn spelled_as_table(item: &Value) -> Table {
    match item {
        Value::Table(table) => table.clone(),
        _ => [(NULL_KEY.into(), Value::Bool(true))].into_iter().collect(),
    }
}

fn entry_lines(members: &Table, indent: &str) -> String {
    let line = |(name, value): (&Text, &Value)| {
        format!("{indent}{} = {}\n", key_text(name), value_text(value))
    };
    members.iter().map(line).collect()
}
