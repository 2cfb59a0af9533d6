//! The form of a setting's type, read once from its JSON Schema or its `Deserialize`. It guides what merges, how text
//! is parsed and what a message expects, and the generated schemas are written from it. Whether a
//! value is accepted is for the type's own `Deserialize` to say.

use std::sync::Arc;

use super::bounds::Bounds;
use super::kind::ValueKind;
use super::tree::{Table, Text, Value};

/// The shape of a part of which nothing is known.
pub static ANY: Shape = Shape { form: Form::Any, doc: None, control: None };

#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub form: Form,
    pub doc: Option<String>,
    /// The schema's `x-control`, which is a hint for menus.
    pub control: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    Any,
    Null,
    Bool,
    Number {
        integer: bool,
        /// Whether it is an `f32`.
        single: bool,
        bounds: Bounds,
    },
    Text {
        length: Length,
        pattern: Option<String>,
    },
    Const(Value),
    /// A tuple's members are `leading`; a list's are `rest`.
    List {
        leading: Vec<Arc<Shape>>,
        rest: Option<Arc<Shape>>,
        length: Length,
        unique: bool,
    },
    Struct {
        fields: Vec<Field>,
        /// The values of a flattened map.
        rest: Option<Arc<Shape>>,
        /// A `Duration` is one quantity, so `secs = 2` must not keep the `nanos` beneath it.
        is_duration: bool,
    },
    Map {
        keys: Keys,
        values: Arc<Shape>,
    },
    /// An enum variant with data, as `{"name": data}`.
    Variant {
        name: Text,
        data: Arc<Shape>,
    },
    /// An enum, or a struct with a flattened enum, which has an option for each variant.
    OneOf {
        options: Vec<Arc<Shape>>,
        /// The fields of all the options together, for when no variant is known to be in force.
        fields: Vec<Field>,
    },
    Optional(Arc<Shape>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: Text,
    pub shape: Arc<Shape>,
    pub required: bool,
    /// Whether it stands beside a flattened enum, and so belongs to every variant.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Keys {
    Text,
    Integer { signed: bool },
    Named(Vec<Text>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Length {
    pub min: usize,
    pub max: Option<usize>,
}

impl Shape {
    pub fn of(form: Form) -> Arc<Self> {
        Arc::new(Self { form, doc: None, control: None })
    }

    /// The shape under any `Option`.
    pub fn without_option(&self) -> &Self {
        if let Form::Optional(inner) = &self.form { inner.without_option() } else { self }
    }

    /// The form under any `Option`.
    #[inline]
    pub fn bare(&self) -> &Form {
        let mut form = &self.form;
        while let Form::Optional(inner) = form {
            form = &inner.form;
        }
        form
    }

    pub fn is_nullable(&self) -> bool {
        matches!(self.form, Form::Optional(_) | Form::Null | Form::Any)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.bare(), Form::Map { .. })
    }

    pub fn is_duration(&self) -> bool {
        matches!(self.bare(), Form::Struct { is_duration: true, .. })
    }

    pub fn has_flattened_enum(&self) -> bool {
        matches!(self.bare(), Form::OneOf { fields, .. } if fields.iter().any(|f| f.is_shared))
    }

    pub fn kind(&self) -> ValueKind {
        match self.bare() {
            Form::Bool => ValueKind::Bool,
            Form::Number { integer: true, .. } => ValueKind::Integer,
            Form::Number { .. } => ValueKind::Float,
            Form::Text { .. } => ValueKind::Text,
            _ if !self.has_parts() && !self.choices().is_empty() => ValueKind::Choice,
            _ => ValueKind::Compound,
        }
    }

    /// The fields of a struct, or of all the variants of an enum.
    pub fn fields(&self) -> &[Field] {
        match self.bare() {
            Form::Struct { fields, .. } | Form::OneOf { fields, .. } => fields,
            _ => &[],
        }
    }

    pub fn field(&self, name: &str) -> Option<&Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// The shape of the part that one name of a path leads to, in any variant.
    pub fn child(&self, name: &str) -> Option<&Shape> {
        if let Some(field) = self.field(name) {
            return Some(&field.shape);
        }
        match self.bare() {
            Form::Any => Some(&ANY),
            Form::Struct { rest, .. } => rest.as_deref(),
            Form::Map { keys, values } => keys.accept(name).then_some(values),
            Form::List { leading, rest, .. } => {
                leading.get(name.parse::<usize>().ok()?).or(rest.as_ref()).map(|shape| &**shape)
            }
            Form::Variant { name: variant, data } => (variant == name).then_some(data),
            Form::OneOf { options, .. } => options.iter().find_map(|option| option.child(name)),
            _ => None,
        }
    }

    /// The shape of one item of a list or tuple.
    pub fn item(&self, index: usize) -> &Shape {
        let Form::List { leading, rest, .. } = self.bare() else { return &ANY };
        leading.get(index).or(rest.as_ref()).map_or(&ANY, |shape| shape)
    }

    /// As [`child`](Self::child), but by the variant that `value` is. A tag may name any variant.
    pub fn child_in(&self, value: Option<&Value>, name: &str) -> &Shape {
        if let Form::Map { values, .. } = self.bare() {
            return values;
        }
        let variant = value.and_then(|value| self.variant_of(value)).filter(|_| !self.is_tag(name));
        variant.and_then(|variant| variant.child(name)).or(self.child(name)).unwrap_or(&ANY)
    }

    /// The shape of the part of `value` at `path`, which need not be there yet.
    pub fn at(&self, value: Option<&Value>, path: &[Text]) -> &Shape {
        match path {
            [] => self,
            [name, rest @ ..] => {
                self.child_in(value, name).at(value.and_then(|value| value.child(name)), rest)
            }
        }
    }

    /// Whether `name` is the field that says which variant of an enum a table is.
    pub fn is_tag(&self, name: &str) -> bool {
        let Form::OneOf { options, .. } = self.bare() else { return false };
        options.iter().any(|option| option.tags().any(|(tag, _)| tag == name))
    }

    /// The option of an enum that a table is, by its tag or else by its keys.
    pub fn variant_of(&self, value: &Value) -> Option<&Shape> {
        let Form::OneOf { options, .. } = self.bare() else { return None };
        let table = value.as_table()?;
        let unknown_keys =
            |option: &&Arc<Shape>| table.keys().filter(|name| option.child(name).is_none()).count();
        let candidates = options.iter().filter(|option| option.could_be(table));
        candidates.min_by_key(unknown_keys).map(|option| &**option)
    }

    /// Whether `table` names this option of an enum, however wrong the rest of it is.
    pub fn is_named_by(&self, table: &Table) -> bool {
        match &self.form {
            Form::Variant { name, .. } => table.contains(name),
            _ => self.tags().next().is_some() && self.tags_agree(table),
        }
    }

    fn could_be(&self, table: &Table) -> bool {
        match &self.form {
            Form::Struct { fields, .. } if self.tags_agree(table) => {
                let is_needed = |field: &&Field| field.required && !field.is_shared;
                self.is_named_by(table)
                    || fields.iter().filter(is_needed).all(|field| table.contains(&field.name))
            }
            Form::Map { .. } => true,
            _ => self.is_named_by(table),
        }
    }

    fn tags_agree(&self, table: &Table) -> bool {
        self.tags().all(|(name, tag)| table.get(name) == Some(tag))
    }

    /// The fields of an option that can have only one value.
    fn tags(&self) -> impl Iterator<Item = (&Text, &Value)> {
        self.fields().iter().filter_map(|field| match &field.shape.form {
            Form::Const(tag) if !field.is_shared => Some((&field.name, tag)),
            _ => None,
        })
    }

    /// The names of the parts that the type itself fixes.
    pub fn child_names(&self) -> Vec<&str> {
        match self.bare() {
            Form::Struct { fields, .. } => fields.iter().map(|field| &*field.name).collect(),
            Form::Map { keys: Keys::Named(names), .. } => names.iter().map(|n| &**n).collect(),
            Form::Variant { name, .. } => vec![name],
            Form::OneOf { options, .. } => options.iter().flat_map(|o| o.child_names()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn has_parts(&self) -> bool {
        match self.bare() {
            Form::OneOf { options, .. } => options.iter().any(|option| option.has_parts()),
            Form::Null | Form::Bool | Form::Number { .. } | Form::Text { .. } | Form::Const(_) => {
                false
            }
            _ => true,
        }
    }

    /// The names of an enum's variants that carry no data.
    pub fn choices(&self) -> Vec<&str> {
        match self.bare() {
            Form::Const(Value::Text(name)) => vec![name],
            Form::OneOf { options, .. } => options.iter().flat_map(|o| o.choices()).collect(),
            _ => Vec::new(),
        }
    }

    /// The value that `skip_serializing_if` most likely left out.
    pub fn empty_value(&self) -> Option<Value> {
        match &self.form {
            Form::Optional(_) => Some(Value::Null),
            Form::Bool => Some(Value::Bool(false)),
            Form::Number { .. } => Some(Value::Number(super::number::Number::Unsigned(0))),
            Form::Text { .. } => Some("".into()),
            Form::List { .. } => Some(Value::List(Default::default())),
            Form::Map { .. } => Some(Value::Table(Table::default())),
            _ => None,
        }
    }

    /// What a value should be, to follow "expected". `range` narrows a number.
    pub fn expected(&self, range: &Bounds) -> String {
        match &self.form {
            Form::Any => "a value".into(),
            Form::Null => "null".into(),
            Form::Bool => "true or false".into(),
            Form::Number { integer: true, bounds, .. } => {
                format!("a whole number{}", bounds.intersection(range))
            }
            Form::Number { bounds, .. } => format!("a number{}", bounds.intersection(range)),
            Form::Text { length, .. } => format!("text{}", length.describe("character")),
            Form::Const(value) => value.to_string(),
            Form::List { length, unique, .. } => {
                let unique = if *unique { " without repeats" } else { "" };
                format!("a list{}{unique}", length.describe("item"))
            }
            Form::Struct { fields, .. } => {
                let field = |field: &Field| match &field.shape.form {
                    Form::Const(tag) => format!("{}: {tag}", field.name),
                    _ => field.name.to_string(),
                };
                format!("a table {{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            Form::Map { .. } => "a table".into(),
            Form::Variant { name, .. } => format!("{{\"{name}\": …}}"),
            Form::OneOf { options, .. } => {
                let options: Vec<_> = options.iter().map(|option| option.expected(range)).collect();
                format!("one of {}", options.join(", "))
            }
            Form::Optional(inner) => format!("{}, or null", inner.expected(range)),
        }
    }
}

impl Keys {
    pub fn accept(&self, key: &str) -> bool {
        match self {
            Self::Text => true,
            Self::Named(names) => names.iter().any(|name| name == key),
            Self::Integer { signed } => {
                let digits = key.strip_prefix('-').filter(|_| *signed).unwrap_or(key);
                !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
            }
        }
    }
}

impl Length {
    pub fn is_any(self) -> bool {
        self == Self::default()
    }

    pub fn contains(self, length: usize) -> bool {
        self.min <= length && self.max.is_none_or(|max| length <= max)
    }

    fn describe(self, noun: &str) -> String {
        let count = |n| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
        match (self.min, self.max) {
            (0, None) => String::new(),
            (min, None) => format!(" of at least {}", count(min)),
            (0, Some(max)) => format!(" of at most {}", count(max)),
            (min, Some(max)) if min == max => format!(" of {}", count(max)),
            (min, Some(max)) => format!(" of {min} to {}", count(max)),
        }
    }
}
