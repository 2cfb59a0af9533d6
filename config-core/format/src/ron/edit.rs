//! Changing the text of a RON file.

use super::print::{Printer, Spot, is_struct, is_variant, quoted};
use super::ranges::is_range;
use super::scan::Scanner;
use crate::edit::align::{Source, align};
use crate::edit::brackets::Brackets;
use crate::edit::compare::same;
use crate::edit::lines::own_indentation;
use crate::edit::splices::Splices;
use crate::types::Expected;
use crate::value::{List, Span, Table, Text, Value};

pub(super) fn edit(text: &str, old: &Table, new: &Table, expected: Expected) -> String {
    let mut scanner = Scanner::new(text, 0);
    let extensions = scanner.header().unwrap_or_default();
    let first_key = old.members().first().map(|(_, first)| first.key_span.range().start);
    let step = first_key.and_then(|key| own_indentation(text, key)).unwrap_or("    ");
    let mut editor =
        Editor { text, printer: Printer { extensions, step }, splices: Splices::new(text) };
    let (root, spot) = (Value::Table(new.clone()), Spot::new(expected));
    if scanner.peek().is_ok_and(|next| next.is_some()) {
        editor.table(old, &root, scanner.at, spot, Some(""));
    } else if !new.is_empty() {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        editor
            .splices
            .insert(text.len(), &format!("{gap}{}\n", editor.printer.value(&root, spot, Some(""))));
    }
    editor.splices.apply()
}

struct Editor<'a> {
    text: &'a str,
    printer: Printer<'a>,
    splices: Splices<'a>,
}

