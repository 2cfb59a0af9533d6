//! From one module's patches to its values: first each setting alone, then the rule across fields.

mod clash;
mod conflict;
pub(crate) mod explain;
pub(crate) mod fold;

use std::sync::Arc;

use self::conflict::ConflictSearch;
use self::fold::{Fold, Resolved, fold};
use super::finding::{Finding, Seriousness};
use super::patch::Patch;
use super::patches::Patches;
use super::policy::{GivesWay, View};
use super::source::Source;
use crate::declare::{Checked, Module, Tier};
use crate::value::{Order, ProblemKind, ValueError};

/// What all the layers say about one module.
#[derive(Clone)]
pub struct ModuleStack {
    pub module: Arc<Module>,
    /// For each field.
    pub fields: Vec<Patches>,
    /// The patches that are not in force, each with its field: those of `when` sections whose tag is off, and
    /// those of presets' tables.
    pub inactive: Vec<(usize, Patch)>,
    /// What is wrong with the patches now.
    pub findings: Vec<Finding>,
}

/// The fields of a module that are to be resolved, with their patches. If the module has a rule
/// across fields, that is all of them.
pub struct Selection<'a> {
    pub module: &'a Module,
    pub fields: Vec<(usize, &'a Patches)>,
}

pub struct Resolution {
    /// For each field of the selection. `None` is a `required` setting that nobody gave.
    pub values: Vec<Option<Resolved>>,
    /// What is wrong with the patches.
    pub errors: Vec<Finding>,
    /// Why the rule fails, even with all that can give way set aside.
    broken_rule: Option<String>,
}

impl ModuleStack {
    pub fn new(module: Arc<Module>) -> Self {
        let fields = module.settings.iter().map(|_| Patches::default()).collect();
        Self { module, fields, inactive: Vec::new(), findings: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, field: usize, patch: Patch) {
        if patch.source.is_active {
            self.fields[field].add(patch);
        } else {
            self.inactive.push((field, patch));
        }
    }

    pub fn select_all(&self) -> Selection<'_> {
        let fields = self.fields.iter().enumerate();
        Selection { module: &self.module, fields: fields.collect() }
    }

    /// Selects `fields`, or every field if the module has a rule across fields, since their values then
    /// depend on each other.
    pub fn select(&self, fields: &[usize]) -> Selection<'_> {
        if self.module.has_rule() {
            return self.select_all();
        }
        let fields = fields.iter().map(|field| (*field, &self.fields[*field]));
        Selection { module: &self.module, fields: fields.collect() }
    }

    /// One setting's value, as a start with the layers of `view` would have it.
    pub fn value_in(&self, field: usize, view: View) -> Option<Checked> {
        let selection = self.select(&[field]);
        let position = selection.position_of(field)?;
        Some(selection.resolve(view, None).values.swap_remove(position)?.value)
    }

    /// What a readonly setting will be after a restart, if that is not what it is now.
    pub fn pending(&self, field: usize, current: &Resolved) -> Option<Checked> {
        let setting = &self.module.settings[field];
        if setting.tier() != Tier::ReadOnly {
            return None;
        }
        let next = self.value_in(field, View::of_restart(&self.fields[field]))?;
        (!setting.are_equal(&next, &current.value)).then_some(next)
    }

    /// For a readonly setting: the source that now gives it a different value, if a restart will not have
    /// that source. Such a value can never take effect.
    pub fn too_late_for(&self, field: usize, current: &Resolved) -> Option<Arc<Source>> {
        let selection = self.select(&[field]);
        let position = selection.position_of(field)?;
        let top = selection.resolve(View::WITHOUT_PREVIEWS, None).values.swap_remove(position)?;
        let differs = !self.module.settings[field].are_equal(&top.value, &current.value);
        top.source.filter(|source| differs && !View::RELAUNCH.includes(source.layer))
    }

    /// What would be wrong with each `when` section whose tag is off, if that alone were on.
    pub fn check_inactive(&self) -> Vec<Finding> {
        let mut inactive: Vec<_> = self.inactive.iter().collect();
        inactive.order_by_key(|(field, patch)| (*field, patch.source.layer.rank()));
        let mut findings = Vec::new();
        for group in inactive.chunk_by(|a, b| (a.0, a.1.source.layer) == (b.0, b.1.source.layer)) {
            let (field, rank) = (group[0].0, group[0].1.source.layer.rank());
            let setting = &self.module.settings[field];
            let beneath = self.fields[field]
                .iter()
                .filter(|p| p.source.layer.rank() <= rank && View::NOW.sees(p));
            let mut beneath = fold(setting, beneath);
            beneath.findings.clear();
            for (_, patch) in group {
                findings.extend(
                    Fold::new(setting).over(beneath.clone()).with(&[patch]).finish().findings,
                );
            }
        }
        findings
    }
}

