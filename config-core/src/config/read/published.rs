//! What readers see. A module's values are replaced whole, so reading them takes no lock.

use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use arc_swap::ArcSwap;
use foldhash::HashMap;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::declare::erased::AnyValue;
use crate::declare::{Checked, Module, SettingId, SettingInfo, Settings};
use crate::registry::{Address, Registry};
use crate::stack::{Origin, Resolved};
use crate::value::{ProblemKind, Text, ValueError};

pub(in crate::config) struct Published {
    /// The modules of the load. Their keys are looked up here, without a lock.
    pub first_registry: Arc<Registry>,
    /// Their settings by whole key, from the first read by name on. One lookup then does for all parts of a key.
    by_key: OnceLock<HashMap<Box<str>, SettingId>>,
    /// With the modules that came later. It is locked only for as long as it takes to add one.
    registry: RwLock<Arc<Registry>>,
    /// It only grows, and never moves a module, which is what lets `BuildSettings` lend references.
    modules: boxcar::Vec<PublishedModule>,
}

pub(in crate::config) struct PublishedModule {
    pub module: Arc<Module>,
    pub current: ArcSwap<Snapshot>,
    pub at_start: Arc<Snapshot>,
    /// The struct of the values at start, once that is asked for.
    pub struct_at_start: OnceLock<Box<AnyValue>>,
}

/// The values of one module at one moment.
pub(in crate::config) struct Snapshot {
    /// Counts the commits that changed a value.
    pub version: u64,
    pub values: Vec<Resolved>,
}

impl Published {
    /// `values` has those of each module.
    pub fn new(registry: Arc<Registry>, values: Vec<Vec<Resolved>>) -> Self {
        let modules = boxcar::Vec::with_capacity(values.len());
        for (module, values) in registry.modules.iter().zip(values) {
            modules.push(PublishedModule::new(module.clone(), values));
        }
        let (first_registry, by_key) = (registry.clone(), OnceLock::new());
        Self { first_registry, by_key, registry: RwLock::new(registry), modules }
    }

    /// Adds a late module. Its values are published before its keys, so that a reader who finds a key also
    /// finds the value.
    pub fn add_module(&self, module: Arc<Module>, values: Vec<Resolved>) -> Result<(), String> {
        self.modules.push(PublishedModule::new(module.clone(), values));
        let mut registry = self.registry.write().unwrap_or_else(PoisonError::into_inner);
        Arc::make_mut(&mut registry).add_late(module)
    }

    pub fn registry(&self) -> Arc<Registry> {
        self.registry.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    #[inline]
    pub fn module(&self, index: usize) -> &PublishedModule {
        &self.modules[index]
    }

    pub fn modules(&self) -> impl Iterator<Item = &PublishedModule> {
        self.modules.iter().map(|(_, module)| module)
    }

    pub fn setting(&self, id: SettingId) -> &SettingInfo {
        &self.module(id.module).module.settings[id.field]
    }

    /// The index of `T` at `section`. Without one, that is its own section or else its only one.
    pub fn module_of<T: Settings>(&self, section: Option<&str>) -> Result<usize, Error> {
        let usual = section.unwrap_or(T::__DECLARATION.module);
        match self.first_registry.module_at(std::any::TypeId::of::<T>(), usual) {
            Some(index) => Ok(index),
            None => self.registry().module_of::<T>(section).map_err(Error::UnknownModule),
        }
    }

    /// The setting of the load that has exactly this key.
    #[inline]
    pub fn setting_with_key(&self, key: &str) -> Option<SettingId> {
        self.by_key.get_or_init(|| self.index_keys()).get(key).copied()
    }

    fn index_keys(&self) -> HashMap<Box<str>, SettingId> {
        let mut by_key = HashMap::default();
        for (module, declared) in self.first_registry.modules.iter().enumerate() {
            let settings = declared.settings.iter().enumerate();
            by_key
                .extend(settings.map(|(field, it)| (it.key().into(), SettingId { module, field })));
        }
        by_key
    }

    pub fn address(&self, key: &str) -> Result<Address, Error> {
        let located =
            self.first_registry.locate(key).unwrap_or_else(|| self.registry().address(key));
        located.map_err(|error| Error::unknown_key(key, error))
    }

    /// The part at `path` of a setting's current value.
    #[inline]
    pub fn get<T: DeserializeOwned>(&self, id: SettingId, path: &[Text]) -> Result<T, Error> {
        let module = self.module(id.module);
        let setting = &module.module.settings[id.field];
        read_part(setting, &module.current.load().values[id.field].value, path)
    }

    pub fn current(&self, id: SettingId) -> Resolved {
        self.module(id.module).current.load().values[id.field].clone()
    }

    pub fn origin(&self, id: SettingId) -> Origin {
        self.current(id).origin(self.setting(id))
    }
}

impl PublishedModule {
    fn new(module: Arc<Module>, values: Vec<Resolved>) -> Self {
        let at_start = Arc::new(Snapshot { version: 0, values });
        let current = ArcSwap::new(at_start.clone());
        Self { module, current, at_start, struct_at_start: OnceLock::new() }
    }

    /// Each key with its value in `snapshot`, as it may be shown.
    pub fn shown(&self, snapshot: &Snapshot) -> Vec<(&str, serde_json::Value)> {
        let values = self.module.settings.iter().zip(&snapshot.values);
        values.map(|(setting, resolved)| (setting.key(), setting.show(&resolved.value))).collect()
    }
}

impl Snapshot {
    pub fn build<T: Settings>(&self) -> T {
        T::__from_values(&self.values.iter().map(|v| &*v.value.typed).collect::<Vec<_>>())
    }
}

/// The part at `path` of a value of `setting`.
#[inline]
pub(in crate::config) fn read_part<T: DeserializeOwned>(
    setting: &SettingInfo,
    value: &Checked,
    path: &[Text],
) -> Result<T, Error> {
    let absent =
        || ValueError::new(ProblemKind::NoSuchPart, "the value has no such part at present");
    let part =
        if path.is_empty() { Some(setting.tree(value)) } else { setting.part_of(value, path) };
    let read = part.ok_or_else(absent).and_then(|part| Ok(T::deserialize(&part)?));
    read.map_err(|error| Error::invalid(setting, error.under(path)))
}
