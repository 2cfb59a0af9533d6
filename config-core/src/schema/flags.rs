//! From a profile's choices to Cargo's flags. The result is checked against every choice.

use std::slice::from_ref;

use super::cargo::{Build, Cause, Feature, Graph};
use super::profile::{self, Choice};
use crate::SettingInfo;
use crate::declare::Registry;
use crate::declare::table::Kind;

struct Planner<'a> {
    graph: &'a Graph,
    /// Every feature that a setting stands for.
    declared: Vec<Feature>,
    /// The features that the profile has no use for.
    unwanted: Vec<Feature>,
}

/// How to build a profile.
pub(crate) struct Plan {
    pub arguments: Vec<String>,
    /// What every compile-time setting then is, whether the profile mentions it or not.
    #[cfg_attr(not(feature = "editor"), expect(dead_code))]
    pub outcome: Vec<Choice>,
}

pub(crate) fn find(registry: &Registry, choices: &[Choice], graph: &Graph) -> Result<Plan, String> {
    let declared = registry.settings().filter_map(|s| features(s, graph).ok()).flatten().collect();
    let mut planner = Planner { graph, declared, unwanted: Vec::new() };
    let mut needs = Vec::new();
    for Choice { setting, value } in choices {
        let chosen = profile::options(setting).iter().position(|option| option == value);
        for (index, feature) in features(setting, graph)?.into_iter().enumerate() {
            planner.unwanted.extend((Some(index) != chosen).then(|| feature.clone()));
            // The first backend that is on wins, so those after the chosen one do no harm.
            needs.extend(
                (Some(index) <= chosen).then(|| (setting, value, feature, Some(index) == chosen)),
            );
        }
    }
    let default = "default".to_owned();
    let keeps_default = !graph.reach(graph.root, &default).has_any(&planner.unwanted);
    let mut flags = if keeps_default {
        vec![default.clone()]
    } else {
        planner.without_unwanted(graph.root, &default, 0)
    };
    for (.., feature, _) in needs.iter().filter(|(.., on)| *on) {
        if !graph.build(&flags).has_any(from_ref(feature)) {
            flags.extend(planner.flag_for(feature));
        }
    }

    let build = graph.build(&flags);
    let unmet = needs.iter().filter(|(.., feature, on)| build.has_any(from_ref(feature)) != *on);
    let unmet = unmet.map(|(setting, value, feature, on)| {
        let why = if *on { planner.unreachable(feature) } else { planner.stuck(feature, &build) };
        format!("cannot build with `{}` = {value}: {why}", setting.key())
    });
    let unspellable = flags.iter().filter(|flag| flag.starts_with("dep:")).map(|flag| {
        let (name, manifest) = (&flag[4..], graph.packages[graph.root].manifest_path.display());
        format!("no flag can keep the default `{flag}`. In {manifest}, list this feature in its place:\n    {name} = [\"{flag}\"]")
    });
    let errors: Vec<_> = unmet.chain(unspellable).collect();
    if !errors.is_empty() {
        return Err(errors.join("\n"));
    }
    flags.retain(|flag| *flag != default);
    flags.sort();
    flags.dedup();
    let package =
        graph.is_ambiguous.then(|| ["-p".into(), graph.packages[graph.root].name.clone()]);
    let features = (!flags.is_empty()).then(|| ["--features".into(), flags.join(",")]);
    let no_default = (!keeps_default).then(|| "--no-default-features".into());
    let arguments =
        package.into_iter().flatten().chain(no_default).chain(features.into_iter().flatten());
    let outcome = registry.settings().filter_map(|setting| outcome(setting, graph, &build));
    Ok(Plan { arguments: arguments.collect(), outcome: outcome.collect() })
}

fn outcome(setting: &SettingInfo, graph: &Graph, build: &Build) -> Option<Choice> {
    let features = features(setting, graph).ok().filter(|features| !features.is_empty())?;
    let off = features.iter().take_while(|feature| !build.has_any(from_ref(feature))).count();
    Some(Choice { setting: setting.clone(), value: profile::options(setting).get(off)?.clone() })
}

fn features(setting: &SettingInfo, graph: &Graph) -> Result<Vec<Feature>, String> {
    let (Kind::Switch(_, name) | Kind::Backend(_, name)) = setting.field.kind else {
        return Ok(Vec::new());
    };
    let (key, game) = (setting.key(), &graph.packages[graph.root].name);
    let absent = || {
        format!(
            "`{key}` belongs to `{name}`, which `{game}` does not use: name the game's Cargo.toml with `--manifest-path`"
        )
    };
    let (package, _) = graph.route(name).ok_or_else(absent)?;
    Ok(setting.cargo_features().into_iter().map(|feature| (package, feature.to_owned())).collect())
}

