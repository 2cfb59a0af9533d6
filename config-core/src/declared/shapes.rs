//! Reads a setting's type from a schema that somebody else has written. Unlike the reader of schemars' output, it
//! reports each mistake with its place, and has limits.

use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::Arc;

use super::Mistake;
use super::keywords::Keywords;
use crate::value::bounds::{Bounds, included};
use crate::value::least::least;
use crate::value::shape::{Field, Form, Keys, Length, Shape};
use crate::value::shape_reader::one_of;
use crate::value::{Text, Value};

/// How deeply a type may nest, and sections too.
pub(super) const MAX_DEPTH: usize = 16;
/// Fields, items and choices, in one setting's type and in a whole declaration. A `$ref` counts each time it is used.
const MAX_PARTS_OF_ONE: usize = 2048;
const MAX_PARTS: usize = 50_000;
/// Each use of a `$ref` copies its texts and its default, so a small file could otherwise fill the memory.
const MAX_COPIED_BYTES: usize = 16 << 20;
/// How many values a default may have in it.
const MAX_DEFAULT: usize = 1024;

pub(super) struct Shapes<'a> {
    root: &'a Value,
    parts: usize,
    /// The count at which the present setting's type is too large.
    limit: usize,
    copied_bytes: usize,
    /// Whether `settings schema` wrote the present setting.
    is_generated: bool,
}

impl<'a> Shapes<'a> {
    pub fn new(root: &'a Value) -> Self {
        Self { root, parts: 0, limit: 0, copied_bytes: 0, is_generated: false }
    }

    pub fn of_setting(&mut self, schema: &Keywords<'a>) -> Result<Arc<Shape>, Mistake> {
        // The type itself is counted too, and is none of its parts.
        self.limit = MAX_PARTS.min(self.parts + 1 + MAX_PARTS_OF_ONE);
        self.is_generated = schema.get("x-order").and(schema.get("x-tier")).is_some();
        self.shape(schema, 0)
    }

    /// The `default` of a schema that has given `shape`. Without one, it is that of the type that it refers to, or is made
    /// of those of its fields.
    pub fn default_of(
        &self,
        schema: &Keywords<'a>,
        shape: &Shape,
    ) -> Result<Option<Value>, Mistake> {
        if let Some(default) = schema.get("default") {
            if default.size() > 1 + MAX_DEFAULT {
                return Err(
                    schema.mistake("default", &format!("may have {MAX_DEFAULT} values in it"))
                );
            }
            return Ok(Some(default.clone()));
        }
        if let Some(reference) = schema.text("$ref")? {
            return self.default_of(&self.referred(schema, reference)?, shape);
        }
        let Form::Struct { fields, .. } = &shape.form else { return Ok(None) };
        let mut whole = None;
        for ((name, inner), field) in schema.properties(|_, _| false)?.into_iter().zip(fields) {
            if let Some(part) = self.default_of(&inner, &field.shape)? {
                let whole = whole.get_or_insert_with(|| least(shape, &Bounds::NONE));
                whole.make_table().insert(name.clone(), part);
            }
        }
        Ok(whole)
    }

    fn shape(&mut self, schema: &Keywords<'a>, depth: usize) -> Result<Arc<Shape>, Mistake> {
        self.count(schema, 1)?;
        if depth > 0 {
            schema.refuse_those_of_a_setting("a part of its value or on a shared type")?;
        }
        if depth > MAX_DEPTH {
            let message =
                format!("a type may be nested {MAX_DEPTH} deep, and cannot contain itself");
            return Err(Mistake::new(&schema.path, message));
        }
        let mut shape = match schema.text("$ref")? {
            Some(reference) => {
                let referred = self.referred(schema, reference)?;
                self.copied_bytes += self.root.at(&referred.path).map_or(0, bytes);
                if self.copied_bytes > MAX_COPIED_BYTES {
                    let complaint =
                        format!("may bring in {} MiB, in all its uses", MAX_COPIED_BYTES >> 20);
                    return Err(schema.mistake("$ref", &complaint));
                }
                Arc::unwrap_or_clone(self.shape(&referred, depth + 1)?)
            }
            None => Shape { form: self.form(schema, depth + 1)?, doc: None, control: None },
        };
        shape.doc = schema.doc()?.or(shape.doc);
        shape.control = schema.text("x-control")?.map(str::to_owned).or(shape.control);
        Ok(Arc::new(shape))
    }

