//! Compares a value with its shape, and finds every mismatch and not only the first.
//!
//! A mismatch is no verdict. A schema leaves out `alias`, `other` and `deserialize_with`, so the type
//! may accept what its shape does not know. Only the limits that a schema states are certain.

use foldhash::HashSet;

use super::bounds::Bounds;
use super::error::ValueError;
use super::kind::ProblemKind;
use super::merge::{MergeRule, Merging, REPLACE, replacement};
use super::number::Number;
use super::path::Path;
use super::shape::{Form, Keys, Length, Shape};
use super::suggest::{did_you_mean, nearest};
use super::tree::{List, Table, Text, Value};

/// Each mismatch has a message, so a huge list of nothing but mistakes must not get them all.
const MAX_MISMATCHES: usize = 2000;

pub struct Mismatch {
    pub error: ValueError,
    pub if_accepted: IfAccepted,
    /// For an unknown key, the address of its table's shape. Keys of one name in tables of one
    /// shape all fare alike, so the type need be asked about only one.
    pub table_shape: usize,
    /// The one value that can have been meant, such as the number for `"-7.5"`.
    pub correction: Option<Value>,
}

/// What is left of a mismatch when the type accepts the value.
#[derive(Clone, Copy, PartialEq)]
pub enum IfAccepted {
    /// Nothing: the shape did not know an alias, say.
    Nothing,
    /// A warning. serde drops a set's repeated item, and fills a struct from a list by position,
    /// which breaks when a field is added.
    Warning,
    /// An error: the value breaks a bound or a length.
    Error,
}

impl Mismatch {
    pub fn new(error: ValueError, if_accepted: IfAccepted) -> Self {
        Self { error, if_accepted, table_shape: 0, correction: None }
    }

    pub fn is_certain(&self) -> bool {
        self.if_accepted == IfAccepted::Error
    }
}

#[derive(Default)]
pub struct Check {
    pub mismatches: Vec<Mismatch>,
    /// What serde needs spelled otherwise: `12` for `12.0`, and the part that a `Duration` lacks.
    pub respellings: Vec<(Path, Value)>,
}

impl Check {
    /// Checks one layer's value, which may lack what merges in from beneath. `range` narrows it, if
    /// it is a number.
    #[inline]
    pub fn of(rule: MergeRule, range: &Bounds, value: &Value) -> Self {
        let mut check = Self::default();
        if !is_plainly_right(rule.shape, range, value) {
            check.value(rule, range, value);
        }
        check
    }

    /// Checks a value that must be complete.
    #[inline]
    pub fn of_whole(shape: &Shape, range: &Bounds, value: &Value) -> Self {
        Self::of(MergeRule::new(shape, Merging::Whole), range, value)
    }

    /// Whether there are at most unknown keys.
    pub fn is_usable(&self) -> bool {
        self.mismatches.iter().all(|mismatch| mismatch.error.is_unknown_key())
    }

    pub fn respell(&mut self, value: &mut Value) {
        self.respellings.drain(..).for_each(|(path, part)| value.put(&path, Some(part)));
    }

    fn value(&mut self, rule: MergeRule, range: &Bounds, value: &Value) {
        let shape = rule.shape;
        if let Some(exact) = replacement(value).filter(|_| rule.joins()) {
            return self.part(|| REPLACE.into(), MergeRule::new(shape, Merging::Whole), exact);
        }
        match (shape.bare(), value) {
            (Form::Any, _) | (Form::Bool, Value::Bool(_)) => {}
            (_, Value::Null) if shape.is_nullable() => {}
            (Form::Const(constant), _) if constant == value => {}
            (Form::Number { integer, bounds, .. }, Value::Number(number)) => {
                let bounds = bounds.intersection(range);
                match number.as_integer() {
                    _ if !number.is_finite() => self.certain(not_finite()),
                    _ if !bounds.contains(*number) => {
                        let ((min, max), found) = (bounds.as_f64(), Some(number.as_f64()));
                        let kind = ProblemKind::OutOfRange { min, max, found };
                        self.certain(ValueError::mismatch(kind, &shape.expected(range), value));
                    }
                    None if *integer => self.mismatch(|| mismatch(shape, range, value)),
                    Some(whole) if *integer && matches!(number, Number::Float(_)) => {
                        let whole = Value::Number(Number::from_integer(whole));
                        self.respellings.push((Path::new(), whole));
                    }
                    _ => {}
                }
            }
            (Form::Text { length, .. }, Value::Text(text)) => {
                self.length(shape, *length, text.chars().count(), value);
            }
            (Form::List { length, unique, .. }, Value::List(list)) => {
                self.list(shape, list);
                self.length(shape, *length, list.len(), value);
                if *unique && has_repeats(list) {
                    let kind = ProblemKind::RepeatedItem;
                    self.warn(|| ValueError::mismatch(kind, &shape.expected(range), value));
                }
            }
            (Form::Struct { .. } | Form::Map { .. }, Value::Table(table)) => {
                self.table(rule, value, table);
            }
            (Form::Struct { .. }, Value::List(_)) => self.warn(|| mismatch(shape, range, value)),
            (Form::Variant { name, .. }, Value::Table(table))
                if table.len() == 1 && table.contains(name) =>
            {
                self.table(rule, value, table);
            }
            (Form::OneOf { .. }, Value::Table(table)) if rule.joins() => {
                self.table(rule, value, table);
            }
            (Form::OneOf { options, .. }, _) => match best_option(options, value) {
                Some(best) => {
                    self.mismatches.extend(best.mismatches);
                    self.respellings.extend(best.respellings);
                }
                None => self.wrong_sort(shape, range, value),
            },
            _ => self.wrong_sort(shape, range, value),
        }
    }

