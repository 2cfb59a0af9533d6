//! Gives one old value to today's loader.

use std::collections::BTreeMap;

use super::examples::{LONGEST, spelled_out};
use super::record::Release;
use crate::declare::{Checked, SettingId};
use crate::registry::Registry;
use crate::stack::finding::Seriousness;
use crate::stack::versions::upgrade;
use crate::stack::{Content, Layer, LayerId, LayerKind, LayerReader, ModuleStack, Tags};
use crate::value::{Path, ProblemKind, Value, ValueError, path};

/// Today's loader, for the files of one release.
#[derive(Clone, Copy)]
pub(super) struct Loader<'a> {
    pub registry: &'a Registry,
    pub release: &'a Release,
}

/// What came of one value.
pub(super) struct Trial {
    /// The value that was given.
    pub example: Value,
    pub was_migrated: bool,
    /// The settings that it reached, each with the value that it then has.
    pub reached: Vec<(SettingId, Option<Checked>)>,
    pub failure: Option<ValueError>,
}

impl Loader<'_> {
    pub fn load(self, key: &str, example: &Value) -> Trial {
        self.load_exactly(key, spelled_out(example, LONGEST).unwrap_or(example.clone()))
    }

    /// As `load`, for an example that fails, with its long text or list no longer than that takes.
    pub fn shortest_failure(self, key: &str, example: &Value) -> Trial {
        let load =
            |limit| self.load_exactly(key, spelled_out(example, limit).unwrap_or(example.clone()));
        let limits: Vec<usize> = (1..LONGEST).collect();
        let shortest = load(limits.partition_point(|limit| load(*limit).failure.is_none()) + 1);
        if shortest.failure.is_some() { shortest } else { load(LONGEST) }
    }

    fn load_exactly(self, key: &str, example: Value) -> Trial {
        let mut given = Value::Null;
        given.put(&path::split(key), Some(example.clone()));
        let (mut root, mut failures) = (given.clone(), Vec::new());
        for module in &self.registry.versioned {
            let from = self.release.version_of(&module.mount.path);
            let upgrade = upgrade(module, &mut root, &[Path::new()], from, None);
            failures.extend(upgrade.failures.into_iter().map(|(_, error)| error));
        }
        let was_migrated = root != given;

        let (mut stacks, mut ids) = (BTreeMap::new(), Vec::new());
        let mut sink = |id: SettingId, patch| {
            let new = || ModuleStack::new(self.registry.modules[id.module].clone());
            stacks.entry(id.module).or_insert_with(new).add(id.field, patch);
            ids.push(id);
        };
        let content = Content::Tree(root.make_table().clone()).into();
        let layer = Layer { id: LayerId::new(LayerKind::File, 0), name: "release".into(), content };
        let tags = Tags::default();
        let mut reader = LayerReader::new(self.registry, &tags, &mut sink);
        reader.reads_frozen_settings = true;
        let mut findings = reader.read(&layer).findings;
        let mut reached = Vec::new();
        for id in ids {
            let Some(stack) = stacks.get_mut(&id.module) else { continue };
            let selection = stack.select(&[id.field]);
            let resolution = selection.resolve(crate::stack::View::NOW, None);
            findings.extend(selection.findings(&resolution));
            let value =
                selection.position_of(id.field).and_then(|at| resolution.values[at].clone());
            reached.push((id, value.map(|resolved| resolved.value)));
        }
        // A finding without a source is about a `required` neighbour.
        findings.retain(|it| {
            it.source.is_some() && it.seriousness != Seriousness::Notice && !it.error.is_tolerated
        });
        failures.extend(findings.into_iter().map(|finding| finding.error));
        Trial { example, was_migrated, reached, failure: failures.into_iter().next() }
    }
}

impl Trial {
    pub fn breaks_rule(&self) -> bool {
        matches!(self.kind(), Some(ProblemKind::BreaksRule { .. }))
    }

    /// Whether it failed in the game's own code, and in nothing that a declaration shows.
    pub fn is_refused_by_code(&self) -> bool {
        use ProblemKind::{BreaksRule, MigrationFailed, RefusedByType, RefusedByValidate};
        matches!(
            self.kind(),
            Some(RefusedByType | RefusedByValidate { .. } | BreaksRule { .. } | MigrationFailed)
        )
    }

    pub fn kind(&self) -> Option<&ProblemKind> {
        self.failure.as_ref().map(|failure| &failure.kind)
    }
}
