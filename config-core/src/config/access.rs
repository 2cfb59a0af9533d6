//! `Config`: access by type and by name.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::handles::Slot;
use super::state::{self, Shared};
use super::{BuildSettings, Builder, Changes, ModuleWatcher, published};
use crate::declare::registry::{Address, Entry, SettingId};
use crate::load::text;
use crate::{Error, Origin, Problem, SettingInfo, Settings};

/// A game's settings. Clones are cheap and share everything.
///
/// A module takes its [`api`](Self::api) once and keeps the handles. Menus and tools go by name,
/// and a name may go on into a value, as in `view.design_resolution.width`.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// let config = Config::builder().module::<View>().load()?;
/// let view = config.api::<View>()?;
///
/// config.set("view.zoom", 2.5)?;
/// assert_eq!(view.zoom.get(), 2.5);
/// assert_eq!(config.get::<f32>("view.zoom")?, 2.5);
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Config {
    pub(crate) shared: Arc<Shared>,
}

impl Config {
    /// Starts a configuration.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// What was resolved at start-up.
    pub fn build_settings(&self) -> &BuildSettings {
        &self.shared.build
    }

    /// The handles of a module.
    pub fn api<T: Settings>(&self) -> Result<T::Api, Error> {
        self.handles::<T>(None)
    }

    /// The handles of a module that is mounted at `section`.
    pub fn api_at<T: Settings>(&self, section: &str) -> Result<T::Api, Error> {
        self.handles::<T>(Some(section))
    }

    /// The current values of a whole module, never half a transaction.
    pub fn snapshot<T: Settings>(&self) -> Result<T, Error> {
        Ok(self.watcher(None)?.get())
    }

    /// As [`snapshot`](Self::snapshot), for a module that is mounted at `section`.
    pub fn snapshot_at<T: Settings>(&self, section: &str) -> Result<T, Error> {
        Ok(self.watcher(Some(section))?.get())
    }

    /// A watcher of a whole module.
    pub fn watch<T: Settings>(&self) -> Result<ModuleWatcher<T>, Error> {
        self.watcher(None)
    }

    /// As [`watch`](Self::watch), for a module that is mounted at `section`.
    pub fn watch_at<T: Settings>(&self, section: &str) -> Result<ModuleWatcher<T>, Error> {
        self.watcher(Some(section))
    }

    /// The changes to all settings from now on.
    pub fn changes(&self) -> Changes {
        self.shared.lock().subscribers.add()
    }

    /// The current value at `key`, as any type that can hold it, such as [`Value`]. Takes no lock.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T, Error> {
        // The usual key is a whole setting of the load, and needs no guard on the registry.
        if let Some(Entry::Setting(id)) = self.shared.first.registry.names.entry(key) {
            return self.shared.first.get(id, &[]);
        }
        let Address { id, path, .. } = self.address(key)?;
        self.shared.published.load().get(id, &path)
    }

    /// As [`Live::set`](crate::Live::set). A struct keeps the fields that `value` lacks, and `null`
    /// at a map's entry removes it.
    pub fn set(&self, key: &str, value: impl Serialize) -> Result<(), Error> {
        self.transaction(|writes| writes.set(key, value))
    }

    /// As [`Live::reset`](crate::Live::reset) or
    /// [`ReadOnly::reset_on_restart`](crate::ReadOnly::reset_on_restart).
    pub fn reset(&self, key: &str) -> Result<(), Error> {
        self.transaction(|writes| writes.reset(key))
    }

    /// As [`Live::set_temporary`](crate::Live::set_temporary).
    pub fn set_temporary(&self, key: &str, value: impl Serialize) -> Result<(), Error> {
        self.transaction(|writes| writes.set_temporary(key, value))
    }

    /// As [`Live::clear_temporary`](crate::Live::clear_temporary).
    pub fn clear_temporary(&self, key: &str) -> Result<(), Error> {
        self.transaction(|writes| writes.clear_temporary(key))
    }

    /// As [`ReadOnly::set_on_restart`](crate::ReadOnly::set_on_restart): writes only the player's
    /// layer. For a read/write setting that shows at once, unless a higher layer has a value.
    pub fn set_on_restart(&self, key: &str, value: impl Serialize) -> Result<(), Error> {
        self.transaction(|writes| writes.set_on_restart(key, value))
    }

    /// Reads typed-in text by the declared type of `key`, as `--set` does, ready for a write.
    pub fn parse(&self, key: &str, text: &str) -> Result<Value, Error> {
        let Address { id, path, .. } = self.address(key)?;
        let setting = self.info(id);
        let shape = setting.shape.at(&path).ok_or_else(|| Error::unknown_key(key, None))?;
        text::parse(shape, text).map_err(|flaw| Error::flawed(&setting, flaw.under(&path)))
    }

    /// The source of the current value of `key`.
    pub fn origin(&self, key: &str) -> Result<Origin, Error> {
        let id = self.address(key)?.id;
        Ok(self.shared.published.load().origin(id))
    }

    /// Every setting that is not `hidden`, in the order of declaration.
    pub fn settings(&self) -> Vec<SettingInfo> {
        let published = self.shared.published.load();
        published.registry.settings().filter(|setting| !setting.is_hidden()).cloned().collect()
    }

    /// The setting that `key` names or reaches into, even a hidden one.
    pub fn setting(&self, key: &str) -> Result<SettingInfo, Error> {
        Ok(self.info(self.address(key)?.id))
    }

    /// The warnings about the present layers. The library prints nothing, so show these.
    pub fn warnings(&self) -> Vec<Problem> {
        let state = self.shared.lock();
        state::problems(&state.layers, &state.modules)
    }

    pub(crate) fn address(&self, key: &str) -> Result<Address, Error> {
        self.shared
            .published
            .load()
            .registry
            .address(key)
            .map_err(|help| Error::unknown_key(key, help))
    }

    pub(crate) fn info(&self, id: SettingId) -> SettingInfo {
        self.shared.published.load().registry.setting(id).clone()
    }

    fn handles<T: Settings>(&self, section: Option<&str>) -> Result<T::Api, Error> {
        let module = published::find::<T>(&self.shared.published.load().registry, section)?;
        Ok(T::__api(&Slot { shared: self.shared.clone(), id: SettingId { module, field: 0 } }))
    }

    fn watcher<T: Settings>(&self, section: Option<&str>) -> Result<ModuleWatcher<T>, Error> {
        let published = self.shared.published.load();
        let module = published::find::<T>(&published.registry, section)?;
        Ok(ModuleWatcher::new(published.modules[module].clone()))
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let published = self.shared.published.load();
        let values = published.modules.iter().flat_map(|module| module.load().values.clone());
        let settings = published.registry.settings().zip(values);
        f.debug_map().entries(settings.map(|(s, v)| (s.key(), s.show(&v.value)))).finish()
    }
}
