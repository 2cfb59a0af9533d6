//! Where a value goes in the text of a TOML file. toml_edit only finds the places: its own printing
//! would regroup dotted keys.

use std::ops::Range;

use serde_json::Value;
use toml_edit::{Document, Item, Table};

use super::text_file::{Splice, indentation, line_around};
use crate::load::patch::nested;
use crate::load::toml::{key_text, value_text};

pub(super) fn splices(text: &str, path: &[String], value: &Value) -> Result<Vec<Splice>, String> {
    let spell = |value: &Value| {
        value_text(value)
            .ok_or("needs `null` or a number that TOML lacks: reset it, or save to a JSON file")
    };
    let (document, new) =
        (Document::parse(text).map_err(|error| error.message().to_owned())?, spell(value)?);
    // `home` is the innermost table that has braces or a header, and so can take a dotted key.
    let (mut item, mut home, mut depth) = (document.as_item(), (document.as_item(), 0), 0);
    while let Some(child) = path.get(depth).and_then(|name| child(item, name)) {
        (item, depth) = (child, depth + 1);
        let has_header =
            item.as_table().is_some_and(|table| !table.is_implicit() && !table.is_dotted());
        if depth < path.len()
            && (has_header || item.as_inline_table().is_some_and(|table| !table.is_dotted()))
        {
            home = (item, depth);
        }
    }
    let is_written_out =
        item.is_value() && item.as_table_like().is_none_or(|table| !table.is_dotted());
    let mut splices = Vec::new();
    if depth == path.len() || !item.is_table_like() {
        if let Some(span) = item.span().filter(|_| is_written_out) {
            return Ok(vec![(
                span,
                spell(&nested(path[depth..].iter().map(String::as_str), value.clone()))?,
            )]);
        }
        if home.0.is_value() {
            return Err("is spread over an inline table: write it in by hand".into());
        }
        remove(text, item, &mut splices);
    }
    let dotted =
        |path: &[String]| path.iter().map(|name| key_text(name)).collect::<Vec<_>>().join(".");
    let entry = format!("{} = {new}", dotted(&path[home.1..]));
    let values = match home.0 {
        Item::Table(table) => table.get_values(),
        inline => inline.as_inline_table().map(|table| table.get_values()).unwrap_or_default(),
    };
    let spans = values.iter().filter_map(|(_, value)| value.span());
    let last = spans
        .filter(|span| !splices.iter().any(|(gone, _)| gone.contains(&span.start)))
        .max_by_key(|span| span.end);
    let continues_dotted_keys = values.iter().any(|(keys, _)| keys[0].get() == path[home.1]);
    let passes_a_header =
        child(home.0, &path[home.1]).and_then(Item::as_table).is_some_and(|t| !t.is_dotted());
    let head = home.0.span().unwrap_or_default();
    let at = |at: usize| at..at;
    splices.push(match (home.0.is_value(), last) {
        (true, Some(last)) => (at(last.end), format!(", {entry}")),
        (true, None) => (at(head.start + 1), format!(" {entry} ")),
        _ if path.len() > home.1 + 1
            && !continues_dotted_keys
            && (home.1 == 0 || passes_a_header) =>
        {
            let (section, name) = path.split_at(path.len() - 1);
            let gap = if text.is_empty() {
                ""
            } else if text.ends_with('\n') {
                "\n"
            } else {
                "\n\n"
            };
            (at(text.len()), format!("{gap}[{}]\n{} = {new}\n", dotted(section), dotted(name)))
        }
        (_, Some(last)) => (
            at(line_around(text, last.end).end),
            format!("\n{}{entry}", indentation(text, last.start)),
        ),
        _ if home.1 == 0 => (at(0), entry + "\n"),
        _ => (at(line_around(text, head.start).end), format!("\n{entry}")),
    });
    Ok(splices)
}

fn child<'a>(item: &'a Item, name: &str) -> Option<&'a Item> {
    item.get(name).or_else(|| item.get(name.parse::<usize>().ok()?))
}

/// Removes the lines of a value that is spread over headers or dotted keys.
fn remove(text: &str, item: &Item, splices: &mut Vec<Splice>) {
    let lines = |span: Range<usize>| {
        let end = text[span.end..].find('\n').map_or(text.len(), |length| span.end + length + 1);
        (line_around(text, span.start).start..end, String::new())
    };
    let tables: Vec<&Table> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter().collect(),
        value => return splices.extend(value.span().map(lines)),
    };
    for table in tables {
        let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
        splices.extend(header.map(|span| lines(span.start..span.start)));
        table.iter().for_each(|(_, item)| remove(text, item, splices));
    }
}
