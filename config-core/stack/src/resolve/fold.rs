//! Folds one setting's patches over its default.

use std::sync::Arc;

use super::clash::most_that_passes;
use crate::declare::{Checked, SettingInfo, Tier};
use crate::finding::Finding;
use crate::patch::Patch;
use crate::policy::LayerId;
use crate::salvage::Remarks;
use crate::source::{Origin, Source};
use crate::value::merge::check_variant;
use crate::value::{Value, ValueError};

/// A setting's value, and the highest source that contributed to it.
#[derive(Clone)]
pub struct Resolved {
    pub value: Checked,
    pub source: Option<Arc<Source>>,
}

/// The result of folding some of a setting's patches.
#[derive(Clone, Default)]
pub struct Folded {
    /// `None` means that a `required` setting was not given.
    pub value: Option<Resolved>,
    pub findings: Vec<Finding>,
    /// The remarks on each layer that has parts which were passed over, or members under a serde alias.
    remarks: Vec<(LayerId, Arc<Remarks>)>,
}

/// A further test that a stored choice must pass.
pub(crate) type Rule<'a> = &'a dyn Fn(&Checked) -> Result<(), ValueError>;

/// One setting's value, as its patches are put on it from the lowest up.
pub(crate) struct Fold<'a> {
    setting: &'a SettingInfo,
    /// Its value is `None` until some patch is used.
    so_far: Folded,
    expected: Option<&'a Checked>,
    rule: Option<Rule<'a>>,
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

impl Folded {
    pub fn checked(&self) -> Option<&Checked> {
        self.value.as_ref().map(|resolved| &resolved.value)
    }

    /// `null` stands for no value.
    pub fn tree(&self, setting: &SettingInfo) -> Value {
        setting.tree_or_null(self.checked())
    }

    /// The value, or else the error of the first finding whose source `is_strict` selects.
    pub fn strictly(
        self,
        is_strict: impl Fn(&Arc<Source>) -> bool,
    ) -> Result<Option<Checked>, ValueError> {
        match self.findings.into_iter().find(|it| it.source.as_ref().is_some_and(&is_strict)) {
            Some(refusal) => Err(refusal.error),
            None => Ok(self.value.map(|resolved| resolved.value)),
        }
    }

    pub fn remarks_on(&self, layer: LayerId) -> Arc<Remarks> {
        let found = self.remarks.iter().rfind(|(of, _)| *of == layer);
        found.map(|(_, remarks)| remarks.clone()).unwrap_or_default()
    }
}

impl<'a> Fold<'a> {
    #[inline]
    pub fn new(setting: &'a SettingInfo) -> Self {
        Self { setting, so_far: Folded::default(), expected: None, rule: None }
    }

    /// Starts from what was folded before.
    pub fn over(self, beneath: Folded) -> Self {
        Self { so_far: beneath, ..self }
    }

    /// Reuses `value` without decoding if the patches produce the tree that it was read from.
    pub fn expecting(self, value: Option<&'a Checked>) -> Self {
        Self { expected: value, ..self }
    }

