//! Checks a JSON value against a [`Shape`], finding every flaw and not only the first.

use std::collections::HashSet;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::bounds::Bounds;
use super::flaw::{Fault, Flaw};
use super::shape::{Form, Keys, Shape};
use super::suggest::did_you_mean;

/// Up to here, an `f64` holds every whole number exactly.
const LARGEST_EXACT: f64 = 9_007_199_254_740_992.0;

/// How much of a value must be present.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    Whole,
    /// One layer's share: a struct may lack fields.
    Part,
    /// One layer's share of a `merge` map, where `null` removes an entry.
    Entries,
}

impl Shape {
    /// Whether anything of `value` can be used. Unknown keys are taken out of it, as are the bad
    /// members of a partial table, and `12.0` becomes `12` where a whole number is due.
    pub fn admit(&self, value: &mut Value, fit: Fit, flaws: &mut Vec<Flaw>) -> bool {
        let fits = match (&self.form, &mut *value) {
            (Form::Any, _) | (Form::Null | Form::Optional(_), Value::Null) => true,
            (Form::Optional(inner), _) => return inner.admit(value, fit, flaws),
            (Form::Bool, Value::Bool(_)) => true,
            (Form::Const(constant), value) => constant == value,
            (Form::Number { integer, bounds, .. }, Value::Number(number)) => {
                let whole = |float: &f64| float.fract() == 0.0 && float.abs() <= LARGEST_EXACT;
                if let Some(float) = number.as_f64().filter(|f| *integer && whole(f)) {
                    *number = if number.is_f64() { (float as i64).into() } else { number.clone() };
                }
                !(*integer && number.is_f64()) && bounds.contains(number)
            }
            (Form::Text { length, .. }, Value::String(text)) => {
                (length.min == 0 && length.max.is_none()) || length.contains(text.chars().count())
            }
            (Form::List { leading, rest, length, unique }, Value::Array(items)) => {
                let mut good = true;
                let shapes = leading.iter().chain(rest.iter().cycle());
                for (index, (item, shape)) in items.iter_mut().zip(shapes).enumerate() {
                    good &= shape.admit_part(&index, item, Fit::Whole, flaws);
                }
                let distinct = || items.iter().collect::<HashSet<_>>().len() == items.len();
                if length.contains(items.len()) && (!unique || distinct()) {
                    return good;
                }
                false
            }
            (Form::Struct { .. } | Form::Map { .. }, Value::Object(table)) => {
                return self.admit_table(table, fit, flaws);
            }
            (Form::Variant { name, data }, Value::Object(table)) if table.len() == 1 => {
                match table.get_mut(name) {
                    Some(value) => return data.admit_part(name, value, Fit::Whole, flaws),
                    None => false,
                }
            }
            (Form::OneOf(options), _) => match admit_option(options, value, flaws) {
                Some(usable) => return usable,
                None => false,
            },
            _ => false,
        };
        if !fits {
            flaws.push(self.mismatch(value, &Bounds::NONE));
        }
        fits
    }

    pub fn mismatch(&self, value: &Value, range: &Bounds) -> Flaw {
        let help = match (self.bare(), value.as_str()) {
            (Form::Number { .. }, Some(text)) if text.parse().is_ok_and(f64::is_finite) => {
                Some("write the number without quotes".into())
            }
            (Form::Number { .. }, Some(text))
                if text.replace(',', ".").parse().is_ok_and(f64::is_finite) =>
            {
                Some("use a decimal point, as in `0.5`, and no thousands separator".into())
            }
            (Form::Bool, Some("true" | "false")) => Some("write it without quotes".into()),
            (Form::Text { .. }, None) if value.is_number() => Some("put it in quotes".into()),
            (_, Some(text)) => did_you_mean(text, self.choices()),
            _ => None,
        };
        Flaw::mismatch(self.expected(range), value).with_help(help)
    }

    pub fn unknown_part(&self, name: &str) -> Flaw {
        let help = did_you_mean(name, self.child_names()).unwrap_or_else(|| match self.bare() {
            Form::Map { keys: Keys::Integer { .. }, .. } => {
                "the keys here are whole numbers".into()
            }
            Form::Map { .. } => format!("the keys here are {}", self.child_names().join(", ")),
            _ => format!("the value is {}", self.expected(&Bounds::NONE)),
        });
        Flaw::new(Fault::UnknownKey).with_help(Some(help)).under(&[name])
    }

    fn admit_part(
        &self,
        name: &dyn ToString,
        value: &mut Value,
        fit: Fit,
        flaws: &mut Vec<Flaw>,
    ) -> bool {
        let before = flaws.len();
        let usable = self.admit(value, fit, flaws);
        flaws[before..].iter_mut().for_each(|flaw| flaw.path.insert(0, name.to_string()));
        usable
    }

    fn admit_table(&self, table: &mut Map<String, Value>, fit: Fit, flaws: &mut Vec<Flaw>) -> bool {
        let is_map = matches!(self.form, Form::Map { .. });
        let merges = if is_map { fit == Fit::Entries } else { fit != Fit::Whole };
        let (was_empty, mut complete) = (table.is_empty(), true);
        if let (Form::Struct { fields, .. }, false) = (&self.form, merges) {
            for field in fields.iter().filter(|f| f.required && !table.contains_key(&f.name)) {
                flaws.push(Flaw::new(Fault::Refused(format!("`{}` is missing", field.name))));
                complete = false;
            }
        }
        table.retain(|name, value| {
            let Some(shape) = self.child(name) else {
                flaws.push(self.unknown_part(name));
                return false;
            };
            let removal = is_map && merges && value.is_null();
            let fit = if merges { Fit::Part } else { Fit::Whole };
            let usable = removal || shape.admit_part(name, value, fit, flaws);
            complete &= usable;
            usable
        });
        if merges { was_empty || !table.is_empty() } else { complete }
    }

    /// Whether `value` was meant as this option of an enum, however wrong the rest of it is.
    fn claims(&self, value: &Value) -> bool {
        match (&self.form, value) {
            (Form::Variant { name, .. }, Value::Object(table)) => table.contains_key(name),
            (Form::Struct { fields, .. }, Value::Object(table)) => fields.iter().any(|field| {
                matches!(&field.shape.form, Form::Const(tag) if table.get(&field.name) == Some(tag))
            }),
            _ => false,
        }
    }
}

/// Admits `value` as the option that suits it best, or gives `None` if it resembles none.
fn admit_option(options: &[Arc<Shape>], value: &mut Value, flaws: &mut Vec<Flaw>) -> Option<bool> {
    let mut best: Option<(bool, Value, Vec<Flaw>)> = None;
    for option in options {
        match &option.form {
            Form::Const(constant) if constant == value => return Some(true),
            Form::Const(_) => continue,
            _ => {}
        }
        let (mut trial, mut found) = (value.clone(), Vec::new());
        let usable = option.admit(&mut trial, Fit::Whole, &mut found);
        let better =
            best.as_ref().is_none_or(|(was, _, had)| (!usable, found.len()) < (!was, had.len()));
        if better && (usable || option.claims(value)) {
            best = Some((usable, trial, found));
        }
    }
    let (usable, admitted, found) = best?;
    *value = admitted;
    flaws.extend(found);
    Some(usable)
}
