//! One registered setting, and what was declared about it.

use std::any::TypeId;
use std::fmt;
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::built::BuildVariable;
pub use super::checked::Checked;
use super::codec::{Codec, Primitive};
use super::table::{Declaration, Field, Gate, Kind, Package, doc_text};
use crate::value::bounds::Bounds;
use crate::value::merge::{MergeRule, Merging};
use crate::value::shape::Shape;
use crate::value::{Order, ProblemKind, Text, Value, ValueError, ValueKind, path};

/// What every output of ours shows in place of a secret.
pub const REDACTED: &str = "<secret>";

/// When a setting may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Tier {
    /// Decided by Cargo features.
    Feature,
    /// Decided at start-up.
    ReadOnly,
    /// May change at any time, unless the build has [frozen](SettingInfo::is_frozen) it.
    ReadWrite,
    /// A `const`, decided by a variable of the build.
    Constant,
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
    module: Arc<ModuleInfo>,
    #[doc(hidden)]
    pub field: &'static Field,
    /// The field's, kept here too so that resolving a value need not read the field.
    #[doc(hidden)]
    pub codec: &'static Codec,
    #[doc(hidden)]
    pub shape: Arc<Shape>,
    range: Limits,
    /// `None` if there is no default, or if it is a literal, which is made only when it is needed.
    #[doc(hidden)]
    pub made_default: Option<Box<Checked>>,
    index: u32,
    /// `None` also for such a type with `validate`, `with` or `schema`.
    #[doc(hidden)]
    pub primitive: Option<Primitive>,
}

/// A setting's place in a running game: its module's index, and its own in that module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SettingId {
    pub module: usize,
    pub field: usize,
}

/// A setting's `range`, or the lack of one.
#[derive(Clone)]
#[cfg_attr(not(feature = "schemars"), expect(dead_code, reason = "only a game makes them"))]
enum Limits {
    Known(&'static Bounds),
    Computed(Box<Bounds>),
}

/// What the settings of one module share.
pub struct ModuleInfo {
    section: Text,
    declaration: &'static Declaration,
    /// The whole keys. A load without problems needs none of them.
    keys: OnceLock<Vec<Text>>,
}

/// What is known of each type of value, since many settings share a type.
pub type ShapeCache = HashMap<TypeId, (Arc<Shape>, Option<Primitive>)>;

impl ModuleInfo {
    pub fn new(section: &str, declaration: &'static Declaration) -> Self {
        Self { section: section.into(), declaration, keys: OnceLock::new() }
    }
}

impl SettingInfo {
    /// The whole key, such as `view.zoom`.
    pub fn key(&self) -> &str {
        let ModuleInfo { section, declaration, keys } = &*self.module;
        let dot = if section.is_empty() { "" } else { "." };
        let whole_key = |field: &Field| [section, dot, field.key].concat().into();
        &keys.get_or_init(|| declaration.fields.iter().map(whole_key).collect())
            [self.index as usize]
    }

    /// The section that holds the key, such as `view`.
    pub fn module(&self) -> &str {
        &self.module.section
    }

    /// The field's doc comment.
    pub fn doc(&self) -> String {
        doc_text(self.field.doc)
    }

    /// When it may change.
    pub fn tier(&self) -> Tier {
        match *self.field.kind {
            Kind::Switch(..) | Kind::Backend(..) => Tier::Feature,
            Kind::Constant(_) => Tier::Constant,
            Kind::ReadOnly => Tier::ReadOnly,
            Kind::ReadWrite | Kind::Freezable(_) => Tier::ReadWrite,
        }
    }

    /// Whether it has `freeze`, and this build has made it a constant.
    pub fn is_frozen(&self) -> bool {
        matches!(self.field.kind, Kind::Freezable(BuildVariable { value: Some(_), .. }))
    }

    /// The variable of the build that gives a `constant` its value, or freezes a setting with `freeze`.
    pub fn build_variable(&self) -> Option<&'static str> {
        self.variable().map(|variable| variable.name)
    }

    /// The sort of value that it holds.
    pub fn kind(&self) -> ValueKind {
        self.shape.kind()
    }

    /// For an enum, the variants without data, as a file spells them, in the order of declaration.
    pub fn choices(&self) -> Vec<&str> {
        // A schema puts the variants that have no doc first. The type lists them all in order when it refuses a name.
        let declared = (self.codec.decode)(&"".into()).err().map_or(&[][..], |it| it.names());
        let mut choices = self.shape.choices();
        choices.order_by_key(|choice| declared.iter().position(|name| name == choice));
        choices
    }

