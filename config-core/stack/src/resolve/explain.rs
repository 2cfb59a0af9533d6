//! Why a setting has its value.

use std::fmt;

use foldhash::HashSet;

use super::ModuleStack;
use super::fold::Resolved;
use crate::declare::{SettingInfo, Tier};
use crate::finding::{Finding, list_problems};
use crate::patch::Patch;
use crate::policy::{Lifetime, Mode, View};
use crate::problem::Problem;
use crate::source::{Origin, SourceText};
use crate::value::path::{PathSet, overlap};
use crate::value::{Order, Path, Text};

/// What every layer says about one setting, from `Config::explain`. It displays as a short
/// report. A secret's values are placeholders.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The declaration.
    pub setting: SettingInfo,
    /// The current value.
    pub value: serde_json::Value,
    /// Its source.
    pub origin: Origin,
    /// A readonly setting's value after a restart, if that differs.
    pub pending: Option<serde_json::Value>,
    /// Whether it is a preset, and one of its keys has been given another value.
    pub is_custom: bool,
    /// The default and each layer's value, lowest first.
    pub layers: Vec<Contribution>,
}

/// What one layer says about a setting.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contribution {
    /// The layer.
    pub origin: Origin,
    /// The line, if the layer is a file.
    pub line: Option<usize>,
    /// The setting's key, or a longer one if the layer patches a part.
    pub key: String,
    /// The value as the layer gives it.
    pub value: serde_json::Value,
    /// What became of it.
    pub standing: Standing,
    /// Why it, or a part of it, was rejected.
    pub problems: Vec<Problem>,
}

/// What became of one layer's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Standing {
    /// It is the highest that applies.
    Won,
    /// A higher layer changes only parts of it.
    Merged,
    /// A higher layer replaces it.
    Overridden,
    /// It is in a `when` section whose tag is off.
    Inactive,
    /// It is not valid; [`Contribution::problems`] says why.
    Rejected,
    /// It came after start-up, and the setting is readonly.
    AfterRestart,
    /// It came after start-up, the setting is readonly, and a restart will not have this layer.
    TooLate,
}

impl ModuleStack {
    /// `running` has the module's current values.
    pub fn explain(&self, field: usize, running: &[Resolved]) -> Explanation {
        let (setting, current) = (&self.module.settings[field], &running[field]);
        let mut layers = self.contributions(field, running);
        if let Some(built_in) = layers.last_mut().filter(|_| setting.is_fixed_by_build()) {
            (built_in.origin, built_in.value) =
                (current.origin(setting), setting.show(&current.value));
        }
        Explanation {
            setting: setting.clone(),
            value: setting.show(&current.value),
            origin: current.origin(setting),
            pending: self.pending(field, current).map(|next| setting.show(&next)),
            is_custom: false,
            layers,
        }
    }

    /// The highest of the patches in force that gives the part at `path`, or anything in it.
    pub fn giver_of(
        &self,
        field: usize,
        path: &[Text],
        view: View,
        running: &[Resolved],
    ) -> Option<&Patch> {
        let setting = &self.module.settings[field];
        let errors = self.errors_of(field, view, running);
        let patches = &self.fields[field];
        let counts = |patch: &&Patch| view.sees(patch) && !patches.is_idle_limit(setting, patch);
        patches.iter().rev().filter(counts).find(|patch| {
            let gives = parts_in_force(setting, patch, &errors);
            gives.iter().any(|part| overlap(part, path)) && !patch.leaves_to_lower_layers(path)
        })
    }

    fn errors_of(&self, field: usize, view: View, running: &[Resolved]) -> Vec<Finding> {
        let is_live = self.module.settings[field].tier() == Tier::ReadWrite;
        let mut errors = self.select(&[field]).resolve(view, is_live.then_some(running)).errors;
        errors.retain(|error| error.field == Some(field));
        errors
    }

