//! All the layers of a configuration, and what they say about each module.

use std::sync::Arc;

use super::finding::{Finding, list_problems};
use super::layer::Layer;
use super::policy::{LayerId, Mode, View};
use super::presets::Presets;
use super::read::LayerReader;
use super::resolve::ModuleStack;
use super::resolve::fold::Resolved;
use super::tags::Tags;
use crate::declare::SettingId;
use crate::problem::{Problem, Problems};
use crate::registry::Registry;
use crate::value::Order;
use crate::value::Value;
use crate::value::merge::union;

pub struct Stack {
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
    /// The presets' tables, gathered from the layers on first use.
    presets: Option<Arc<Presets>>,
}

/// What some layers say about modules that had no values yet.
pub struct NewModules {
    pub modules: Vec<ModuleStack>,
    /// The values of each of `modules`.
    pub values: Vec<Vec<Resolved>>,
    /// What is wrong with the layers and their keys, and with the presets' tables.
    pub layer_findings: Vec<Finding>,
    pub preset_findings: Vec<Finding>,
    /// A table of the keys that no module declares.
    undeclared: Value,
}

impl NewModules {
    /// Reads the layers and resolves modules. Without `earlier`, it loads every module of `registry`. With
    /// `earlier`, which has the modules already loaded, it loads only the last one, which was registered
    /// while the game runs, and reads only that module's sections of each layer.
    pub fn load(
        registry: &Registry,
        earlier: Option<&[Arc<ModuleStack>]>,
        layers: &[Layer],
        tags: &Tags,
    ) -> Self {
        let first = if earlier.is_some() { registry.modules.len() - 1 } else { 0 };
        let mut modules: Vec<_> =
            registry.modules[first..].iter().cloned().map(ModuleStack::new).collect();
        let (mut layer_findings, mut undeclared) = (Vec::new(), Value::Table(Default::default()));
        for layer in layers {
            let mut sink = |id: SettingId, patch| {
                if let Some(index) = id.module.checked_sub(first) {
                    modules[index].add(id.field, patch);
                }
            };
            let reader = LayerReader::new(registry, tags, &mut sink);
            let reading =
                if earlier.is_some() { reader.only_for(&registry.modules[first]) } else { reader }
                    .read(layer);
            layer_findings.extend(reading.findings);
            if !reading.undeclared.is_null() {
                union(&mut undeclared, &reading.undeclared);
            }
        }
        let preset_findings = apply_presets(registry, earlier.unwrap_or_default(), &mut modules);
        let values = modules.iter_mut().map(ModuleStack::first_values).collect();
        Self { modules, values, layer_findings, preset_findings, undeclared }
    }
}

/// Gives the `new` modules' settings their presets' tables, and says what is wrong with those.
fn apply_presets(
    registry: &Registry,
    earlier: &[Arc<ModuleStack>],
    new: &mut [ModuleStack],
) -> Vec<Finding> {
    if registry.presets.is_empty() {
        return Vec::new();
    }
    let all = earlier.iter().map(|it| &**it).chain(&*new);
    let (first, presets) =
        (earlier.len(), Presets::gather(registry, all.map(|it| &it.inactive[..])));
    for (member, choice) in presets.members().filter(|(member, _)| member.module >= first) {
        let chooser =
            earlier.get(choice.module).map_or_else(|| &new[choice.module - first], Arc::as_ref);
        let chosen = chooser.choices(choice.field);
        presets.apply(
            member,
            registry.setting(member),
            &chosen,
            &mut new[member.module - first].fields[member.field],
        );
    }
    presets.findings.into_iter().filter(|(module, _)| *module >= first).map(|(_, it)| it).collect()
}

/// A stack that has no errors, and what follows from it.
pub struct Loaded {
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
        layers.order_by_key(|layer| layer.id.rank());
        let NewModules { modules, values, mut layer_findings, preset_findings, undeclared } =
            NewModules::load(&registry, None, &layers, &tags);
        layer_findings.extend(preset_findings);
        let modules = modules.into_iter().map(Arc::new).collect();
        let mut stack = Self {
            registry,
            tags,
            mode,
            layers,
            modules,
            layer_findings: Some(layer_findings),
            presets: None,
        };
        if stack.findings().any(|finding| finding.is_error(mode)) {
            return Err(Problems(stack.problems(mode)));
        }
        Ok(Loaded { stack, values, undeclared })
    }

    /// Everything that is wrong with the present layers.
    pub fn problems(&mut self, mode: Mode) -> Vec<Problem> {
        if self.layer_findings.is_none() {
            let read = |layer| {
                LayerReader::new(&self.registry, &self.tags, &mut |_, _| {}).read(layer).findings
            };
            let mut all: Vec<_> = self.layers.iter().flat_map(read).collect();
            all.extend(self.presets().findings.iter().map(|(_, finding)| finding.clone()));
            self.layer_findings = Some(all);
        }
        list_problems(self.findings().cloned().collect(), mode)
    }

    pub fn presets(&mut self) -> Arc<Presets> {
        let inactive = self.modules.iter().map(|module| &module.inactive[..]);
        self.presets
            .get_or_insert_with(|| Arc::new(Presets::gather(&self.registry, inactive)))
            .clone()
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        let of_modules = self.modules.iter().flat_map(|module| &module.findings);
        self.layer_findings.iter().flatten().chain(of_modules).filter(|f| f.is_in_force())
    }

    /// The index of each module that `layer` says anything about.
    pub fn modules_with(&self, layer: LayerId) -> Vec<usize> {
        let has_patch = |module: &ModuleStack| {
            let inactive = module.inactive.iter().map(|(_, patch)| patch);
            module
                .fields
                .iter()
                .flat_map(|it| it.iter())
                .chain(inactive)
                .any(|patch| patch.source.layer == layer)
        };
        (0..self.modules.len()).filter(|index| has_patch(&self.modules[*index])).collect()
    }

    /// Removes a layer from the list. The caller must remove its patches from the modules.
    pub fn remove_layer(&mut self, id: LayerId) {
        self.presets = None;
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
        self.presets = None;
        if let Some(all) = &mut self.layer_findings {
            all.extend(findings);
        }
    }

    /// Takes a registry that has gained a module, and that module's patches.
    pub fn add_module(&mut self, registry: Arc<Registry>, module: ModuleStack) {
        self.registry = registry;
        self.modules.push(Arc::new(module));
        (self.layer_findings, self.presets) = (None, None);
    }
}

impl ModuleStack {
    /// Resolves a module that has no values yet. Unless its findings have an error, there is a value
    /// for each field.
    fn first_values(&mut self) -> Vec<Resolved> {
        let selection = self.select_all();
        let resolution = selection.resolve(View::NOW, None);
        let mut findings = selection.findings(&resolution);
        let values = resolution.values.into_iter().map_while(|value| value).collect();
        findings.extend(self.check_inactive());
        self.findings = findings;
        values
    }
}