    /// The default. A `required` setting has none, and a secret's is not given.
    pub fn default_value(&self) -> Option<serde_json::Value> {
        let default = self.default().filter(|_| !self.field.secret)?;
        Some(self.tree(&default).to_json())
    }

    /// The lower and upper end of its `range`, if it has one.
    pub fn range(&self) -> Option<(Bound<f64>, Bound<f64>)> {
        self.field.range.as_ref().map(|_| self.bounds().as_f64())
    }

    /// Its `unit` label.
    pub fn unit(&self) -> Option<&'static str> {
        self.field.unit
    }

    /// Whether the player's choice is kept.
    pub fn is_persistent(&self) -> bool {
        self.field.persist
    }

    /// Whether that choice belongs to this machine: it has `persist(device)`.
    pub fn is_per_device(&self) -> bool {
        self.field.device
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

    /// Whether its variants name tables of other settings' values.
    pub fn is_preset(&self) -> bool {
        self.field.preset
    }

    /// Whether a server may force it.
    pub fn is_replicated(&self) -> bool {
        self.field.replicated || self.field.cheat && !self.field.secret
    }

    /// Whether remote tuning may set it.
    pub fn is_remote(&self) -> bool {
        self.field.remote
    }

    /// Whether a menu should try a change before it keeps it.
    pub fn needs_confirmation(&self) -> bool {
        self.field.menu.confirm
    }

    /// Its `label`: a key for the game's translations.
    pub fn label(&self) -> Option<&'static str> {
        self.field.menu.label
    }

    /// Its `group` in a menu.
    pub fn group(&self) -> Option<&'static str> {
        self.field.menu.group
    }

    /// Its `control`: a hint to menus, such as `color` or `binding`.
    pub fn control(&self) -> Option<&'static str> {
        self.field.menu.control
    }

    /// How far one notch of a slider moves it.
    pub fn step(&self) -> Option<f64> {
        self.field.menu.step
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
        match *self.field.kind {
            Kind::Switch(gate) => vec![gate.feature],
            Kind::Backend(backends) => backends.iter().map(|(gate, _)| gate.feature).collect(),
            _ => Vec::new(),
        }
    }
}

impl SettingInfo {
    /// It is not ready before [`check_declaration`](Self::check_declaration).
    #[cfg(feature = "schemars")]
    #[inline]
    #[doc(hidden)]
    pub fn new(module: &Arc<ModuleInfo>, index: usize, shapes: &mut ShapeCache) -> Self {
        let field = &module.declaration.fields[index];
        let identity = (field.codec.identity)();
        let (shape, primitive) = match identity.schema_type {
            Some(id) => shapes.entry(id).or_insert_with(|| shape_of(id, field.codec)).clone(),
            None => ((field.codec.shape)(field.codec), None),
        };
        Self {
            module: module.clone(),
            field,
            codec: field.codec,
            shape,
            range: match field.range {
                None => Limits::Known(&Bounds::NONE),
                Some(super::table::Range::Known(bounds)) => Limits::Known(bounds),
                Some(super::table::Range::Computed(compute)) => {
                    Limits::Computed(Box::new(compute()))
                }
            },
            made_default: None,
            index: index as u32,
            primitive: primitive
                .filter(|_| field.codec.is_plain(&identity) && field.validate.is_none()),
        }
    }

    /// For a compile-time setting, the value when none of its Cargo features is on.
    #[inline]
    #[doc(hidden)]
    pub fn default(&self) -> Option<Checked> {
        match &self.made_default {
            Some(made) => Some(Checked::clone(made)),
            None => Some(Checked::new((self.field.default?)(), None)),
        }
    }

    /// The value when no layer gives one. For a compile-time setting, that of this build.
    #[inline]
    #[doc(hidden)]
    pub fn base_value(&self) -> Option<Checked> {
        match self.field.built_in() {
            Some(typed) => self.accept_typed(typed).ok(),
            None => self.default(),
        }
    }

    /// What its `range` allows, which is anything if it has none.
    #[inline]
    #[doc(hidden)]
    pub fn bounds(&self) -> &Bounds {
        match &self.range {
            Limits::Known(bounds) => bounds,
            Limits::Computed(bounds) => bounds,
        }
    }

    /// Its position in its module.
    #[doc(hidden)]
    pub fn index(&self) -> usize {
        self.index as usize
    }

    /// Whether it is a plain number, `bool` or text, with no `validate` function.
    #[inline]
    #[doc(hidden)]
    pub fn is_primitive(&self) -> bool {
        self.primitive.is_some()
    }

    #[doc(hidden)]
    pub fn merges_entries(&self) -> bool {
        matches!(self.field.merging, Merging::Entries | Merging::DeepEntries)
    }

