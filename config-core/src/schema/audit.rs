//! Compares the Cargo features of a workspace with those that the settings name.

use std::collections::BTreeMap;

use super::cargo::{Feature, Features, Graph};
use super::flag_advice::unreachable;
use super::flags::Planner;
use crate::registry::Registry;

/// In the game's `Cargo.toml`.
pub(crate) const WAIVERS: &str = "[package.metadata.config-core.waived]";

#[derive(Default)]
pub(crate) struct Audit {
    /// Each starts with its `crate/feature`.
    pub findings: Vec<String>,
    pub waived: usize,
    /// The waivers that met no finding.
    pub idle_waivers: Vec<String>,
}

pub(crate) fn audit(registry: &Registry, graph: &Graph) -> Result<Audit, String> {
    let declared = declared(registry, graph)?;
    let mut found = undeclared(graph, &declared.keys().cloned().collect());
    let (planner, always) = (Planner::new(registry, graph), graph.build(&[])?);
    for (feature, key) in &declared {
        let package = &graph.packages[feature.0];
        if !package.features.contains_key(&feature.1) {
            let manifest = package.manifest_path.display();
            found.insert(
                feature.clone(),
                format!("`{key}` names it, and {manifest} has no such feature"),
            );
        } else if !always.contains(feature) && planner.flag_for(feature, &[])?.is_none() {
            found.insert(
                feature.clone(),
                format!("`{key}` names it, and {}", unreachable(graph, feature)),
            );
        }
    }

    let mut audit = Audit { idle_waivers: waivers(graph)?, ..Audit::default() };
    let waivers = audit.idle_waivers.clone();
    for ((package, feature), why) in found {
        let package = &graph.packages[package].name;
        let names = [format!("{package}/{feature}"), format!("{package}/*")];
        audit.idle_waivers.retain(|waiver| !names.contains(waiver));
        if waivers.iter().any(|waiver| names.contains(waiver)) {
            audit.waived += 1;
        } else {
            audit.findings.push(format!("`{}`: {why}", names[0]));
        }
    }
    Ok(audit)
}

/// Each feature that a setting is decided by or requires, with that setting's key.
fn declared(registry: &Registry, graph: &Graph) -> Result<BTreeMap<Feature, String>, String> {
    let mut declared = BTreeMap::new();
    for module in &registry.modules {
        let Some(package) = module.mount.declaration.package else { continue };
        let package =
            graph.package_of(package).map_err(|why| format!("`{}` {why}", module.name()))?;
        for setting in &module.settings {
            for name in setting.cargo_features().into_iter().chain(setting.requires()) {
                declared
                    .entry((package, name.to_owned()))
                    .or_insert_with(|| setting.key().to_owned());
            }
        }
    }
    Ok(declared)
}

/// One that forwards to a declared feature of another crate is needed to reach that.
fn undeclared(graph: &Graph, declared: &Features) -> BTreeMap<Feature, String> {
    let members = graph.packages.iter().enumerate().filter(|(_, package)| package.is_member);
    let features =
        members.flat_map(|(index, it)| it.features.keys().map(move |name| (index, name.clone())));
    let is_accounted_for = |feature: &Feature| {
        let forwards = || {
            graph.reach(feature.0, &feature.1).intersection(declared).any(|it| it.0 != feature.0)
        };
        feature.1 == "default" || declared.contains(feature) || forwards()
    };
    let why = |name: &str| {
        format!("no setting declares it: add one with `feature = \"{name}\"`, or `requires`")
    };
    features
        .filter(|it| !is_accounted_for(it))
        .map(|feature| (feature.clone(), why(&feature.1)))
        .collect()
}

fn waivers(graph: &Graph) -> Result<Vec<String>, String> {
    let game = &graph.packages[graph.root];
    let Some(waived) = game.metadata.pointer("/config-core/waived") else { return Ok(Vec::new()) };
    let has_reason =
        |reason: &serde_json::Value| reason.as_str().is_some_and(|it| !it.trim().is_empty());
    match waived.as_object().filter(|waived| waived.values().all(has_reason)) {
        Some(waived) => Ok(waived.keys().cloned().collect()),
        None => Err(format!(
            "in {}, write each line under {WAIVERS} as \"crate/feature\" = \"the reason\"",
            game.manifest_path.display()
        )),
    }
}
