//! One registered setting: its metadata, and the checks that every source's value goes through.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Bound, Range};
use std::sync::Arc;

use serde_json::Value;

use super::bounds::Bounds;
use super::codec::{Codec, Erased, erase};
use super::flaw::{Fault, Flaw};
use super::shape::{Form, Shape};
use super::table::{Declaration, Field, Gate, Kind, doc_text};
use super::{Fit, Mount, REDACTED};

/// When a setting may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// Decided by Cargo features.
    Feature,
    /// Decided at start-up.
    ReadOnly,
    /// May change at any time.
    ReadWrite,
}

/// The sort of control that suits a setting. An `Option` has the kind of what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueKind {
    /// A `bool`.
    Bool,
    /// A whole number.
    Integer,
    /// An `f32` or `f64`.
    Float,
    /// A string.
    Text,
    /// One of [`SettingInfo::choices`].
    Choice,
    /// A struct, list, map or enum with data.
    Compound,
}

/// What was declared about one setting, for menus and tools.
///
/// ```
/// use std::ops::Bound::Included;
///
/// use config_core::{Config, Settings, ValueKind};
///
/// #[derive(Settings)]
/// #[settings(module = "view")]
/// struct View {
///     /// Magnifies the scene.
///     #[setting(read_write, default = 1.0, range = 0.5..=4.0)]
///     zoom: f32,
/// }
///
/// let slider = Config::builder().module::<View>().load()?.setting("view.zoom")?;
/// assert_eq!(slider.kind(), ValueKind::Float);
/// assert_eq!(slider.range(), Some((Included(0.5), Included(4.0))));
/// assert_eq!(slider.doc(), "Magnifies the scene.");
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone)]
pub struct SettingInfo {
    /// All of its module's keys, in one allocation.
    keys: Arc<str>,
    key: Range<usize>,
    pub(crate) field: &'static Field,
    pub(crate) shape: Arc<Shape>,
    pub(crate) range: Bounds,
    /// For a feature, the value when none of its Cargo features is on.
    pub(crate) default: Option<Checked>,
    module_gate: Option<&'static Gate>,
}

/// A value that passed all of its setting's checks. It is small, and cheap to clone.
#[derive(Clone)]
pub(crate) struct Checked {
    pub typed: Erased,
    /// The JSON of a list or table, so that reading one part does not encode them all.
    parts: Option<Arc<Value>>,
}

impl SettingInfo {
    /// The whole key, such as `view.zoom`.
    pub fn key(&self) -> &str {
        &self.keys[self.key.clone()]
    }

    /// The section that holds the key, such as `view`.
    pub fn module(&self) -> &str {
        &self.key()[..self.key.len() - self.field.key.len() - 1]
    }

    /// The field's doc comment.
    pub fn doc(&self) -> String {
        doc_text(self.field.doc)
    }

    /// When it may change.
    pub fn tier(&self) -> Tier {
        match self.field.kind {
            Kind::Switch(..) | Kind::Backend(..) => Tier::Feature,
            Kind::ReadOnly => Tier::ReadOnly,
            Kind::ReadWrite => Tier::ReadWrite,
        }
    }

    /// The sort of value that it holds.
    pub fn kind(&self) -> ValueKind {
        match self.shape.bare() {
            Form::Bool => ValueKind::Bool,
            Form::Number { integer: true, .. } => ValueKind::Integer,
            Form::Number { .. } => ValueKind::Float,
            Form::Text { .. } => ValueKind::Text,
            _ if !self.shape.has_parts() && !self.choices().is_empty() => ValueKind::Choice,
            _ => ValueKind::Compound,
        }
    }

    /// For an enum, the variants without data, as a file spells them.
    pub fn choices(&self) -> Vec<&str> {
        self.shape.choices()
    }

    /// The default. A `required` setting has none, and a secret's is not given.
    pub fn default_value(&self) -> Option<Value> {
        self.default
            .as_ref()
            .filter(|_| !self.field.secret)
            .map(|default| self.json(default).into_owned())
    }

    /// The lower and upper end of its `range`, if it has one.
    pub fn range(&self) -> Option<(Bound<f64>, Bound<f64>)> {
        let end = |end: &Bound<serde_json::Number>| end.as_ref().map(|n| n.as_f64().unwrap_or(0.0));
        self.field.range.map(|_| (end(&self.range.min), end(&self.range.max)))
    }

