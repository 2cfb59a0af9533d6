//! The least value of a shape: what a menu starts a new item from, and what tracing tries on a type.

use std::ops::Bound::{Excluded, Included};

use super::bounds::Bounds;
use super::shape::{Form, Shape};
use super::{Number, Path, Value};

/// Many types that are written as text refuse an empty one. These suit a `char`, an IP address, a socket's
/// address and a URL.
const OTHER_TEXTS: [&str; 4] = ["a", "127.0.0.1", "127.0.0.1:1", "http://localhost"];
/// No list or text is made longer than this, whatever its shape asks for.
const LONGEST: usize = 4096;

/// The first variant, the number nearest to zero, the shortest text or list, and no `Option`. `range` narrows a number.
pub fn least(shape: &Shape, range: &Bounds) -> Value {
    let part = |shape: &Shape| least(shape, &Bounds::NONE);
    match &shape.form {
        Form::Any | Form::Null | Form::Optional(_) => Value::Null,
        Form::Bool => Value::Bool(false),
        Form::Const(value) => value.clone(),
        Form::Number { integer, bounds, .. } => {
            Value::Number(nearest_to_zero(&bounds.intersection(range), *integer))
        }
        Form::Text { length, .. } => "a".repeat(length.min.min(LONGEST)).as_str().into(),
        Form::List { leading, length, .. } => {
            let count = length.min.min(LONGEST).max(leading.len());
            Value::List((0..count).map(|index| part(shape.item(index))).collect())
        }
        Form::Struct { fields, .. } => {
            Value::Table(fields.iter().map(|it| (it.name.clone(), part(&it.shape))).collect())
        }
        Form::Map { .. } => Value::Table(Default::default()),
        Form::Variant { name, data } => {
            Value::Table([(name.clone(), part(data))].into_iter().collect())
        }
        Form::OneOf { options, .. } => options.first().map_or(Value::Null, |first| part(first)),
    }
}

/// As [`least`], with another number or text in each part that the type refuses, as `NonZero` does a 0.
/// `refused_part` gives the path of such a part, or `None` for a value that the type takes.
pub fn least_valid(
    shape: &Shape,
    range: &Bounds,
    refused_part: &dyn Fn(&Value) -> Option<Path>,
) -> Option<Value> {
    let (mut value, mut mended) = (least(shape, range), Vec::new());
    while let Some(path) = refused_part(&value) {
        let others = match value.at(&path).filter(|_| !mended.contains(&path))? {
            Value::Number(_) => vec![Value::Number(Number::Unsigned(1))],
            Value::Text(_) => OTHER_TEXTS.map(Value::from).into(),
            _ => return None,
        };
        others.into_iter().find(|other| {
            value.put(&path, Some(other.clone()));
            refused_part(&value).as_ref() != Some(&path)
        })?;
        mended.push(path);
    }
    Some(value)
}

fn nearest_to_zero(bounds: &Bounds, is_integer: bool) -> Number {
    let number =
        |it: f64| if is_integer { Number::from_integer(it as i128) } else { Number::Float(it) };
    let ends = [bounds.min, bounds.max].map(|end| match end {
        Included(end) | Excluded(end) => end.as_f64(),
        _ => 0.0,
    });
    // An excluded end gives way to the next whole number, or to the middle of a narrow range.
    let [min, max] = ends;
    let near = [0.0, min, max, min + 1.0, max - 1.0].into_iter();
    let nearest =
        near.filter(|it| bounds.contains(number(*it))).min_by(|a, b| a.abs().total_cmp(&b.abs()));
    number(nearest.unwrap_or(min.midpoint(max)))
}
