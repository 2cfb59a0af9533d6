//! What gives way when the layers together break a module's rule across fields.

use foldhash::HashSet;

use super::fold::{Fold, Resolved};
use super::{Resolution, Selection, breaks_rule};
use crate::declare::Checked;
use crate::finding::Finding;
use crate::patch::Patch;
use crate::policy::{GivesWay, View};
use crate::value::Order;

/// Finds the patches that break a module's rule, so that only those are set aside.
///
/// It sets aside every patch that can give way, and then adds them back in the order of `GivesWay`, firmest
/// first. Loaded layers go from the lowest up, and the player's choices go last. Each layer is tried whole,
/// and then patch by patch. With the rule `near < far` and a file's `near = 50, fov = 90`, the `fov` is used
/// and the `near` is not, until some layer gives a `far` above 50.
pub(crate) struct ConflictSearch<'s, 'a> {
    selection: &'s Selection<'a>,
    view: View,
    resolution: &'s mut Resolution,
    candidates: Vec<Candidate<'a>>,
    set_aside: HashSet<*const Patch>,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    field: usize,
    patch: &'a Patch,
}

impl<'s, 'a> ConflictSearch<'s, 'a> {
    pub fn new(
        selection: &'s Selection<'a>,
        view: View,
        running: Option<&[Resolved]>,
        firmest: GivesWay,
        resolution: &'s mut Resolution,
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
        candidates.order_by_key(|candidate| {
            let layer = candidate.patch.source.layer;
            // The later force is let in first.
            let lateness = if layer.has_guard() { layer.position } else { 0 };
            (layer.policy().gives_way, std::cmp::Reverse(lateness), layer.rank())
        });
        Self { selection, view, resolution, candidates, set_aside: HashSet::default() }
    }

    pub fn run(mut self) {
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
        waiting.retain(|candidate| !self.let_in_parts(*candidate));
        // If the rule fails even without the waiting patches, they are not the cause, so they are put back.
        if self.selection.check_rule(&self.resolution.values).is_err() {
            return self.set_aside(&waiting, false);
        }
        for Candidate { field, patch } in waiting {
            if let Err(reason) = self.let_in(&[Candidate { field, patch }]) {
                let setting = &self.selection.module.settings[field];
                self.resolution.errors.push(Finding::in_patch(
                    setting,
                    patch,
                    breaks_rule(reason),
                    true,
                ));
            }
        }
    }

    /// Lets in as much of a player's choice as the rule takes, such as all but one of its key bindings.
    fn let_in_parts(&mut self, Candidate { field, patch }: Candidate) -> bool {
        let setting = &self.selection.module.settings[field];
        if !patch.is_stored() || patch.given(setting).is_scalar() {
            return false;
        }
        let rule = |value: &Checked| {
            let mut values = self.resolution.values.clone();
            values[field] = Some(Resolved { value: value.clone(), source: None });
            self.selection.check_rule(&values).map_err(breaks_rule)
        };
        let counted = self.counted(field, Some(patch));
        let folded = Fold::new(setting).under_rule(&rule).with(&counted).finish();
        let mut findings = folded.findings.clone();
        findings.retain(|finding| finding.is_about(patch) && finding.breaks_rule());
        let is_in = findings.iter().all(|it| !it.rejects_patch)
            && folded.checked().is_some_and(|it| rule(it).is_ok());
        if is_in {
            self.resolution.values[field] = folded.value;
            self.resolution.errors.extend(findings);
        }
        is_in
    }

    /// The patches of `field` that are not set aside, and `also`.
    fn counted(&self, field: usize, also: Option<&Patch>) -> Vec<&'a Patch> {
        let counts = |patch: &&Patch| {
            let is_in = !self.set_aside.contains(&std::ptr::from_ref(*patch));
            self.view.sees(patch) && (is_in || also.is_some_and(|also| std::ptr::eq(also, *patch)))
        };
        // A module with a rule has all its fields in the selection, so `field` is also the index into it.
        self.selection.fields[field].1.iter().filter(counts).collect()
    }

    /// Adds `candidates` back and checks the rule. If it fails, sets them aside again and returns the reason.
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
            let fold = Fold::new(&self.selection.module.settings[field]);
            self.resolution.values[field] = fold.with(&self.counted(field, None)).finish().value;
        }
    }
}
