//! What readers see. It is replaced whole, so reading takes no lock.

use std::any::{TypeId, type_name};
use std::sync::Arc;

use arc_swap::ArcSwap;
use serde::de::DeserializeOwned;

use crate::declare::flaw::{Fault, Flaw};
use crate::declare::registry::{Registry, SettingId};
use crate::declare::shape::part;
use crate::load::resolve::Values;
use crate::{Error, Origin, Settings};

pub(crate) struct Published {
    pub registry: Arc<Registry>,
    pub modules: Vec<Arc<ArcSwap<Snapshot>>>,
}

/// The values of one module at one moment.
pub(crate) struct Snapshot {
    /// Counts the writes that changed a value.
    pub version: u64,
    pub values: Values,
}

impl Published {
    /// The part at `path` of a setting's current value.
    pub fn get<T: DeserializeOwned>(&self, id: SettingId, path: &[String]) -> Result<T, Error> {
        let (setting, module) = (self.registry.setting(id), self.modules[id.module].load());
        let absent = || Flaw::new(Fault::Refused("the value has no such part at present".into()));
        let json = setting.json(&module.values[id.field].value);
        let value = part(&json, path).ok_or_else(absent);
        let value = value.and_then(|value| T::deserialize(value).map_err(Flaw::unreadable));
        value.map_err(|flaw| Error::flawed(setting, flaw.under(path)))
    }

    pub fn origin(&self, id: SettingId) -> Origin {
        self.modules[id.module].load().values[id.field].origin(self.registry.setting(id))
    }
}

impl Snapshot {
    pub fn first(values: Values) -> Arc<Self> {
        Arc::new(Self { version: 0, values })
    }

    pub fn build<T: Settings>(&self) -> T {
        T::__from_values(&self.values.iter().map(|v| &*v.value.typed).collect::<Vec<_>>())
    }
}

/// The index of `T` at `section`. Without one, that is its own section or else its only one.
pub(crate) fn find<T: Settings>(
    registry: &Registry,
    section: Option<&str>,
) -> Result<usize, Error> {
    let (id, wanted) = (TypeId::of::<T>(), section.unwrap_or(T::__DECLARATION.module));
    let only = || registry.mounts(id).try_into().ok().filter(|_| section.is_none());
    registry.mounted(id, wanted).or_else(|| only().map(|[index]: [_; 1]| index)).ok_or_else(|| {
        let paths = registry.mounts(id).iter().map(|index| &*registry.modules[*index].mount.path);
        let (name, paths) = (type_name::<T>(), paths.collect::<Vec<_>>());
        Error::UnknownModule(match paths.is_empty() {
            true => format!("`{name}` is not registered: add it with the builder's `module`"),
            false => format!("`{name}` is not at `{wanted}`, but at `{}`", paths.join("` and `")),
        })
    })
}
