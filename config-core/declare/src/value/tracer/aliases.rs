//! Takes the aliases of enums' variants out of a traced shape.
//!
//! serde lists them among the names, and only `Serialize` tells which name is the real one. That can be run only on a
//! whole value. So each variant is put into one, which is read and written again.

use std::sync::Arc;

use foldhash::HashMap;

use crate::value::bounds::Bounds;
use crate::value::least::{least, least_valid};
use crate::value::shape::{Form, Keys, Shape};
use crate::value::{SerdeError, Text, Value, index_name};

/// Reads a value as the type, and writes it again.
pub type RoundTrip<'a> = &'a dyn Fn(&Value) -> Result<Value, SerdeError>;

struct Search<'a> {
    round_trip: RoundTrip<'a>,
    done: HashMap<*const Shape, Arc<Shape>>,
}

pub(super) fn without(shape: &Arc<Shape>, round_trip: RoundTrip) -> Arc<Shape> {
    Search { round_trip, done: HashMap::default() }.part(shape, &Value::Null, &[])
}

impl Search<'_> {
    /// `shape` is of the part at `path` in `whole`, which is valid but for that part.
    fn part(&mut self, shape: &Arc<Shape>, whole: &Value, path: &[Text]) -> Arc<Shape> {
        if let Some(done) = self.done.get(&Arc::as_ptr(shape)) {
            return done.clone();
        }
        let Some(mut whole) = self.with_valid(shape, whole, path) else { return shape.clone() };
        let below = |name: &Text| [path, std::slice::from_ref(name)].concat();
        let mut form = shape.form.clone();
        match &mut form {
            Form::Optional(inner) => *inner = self.part(inner, &whole, path),
            Form::Variant { name, data } => *data = self.part(data, &whole, &below(name)),
            Form::Struct { fields, .. } => {
                for field in fields {
                    field.shape = self.part(&field.shape, &whole, &below(&field.name));
                }
            }
            Form::List { leading, rest, .. } => {
                if rest.is_some() {
                    whole.put(path, Some(Value::List([Value::Null].into_iter().collect())));
                }
                for (index, item) in leading.iter_mut().chain(rest).enumerate() {
                    *item = self.part(item, &whole, &below(&index_name(index)));
                }
            }
            Form::Map { keys, values } => {
                let mut key = Text::from("1");
                if let Keys::Named(names) = keys {
                    let all = names.clone();
                    let entry = |name: &Text| self.with_valid(values, &whole, &below(name));
                    names.retain(|name| !self.is_alias(name, &all, entry(name), path));
                    key = names.first().cloned().unwrap_or(key);
                }
                *values = self.part(values, &whole, &below(&key));
            }
            Form::OneOf { options, .. } => {
                let name = |option: &Arc<Shape>| variant_name(&least(option, &Bounds::NONE));
                let all: Vec<_> = options.iter().filter_map(name).collect();
                options.retain(|option| {
                    let sample = self.with_valid(option, &whole, path);
                    !name(option).is_some_and(|name| self.is_alias(&name, &all, sample, path))
                });
                options.iter_mut().for_each(|option| *option = self.part(option, &whole, path));
            }
            _ => {}
        }
        self.done.entry(Arc::as_ptr(shape)).or_insert(Shape::of(form)).clone()
    }

    /// Whether `name`, which `whole` has at `path`, is written back as another of `all`.
    fn is_alias(&self, name: &Text, all: &[Text], whole: Option<Value>, path: &[Text]) -> bool {
        let written =
            whole.and_then(|whole| variant_name((self.round_trip)(&whole).ok()?.at(path)?));
        written.is_some_and(|written| written != *name && all.contains(&written))
    }

    /// `whole`, with a value of `shape` at `path` that the type takes.
    fn with_valid(&self, shape: &Shape, whole: &Value, path: &[Text]) -> Option<Value> {
        let with = |part: &Value| {
            let mut whole = whole.clone();
            whole.put(path, Some(part.clone()));
            whole
        };
        let refused_part = |part: &Value| {
            let error = (self.round_trip)(&with(part)).err()?;
            Some(error.path().strip_prefix(path).unwrap_or_default().to_vec())
        };
        least_valid(shape, &Bounds::NONE, &refused_part).map(|part| with(&part))
    }
}

/// The text, or the first key of the table.
fn variant_name(value: &Value) -> Option<Text> {
    value.as_text().map(Text::from).or_else(|| value.as_table()?.keys().next().cloned())
}
