//! Reads a [`Shape`] from the schema that schemars generates.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use foldhash::HashMap;
use schemars::generate::SchemaSettings;
use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::bounds::Bounds;
use super::encode::encode;
use super::number::Number;
use super::order::Order;
use super::shape::{Field, Form, Keys, Length, Shape};

type Object = Map<String, Value>;

/// Each type gets a generator of its own, so two types of one name never meet.
pub fn read(schema_of_type: fn(&mut SchemaGenerator) -> Schema) -> Arc<Shape> {
    let mut generator = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    let schema = schema_of_type(&mut generator);
    ShapeReader { definitions: generator.definitions(), open: Vec::new(), done: HashMap::default() }
        .shape(schema.as_value())
}

struct ShapeReader<'a> {
    definitions: &'a Object,
    /// The definitions being read. Where a type contains itself, its shape is `Any`.
    open: Vec<String>,
    done: HashMap<String, Arc<Shape>>,
}

impl ShapeReader<'_> {
    fn shape(&mut self, schema: &Value) -> Arc<Shape> {
        match schema {
            Value::Object(schema) => self.object(schema, false),
            _ => Shape::of(Form::Any),
        }
    }

    /// `named` tells a struct from a map with enum keys, which schemars writes alike but inline.
    fn object(&mut self, schema: &Object, named: bool) -> Arc<Shape> {
        if let Some(reference) = schema.get("$ref").and_then(Value::as_str) {
            return self.reference(reference, schema);
        }
        let doc = ["title", "description"].map(|key| schema.get(key).and_then(Value::as_str));
        let doc = doc.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        let control = schema.get("x-control").and_then(Value::as_str).map(str::to_owned);
        let (form, doc) = (self.form(schema, named), Some(doc).filter(|doc| !doc.is_empty()));
        Arc::new(Shape { form, doc, control })
    }

    fn reference(&mut self, reference: &str, site: &Object) -> Arc<Shape> {
        let name = &*definition_name(reference);
        let Some(Value::Object(definition)) = self.definitions.get(name) else {
            return Shape::of(Form::Any);
        };
        if self.open.iter().any(|open| open == name) {
            return Shape::of(Form::Any);
        }
        if let Some(shape) = self.done.get(name).filter(|_| site.len() == 1) {
            return shape.clone();
        }
        self.open.push(name.to_owned());
        let shape = self.object(&combined(definition, &without(site, "$ref")), true);
        self.open.pop();
        if site.len() == 1 {
            self.done.insert(name.to_owned(), shape.clone());
        }
        shape
    }

    fn form(&mut self, schema: &Object, named: bool) -> Form {
        if let Some((choice, others)) = take_choice(schema) {
            return self.alternatives(&choice, others);
        }
        if schema.contains_key("allOf") {
            return Form::Any;
        }
        if let Some(value) = schema.get("const") {
            return constant(value);
        }
        if let Some(Value::Array(values)) = schema.get("enum") {
            return one_of(values.iter().map(constant).map(Shape::of).collect());
        }
        match schema.get("type") {
            Some(Value::String(name)) => self.typed(name, schema, named),
            Some(Value::Array(names)) => {
                let names = names.iter().filter_map(Value::as_str);
                one_of(names.map(|name| Shape::of(self.typed(name, schema, named))).collect())
            }
            _ => Form::Any,
        }
    }

    /// `beside` has the keywords that stand beside the options. Beside a flattened enum those are
    /// the struct's own fields, which belong to every variant.
    fn alternatives(&mut self, options: &[Value], mut beside: Object) -> Form {
        beside.retain(|key, _| !matches!(key.as_str(), "title" | "description" | "x-control"));
        let shared = beside.get("properties").and_then(Value::as_object);
        let mut shapes = Vec::new();
        for option in options {
            let option = option.as_object().cloned().unwrap_or_default();
            let mut shape = Arc::unwrap_or_clone(self.object(&combined(&option, &beside), true));
            let is_closed = option.get("additionalProperties") == Some(&Value::Bool(false));
            if let Some(shared) = shared {
                mark_shared(&mut shape, shared);
            } else if let (true, Form::Struct { fields, .. }) = (is_closed, &shape.form)
                && let [Field { name, shape: data, required: true, .. }] = &fields[..]
                && !matches!(data.form, Form::Const(_))
            {
                shape.form = Form::Variant { name: name.clone(), data: data.clone() };
            }
            shapes.push(Arc::new(shape));
        }
        one_of(shapes)
    }

    fn typed(&mut self, name: &str, schema: &Object, named: bool) -> Form {
        let length = |min, max| {
            let size = |key| usize::try_from(schema.get(key)?.as_u64()?).ok();
            Length { min: size(min).unwrap_or(0), max: size(max) }
        };
        match name {
            "null" => Form::Null,
            "boolean" => Form::Bool,
            "number" => {
                let single = schema.get("format").is_some_and(|format| format == "float");
                Form::Number { integer: false, single, bounds: bounds(schema) }
            }
            "integer" => Form::Number {
                integer: true,
                single: false,
                bounds: bounds(schema).intersection(&width(schema)),
            },
            "string" => Form::Text {
                length: length("minLength", "maxLength"),
                pattern: schema.get("pattern").and_then(Value::as_str).map(str::to_owned),
            },
            "array" => {
                let leading = schema.get("prefixItems").and_then(Value::as_array);
                let rest = schema.get("items").or(leading.is_none().then_some(&Value::Bool(true)));
                Form::List {
                    leading: leading.into_iter().flatten().map(|item| self.shape(item)).collect(),
                    rest: rest.map(|item| self.shape(item)),
                    length: length("minItems", "maxItems"),
                    unique: schema.get("uniqueItems") == Some(&Value::Bool(true)),
                }
            }
            "object" => self.table(schema, named),
            _ => Form::Any,
        }
    }

    fn table(&mut self, schema: &Object, named: bool) -> Form {
        let object = |key| schema.get(key).and_then(Value::as_object);
        let extra = schema.get("additionalProperties").or(schema.get("unevaluatedProperties"));
        let closed = extra == Some(&Value::Bool(false));
        let rest = extra.filter(|_| !closed).map(|extra| self.shape(extra));
        if let Some((pattern, values)) = object("patternProperties").and_then(|p| p.iter().next()) {
            let keys = match pattern.as_str() {
                r"^\d+$" => Keys::Integer { signed: false },
                r"^-?\d+$" => Keys::Integer { signed: true },
                _ => Keys::Text,
            };
            return Form::Map { keys, values: self.shape(values) };
        }
        let required = schema.get("required").and_then(Value::as_array).map_or(&[][..], |r| r);
        let position = |name: &str| required.iter().position(|required| required == name);
        let mut fields: Vec<_> = (object("properties").into_iter().flatten())
            .map(|(name, field)| Field {
                name: name.into(),
                is_shared: false,
                shape: self.shape(field),
                required: position(name).is_some(),
            })
            .collect();
        // `required` is the one place where a schema keeps the order of declaration.
        fields.order_by_key(|f| (position(&f.name).unwrap_or(usize::MAX), f.name.clone()));
        let is_duration = schema.get("required") == Some(&serde_json::json!(["secs", "nanos"]))
            && self.open.last().is_some_and(|name| name.starts_with("Duration"));
        match (fields.first(), rest) {
            (None, Some(values)) => Form::Map { keys: Keys::Text, values },
            (Some(first), None) if closed && !named && required.is_empty() => Form::Map {
                values: first.shape.clone(),
                keys: Keys::Named(fields.into_iter().map(|field| field.name).collect()),
            },
            (_, rest) => Form::Struct { fields, rest, is_duration },
        }
    }
}