    fn contributions(&self, field: usize, running: &[Resolved]) -> Vec<Contribution> {
        let setting = &self.module.settings[field];
        let errors = self.errors_of(field, View::NOW, running);
        let inactive = self.inactive.iter().filter(|(of, _)| *of == field).map(|(_, patch)| patch);
        let inactive = inactive.filter(|patch| patch.source.preset.is_none());
        let mut patches: Vec<&Patch> = self.fields[field].iter().chain(inactive).collect();
        patches.retain(|patch| View::NOW.includes(patch.source.layer));
        patches.order_by_key(|patch| patch.source.layer.rank());

        let mut stacking = Stacking::new(self, field, &running[field]);
        let mut layers = Vec::new();
        for patch in patches.into_iter().rev() {
            let own_errors = errors.iter().filter(|error| error.is_about(patch));
            let standing = if !patch.source.is_active {
                Standing::Inactive
            } else if !View::NOW.sees(patch) || self.fields[field].is_idle_limit(setting, patch) {
                Standing::Overridden
            } else if own_errors.clone().any(|error| error.rejects_patch) {
                Standing::Rejected
            } else {
                stacking.standing_of(patch, parts_in_force(setting, patch, &errors))
            };
            let findings = own_errors.cloned();
            layers.push(Contribution {
                origin: patch.source.origin.clone(),
                line: line_of(setting, patch),
                key: setting.key_at(if setting.is_secret() { &[] } else { &patch.path }),
                value: setting.shown(&patch.given(setting)),
                standing,
                problems: list_problems(findings.collect(), Mode::Running),
            });
        }
        layers.extend(setting.default().as_ref().map(|default| Contribution {
            origin: Origin::Default,
            line: None,
            key: setting.key().to_owned(),
            value: setting.show(default),
            standing: stacking.standing_of_default(),
            problems: Vec::new(),
        }));
        layers.reverse();
        layers
    }
}

/// Works out the `Standing` of each of a setting's patches. It is given them from the highest down, and
/// tracks which parts of the value the higher ones have already supplied.
struct Stacking<'a> {
    setting: &'a SettingInfo,
    /// For a readonly setting: whether the layers now give another value than it has.
    has_drifted: bool,
    /// For a readonly setting: whether a restart with the same command line would give another value than it has.
    is_pending: bool,
    has_winner: bool,
    /// The parts that higher patches give.
    taken: HashSet<Path>,
    /// Whether a single higher patch gives all of the value.
    is_replaced: bool,
}

impl<'a> Stacking<'a> {
    fn new(stack: &'a ModuleStack, field: usize, current: &Resolved) -> Self {
        let setting = &stack.module.settings[field];
        let differs = |view| {
            let value = stack.value_in(field, view).filter(|_| setting.tier() == Tier::ReadOnly);
            value.is_some_and(|value| !setting.are_equal(&value, &current.value))
        };
        Self {
            setting,
            has_drifted: differs(View::NOW),
            is_pending: differs(View::RELAUNCH),
            has_winner: false,
            taken: HashSet::default(),
            is_replaced: false,
        }
    }

    fn standing_of(&mut self, patch: &Patch, parts: Vec<Path>) -> Standing {
        let lifetime = patch.source.layer.policy().lifetime;
        if self.has_drifted && lifetime == Lifetime::ThisLaunch {
            return Standing::TooLate;
        }
        let is_taken = |part: &Path| (0..=part.len()).any(|end| self.taken.contains(&part[..end]));
        let standing = if !std::mem::replace(&mut self.has_winner, true) {
            let is_proposed = self.has_drifted && lifetime == Lifetime::Preview;
            if self.is_pending || is_proposed { Standing::AfterRestart } else { Standing::Won }
        } else if parts.iter().all(is_taken) {
            Standing::Overridden
        } else {
            Standing::Merged
        };
        if !patch.has_holes() {
            self.is_replaced |= self.covers_default(&parts);
            self.taken.extend(parts);
        }
        standing
    }

