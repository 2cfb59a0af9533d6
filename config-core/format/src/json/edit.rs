//! Changing the text of a JSON file.

use super::print::{compact, quoted};
use crate::edit::align::{Source, align};
use crate::edit::brackets::Brackets;
use crate::edit::compare::same;
use crate::edit::lines::{next_token, own_indentation};
use crate::edit::splices::Splices;
use crate::value::{List, Span, Table, Text, Value};

pub(super) fn edit(text: &str, old: &Table, new: &Table) -> String {
    let first_key = old.members().first().map(|(_, first)| first.key_span.range().start);
    let step = first_key.and_then(|key| own_indentation(text, key)).unwrap_or("  ");
    let mut editor = Editor { text, step, splices: Splices::new(text) };
    let open = next_token(text, 0);
    if open < text.len() {
        editor.table(old, new, open, Some(""));
    } else if !new.is_empty() {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let root = pretty(&Value::Table(new.clone()), "", step);
        editor.splices.insert(open, &format!("{gap}{root}\n"));
    }
    editor.splices.apply()
}

struct Editor<'a> {
    text: &'a str,
    /// One level of this file's indentation.
    step: &'a str,
    splices: Splices<'a>,
}

impl Editor<'_> {
    /// `start` is where the value's key begins, or an item itself.
    fn value(&mut self, old: &Value, new: &Value, start: usize, span: Span) {
        match (old, new) {
            (Value::Table(old), Value::Table(new)) => {
                self.table(old, new, span.range().start, own_indentation(self.text, start));
            }
            (Value::List(old), Value::List(new)) => self.list(old, new, span),
            _ if same(old, new) => {}
            _ => self.splices.replace(span.range(), &compact(new)),
        }
    }

    /// `indent` is that of the table's line, unless the table shares it with what comes before.
    fn table(&mut self, old: &Table, new: &Table, open: usize, indent: Option<&str>) {
        let mut sources = Vec::new();
        for (index, (name, member)) in old.members().iter().enumerate() {
            if let Some(value) = new.get(name) {
                self.value(&member.value, value, member.key_span.range().start, member.span);
                sources.push(Source::Kept(index));
            }
        }
        let kept = sources.len();
        if kept == old.len() && kept == new.len() {
            return;
        }
        let step = self.step;
        let ends = old.members().iter().map(|(_, member)| member.span.range().end);
        let brackets = Brackets::new(self.text, open, ends);
        if brackets.is_bare() {
            let whole = Value::Table(new.clone());
            let spelled = match indent {
                Some(indent) => pretty(&whole, indent, step),
                None => compact(&whole),
            };
            return self.splices.replace(open..next_token(self.text, open + 1) + 1, &spelled);
        }
        let added: Vec<(&Text, &Value)> =
            new.iter().filter(|(name, _)| !old.contains(name)).collect();
        sources.resize(new.len(), Source::New);
        brackets.rewrite(&sources, step, &mut self.splices, |index, indent| {
            let (name, value) = added[index - kept];
            match indent {
                Some(indent) => format!("{}: {}", quoted(name), pretty(value, indent, step)),
                None => format!("{}: {}", quoted(name), compact(value)),
            }
        });
    }

    fn list(&mut self, old: &List, new: &List, span: Span) {
        let sources = align(old, new);
        for (source, value) in sources.iter().zip(new.values()) {
            if let Source::Kept(index) = source {
                let item = &old.items()[*index];
                self.value(&item.value, value, item.span.range().start, item.span);
            }
        }
        if sources.iter().copied().eq((0..old.len()).map(Source::Kept)) {
            return;
        }
        let ends = old.items().iter().map(|item| item.span.range().end);
        let brackets = Brackets::new(self.text, span.range().start, ends);
        if brackets.is_bare() {
            return self.splices.replace(span.range(), &compact(&Value::List(new.clone())));
        }
        let step = self.step;
        let first_item = old.items().first().map(|first| &self.text[first.span.range()]);
        let items_take_lines = first_item.is_some_and(|text| text.contains('\n'));
        brackets.rewrite(&sources, step, &mut self.splices, |index, indent| {
            let value = &new.items()[index].value;
            match indent {
                Some(indent) if items_take_lines => pretty(value, indent, step),
                _ => compact(value),
            }
        });
    }
}

/// A value with a line for each of its parts, to follow something on a line that has `indent`.
fn pretty(value: &Value, indent: &str, step: &str) -> String {
    let inner = format!("{indent}{step}");
    let lines =
        |parts: Vec<String>| format!("\n{inner}{}\n{indent}", parts.join(&format!(",\n{inner}")));
    match value {
        Value::Table(table) if !table.is_empty() => {
            let member = |(name, value): (&Text, &Value)| {
                format!("{}: {}", quoted(name), pretty(value, &inner, step))
            };
            format!("{{{}}}", lines(table.iter().map(member).collect()))
        }
        Value::List(list) if !list.items().is_empty() => {
            format!("[{}]", lines(list.values().map(|item| pretty(item, &inner, step)).collect()))
        }
        _ => compact(value),
    }
}