/// A `$ref` is a URI, so the type `Größe` is referred to as `#/$defs/Gr%C3%B6%C3%9Fe`.
fn definition_name(reference: &str) -> String {
    let escaped = reference.rsplit('/').next().unwrap_or_default();
    let name = percent_encoding::percent_decode_str(escaped).decode_utf8_lossy();
    name.replace("~1", "/").replace("~0", "~")
}

/// The options of the first choice in `schema`, and its other keywords. A struct that flattens
/// several enums has their choices under `allOf`.
fn take_choice(schema: &Object) -> Option<(Vec<Value>, Object)> {
    for keyword in ["oneOf", "anyOf"] {
        if let Some(Value::Array(options)) = schema.get(keyword) {
            return Some((options.clone(), without(schema, keyword)));
        }
    }
    let (first, later) = schema.get("allOf")?.as_array()?.split_first()?;
    let (options, _) = take_choice(first.as_object()?)?;
    let mut others = without(schema, "allOf");
    if !later.is_empty() {
        others.insert("allOf".into(), later.into());
    }
    Some((options, others))
}

/// Marks exactly the fields that `shared` has, in an option and in the options inside it.
fn mark_shared(shape: &mut Shape, shared: &Object) {
    if let Form::OneOf { options, .. } = &mut shape.form {
        options.iter_mut().for_each(|option| mark_shared(Arc::make_mut(option), shared));
    }
    if let Form::Struct { fields, .. } = &mut shape.form {
        fields.iter_mut().for_each(|field| field.is_shared = shared.contains_key(&*field.name));
    }
}

