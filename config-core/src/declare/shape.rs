//! The form of a setting's type, read once from its JSON Schema. It decides what merges, how text
//! is parsed and what a message expects, and the generated schemas are written from it.

use std::sync::Arc;

use serde_json::Value;

use super::bounds::Bounds;

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub form: Form,
    pub doc: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// Only the type's own `Deserialize` can judge it.
    Any,
    Null,
    Bool,
    Number {
        integer: bool,
        /// An `f32`, whose own `Deserialize` finds the numbers that are too large.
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
        fields: Vec<Member>,
        rest: Option<Arc<Shape>>,
    },
    Map {
        keys: Keys,
        values: Arc<Shape>,
    },
    /// An enum variant with data, as `{"name": data}`.
    Variant {
        name: String,
        data: Arc<Shape>,
    },
    OneOf(Vec<Arc<Shape>>),
    Optional(Arc<Shape>),
}

#[derive(Clone, Debug)]
pub(crate) struct Member {
    pub name: String,
    pub shape: Arc<Shape>,
    pub required: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Keys {
    Text,
    Integer { signed: bool },
    Named(Vec<String>),
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Length {
    pub min: usize,
    pub max: Option<usize>,
}

impl Shape {
    /// The form under any `Option`.
    pub fn bare(&self) -> &Form {
        match &self.form {
            Form::Optional(inner) => inner.bare(),
            form => form,
        }
    }

    pub fn is_nullable(&self) -> bool {
        matches!(self.form, Form::Optional(_) | Form::Null | Form::Any)
    }

    /// The shape of the part that one segment of a dotted path names.
    pub fn child(&self, name: &str) -> Option<&Shape> {
        match self.bare() {
            Form::Any => Some(self),
            Form::Struct { fields, rest } => {
                let field = fields.iter().find(|field| field.name == name);
                field.map(|field| &*field.shape).or(rest.as_deref())
            }
            Form::Map { keys, values } => keys.accept(name).then_some(values),
            Form::List { leading, rest, .. } => {
                leading.get(name.parse::<usize>().ok()?).or(rest.as_ref()).map(|shape| &**shape)
            }
            Form::Variant { name: variant, data } => (variant == name).then_some(data),
            Form::OneOf(options) => options.iter().find_map(|option| option.child(name)),
            _ => None,
        }
    }

    pub fn at(&self, path: &[String]) -> Option<&Shape> {
        path.iter().try_fold(self, |shape, name| shape.child(name))
    }

    /// The names of the parts that the type itself fixes.
    pub fn child_names(&self) -> Vec<&str> {
        match self.bare() {
            Form::Struct { fields, .. } => fields.iter().map(|field| &*field.name).collect(),
            Form::Map { keys: Keys::Named(names), .. } => names.iter().map(|n| &**n).collect(),
            Form::Variant { name, .. } => vec![name],
            Form::OneOf(options) => options.iter().flat_map(|o| o.child_names()).collect(),
            _ => Vec::new(),
        }
    }

    pub fn has_parts(&self) -> bool {
        match self.bare() {
            Form::OneOf(options) => options.iter().any(|option| option.has_parts()),
            Form::Null | Form::Bool | Form::Number { .. } | Form::Text { .. } | Form::Const(_) => {
                false
            }
            _ => true,
        }
    }

    /// The names of an enum's variants that carry no data.
    pub fn choices(&self) -> Vec<&str> {
        match self.bare() {
            Form::Const(Value::String(name)) => vec![name],
            Form::OneOf(options) => options.iter().flat_map(|option| option.choices()).collect(),
            _ => Vec::new(),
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
                let field = |field: &Member| match &field.shape.form {
                    Form::Const(tag) => format!("{}: {tag}", field.name),
                    _ => field.name.clone(),
                };
                format!("a table {{{}}}", fields.iter().map(field).collect::<Vec<_>>().join(", "))
            }
            Form::Map { .. } => "a table".into(),
            Form::Variant { name, .. } => format!("{{\"{name}\": …}}"),
            Form::OneOf(options) => {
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

/// The part of `value` at `path`.
pub(crate) fn part<'a>(value: &'a Value, path: &[impl AsRef<str>]) -> Option<&'a Value> {
    path.iter().try_fold(value, |value, name| match value {
        Value::Array(items) => items.get(name.as_ref().parse::<usize>().ok()?),
        value => value.get(name.as_ref()),
    })
}
