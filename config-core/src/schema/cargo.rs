//! What Cargo says of a game: its packages, and which features a set of flags turns on.
//!
//! `cargo tree` decides the second. The features in `cargo metadata` are unified across targets,
//! build dependencies and proc macros, which a build does not do.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use foldhash::HashMap;
use serde::Deserialize;

use crate::declare::table;

/// A package's index, and one of its features.
pub(super) type Feature = (usize, String);
pub(super) type Features = BTreeSet<Feature>;

type Route<'a> = Vec<(usize, &'a Dependency)>;

pub(crate) struct Graph {
    pub(super) packages: Vec<Package>,
    pub(super) root: usize,
    /// Whether a bare `cargo build` would build more than the game.
    pub(super) is_ambiguous: bool,
    pub(super) target: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Package {
    id: String,
    pub name: String,
    pub version: String,
    pub manifest_path: PathBuf,
    pub features: BTreeMap<String, Vec<String>>,
    pub dependencies: Vec<Dependency>,
    #[cfg(feature = "cli")]
    pub metadata: serde_json::Value,
    targets: Vec<Target>,
    #[serde(skip)]
    pub is_member: bool,
}

#[derive(Deserialize)]
pub(super) struct Dependency {
    name: String,
    rename: Option<String>,
    /// `build` or `dev`, unless it is an ordinary one.
    pub kind: Option<String>,
    /// Such as `cfg(windows)`.
    pub target: Option<String>,
    optional: bool,
    uses_default_features: bool,
    pub features: Vec<String>,
    #[serde(skip)]
    pub package: usize,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    kind: Vec<String>,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_members: Vec<String>,
    workspace_default_members: Vec<String>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Resolve {
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Link>,
}

#[derive(Deserialize)]
struct Link {
    /// As Rust code names the crate.
    name: String,
    pkg: String,
}

impl Graph {
    /// Without a `target`, it is the one that `cargo build` would take.
    pub fn read(manifest: Option<&Path>, target: Option<&str>) -> Result<Self, String> {
        let mut arguments = vec!["--format-version=1".to_owned(), "--all-features".into()];
        arguments.push(format!("--filter-platform={}", target.unwrap_or("host-tuple")));
        let metadata = serde_json::from_str(&run("metadata", manifest, &arguments)?);
        let metadata =
            metadata.map_err(|error| format!("cannot read `cargo metadata`: {error}"))?;
        Self::new(metadata, target.map(str::to_owned))
    }

    fn new(metadata: Metadata, target: Option<String>) -> Result<Self, String> {
        let Metadata { mut packages, workspace_members, workspace_default_members, resolve } =
            metadata;
        let known: HashMap<_, _> = packages
            .iter()
            .enumerate()
            .map(|(index, it)| (it.id.clone(), (index, it.name.clone())))
            .collect();
        let links: HashMap<_, _> =
            resolve.nodes.into_iter().map(|node| (node.id, node.deps)).collect();
        for package in &mut packages {
            package.is_member = workspace_members.contains(&package.id);
            // Two versions of one crate differ in their names here, since one at least is renamed.
            let renames = package.dependencies.iter().filter_map(|it| it.rename.as_ref());
            let renames: Vec<_> = renames.map(|name| name.replace('-', "_")).collect();
            package.dependencies.retain_mut(|dependency| {
                let is_it = |link: &&Link| match &dependency.rename {
                    Some(rename) => link.name == rename.replace('-', "_"),
                    None => !renames.contains(&link.name),
                };
                let links = links.get(&package.id).into_iter().flatten().filter(is_it);
                let found = links
                    .filter_map(|link| known.get(&link.pkg))
                    .find(|it| it.1 == dependency.name);
                found.map(|(index, _)| dependency.package = *index).is_some()
            });
        }
        // Among several, the game is the package of the program that is asking.
        let program = env::current_exe().unwrap_or_default();
        let is_running = |t: &Target| {
            t.kind == ["bin"] && program.file_stem().is_some_and(|name| *name == *t.name)
        };
        let is_ambiguous = workspace_default_members.len() != 1;
        let root = packages.iter().position(|it| {
            workspace_default_members.contains(&it.id)
                && (!is_ambiguous || it.targets.iter().any(is_running))
        });
        let root = root
            .ok_or("the workspace has several packages: name the game's with `--manifest-path`")?;
        Ok(Self { packages, root, is_ambiguous, target })
    }

    /// What `--no-default-features --features FLAGS` turns on in the crates that the game links.
    pub(super) fn build(&self, flags: &[String]) -> Result<Features, String> {
        let form =
            ["--edges=normal,no-proc-macro", "--prefix=none", "--format={f} {p}", "--color=never"];
        let mut arguments = Vec::from(form.map(String::from));
        arguments
            .extend(["--no-default-features".into(), format!("--features={}", flags.join(","))]);
        arguments.extend(self.target.iter().map(|target| format!("--target={target}")));
        let tree = run("tree", Some(&self.packages[self.root].manifest_path), &arguments)?;
        let packages: HashMap<_, _> = self
            .packages
            .iter()
            .enumerate()
            .map(|(index, it)| ((&*it.name, &*it.version), index))
            .collect();
        let mut features = Features::new();
        for line in tree.lines() {
            let [list, name, version, ..] = line.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            if let Some(package) = packages.get(&(name, version.trim_start_matches('v'))) {
                features.extend(list.split_terminator(',').map(|name| (*package, name.to_owned())));
            }
        }
        Ok(features)
    }

