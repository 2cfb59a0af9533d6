//! What readers see. It is replaced whole, so reading takes no lock.

use std::any::{TypeId, type_name};
use std::sync::Arc;

use arc_swap::ArcSwap;

use crate::declare::registry::Registry;
use crate::load::resolve::Values;
use crate::{Error, Settings};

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
    let mounts = || registry.mounts(TypeId::of::<T>());
    let wanted = section.unwrap_or(T::__DECLARATION.module);
    let only = || mounts().next().filter(|_| section.is_none() && mounts().count() == 1);
    let found = mounts().find(|(_, path)| *path == wanted).or_else(only);
    found.map(|(index, _)| index).ok_or_else(|| {
        let (name, paths) = (type_name::<T>(), mounts().map(|(_, path)| path).collect::<Vec<_>>());
        Error::UnknownModule(match paths.is_empty() {
            true => format!("`{name}` is not registered: add it with the builder's `module`"),
            false => format!("`{name}` is not at `{wanted}`, but at `{}`", paths.join("` and `")),
        })
    })
}