    pub fn under_rule(self, rule: Rule<'a>) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// A bad patch is passed over, and the value beneath it serves.
    ///
    /// Parts of one value may be valid only together, as `size.width` and `size.height` are where
    /// the default is `None`. So a patch is tried with all the partial ones above it; if that fails,
    /// a layer at a time; and only then alone. The usual value is thus decoded once.
    #[inline]
    pub fn with(mut self, patches: &[&Patch]) -> Self {
        let setting = self.setting;
        for run in patches.chunk_by(|_, upper| upper.is_partial(setting)) {
            if run.len() > 1 && self.rule.is_none() && self.add_together(run) {
                continue;
            }
            for layer in run.chunk_by(|a, b| a.source.layer == b.source.layer) {
                let is_tried = layer.len() == run.len()
                    || self.rule.is_some() && layer.iter().any(|it| it.is_stored());
                if layer.len() > 1 && !is_tried && self.add_together(layer) {
                    continue;
                }
                layer.iter().for_each(|patch| self.add_alone(patch));
            }
        }
        self
    }

    #[inline]
    pub fn finish(mut self) -> Folded {
        if self.so_far.value.is_none() {
            self.so_far.value =
                self.setting.base_value().map(|value| Resolved { value, source: None });
        }
        self.so_far
    }

    #[inline]
    fn add_alone(&mut self, patch: &Patch) {
        match patch.plain_value(self.setting) {
            Some(value) => self.set(value, patch),
            None => self.add_with_care(patch),
        }
    }

    fn add_with_care(&mut self, patch: &Patch) {
        let setting = self.setting;
        let needs_beneath = patch.is_partial(setting) || patch.is_stored();
        let beneath = if needs_beneath { self.tree() } else { Value::Null };
        let (mut tree, mut remarks) = (beneath.clone(), Remarks::default());
        if !patch.apply(setting, &mut tree, &mut remarks) {
            return self.report(patch, remarks, false);
        }
        match self.accept_alone(&tree, patch) {
            Ok(value) => {
                self.set(value, patch);
                self.report(patch, remarks, true);
            }
            Err(_) if needs_beneath && self.add_good_parts(patch, &beneath) => {}
            Err(error) => {
                remarks.errors.push(error);
                self.report(patch, remarks, false);
            }
        }
    }

    /// Applies the valid parts of a patch that was refused as a whole. If there are none, it returns false
    /// and changes nothing.
    #[cold]
    fn add_good_parts(&mut self, patch: &Patch, beneath: &Value) -> bool {
        let Some((value_place, given)) = patch.place_and_value(self.setting, beneath) else {
            return false;
        };
        let mut remarks = Remarks::default();
        let Some(usable) = value_place.part_that_type_takes(given.clone(), &mut remarks) else {
            return false;
        };
        let mut tree = beneath.clone();
        let accept = |tree: &Value| self.accept_alone(tree, patch);
        let value = match value_place.apply(&mut tree, &usable).and_then(|()| accept(&tree)) {
            Ok(value) => Some(value),
            Err(_) if patch.is_stored() => {
                most_that_passes(&value_place, (given, &usable), &accept, &mut remarks)
            }
            Err(_) => None,
        };
        let Some(value) = value else { return false };
        self.set(value, patch);
        self.report(patch, remarks, true);
        true
    }

    /// Changes nothing unless the result is valid.
    fn add_together(&mut self, patches: &[&Patch]) -> bool {
        let (mut tree, mut applied) = (self.tree(), Vec::with_capacity(patches.len()));
        for patch in patches {
            let mut remarks = Remarks::default();
            let is_used = patch.apply(self.setting, &mut tree, &mut remarks);
            applied.push((*patch, remarks, is_used));
        }
        if let Some((top, ..)) = applied.iter().rfind(|(.., is_used)| *is_used) {
            let Ok(value) = self.accept(&tree, patches) else { return false };
            self.set(value, top);
        }
        applied
            .into_iter()
            .for_each(|(patch, remarks, is_used)| self.report(patch, remarks, is_used));
        true
    }

    fn accept_alone(&self, tree: &Value, patch: &Patch) -> Result<Checked, ValueError> {
        let value = self.accept(tree, &[patch])?;
        self.rule.filter(|_| patch.is_stored()).map_or(Ok(()), |rule| rule(&value))?;
        Ok(value)
    }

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
        let mut decoded = self.so_far.checked().into_iter().chain(self.expected);
        decoded
            .find(|value| value.is_read_from(tree))
            .cloned()
            .map_or_else(|| self.setting.accept(tree), Ok)
    }

    fn tree(&self) -> Value {
        match self.so_far.checked() {
            Some(value) => self.setting.tree(value),
            None => self.setting.tree_or_null(self.setting.default().as_ref()),
        }
    }

    #[inline]
    fn set(&mut self, value: Checked, patch: &Patch) {
        self.so_far.value = Some(Resolved { value, source: Some(patch.source.clone()) });
    }

    fn report(&mut self, patch: &Patch, mut remarks: Remarks, is_used: bool) {
        let errors = std::mem::take(&mut remarks.errors).into_iter();
        self.so_far
            .findings
            .extend(errors.map(|error| Finding::in_patch(self.setting, patch, error, !is_used)));
        if !remarks.passed_over.is_empty() || !remarks.aliases.is_empty() {
            self.so_far.remarks.push((patch.source.layer, Arc::new(remarks)));
        }
    }
}

/// Folds exactly these patches over the setting's default. The module's rule across fields is not checked.
pub fn fold<'p>(setting: &SettingInfo, patches: impl Iterator<Item = &'p Patch>) -> Folded {
    Fold::new(setting).with(&patches.collect::<Vec<_>>()).finish()
}