impl Editor<'_> {
    /// `indent` is that of the value's line, unless the value shares it with what comes before.
    fn value(&mut self, old: &Value, new: &Value, span: Span, spot: Spot, indent: Option<&str>) {
        if same(old, new) {
            return;
        }
        let model = self.printer.model(new, spot);
        let spot = spot.with_model(model.as_ref());
        if !self.change_parts(old, new, span, spot, indent) {
            self.splices.replace(span.range(), &self.printer.value(new, spot, indent));
        }
    }

    /// False if the two are too unlike for that.
    fn change_parts(
        &mut self,
        old: &Value,
        new: &Value,
        span: Span,
        spot: Spot,
        indent: Option<&str>,
    ) -> bool {
        let written = &self.text[span.range()];
        match (old, new) {
            (Value::Table(old), _) if is_range(old) => return self.range(old, new),
            (Value::Table(old), Value::Table(table)) if is_variant(self.text, old) => {
                let (name, data) = &old.members()[0];
                let Some(new_data) = table.get(name).filter(|_| table.len() == 1) else {
                    return false;
                };
                return self.change_parts(
                    &data.value,
                    new_data,
                    data.span,
                    spot.member(new, name),
                    indent,
                );
            }
            // A struct is not made into a variant that holds one, as an untagged enum may ask.
            (Value::Table(_), Value::Table(table))
                if table.len() == 1
                    && table.keys().any(|name| super::read::has_variant(spot.expected, name)) =>
            {
                return false;
            }
            (Value::Table(old), Value::Table(_)) => {
                self.table(old, new, span.range().start, spot, indent)
            }
            (Value::List(old), Value::List(new))
                if written.contains(['[', '(']) && !written.contains("b\"") =>
            {
                self.list(old, new, span.range().start, spot);
            }
            _ => return false,
        }
        true
    }

    /// Changes the numbers of `2..5`. False if `new` cannot be written so, as when it lacks an end.
    fn range(&mut self, old: &Table, new: &Value) -> bool {
        let Value::Table(new) = new else { return false };
        let has_number = |name: &Text| matches!(new.get(name), Some(Value::Number(_)));
        if new.len() != old.len() || !old.keys().all(has_number) {
            return false;
        }
        for (name, end) in old.members() {
            if let Some(number) = new.get(name).filter(|number| !same(&end.value, number)) {
                self.splices.replace(end.span.range(), &number.to_string());
            }
        }
        true
    }

    fn table(&mut self, old: &Table, new: &Value, start: usize, spot: Spot, indent: Option<&str>) {
        let Value::Table(table) = new else { return };
        let mut sources = Vec::new();
        for (index, (name, member)) in old.members().iter().enumerate() {
            if let Some(value) = table.get(name) {
                let indent = own_indentation(self.text, member.key_span.range().start);
                self.value(&member.value, value, member.span, spot.member(new, name), indent);
                sources.push(Source::Kept(index));
            }
        }
        let kept = sources.len();
        if kept == old.len() && kept == table.len() {
            return;
        }
        let (first, last) = (old.members().first(), old.members().last());
        let open = self.opening(start, first.map(|(_, it)| it.key_span));
        let mut is_curly = self.text[open..].starts_with('{');
        if !is_curly && spot.expected.rule().is_none() && !is_struct(table, spot.expected) {
            self.make_curly(
                old,
                table,
                start..open,
                last.map_or(open + 1, |(_, it)| it.span.range().end),
            );
            is_curly = true;
        }
        let added: Vec<_> = table.keys().filter(|name| !old.contains(name)).collect();
        let spell = |index: usize, indent: Option<&str>| {
            self.printer.member(new, added[index - kept], spot, is_curly, indent)
        };
        let brackets =
            Brackets::new(self.text, open, old.members().iter().map(|(_, it)| it.span.range().end));
        if let Some(indent) = indent.filter(|_| brackets.is_bare()) {
            let inner = format!("{indent}{}", self.printer.step);
            let lines: String = (0..added.len())
                .map(|index| format!("\n{inner}{},", spell(index, Some(&inner))))
                .collect();
            return self.splices.insert(open + 1, &format!("{lines}\n{indent}"));
        }
        sources.resize(table.len(), Source::New);
        brackets.rewrite(&sources, self.printer.step, &mut self.splices, spell);
    }

    /// Turns a section into a map, which can hold a key such as `"Window Size"`. `name` is all before its bracket.
    fn make_curly(&mut self, old: &Table, new: &Table, name: std::ops::Range<usize>, end: usize) {
        self.splices.replace(name.start..name.end + 1, "{");
        for (name, member) in old.members().iter().filter(|(name, _)| new.contains(name)) {
            self.splices.replace(member.key_span.range(), &quoted(name));
        }
        let mut scanner = Scanner::new(self.text, end);
        if scanner.take(b',').and_then(|_| scanner.take(b')')) == Ok(true) {
            self.splices.replace(scanner.at - 1..scanner.at, "}");
        }
    }

    fn list(&mut self, old: &List, new: &List, start: usize, spot: Spot) {
        let sources = align(old, new);
        for (index, (source, value)) in sources.iter().zip(new.values()).enumerate() {
            if let Source::Kept(kept) = source {
                let item = &old.items()[*kept];
                self.value(&item.value, value, item.span, spot.item(index), None);
            }
        }
        if !sources.iter().copied().eq((0..old.len()).map(Source::Kept)) {
            let open = self.opening(start, old.items().first().map(|first| first.span));
            let brackets = Brackets::new(
                self.text,
                open,
                old.items().iter().map(|item| item.span.range().end),
            );
            let spell = |index: usize, _: Option<&str>| {
                self.printer.value(&new.items()[index].value, spot.item(index), None)
            };
            brackets.rewrite(&sources, self.printer.step, &mut self.splices, spell);
        }
    }

    /// The bracket that holds the elements of the value at `start`. In `Some(Size(w: 1))`, that is the second.
    fn opening(&self, start: usize, first_element: Option<Span>) -> usize {
        let (mut scanner, mut open) = (Scanner::new(self.text, start), start);
        let end = first_element.map_or(self.text.len(), |first| first.range().start);
        while let Ok(Some(next)) = scanner.peek()
            && scanner.at < end
        {
            if matches!(next, b'(' | b'[' | b'{') {
                (open, scanner.at) = (scanner.at, scanner.at + 1);
            } else if scanner.name().is_empty() {
                break;
            }
        }
        open
    }
}