    fn covers_default(&self, parts: &[Path]) -> bool {
        let (setting, given) = (self.setting, PathSet::new(parts.iter()));
        let default = setting.tree_or_null(setting.default().as_ref());
        given.covers(&[])
            || !setting.merges_entries()
                && setting.merge_rule().leaves(&default).iter().all(|part| given.covers(part))
    }

    fn standing_of_default(&self) -> Standing {
        match (self.has_winner, self.is_replaced) {
            (false, _) if self.is_pending => Standing::AfterRestart,
            (false, _) => Standing::Won,
            (true, true) => Standing::Overridden,
            (true, false) => Standing::Merged,
        }
    }
}

/// The parts that `patch` gives, without those that were rejected.
fn parts_in_force(setting: &SettingInfo, patch: &Patch, errors: &[Finding]) -> Vec<Path> {
    let mut parts = patch.parts(setting);
    for error in errors.iter().filter(|error| error.is_about(patch)) {
        // A list in a player's choice still counts as given when one of its items is passed over.
        let is_inside_part = patch.is_stored()
            && !parts.iter().any(|part| part.starts_with(&error.error.path) && !part.is_empty());
        if (error.error.is_tolerated || is_inside_part) && !error.rejects_patch {
            continue;
        }
        // An unknown key inside a part, such as in an item of a list, does not reject that part.
        let spoils = |part: &Path| {
            if error.error.is_unknown_key() {
                part.starts_with(&error.error.path)
            } else {
                overlap(part, &error.error.path)
            }
        };
        parts.retain(|part| !error.rejects_patch && !spoils(part));
    }
    parts
}

fn line_of(setting: &SettingInfo, patch: &Patch) -> Option<usize> {
    let source = &patch.source;
    let SourceText::Document(document) = &source.text else { return None };
    let place = document.find(&source.path_in_file(source.spelling(setting.key()), &[]))?;
    Some(document.position(place.key.start).0)
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let setting = &self.setting;
        writeln!(f, "{} = {}", setting.key(), self.value)?;
        setting.doc().lines().try_for_each(|line| writeln!(f, "  {line}"))?;
        write!(f, "  {}: {}", setting.tier(), setting.shape.expected(setting.bounds()))?;
        setting.unit().map_or(Ok(()), |unit| write!(f, ", in {unit}"))?;
        if setting.is_fixed_by_build() {
            let state = if setting.is_frozen() { "frozen: " } else { "" };
            write!(f, "\n  {state}to change it, {}", setting.rebuild_advice())?;
        }
        if let Some(feature) = setting.missing_feature() {
            write!(f, "\n  no effect: the feature `{feature}` is compiled out")?;
        }
        if setting.is_preset() {
            let state = if self.is_custom {
                "custom: some of its keys have other values"
            } else {
                "its keys have its values"
            };
            write!(f, "\n  a preset; {state}")?;
        }
        if let Some(pending) = &self.pending {
            write!(f, "\n  after a restart: {pending}")?;
        }
        let place = |layer: &Contribution| match layer.line {
            Some(line) => format!("{}, line {line}", layer.origin),
            None => layer.origin.to_string(),
        };
        let width = self.layers.iter().map(|layer| place(layer).chars().count()).max().unwrap_or(0);
        for layer in self.layers.iter().rev() {
            let (mark, note) = match layer.standing {
                Standing::Won => ('*', ""),
                Standing::Merged => ('+', ""),
                Standing::Overridden => (' ', ""),
                Standing::Inactive => (' ', "  (tag is off)"),
                Standing::Rejected => (' ', "  (not valid)"),
                Standing::AfterRestart => (' ', "  (after a restart)"),
                Standing::TooLate => (' ', "  (came after the start, and ends with this launch)"),
            };
            let part = layer.key.get(setting.key().len() + 1..).map(|part| format!("{part} = "));
            write!(
                f,
                "\n  {mark} {:width$}  {}{}{note}",
                place(layer),
                part.unwrap_or_default(),
                layer.value
            )?;
            for problem in &layer.problems {
                write!(f, "\n    {:width$}  {}", "", problem.title())?;
            }
        }
        Ok(())
    }
}
