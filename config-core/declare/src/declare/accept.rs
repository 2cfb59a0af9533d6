//! The checks on a setting's complete value, and on its default.

use super::built::BuildVariable;
use super::codec::Primitive;
use super::erased::Erased;
use super::setting::{Checked, SettingInfo};
use super::validate::ask;
use crate::value::check::{Check, Mismatch, is_plainly_right};
use crate::value::diff::with_omitted_fields;
use crate::value::shape::Form;
use crate::value::{Number, ProblemKind, SerdeError, Text, Value, ValueError, ValueKind};

impl SettingInfo {
    /// Asks only the type, and checks no range and no `validate` function.
    #[inline]
    #[doc(hidden)]
    pub fn decode(&self, value: &Value) -> Result<Erased, SerdeError> {
        match self.codec.conform {
            Some(conform) => (self.codec.decode)(&conform(&self.shape, value)?),
            None => (self.codec.decode)(value),
        }
    }

    /// Decodes a complete value, which is within the limits of the shape, and checks the result.
    #[inline]
    #[doc(hidden)]
    pub fn accept(&self, value: &Value) -> Result<Checked, ValueError> {
        let typed = self.decode(value)?;
        if self.is_exact() {
            return self.validated(typed, None);
        }
        let mut checked = self.accept_own(typed)?;
        checked.reads_back = checked.parts.as_ref().is_some_and(|parts| parts.is_identical(value));
        Ok(checked)
    }

    /// The value, if it is a valid number, `bool` or text for a setting of such a type. Nearly all
    /// values are, and they need none of the work that finds out what is wrong with the others.
    #[inline]
    #[doc(hidden)]
    pub fn accept_primitive(&self, value: &Value) -> Option<Checked> {
        let primitive = self.primitive?;
        if !is_plainly_right(&self.shape, self.bounds(), value) {
            return None;
        }
        let typed = (self.codec.decode)(value).ok()?;
        match (primitive, &typed, value) {
            // Rounding may have taken it out of range.
            (Primitive::Float, Erased::F32(single), Value::Number(given))
                if f64::from(*single) != given.as_f64() =>
            {
                self.accept_typed(typed).ok()
            }
            _ => Some(Checked::new(typed, None)),
        }
    }

    #[inline]
    fn is_exact(&self) -> bool {
        self.primitive == Some(Primitive::Exact)
    }

    /// Checks what a handle writes.
    #[doc(hidden)]
    pub fn accept_typed(&self, typed: Erased) -> Result<Checked, ValueError> {
        if self.is_data() {
            self.accept_tree(&(self.codec.encode)(&*typed)?)
        } else {
            self.accept_own(typed)
        }
    }

    /// As [`accept`](Self::accept), with the messages of the shape, and with no unknown key.
    #[cold]
    pub(super) fn accept_tree(&self, tree: &Value) -> Result<Checked, ValueError> {
        match Check::of_whole(&self.shape, self.bounds(), tree).mismatches.into_iter().next() {
            Some(mismatch) => Err(mismatch.error),
            None => self.accept(tree),
        }
    }

