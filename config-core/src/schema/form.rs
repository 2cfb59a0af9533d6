//! The schema of a value. It mirrors `value::check`, which is why it is written from the shape and
//! not taken from the type: a layer may give only part of a struct, and no unknown field.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::value::Number;
use crate::value::bounds::{Bounds, included};
use crate::value::merge::{MergeRule, Merging, REPLACE};
use crate::value::shape::{Form, Keys, Length, Shape};

/// A version of JSON Schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Draft {
    /// Draft 2020-12.
    #[default]
    #[cfg_attr(feature = "cli", value(name = "2020-12"))]
    Draft2020,
    /// Draft 7, for older tools.
    #[cfg_attr(feature = "cli", value(name = "7"))]
    Draft7,
}

/// `range` narrows a number.
pub(super) fn schema(rule: MergeRule, range: &Bounds, draft: Draft) -> Value {
    let shape = rule.shape;
    let inner =
        |shape: &Shape, merging| schema(MergeRule::new(shape, merging), &Bounds::NONE, draft);
    let whole = |shape: &Arc<Shape>| inner(shape, Merging::Whole);
    let mut schema = match &shape.form {
        Form::Any => json!({}),
        Form::Null => json!({"type": "null"}),
        Form::Bool => json!({"type": "boolean"}),
        Form::Const(value) => json!({"const": value.to_json()}),
        Form::Number { integer, single, bounds } => {
            let mut bounds = bounds.intersection(range);
            if *single {
                bounds = bounds
                    .intersection(&Bounds { min: included(f32::MIN), max: included(f32::MAX) });
            }
            let mut schema = json!({"type": if *integer { "integer" } else { "number" }});
            bound(&mut schema, bounds.min, ["minimum", "exclusiveMinimum"]);
            bound(&mut schema, bounds.max, ["maximum", "exclusiveMaximum"]);
            schema
        }
        Form::Text { length, pattern } => {
            let mut schema = sized("string", *length, ["minLength", "maxLength"]);
            pattern.iter().for_each(|pattern| schema["pattern"] = json!(pattern));
            schema
        }
        Form::List { leading, rest, length, unique } => {
            let mut schema = sized("array", *length, ["minItems", "maxItems"]);
            let [leading_word, rest_word] = match draft {
                Draft::Draft7 if !leading.is_empty() => ["items", "additionalItems"],
                _ => ["prefixItems", "items"],
            };
            if !leading.is_empty() {
                schema[leading_word] = leading.iter().map(whole).collect();
            }
            rest.iter().for_each(|rest| schema[rest_word] = whole(rest));
            if *unique {
                schema["uniqueItems"] = true.into();
            }
            schema
        }
        Form::Struct { .. } => table(rule, rule.joins(), draft),
        Form::Map { keys, values } => {
            let values = if rule.joins() {
                nullable(inner(values, rule.merging_of_parts()))
            } else {
                whole(values)
            };
            let mut schema = json!({"type": "object", "additionalProperties": values});
            match keys {
                Keys::Text => {}
                Keys::Named(names) => {
                    schema["propertyNames"] =
                        json!({"enum": names.iter().map(|name| name.as_str()).collect::<Value>()})
                }
                Keys::Integer { signed } => {
                    let pattern = if *signed { "^-?[0-9]+$" } else { "^[0-9]+$" };
                    schema["propertyNames"] = json!({"pattern": pattern});
                }
            }
            schema
        }
        Form::Variant { name, data } => json!({
            "type": "object",
            "properties": {name.as_str(): whole(data)},
            "required": [name.as_str()],
            "additionalProperties": false,
        }),
        Form::OneOf { options, .. }
            if options.len() == shape.choices().len() && !shape.has_parts() =>
        {
            choices(options.iter().map(|option| &**option))
        }
        Form::OneOf { options, .. } if rule.joins() => {
            let option = |shape: &Arc<Shape>| table(MergeRule { shape, ..rule }, true, draft);
            json!({"anyOf": options.iter().map(option).collect::<Value>()})
        }
        Form::OneOf { options, .. } => {
            json!({"anyOf": options.iter().map(whole).collect::<Value>()})
        }
        Form::Optional(shape) => nullable(self::schema(MergeRule { shape, ..rule }, range, draft)),
    };
    let is_table = matches!(shape.form, Form::Struct { .. } | Form::Map { .. });
    if is_table && rule.joins() {
        allow_replacing(&mut schema, inner(shape, Merging::Whole));
    }
    shape.doc.iter().for_each(|doc| schema["description"] = json!(doc));
    shape.control.iter().for_each(|control| schema["x-control"] = json!(control));
    schema
}

