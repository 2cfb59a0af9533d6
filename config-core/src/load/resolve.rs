//! Folds patches into values: first each setting alone, then its module's rule across fields.

use std::sync::Arc;

use super::patch::{Patch, Patches};
use super::report::{Class, Finding, Report};
use super::{Level, Origin, Rank, Source};
use crate::declare::flaw::Flaw;
use crate::declare::registry::Module;
use crate::declare::{Checked, SettingInfo, Tier};

/// A setting's value, and the highest source that had a say in it.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub value: Checked,
    source: Option<Arc<Source>>,
}

impl Resolved {
    pub fn origin(&self, setting: &SettingInfo) -> Origin {
        match &self.source {
            Some(source) => source.origin.clone(),
            None if setting.tier() == Tier::Feature => Origin::Feature,
            None => Origin::Default,
        }
    }
}

pub(crate) type Values = Vec<Resolved>;

/// Resolves one setting over `patches`, lowest first, passing over each that has a flaw.
/// `None` means that a `required` setting was not given.
pub(crate) fn setting<'p>(
    setting: &SettingInfo,
    patches: impl Iterator<Item = &'p Patch> + Clone,
    mut on_flaw: impl FnMut(&'p Patch, Flaw),
) -> Option<Resolved> {
    if setting.tier() == Tier::Feature {
        let value = setting.built_in().or_else(|| setting.default.clone())?;
        return Some(Resolved { value, source: None });
    }
    // Parts of one value may be valid only together, so layers that each give some are tried at once.
    if let Some(top) = patches.clone().skip(1).last().filter(|top| top.is_partial(setting))
        && let Ok(value) = fold(setting, setting.default.as_ref(), patches.clone())
    {
        return Some(Resolved { value, source: Some(top.source.clone()) });
    }
    let mut current: Option<(Checked, &Patch)> = None;
    for patch in patches {
        let below = current.as_ref().map(|(value, _)| value).or(setting.default.as_ref());
        let value = match &patch.typed {
            None if !patch.is_partial(setting) => setting.decode(&patch.value),
            _ => fold(setting, below, [patch].into_iter()),
        };
        match value {
            Ok(value) => current = Some((value, patch)),
            Err(flaw) => on_flaw(patch, flaw),
        }
    }
    match current {
        Some((value, patch)) => Some(Resolved { value, source: Some(patch.source.clone()) }),
        None => Some(Resolved { value: setting.default.clone()?, source: None }),
    }
}

/// Applies all of `patches` to the value `below` them, and checks the result.
fn fold<'p>(
    setting: &SettingInfo,
    below: Option<&Checked>,
    patches: impl Iterator<Item = &'p Patch>,
) -> Result<Checked, Flaw> {
    let (mut json, mut typed) = (setting.json_or_null(below), None);
    for patch in patches {
        patch.apply(setting, &mut json)?;
        typed = patch.typed.as_deref().cloned();
    }
    typed.map_or_else(|| setting.accept(json), |typed| setting.accept_typed(typed))
}

/// Resolves one setting over its used patches that rank below `limit`, without a report.
pub(crate) fn below(info: &SettingInfo, patches: &[Patch], limit: Rank) -> Option<Resolved> {
    let patches = patches.iter().filter(|patch| patch.is_used() && patch.source.rank < limit);
    setting(info, patches, |_, _| {})
}

/// Above every layer.
pub(crate) const TOP: Rank = Rank(Level::Temporary, usize::MAX);

/// One module, on its way to a valid set of values.
pub(crate) struct Resolver<'a> {
    pub module: &'a Module,
    /// For each field, lowest first.
    pub patches: &'a mut [Patches],
    /// The values of a running game, whose readonly ones stay as they are.
    pub running: Option<&'a [Resolved]>,
    /// The layer that just changed. It takes the blame when it conflicts with the others.
    pub newcomer: Option<Rank>,
}

