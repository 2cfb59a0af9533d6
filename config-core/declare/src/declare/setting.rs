//! One registered setting, and what was declared about it.

use std::any::TypeId;
use std::fmt;
use std::ops::Bound;
use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::built::BuildVariable;
pub use super::checked::Checked;
use super::codec::{Codec, Primitive};
use super::options::FieldRef;
use super::table::{Declaration, Field, Kind, doc_text};
use crate::value::bounds::Bounds;
use crate::value::shape::Shape;
use crate::value::{Order, Text, ValueKind};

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
    pub(super) module: Arc<ModuleInfo>,
    #[doc(hidden)]
    pub field: FieldRef,
    /// The field's, kept here too so that resolving a value need not read the field.
    #[doc(hidden)]
    pub codec: &'static Codec,
    #[doc(hidden)]
    pub shape: Arc<Shape>,
    pub(super) range: Limits,
    /// `None` if there is no default, or if it is a literal, which is made only when it is needed.
    #[doc(hidden)]
    pub made_default: Option<Box<Checked>>,
    pub(super) index: u32,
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
pub(super) enum Limits {
    Known(&'static Bounds),
    Computed(Box<Bounds>),
}

/// What the settings of one module share.
pub struct ModuleInfo {
    section: Text,
    pub(super) declaration: &'static Declaration,
    /// The whole keys. A load without problems needs none of them.
    keys: OnceLock<Vec<Text>>,
}

/// What is known of each type of value, since many settings share a type.
pub type ShapeCache = HashMap<TypeId, (Arc<Shape>, Option<Primitive>)>;

impl ModuleInfo {
    pub fn new(section: &str, declaration: &'static Declaration) -> Self {
        Self { section: section.into(), declaration, keys: OnceLock::new() }
    }

    pub fn of_data<'a>(section: &str, names: impl Iterator<Item = &'a str>) -> Self {
        let keys: Vec<_> = names.map(|name| whole_key(section, name)).collect();
        Self { keys: keys.into(), ..Self::new(section, &super::data::DECLARATION) }
    }
}

impl SettingInfo {
    /// The whole key, such as `view.zoom`.
    pub fn key(&self) -> &str {
        let ModuleInfo { section, declaration, keys } = &*self.module;
        let whole_key = |field: &Field| whole_key(section, field.key);
        &keys.get_or_init(|| declaration.fields.iter().map(whole_key).collect())
            [self.index as usize]
    }

    /// The section that holds the key, such as `view`.
    pub fn module(&self) -> &str {
        &self.module.section
    }

    /// The field's doc comment.
    pub fn doc(&self) -> String {
        self.field.owned().map_or_else(|| doc_text(self.field.doc), |it| it.doc.clone())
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
        let declared = self.decode(&"".into()).err().map_or(&[][..], |it| it.names());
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
    pub fn unit(&self) -> Option<&str> {
        self.field.owned().map_or(self.field.unit, |it| it.unit.as_deref())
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
        self.field.owned().map_or(self.field.menu.confirm, |it| it.confirm)
    }

    /// Its `label`: a key for the game's translations.
    pub fn label(&self) -> Option<&str> {
        self.field.owned().map_or(self.field.menu.label, |it| it.label.as_deref())
    }

    /// Its `group` in a menu.
    pub fn group(&self) -> Option<&str> {
        self.field.owned().map_or(self.field.menu.group, |it| it.group.as_deref())
    }

    /// Its `control`: a hint to menus, such as `color` or `binding`.
    pub fn control(&self) -> Option<&str> {
        self.field.owned().map_or(self.field.menu.control, |it| it.control.as_deref())
    }

    /// How far one notch of a slider moves it.
    pub fn step(&self) -> Option<f64> {
        self.field.owned().map_or(self.field.menu.step, |it| it.step)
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

fn whole_key(section: &str, name: &str) -> Text {
    [section, if section.is_empty() { "" } else { "." }, name].concat().into()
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
