//! From a profile's choices to Cargo's flags. Cargo itself then checks the result against every choice.

use std::collections::BTreeSet;

use super::cargo::{Feature, Features, Graph};
use super::flag_advice::{stuck, unreachable};
use super::profile::{self, ProfileValue};
use crate::SettingInfo;
use crate::registry::Registry;
use crate::value::Order;

/// Each costs a run of Cargo.
const MAX_CANDIDATES: usize = 8;

pub(super) struct Planner<'a> {
    graph: &'a Graph,
    /// Every feature that a setting stands for.
    declared: Features,
    /// The features that the profile has no use for.
    unwanted: Features,
}

/// How to build a profile.
pub(crate) struct Plan {
    pub arguments: Vec<String>,
    /// What every setting of Cargo features then is, whether the profile mentions it or not.
    #[cfg_attr(not(feature = "editor"), expect(dead_code))]
    pub outcome: Vec<ProfileValue>,
}

/// A feature that a choice needs on, or off.
struct Need<'a> {
    choice: &'a ProfileValue,
    feature: Feature,
    is_on: bool,
}

pub(crate) fn find(
    registry: &Registry,
    choices: &[ProfileValue],
    graph: &Graph,
) -> Result<Plan, String> {
    let mut planner = Planner::new(registry, graph);
    let needs = planner.needs(choices)?;
    let default = "default".to_owned();
    let keeps_default = graph.reach(graph.root, &default).is_disjoint(&planner.unwanted);
    let mut flags = planner.without_unwanted(graph.root, &default, 0);
    flags.retain(|flag| *flag != default || graph.packages[graph.root].features.contains_key(flag));
    if let Some(name) = flags.iter().find_map(|flag| flag.strip_prefix("dep:")) {
        let manifest = graph.packages[graph.root].manifest_path.display();
        return Err(format!(
            "no flag can keep the default `dep:{name}`. In {manifest}, list this feature in its place:\n    {name} = [\"dep:{name}\"]"
        ));
    }
    let mut build = graph.build(&flags)?;
    for need in needs.iter().filter(|need| need.is_on) {
        if !build.contains(&need.feature)
            && let Some((flag, with_it)) = planner.flag_for(&need.feature, &flags)?
        {
            flags.push(flag);
            build = with_it;
        }
    }
    let unmet = needs.iter().filter(|need| build.contains(&need.feature) != need.is_on);
    let errors: Vec<_> = unmet.map(|need| planner.explain(need, &flags, &build)).collect();
    if !errors.is_empty() {
        return Err(errors.join("\n"));
    }

    flags.retain(|flag| *flag != default);
    flags.order();
    flags.dedup();
    let mut arguments = Vec::new();
    if graph.is_ambiguous {
        arguments.extend(["-p".into(), graph.packages[graph.root].name.clone()]);
    }
    arguments.extend(graph.target.iter().flat_map(|target| ["--target".into(), target.clone()]));
    arguments.extend((!keeps_default).then(|| "--no-default-features".into()));
    if !flags.is_empty() {
        arguments.extend(["--features".into(), flags.join(",")]);
    }
    let outcome = registry.settings().filter_map(|setting| outcome(setting, graph, &build));
    Ok(Plan { arguments, outcome: outcome.collect() })
}

fn outcome(setting: &SettingInfo, graph: &Graph, build: &Features) -> Option<ProfileValue> {
    let features = features(setting, graph).ok().filter(|features| !features.is_empty())?;
    let off = features.iter().take_while(|feature| !build.contains(feature)).count();
    let value = profile::options(setting).get(off)?.clone();
    Some(ProfileValue { setting: setting.clone(), value, variable: None })
}

/// Those that decide a setting.
fn features(setting: &SettingInfo, graph: &Graph) -> Result<Vec<Feature>, String> {
    let names = setting.cargo_features();
    let Some(package) = setting.package().filter(|_| !names.is_empty()) else {
        return Ok(Vec::new());
    };
    let package = graph.package_of(package).map_err(|why| format!("`{}` {why}", setting.key()))?;
    Ok(names.into_iter().map(|name| (package, name.to_owned())).collect())
}