impl Planner<'_> {
    /// The entries that keep all of `entry` but the unwanted features. One that cannot be taken
    /// apart stays, and the check of the result names it.
    fn without_unwanted(&self, package: usize, entry: &str, depth: usize) -> Vec<String> {
        let (graph, whole) = (self.graph, vec![entry.to_owned()]);
        // Features may list each other in a circle.
        if depth > 16 || !graph.reach(package, entry).has_any(&self.unwanted) {
            return whole;
        }
        if let Some((name, feature)) = entry.split_once('/') {
            let dependencies = &graph.packages[package].dependencies;
            let dependency = dependencies.iter().find(|d| d.key() == name.trim_end_matches('?'));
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

    /// The flag that turns `wanted` on and changes least else. The game's own forwarder comes first.
    fn flag_for(&self, wanted: &Feature) -> Option<String> {
        let (graph, game) = (self.graph, &self.graph.packages[self.graph.root]);
        let direct = game.dependencies.iter().flat_map(|dependency| {
            let features = graph.packages[dependency.package].features.keys();
            features.map(|feature| format!("{}/{feature}", dependency.key()))
        });
        let ranked = game.features.keys().cloned().chain(direct).filter_map(|flag| {
            let reach = graph.reach(graph.root, &flag);
            let count =
                |among: &[Feature]| among.iter().filter(|f| reach.features.contains_key(f)).count();
            let is_direct = flag.contains('/');
            let others = reach.features.len() + usize::from(is_direct);
            let cost = (
                count(&self.unwanted),
                count(&self.declared),
                is_direct || !flag.ends_with(&wanted.1),
                others,
                is_direct,
            );
            reach.features.contains_key(wanted).then_some((cost, flag))
        });
        ranked.min().map(|(_, flag)| flag)
    }

    /// The lines that would forward `feature` to where a flag reaches it.
    fn unreachable(&self, feature: &Feature) -> String {
        let (graph, package) = (self.graph, &self.graph.packages[feature.0]);
        let add = |owner: usize, line: String| {
            format!(
                "\nAdd this under [features] in {}:\n    {line}",
                graph.packages[owner].manifest_path.display()
            )
        };
        let mut text =
            format!("Cargo cannot reach the feature `{}` of `{}`.", feature.1, package.name);
        if !package.features.contains_key(&feature.1) {
            text += &add(feature.0, format!("{} = []", feature.1));
        }
        let route = graph.route(&package.name).map(|(_, route)| route).unwrap_or_default();
        let mut name = feature.1.clone();
        for (owner, dependency) in route.into_iter().skip(1).rev() {
            let own = &graph.packages[owner].features;
            if let Some(forwarder) =
                own.keys().find(|f| graph.reach(owner, f).has_any(from_ref(feature)))
            {
                name = forwarder.clone();
                continue;
            }
            let entry = format!("{}/{name}", dependency.key());
            if own.contains_key(&name) {
                name = entry.replace('/', "-");
            }
            text += &add(owner, format!("{name} = [\"{entry}\"]"));
        }
        text
    }

    /// What keeps `feature` on, and how to let it go.
    fn stuck(&self, feature: &Feature, build: &Build) -> String {
        let (packages, mut top) = (&self.graph.packages, feature);
        while let Some(Cause::Feature(above)) = build.features.get(top) {
            top = above;
        }
        let subject = format!("the feature `{}` of `{}`", feature.1, packages[feature.0].name);
        let Some(&Cause::Dependency(owner, index)) = build.features.get(top) else {
            let needer = &packages[top.0];
            return format!(
                "{subject} is needed by `{}` of `{}`. Turn that off too, or change {}",
                top.1,
                needer.name,
                needer.manifest_path.display()
            );
        };
        let dependency = &packages[owner].dependencies[index];
        let asked = dependency
            .features
            .iter()
            .chain(Some(&top.1).filter(|name| !dependency.features.contains(name)));
        let kept: Vec<_> =
            asked.flat_map(|name| self.without_unwanted(dependency.package, name, 0)).collect();
        let default = if top.1 == "default" { "default-features = false, " } else { "" };
        format!(
            "no flag can turn off {subject}, which a dependency asks for.\nIn {}, change that dependency to:\n    {} = {{ …, {default}features = {kept:?} }}",
            packages[owner].manifest_path.display(),
            dependency.key(),
        )
    }
}
