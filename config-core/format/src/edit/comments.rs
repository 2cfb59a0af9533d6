//! Finding a text's comments.

use super::lines::comment_end;
use crate::value::Order;
use crate::value::{Span, Table, Value};

/// The comments of `text`, which parses to `root`, in their order.
pub fn comments<'a>(text: &'a str, root: &Table) -> Vec<&'a str> {
    let mut scalars = Vec::new();
    collect_scalars(&Value::Table(root.clone()), Span::default(), &mut scalars);
    scalars.order_by_key(|span| span.start);
    let (mut found, mut at) = (Vec::new(), 0);
    let end = std::iter::once(text.len()..text.len());
    for scalar in scalars.iter().map(|span| span.range()).chain(end) {
        // Between two values, a quote starts a key, which may well have a `#` in it.
        while let Some(next) =
            text.get(at..scalar.start).and_then(|gap| gap.find(['#', '/', '"', '\'']))
        {
            let start = at + next;
            if text[start..].starts_with(['#', '/']) {
                at = comment_end(text, start);
                found.push(&text[start..at]);
            } else {
                at = quoted_end(text, start);
            }
        }
        at = at.max(scalar.end);
    }
    found
}

fn collect_scalars(value: &Value, span: Span, scalars: &mut Vec<Span>) {
    match value {
        Value::Table(table) => {
            table.members().iter().for_each(|(_, it)| collect_scalars(&it.value, it.span, scalars));
        }
        Value::List(list) => {
            list.items().iter().for_each(|it| collect_scalars(&it.value, it.span, scalars));
        }
        _ => scalars.push(span),
    }
}

fn quoted_end(text: &str, start: usize) -> usize {
    let (bytes, mut at) = (text.as_bytes(), start + 1);
    while at < bytes.len() && bytes[at] != bytes[start] {
        at += if bytes[start] == b'"' && bytes[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}