    /// Its `unit` label.
    pub fn unit(&self) -> Option<&'static str> {
        self.field.unit
    }

    /// Whether the player's choice is kept.
    pub fn is_persistent(&self) -> bool {
        self.field.persist
    }

    /// Whether listings leave it out.
    pub fn is_hidden(&self) -> bool {
        self.field.hidden
    }

    /// Whether its value must not be shown.
    pub fn is_secret(&self) -> bool {
        self.field.secret
    }

    /// Whether the console may change it only with cheats on.
    pub fn is_cheat(&self) -> bool {
        self.field.cheat
    }

    /// The Cargo features that it, or its module, `requires`.
    pub fn requires(&self) -> Vec<&'static str> {
        self.gates().map(|gate| gate.feature).collect()
    }

    /// A feature that it requires and this build lacks, which leaves the setting without effect.
    pub fn missing_feature(&self) -> Option<&'static str> {
        self.gates().find(|gate| !gate.on).map(|gate| gate.feature)
    }

    /// The Cargo features that decide a compile-time setting.
    pub fn cargo_features(&self) -> Vec<&'static str> {
        match self.field.kind {
            Kind::Switch(gate, _) => vec![gate.feature],
            Kind::Backend(backends, _) => backends.iter().map(|(gate, _)| gate.feature).collect(),
            Kind::ReadOnly | Kind::ReadWrite => Vec::new(),
        }
    }
}

impl SettingInfo {
    /// The settings of a module, once their options and defaults are known to suit their types.
    pub(super) fn all(
        mount: &Mount,
        mut shape_of: impl FnMut(&Codec) -> Arc<Shape>,
    ) -> Result<Vec<Self>, String> {
        let Declaration { fields, requires, .. } = mount.declaration;
        let length = |field: &Field| mount.path.len() + 1 + field.key.len();
        let mut keys = String::with_capacity(fields.iter().map(length).sum());
        fields.iter().for_each(|field| keys.extend([&mount.path, ".", field.key]));
        let (keys, mut end) = (Arc::<str>::from(keys), 0);
        let mut all = Vec::with_capacity(fields.len());
        for field in *fields {
            end += length(field);
            let range = field.range.map(|ends| ends());
            let mut this = Self {
                keys: keys.clone(),
                key: end - length(field)..end,
                field,
                shape: shape_of(&field.codec),
                range: range.map_or(Bounds::NONE, |(min, max)| Bounds { min, max }),
                default: None,
                module_gate: requires.as_ref(),
            };
            this.default = this.checked_default()?;
            all.push(this);
        }
        Ok(all)
    }

    fn checked_default(&self) -> Result<Option<Checked>, String> {
        if self.field.range.is_some() && !matches!(self.shape.bare(), Form::Number { .. }) {
            return Err(format!("`{}` has a `range`, but is not a number", self.key()));
        }
        if self.field.merge && !matches!(self.shape.bare(), Form::Map { .. }) {
            return Err(format!("`{}` has `merge`, but is not a map", self.key()));
        }
        self.field.default.map(|make| self.accept_typed(make())).transpose().map_err(|flaw| {
            format!("the default of `{}` is not valid: {}", self.key_of(&flaw), self.message(&flaw))
        })
    }

    /// The value that Cargo features gave it, if any of them is on.
    pub(crate) fn built_in(&self) -> Option<Checked> {
        let typed = match self.field.kind {
            Kind::Switch(gate, _) if gate.on => erase(true),
            Kind::Backend(backends, _) => backends.iter().find(|(gate, _)| gate.on)?.1(),
            _ => return None,
        };
        self.accept_typed(typed).ok()
    }

    /// How much of the value at `path` a layer has to give.
    pub(crate) fn fit(&self, path: &[String]) -> Fit {
        if self.field.merge && path.is_empty() { Fit::Entries } else { Fit::Part }
    }

    /// Checks one layer's share, which goes at `path`. See [`Shape::admit`].
    pub(crate) fn admit(&self, path: &[String], value: &mut Value, flaws: &mut Vec<Flaw>) -> bool {
        let Some(shape) = self.shape.at(path) else { return false };
        if value.is_null() && self.is_entry(path) {
            return true;
        }
        let mut found = Vec::new();
        let mut usable = shape.admit(value, self.fit(path), &mut found);
        if self.field.range.is_some() && !(usable && self.in_range(value)) {
            (usable, found) = (false, vec![shape.mismatch(value, &self.range)]);
        }
        found.into_iter().for_each(|flaw| flaws.push(flaw.under(path)));
        usable
    }