    /// How a layer's value joins the one beneath.
    #[inline]
    #[doc(hidden)]
    pub fn merge_rule(&self) -> MergeRule<'_> {
        MergeRule::new(&self.shape, self.field.merging)
    }

    #[inline]
    #[doc(hidden)]
    pub fn tree(&self, value: &Checked) -> Value {
        match &value.parts {
            Some(parts) => parts.clone(),
            None => (self.codec.encode)(&*value.typed).unwrap_or_default(),
        }
    }

    /// `null` stands for no value.
    #[doc(hidden)]
    pub fn tree_or_null(&self, value: Option<&Checked>) -> Value {
        value.map_or(Value::Null, |value| self.tree(value))
    }

    #[doc(hidden)]
    pub fn are_equal(&self, a: &Checked, b: &Checked) -> bool {
        std::ptr::addr_eq(&*a.typed, &*b.typed) || (self.codec.equal)(&*a.typed, &*b.typed)
    }

    /// `value` as JSON, or a placeholder if this is a secret.
    #[doc(hidden)]
    pub fn shown(&self, value: &Value) -> serde_json::Value {
        if self.field.secret { REDACTED.into() } else { value.to_json() }
    }

    #[doc(hidden)]
    pub fn show(&self, value: &Checked) -> serde_json::Value {
        self.shown(&self.tree(value))
    }

    /// `error`, with no trace of the value if this is a secret.
    #[doc(hidden)]
    pub fn publishable(&self, error: ValueError) -> ValueError {
        if self.field.secret { error.redacted() } else { error }
    }

    #[doc(hidden)]
    pub fn key_at(&self, path: &[Text]) -> String {
        path::join(self.key(), path)
    }

    /// Whether it is decided when the game is compiled, in every build.
    #[doc(hidden)]
    pub fn is_compile_time(&self) -> bool {
        matches!(self.tier(), Tier::Feature | Tier::Constant)
    }

    /// Whether it is in this build.
    #[doc(hidden)]
    pub fn is_fixed_by_build(&self) -> bool {
        self.is_compile_time() || self.is_frozen()
    }

    /// Whether a build profile may give it.
    #[doc(hidden)]
    pub fn is_for_profile(&self) -> bool {
        !matches!(self.field.kind, Kind::ReadOnly | Kind::ReadWrite)
    }

    #[doc(hidden)]
    pub fn variable(&self) -> Option<&'static BuildVariable> {
        match self.field.kind {
            Kind::Constant(variable) | Kind::Freezable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The crate whose Cargo features it names.
    #[doc(hidden)]
    pub fn package(&self) -> Option<&'static Package> {
        self.module.declaration.package
    }

    /// Why nothing at run time changes a setting that the build has fixed.
    #[doc(hidden)]
    pub fn build_reason(&self) -> &'static str {
        if self.is_frozen() {
            "is frozen in this build"
        } else {
            "is decided when the game is compiled"
        }
    }

    /// How to change such a setting.
    #[doc(hidden)]
    pub fn rebuild_advice(&self) -> String {
        match self.field.kind {
            Kind::Constant(BuildVariable { name, .. }) => {
                format!("give it in the build profile, or rebuild with the variable {name}")
            }
            Kind::Freezable(BuildVariable { name, .. }) => {
                format!("change the build profile, or rebuild without the variable {name}")
            }
            _ => {
                let features = self.cargo_features().join("` or `");
                format!("rebuild with or without the Cargo feature `{features}`")
            }
        }
    }

    #[doc(hidden)]
    pub fn compile_time_kind(&self) -> ProblemKind {
        if self.is_frozen() {
            return ProblemKind::Frozen;
        }
        let features = self.cargo_features().into_iter().map(str::to_owned).collect();
        ProblemKind::CompileTime { features }
    }

    fn gates(&self) -> impl Iterator<Item = &'static Gate> {
        self.module.declaration.requires.into_iter().chain(self.field.requires)
    }
}

#[cfg(feature = "schemars")]
fn shape_of(id: TypeId, codec: &Codec) -> (Arc<Shape>, Option<Primitive>) {
    match Primitive::of(id) {
        Some((primitive, form)) => (Shape::of(form), Some(primitive)),
        None => ((codec.shape)(codec), None),
    }
}

impl fmt::Debug for SettingInfo {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("SettingInfo");
        fields.field("key", &self.key()).field("tier", &self.tier()).finish_non_exhaustive()
    }
}

/// As the declaration spells it: `feature`, `constant`, `readonly` or `read_write`.
impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Feature => "feature",
            Self::Constant => "constant",
            Self::ReadOnly => "readonly",
            Self::ReadWrite => "read_write",
        })
    }
}
