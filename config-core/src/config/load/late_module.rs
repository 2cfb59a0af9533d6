//! Adding a module to a running game.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::Error;
use crate::config::state::Config;
use crate::declare::{Module, Mount, Settings, ShapeCache};
use crate::problem::Problems;
use crate::registry::Registry;
use crate::stack::finding::{Finding, list_problems};
use crate::stack::presets::out_of_reach;
use crate::stack::{Layer, LayerReader, Mode, ModuleStack, NewModules, Patch, Resolved, Tags};

impl Config {
    /// Adds a module after loading, as for a plugin, and gives its handles. Its values come from
    /// the present layers. [`Builder::passthrough`](crate::Builder::passthrough) keeps the load
    /// from warning about its keys. Registering a module again only gives the handles.
    pub fn register<T: Settings>(&self) -> Result<T::Api, Error> {
        self.register_at::<T>(T::__DECLARATION.module)
    }

    /// As [`register`](Self::register), under another section.
    pub fn register_at<T: Settings>(&self, section: &str) -> Result<T::Api, Error> {
        let mount = Mount::new::<T>(section.to_owned());
        if !self.registry().has(&mount) {
            // Another thread may have been first.
            self.add_modules(|registry| {
                let module =
                    (!registry.has(&mount)).then(|| Module::new(mount, &mut ShapeCache::default()));
                Ok(Vec::from_iter(module.transpose().map_err(Error::Declaration)?))
            })?;
        }
        self.api_at::<T>(section)
    }

    /// Adds the modules that `new` gives. No other is added between its look at the registry and then.
    pub(crate) fn add_modules(
        &self,
        new: impl FnOnce(&Registry) -> Result<Vec<Module>, Error>,
    ) -> Result<(), Error> {
        let writer = self.lock_writer()?;
        let (first, modules) = (self.registry().modules.len(), new(&self.registry())?);
        let has_new = !modules.is_empty();
        modules.into_iter().try_for_each(|module| self.add_module(Arc::new(module)))?;
        drop(writer);
        if let Some(import) = self.inner.import.get().filter(|_| has_new) {
            import.after_late_modules(self, first);
        }
        Ok(())
    }

    /// The stack and `Published` each have a registry, and both are extended in place. Copying one for every
    /// module would make registering many modules take quadratic time.
    fn add_module(&self, module: Arc<Module>) -> Result<(), Error> {
        let (mut registry, layers) = {
            let stack = &mut self.state().stack;
            (std::mem::replace(&mut stack.registry, self.registry()), stack.layers.clone())
        };
        // Meanwhile the stack holds the unchanged registry of `Published`, and keeps it if anything below fails.
        Arc::make_mut(&mut registry).add_late(module.clone()).map_err(Error::Declaration)?;
        let (stack, values) = self.read_module(&registry, module.clone(), layers)?;

        let mut state = self.state();
        state.stack.add_module(registry, stack);
        self.inner.revision.fetch_add(1, Ordering::Release);
        self.published().add_module(module, values).map_err(Error::Declaration)
    }

    /// Reads the layers for the last module of `registry`, and resolves it.
    fn read_module(
        &self,
        registry: &Registry,
        module: Arc<Module>,
        mut layers: Vec<Layer>,
    ) -> Result<(ModuleStack, Vec<Resolved>), Error> {
        let (index, mode, tags) =
            (registry.modules.len() - 1, self.inner.mode, self.state().stack.tags.clone());
        // A declaration as data has a module for each section, and must not end half declared.
        let mode = if module.data.is_some() { Mode::Lenient } else { mode };
        layers.retain(|layer| !layer.id.policy().is_stored);
        let (choices, modules) = (self.choices(), std::slice::from_ref(&module));
        choices.add_modules(modules);
        let player = choices.current();
        layers.extend(choices.first_layers(&player, modules, index)?);
        // Only a preset reaches from one module into another.
        let earlier = if registry.presets.is_empty() {
            Vec::new()
        } else {
            self.state().stack.modules.clone()
        };
        let mut new = NewModules::load(registry, Some(&earlier), &layers, &tags);
        let (mut stack, values) = (new.modules.remove(0), new.values.remove(0));
        stack.findings.extend(keys_of_earlier_modules(registry, &tags, &layers));
        if !new
            .layer_findings
            .iter()
            .chain(&new.preset_findings)
            .chain(&stack.findings)
            .any(|it| it.is_error(mode))
        {
            choices.settle(&player, modules);
            return Ok((stack, values));
        }
        // Now it is worth reading everything, for the suggestions.
        let read = |layer| LayerReader::new(registry, &tags, &mut |_, _| {}).read(layer).findings;
        let findings =
            layers.iter().flat_map(read).chain(new.preset_findings).chain(stack.findings).collect();
        Err(Error::Load(Problems(list_problems(findings, mode))))
    }
}

/// An error for each key of an earlier module that a preset of the new module sets. Only the new module is
/// resolved, so such a key would not change.
fn keys_of_earlier_modules(registry: &Registry, tags: &Tags, layers: &[Layer]) -> Vec<Finding> {
    let (new, mut findings) = (registry.modules.len() - 1, Vec::new());
    if registry.presets.iter().any(|choice| choice.module == new) {
        let mut sink = |id, patch: Patch| findings.extend(out_of_reach(registry, new, id, &patch));
        for layer in layers {
            LayerReader::new(registry, tags, &mut sink).read(layer);
        }
    }
    findings
}
