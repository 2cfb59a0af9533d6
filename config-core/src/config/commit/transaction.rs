use std::fmt;

use serde::Serialize;

use super::target::{ResetTarget, Target, input_for, key_of};
use super::write::{Action, Write};
use crate::Error;
use crate::config::state::Config;
use crate::declare::{SettingId, Tier};
use crate::registry::{Address, Entry, is_within};
use crate::stack::LayerId;
use crate::stack::written::Input;

/// Writes that are validated and published together, by [`Config::transaction`].
pub struct Transaction<'a> {
    config: &'a Config,
    writes: Vec<Write>,
}

impl Transaction<'_> {
    /// As [`Live::set`](crate::Live::set) or [`Config::set`].
    pub fn set<V>(&mut self, target: impl Target<V>, value: V) -> Result<(), Error> {
        self.give(target, value, Action::Set)
    }

    /// As [`Live::set_temporary`](crate::Live::set_temporary) or [`Config::set_temporary`].
    pub fn set_temporary<V>(&mut self, target: impl Target<V>, value: V) -> Result<(), Error> {
        self.give(target, value, |input| Action::Show(LayerId::TEMPORARY, input))
    }

    /// As [`Config::set_on_restart`].
    pub fn set_on_restart(&mut self, key: &str, value: impl Serialize) -> Result<(), Error> {
        self.give(key, value, Action::SetOnRestart)
    }

    /// As [`Config::reset`], of a key or a handle.
    pub fn reset(&mut self, target: &(impl ResetTarget + ?Sized)) -> Result<(), Error> {
        self.writes.extend(self.config.resets(&key_of(target, self.config)?)?);
        Ok(())
    }

    /// As [`Config::clear_temporary`].
    pub fn clear_temporary(&mut self, key: &str) -> Result<(), Error> {
        let Address { id, path, .. } = self.config.address(key)?;
        self.writes.push(Write { id, path, action: Action::Hide(LayerId::TEMPORARY) });
        Ok(())
    }

    fn give<V>(
        &mut self,
        target: impl Target<V>,
        value: V,
        verb: fn(Input) -> Action,
    ) -> Result<(), Error> {
        let (id, path, input) = input_for(target, self.config, value)?;
        self.writes.push(Write { id, path, action: verb(input) });
        Ok(())
    }
}

impl Config {
    /// The writes that reset a setting, a part or a section.
    pub(in crate::config) fn resets(&self, key: &str) -> Result<Vec<Write>, Error> {
        let registry = self.registry();
        let is_section = matches!(registry.sections.entry(key), Some(Entry::Section(_)));
        let modules = registry.modules.iter().enumerate();
        let modules: Vec<_> =
            modules.filter(|(_, it)| is_section && is_within(&it.mount.path, key)).collect();
        if modules.is_empty() {
            let Address { id, path, .. } = self.address(key)?;
            return Ok(vec![Write { id, path, action: Action::Reset }]);
        }
        let mut writes = Vec::new();
        for (index, module) in modules {
            let (stack, _) = self.module_state(index);
            for (field, setting) in module.settings.iter().enumerate() {
                let is_kept = self.choices().keeps(setting);
                let is_forced =
                    stack.fields[field].iter().any(|patch| patch.source.layer.is_forced());
                let is_live = setting.tier() == Tier::ReadWrite && !setting.is_frozen();
                if (is_live || is_kept) && !is_forced {
                    let id = SettingId { module: index, field };
                    writes.push(Write { id, path: Vec::new(), action: Action::Reset });
                }
            }
        }
        Ok(writes)
    }

    /// Validates and publishes several writes together: all of them, or after any error none.
    /// Reads inside `gather` still see the old values.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// #[derive(Settings)]
    /// #[settings(module = "camera", validate = ordered)]
    /// struct Camera {
    ///     #[setting(read_write, default = 1.0)]
    ///     near: f32,
    ///     #[setting(read_write, default = 10.0)]
    ///     far: f32,
    /// }
    ///
    /// fn ordered(camera: &Camera) -> Result<(), &'static str> {
    ///     if camera.near < camera.far { Ok(()) } else { Err("`near` must be less than `far`") }
    /// }
    ///
    /// let config = Config::builder().module::<Camera>().load()?;
    /// let camera = config.api::<Camera>()?;
    /// assert!(camera.near.set(50.0).is_err());
    /// config.transaction(|writes| {
    ///     writes.set(&camera.near, 50.0)?;
    ///     writes.set("camera.far", 500)
    /// })?;
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn transaction(
        &self,
        gather: impl FnOnce(&mut Transaction) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut transaction = Transaction { config: self, writes: Vec::new() };
        gather(&mut transaction)?;
        self.write(transaction.writes)
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Transaction").field("writes", &self.writes.len()).finish_non_exhaustive()
    }
}
