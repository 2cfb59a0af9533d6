//! Changing a TOML value that stands after an `=`.

use super::layout::{Form, last_entry};
use super::print::{key_text, value_text};
use super::tables::spells_null;
use crate::edit::align::{Source, align};
use crate::edit::brackets::Brackets;
use crate::edit::compare::same;
use crate::edit::splices::Splices;
use crate::value::Order;
use crate::value::{List, Span, Table, Text, Value};

/// The indentation of the first element between brackets that had none.
const STEP: &str = "    ";

pub(super) fn edit_value(old: &Value, new: &Value, span: Span, splices: &mut Splices) {
    match (old, new) {
        (Value::Table(old), Value::Table(new)) => edit_table(old, new, span, splices),
        (Value::List(old), Value::List(new)) => edit_list(old, new, span, splices),
        _ if same(old, new) => {}
        _ => splices.replace(span.range(), &value_text(new)),
    }
}

/// The text `key = value` for each of `members`, which are new to `table`. `prefix` is the dotted
/// key that leads to `table`.
///
/// A new table follows its neighbour: after `a = { x = 1 }` it is `b = { x = 2 }`, and otherwise
/// `b.x = 2`.
pub(super) fn new_entries(
    text: &str,
    table: &Table,
    prefix: &[Text],
    members: &Table,
) -> Vec<String> {
    let uses_braces = last_entry(text, table).is_some_and(|last| text[last.range()].ends_with('}'));
    let mut entries = Vec::new();
    let prefix: String = prefix.iter().map(|name| key_text(name) + ".").collect();
    write_entries(&prefix, members, uses_braces, &mut entries);
    entries
}

fn write_entries(prefix: &str, members: &Table, uses_braces: bool, entries: &mut Vec<String>) {
    for (name, value) in members.iter() {
        let key = format!("{prefix}{}", key_text(name));
        match value {
            Value::Table(inner) if !inner.is_empty() && !uses_braces => {
                write_entries(&format!("{key}."), inner, uses_braces, entries);
            }
            _ => entries.push(format!("{key} = {}", value_text(value))),
        }
    }
}

fn edit_list(old: &List, new: &List, span: Span, splices: &mut Splices) {
    let sources = align(old, new);
    for (source, value) in sources.iter().zip(new.values()) {
        if let Source::Kept(index) = source {
            let item = &old.items()[*index];
            edit_value(&item.value, value, item.span, splices);
        }
    }
    if sources.iter().copied().eq((0..old.len()).map(Source::Kept)) {
        return;
    }
    let ends = old.items().iter().map(|item| item.span.range().end);
    let brackets = Brackets::new(splices.text(), span.range().start, ends);
    brackets.rewrite(&sources, STEP, splices, |index, _| value_text(&new.items()[index].value));
}

fn edit_table(old: &Table, new: &Table, span: Span, splices: &mut Splices) {
    let mut entries = Entries::default();
    entries.compare(old, Some(new), &mut Vec::new(), splices);
    let Entries { mut old, added } = entries;
    if added.is_empty() && old.iter().all(|entry| entry.is_kept) {
        return;
    }
    // The tree groups dotted keys, and the text need not: `{ a.x = 1, b = 2, a.y = 3 }`.
    old.order_by_key(|entry| entry.end);
    let ends = old.iter().map(|entry| entry.end);
    let brackets = Brackets::new(splices.text(), span.range().start, ends);
    if brackets.is_bare() {
        return splices.replace(span.range(), &format!("{{ {} }}", added.join(", ")));
    }
    let mut sources: Vec<Source> =
        (0..old.len()).filter(|index| old[*index].is_kept).map(Source::Kept).collect();
    let kept = sources.len();
    sources.resize(kept + added.len(), Source::New);
    brackets.rewrite(&sources, STEP, splices, |index, _| added[index - kept].clone());
}

/// What becomes of the entries between one pair of braces.
#[derive(Default)]
struct Entries {
    old: Vec<OldEntry>,
    added: Vec<String>,
}

struct OldEntry {
    end: usize,
    is_kept: bool,
}

impl Entries {
    /// Compares the table that the dotted key `prefix` leads to. `new` is `None` if it goes.
    fn compare(
        &mut self,
        old: &Table,
        new: Option<&Table>,
        prefix: &mut Vec<Text>,
        splices: &mut Splices,
    ) {
        let text = splices.text();
        let mut added = new.map(|new| new_members(old, new)).unwrap_or_default();
        for (name, member) in old.members() {
            let value = new.and_then(|new| new.get(name));
            let Form::Headerless(inner) = Form::of(text, &member.value, member.span) else {
                self.old.push(OldEntry { end: member.span.range().end, is_kept: value.is_some() });
                if let Some(value) = value {
                    edit_value(&member.value, value, member.span, splices);
                }
                continue;
            };
            let table = value.and_then(|value| as_same_kind(inner, value));
            let table = table.filter(|table| !table.is_empty());
            if let (Some(value), None) = (value, table) {
                added.insert(name.clone(), value.clone());
            }
            prefix.push(name.clone());
            self.compare(inner, table, prefix, splices);
            prefix.pop();
        }
        if !added.is_empty() {
            self.added.extend(new_entries(text, old, prefix, &added));
        }
    }
}

/// The members of `new` whose keys `old` lacks.
pub(super) fn new_members(old: &Table, new: &Table) -> Table {
    let members = new.iter().filter(|(name, _)| !old.contains(name));
    members.map(|(name, value)| (name.clone(), value.clone())).collect()
}

/// The table that `old` must become to spell `new`, if a table can. A null that is written
/// `a."$null" = true` is a table to the editor, and stays as it is.
pub(super) fn as_same_kind<'a>(old: &'a Table, new: &'a Value) -> Option<&'a Table> {
    if new.is_null() && spells_null(old) { Some(old) } else { new.as_table() }
}
