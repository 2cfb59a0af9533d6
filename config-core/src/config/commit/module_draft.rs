//! One module in the middle of a commit, and the checks that it must pass.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashSet;

use super::setting_draft::SettingDraft;
use crate::config::read::published::Snapshot;
use crate::declare::Tier;
use crate::stack::finding::Finding;
use crate::stack::record::would_be_lost;
use crate::stack::{LayerId, Mode, ModuleStack, Patch, Patches, Resolved, Selection, View};

pub(in crate::config) struct ModuleDraft {
    /// The module's patches before the commit.
    pub stack: Arc<ModuleStack>,
    pub running: Arc<Snapshot>,
    /// The settings that the commit touches.
    pub settings: BTreeMap<usize, SettingDraft>,
    /// The module's inactive patches after the commit. `None` unless it adds or removes a layer that concerns
    /// the module.
    pub inactive: Option<Vec<(usize, Patch)>>,
    /// Whether the commit changes more than previews.
    pub outlasts_previews: bool,
    /// Whether it changes a layer that the next start has too.
    pub changes_lasting_layer: bool,
    /// Whether it changes what an editor would save.
    pub changes_unsaved: bool,
}

/// A draft's values, and what is wrong with them.
pub(in crate::config) struct ResolvedDraft {
    /// For each field that was resolved.
    pub values: Vec<(usize, Resolved)>,
    /// All of the module's findings from now on.
    pub findings: Vec<Finding>,
    /// The findings that the commit brings about, now or at the next start.
    pub new_findings: Vec<Finding>,
}

impl ModuleDraft {
    pub fn new((stack, running): (Arc<ModuleStack>, Arc<Snapshot>)) -> Self {
        Self {
            stack,
            running,
            settings: BTreeMap::new(),
            inactive: None,
            outlasts_previews: false,
            changes_lasting_layer: false,
            changes_unsaved: false,
        }
    }

    pub fn setting(&mut self, field: usize) -> &mut SettingDraft {
        self.settings
            .entry(field)
            .or_insert_with(|| SettingDraft::new(self.stack.fields[field].clone()))
    }

    pub fn add_patch(&mut self, field: usize, patch: Patch) {
        self.note_layer(patch.source.layer);
        if patch.source.is_active {
            self.setting(field).patches.add(patch);
        } else {
            self.inactive().push((field, patch));
        }
    }

    pub fn remove_layer(&mut self, layer: LayerId) {
        self.note_layer(layer);
        self.remove_patches(layer);
        self.inactive().retain(|(_, patch)| patch.source.layer != layer);
    }

    pub fn remove_patches(&mut self, layer: LayerId) {
        for (field, patches) in self.stack.clone().fields.iter().enumerate() {
            if patches.iter().any(|patch| patch.source.layer == layer) {
                self.setting(field).patches.retain(|patch| patch.source.layer != layer);
            }
        }
    }

    fn note_layer(&mut self, layer: LayerId) {
        self.outlasts_previews = true;
        self.changes_lasting_layer |= View::NEXT_START.includes(layer);
        // Inactive patches are checked on top of the layers beneath them, so a change of layer means checking
        // them again. Copying them into the draft causes that.
        self.inactive();
    }

    fn inactive(&mut self) -> &mut Vec<(usize, Patch)> {
        self.inactive.get_or_insert_with(|| self.stack.inactive.clone())
    }

    /// Resolves the draft for the running game, and checks it in each other view that the commit affects.
    pub fn resolve(&self, mode: Mode) -> ResolvedDraft {
        let (selection, running) = (self.selection(), Some(&self.running.values[..]));
        let now = selection.resolve(View::NOW, running);
        let mut findings = selection.findings(&now);
        findings.extend(self.check_inactive());
        let mut new_findings = self.new_among(findings.clone(), || self.stack.findings.clone());

        let has_previews = |(_, patches): &(usize, &Patches)| {
            patches.last().is_some_and(|top| !View::WITHOUT_PREVIEWS.includes(top.source.layer))
        };
        // The values must be valid without the temporary and forced ones too, or those could not be taken back.
        if self.outlasts_previews && selection.fields.iter().any(has_previews) {
            new_findings.extend(self.new_in(&selection, View::WITHOUT_PREVIEWS, running));
        }
        // Passing no running values lets the readonly settings change, as they would at a restart.
        if self.changes_lasting_layer {
            new_findings.extend(self.new_in(&selection, View::RELAUNCH, None));
        }
        if self.changes_unsaved && self.stack.module.has_rule() {
            new_findings.extend(self.new_in(&selection, View::NOW, None));
        }
        if new_findings.is_empty() {
            new_findings = self.check_choices(&selection, mode);
        }

        let is_still_true = |finding: &&Finding| match &finding.source {
            Some(source) if !source.is_active => self.inactive.is_none(),
            _ => finding.field.is_some_and(|field| selection.position_of(field).is_none()),
        };
        findings.extend(self.stack.findings.iter().filter(is_still_true).cloned());
        let fields = selection.fields.iter().map(|(field, _)| *field);
        let values = fields.zip(now.values).filter_map(|(field, value)| Some((field, value?)));
        ResolvedDraft { values: values.collect(), findings, new_findings }
    }