    fn wrong_sort(&mut self, shape: &Shape, range: &Bounds, value: &Value) {
        if self.mismatches.len() < MAX_MISMATCHES {
            let correction = value.as_text().and_then(|text| only_reading(shape, range, text));
            let error = mismatch(shape, range, value);
            self.mismatches
                .push(Mismatch { correction, ..Mismatch::new(error, IfAccepted::Nothing) });
        }
    }

    fn part(&mut self, name: impl Fn() -> Text, rule: MergeRule, value: &Value) {
        if is_plainly_right(rule.shape, &Bounds::NONE, value) {
            return;
        }
        let (mismatches, respellings) = (self.mismatches.len(), self.respellings.len());
        self.value(rule, &Bounds::NONE, value);
        self.mismatches[mismatches..]
            .iter_mut()
            .for_each(|mismatch| mismatch.error.path.insert(0, name()));
        self.respellings[respellings..].iter_mut().for_each(|(path, _)| path.insert(0, name()));
    }

    fn list(&mut self, shape: &Shape, list: &List) {
        for (index, item) in list.values().enumerate() {
            let rule = MergeRule::new(shape.item(index), Merging::Whole);
            self.part(|| index.to_string().into(), rule, item);
        }
    }

    fn table(&mut self, rule: MergeRule, value: &Value, table: &Table) {
        let (shape, has_entries) = (rule.shape, rule.joins_entries());
        if !rule.joins() {
            self.missing_fields(shape, table);
        }
        for (name, member) in table.iter() {
            if let Form::Map { keys, values } = &shape.form
                && is_plainly_right(values, &Bounds::NONE, member)
                && keys.accept(name)
            {
                continue;
            }
            if shape.child(name).is_none() {
                if self.mismatches.len() < MAX_MISMATCHES {
                    let error = unknown_part(shape, name);
                    let table_shape = std::ptr::from_ref(shape).addr();
                    self.mismatches.push(Mismatch {
                        table_shape,
                        ..Mismatch::new(error, IfAccepted::Nothing)
                    });
                }
                continue;
            }
            let inner = rule.child(Some(value), name);
            let is_entry_marker =
                member.is_null() || replacement(member).is_some() && !inner.joins();
            if !(has_entries && is_entry_marker) {
                self.part(|| name.clone(), inner, member);
            }
        }
    }

    fn missing_fields(&mut self, shape: &Shape, table: &Table) {
        let gives_some = || shape.fields().iter().any(|field| table.contains(&field.name));
        for field in shape.fields().iter().filter(|f| f.required && !table.contains(&f.name)) {
            if shape.is_duration() && gives_some() {
                self.respellings
                    .push((vec![field.name.clone()], Value::Number(Number::Unsigned(0))));
            } else {
                self.mismatch(|| ValueError::missing_field(&field.name));
            }
        }
    }

    fn length(&mut self, shape: &Shape, due: Length, found: usize, value: &Value) {
        if !due.contains(found) {
            let kind = ProblemKind::WrongLength { min: due.min, max: due.max };
            self.certain(ValueError::mismatch(kind, &shape.expected(&Bounds::NONE), value));
        }
    }

    fn mismatch(&mut self, error: impl FnOnce() -> ValueError) {
        if self.mismatches.len() < MAX_MISMATCHES {
            self.mismatches.push(Mismatch::new(error(), IfAccepted::Nothing));
        }
    }

    fn warn(&mut self, error: impl FnOnce() -> ValueError) {
        if self.mismatches.len() < MAX_MISMATCHES {
            self.mismatches.push(Mismatch::new(error(), IfAccepted::Warning));
        }
    }

    /// These have room of their own, so that no flood of harmless mismatches hides one.
    fn certain(&mut self, error: ValueError) {
        if self.mismatches.len() < 2 * MAX_MISMATCHES {
            self.mismatches.push(Mismatch::new(error, IfAccepted::Error));
        }
    }
}

