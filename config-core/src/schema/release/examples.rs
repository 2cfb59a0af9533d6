//! Values at the edges of a shape: each end of a range, each variant, and the shortest and longest
//! text or list. They differ from the first one in one spot each, so their number grows only with
//! the size of the type.

use std::collections::HashSet;
use std::ops::Bound::{Excluded, Included, Unbounded};

use crate::value::bounds::Bounds;
use crate::value::shape::{Field, Form, Keys, Length, Shape};
use crate::value::{Number, Table, Text, Value};

/// `{"$repeat": [500, "x"]}` stands for a text of 500 `x`, and `{"$repeat": [500, [7]]}` for a list.
pub(super) const REPEAT: &str = "$repeat";
/// What stands for any length.
pub(super) const LONGEST: usize = 10_000;
pub(super) const MAX_EXAMPLES: usize = 2000;

/// `sample` is a value that is known to be valid, and comes first. The others keep what they do not
/// vary from it, since only the type knows what a part such as an address must look like.
pub(super) fn examples(shape: &Shape, range: &Bounds, sample: Option<&Value>) -> Vec<Value> {
    let mut all: Vec<Value> = sample.cloned().into_iter().collect();
    all.extend(match &shape.form {
        Form::Any => vec![whole(1), "text".into(), Value::Bool(true), list([]), table([])],
        Form::Null => vec![Value::Null],
        Form::Bool => vec![Value::Bool(true), Value::Bool(false)],
        Form::Const(value) => vec![value.clone()],
        Form::Number { integer: true, bounds, .. } => integers(&bounds.intersection(range)),
        Form::Number { single, bounds, .. } => floats(&bounds.intersection(range), *single),
        Form::Text { length, .. } => texts(*length),
        Form::List { leading, rest: None, .. } => tuples(leading, sample),
        Form::List { rest: Some(item), length, unique, .. } => {
            lists(item, *length, *unique, sample)
        }
        Form::Struct { fields, .. } => structs(fields, sample),
        Form::Map { keys, values } => maps(keys, values, sample),
        Form::Variant { name, data } => {
            let inner = parts(data, sample.and_then(|sample| sample.child(name)));
            inner.into_iter().map(|data| table([(name.clone(), data)])).collect()
        }
        Form::OneOf { options, .. } => {
            let sampled = sample.and_then(|sample| shape.variant_of(sample));
            let of_option = |option: &Shape| {
                parts(option, sample.filter(|_| sampled.is_some_and(|it| std::ptr::eq(it, option))))
            };
            options.iter().flat_map(|option| of_option(option)).collect()
        }
        Form::Optional(inner) => {
            let mut all = examples(inner, range, sample.filter(|sample| !sample.is_null()));
            all.push(Value::Null);
            all
        }
    });
    let mut seen = HashSet::new();
    all.retain(|example| seen.insert(example.to_string()));
    all.truncate(MAX_EXAMPLES);
    all
}

/// `example` with its long text or list spelled out, at no more than `limit`. `None` if it has none.
pub(super) fn spelled_out(example: &Value, limit: usize) -> Option<Value> {
    if let Some(repeat) = example.as_table().and_then(|table| table.get(REPEAT)) {
        let Value::Number(count) = repeat.child("0")? else { return None };
        let count = usize::try_from(count.as_integer()?).ok()?.min(limit);
        return Some(match repeat.child("1")? {
            Value::Text(_) => Value::from(&*"x".repeat(count)),
            items => list(std::iter::repeat_n(items.child("0")?.clone(), count)),
        });
    }
    crate::value::diff::part_names(example, example).into_iter().find_map(|name| {
        let part = spelled_out(example.child(&name)?, limit)?;
        let mut whole = example.clone();
        whole.put(&[name], Some(part));
        Some(whole)
    })
}

fn parts(shape: &Shape, sample: Option<&Value>) -> Vec<Value> {
    examples(shape, &Bounds::NONE, sample)
}

fn integers(bounds: &Bounds) -> Vec<Value> {
    let end = |end, inward: i128| match end {
        Included(end) | Excluded(end) => {
            let rounded = |end: f64| if inward > 0 { end.ceil() } else { end.floor() } as i128;
            let whole = Number::as_integer(end).unwrap_or_else(|| rounded(end.as_f64()));
            Some(if bounds.contains(Number::from_integer(whole)) { whole } else { whole + inward })
        }
        Unbounded => None,
    };
    let low = end(bounds.min, 1).unwrap_or(i64::MIN.into());
    let high = end(bounds.max, -1).unwrap_or(u64::MAX.into());
    // A finding should quote a number that somebody might really have.
    let everyday =
        if high - low > 10_000 { vec![1, 0, -1, 1000] } else { vec![low.midpoint(high)] };
    let all = everyday.into_iter().chain([low, high]);
    all.filter(|number| (low..=high).contains(number)).map(whole).collect()
}