    /// The drafted settings, and if the module has a rule across fields the others too.
    fn selection(&self) -> Selection<'_> {
        let module = &*self.stack.module;
        let mut selection = if module.has_rule() {
            self.stack.select_all()
        } else {
            Selection { module, fields: Vec::with_capacity(self.settings.len()) }
        };
        for (field, draft) in &self.settings {
            match selection.fields.get_mut(*field).filter(|_| module.has_rule()) {
                Some((_, patches)) => *patches = &draft.patches,
                None => selection.fields.push((*field, &draft.patches)),
            }
        }
        selection
    }

    fn check_inactive(&self) -> Vec<Finding> {
        let Some(inactive) = self.inactive.as_ref().filter(|patches| !patches.is_empty()) else {
            return Vec::new();
        };
        let mut stack =
            ModuleStack { inactive: inactive.clone(), ..ModuleStack::clone(&self.stack) };
        self.settings
            .iter()
            .for_each(|(field, draft)| stack.fields[*field] = draft.patches.clone());
        stack.check_inactive()
    }

    /// Refuses a choice that the next start would set aside.
    fn check_choices(&self, selection: &Selection, mode: Mode) -> Vec<Finding> {
        let changed = |draft: &SettingDraft| draft.choice.as_ref().is_some_and(|c| c.has_changed);
        let is_read_back =
            |draft: &SettingDraft| draft.choice.as_ref().is_some_and(|c| c.has_values());
        let has_rule = self.stack.module.has_rule();
        if !self.settings.values().any(|draft| changed(draft) && (has_rule || !is_read_back(draft)))
        {
            return Vec::new();
        }
        let before = self.findings_before(View::NEXT_START, None);
        // If a start without variables and overrides fails already, the new choice cannot be blamed for that.
        if before.iter().any(|finding| finding.is_error(mode)) {
            return Vec::new();
        }
        let findings = selection.findings(&selection.resolve(View::NEXT_START, None));
        // A new choice that breaks the rule is always refused. `new_among` would miss it if the old choice
        // was set aside with the same message.
        let is_about_new_choice = |finding: &Finding| {
            let draft = finding.field.and_then(|field| self.settings.get(&field));
            let is_choice = finding.source.as_ref().is_some_and(|s| s.is_new_choice);
            is_choice
                && finding.breaks_rule()
                && finding.rejects_patch
                && draft.is_some_and(is_read_back)
        };
        let (mut lost, others): (Vec<_>, Vec<_>) =
            findings.into_iter().partition(is_about_new_choice);
        lost.extend(self.new_among(others, || before));
        for finding in &mut lost {
            let message = would_be_lost(&finding.error.message()).message();
            finding.error = crate::value::ValueError::new(finding.error.kind.clone(), message);
        }
        lost
    }

    fn new_in(
        &self,
        selection: &Selection,
        view: View,
        running: Option<&[Resolved]>,
    ) -> Vec<Finding> {
        let findings = selection.findings(&selection.resolve(view, running));
        self.new_among(findings, || self.findings_before(view, running))
    }

    fn findings_before(&self, view: View, running: Option<&[Resolved]>) -> Vec<Finding> {
        let selection = self.stack.select(&self.settings.keys().copied().collect::<Vec<_>>());
        selection.findings(&selection.resolve(view, running))
    }

    /// Those of `findings` that were not there `before`, or that are about what was just written.
    fn new_among(
        &self,
        mut findings: Vec<Finding>,
        before: impl FnOnce() -> Vec<Finding>,
    ) -> Vec<Finding> {
        if findings.is_empty() {
            return findings;
        }
        let known: HashSet<_> = before().iter().map(Finding::identity).collect();
        findings.retain(|finding| {
            let draft = finding.field.and_then(|field| self.settings.get(&field));
            let is_own = draft.zip(finding.source.as_ref()).is_some_and(|(d, s)| d.has_written(s));
            // A stored part that this build cannot read is not the write's fault. Its finding may still look
            // new, because the write can move the part to another index in its list.
            let is_left_over = finding.is_about_choice()
                && !finding.is_objection()
                && draft.is_some_and(|it| it.choice.is_some());
            is_own || !is_left_over && !known.contains(&finding.identity())
        });
        findings
    }

    /// The readonly settings that the commit touched.
    pub fn readonly_fields(&self) -> impl Iterator<Item = usize> {
        let settings = &self.stack.module.settings;
        self.settings.keys().copied().filter(|field| settings[*field].tier() == Tier::ReadOnly)
    }
}
