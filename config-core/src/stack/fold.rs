//! Folds one setting's patches over its default.

use std::sync::Arc;

use super::finding::Finding;
use super::patch::Patch;
use super::source::{Origin, Source};
use crate::declare::{Checked, Module, SettingInfo, Tier};
use crate::value::merge::check_variant;
use crate::value::{Value, ValueError};

/// A setting's value, and the highest source that had a say in it.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub value: Checked,
    pub source: Option<Arc<Source>>,
}

/// What is wrong with a patch, or with a part of it.
pub(crate) struct PatchError<'a> {
    pub field: usize,
    pub patch: &'a Patch,
    pub error: ValueError,
    /// False if the rest of the patch was used.
    pub rejects_patch: bool,
}

impl Resolved {
    pub fn origin(&self, setting: &SettingInfo) -> Origin {
        match &self.source {
            Some(source) => source.origin.clone(),
            None if setting.tier() == Tier::Feature => Origin::Feature,
            None => match setting.variable().filter(|variable| variable.value.is_some()) {
                Some(variable) => Origin::Build { variable: variable.name.into() },
                None => Origin::Default,
            },
        }
    }
}

impl PatchError<'_> {
    pub fn finding(&self, module: &Module) -> Finding {
        let setting = &module.settings[self.field];
        let mut finding = Finding::in_value(setting, &self.patch.source, self.error.clone());
        finding.field = Some(self.field);
        finding
    }
}

/// One setting's value, as its patches are put on it from the lowest up.
pub(super) struct Fold<'s, 'p> {
    setting: &'s SettingInfo,
    field: usize,
    /// `None` until some patch is used.
    value: Option<Resolved>,
    pub errors: Vec<PatchError<'p>>,
}

impl<'s, 'p> Fold<'s, 'p> {
    #[inline]
    pub fn new(setting: &'s SettingInfo, field: usize) -> Self {
        Self { setting, field, value: None, errors: Vec::new() }
    }

    /// Starts from a value that was folded before.
    pub fn over(setting: &'s SettingInfo, field: usize, value: Option<Resolved>) -> Self {
        Self { value, ..Self::new(setting, field) }
    }

    /// A bad patch is passed over, and the value beneath it serves.
    ///
    /// Parts of one value may be valid only together, as `size.width` and `size.height` are where
    /// the default is `None`. So a patch is tried with all the partial ones above it; if that fails,
    /// a layer at a time; and only then alone. The usual value is thus decoded once.
    #[inline]
    pub fn add(&mut self, patches: &[&'p Patch]) {
        let setting = self.setting;
        for run in patches.chunk_by(|_, upper| upper.is_partial(setting)) {
            if run.len() > 1 && self.add_together(run) {
                continue;
            }
            for layer in run.chunk_by(|a, b| a.source.layer == b.source.layer) {
                if layer.len() > 1 && layer.len() < run.len() && self.add_together(layer) {
                    continue;
                }
                layer.iter().for_each(|patch| self.add_alone(patch));
            }
        }
    }

    /// `None` means that a `required` setting was not given.
    #[inline]
    pub fn take_value(&mut self) -> Option<Resolved> {
        let base = || Some(Resolved { value: self.setting.base_value()?, source: None });
        self.value.take().or_else(base)
    }

    #[inline]
    fn add_alone(&mut self, patch: &'p Patch) {
        if let Some(value) = patch.plain_value(self.setting) {
            self.value = Some(Resolved { value, source: Some(patch.source.clone()) });
            return;
        }
        let mut tree = if patch.is_partial(self.setting) { self.tree() } else { Value::Null };
        let mut errors = Vec::new();
        let mut is_used = patch.apply(self.setting, &mut tree, &mut errors);
        if is_used {
            match self.accept(&tree, &[patch]) {
                Ok(value) => {
                    self.value = Some(Resolved { value, source: Some(patch.source.clone()) })
                }
                Err(error) if !error.path.is_empty() && self.add_good_parts(patch) => return,
                Err(error) => {
                    errors.push(error);
                    is_used = false;
                }
            }
        }
        self.report(patch, errors, is_used);
    }

    /// Changes nothing unless some of the patch is valid without the rest.
    #[cold]
    fn add_good_parts(&mut self, patch: &'p Patch) -> bool {
        let mut errors = Vec::new();
        let tree = patch
            .is_partial(self.setting)
            .then(|| patch.salvaged(self.setting, &self.tree(), &mut errors));
        let Some(value) = tree.flatten().and_then(|tree| self.accept(&tree, &[patch]).ok()) else {
            return false;
        };
        self.value = Some(Resolved { value, source: Some(patch.source.clone()) });
        self.report(patch, errors, true);
        true
    }

    /// Changes nothing unless the result is valid.
    fn add_together(&mut self, patches: &[&'p Patch]) -> bool {
        let (mut tree, reported, mut top) = (self.tree(), self.errors.len(), None);
        for patch in patches {
            let mut errors = Vec::new();
            let is_used = patch.apply(self.setting, &mut tree, &mut errors);
            self.report(patch, errors, is_used);
            if is_used {
                top = Some(patch.source.clone());
            }
        }
        match self.accept(&tree, patches) {
            _ if top.is_none() => {}
            Ok(value) => self.value = Some(Resolved { value, source: top }),
            Err(_) => {
                self.errors.truncate(reported);
                return false;
            }
        }
        true
    }

    #[inline]
    fn accept(&self, tree: &Value, patches: &[&Patch]) -> Result<Checked, ValueError> {
        let shape = &self.setting.shape;
        for patch in patches.iter().filter(|_| !tree.is_scalar()) {
            if shape.has_flattened_enum() {
                let parts = patch.parts(self.setting);
                parts.iter().try_for_each(|part| check_variant(shape, tree, part))?;
            } else {
                check_variant(shape, tree, &patch.path)?;
            }
        }
        self.setting.accept(tree)
    }

    fn tree(&self) -> Value {
        match &self.value {
            Some(resolved) => self.setting.tree(&resolved.value),
            None => self.setting.tree_or_null(self.setting.default().as_ref()),
        }
    }

    #[inline]
    fn report(&mut self, patch: &'p Patch, errors: Vec<ValueError>, is_used: bool) {
        for error in errors {
            self.errors.push(PatchError {
                field: self.field,
                patch,
                error,
                rejects_patch: !is_used,
            });
        }
    }
}

/// As [`fold`], where nobody asks what is wrong. That spares decoding the values which a higher one replaces.
pub(crate) fn value_of<'p>(
    setting: &SettingInfo,
    patches: impl Iterator<Item = &'p Patch>,
) -> Option<Checked> {
    let patches: Vec<_> = patches.collect();
    let highest_whole = patches.iter().rposition(|patch| !patch.is_partial(setting)).unwrap_or(0);
    let (value, errors) = fold(setting, patches[highest_whole..].iter().copied());
    if highest_whole == 0 || errors.is_empty() {
        value
    } else {
        fold(setting, patches.into_iter()).0
    }
}

/// The value of `patches` alone, with what is wrong with them. It knows of no rule across fields.
pub(crate) fn fold<'p>(
    setting: &SettingInfo,
    patches: impl Iterator<Item = &'p Patch>,
) -> (Option<Checked>, Vec<PatchError<'p>>) {
    let mut fold = Fold::new(setting, 0);
    fold.add(&patches.collect::<Vec<_>>());
    (fold.take_value().map(|resolved| resolved.value), fold.errors)
}