    /// Whether `path` names an entry of a map, which can be removed.
    pub(crate) fn is_entry(&self, path: &[String]) -> bool {
        let parent = path.split_last().and_then(|(_, parent)| self.shape.at(parent));
        parent.is_some_and(|parent| matches!(parent.bare(), Form::Map { .. }))
    }

    /// Checks a complete value.
    pub(crate) fn accept(&self, mut json: Value) -> Result<Checked, Flaw> {
        self.conform(&mut json)?;
        self.decode(&json)
    }

    /// Checks a complete value that [`admit`](Self::admit) has passed.
    pub(crate) fn decode(&self, json: &Value) -> Result<Checked, Flaw> {
        let typed = (self.field.codec.decode)(json).map_err(Flaw::unreadable)?;
        if (self.field.codec.is_literal)() {
            self.validated(typed, None)
        } else {
            self.accept_typed(typed)
        }
    }

    pub(crate) fn accept_typed(&self, typed: Erased) -> Result<Checked, Flaw> {
        if self.field.range.is_none() && (self.field.codec.is_literal)() {
            return self.validated(typed, None);
        }
        let mut json = (self.field.codec.encode)(&*typed).map_err(Flaw::unreadable)?;
        self.conform(&mut json)?;
        self.validated(typed, (json.is_array() || json.is_object()).then(|| json.into()))
    }

    #[inline]
    fn validated(&self, typed: Erased, parts: Option<Arc<Value>>) -> Result<Checked, Flaw> {
        if let Some(validate) = self.field.validate {
            validate(&*typed).map_err(|reason| Flaw::new(Fault::Refused(reason)))?;
        }
        Ok(Checked { typed, parts })
    }

    pub(crate) fn json<'v>(&self, value: &'v Checked) -> Cow<'v, Value> {
        match &value.parts {
            Some(parts) => Cow::Borrowed(parts),
            None => Cow::Owned((self.field.codec.encode)(&*value.typed).unwrap_or_default()),
        }
    }

    /// `null` stands for no value.
    pub(crate) fn json_or_null(&self, value: Option<&Checked>) -> Value {
        value.map_or(Value::Null, |value| self.json(value).into_owned())
    }

    pub(crate) fn same(&self, a: &Checked, b: &Checked) -> bool {
        std::ptr::addr_eq(&*a.typed, &*b.typed) || (self.field.codec.equal)(&*a.typed, &*b.typed)
    }

    /// `value`, or a placeholder if this is a secret.
    pub(crate) fn shown(&self, value: &Value) -> Value {
        if self.field.secret { REDACTED.into() } else { value.clone() }
    }

    pub(crate) fn show(&self, value: &Checked) -> Value {
        self.shown(&self.json(value))
    }

    pub(crate) fn key_of(&self, flaw: &Flaw) -> String {
        self.key_at(if self.field.secret { &[] } else { &flaw.path })
    }

    pub(crate) fn key_at(&self, path: &[String]) -> String {
        path.iter().fold(self.key().to_owned(), |key, name| key + "." + name)
    }

    pub(crate) fn message(&self, flaw: &Flaw) -> String {
        flaw.message(self.field.secret)
    }

    /// How to change a compile-time setting.
    pub(crate) fn rebuild_advice(&self) -> String {
        let features = self.cargo_features().join("` or `");
        format!("rebuild with or without the Cargo feature `{features}`")
    }

    fn conform(&self, json: &mut Value) -> Result<(), Flaw> {
        if !self.in_range(json) {
            return Err(self.shape.mismatch(json, &self.range));
        }
        let mut flaws = Vec::new();
        self.shape.admit(json, Fit::Whole, &mut flaws);
        flaws.into_iter().find(|flaw| !flaw.is_unknown_key()).map_or(Ok(()), Err)
    }

    fn in_range(&self, value: &Value) -> bool {
        value.as_number().is_none_or(|number| self.range.contains(number))
    }

    fn gates(&self) -> impl Iterator<Item = Gate> {
        self.module_gate.copied().into_iter().chain(self.field.requires)
    }
}

impl fmt::Debug for SettingInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("SettingInfo");
        fields.field("key", &self.key()).field("tier", &self.tier()).finish_non_exhaustive()
    }
}

/// As the declaration spells it: `feature`, `readonly` or `read_write`.
impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Feature => "feature",
            Self::ReadOnly => "readonly",
            Self::ReadWrite => "read_write",
        })
    }
}
