//! Finds the [`Shape`] of a type that has no schema, from what its `Deserialize` asks for.
//!
//! A part that cannot be told is `Any`, as with `flatten`, `tag` and `untagged`. A shape's bounds and lengths refuse
//! values, so each is first tried on the type.

mod aliases;
mod probe;

use std::ops::Bound::{Included, Unbounded};
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::bounds::Bounds;
use super::least::least_valid;
use super::shape::{Field, Form, Keys, Length, Shape};
use super::{MAX_DEPTH, Number, SerdeError, SerdeReason, Table, Value, encode};
pub use aliases::RoundTrip;
pub use probe::{Deserialize, Probe};
use probe::{Names, Request, Step};

struct Tracer {
    deserialize: Deserialize,
    /// The way to the part that is being traced.
    steps: Vec<Step>,
    /// By the name of the type's visitor. While a type is being traced it is `Any`, so that it can contain itself.
    known: HashMap<&'static str, Arc<Shape>>,
    may_have_aliased_variants: bool,
}

pub fn trace(deserialize: Deserialize, round_trip: RoundTrip) -> Arc<Shape> {
    let (steps, known, may_have_aliased_variants) = Default::default();
    let mut tracer = Tracer { deserialize, steps, known, may_have_aliased_variants };
    let shape = tracer.shape();
    if tracer.may_have_aliased_variants { aliases::without(&shape, round_trip) } else { shape }
}

pub fn trace_type<T: Serialize + DeserializeOwned>() -> Arc<Shape> {
    trace(|probe| T::deserialize(probe).map(drop), &|value| encode(&T::deserialize(value)?))
}

impl Tracer {
    fn shape(&mut self) -> Arc<Shape> {
        let asked = probe::ask(self.deserialize, &self.steps);
        let Some((request, visitor)) = asked.filter(|_| self.steps.len() < 2 * MAX_DEPTH) else {
            return Shape::of(Form::Any);
        };
        let Some(visitor) = visitor else { return Shape::of(self.form(request)) };
        if !self.known.contains_key(visitor) {
            self.known.insert(visitor, Shape::of(Form::Any));
            let shape = Shape::of(self.form(request));
            self.known.insert(visitor, shape);
        }
        self.known[visitor].clone()
    }

    fn form(&mut self, request: Request) -> Form {
        let text = |length| Form::Text { length, pattern: None };
        match request {
            Request::Any | Request::UnitVariant => Form::Any,
            Request::Unit => Form::Null,
            Request::Bool => Form::Bool,
            Request::Integer { min, max } => self.integer(min, max),
            Request::Float { single } => {
                Form::Number { integer: false, single, bounds: Bounds::NONE }
            }
            Request::Char if self.try_value(&"ab".into()).is_err() => {
                text(Length { min: 1, max: Some(1) })
            }
            Request::Char | Request::Text => text(Length::default()),
            Request::Optional => Form::Optional(self.at(Step::Inner, Self::shape)),
            Request::Newtype => self.at(Step::Inner, Self::shape).form.clone(),
            Request::List { of_type } => Form::List {
                leading: Vec::new(),
                rest: Some(self.at(Step::Item(Vec::new()), Self::shape)),
                length: Length::default(),
                unique: of_type.split('<').next().is_some_and(|name| name.ends_with("Set")),
            },
            Request::Tuple(length) => self.tuple(length),
            Request::Map => self.map(),
            Request::Struct(name, fields) => self.structure(name, fields),
            Request::Enum(_, variants) => self.variants(variants),
        }
    }

    fn integer(&self, min: i128, max: i128) -> Form {
        let end = |end: i128, beyond: i128| {
            let beyond = Value::Number(Number::from_integer(beyond));
            let is_end = self.try_value(&beyond).is_err();
            if is_end { Included(Number::from_integer(end)) } else { Unbounded }
        };
        let bounds = Bounds { min: end(min, min - 1), max: end(max, max + 1) };
        Form::Number { integer: true, single: false, bounds }
    }

    fn tuple(&mut self, length: usize) -> Form {
        let (mut leading, mut before) = (Vec::new(), Vec::new());
        for _ in 0..length {
            let (shape, sample) = self.at(Step::Item(before.clone()), Self::shape_and_sample);
            leading.push(shape);
            before.push(sample.unwrap_or_default());
        }
        // The last fields of a tuple struct may have defaults.
        before.pop();
        let may_be_shorter = self.try_value(&Value::List(before.into_iter().collect())).is_ok();
        let length = Length { min: if may_be_shorter { 0 } else { length }, max: Some(length) };
        Form::List { leading, rest: None, length, unique: false }
    }

