//! The variants of an enum, as the choices of a row.

use super::options::name_of;
use crate::value::Value;
use crate::value::shape::{Form, Shape};

/// Each variant of `shape` with its name. `None` if it is no enum, or if nothing in a value names its variant, as with
/// `untagged`.
pub(super) fn named(shape: &Shape) -> Option<Vec<(String, &Shape)>> {
    let shape = shape.without_option();
    match &shape.form {
        Form::OneOf { options, .. } => {
            options.iter().map(|option| Some((name(option)?, &**option))).collect()
        }
        Form::Const(_) | Form::Variant { .. } => Some(vec![(name(shape)?, shape)]),
        _ => None,
    }
}

/// The variant of `shape` that `value` is.
pub(super) fn in_force<'a>(shape: &'a Shape, value: &Value) -> Option<&'a Shape> {
    let shape = shape.without_option();
    let Form::OneOf { options, .. } = &shape.form else {
        return Some(shape).filter(|_| !value.is_null());
    };
    let mut options = options.iter().map(|option| &**option);
    let constant = options.find(|it| matches!(&it.form, Form::Const(name) if name == value));
    constant.or_else(|| shape.variant_of(value))
}

fn name(variant: &Shape) -> Option<String> {
    match &variant.form {
        Form::Const(value) => Some(name_of(value)),
        Form::Variant { name, .. } => Some(name.to_string()),
        Form::Struct { fields, .. } => {
            let own: Vec<_> = fields.iter().filter(|field| !field.is_shared).collect();
            let tags = own.iter().filter_map(|field| match &field.shape.form {
                Form::Const(tag) => Some(name_of(tag)),
                _ => None,
            });
            match (tags.collect::<Vec<_>>(), &own[..]) {
                (tags, _) if !tags.is_empty() => Some(tags.join(" ")),
                // A flattened enum without a `tag` adds one field, which has the variant's name.
                (_, [only]) if fields.len() > 1 => Some(only.name.to_string()),
                _ => None,
            }
        }
        _ => None,
    }
}
