use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::published::{self, Snapshot};
use crate::declare::codec::{AnyValue, typed};
use crate::declare::registry::{Entry, Registry, is_within};
use crate::declare::shape::part;
use crate::load::patch::{nested, union};
use crate::{Error, Settings};

/// Every setting as it was resolved at start-up. It never changes.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// let config = Config::builder().module::<View>().overrides(["view.zoom=2"]).load()?;
/// config.set("view.zoom", 3)?;
///
/// let at_start = config.build_settings();
/// assert_eq!(at_start.module::<View>()?.zoom, 2.0);
/// assert_eq!(at_start.query("view.zoom"), Some(2.0.into()));
/// # Ok::<(), config_core::Error>(())
/// ```
pub struct BuildSettings {
    first: Batch,
    undeclared: Value,
}

/// The modules of the load, or one that was registered later. The chain only grows, which is what
/// lets `module` lend a plain reference.
struct Batch {
    registry: Arc<Registry>,
    /// The last modules of `registry`, each with its struct once that is asked for.
    modules: Vec<(Arc<Snapshot>, OnceLock<Box<AnyValue>>)>,
    next: OnceLock<Box<Batch>>,
}

impl BuildSettings {
    /// One module's values. Those of a late module are the ones that it was registered with.
    pub fn module<T: Settings>(&self) -> Result<&T, Error> {
        self.find(None)
    }

    /// As [`module`](Self::module), for a declaration mounted at `section`.
    pub fn module_at<T: Settings>(&self, section: &str) -> Result<&T, Error> {
        self.find(Some(section))
    }

    /// The value at a dotted key: a setting, a part of one, a whole section, or something that a
    /// file has and no module declares.
    pub fn query(&self, key: &str) -> Option<Value> {
        let undeclared = || part(&self.undeclared, &key.split('.').collect::<Vec<_>>()).cloned();
        if let Some(Entry::Section(_)) = self.first.registry.names.entry(key) {
            let all = undeclared().into_iter().chain(self.first.query(key));
            return all.reduce(|mut lower, upper| {
                union(&mut lower, upper);
                lower
            });
        }
        let late = || self.batches().skip(1).find_map(|batch| batch.query(key));
        self.first.query(key).or_else(undeclared).or_else(late)
    }

    pub(super) fn new(
        registry: Arc<Registry>,
        modules: Vec<Arc<Snapshot>>,
        undeclared: Value,
    ) -> Self {
        Self { first: Batch::new(registry, modules), undeclared }
    }

    /// The caller holds the write lock, so the end of the chain is still free.
    pub(super) fn append(&self, registry: Arc<Registry>, modules: Vec<Arc<Snapshot>>) {
        self.last().next.get_or_init(|| Box::new(Batch::new(registry, modules)));
    }

    fn find<T: Settings>(&self, section: Option<&str>) -> Result<&T, Error> {
        let index = published::find::<T>(&self.last().registry, section)?;
        let mut modules = self.batches().flat_map(|batch| &batch.modules);
        let (snapshot, built) = modules.nth(index).expect("the last registry lists all batches");
        Ok(typed(&**built.get_or_init(|| Box::new(snapshot.build::<T>()))))
    }

    fn batches(&self) -> impl Iterator<Item = &Batch> {
        std::iter::successors(Some(&self.first), |batch| batch.next.get().map(|next| &**next))
    }

    fn last(&self) -> &Batch {
        self.batches().last().unwrap_or(&self.first)
    }
}

impl Batch {
    fn new(registry: Arc<Registry>, modules: Vec<Arc<Snapshot>>) -> Self {
        let modules = modules.into_iter().map(|snapshot| (snapshot, OnceLock::new())).collect();
        Self { registry, modules, next: OnceLock::new() }
    }

    fn query(&self, key: &str) -> Option<Value> {
        let skipped = self.registry.modules.len() - self.modules.len();
        if !matches!(self.registry.names.entry(key), Some(Entry::Section(_))) {
            let address = self.registry.locate(key)?.ok()?;
            let (snapshot, _) = self.modules.get(address.id.module.checked_sub(skipped)?)?;
            let json =
                self.registry.setting(address.id).json(&snapshot.values[address.id.field].value);
            return part(&json, &address.path).cloned();
        }
        let mut section = None;
        let modules = self.registry.modules[skipped..].iter().zip(&self.modules);
        for (module, (snapshot, _)) in modules.filter(|(m, _)| is_within(&m.mount.path, key)) {
            for (setting, resolved) in module.settings.iter().zip(&snapshot.values) {
                let value = nested(
                    setting.key()[key.len() + 1..].split('.'),
                    setting.json(&resolved.value).into_owned(),
                );
                union(section.get_or_insert(Value::Null), value);
            }
        }
        section
    }
}

impl fmt::Debug for BuildSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let values = self.batches().flat_map(|b| &b.modules).flat_map(|(m, _)| &m.values);
        let settings = self.last().registry.settings().zip(values);
        f.debug_map().entries(settings.map(|(s, v)| (s.key(), s.show(&v.value)))).finish()
    }
}