fn floats(bounds: &Bounds, is_single: bool) -> Vec<Value> {
    let number =
        |float: f64| if is_single { Number::from_f32(float as f32) } else { Number::Float(float) };
    let largest = if is_single { 3.4e38 } else { 1e308 };
    let step = |end: f64, is_up: bool| match (is_single, is_up) {
        (true, true) => f64::from((end as f32).next_up()),
        (true, false) => f64::from((end as f32).next_down()),
        (false, true) => end.next_up(),
        (false, false) => end.next_down(),
    };
    let end = |end, is_low: bool| match end {
        Included(end) | Excluded(end) if bounds.contains(number(Number::as_f64(end))) => {
            end.as_f64()
        }
        Included(end) | Excluded(end) => step(end.as_f64(), is_low),
        Unbounded if is_low => -largest,
        Unbounded => largest,
    };
    let (low, high) = (end(bounds.min, true), end(bounds.max, false));
    // One has a fraction, for a change to whole numbers.
    let everyday =
        if high - low > 10_000.0 { vec![0.5, 0.0, -1.0, 1000.0, low + 0.5] } else { vec![] };
    let all =
        everyday.into_iter().chain([low, high, low + (high - low).min(1.0) / 2.0]).map(number);
    all.filter(|number| number.is_finite() && bounds.contains(*number)).map(Value::Number).collect()
}

fn texts(length: Length) -> Vec<Value> {
    let words =
        ["text", "Any text, ünï 1!"].into_iter().filter(|it| length.contains(it.chars().count()));
    let shortest = Value::from(&*"x".repeat(length.min.min(LONGEST)));
    words.map(Value::from).chain([shortest, repeated(length, "x".into())]).collect()
}

fn tuples(members: &[std::sync::Arc<Shape>], sample: Option<&Value>) -> Vec<Value> {
    let names: Vec<Text> = (0..members.len()).map(|index| index.to_string().into()).collect();
    let members = names.iter().zip(members.iter().map(|member| &**member));
    varied(list(names.iter().map(|_| Value::Null)), members, sample)
}

fn lists(item: &Shape, length: Length, is_set: bool, sample: Option<&Value>) -> Vec<Value> {
    let items = parts(item, sample.and_then(|sample| sample.child("0")));
    let Some(first) = items.first() else { return vec![list([])] };
    let plain = || items.iter().filter(|item| spelled_out(item, 0).is_none()).cloned();
    let filler =
        |count| if is_set { plain().take(count).collect() } else { vec![first.clone(); count] };
    let shortest = length.min.min(LONGEST);
    let with = |item: &Value| {
        let mut items: Vec<Value> = filler(shortest.max(1));
        if !items.contains(item) {
            items.pop();
            items.push(item.clone());
        }
        list(items)
    };
    let longest = if is_set {
        list(filler(length.max.unwrap_or(LONGEST)))
    } else {
        repeated(length, list([first.clone()]))
    };
    items.iter().map(with).chain([list(filler(shortest)), longest]).collect()
}

fn structs(fields: &[Field], sample: Option<&Value>) -> Vec<Value> {
    let members = fields.iter().map(|field| (&field.name, &*field.shape));
    let mut all = varied(table([]), members, sample);
    let Some(Value::Table(full)) = all.first().cloned() else { return all };
    // With only what it must have; and with one field, as a layer may give it.
    let is_required =
        |name: &Text| fields.iter().any(|field| field.name == *name && field.required);
    let members = || full.iter().map(|(name, value)| (name.clone(), value.clone()));
    all.extend([table(members().filter(|(name, _)| is_required(name))), table(members().take(1))]);
    all
}

fn maps(keys: &Keys, values: &Shape, sample: Option<&Value>) -> Vec<Value> {
    let entry = sample.and_then(Value::as_table).and_then(|table| table.iter().next());
    let mut names: Vec<Text> = entry.map(|(name, _)| name.clone()).into_iter().collect();
    names.extend(match keys {
        Keys::Text => vec!["name".into(), "Any name".into()],
        Keys::Integer { signed } => {
            let all = ["1", "0", "255", "65535", "4294967295", "-1"].map(Text::from);
            all[..all.len() - usize::from(!signed)].to_vec()
        }
        Keys::Named(names) => names.clone(),
    });
    let values = parts(values, entry.map(|(_, value)| value));
    let (Some(name), Some(value)) = (names.first(), values.first()) else { return vec![table([])] };
    let by_value = values.iter().map(|value| table([(name.clone(), value.clone())]));
    let by_name = names.iter().map(|name| table([(name.clone(), value.clone())]));
    // The `null` removes an entry of a map that merges.
    by_value.chain(by_name).chain([table([]), table([(name.clone(), Value::Null)])]).collect()
}

/// `base` with the first example of each member, and then with each other example of one member.
fn varied<'a>(
    mut base: Value,
    members: impl Iterator<Item = (&'a Text, &'a Shape)>,
    sample: Option<&Value>,
) -> Vec<Value> {
    let members =
        members.map(|(name, shape)| (name, parts(shape, sample.and_then(|it| it.child(name)))));
    let members: Vec<_> = members.collect();
    for (name, examples) in &members {
        base.put(std::slice::from_ref(name), examples.first().cloned());
    }
    let mut all = vec![base.clone()];
    for (name, examples) in members {
        for example in examples.into_iter().skip(1) {
            let mut varied = base.clone();
            varied.put(std::slice::from_ref(name), Some(example));
            all.push(varied);
        }
    }
    all
}

fn repeated(length: Length, unit: Value) -> Value {
    let count = length.max.unwrap_or(LONGEST).min(LONGEST);
    table([(REPEAT.into(), list([whole(count as i128), unit]))])
}

fn whole(number: i128) -> Value {
    Value::Number(Number::from_integer(number))
}

fn list(items: impl IntoIterator<Item = Value>) -> Value {
    Value::List(items.into_iter().collect())
}

fn table(members: impl IntoIterator<Item = (Text, Value)>) -> Value {
    Value::Table(members.into_iter().collect::<Table>())
}
