//! The values of settings that are declared as data. They have no Rust type, so their shape alone says what is valid.

use std::any::TypeId;

use super::codec::{Codec, Identity, Primitive};
use super::erased::{AnyValue, erase};
use super::table::{Declaration, KeyIndex};
use crate::value::bounds::{Bounds, included};
use crate::value::check::Check;
use crate::value::shape::{Form, Shape};
use crate::value::{Number, ProblemKind, SerdeError, SerdeReason, Value, ValueKind};

/// What a module that is declared as data has in place of the derive's table.
pub static DECLARATION: Declaration = Declaration {
    module: "",
    doc: &[],
    package: None,
    requires: None,
    rule: None,
    version: 1,
    migrate: Some(|_, _| Err("a declaration as data has no migrations".into())),
    fields: &[],
    key_index: KeyIndex { text: "", places: &[[0; 3]] },
    has_similar_keys: false,
};

/// The types that a handle to such a setting can have.
static HANDLE_TYPES: [&Codec; 6] = [
    Codec::primitive::<bool>(),
    Codec::primitive::<i64>(),
    Codec::primitive::<f32>(),
    Codec::primitive::<f64>(),
    Codec::primitive::<String>(),
    Codec::primitive::<serde_json::Value>(),
];

/// Such a setting's value is the tree itself. `encode` also takes what one of its handles writes.
pub static CODEC: Codec = Codec {
    conform: Some(conformed),
    ..Codec::with::<Value, Value, false>(
        |value| Ok(erase(value.clone())),
        encode,
        |_| Shape::of(Form::Any),
    )
};

/// The codec of the handle's type `id`, if that can hold every value of `shape`.
pub fn codec_of_handle(id: TypeId, shape: &Shape) -> Option<&'static Codec> {
    let fits = match (Primitive::of(id).map(|(_, form)| form), &shape.form) {
        (None, _) => true,
        (_, Form::Optional(_)) => false,
        (Some(Form::Text { .. }), Form::OneOf { options, .. }) => {
            options.len() == shape.choices().len()
        }
        (Some(Form::Number { integer: true, .. }), Form::Number { integer: true, bounds, .. }) => {
            bounds.intersection(&Bounds { min: included(i64::MIN), max: included(i64::MAX) })
                == *bounds
        }
        (Some(form), _) => Shape::of(form).kind() == shape.kind(),
    };
    handle_type(id).filter(|_| fits)
}

fn handle_type(id: TypeId) -> Option<&'static Codec> {
    HANDLE_TYPES
        .into_iter()
        .find(|codec| matches!((codec.identity)(), Identity { value_type, .. } if value_type == id))
}

fn encode(value: &AnyValue) -> Result<Value, SerdeError> {
    match handle_type(value.type_id()) {
        Some(codec) => (codec.encode)(value),
        None => Ok(super::codec::typed::<Value>(value).clone()),
    }
}

/// Does for a shape what a derived `Deserialize` does for a type: it refuses what does not fit, and passes over a
/// struct's unknown field.
fn conformed(shape: &Shape, value: &Value) -> Result<Value, SerdeError> {
    let (mut check, mut value) = (Check::of_whole(shape, &Bounds::NONE, value), value.clone());
    check.respell(&mut value);
    for mismatch in check.mismatches {
        let (error, holder) = (&mismatch.error, mismatch.error.path.split_last());
        let reason = match &error.kind {
            ProblemKind::MissingField { name } => SerdeReason::MissingField(name.into()),
            _ if !error.is_unknown_key() => SerdeReason::Other(error.message()),
            _ if holder.is_some_and(|(_, path)| shape.at(Some(&value), path).is_map()) => {
                SerdeReason::BadKey(error.message())
            }
            _ => {
                value.put(&error.path, None);
                continue;
            }
        };
        return Err(error
            .path
            .iter()
            .rfold(SerdeError::new(reason), |it, name| it.under(name.clone())));
    }
    Ok(with_floats(shape, value))
}

/// A `1` where a number may have a fraction is `1.0`, as it is after a trip through an `f64`.
fn with_floats(shape: &Shape, mut value: Value) -> Value {
    if let (ValueKind::Float, Value::Number(number)) = (shape.kind(), &value) {
        return Value::Number(Number::Float(number.as_f64()));
    }
    let before = value.clone();
    for name in crate::value::diff::part_names(&before, &before) {
        if let Some(part) = value.child_mut(&name) {
            *part = with_floats(shape.child_in(Some(&before), &name), std::mem::take(part));
        }
    }
    value
}