/// Most values are scalars of the right sort, and this is all that they cost.
#[inline]
pub fn is_plainly_right(shape: &Shape, range: &Bounds, value: &Value) -> bool {
    match (&shape.form, value) {
        (Form::Bool, Value::Bool(_)) => true,
        (Form::Text { length, .. }, Value::Text(_)) => length.is_any(),
        (Form::Number { integer, bounds, .. }, Value::Number(number)) => {
            let is_right_sort = match number {
                Number::Float(float) => !integer && float.is_finite(),
                _ => true,
            };
            is_right_sort && bounds.contains(*number) && range.contains(*number)
        }
        _ => false,
    }
}

/// The check against the option that suits `value` best, if it resembles any.
fn best_option(options: &[std::sync::Arc<Shape>], value: &Value) -> Option<Check> {
    let mut best: Option<Check> = None;
    for option in options {
        if matches!(&option.form, Form::Const(constant) if constant != value) {
            continue;
        }
        let check = Check::of_whole(option, &Bounds::NONE, value);
        // Of `I(i32)` and `F(f64)`, serde takes `2.0` for the second. So the first gets it as a 2
        // only if no option takes it as it is.
        if check.mismatches.is_empty() && check.respellings.is_empty() {
            return Some(check);
        }
        let is_meant = value.as_table().is_some_and(|table| option.is_named_by(table));
        let badness = |check: &Check| (!check.is_usable(), check.mismatches.len());
        let is_better = best.as_ref().is_none_or(|best| badness(&check) < badness(best));
        if is_better && (is_meant || check.is_usable()) {
            best = Some(check);
        }
    }
    best
}

/// What text in the place of a number, a switch or a choice stands for, if that is certain.
fn only_reading(shape: &Shape, range: &Bounds, text: &str) -> Option<Value> {
    let text = text.trim();
    let letters = |name: &str| name.to_lowercase().replace(['_', '-', ' '], "");
    let choices = shape.choices().into_iter().filter(|choice| letters(choice) == letters(text));
    let mut readings: Vec<Value> = choices.map(Value::from).collect();
    readings.extend(switch(text).map(Value::Bool));
    readings.extend(Number::parse(text).map(Value::Number));
    let mut fitting = readings.into_iter().filter_map(|mut reading| {
        let mut check = Check::of_whole(shape, range, &reading);
        check.respell(&mut reading);
        check.mismatches.is_empty().then_some(reading)
    });
    fitting.next().filter(|_| fitting.next().is_none())
}

/// The words that people write for a `bool`.
pub fn switch(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" | "1" => Some(true),
        "false" | "off" | "no" | "0" => Some(false),
        _ => None,
    }
}

fn has_repeats(list: &List) -> bool {
    let distinct: HashSet<String> = list.values().map(Value::to_string).collect();
    distinct.len() < list.len()
}

fn not_finite() -> ValueError {
    ValueError::new(ProblemKind::NotFinite, "the number is not finite")
}

fn mismatch(shape: &Shape, range: &Bounds, value: &Value) -> ValueError {
    let (mut kind, choices) = (ProblemKind::WrongType { expected: shape.kind() }, shape.choices());
    let is_number = |text: &str| text.parse().is_ok_and(f64::is_finite);
    let help = match (shape.bare(), value.as_text()) {
        (Form::Number { .. }, Some(text)) if is_number(text) => {
            Some("write the number without quotes".into())
        }
        (Form::Number { .. }, Some(text)) if is_number(&text.replace(',', ".")) => {
            Some("use a decimal point, as in `0.5`, and no thousands separator".into())
        }
        (Form::Bool, Some("true" | "false")) => Some("write it without quotes".into()),
        (Form::Bool, Some(text)) => {
            switch(text).map(|is_on| format!("write {is_on}, without quotes"))
        }
        (Form::Text { .. }, None) if matches!(value, Value::Number(_)) => {
            Some("put it in quotes".into())
        }
        (_, Some(text)) if !choices.is_empty() => {
            let suggestion = nearest(text, choices.iter().copied());
            kind = ProblemKind::UnknownChoice {
                choices: choices.iter().map(|choice| (*choice).to_owned()).collect(),
                suggestion: suggestion.map(str::to_owned),
            };
            suggestion.map(did_you_mean)
        }
        _ => None,
    };
    ValueError::mismatch(kind, &shape.expected(range), value).with_help(help)
}

/// The error for a name that is no part of `shape`.
pub fn unknown_part(shape: &Shape, name: &str) -> ValueError {
    let mut error = ValueError::unknown_key(nearest(name, shape.child_names()));
    error.help.get_or_insert_with(|| match shape.bare() {
        Form::Map { keys: Keys::Integer { .. }, .. } => "the keys here are whole numbers".into(),
        Form::Map { .. } => format!("the keys here are {}", shape.child_names().join(", ")),
        _ => format!("the value is {}", shape.expected(&Bounds::NONE)),
    });
    error.under(&[name.into()])
}