    /// Checks the limits on what the type encodes, and not on what was written: `1e300` is finite
    /// until it is an `f32`, and a field that was given by an alias has bounds too.
    fn accept_own(&self, typed: Erased) -> Result<Checked, ValueError> {
        if self.is_exact() && self.field.range.is_none() {
            return self.validated(typed, None);
        }
        let tree = (self.codec.encode)(&*typed)?;
        if is_plainly_right(&self.shape, self.bounds(), &tree) {
            return self.validated(typed, None);
        }
        let mismatches = Check::of_whole(&self.shape, self.bounds(), &tree).mismatches;
        if let Some(mismatch) = mismatches.into_iter().find(Mismatch::is_certain) {
            return Err(mismatch.error);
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
        if let Some(Err(reason)) = self.field.validate.map(|validate| ask(validate, &*typed)) {
            let kind = ProblemKind::RefusedByValidate { reason: reason.clone() };
            return Err(ValueError::new(kind, reason));
        }
        Ok(Checked::new(typed, parts))
    }

    /// Whether the type reads `value` back from its own tree. It does not with a field that serde
    /// skips, or with integer keys inside a tagged enum.
    #[doc(hidden)]
    pub fn survives_encoding(&self, value: &Checked) -> bool {
        self.is_exact() || value.reads_back || self.decodes_to(&self.tree(value), &value.typed)
    }

    /// `value`, with a note of whether it [survives](Self::survives_encoding), so that nobody decodes it again.
    #[doc(hidden)]
    pub fn read_back(&self, value: Checked) -> Checked {
        Checked { reads_back: self.survives_encoding(&value), ..value }
    }

    /// The part at `path`, even if `skip_serializing_if` has left it out of the tree.
    #[doc(hidden)]
    pub fn part_of(&self, value: &Checked, path: &[Text]) -> Option<Value> {
        let tree = self.tree(value);
        if let Some(part) = tree.at(path) {
            return Some(part.clone());
        }
        let depth = (0..path.len()).rfind(|depth| tree.at(&path[..*depth]).is_some())?;
        let (holder, field) = (&path[..depth], &path[..=depth]);
        let shape = self.shape.at(Some(&tree), holder);
        let shape = tree.at(holder).and_then(|it| shape.variant_of(it)).unwrap_or(shape);
        let shape = &shape.field(&path[depth])?.shape;
        // serde tells nobody the value of a field that it skips. So the likely ones are tried, and the
        // right one is that with which the tree still decodes to the same.
        let of_default = self.default().and_then(|it| self.tree(&it).at(field).cloned());
        let usual = [
            Value::Bool(true),
            Value::Number(Number::Unsigned(1)),
            Value::Table(Default::default()),
        ];
        let choices = shape.choices().into_iter().map(Value::from);
        let guesses = shape.empty_value().into_iter().chain(of_default).chain(choices).chain(usual);
        let filled = guesses.map(|guess| {
            let mut filled = tree.clone();
            filled.put(field, Some(guess));
            filled
        });
        filled.into_iter().find(|filled| self.decodes_to(filled, &value.typed))?.at(path).cloned()
    }

    fn decodes_to(&self, tree: &Value, typed: &Erased) -> bool {
        self.decode(tree).is_ok_and(|decoded| (self.codec.equal)(&*decoded, &**typed))
    }

    /// Fails if its options or its default do not suit its type.
    #[inline]
    #[doc(hidden)]
    pub fn check_declaration(&mut self) -> Result<(), String> {
        self.check_type()?;
        let is_checked = self.field.has_literal_default && self.primitive.is_some();
        if let Some(make) = self.field.default.filter(|_| !is_checked) {
            let default = self.checked_default(make()).map_err(|error| self.bad_default(error))?;
            self.made_default = Some(Box::new(default));
        }
        self.variable().map_or(Ok(()), |variable| self.check_built(variable))
    }

    #[inline]
    pub(super) fn check_type(&self) -> Result<(), String> {
        let field = &*self.field;
        if field.range.is_some() && !matches!(self.shape.bare(), Form::Number { .. }) {
            return Err(format!("`{}` has a `range`, but is not a number", self.key()));
        }
        if self.merges_entries() && !self.shape.is_map() {
            return Err(format!("`{}` has `merge`, but is not a map", self.key()));
        }
        if field.preset && (self.kind() != ValueKind::Choice || self.shape.is_nullable()) {
            return Err(format!("`{}` is a `preset`, but no enum without data", self.key()));
        }
        Ok(())
    }

    /// What the compiler could not: it does not run `validate` functions.
    #[cold]
    fn check_built(&self, variable: &BuildVariable) -> Result<(), String> {
        let (key, name) = (self.key(), variable.name);
        if self.shape.has_parts() {
            return Err(format!("`{key}` cannot be a constant, since it has parts"));
        }
        match variable.value.map(|make| self.accept_typed(make())) {
            Some(Err(error)) => {
                Err(format!("{name} gave `{key}` a bad value: {}", error.message()))
            }
            _ => Ok(()),
        }
    }

    fn checked_default(&self, typed: Erased) -> Result<Checked, ValueError> {
        let (default, identity) = (self.accept_typed(typed)?, (self.codec.identity)());
        // `schema = Type` is the programmer's claim, and the default is a chance to test it.
        if identity.schema_type.is_some_and(|claimed| claimed != identity.value_type) {
            let mismatches =
                Check::of_whole(&self.shape, self.bounds(), &self.tree(&default)).mismatches;
            if let Some(mismatch) =
                mismatches.into_iter().find(|mismatch| !mismatch.error.is_unknown_key())
            {
                return Err(mismatch.error);
            }
        }
        Ok(default)
    }

    #[cold]
    fn bad_default(&self, error: ValueError) -> String {
        let error = self.publishable(error);
        format!("the default of `{}` is not valid: {}", self.key_at(&error.path), error.message())
    }
}
