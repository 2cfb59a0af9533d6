//! Valid YAML that does not say what its author meant. `color: #33aaff` has a comment and no value, and
//! `zoom:` with a no-break space after it is one text and no key.

use crate::invisible::{error_at, is_invisible};
use crate::syntax::SyntaxError;
use crate::types::Expected;
use crate::value::Order;
use crate::value::shape::{Form, Keys};
use crate::value::{Member, Span, Table, Value};

/// `root` without the values that have such a slip. Each slip is added to `errors`.
pub(super) fn without_slips(
    text: &str,
    root: &Table,
    expected: Expected,
    errors: &mut Vec<SyntaxError>,
) -> Table {
    // Nearly every file has none, and a look at the text is much quicker than one at each value.
    let has_hash = text.match_indices('#').any(|(at, _)| looks_like_value(&text[at..]));
    if !has_hash && (text.is_ascii() || !text.contains(is_invisible)) {
        return root.clone();
    }
    let mut search = Search { text, slips: Vec::new() };
    let kept = search.table(root, expected).unwrap_or_default();
    // An alias repeats its anchor's slips.
    search.slips.order_by_key(|slip| slip.span.start);
    search.slips.dedup();
    errors.extend(search.slips.into_iter().map(SyntaxError::in_one_value));
    kept
}

/// The `#` of a line like `stripes: [#fff, #000]`, up to the line where the parser stopped at `offset`.
/// Its comment has taken the closing bracket too, so that file does not parse at all.
pub(crate) fn swallowed_bracket(text: &str, offset: usize) -> Option<SyntaxError> {
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if start > offset {
            break;
        }
        if let Some((before, comment)) = line.find('#').map(|hash| line.split_at(hash))
            && looks_like_value(comment)
            && comment.contains([']', '}'])
            && before.trim_end().ends_with(['[', ':', ','])
            && before.matches(['[', '{']).count() > before.matches([']', '}']).count()
            && before.matches(['"', '\'']).count() % 2 == 0
        {
            return Some(comment_error(start + before.len()));
        }
        start += line.len();
    }
    None
}

struct Search<'a> {
    text: &'a str,
    slips: Vec<SyntaxError>,
}

impl Search<'_> {
    /// What can be used of `value`.
    fn value(&mut self, value: &Value, span: Span, expected: Expected) -> Option<Value> {
        let slip = match value {
            Value::Table(table) => return self.table(table, expected).map(Value::Table),
            Value::List(list) => {
                let before = self.slips.len();
                for (index, item) in list.items().iter().enumerate() {
                    self.value(&item.value, item.span, expected.item(index));
                }
                return (self.slips.len() == before).then(|| value.clone());
            }
            Value::Null if span.range().is_empty() => self.swallowed_value(span, expected),
            Value::Text(text) if !takes_text(expected, text) => self.invisible_in_plain(span),
            _ => None,
        };
        let is_usable = slip.is_none();
        self.slips.extend(slip);
        is_usable.then(|| value.clone())
    }

    fn table(&mut self, table: &Table, expected: Expected) -> Option<Table> {
        let (before, whole) = (self.slips.len(), Value::Table(table.clone()));
        let mut usable = Vec::with_capacity(table.len());
        for (name, Member { value, key_span, span }) in table.members() {
            let inner = expected.member(Some(&whole), name);
            // No setting has this key. If a late module takes it, the file is read again for that.
            if expected.rule().is_none() && matches!(inner, Expected::Part(_)) {
                usable.push(Some(value.clone()));
                continue;
            }
            let value = self.value(value, *span, inner);
            let slip = self.invisible_beside_entry(*key_span, expected);
            usable.push(value.filter(|_| slip.is_none()));
            self.slips.extend(slip);
        }
        if self.slips.len() == before {
            return Some(table.clone());
        }
        // A table that replaces the one beneath it is used whole, or not at all.
        if expected.rule().is_some_and(|rule| !rule.joins()) {
            return None;
        }
        let (mut kept, mut usable) = (table.clone(), usable.into_iter());
        kept.retain(|_, value| usable.next().flatten().map(|new| *value = new).is_some());
        Some(kept)
    }

    /// `span` is that of a value which is left out.
    fn swallowed_value(&self, span: Span, expected: Expected) -> Option<SyntaxError> {
        // An empty section or struct changes nothing, so `audio: #todo` loses nothing.
        if expected.rule().is_none_or(|rule| rule.joins() && !rule.shape.is_nullable()) {
            return None;
        }
        let at = self.end_of_lead(span.range().start)?;
        looks_like_value(&self.text[at..]).then(|| comment_error(at))
    }

    /// Where a value that is left out would start: after its key's `:`, or after its item's `-`. The
    /// parser puts the first at the `:`, and the second at the end of the line, after any comment.
    fn end_of_lead(&self, offset: usize) -> Option<usize> {
        let (before, after) = self.text.split_at_checked(offset)?;
        let rest = match after.strip_prefix(':') {
            Some(rest) => rest.trim_start_matches([' ', '\t']),
            None if after.is_empty() || after.starts_with(['\n', '\r']) => {
                let line = &self.text[before.rfind('\n').map_or(0, |end| end + 1)..];
                line.trim_start_matches(' ').strip_prefix('-')?.trim_start_matches([' ', '\t', '-'])
            }
            None => return None,
        };
        Some(self.text.len() - rest.len())
    }

    /// A map takes any key, so nothing else would object to one that only looks like `Space`.
    fn invisible_beside_entry(&self, key: Span, table: Expected) -> Option<SyntaxError> {
        if !matches!(table.shape().bare(), Form::Map { keys: Keys::Text, .. }) {
            return None;
        }
        let (last, _) = self.text.get(key.range())?.char_indices().next_back()?;
        let start = key.range().start;
        error_at(self.text, start).or_else(|| error_at(self.text, start + last))
    }

    fn invisible_in_plain(&self, span: Span) -> Option<SyntaxError> {
        let written = self.text.get(span.range()).filter(|it| !it.starts_with(['"', '\'']))?;
        error_at(self.text, span.range().start + written.find(is_invisible)?)
    }
}

fn comment_error(offset: usize) -> SyntaxError {
    let message = "this `#` starts a comment, so there is no value: put the value in quotes, or a \
                   space after the `#` of a comment";
    SyntaxError::malformed(offset..offset + 1, message)
}

/// `#33aaff` does. `# pick one` and `## Colours` do not.
fn looks_like_value(comment: &str) -> bool {
    let after_hash = comment.strip_prefix('#').unwrap_or_default();
    after_hash.starts_with(|next: char| !next.is_whitespace() && next != '#')
}

fn takes_text(expected: Expected, text: &str) -> bool {
    let takes_it = |form: &Form| match form {
        Form::Const(name) => name.as_text() == Some(text),
        form => matches!(form, Form::Text { .. } | Form::Any),
    };
    expected.rule().is_some() && expected.allows(takes_it)
}
