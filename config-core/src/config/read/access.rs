//! `Config`: access by type and by name.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::build_settings::BuildSettings;
use super::changes::Changes;
use super::watch::ModuleWatcher;
use crate::Error;
use crate::config::backend::HandleBackend;
use crate::config::layers::player::UNKEPT;
use crate::config::state::Config;
use crate::declare::{SettingId, SettingInfo, Settings};
use crate::handles::SettingRef;
use crate::problem::Problem;
use crate::registry::{Address, Registry};
use crate::stack::finding::{Finding, Seriousness, list_problems};
use crate::stack::read::text;
use crate::stack::{Explanation, Mode, Origin, View};
use crate::value::{ProblemKind, ValueError};

impl Config {
    /// What was resolved at start-up.
    pub fn build_settings(&self) -> &BuildSettings {
        &self.inner.build_settings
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
        self.state().subscribers.add()
    }

    /// The current value at `key`, as any type that can hold it, such as [`Value`]. It waits for no
    /// writer.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T, Error> {
        let published = self.published();
        // The usual key is a whole setting of the load.
        if let Some(id) = published.setting_with_key(key) {
            return published.get(id, &[]);
        }
        let Address { id, path, .. } = self.address(key)?;
        published.get(id, &path)
    }

    /// As [`Live::set`](crate::Live::set). A struct keeps the fields that `value` lacks, and `null`
    /// at a map's entry removes it.
    pub fn set(&self, key: &str, value: impl Serialize) -> Result<(), Error> {
        self.transaction(|writes| writes.set(key, value))
    }

    /// As [`Live::reset`](crate::Live::reset) or
    /// [`ReadOnly::reset_on_restart`](crate::ReadOnly::reset_on_restart).
    ///
    /// `key` may be a section, and `""` is all of them. That resets its settings together. It skips those
    /// that are compile-time or forced, and the readonly ones that have no choice to forget.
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
        let setting = self.published().setting(id);
        let current = setting.tree(&self.published().current(id).value);
        let parsed = text::parse_part(setting, Some(&current), &path, text);
        let finite = parsed.and_then(|value| Ok(crate::value::encode(&value)?));
        finite.map(|value| value.to_json()).map_err(|error| Error::invalid(setting, error))
    }

    /// The source of the current value of `key`. For a part, that is the highest layer which gives
    /// anything in that part.
    pub fn origin(&self, key: &str) -> Result<Origin, Error> {
        let Address { id, path, .. } = self.address(key)?;
        let whole = self.published().origin(id);
        if path.is_empty() || matches!(whole, Origin::Default | Origin::Feature) {
            return Ok(whole);
        }
        let (stack, running) = self.module_state(id.module);
        // A readonly setting keeps its value from start-up, so layers above the source of that value are ignored.
        let top = running.values[id.field].source.as_ref().map(|source| source.layer);
        let view = top.map_or(View::NOW, |top| View::NOW.up_to(top));
        let giver = stack.giver_of(id.field, &path, view, &running.values);
        Ok(giver.map_or(Origin::Default, |patch| patch.source.origin.clone()))
    }

    /// Shows every layer's value for the setting that `key` names or reaches into, and which won.
    ///
    /// ```
    /// # use config_core::{Config, Origin, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
    /// let config = Config::builder().module::<View>().overrides(["view.zoom=2"]).load()?;
    /// let explanation = config.explain("view.zoom")?;
    /// assert_eq!(explanation.origin, Origin::Override);
    /// assert_eq!(explanation.layers.len(), 2);
    /// println!("{explanation}");
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn explain(&self, key: &str) -> Result<Explanation, Error> {
        let id = self.address(key)?.id;
        let (stack, running) = self.module_state(id.module);
        let mut explanation = stack.explain(id.field, &running.values);
        explanation.is_custom = explanation.setting.is_preset() && self.is_custom(key);
        Ok(explanation)
    }

    /// Every setting that is not `hidden`, in the order of declaration.
    pub fn settings(&self) -> Vec<SettingInfo> {
        self.registry().settings().filter(|setting| !setting.is_hidden()).cloned().collect()
    }

    /// The setting that `key` names or reaches into, even a hidden one.
    pub fn setting(&self, key: &str) -> Result<SettingInfo, Error> {
        Ok(self.published().setting(self.address(key)?.id).clone())
    }

    /// The warnings about the present layers, and about the keeping of the player's choices.
    /// The library prints nothing, so show these.
    pub fn warnings(&self) -> Vec<Problem> {
        let mut warnings = self.published().first_registry.problems.clone();
        warnings.extend(self.state().stack.problems(Mode::Running));
        let mut remarks =
            self.storing().map(|it| it.choices().remarks(&self.registry())).unwrap_or_default();
        let unkept =
            Finding::new(Seriousness::Notice, None, ValueError::new(ProblemKind::NoStore, UNKEPT));
        remarks.extend(self.unkept_choices().iter().map(|key| unkept.clone().with_key(key)));
        warnings.extend(list_problems(remarks, Mode::Running));
        warnings
    }

    pub(crate) fn address(&self, key: &str) -> Result<Address, Error> {
        self.published().address(key)
    }

    /// The present modules, late ones too.
    pub(crate) fn registry(&self) -> Arc<Registry> {
        self.published().registry()
    }

    /// The prefix of the highest layer of variables, with its `_`.
    pub(crate) fn variable_prefix(&self) -> Option<String> {
        let state = self.state();
        state
            .stack
            .layers
            .iter()
            .rev()
            .find_map(|layer| Some(layer.content.variable_prefix()?.to_owned()))
    }

    fn handles<T: Settings>(&self, section: Option<&str>) -> Result<T::Api, Error> {
        let module = self.published().module_of::<T>(section)?;
        Ok(T::__api(&SettingRef {
            backend: std::sync::Arc::new(HandleBackend(self.clone())),
            id: SettingId { module, field: 0 },
        }))
    }

    fn watcher<T: Settings>(&self, section: Option<&str>) -> Result<ModuleWatcher<T>, Error> {
        let module = self.published().module_of::<T>(section)?;
        Ok(ModuleWatcher::new(self.inner.published.clone(), module))
    }
}

impl fmt::Debug for Config {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let modules = self.published().modules();
        f.debug_map()
            .entries(modules.flat_map(|module| module.shown(&module.current.load())))
            .finish()
    }
}
