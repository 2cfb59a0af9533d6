//! Reads a [`Shape`] from the schema that schemars generates.

use std::collections::HashMap;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use schemars::generate::SchemaSettings;
use serde_json::{Map, Number, Value};

use super::bounds::Bounds;
use super::codec::Codec;
use super::shape::{Form, Keys, Length, Member, Shape};

type Object = Map<String, Value>;

/// Each type gets a generator of its own, so two types of one name never meet.
pub(crate) fn read(codec: &Codec) -> Arc<Shape> {
    let mut generator = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    let schema = (codec.schema)(&mut generator);
    Reader { definitions: generator.definitions(), open: Vec::new(), done: HashMap::new() }
        .shape(schema.as_value())
}

struct Reader<'a> {
    definitions: &'a Object,
    /// The definitions being read. Where a type contains itself, its shape is `Any`.
    open: Vec<String>,
    done: HashMap<String, Arc<Shape>>,
}

impl Reader<'_> {
    fn shape(&mut self, schema: &Value) -> Arc<Shape> {
        match schema {
            Value::Object(schema) => self.object(schema, false),
            _ => bare(Form::Any),
        }
    }

    /// `named` tells a struct from a map with enum keys, which schemars writes alike but inline.
    fn object(&mut self, schema: &Object, named: bool) -> Arc<Shape> {
        if let Some(reference) = schema.get("$ref").and_then(Value::as_str) {
            return self.reference(reference, schema);
        }
        let doc = ["title", "description"].map(|key| schema.get(key).and_then(Value::as_str));
        let doc = doc.into_iter().flatten().collect::<Vec<_>>().join("\n\n");
        Arc::new(Shape { form: self.form(schema, named), doc: Some(doc).filter(|d| !d.is_empty()) })
    }

    fn reference(&mut self, reference: &str, site: &Object) -> Arc<Shape> {
        let name = reference.rsplit('/').next().unwrap_or_default();
        let Some(Value::Object(definition)) = self.definitions.get(name) else {
            return bare(Form::Any);
        };
        if self.open.iter().any(|open| open == name) {
            return bare(Form::Any);
        }
        if let Some(shape) = self.done.get(name).filter(|_| site.len() == 1) {
            return shape.clone();
        }
        self.open.push(name.to_owned());
        let shape = self.object(&combined(definition, site, "$ref"), true);
        self.open.pop();
        if site.len() == 1 {
            self.done.insert(name.to_owned(), shape.clone());
        }
        shape
    }

    fn form(&mut self, schema: &Object, named: bool) -> Form {
        if schema.contains_key("allOf") {
            return Form::Any;
        }
        for keyword in ["oneOf", "anyOf"] {
            if let Some(Value::Array(options)) = schema.get(keyword) {
                return self.alternatives(schema, keyword, options);
            }
        }
        if let Some(value) = schema.get("const") {
            return Form::Const(value.clone());
        }
        if let Some(Value::Array(values)) = schema.get("enum") {
            let form = |value: &Value| match value {
                Value::Null => Form::Null,
                value => Form::Const(value.clone()),
            };
            return one_of(values.iter().map(form).map(bare).collect());
        }
        match schema.get("type") {
            Some(Value::String(name)) => self.typed(name, schema, named),
            Some(Value::Array(names)) => {
                let names = names.iter().filter_map(Value::as_str);
                one_of(names.map(|name| bare(self.typed(name, schema, named))).collect())
            }
            _ => Form::Any,
        }
    }

    fn alternatives(&mut self, schema: &Object, keyword: &str, options: &[Value]) -> Form {
        // Beside a flattened enum stand the struct's own fields, which belong to every variant.
        let mut common = schema.clone();
        common.retain(|key, _| !matches!(key.as_str(), "title" | "description"));
        let options = options.iter().map(|option| {
            let Value::Object(option) = option else { return bare(Form::Any) };
            let shape = self.object(&combined(option, &common, keyword), true);
            let closed = option.get("additionalProperties") == Some(&Value::Bool(false));
            match &shape.form {
                Form::Struct { fields, .. }
                    if closed && fields.len() == 1 && fields[0].required =>
                {
                    let Member { name, shape: data, .. } = fields[0].clone();
                    Arc::new(Shape { form: Form::Variant { name, data }, doc: shape.doc.clone() })
                }
                _ => shape,
            }
        });
        one_of(options.collect())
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
            .map(|(name, field)| Member {
                name: name.clone(),
                shape: self.shape(field),
                required: position(name).is_some(),
            })
            .collect();
        // `required` is the one place where a schema keeps the order of declaration.
        fields.sort_by_cached_key(|f| (position(&f.name).unwrap_or(usize::MAX), f.name.clone()));
        match (fields.first(), rest) {
            (None, Some(values)) => Form::Map { keys: Keys::Text, values },
            (Some(first), None) if closed && !named && required.is_empty() => Form::Map {
                values: first.shape.clone(),
                keys: Keys::Named(fields.into_iter().map(|field| field.name).collect()),
            },
            (_, rest) => Form::Struct { fields, rest },
        }
    }
}

fn bare(form: Form) -> Arc<Shape> {
    Arc::new(Shape { form, doc: None })
}

fn one_of(options: Vec<Arc<Shape>>) -> Form {
    let (nulls, mut options): (Vec<_>, Vec<_>) =
        options.into_iter().partition(|option| matches!(option.form, Form::Null));
    if !nulls.is_empty() && options.len() == 1 {
        return Form::Optional(options.remove(0));
    }
    let flattened = options.into_iter().flat_map(|option| match &option.form {
        Form::OneOf(inner) => inner.clone(),
        _ => vec![option],
    });
    let form = Form::OneOf(flattened.collect());
    if nulls.is_empty() { form } else { Form::Optional(bare(form)) }
}

/// `base` with the keywords of `extra`, but for the one that led from `extra` to `base`.
fn combined(base: &Object, extra: &Object, link: &str) -> Object {
    let mut all = base.clone();
    for (key, value) in extra.iter().filter(|(key, _)| *key != link) {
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
        let number = |key| schema.get(key).and_then(Value::as_number).cloned();
        number(closed).map(Included).or(number(open).map(Excluded)).unwrap_or(Unbounded)
    };
    Bounds { min: end("minimum", "exclusiveMinimum"), max: end("maximum", "exclusiveMaximum") }
}

/// schemars names the width of the larger integers without stating their limits.
fn width(schema: &Object) -> Bounds {
    let (min, max): (Number, Number) = match schema.get("format").and_then(Value::as_str) {
        Some("int32") => (i32::MIN.into(), i32::MAX.into()),
        Some("uint32") => (0.into(), u32::MAX.into()),
        Some("int64" | "int") => (i64::MIN.into(), i64::MAX.into()),
        _ => (i64::MIN.into(), u64::MAX.into()),
    };
    Bounds { min: Included(min), max: Included(max) }
}