fn constant(value: &Value) -> Form {
    match encode(value) {
        Ok(super::tree::Value::Null) => Form::Null,
        Ok(value) => Form::Const(value),
        Err(_) => Form::Any,
    }
}

pub fn one_of(options: Vec<Arc<Shape>>) -> Form {
    let (nulls, mut options): (Vec<_>, Vec<_>) =
        options.into_iter().partition(|option| matches!(option.form, Form::Null));
    if !nulls.is_empty() && options.len() == 1 {
        return Form::Optional(options.remove(0));
    }
    let unnested = options.into_iter().flat_map(|option| match &option.form {
        Form::OneOf { options, .. } => options.clone(),
        _ => vec![option],
    });
    let options: Vec<_> = unnested.collect();
    let form = Form::OneOf { fields: fields_of_all(&options), options };
    if nulls.is_empty() { form } else { Form::Optional(Shape::of(form)) }
}

/// Where variants give one name different shapes, as they do a tag, the field is any of those.
fn fields_of_all(options: &[Arc<Shape>]) -> Vec<Field> {
    let mut all: Vec<Field> = Vec::new();
    for field in options.iter().flat_map(|option| option.fields()) {
        match all.iter_mut().find(|known| known.name == field.name) {
            None => all.push(field.clone()),
            Some(known) if is_or_offers(&known.shape, &field.shape) => {}
            Some(known) => {
                known.shape = Shape::of(one_of(vec![known.shape.clone(), field.shape.clone()]))
            }
        }
    }
    all
}

fn is_or_offers(shape: &Shape, option: &Shape) -> bool {
    match &shape.form {
        Form::OneOf { options, .. } if options.iter().any(|o| o.form == option.form) => true,
        form => *form == option.form,
    }
}

fn without(schema: &Object, keyword: &str) -> Object {
    let mut rest = schema.clone();
    rest.remove(keyword);
    rest
}

/// `base` with the keywords of `extra`.
fn combined(base: &Object, extra: &Object) -> Object {
    let mut all = base.clone();
    for (key, value) in extra {
        match (all.entry(key).or_insert(Value::Null), value.clone()) {
            (Value::Object(all), Value::Object(more)) if key == "properties" => all.extend(more),
            (Value::Array(all), Value::Array(more)) if key == "required" => all.extend(more),
            (slot, value) => *slot = value,
        }
    }
    all
}

fn bounds(schema: &Object) -> Bounds {
    let end = |closed, open| {
        let number = |key| match encode(schema.get(key)?) {
            Ok(super::tree::Value::Number(number)) => Some(number),
            _ => None,
        };
        number(closed).map(Included).or(number(open).map(Excluded)).unwrap_or(Unbounded)
    };
    Bounds { min: end("minimum", "exclusiveMinimum"), max: end("maximum", "exclusiveMaximum") }
}

/// schemars names the width of the larger integers without stating their limits.
fn width(schema: &Object) -> Bounds {
    let (min, max): (i128, i128) = match schema.get("format").and_then(Value::as_str) {
        Some("int32") => (i32::MIN.into(), i32::MAX.into()),
        Some("uint32") => (0, u32::MAX.into()),
        Some("int64" | "int") => (i64::MIN.into(), i64::MAX.into()),
        _ => (i64::MIN.into(), u64::MAX.into()),
    };
    Bounds { min: Included(Number::from_integer(min)), max: Included(Number::from_integer(max)) }
}
