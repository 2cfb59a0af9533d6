//! Where a value goes in the text of a JSON file.

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

use super::text_file::{Splice, indentation, line_around};
use crate::declare::JSON_DIALECT;
use crate::load::patch::nested;

pub(super) fn splices(text: &str, path: &[String], value: &Value) -> Result<Vec<Splice>, String> {
    let within = |path: &[String]| nested(path.iter().map(String::as_str), value.clone());
    let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &JSON_DIALECT);
    let Some(root) = parsed.map_err(|error| error.to_string())?.value else {
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        return Ok(vec![(text.len()..text.len(), format!("{gap}{:#}\n", within(path)))]);
    };
    let (mut node, mut rest) = (&root, path);
    while let [name, tail @ ..] = rest {
        let child = match node {
            ast::Value::Object(object) => match object.get(name) {
                Some(property) => Some(&property.value),
                None => return Ok(append(text, object, name, &within(tail))),
            },
            ast::Value::Array(array) => {
                name.parse().ok().and_then(|index: usize| array.elements.get(index))
            }
            _ => None,
        };
        let Some(child) = child else { break };
        (node, rest) = (child, tail);
    }
    Ok(vec![(node.start()..node.end(), within(rest).to_string())])
}

/// Adds a property in the layout of its neighbours.
fn append(text: &str, object: &ast::Object, name: &str, value: &Value) -> Vec<Splice> {
    let (name, open) = (Value::from(name), object.start() + 1);
    let lines = |indent: &str| format!("\n{name}: {value:#}").replace('\n', &format!("\n{indent}"));
    let Some(last) = object.properties.last() else {
        let outer = indentation(text, open);
        let close = if text[open..object.end()].contains('\n') {
            String::new()
        } else {
            format!("\n{outer}")
        };
        return vec![(open..open, lines(&format!("{outer}  ")) + &close)];
    };
    let (end, line_end) = (last.end(), line_around(text, last.end()).end);
    if line_end >= object.end() {
        return vec![(end..end, format!(", {name}: {value}"))];
    }
    // A comment at the end of the line stays with the value that it is about.
    let after = text[end..line_end].trim_start();
    let (has_comma, after) =
        after.strip_prefix(',').map_or((false, after), |after| (true, after.trim_start()));
    let new = lines(indentation(text, last.start()));
    match (has_comma, after.is_empty() || after.starts_with("//")) {
        (true, true) => vec![(line_end..line_end, new + ",")],
        (false, true) => {
            vec![(end..end, ",".into()), (line_end..line_end, new)]
        }
        _ => vec![(end..end, format!(",{new}"))],
    }
}
