//! JSON with comments and trailing commas, and nothing looser.

use std::collections::HashMap;
use std::ops::Range;

use figment::value::{Dict, Empty, Tag, Value};
use jsonc_parser::CollectOptions;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;

use super::document::{Outline, Parsed, Spans, SyntaxError};
use crate::declare::{JSON_DIALECT, MAX_DEPTH};

pub(super) fn parse(text: &str) -> Parsed {
    let mut errors = Vec::new();
    if let Some(dict) = super::plain_json::parse(text) {
        return Parsed { dict, errors };
    }
    let dict = syntax(text).and_then(|root| match root {
        None => Ok(Dict::new()),
        Some(ast::Value::Object(root)) => table(&root, 1, &mut errors),
        Some(other) => Err(SyntaxError::new(
            other.start()..other.start(),
            "a settings file is a table: start it with `{`",
        )),
    });
    dict.map_or_else(Parsed::from, |dict| Parsed { dict, errors })
}

/// Parses one value, as typed in a variable or on a command line.
pub(super) fn parse_value(text: &str) -> Result<Option<Value>, SyntaxError> {
    let mut errors = Vec::new();
    let parsed = syntax(text)?.map(|root| value(&root, 0, &mut errors)).transpose()?;
    errors.pop().map_or(Ok(parsed), Err)
}

pub(super) fn outline(text: &str) -> Outline {
    fn visit(node: &ast::Value, key: Range<usize>, path: &mut Vec<String>, outline: &mut Outline) {
        let mut enter = |name: String, key, node| {
            path.push(name);
            visit(node, key, path, outline);
            path.pop();
        };
        let scalar = match node {
            ast::Value::Object(object) => {
                let properties = object.properties.iter();
                properties.for_each(|p| enter(p.name.as_str().into(), span(&p.name), &p.value));
                None
            }
            ast::Value::Array(array) => {
                let items = array.elements.iter().enumerate();
                items.for_each(|(i, item)| enter(i.to_string(), item.start()..item.start(), item));
                None
            }
            scalar => Some(span(scalar)),
        };
        outline.insert(path.clone(), Spans { key, scalar });
    }
    let mut outline = Outline::new();
    if let Ok(Some(root)) = syntax(text) {
        visit(&root, 0..0, &mut Vec::new(), &mut outline);
    }
    outline
}

fn syntax(text: &str) -> Result<Option<ast::Value<'_>>, SyntaxError> {
    match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &JSON_DIALECT) {
        Ok(parsed) => Ok(parsed.value),
        Err(error) => {
            let span = error.range().start..error.range().end;
            Err(match error.kind() {
                ParseErrorKind::NestingDepthExceeded => SyntaxError::too_deep(span),
                kind => SyntaxError::new(span, format!("not valid JSON: {kind}")),
            })
        }
    }
}

fn table(
    object: &ast::Object,
    depth: usize,
    errors: &mut Vec<SyntaxError>,
) -> Result<Dict, SyntaxError> {
    let mut dict = Dict::new();
    for property in &object.properties {
        dict.insert(property.name.as_str().to_owned(), value(&property.value, depth, errors)?);
    }
    if dict.len() < object.properties.len() {
        let mut seen = HashMap::new();
        for name in object.properties.iter().map(|property| &property.name) {
            if let Some(first) = seen.insert(name.as_str(), name.start()) {
                // Neither value is known to be the intended one.
                dict.remove(name.as_str());
                errors.push(SyntaxError::repeated(name.as_str(), span(name), Some(first)));
            }
        }
    }
    Ok(dict)
}

fn value(
    node: &ast::Value,
    depth: usize,
    errors: &mut Vec<SyntaxError>,
) -> Result<Value, SyntaxError> {
    Ok(match node {
        ast::Value::Object(_) | ast::Value::Array(_) if depth >= MAX_DEPTH => {
            return Err(SyntaxError::too_deep(node.start()..node.start() + 1));
        }
        ast::Value::Object(object) => Value::Dict(Tag::Default, table(object, depth + 1, errors)?),
        ast::Value::Array(array) => {
            let items = array.elements.iter().map(|item| value(item, depth + 1, errors));
            Value::Array(Tag::Default, items.collect::<Result<_, _>>()?)
        }
        ast::Value::StringLit(text) => text.value.to_string().into(),
        ast::Value::BooleanLit(boolean) => boolean.value.into(),
        ast::Value::NullKeyword(_) => Empty::None.into(),
        ast::Value::NumberLit(number) => match number.value.parse::<i128>() {
            Ok(whole) if number.value != "-0" => whole.into(),
            _ => number.value.parse().unwrap_or(f64::NAN).into(),
        },
    })
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}