    /// The features that one entry of a package's `[features]` may lead to. It knows nothing of
    /// targets or resolvers, so it only proposes what [`build`](Self::build) then has to confirm.
    pub(super) fn reach(&self, package: usize, entry: &str) -> Features {
        let (mut reached, mut waiting) = (Features::new(), vec![(package, entry)]);
        while let Some((package, entry)) = waiting.pop() {
            let Package { features, dependencies, .. } = &self.packages[package];
            if let Some(entries) = features.get(entry) {
                if reached.insert((package, entry.to_owned())) {
                    waiting.extend(entries.iter().map(|entry| (package, &**entry)));
                }
                continue;
            }
            let (name, feature) = match (entry.strip_prefix("dep:"), entry.split_once('/')) {
                (Some(name), _) => (name, None),
                (_, Some((name, feature))) => (name, Some(feature)),
                _ => continue,
            };
            let is_named =
                |it: &&Dependency| it.kind.is_none() && it.key() == name.trim_end_matches('?');
            for dependency in dependencies.iter().filter(is_named) {
                waiting.extend(feature.map(|feature| (dependency.package, feature)));
                if dependency.optional && !name.ends_with('?') {
                    waiting.extend(dependency.asked().map(|feature| (dependency.package, feature)));
                    waiting.extend(feature.map(|_| (package, name)));
                }
            }
        }
        reached
    }

    /// The package that a declaration came from.
    pub(super) fn package_of(&self, declared: &table::Package) -> Result<usize, String> {
        let (name, game) = (declared.name, &self.packages[self.root].name);
        let named = self.packages.iter().enumerate().filter(|(_, it)| it.name == name);
        let mut found: Vec<_> = named.filter(|(index, _)| self.route(*index).is_some()).collect();
        // With only one, the program that is asking may be from before its version was raised.
        if found.len() > 1 {
            found.retain(|(_, it)| it.version == declared.version);
        }
        let count = |version: &str| {
            self.packages.iter().filter(|it| it.name == name && it.version == version).count()
        };
        match found[..] {
            [(index, package)] if count(&package.version) == 1 => Ok(index),
            [] => Err(format!(
                "belongs to `{name}`, which `{game}` does not use: name the game's Cargo.toml with `--manifest-path`"
            )),
            _ => Err(format!(
                "belongs to `{name}` {}, which comes from two places",
                declared.version
            )),
        }
    }

    /// The shortest chain of linked dependencies from the game to `goal`, each with its owner. One
    /// that holds on every platform comes first.
    pub(super) fn route(&self, goal: usize) -> Option<Route<'_>> {
        self.route_by(goal, |it| it.target.is_none()).or_else(|| self.route_by(goal, |_| true))
    }

    fn route_by(&self, goal: usize, serves: fn(&Dependency) -> bool) -> Option<Route<'_>> {
        let (mut queue, mut seen) = (VecDeque::from([(self.root, Vec::new())]), BTreeSet::new());
        while let Some((package, route)) = queue.pop_front() {
            if package == goal {
                return Some(route);
            }
            for next in self.linked(package).filter(|it| serves(it) && seen.insert(it.package)) {
                queue.push_back((next.package, [&route[..], &[(package, next)]].concat()));
            }
        }
        None
    }

    /// A package's dependencies that end up in the game.
    pub(super) fn linked(&self, package: usize) -> impl Iterator<Item = &Dependency> {
        let is_macro =
            |package: &Package| package.targets.iter().any(|it| it.kind == ["proc-macro"]);
        let dependencies = self.packages[package].dependencies.iter();
        dependencies.filter(move |it| it.kind.is_none() && !is_macro(&self.packages[it.package]))
    }
}

impl Dependency {
    /// Its name in its owner's `Cargo.toml`.
    pub fn key(&self) -> &str {
        self.rename.as_ref().unwrap_or(&self.name)
    }

    /// The features that its owner asks for.
    pub fn asked(&self) -> impl Iterator<Item = &str> {
        self.features
            .iter()
            .map(String::as_str)
            .chain(self.uses_default_features.then_some("default"))
    }
}

fn run(command: &str, manifest: Option<&Path>, arguments: &[String]) -> Result<String, String> {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg(command).args(arguments);
    if let Some(manifest) = manifest {
        cargo.arg("--manifest-path").arg(manifest);
    }
    let output = cargo.output().map_err(|error| format!("cannot run cargo: {error}"))?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(format!("`cargo {command}` failed: {}", errors.trim()));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
