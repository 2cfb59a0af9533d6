//! A game's packages as `cargo metadata` tells them, and which features a set of flags turns on.
//!
//! The features in Cargo's own answer are those of the whole workspace, so they are worked out here.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;

/// A package's index, and one of its features.
pub(super) type Feature = (usize, String);

pub(crate) struct Graph {
    pub(super) packages: Vec<Package>,
    pub(super) root: usize,
    /// Whether a bare `cargo build` would build more than the game.
    pub(super) is_ambiguous: bool,
}

#[derive(Deserialize)]
pub(super) struct Package {
    id: String,
    pub name: String,
    pub manifest_path: PathBuf,
    pub features: BTreeMap<String, Vec<String>>,
    pub dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
pub(super) struct Dependency {
    name: String,
    rename: Option<String>,
    kind: Option<String>,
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
    dependencies: Vec<String>,
}

/// Why a feature is on.
#[derive(Clone)]
pub(super) enum Cause {
    Flag,
    Feature(Feature),
    /// A package, and the index of its dependency that asks for it.
    Dependency(usize, usize),
}

/// The features that are on.
#[derive(Default)]
pub(super) struct Build {
    pub features: BTreeMap<Feature, Cause>,
    packages: BTreeSet<usize>,
    links: BTreeSet<(usize, usize)>,
    /// `name?/feature` entries, which wait for their dependency.
    weak: Vec<((usize, usize), String, Cause)>,
}

impl Graph {
    pub fn read(manifest: Option<&Path>) -> Result<Self, String> {
        let mut cargo = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.args([
            "metadata",
            "--format-version=1",
            "--all-features",
            "--filter-platform=host-tuple",
        ]);
        if let Some(manifest) = manifest {
            cargo.arg("--manifest-path").arg(manifest);
        }
        let output = cargo.output().map_err(|error| format!("cannot run cargo: {error}"))?;
        if !output.status.success() {
            return Err(format!(
                "`cargo metadata` failed: {}",
                String::from_utf8_lossy(&output.stderr).trim()
            ));
        }
        let metadata = serde_json::from_slice(&output.stdout);
        Self::new(metadata.map_err(|error| format!("cannot read `cargo metadata`: {error}"))?)
    }

    fn new(
        Metadata { mut packages, workspace_default_members: members, resolve }: Metadata,
    ) -> Result<Self, String> {
        let known: HashMap<_, _> = packages
            .iter()
            .enumerate()
            .map(|(index, p)| (p.id.clone(), (index, p.name.clone())))
            .collect();
        let used: HashMap<_, _> =
            resolve.nodes.into_iter().map(|node| (node.id, node.dependencies)).collect();
        for package in &mut packages {
            let used = used.get(&package.id).into_iter().flatten().filter_map(|id| known.get(id));
            package.dependencies.retain_mut(|dependency| {
                let found = used.clone().find(|(_, name)| *name == dependency.name);
                dependency.kind.is_none()
                    && found.map(|(index, _)| dependency.package = *index).is_some()
            });
        }
        // Among several, the game is the package of the program that is asking.
        let program = env::current_exe().unwrap_or_default();
        let is_running = |t: &Target| {
            t.kind == ["bin"] && program.file_stem().is_some_and(|name| *name == *t.name)
        };
        let is_ambiguous = members.len() != 1;
        let root = packages.iter().position(|p| {
            members.contains(&p.id) && (!is_ambiguous || p.targets.iter().any(is_running))
        });
        let root = root
            .ok_or("the workspace has several packages: name the game's with `--manifest-path`")?;
        Ok(Self { packages, root, is_ambiguous })
    }

    /// What `--no-default-features --features FLAGS` turns on.
    pub(super) fn build(&self, flags: &[String]) -> Build {
        let mut build = Build::default();
        self.add_package(&mut build, self.root);
        flags.iter().for_each(|flag| self.follow(&mut build, self.root, flag, Cause::Flag));
        build
    }

