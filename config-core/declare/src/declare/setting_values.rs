//! What config-core asks of a setting, beyond its public description: its values, and how the build bears on it.

#[cfg(feature = "schemars")]
use std::{any::TypeId, sync::Arc};

use super::built::BuildVariable;
use super::setting::{Checked, Limits, REDACTED, SettingInfo, Tier};
use super::table::{Gate, Kind, Package};
#[cfg(feature = "schemars")]
use super::{
    codec::{Codec, Primitive},
    options::FieldRef,
    setting::{ModuleInfo, ShapeCache},
};
use crate::value::bounds::Bounds;
use crate::value::merge::{MergeRule, Merging};
#[cfg(feature = "schemars")]
use crate::value::shape::Shape;
use crate::value::{ProblemKind, Text, Value, ValueError, path};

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
            field: FieldRef::Derived(field),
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

    /// The last part of its key.
    #[doc(hidden)]
    pub fn name(&self) -> &str {
        self.field.owned().map_or(self.field.key, |it| &it.name)
    }

    /// Its former names, as they were declared.
    #[doc(hidden)]
    pub fn aliases(&self) -> impl Iterator<Item = &str> + Clone {
        let (derived, owned) =
            self.field.owned().map_or((self.field.aliases, &[][..]), |it| (&[], &it.aliases));
        derived.iter().copied().chain(owned.iter().map(Text::as_str))
    }

    #[doc(hidden)]
    pub fn is_required(&self) -> bool {
        self.field.default.is_none() && self.made_default.is_none()
    }

    /// Whether it is declared as data, and so has no Rust type.
    #[inline]
    #[doc(hidden)]
    pub fn is_data(&self) -> bool {
        self.codec.conform.is_some()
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

    pub(super) fn gates(&self) -> impl Iterator<Item = &'static Gate> {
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