impl<'a> Selection<'a> {
    pub fn position_of(&self, field: usize) -> Option<usize> {
        self.fields.binary_search_by_key(&field, |(field, _)| *field).ok()
    }

    /// The values that follow from the layers of `view`.
    ///
    /// `running` has the values of a running game, for every field of the module. With it, the
    /// readonly ones stay as they are.
    pub fn resolve(&self, view: View, running: Option<&[Resolved]>) -> Resolution {
        let (mut values, mut errors) = (Vec::with_capacity(self.fields.len()), Vec::new());
        for &(field, patches) in &self.fields {
            // The usual setting has one plain value, and that needs no folding.
            if let ([only], None) = (&patches[..], running)
                && view.sees(only)
                && let Some(value) = only.plain_value(&self.module.settings[field])
            {
                values.push(Some(Resolved { value, source: Some(only.source.clone()) }));
                continue;
            }
            let folded = patches.fold(&self.module.settings[field], view);
            values.push(self.fixed_value(field, running).or(folded.value));
            errors.extend(folded.findings);
        }
        let mut resolution = Resolution { values, errors, broken_rule: None };
        resolution.broken_rule = self.check_rule(&resolution.values).err();
        for firmest in [GivesWay::InTurn, GivesWay::Late, GivesWay::Last] {
            if resolution.broken_rule.is_some() {
                ConflictSearch::new(self, view, running, firmest, &mut resolution).run();
                resolution.broken_rule = self.check_rule(&resolution.values).err();
            }
        }
        resolution
    }

    /// Everything that is wrong with a resolution of this selection.
    pub fn findings(&self, resolution: &Resolution) -> Vec<Finding> {
        // A bad value in a preset's table is reported once, for the table.
        let is_news = |it: &&Finding| {
            it.source.as_ref().is_none_or(|it| it.preset.is_none()) || it.breaks_rule()
        };
        let mut findings: Vec<_> = resolution.errors.iter().filter(is_news).cloned().collect();
        for ((field, _), _) in
            self.fields.iter().zip(&resolution.values).filter(|(_, v)| v.is_none())
        {
            let key = self.module.settings[*field].key();
            let help = format!("give it in a settings file, or with `--set {key}=…`");
            let error = ValueError::new(
                ProblemKind::MissingValue,
                "this setting is required, and has no value",
            );
            findings.push(
                Finding::new(Seriousness::Fatal, None, error.with_help(Some(help))).with_key(key),
            );
        }
        if let Some(reason) = &resolution.broken_rule {
            let finding = Finding::new(Seriousness::Fatal, None, breaks_rule(reason.clone()));
            findings.push(finding.with_key(self.module.name()));
        }
        findings
    }

    #[inline]
    pub(crate) fn fixed_value(
        &self,
        field: usize,
        running: Option<&[Resolved]>,
    ) -> Option<Resolved> {
        let running = running.filter(|_| self.module.settings[field].tier() != Tier::ReadWrite)?;
        Some(running[field].clone())
    }

    /// A module that lacks a `required` value cannot be checked yet, and passes.
    pub(crate) fn check_rule(&self, values: &[Option<Resolved>]) -> Result<(), String> {
        if !self.module.has_rule() || values.iter().any(Option::is_none) {
            return Ok(());
        }
        self.module.check_rule(values.iter().flatten().map(|resolved| &resolved.value.typed))
    }
}

pub(crate) fn breaks_rule(reason: String) -> ValueError {
    ValueError::new(ProblemKind::BreaksRule { reason: reason.clone() }, reason)
}