    /// What one entry of a package's `[features]` leads to, apart from what is on anyway.
    pub(super) fn reach(&self, package: usize, entry: &str) -> Build {
        let mut build = Build::default();
        let fixed = self.packages.iter().enumerate().flat_map(|(index, package)| {
            let dependencies = package.dependencies.iter().enumerate();
            dependencies.filter(|(_, d)| !d.optional).map(move |(link, _)| (index, link))
        });
        build.links.extend(fixed);
        self.follow(&mut build, package, &entry.replace("?/", "/"), Cause::Flag);
        build
    }

    fn follow(&self, build: &mut Build, package: usize, entry: &str, cause: Cause) {
        let named = |name: &str| {
            let dependencies = self.packages[package].dependencies.iter().enumerate();
            dependencies
                .filter(|(_, d)| d.key() == name)
                .map(|(index, _)| (package, index))
                .collect::<Vec<_>>()
        };
        if let Some(name) = entry.strip_prefix("dep:") {
            named(name).into_iter().for_each(|link| self.link(build, link));
        } else if let Some((name, feature)) = entry.split_once('/') {
            for link in named(name.trim_end_matches('?')) {
                if name.ends_with('?') && !build.links.contains(&link) {
                    build.weak.push((link, feature.into(), cause.clone()));
                    continue;
                }
                let dependency = &self.packages[package].dependencies[link.1];
                if dependency.optional {
                    self.follow(build, package, name, cause.clone());
                }
                self.link(build, link);
                self.follow(build, dependency.package, feature, cause.clone());
            }
        } else if let Some(entries) = self.packages[package].features.get(entry)
            && !build.features.contains_key(&(package, entry.into()))
        {
            let feature = (package, entry.to_owned());
            build.features.insert(feature.clone(), cause);
            entries.iter().for_each(|entry| {
                self.follow(build, package, entry, Cause::Feature(feature.clone()))
            });
        }
    }

    fn link(&self, build: &mut Build, link: (usize, usize)) {
        if !build.links.insert(link) {
            return;
        }
        let dependency = &self.packages[link.0].dependencies[link.1];
        self.add_package(build, dependency.package);
        let default = dependency.uses_default_features.then_some("default");
        for feature in dependency.features.iter().map(String::as_str).chain(default) {
            self.follow(build, dependency.package, feature, Cause::Dependency(link.0, link.1));
        }
        for (_, feature, cause) in
            build.weak.extract_if(.., |(waits, ..)| *waits == link).collect::<Vec<_>>()
        {
            self.follow(build, dependency.package, &feature, cause);
        }
    }

    fn add_package(&self, build: &mut Build, package: usize) {
        if build.packages.insert(package) {
            let dependencies = self.packages[package].dependencies.iter().enumerate();
            dependencies
                .filter(|(_, d)| !d.optional)
                .for_each(|(index, _)| self.link(build, (package, index)));
        }
    }

    /// The shortest chain of dependencies from the game to the package `name`, each with its owner.
    pub(super) fn route(&self, name: &str) -> Option<(usize, Vec<(usize, &Dependency)>)> {
        let mut queue = std::collections::VecDeque::from([(self.root, Vec::new())]);
        let mut seen = BTreeSet::new();
        while let Some((package, route)) = queue.pop_front() {
            if self.packages[package].name == name {
                return Some((package, route));
            }
            for next in
                self.packages[package].dependencies.iter().filter(|d| seen.insert(d.package))
            {
                queue.push_back((next.package, [&route[..], &[(package, next)]].concat()));
            }
        }
        None
    }
}

impl Dependency {
    /// Its name in its owner's `Cargo.toml`.
    pub fn key(&self) -> &str {
        self.rename.as_ref().unwrap_or(&self.name)
    }
}

impl Build {
    pub fn has_any(&self, features: &[Feature]) -> bool {
        features.iter().any(|feature| self.features.contains_key(feature))
    }
}
