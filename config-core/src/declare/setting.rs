//! One registered setting: what was declared about it, and the checks on a complete value.

use std::fmt;
use std::ops::{Bound, Range};
use std::sync::Arc;

use super::erased::Erased;
use super::table::{Field, Gate, Kind, doc_text};
use crate::value::bounds::Bounds;
use crate::value::check::{Check, Doubt};
use crate::value::diff::with_omitted_fields;
use crate::value::merge::{MergeRule, Merging};
use crate::value::shape::{Form, Shape};
use crate::value::{ProblemKind, Text, Value, ValueError, ValueKind, path};

/// What every output of ours shows in place of a secret.
pub(crate) const REDACTED: &str = "<secret>";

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
    is_literal: bool,
}

/// A value that passed all of its setting's checks. It is small, and cheap to clone.
#[derive(Clone)]
pub(crate) struct Checked {
    pub typed: Erased,
    /// The tree of a list or table, so that reading one part does not encode them all.
    parts: Option<Value>,
}

/// Where a setting stands in its module.
pub(super) struct Position<'a> {
    pub keys: &'a Arc<str>,
    pub key: Range<usize>,
    pub module_gate: Option<&'static Gate>,
}

impl SettingInfo {
    /// The whole key, such as `view.zoom`.
    pub fn key(&self) -> &str {
        &self.keys[self.key.clone()]
    }

    /// The section that holds the key, such as `view`.
    pub fn module(&self) -> &str {
        &self.key()[..(self.key.len() - self.field.key.len()).saturating_sub(1)]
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
        self.shape.kind()
    }

    /// For an enum, the variants without data, as a file spells them.
    pub fn choices(&self) -> Vec<&str> {
        self.shape.choices()
    }

    /// The default. A `required` setting has none, and a secret's is not given.
    pub fn default_value(&self) -> Option<serde_json::Value> {
        let default = self.default.as_ref().filter(|_| !self.field.secret)?;
        Some(self.tree(default).to_json())
    }

    /// The lower and upper end of its `range`, if it has one.
    pub fn range(&self) -> Option<(Bound<f64>, Bound<f64>)> {
        self.field.range.map(|_| self.range.as_f64())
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
    /// Fails if its options or its default do not suit its type.
    #[inline]
    pub(super) fn new(
        field: &'static Field,
        shape: Arc<Shape>,
        Position { keys, key, module_gate }: Position,
    ) -> Result<Self, String> {
        let identity = (field.codec.identity)();
        let mut this = Self {
            keys: keys.clone(),
            key,
            field,
            shape,
            range: field
                .range
                .map(|ends| ends())
                .map_or(Bounds::NONE, |(min, max)| Bounds { min, max }),
            default: None,
            module_gate,
            is_literal: field.codec.is_literal(&identity),
        };
        if field.range.is_some() && !matches!(this.shape.bare(), Form::Number { .. }) {
            return Err(format!("`{}` has a `range`, but is not a number", this.key()));
        }
        if this.merges_entries() && !this.shape.is_map() {
            return Err(format!("`{}` has `merge`, but is not a map", this.key()));
        }
        let Some(make) = field.default else { return Ok(this) };
        let default = this.accept_typed(make()).map_err(|error| this.bad_default(error))?;
        // `schema = Type` is the programmer's claim, and the default is a chance to test it.
        if identity.schema_type != identity.value_type {
            let doubts = Check::of_whole(&this.shape, &this.range, &this.tree(&default)).doubts;
            if let Some(doubt) = doubts.into_iter().find(|doubt| !doubt.error.is_unknown_key()) {
                return Err(this.bad_default(doubt.error));
            }
        }
        this.default = Some(default);
        Ok(this)
    }

    #[cold]
    fn bad_default(&self, error: ValueError) -> String {
        let error = self.publishable(error);
        format!("the default of `{}` is not valid: {}", self.key_at(&error.path), error.message())
    }

    /// The value when no layer gives one. For a compile-time setting, that of this build.
    #[inline]
    pub(crate) fn base_value(&self) -> Option<Checked> {
        match self.field.built_in() {
            Some(typed) => self.accept_typed(typed).ok(),
            None => self.default.clone(),
        }
    }

    pub(crate) fn merges_entries(&self) -> bool {
        matches!(self.field.merging, Merging::Entries | Merging::DeepEntries)
    }

    /// How a layer's value joins the one beneath.
    #[inline]
    pub(crate) fn merge_rule(&self) -> MergeRule<'_> {
        MergeRule::new(&self.shape, self.field.merging)
    }

