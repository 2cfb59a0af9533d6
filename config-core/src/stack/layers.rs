//! All the layers of a configuration, and what they say about each module.

use std::sync::Arc;

use super::finding::{Finding, list_problems};
use super::fold::Resolved;
use super::layer::Layer;
use super::policy::{LayerId, Mode, View};
use super::presets::Presets;
use super::reader::Reader;
use super::resolve::ModuleStack;
use super::tags::Tags;
use crate::declare::Registry;
use crate::problem::{Problem, Problems};
use crate::value::Value;
use crate::value::merge::union;

pub(crate) struct Stack {
    pub registry: Arc<Registry>,
    pub tags: Arc<Tags>,
    pub mode: Mode,
    /// Lowest first. The layers of writes are not among them: those are only patches.
    pub layers: Vec<Layer>,
    /// Shared, so that one can be resolved while the stack itself is not borrowed.
    pub modules: Vec<Arc<ModuleStack>>,
    /// What is wrong with the layers and their keys. `None` after a module was added, which may
    /// have made any unknown key known.
    layer_findings: Option<Vec<Finding>>,
}

/// A stack that has no errors, and what follows from it.
pub(crate) struct Loaded {
    pub stack: Stack,
    /// For each module.
    pub values: Vec<Vec<Resolved>>,
    /// A table of the keys that no module declares.
    pub undeclared: Value,
}

impl Stack {
    pub fn load(
        registry: Arc<Registry>,
        mut layers: Vec<Layer>,
        tags: Arc<Tags>,
        mode: Mode,
    ) -> Result<Loaded, Problems> {
        layers.sort_by_key(|layer| layer.id.rank());
        let mut modules: Vec<_> = registry.modules.iter().cloned().map(ModuleStack::new).collect();
        let (mut layer_findings, mut undeclared) = (Vec::new(), Value::Table(Default::default()));
        for layer in &layers {
            let mut sink =
                |id: crate::declare::SettingId, patch| modules[id.module].add(id.field, patch);
            let reading = Reader::new(&registry, &tags, &mut sink).read(layer);
            layer_findings.extend(reading.findings);
            if !reading.undeclared.is_null() {
                union(&mut undeclared, &reading.undeclared);
            }
        }
        if !registry.presets.is_empty() {
            let presets = Presets::of_modules(&registry, &modules);
            for (member, choice) in presets.members() {
                let chosen = modules[choice.module].choices(choice.field);
                let patches = &mut modules[member.module].fields[member.field];
                presets.apply(member, registry.setting(member), &chosen, patches);
            }
            layer_findings.extend(presets.findings.into_iter().map(|(_, finding)| finding));
        }
        let values: Vec<_> = modules.iter_mut().map(ModuleStack::first_values).collect();
        let modules = modules.into_iter().map(Arc::new).collect();
        let mut stack =
            Self { registry, tags, mode, layers, modules, layer_findings: Some(layer_findings) };
        if stack.findings().any(|finding| finding.is_error(mode)) {
            return Err(Problems(stack.problems(mode)));
        }
        Ok(Loaded { stack, values, undeclared })
    }

    /// Everything that is wrong with the present layers.
    pub fn problems(&mut self, mode: Mode) -> Vec<Problem> {
        if self.layer_findings.is_none() {
            let read = |layer| {
                Reader::new(&self.registry, &self.tags, &mut |_, _| {}).read(layer).findings
            };
            let of_presets = Presets::of_modules(&self.registry, &self.modules).findings;
            let all =
                self.layers.iter().flat_map(read).chain(of_presets.into_iter().map(|it| it.1));
            self.layer_findings = Some(all.collect());
        }
        list_problems(self.findings().cloned().collect(), mode)
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        let of_modules = self.modules.iter().flat_map(|module| &module.findings);
        self.layer_findings.iter().flatten().chain(of_modules).filter(|f| f.is_in_force())
    }

    /// The index of each module that `layer` says anything about.
    pub fn modules_with(&self, layer: LayerId) -> Vec<usize> {
        let has_patch = |module: &ModuleStack| {
            let inactive = module.inactive.iter().map(|(_, patch)| patch);
            module.fields.iter().flatten().chain(inactive).any(|patch| patch.source.layer == layer)
        };
        (0..self.modules.len()).filter(|index| has_patch(&self.modules[*index])).collect()
    }

    /// Takes a layer out of the list. Its patches are the caller's to remove.
    pub fn remove_layer(&mut self, id: LayerId) {
        self.layers.retain(|layer| layer.id != id);
        if let Some(findings) = &mut self.layer_findings {
            findings
                .retain(|finding| finding.source.as_ref().is_none_or(|source| source.layer != id));
        }
    }

    /// Puts a layer into the list, with what its reading found.
    pub fn add_layer(&mut self, layer: Layer, findings: Vec<Finding>) {
        let place = self.layers.partition_point(|lower| lower.id.rank() <= layer.id.rank());
        self.layers.insert(place, layer);
        if let Some(all) = &mut self.layer_findings {
            all.extend(findings);
        }
    }

    /// Takes a registry that has gained a module, and that module's patches.
    pub fn add_module(&mut self, registry: Arc<Registry>, module: ModuleStack) {
        self.registry = registry;
        self.modules.push(Arc::new(module));
        self.layer_findings = None;
    }
}

impl ModuleStack {
    /// Resolves a module that has no values yet. Unless its findings have an error, there is a value
    /// for each field.
    pub fn first_values(&mut self) -> Vec<Resolved> {
        let selection = self.select_all();
        let resolution = selection.resolve(View::NOW, None);
        let mut findings = selection.findings(&resolution);
        let values = resolution.values.into_iter().map_while(|value| value).collect();
        findings.extend(self.check_inactive());
        self.findings = findings;
        values
    }
}