    fn referred(&self, schema: &Keywords, reference: &str) -> Result<Keywords<'a>, Mistake> {
        let is_about_type = |name: &&Text| {
            !name.starts_with(['$', 'x'])
                && !["default", "description", "title"].contains(&name.as_str())
        };
        if let Some(name) = schema.names().find(is_about_type) {
            return Err(schema.mistake(name, "cannot stand beside `$ref`"));
        }
        let nowhere =
            || schema.mistake("$ref", "must name a place in this file, such as `#/$defs/color`");
        let pointer = reference.strip_prefix("#/").ok_or_else(nowhere)?;
        let path: Vec<Text> =
            pointer.split('/').map(|it| it.replace("~1", "/").replace("~0", "~").into()).collect();
        Keywords::new(self.root.at(&path).ok_or_else(nowhere)?, path)
    }

    fn form(&mut self, schema: &Keywords<'a>, depth: usize) -> Result<Form, Mistake> {
        // A game's own schema also says things that only its types check.
        if !self.is_generated {
            schema.refuse_those_without_effect()?;
        }
        if let Some(options) = schema.inner_list("anyOf")?.or(schema.inner_list("oneOf")?) {
            let options = options.iter().map(|it| Ok(as_variant(self.shape(it, depth)?)));
            return choice(schema, options.collect::<Result<_, _>>()?);
        }
        if let Some(values) = schema.list("enum")?.or(schema.get("const").map(|only| vec![only])) {
            self.count(schema, values.iter().map(|value| value.size()).sum())?;
            let docs = schema.list("enumDescriptions")?.unwrap_or_default();
            let option = |(index, value): (usize, &&Value)| {
                let doc =
                    docs.get(index).and_then(|doc| doc.as_text()).filter(|doc| !doc.is_empty());
                let form = if value.is_null() { Form::Null } else { Form::Const((*value).clone()) };
                Arc::new(Shape { form, doc: doc.map(str::to_owned), control: None })
            };
            let mut options: Vec<_> = values.iter().enumerate().map(option).collect();
            return match schema.get("const").and_then(|_| options.pop()) {
                Some(only) => Ok(only.form.clone()),
                None => choice(schema, options),
            };
        }
        match schema.get("type") {
            None => Ok(Form::Any),
            Some(Value::List(names)) => {
                self.count(schema, names.len())?;
                let options =
                    names.values().map(|name| self.typed(schema, name, depth).map(Shape::of));
                choice(schema, options.collect::<Result<_, _>>()?)
            }
            Some(name) => self.typed(schema, name, depth),
        }
    }

    fn typed(
        &mut self,
        schema: &Keywords<'a>,
        name: &Value,
        depth: usize,
    ) -> Result<Form, Mistake> {
        Ok(match name.as_text().unwrap_or_default() {
            "null" => Form::Null,
            "boolean" => Form::Bool,
            "number" => Form::Number { integer: false, single: false, bounds: bounds(schema)? },
            "integer" => {
                let given = bounds(schema)?;
                let max =
                    if given.max == Unbounded { included(i64::MAX) } else { included(u64::MAX) };
                let bounds = given.intersection(&Bounds { min: included(i64::MIN), max });
                Form::Number { integer: true, single: false, bounds }
            }
            "string" => Form::Text {
                length: length(schema, ["minLength", "maxLength"])?,
                pattern: schema.text("pattern")?.map(str::to_owned),
            },
            "array" => self.list(schema, depth)?,
            "object" => self.table(schema, depth)?,
            _ => {
                let names =
                    r#""boolean", "integer", "number", "string", "array", "object" or "null""#;
                return Err(schema.mistake("type", &format!("must be {names}")));
            }
        })
    }

    fn list(&mut self, schema: &Keywords<'a>, depth: usize) -> Result<Form, Mistake> {
        // Draft 7 has other names for the two.
        let is_draft_7 = matches!(schema.get("items"), Some(Value::List(_)));
        let [leading, rest] =
            if is_draft_7 { ["items", "additionalItems"] } else { ["prefixItems", "items"] };
        let leading = schema.inner_list(leading)?.unwrap_or_default();
        let leading: Vec<_> =
            leading.iter().map(|it| self.shape(it, depth)).collect::<Result<_, _>>()?;
        let rest = schema.inner(rest)?.map(|it| self.shape(&it, depth)).transpose()?;
        let mut length = length(schema, ["minItems", "maxItems"])?;
        if rest.is_none() && !leading.is_empty() {
            length = Length { min: leading.len(), max: Some(leading.len()) };
        }
        // A menu makes the least list of this type, whose items each have the parts that were just counted.
        self.count(
            schema,
            length
                .min
                .saturating_sub(leading.len())
                .saturating_mul(rest.as_ref().map_or(1, |it| least_size(it))),
        )?;
        let rest = rest.or_else(|| leading.is_empty().then(|| Shape::of(Form::Any)));
        Ok(Form::List { leading, rest, length, unique: schema.flag("uniqueItems")? })
    }

    fn table(&mut self, schema: &Keywords<'a>, depth: usize) -> Result<Form, Mistake> {
        let rest =
            schema.inner("additionalProperties")?.map(|it| self.shape(&it, depth)).transpose()?;
        if schema.get("properties").is_none() {
            let keys = match schema.inner("propertyNames")? {
                Some(names) => self.keys(&names)?,
                None => Keys::Text,
            };
            return Ok(Form::Map { keys, values: rest.unwrap_or_else(|| Shape::of(Form::Any)) });
        }
        let (required, mut fields) = (schema.list("required")?.unwrap_or_default(), Vec::new());
        self.count(schema, required.len())?;
        for (name, field) in schema.properties(|_, _| false)? {
            let required = required.iter().any(|it| it.as_text() == Some(name));
            fields.push(Field {
                name: name.clone(),
                shape: self.shape(&field, depth)?,
                required,
                is_shared: false,
            });
        }
        let is_duration = fields.iter().map(|field| &field.name).eq(["secs", "nanos"]);
        fields.iter_mut().for_each(|field| field.required |= is_duration);
        Ok(Form::Struct { fields, rest, is_duration })
    }

    fn keys(&mut self, names: &Keywords) -> Result<Keys, Mistake> {
        // The second is `$replace`.
        if let Some([own, _]) = names.inner_list("anyOf")?.as_deref()
            && own.get("anyOf").is_none()
        {
            return self.keys(own);
        }
        if let Some(all) = names.list("enum")? {
            self.count(names, all.len())?;
            let texts: Option<_> = all.iter().map(|name| name.as_text().map(Text::from)).collect();
            return texts
                .map(Keys::Named)
                .ok_or_else(|| names.mistake("enum", "must be a list of texts"));
        }
        Ok(match names.text("pattern")? {
            Some("^[0-9]+$") => Keys::Integer { signed: false },
            Some("^-?[0-9]+$") => Keys::Integer { signed: true },
            _ => Keys::Text,
        })
    }

    fn count(&mut self, schema: &Keywords, parts: usize) -> Result<(), Mistake> {
        self.parts = self.parts.saturating_add(parts);
        if self.parts > self.limit {
            let message = format!(
                "a type may have {MAX_PARTS_OF_ONE} parts, and all of them together {MAX_PARTS}"
            );
            return Err(Mistake::new(&schema.path, message));
        }
        Ok(())
    }
}