/// Lets a table that merges be given as `{"$replace": whole}`. Forms and completion pass over `patternProperties`.
fn allow_replacing(schema: &mut Value, whole: Value) {
    schema["patternProperties"] = json!({r"^\$replace$": whole});
    if let Some(names) = schema.get_mut("propertyNames") {
        *names = json!({"anyOf": [names.take(), {"const": REPLACE}]});
    }
}

/// A struct. One that merges may lack any field.
fn table(rule: MergeRule, merges: bool, draft: Draft) -> Value {
    let Form::Struct { fields, rest, is_duration } = &rule.shape.form else {
        return schema(rule, &Bounds::NONE, draft);
    };
    let part = |shape: &Shape, is_in_variant: bool| {
        let merging =
            if merges && !is_in_variant { rule.merging_of_parts() } else { Merging::Whole };
        schema(MergeRule::new(shape, merging), &Bounds::NONE, draft)
    };
    let rest = rest.as_ref().map_or(false.into(), |rest| part(rest, false));
    let mut schema = json!({"type": "object", "properties": {}, "additionalProperties": rest});
    let has_flattened_enum = fields.iter().any(|field| field.is_shared);
    for (index, field) in fields.iter().enumerate() {
        let property = &mut schema["properties"][field.name.as_str()];
        *property = part(&field.shape, has_flattened_enum && !field.is_shared);
        property["x-order"] = index.into();
    }
    if !merges && !is_duration {
        schema["required"] =
            fields.iter().filter(|f| f.required).map(|f| f.name.as_str()).collect();
    }
    schema
}

/// The variants of a plain enum. `enumDescriptions` is the keyword that editors show.
pub(super) fn choices<'a>(options: impl Iterator<Item = &'a Shape>) -> Value {
    let options =
        options.map(|option| (option.choices().concat(), option.doc.clone().unwrap_or_default()));
    let (names, docs): (Vec<_>, Vec<_>) = options.unzip();
    json!({"type": "string", "enum": names, "enumDescriptions": docs})
}

fn nullable(mut schema: Value) -> Value {
    if schema.get("const").is_some() {
        schema = json!({"anyOf": [schema]});
    }
    let none = [
        ("enum", Value::Null),
        ("enumDescriptions", json!("None.")),
        ("anyOf", json!({"type": "null"})),
    ];
    for (keyword, none) in none {
        if let Some(Value::Array(list)) = schema.get_mut(keyword).filter(|l| !has(l, &none)) {
            list.push(none);
        }
    }
    if let Some(name @ Value::String(_)) = schema.get_mut("type").filter(|name| *name != "null") {
        *name = json!([name, "null"]);
    }
    schema
}

fn has(list: &Value, item: &Value) -> bool {
    list.as_array().is_some_and(|list| list.contains(item))
}

fn bound(schema: &mut Value, end: Bound<Number>, [closed, open]: [&str; 2]) {
    match end.map(|end| crate::value::Value::Number(end).to_json()) {
        Included(end) => schema[closed] = end,
        Excluded(end) => schema[open] = end,
        Unbounded => {}
    }
}

fn sized(kind: &str, length: Length, [min, max]: [&str; 2]) -> Value {
    let mut schema = json!({"type": kind});
    if length.min > 0 {
        schema[min] = length.min.into();
    }
    length.max.iter().for_each(|length| schema[max] = json!(length));
    schema
}
