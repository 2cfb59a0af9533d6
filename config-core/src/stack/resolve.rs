//! From one module's patches to its values: first each setting alone, then the rule across fields.

use std::collections::HashSet;
use std::sync::Arc;

use smallvec::SmallVec;

use super::finding::{Finding, Gravity};
use super::fold::{Fold, PatchError, Resolved};
use super::patch::{Patch, Patches};
use super::policy::{GivesWay, View};
use super::source::Source;
use crate::declare::{Checked, Module, Tier};
use crate::value::{ProblemKind, ValueError};

/// What all the layers say about one module.
#[derive(Clone)]
pub(crate) struct ModuleStack {
    pub module: Arc<Module>,
    /// For each field.
    pub fields: Vec<Patches>,
    /// The patches of `when` sections whose tag is off, lowest first, each with its field.
    pub inactive: Vec<(usize, Patch)>,
    /// What is wrong with the patches now.
    pub findings: Vec<Finding>,
}

/// The fields of a module that are to be resolved, with their patches. If the module has a rule
/// across fields, that is all of them.
pub(crate) struct Selection<'a> {
    pub module: &'a Module,
    pub fields: Vec<(usize, &'a [Patch])>,
}

pub(crate) struct Resolution<'a> {
    /// For each field of the selection. `None` is a `required` setting that nobody gave.
    pub values: Vec<Option<Resolved>>,
    pub errors: Vec<PatchError<'a>>,
    /// Why the rule fails, even with all that can give way set aside.
    broken_rule: Option<String>,
}

impl ModuleStack {
    pub fn new(module: Arc<Module>) -> Self {
        let fields = module.settings.iter().map(|_| Patches::new()).collect();
        Self { module, fields, inactive: Vec::new(), findings: Vec::new() }
    }

    #[inline]
    pub fn add(&mut self, field: usize, patch: Patch) {
        if patch.source.is_active {
            patch.add_to(&mut self.fields[field]);
        } else {
            self.inactive.push((field, patch));
        }
    }

    pub fn select_all(&self) -> Selection<'_> {
        let fields = self.fields.iter().map(|patches| &patches[..]).enumerate();
        Selection { module: &self.module, fields: fields.collect() }
    }

    /// Those fields, and all that their values depend on.
    pub fn select(&self, fields: &[usize]) -> Selection<'_> {
        if self.module.has_rule() {
            return self.select_all();
        }
        let fields = fields.iter().map(|field| (*field, &self.fields[*field][..]));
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

    /// The source of another value for a readonly setting, if that ends with this launch.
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
        inactive.sort_by_key(|(field, patch)| (*field, patch.source.layer.rank()));
        let mut findings = Vec::new();
        for group in inactive.chunk_by(|a, b| (a.0, a.1.source.layer) == (b.0, b.1.source.layer)) {
            let (field, rank) = (group[0].0, group[0].1.source.layer.rank());
            let setting = &self.module.settings[field];
            let beneath = self.fields[field]
                .iter()
                .filter(|p| p.source.layer.rank() <= rank && View::NOW.sees(p));
            let mut fold = Fold::new(setting, field);
            fold.add(&beneath.collect::<Vec<_>>());
            let beneath = fold.take_value();
            for (_, patch) in group {
                let mut fold = Fold::over(setting, field, beneath.clone());
                fold.add(&[patch]);
                findings.extend(fold.errors.iter().map(|error| error.finding(&self.module)));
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
    pub fn resolve(&self, view: View, running: Option<&[Resolved]>) -> Resolution<'a> {
        let (mut values, mut errors) = (Vec::with_capacity(self.fields.len()), Vec::new());
        for &(field, patches) in &self.fields {
            // The usual setting has one plain value, and that needs no folding.
            if let ([only], None) = (patches, running)
                && view.sees(only)
                && let Some(value) = only.plain_value(&self.module.settings[field])
            {
                values.push(Some(Resolved { value, source: Some(only.source.clone()) }));
                continue;
            }
            let mut fold = self.fold(field, patches, |patch| view.sees(patch));
            values.push(self.fixed_value(field, running).or_else(|| fold.take_value()));
            errors.append(&mut fold.errors);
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
        let is_news = |error: &&PatchError| {
            error.patch.source.preset.is_none()
                || matches!(error.error.kind, ProblemKind::BreaksRule { .. })
        };
        let mut findings: Vec<_> =
            resolution.errors.iter().filter(is_news).map(|e| e.finding(self.module)).collect();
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
                Finding::new(Gravity::Fatal, None, error.with_help(Some(help))).with_key(key),
            );
        }
        if let Some(reason) = &resolution.broken_rule {
            let finding = Finding::new(Gravity::Fatal, None, breaks_rule(reason.clone()));
            findings.push(finding.with_key(self.module.name()));
        }
        findings
    }

    #[inline]
    fn fold(
        &self,
        field: usize,
        patches: &'a [Patch],
        counts: impl Fn(&Patch) -> bool,
    ) -> Fold<'a, 'a> {
        let mut counted = SmallVec::<[&Patch; 4]>::new();
        patches.iter().filter(|patch| counts(patch)).for_each(|patch| counted.push(patch));
        let mut fold = Fold::new(&self.module.settings[field], field);
        fold.add(&counted);
        fold
    }

    #[inline]
    fn fixed_value(&self, field: usize, running: Option<&[Resolved]>) -> Option<Resolved> {
        let running = running.filter(|_| self.module.settings[field].tier() != Tier::ReadWrite)?;
        Some(running[field].clone())
    }

    /// A module that lacks a `required` value cannot be checked yet, and passes.
    fn check_rule(&self, values: &[Option<Resolved>]) -> Result<(), String> {
        if !self.module.has_rule() || values.iter().any(Option::is_none) {
            return Ok(());
        }
        self.module.check_rule(values.iter().flatten().map(|resolved| &*resolved.value.typed))
    }
}