pub(super) fn bounds(schema: &Keywords) -> Result<Bounds, Mistake> {
    let end = |closed, open| {
        Ok(schema
            .number(closed)?
            .map(Included)
            .or(schema.number(open)?.map(Excluded))
            .unwrap_or(Unbounded))
    };
    Ok(Bounds {
        min: end("minimum", "exclusiveMinimum")?,
        max: end("maximum", "exclusiveMaximum")?,
    })
}

fn length(schema: &Keywords, [min, max]: [&str; 2]) -> Result<Length, Mistake> {
    Ok(Length { min: schema.count(min)?.unwrap_or(0), max: schema.count(max)? })
}

/// How many values the largest variant of the least value has.
fn least_size(shape: &Shape) -> usize {
    1 + match shape.bare() {
        Form::List { leading, length, .. } => {
            (0..length.min.max(leading.len())).map(|at| least_size(shape.item(at))).sum()
        }
        Form::Struct { fields, .. } => fields.iter().map(|field| least_size(&field.shape)).sum(),
        Form::Variant { data, .. } => least_size(data),
        Form::OneOf { options, .. } => options.iter().map(|it| least_size(it)).max().unwrap_or(0),
        _ => 0,
    }
}

fn choice(schema: &Keywords, options: Vec<Arc<Shape>>) -> Result<Form, Mistake> {
    if options.is_empty() {
        return Err(Mistake::new(&schema.path, "there must be something to choose from"));
    }
    Ok(one_of(options))
}

/// Among several options, a table of one required field is a variant with data, as in `{"Limited": 60}`.
fn as_variant(option: Arc<Shape>) -> Arc<Shape> {
    match option.fields() {
        [Field { name, shape: data, required: true, .. }]
            if matches!(option.form, Form::Struct { .. })
                && !matches!(data.form, Form::Const(_)) =>
        {
            let form = Form::Variant { name: name.clone(), data: data.clone() };
            Arc::new(Shape { form, ..Shape::clone(&option) })
        }
        _ => option,
    }
}

/// About how much memory `value` takes.
fn bytes(value: &Value) -> usize {
    let inner = match value {
        Value::List(list) => list.values().map(bytes).sum(),
        Value::Table(table) => table.iter().map(|(name, value)| name.len() + bytes(value)).sum(),
        other => other.as_text().map_or(0, str::len),
    };
    size_of::<Value>() + inner
}
