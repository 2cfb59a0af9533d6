//! Making and changing a setting's declaration while the game runs.

use std::sync::Arc;

use super::options::{FieldRef, OwnedField};
use super::setting::{Limits, ModuleInfo, SettingInfo};
use super::table::Range;
use crate::value::bounds::Bounds;
use crate::value::shape::Shape;
use crate::value::{Value, ValueError};

impl SettingInfo {
    /// It has no default before [`set_default`](Self::set_default).
    pub(super) fn of_data(
        module: Arc<ModuleInfo>,
        index: usize,
        field: OwnedField,
        shape: Arc<Shape>,
    ) -> Self {
        Self {
            module,
            field: FieldRef::Owned(Arc::new(field)),
            codec: &super::data::CODEC,
            shape,
            range: Limits::Known(&Bounds::NONE),
            made_default: None,
            index: index as u32,
            primitive: None,
        }
    }

    #[doc(hidden)]
    pub fn set_default(&mut self, default: &Value) -> Result<(), ValueError> {
        let default = self.accept_tree(default).map_err(|error| self.publishable(error))?;
        self.made_default = Some(Box::new(default));
        Ok(())
    }

    #[doc(hidden)]
    pub fn field_mut(&mut self) -> &mut OwnedField {
        if let FieldRef::Derived(field) = self.field {
            self.field = FieldRef::Owned(Arc::new(OwnedField::of(field)));
        }
        let FieldRef::Owned(owned) = &mut self.field else { unreachable!() };
        Arc::make_mut(owned)
    }

    /// Gives it a range within its present one. An open end of `range` stays where it is.
    #[doc(hidden)]
    pub fn narrow(&mut self, range: &Bounds) -> Result<(), String> {
        let (key, narrowed) = (self.key().to_owned(), range.intersection(self.bounds()));
        let ends = [(range.min, narrowed.min), (range.max, narrowed.max)];
        if ends.iter().any(|(asked, got)| *asked != std::ops::Bound::Unbounded && asked != got) {
            return Err(format!(
                "the range of `{key}` can only be narrowed, and is{}",
                self.bounds()
            ));
        }
        self.range = Limits::Computed(Box::new(narrowed));
        // This only says that there is a range.
        self.field_mut().rest.range = Some(Range::Known(&Bounds::NONE));
        self.check_type()?;
        let is_outside = |typed| self.accept_typed(typed).is_err();
        if self.is_frozen() && self.field.built_in().is_some_and(is_outside) {
            return Err(format!("this build has frozen `{key}` outside that range"));
        }
        if self.default().map(|default| default.typed).is_some_and(is_outside) {
            (self.made_default, self.field_mut().rest.default) = (None, None);
        }
        Ok(())
    }

    /// What the derive checks while it compiles.
    #[doc(hidden)]
    pub fn check_options(&self) -> Result<(), String> {
        let (key, field) = (self.key(), &*self.field);
        if field.secret && (field.replicated || field.remote) {
            return Err(format!("`{key}` is a `secret`, and so never `replicated` or `remote`"));
        }
        if self.step().is_some_and(|step| !step.is_finite() || step <= 0.0) {
            return Err(format!("the `step` of `{key}` must be above 0"));
        }
        self.check_type()
    }
}
