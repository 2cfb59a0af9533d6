use std::fmt;
use std::sync::Arc;

use figment::value::{Dict, Map};
use figment::{Metadata, Profile, Provider};

use super::published::{Published, PublishedModule};
use crate::Error;
use crate::declare::Settings;
use crate::declare::codec::typed;
use crate::registry::{Entry, Registry, is_within};
use crate::stack::read::provided::to_dict;
use crate::value::{Value, path};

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
///
/// It is a figment [`Provider`] too, for code that extracts its own types. Like
/// [`query`](Self::query), that gives the values of `secret` settings.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// # let config = Config::builder().module::<View>().load()?;
/// let figment = config_core::figment::Figment::from(config.build_settings());
/// assert_eq!(figment.extract_inner::<f32>("view.zoom")?, 1.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct BuildSettings {
    published: Arc<Published>,
    /// A table of the keys that no module of the load declared.
    undeclared: Value,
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
    pub fn query(&self, key: &str) -> Option<serde_json::Value> {
        let undeclared = || self.undeclared.at(&path::split(key)).cloned();
        let loaded = &self.published.first_registry;
        let found = match loaded.sections.entry(key) {
            _ if key.is_empty() => None,
            Some(Entry::Section(_)) => self.section(loaded, key, undeclared()),
            _ => self.part(loaded, key).or_else(undeclared).or_else(|| {
                let with_late = self.published.registry();
                self.part(&with_late, key).or_else(|| self.section(&with_late, key, None))
            }),
        };
        found.map(|value| value.to_json())
    }

    pub(in crate::config) fn new(published: Arc<Published>, undeclared: Value) -> Self {
        Self { published, undeclared }
    }

    fn find<T: Settings>(&self, section: Option<&str>) -> Result<&T, Error> {
        let module = self.published.module(self.published.module_of::<T>(section)?);
        Ok(typed(&**module.struct_at_start.get_or_init(|| Box::new(module.at_start.build::<T>()))))
    }

    /// A setting of `registry`, or a part of one.
    fn part(&self, registry: &Registry, key: &str) -> Option<Value> {
        let address = registry.locate(key)?.ok()?;
        let values = &self.published.module(address.id.module).at_start.values;
        registry
            .setting(address.id)
            .tree(&values[address.id.field].value)
            .at(&address.path)
            .cloned()
    }

    /// `table`, with the settings of `registry` that lie in `section` put into it.
    fn section(
        &self,
        registry: &Registry,
        section: &str,
        mut table: Option<Value>,
    ) -> Option<Value> {
        let modules = self.published.modules().take(registry.modules.len());
        let depth = path::split(section).len();
        for PublishedModule { module, at_start, .. } in
            modules.filter(|m| is_within(&m.module.mount.path, section))
        {
            for (setting, resolved) in module.settings.iter().zip(&at_start.values) {
                let within = &path::split(setting.key())[depth..];
                table.get_or_insert_default().put(within, Some(setting.tree(&resolved.value)));
            }
        }
        table
    }
}

impl Provider for BuildSettings {
    fn metadata(&self) -> Metadata {
        Metadata::named("build settings")
    }

    fn data(&self) -> Result<Map<Profile, Dict>, figment::Error> {
        let all = self.section(&self.published.registry(), "", Some(self.undeclared.clone()));
        Ok(Profile::Default
            .collect(all.as_ref().and_then(Value::as_table).map(to_dict).unwrap_or_default()))
    }
}

impl fmt::Debug for BuildSettings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let modules = self.published.modules();
        f.debug_map().entries(modules.flat_map(|module| module.shown(&module.at_start))).finish()
    }
}
