//! Whether a commit may go ahead.

use foldhash::HashSet;

use super::Commit;
use super::module_draft::ResolvedDraft;
use crate::Error;
use crate::problem::{Problem, Problems};
use crate::stack::Mode;
use crate::stack::finding::{Finding, Seriousness, list_problems};

/// The drafts of a commit that passed, in the order of their modules.
pub(super) struct Passed {
    pub modules: Vec<ResolvedDraft>,
    pub warnings: Vec<Problem>,
}

impl Commit<'_> {
    /// Works out what the player's store is to hold.
    pub fn record_choices(&mut self) -> Result<(), Error> {
        self.apply_presets()?;
        for draft in self.modules.values_mut() {
            for (field, setting_draft) in &mut draft.settings {
                let setting = &draft.stack.module.settings[*field];
                if !setting.is_preset() {
                    setting_draft.finish_writes(setting, self.config.storing())?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn check(&mut self) -> Result<Passed, Error> {
        let mode = self.config.inner.mode;
        self.record_choices()?;
        for (_, finding) in std::mem::take(&mut self.preset_findings) {
            let source = finding.source.as_ref().map(|source| source.layer);
            match self.added_layers.iter_mut().find(|(layer, _)| Some(layer.id) == source) {
                Some((_, findings)) => findings.push(finding),
                // The finding is about an existing layer. For example, a new layer's preset now sets the same key.
                None if finding.is_error(mode) => {
                    return Err(Error::Load(Problems(list_problems(vec![finding], mode))));
                }
                None => {}
            }
        }
        let modules: Vec<_> = self.modules.values().map(|draft| draft.resolve(mode)).collect();
        let warnings = if self.changes_layers() || self.lets_others_give_way {
            self.check_layers(&modules, mode)?
        } else {
            self.check_writes(&modules, mode).map(|()| Vec::new())?
        };
        Ok(Passed { modules, warnings })
    }

    /// Checks a commit that changes layers. Findings are errors or warnings as they would be in a load, with
    /// two exceptions. If the commit lets other values give way, findings outside its new layers are only
    /// warnings. Otherwise, a finding about a written value is always an error.
    fn check_layers(&self, modules: &[ResolvedDraft], mode: Mode) -> Result<Vec<Problem>, Error> {
        let is_of_new_layer = |finding: &&Finding| {
            let layer = finding.source.as_ref().map(|source| source.layer);
            self.added_layers.iter().any(|(added, _)| Some(added.id) == layer)
        };
        let of_values = modules.iter().flat_map(|module| {
            module.findings.iter().filter(is_of_new_layer).chain(&module.new_findings)
        });
        // Several views may have found the same.
        let mut seen = HashSet::default();
        let of_values = of_values.filter(|finding| seen.insert(finding.identity()));
        let of_keys = self.added_layers.iter().flat_map(|(_, findings)| findings);
        let weighed = |finding: &Finding| {
            let layer = finding.source.as_ref().map(|source| source.layer);
            let is_written = layer.is_some_and(|layer| layer.is_written());
            let is_own =
                is_of_new_layer(&finding) || layer.is_none() && !self.added_layers.is_empty();
            let mut finding = finding.clone();
            if self.lets_others_give_way && !is_own {
                finding.seriousness = Seriousness::Notice;
            } else if is_written {
                finding.seriousness = Seriousness::Fatal;
            }
            finding
        };
        let findings = of_keys.chain(of_values).filter(|finding| finding.is_in_force());
        let problems = list_problems(findings.map(weighed).collect(), mode);
        if problems.iter().any(Problem::is_error) {
            return Err(Error::Load(Problems(problems)));
        }
        Ok(problems)
    }

    /// Checks a commit of writes. Any new finding refuses it, even in a lenient configuration, so a write
    /// never makes another value be passed over. The exception is a commit that only takes writes back: it
    /// may uncover a problem in a loaded layer, such as a file, if a load would only warn of that problem.
    fn check_writes(&self, modules: &[ResolvedDraft], mode: Mode) -> Result<(), Error> {
        let is_tolerable = |finding: &Finding| {
            let is_loaded = finding.source.as_ref().is_some_and(|source| source.layer.is_loaded());
            !self.gives_values && is_loaded && !finding.is_error(mode)
        };
        for (draft, resolved) in self.modules.values().zip(modules) {
            if let Some(finding) =
                resolved.new_findings.iter().find(|finding| !is_tolerable(finding))
            {
                let module = &draft.stack.module;
                let key = match (&finding.key, finding.field) {
                    _ if finding.breaks_rule() => module.name(),
                    (_, Some(field)) if finding.has_given_way() => module.settings[field].key(),
                    (key, _) => key.as_deref().unwrap_or(module.name()),
                };
                return Err(Error::refused_write(key, finding.as_refusal()));
            }
        }
        Ok(())
    }
}