impl<'a> Planner<'a> {
    pub fn new(registry: &Registry, graph: &'a Graph) -> Self {
        let declared = registry.settings().filter_map(|it| features(it, graph).ok()).flatten();
        Self { graph, declared: declared.collect(), unwanted: Features::new() }
    }

    /// It also notes what is unwanted.
    fn needs<'c>(&mut self, choices: &'c [ProfileValue]) -> Result<Vec<Need<'c>>, String> {
        let mut needs = Vec::new();
        for choice in choices.iter().filter(|choice| choice.variable.is_none()) {
            let chosen =
                profile::options(&choice.setting).iter().position(|it| *it == choice.value);
            for (index, feature) in features(&choice.setting, self.graph)?.into_iter().enumerate() {
                let is_on = Some(index) == chosen;
                self.unwanted.extend((!is_on).then(|| feature.clone()));
                // The first backend that is on wins, so those after the chosen one do no harm.
                needs.extend((Some(index) <= chosen).then_some(Need { choice, feature, is_on }));
            }
        }
        Ok(needs)
    }

    /// The entries that keep all of `entry` but the unwanted features. One that cannot be taken
    /// apart stays, and the check of the result names it.
    fn without_unwanted(&self, package: usize, entry: &str, depth: usize) -> Vec<String> {
        let (graph, whole) = (self.graph, vec![entry.to_owned()]);
        // Features may list each other in a circle.
        if depth > 16 || graph.reach(package, entry).is_disjoint(&self.unwanted) {
            return whole;
        }
        if let Some((name, feature)) = entry.split_once('/') {
            let dependency = graph.linked(package).find(|d| d.key() == name.trim_end_matches('?'));
            let parts = dependency.map(|d| self.without_unwanted(d.package, feature, depth + 1));
            let parts = parts.filter(|parts| !parts.iter().any(|part| part.contains(['/', ':'])));
            return parts.map_or(whole, |parts| {
                parts.iter().map(|part| format!("{name}/{part}")).collect()
            });
        }
        let feature = (package, entry.to_owned());
        match graph.packages[package].features.get(entry) {
            _ if self.unwanted.contains(&feature) => Vec::new(),
            Some(entries) if !self.declared.contains(&feature) => {
                // A forwarder's optional crates go with it.
                let entries =
                    entries.iter().filter(|part| entry == "default" || !part.starts_with("dep:"));
                entries.flat_map(|part| self.without_unwanted(package, part, depth + 1)).collect()
            }
            _ => whole,
        }
    }

    /// The flag that turns `wanted` on beside `flags` and changes least else, with the build that
    /// they make. The game's own forwarder comes first.
    pub fn flag_for(
        &self,
        wanted: &Feature,
        flags: &[String],
    ) -> Result<Option<(String, Features)>, String> {
        let (graph, game) = (self.graph, &self.graph.packages[self.graph.root]);
        let direct = graph.linked(graph.root).flat_map(|dependency| {
            let features = graph.packages[dependency.package].features.keys();
            features.map(|feature| format!("{}/{feature}", dependency.key()))
        });
        let ranked = game.features.keys().cloned().chain(direct).filter_map(|flag| {
            let (reach, is_direct) = (graph.reach(graph.root, &flag), flag.contains('/'));
            let cost = (
                reach.intersection(&self.unwanted).count(),
                reach.intersection(&self.declared).count(),
                is_direct || !flag.ends_with(&wanted.1),
                reach.len() + usize::from(is_direct),
                is_direct,
            );
            reach.contains(wanted).then_some((cost, flag))
        });
        for (_, flag) in ranked.collect::<BTreeSet<_>>().into_iter().take(MAX_CANDIDATES) {
            let build = graph.build(&[flags, std::slice::from_ref(&flag)].concat())?;
            if build.contains(wanted) {
                return Ok(Some((flag, build)));
            }
        }
        Ok(None)
    }

    fn explain(&self, need: &Need, flags: &[String], build: &Features) -> String {
        let why = if need.is_on {
            unreachable(self.graph, &need.feature)
        } else {
            let kept = |package, entry: &str| self.without_unwanted(package, entry, 0);
            stuck(self.graph, &need.feature, (flags, build), &kept)
        };
        format!("cannot build with `{}` = {}: {why}", need.choice.setting.key(), need.choice.value)
    }
}