    /// Decodes a complete value, which is within the limits of the shape, and checks the result.
    #[inline]
    pub(crate) fn accept(&self, value: &Value) -> Result<Checked, ValueError> {
        let typed = (self.field.codec.decode)(value)?;
        if self.is_literal { self.validated(typed, None) } else { self.accept_typed(typed) }
    }

    /// Checks the limits on what the type encodes, and not on what was written: `1e300` is finite
    /// until it is an `f32`, and a field that was given by an alias has bounds too.
    pub(crate) fn accept_typed(&self, typed: Erased) -> Result<Checked, ValueError> {
        if self.is_literal && self.field.range.is_none() {
            return self.validated(typed, None);
        }
        let tree = (self.field.codec.encode)(&*typed)?;
        let doubts = Check::of_whole(&self.shape, &self.range, &tree).doubts;
        if let Some(doubt) = doubts.into_iter().find(Doubt::is_certain) {
            return Err(doubt.error);
        }
        if tree.is_scalar() {
            return self.validated(typed, None);
        }
        let faithful = with_omitted_fields(&self.shape, &tree)
            .filter(|filled| !self.decodes_to(&tree, &typed) && self.decodes_to(filled, &typed));
        self.validated(typed, Some(faithful.unwrap_or(tree)))
    }

    #[inline]
    fn validated(&self, typed: Erased, parts: Option<Value>) -> Result<Checked, ValueError> {
        if let Some(Err(reason)) = self.field.validate.map(|validate| validate(&*typed)) {
            let kind = ProblemKind::RefusedByValidate { reason: reason.clone() };
            return Err(ValueError::new(kind, reason));
        }
        Ok(Checked { typed, parts })
    }

    /// Whether the type reads `value` back from its own tree. It does not with a field that serde
    /// skips, or with integer keys inside a tagged enum.
    pub(crate) fn survives_encoding(&self, value: &Checked) -> bool {
        self.is_literal || self.decodes_to(&self.tree(value), &value.typed)
    }

    fn decodes_to(&self, tree: &Value, typed: &Erased) -> bool {
        let codec = &self.field.codec;
        (codec.decode)(tree).is_ok_and(|decoded| (codec.equal)(&*decoded, &**typed))
    }

    #[inline]
    pub(crate) fn tree(&self, value: &Checked) -> Value {
        match &value.parts {
            Some(parts) => parts.clone(),
            None => (self.field.codec.encode)(&*value.typed).unwrap_or_default(),
        }
    }

    /// `null` stands for no value.
    pub(crate) fn tree_or_null(&self, value: Option<&Checked>) -> Value {
        value.map_or(Value::Null, |value| self.tree(value))
    }

    pub(crate) fn are_equal(&self, a: &Checked, b: &Checked) -> bool {
        std::ptr::addr_eq(&*a.typed, &*b.typed) || (self.field.codec.equal)(&*a.typed, &*b.typed)
    }

    /// `value` as JSON, or a placeholder if this is a secret.
    pub(crate) fn shown(&self, value: &Value) -> serde_json::Value {
        if self.field.secret { REDACTED.into() } else { value.to_json() }
    }

    pub(crate) fn show(&self, value: &Checked) -> serde_json::Value {
        self.shown(&self.tree(value))
    }

    /// `error`, with no trace of the value if this is a secret.
    pub(crate) fn publishable(&self, error: ValueError) -> ValueError {
        if self.field.secret { error.redacted() } else { error }
    }

    pub(crate) fn key_at(&self, path: &[Text]) -> String {
        path::join(self.key(), path)
    }

    /// How to change a compile-time setting.
    pub(crate) fn rebuild_advice(&self) -> String {
        let features = self.cargo_features().join("` or `");
        format!("rebuild with or without the Cargo feature `{features}`")
    }

    pub(crate) fn compile_time_kind(&self) -> ProblemKind {
        let features = self.cargo_features().into_iter().map(str::to_owned).collect();
        ProblemKind::CompileTime { features }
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
