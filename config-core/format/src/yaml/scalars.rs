//! What a scalar without quotes is: first by YAML's core schema, and then by the declared type.

use super::slips::without_slips;
use crate::syntax::SyntaxError;
use crate::types::Expected;
use crate::value::shape::Form;
use crate::value::{Number, Span, Table, Value};

pub(super) fn guess(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    }
}

fn number(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let in_base = |digits: &str, base| u64::from_str_radix(digits, base).ok().map(Number::Unsigned);
    match (unsigned, text.split_at_checked(2)) {
        (".inf" | ".Inf" | ".INF" | ".nan" | ".NaN" | ".NAN", _) => {
            text.replace('.', "").parse().ok().map(Number::Float)
        }
        _ if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') => None,
        (_, Some(("0x", digits))) => in_base(digits, 16),
        (_, Some(("0o", digits))) => in_base(digits, 8),
        _ => Number::parse(text),
    }
}

pub(super) fn with_types(
    text: &str,
    guessed: &Table,
    expected: Expected,
    errors: &mut Vec<SyntaxError>,
) -> Table {
    let guessed = without_slips(text, guessed, expected, errors);
    match corrected(text, &Value::Table(guessed.clone()), Span::default(), expected) {
        Some(Value::Table(root)) => root,
        _ => guessed,
    }
}

/// `None` if the guess was right.
fn corrected(text: &str, value: &Value, span: Span, expected: Expected) -> Option<Value> {
    if expected.rule().is_some_and(|rule| matches!(rule.shape.bare(), Form::Any)) {
        return None;
    }
    let mut new: Option<Value> = None;
    let mut put =
        |name: &str, part| new.get_or_insert_with(|| value.clone()).put(&[name.into()], Some(part));
    match value {
        Value::Table(table) => {
            let has_entries = expected.rule().is_some_and(|rule| rule.joins_entries());
            // There, null removes the entry.
            for (name, it) in
                table.members().iter().filter(|(_, it)| !(has_entries && it.value.is_null()))
            {
                if let Some(part) =
                    corrected(text, &it.value, it.span, expected.member(Some(value), name))
                {
                    put(name, part);
                }
            }
        }
        Value::List(list) => {
            for (index, it) in list.items().iter().enumerate() {
                if let Some(part) = corrected(text, &it.value, it.span, expected.item(index)) {
                    put(&index.to_string(), part);
                }
            }
        }
        scalar => return by_type(text.get(span.range())?, scalar, expected),
    }
    new
}

fn by_type(written: &str, guess: &Value, expected: Expected) -> Option<Value> {
    let is_right = match guess {
        Value::Null => expected.rule().is_some_and(|rule| rule.shape.is_nullable()),
        Value::Bool(_) => expected.allows(|form| matches!(form, Form::Bool)),
        Value::Number(_) => expected.allows(|form| matches!(form, Form::Number { .. })),
        _ => expected.allows(|form| matches!(form, Form::Text { .. })),
    };
    match (guess, written) {
        _ if is_right => None,
        // All that was under the key has been commented out.
        (Value::Null, "") if expected.rule().is_none_or(|rule| rule.joins()) => {
            Some(Value::Table(Table::default()))
        }
        (Value::Null, "") => expected.shape().empty_value().filter(|empty| !empty.is_scalar()),
        (Value::Number(_), "0" | "1") if matches!(expected.shape().bare(), Form::Bool) => {
            Some(Value::Bool(written == "1"))
        }
        (Value::Text(_), _) if !expected.allows(|form| matches!(form, Form::Bool)) => None,
        (Value::Text(_), _) => match &*written.to_lowercase() {
            "yes" | "on" => Some(Value::Bool(true)),
            "no" | "off" => Some(Value::Bool(false)),
            _ => None,
        },
        _ => {
            let is_text = |form: &Form| {
                matches!(form, Form::Text { .. })
                    || matches!(form, Form::Const(Value::Text(name)) if name == written)
            };
            expected.allows(is_text).then(|| written.into())
        }
    }
}