    fn map(&mut self) -> Form {
        let (key, sample) = self.at(Step::Key, Self::shape_and_sample);
        let keys = match &key.form {
            // A struct with `flatten` asks for a map, and takes any key.
            Form::Any => return Form::Any,
            Form::Number { integer: true, bounds, .. } => {
                Keys::Integer { signed: bounds.contains(Number::Negative(-1)) }
            }
            Form::OneOf { .. } if !key.has_parts() => {
                Keys::Named(key.choices().into_iter().map(Into::into).collect())
            }
            _ => Keys::Text,
        };
        Form::Map { keys, values: self.at(Step::Member(sample.unwrap_or_default()), Self::shape) }
    }

    fn structure(&mut self, name: &str, names: Names) -> Form {
        if self.is_adjacently_tagged(name, names) {
            return Form::Any;
        }
        let (mut fields, mut samples) = (Vec::<Field>::new(), Table::default());
        for &name in names {
            let (shape, sample) = self.at(Step::Member(name.into()), Self::shape_and_sample);
            samples.insert(name.into(), sample.unwrap_or_default());
            // serde lists a field's aliases beside its name. Given two of them, it refuses, and says the real name.
            let real_name = fields.last().and_then(|last| {
                match self.try_value(&only(&samples, &[&last.name, name])).err()?.reason() {
                    SerdeReason::RepeatedField(real_name) => Some(*real_name),
                    _ => None,
                }
            });
            if real_name.is_none() {
                fields.push(Field { name: name.into(), shape, required: false, is_shared: false });
            } else if let Some(last) = fields.last_mut().filter(|_| real_name == Some(name)) {
                last.name = name.into();
            }
        }
        let mut required = Vec::new();
        while let Err(error) = self.try_value(&only(&samples, &required))
            && let SerdeReason::MissingField(name) = error.reason()
            && let Some(&name) = names.iter().find(|it| name == **it && !required.contains(*it))
        {
            required.push(name);
        }
        fields.iter_mut().for_each(|field| field.required = required.contains(&&*field.name));
        let is_duration = name == "Duration" && names == ["secs", "nanos"];
        Form::Struct { fields, rest: None, is_duration }
    }

    /// With `#[serde(tag = "t", content = "c")]`, an enum asks for a struct whose first field is that same enum.
    fn is_adjacently_tagged(&mut self, name: &str, fields: Names) -> bool {
        let [tag, content] = fields else { return false };
        matches!(self.request_of((*tag).into()), Some(Request::Enum(of_tag, _)) if of_tag == name)
            && matches!(self.request_of((*content).into()), Some(Request::Any))
    }

    fn variants(&mut self, names: Names) -> Form {
        // A variant can be given by its index too. With aliases there are more names than indices.
        let last = Value::Number(Number::Unsigned(names.len().saturating_sub(1) as u64));
        let beyond = Value::Number(Number::Unsigned(names.len() as u64));
        self.may_have_aliased_variants |=
            self.request_of(last).is_none() || self.request_of(beyond).is_some();
        let option = |&name: &&'static str| match self.request_of(name.into())? {
            Request::UnitVariant => Some(Shape::of(Form::Const(name.into()))),
            _ => {
                let data = self.at(Step::Member(name.into()), Self::shape);
                Some(Shape::of(Form::Variant { name: name.into(), data }))
            }
        };
        let options: Vec<_> = names.iter().filter_map(option).collect();
        if options.is_empty() { Form::Any } else { Form::OneOf { options, fields: Vec::new() } }
    }

    /// The part's shape, and a value that it takes, if one can be found.
    fn shape_and_sample(&mut self) -> (Arc<Shape>, Option<Value>) {
        let shape = self.shape();
        let refused_part = |value: &Value| Some(self.try_value(value).err()?.path().to_vec());
        let sample = least_valid(&shape, &Bounds::NONE, &refused_part);
        (shape, sample)
    }

    fn request_of(&mut self, member: Value) -> Option<Request> {
        let ask = |this: &mut Self| probe::ask(this.deserialize, &this.steps);
        self.at(Step::Member(member), ask).map(|(request, _)| request)
    }

    fn try_value(&self, value: &Value) -> Result<(), SerdeError> {
        probe::try_value(self.deserialize, &self.steps, value)
    }

    fn at<R>(&mut self, step: Step, look: impl FnOnce(&mut Self) -> R) -> R {
        self.steps.push(step);
        let found = look(self);
        self.steps.pop();
        found
    }
}

fn only(table: &Table, names: &[&str]) -> Value {
    let member = |name: &&str| Some(((*name).into(), table.get(name)?.clone()));
    Value::Table(names.iter().filter_map(member).collect())
}