impl Resolver<'_> {
    /// `None` comes with an error in `report`.
    pub fn run(mut self, report: &mut Report) -> Option<Values> {
        self.patches.iter_mut().flatten().for_each(|patch| patch.rejected = false);
        let fields = 0..self.patches.len();
        let mut values: Vec<_> = fields.map(|field| self.checked_field(field, report)).collect();
        if self.verdict(&values).is_err() {
            self.reject_conflicts(&mut values, report);
        }
        for (info, _) in self.module.settings.iter().zip(&values).filter(|(_, v)| v.is_none()) {
            let help = format!("give it in a settings file, or with `--set {}=…`", info.key());
            report.missing(
                info.key(),
                "this setting is required, and has no value".into(),
                Some(help),
            );
        }
        if let Err(reason) = self.verdict(&values) {
            report.missing(&self.module.mount.path, reason, None);
            return None;
        }
        values.into_iter().collect()
    }

    fn checked_field(&self, field: usize, report: &mut Report) -> Option<Resolved> {
        let (info, patches) = (&self.module.settings[field], &self.patches[field]);
        let used = patches.iter().filter(|patch| patch.is_used());
        let value = setting(info, used.clone(), |patch, flaw| report.flaw(info, patch, &flaw));
        for inactive in patches.iter().filter(|patch| !patch.source.active) {
            let beneath = used.clone().filter(|patch| patch.source.rank <= inactive.source.rank);
            setting(info, beneath.chain([inactive]), |patch, flaw| {
                if !patch.source.active {
                    report.flaw(info, patch, &flaw);
                }
            });
        }
        self.frozen(field).or(value)
    }

    fn frozen(&self, field: usize) -> Option<Resolved> {
        let frozen = self.module.settings[field].tier() != Tier::ReadWrite;
        Some(self.running.filter(|_| frozen)?[field].clone())
    }

    /// A module that lacks a `required` value cannot be judged yet, and passes.
    fn verdict(&self, values: &[Option<Resolved>]) -> Result<(), String> {
        if values.iter().any(Option::is_none) {
            return Ok(());
        }
        self.module.validate(values.iter().flatten().map(|resolved| &*resolved.value.typed))
    }

    /// Starts again from the defaults and lets the patches in, a layer at a time and then one by
    /// one, so that only those which break the rule are left out.
    fn reject_conflicts(&mut self, values: &mut [Option<Resolved>], report: &mut Report) {
        let mut waiting = Vec::new();
        for (field, patches) in self.patches.iter().enumerate() {
            let active = patches.iter().enumerate().filter(|(_, patch)| patch.source.active);
            waiting.extend(active.map(|(index, patch)| (patch.source.rank, field, index)));
        }
        // The player's values give way, so that they never stop a start.
        waiting.sort_by_key(|(rank, ..)| {
            (Some(*rank) == self.newcomer, rank.0 == Level::Player, *rank)
        });
        self.switch(&waiting, true, values);
        let mut refused = Vec::new();
        for layer in waiting.chunk_by(|a, b| a.0 == b.0) {
            refused.extend(layer.iter().map(|patch| (*patch, String::new())));
            let together: Vec<_> = refused.iter().map(|(patch, _)| *patch).collect();
            if self.admit(&together, values).is_ok() {
                refused.clear();
            } else if self.admit(layer, values).is_ok() {
                refused.truncate(together.len() - layer.len());
            }
            refused.retain_mut(|(patch, why)| {
                self.admit(&[*patch], values).map_err(|e| *why = e).is_err()
            });
        }
        for ((_, field, index), reason) in refused {
            let (info, patch) = (&self.module.settings[field], &self.patches[field][index]);
            let spelled = patch.alias.as_deref().unwrap_or(info.key());
            let at = patch.source.document_path(spelled, &patch.path);
            report.add(Class::Invalid, &patch.source, || {
                Finding::new(reason).key(spelled).at_key(at)
            });
        }
    }

    /// Lets patches in, and takes them out again if the module is then not valid.
    fn admit(
        &mut self,
        patches: &[(Rank, usize, usize)],
        values: &mut [Option<Resolved>],
    ) -> Result<(), String> {
        self.switch(patches, false, values);
        self.verdict(values).inspect_err(|_| self.switch(patches, true, values))
    }

    fn switch(
        &mut self,
        patches: &[(Rank, usize, usize)],
        rejected: bool,
        values: &mut [Option<Resolved>],
    ) {
        patches
            .iter()
            .for_each(|&(_, field, index)| self.patches[field][index].rejected = rejected);
        for &(_, field, _) in patches {
            let resolve = || below(&self.module.settings[field], &self.patches[field], TOP);
            values[field] = self.frozen(field).or_else(resolve);
        }
    }
}
