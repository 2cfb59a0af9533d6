//! A setting's options when they are no constants: those of a declaration as data, or after `adjust`.

use std::ops::Deref;
use std::sync::Arc;

use super::table::Field;
use crate::value::Text;

/// The derive's constant, or a copy that was made while running.
#[derive(Clone)]
pub enum FieldRef {
    Derived(&'static Field),
    Owned(Arc<OwnedField>),
}

/// A `Field` can hold only constant texts. So those of `rest` are not used, and these stand in for them.
#[derive(Clone)]
pub struct OwnedField {
    pub name: Text,
    pub doc: String,
    pub aliases: Vec<Text>,
    pub unit: Option<String>,
    pub label: Option<String>,
    pub group: Option<String>,
    pub control: Option<String>,
    pub step: Option<f64>,
    pub confirm: bool,
    pub rest: Field,
}

impl FieldRef {
    #[inline]
    pub fn owned(&self) -> Option<&OwnedField> {
        if let Self::Owned(owned) = self { Some(owned) } else { None }
    }
}

impl Deref for FieldRef {
    type Target = Field;

    #[inline]
    fn deref(&self) -> &Field {
        match self {
            Self::Derived(field) => field,
            Self::Owned(owned) => &owned.rest,
        }
    }
}

impl OwnedField {
    pub fn of(field: &Field) -> Self {
        let owned = |text: Option<&str>| text.map(str::to_owned);
        Self {
            name: field.key.into(),
            doc: super::table::doc_text(field.doc),
            aliases: field.aliases.iter().copied().map(Text::from).collect(),
            unit: owned(field.unit),
            label: owned(field.menu.label),
            group: owned(field.menu.group),
            control: owned(field.menu.control),
            step: field.menu.step,
            confirm: field.menu.confirm,
            rest: field.clone(),
        }
    }
}