fn breaks_rule(reason: String) -> ValueError {
    ValueError::new(ProblemKind::BreaksRule { reason: reason.clone() }, reason)
}

/// Finds the patches that break a module's rule, so that only those are set aside.
///
/// It takes out all that can give way, and lets them in again from the lowest layer up: a layer at
/// a time, and then one by one. With `near < far` and a file's `near = 50, fov = 90`, the `fov` gets
/// in and the `near` does not, until some layer gives a `far` that makes room for it.
struct ConflictSearch<'s, 'a> {
    selection: &'s Selection<'a>,
    view: View,
    resolution: &'s mut Resolution<'a>,
    candidates: Vec<Candidate<'a>>,
    set_aside: HashSet<*const Patch>,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    field: usize,
    patch: &'a Patch,
}

impl<'s, 'a> ConflictSearch<'s, 'a> {
    fn new(
        selection: &'s Selection<'a>,
        view: View,
        running: Option<&[Resolved]>,
        firmest: GivesWay,
        resolution: &'s mut Resolution<'a>,
    ) -> Self {
        let mut candidates = Vec::new();
        for &(field, patches) in &selection.fields {
            let can_give_way = |patch: &&Patch| {
                view.sees(patch) && patch.source.layer.policy().gives_way >= firmest
            };
            if selection.fixed_value(field, running).is_none() {
                candidates.extend(
                    patches.iter().filter(can_give_way).map(|patch| Candidate { field, patch }),
                );
            }
        }
        candidates.sort_by_key(|candidate| {
            let layer = candidate.patch.source.layer;
            // The later force is let in first.
            let lateness = if layer.is_forced() { layer.position } else { 0 };
            (layer.policy().gives_way, std::cmp::Reverse(lateness), layer.rank())
        });
        Self { selection, view, resolution, candidates, set_aside: HashSet::new() }
    }

    fn run(mut self) {
        let candidates = std::mem::take(&mut self.candidates);
        self.set_aside(&candidates, true);
        let mut waiting: Vec<Candidate> = Vec::new();
        for layer in candidates.chunk_by(|a, b| a.patch.source.layer == b.patch.source.layer) {
            if self.let_in(&[&waiting, layer].concat()).is_ok() {
                waiting.clear();
                continue;
            }
            if self.let_in(layer).is_err() {
                waiting.extend(layer);
            }
            // One that gets in may make room for another.
            let mut before = usize::MAX;
            while waiting.len() < before {
                before = waiting.len();
                waiting.retain(|candidate| self.let_in(&[*candidate]).is_err());
            }
        }
        // If the rule fails even so, the values that stay are at fault, and not these.
        if self.selection.check_rule(&self.resolution.values).is_err() {
            return self.set_aside(&waiting, false);
        }
        for Candidate { field, patch } in waiting {
            if let Err(reason) = self.let_in(&[Candidate { field, patch }]) {
                let error = breaks_rule(reason);
                self.resolution.errors.push(PatchError {
                    field,
                    patch,
                    error,
                    rejects_patch: true,
                });
            }
        }
    }

    /// Takes them out again if the rule then fails.
    fn let_in(&mut self, candidates: &[Candidate]) -> Result<(), String> {
        self.set_aside(candidates, false);
        let verdict = self.selection.check_rule(&self.resolution.values);
        if verdict.is_err() {
            self.set_aside(candidates, true);
        }
        verdict
    }

    fn set_aside(&mut self, candidates: &[Candidate], is_aside: bool) {
        for Candidate { patch, .. } in candidates {
            if is_aside {
                self.set_aside.insert(*patch);
            } else {
                self.set_aside.remove(&std::ptr::from_ref(*patch));
            }
        }
        for &Candidate { field, .. } in candidates {
            let counts = |patch: &Patch| {
                self.view.sees(patch) && !self.set_aside.contains(&std::ptr::from_ref(patch))
            };
            // With a rule the selection has every field, so a field is its own position.
            let mut fold = self.selection.fold(field, self.selection.fields[field].1, counts);
            self.resolution.values[field] = fold.take_value();
        }
    }
}
