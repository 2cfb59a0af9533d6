//! Adding a module to a running game.

use std::sync::Arc;

use super::player;
use super::state::Config;
use crate::declare::{Module, Mount, Registry, SettingId, Settings, ShapeCache};
use crate::error::Error;
use crate::problem::Problems;
use crate::stack::finding::list_problems;
use crate::stack::{Layer, ModuleStack, Reader, Resolved};

impl Config {
    /// Adds a module after loading, as for a plugin, and gives its handles. Its values come from
    /// the present layers. [`Builder::passthrough`](crate::Builder::passthrough) keeps the load
    /// from warning about its keys. Registering a module again only gives the handles.
    pub fn register<T: Settings>(&self) -> Result<T::Api, Error> {
        self.register_at::<T>(T::__DECLARATION.module)
    }

    /// As [`register`](Self::register), under another section.
    pub fn register_at<T: Settings>(&self, section: &str) -> Result<T::Api, Error> {
        self.add_module(Mount::new::<T>(section.to_owned()))?;
        self.api_at::<T>(section)
    }

    /// The stack and the readers each have a registry, and each is extended in place: a copy for
    /// every module would make many modules cost their square.
    fn add_module(&self, mount: Mount) -> Result<(), Error> {
        if self.registry().has(&mount) {
            return Ok(());
        }
        let _writer = self.lock_writer()?;
        // Another thread may have been first.
        if self.registry().has(&mount) {
            return Ok(());
        }
        let module =
            Arc::new(Module::new(mount, &mut ShapeCache::default()).map_err(Error::Declaration)?);
        let (mut registry, layers) = {
            let stack = &mut self.state().stack;
            (std::mem::replace(&mut stack.registry, self.registry()), stack.layers.clone())
        };
        // After a failure the readers' registry, which is as it was, stays in the stack.
        Arc::make_mut(&mut registry).add_late(module.clone()).map_err(Error::Declaration)?;
        let (stack, values) = self.read_module(&registry, module.clone(), layers)?;

        let mut state = self.state();
        state.stack.add_module(registry, stack);
        state.revision += 1;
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
        layers.retain(|layer| !layer.id.policy().is_stored);
        if let Some(store) = &self.inner.choices {
            layers.push(player::read_layer(&**store, [(index, &module)].into_iter())?);
        }
        let mut stack = ModuleStack::new(module.clone());
        let mut has_errors = false;
        for layer in &layers {
            let mut sink = |id: SettingId, patch| {
                if id.module == index {
                    stack.add(id.field, patch);
                }
            };
            let reading = Reader::new(registry, &tags, &mut sink).only_for(&module).read(layer);
            has_errors |= reading.findings.iter().any(|finding| finding.is_error(mode));
        }
        let values = stack.first_values();
        if !has_errors && !stack.findings.iter().any(|finding| finding.is_error(mode)) {
            return Ok((stack, values));
        }
        // Now it is worth reading everything, for the suggestions.
        let read = |layer| Reader::new(registry, &tags, &mut |_, _| {}).read(layer).findings;
        let findings = layers.iter().flat_map(read).chain(stack.findings).collect();
        Err(Error::Load(Problems(list_problems(findings, mode))))
    }
}
