use std::any::type_name;
use std::fmt;

use serde::Serialize;

use super::handles::Live;
use super::state::Config;
use super::write::{Action, Write};
use crate::declare::erased::erase;
use crate::declare::{Address, Entry, SettingId, Tier, is_within};
use crate::error::Error;
use crate::stack::written::Input;
use crate::value::{ValueError, encode};

/// Writes that are validated and published together, by [`Config::transaction`].
pub struct Transaction<'a> {
    config: &'a Config,
    writes: Vec<Write>,
}

/// What a [`Transaction`] can write a `V` to: a dotted key, or a `&Live<V>`.
pub trait Target<V>: sealed::Target<V> {}

impl<V: Serialize> Target<V> for &str {}
impl<V: Serialize> Target<V> for &String {}
impl<V: Send + Sync + 'static> Target<V> for &Live<V> {}

impl Transaction<'_> {
    /// As [`Live::set`] or [`Config::set`].
    pub fn set<V>(&mut self, target: impl Target<V>, value: V) -> Result<(), Error> {
        self.writes.push(target.write(self.config, value, sealed::Verb(Action::Set))?.0);
        Ok(())
    }

    /// As [`Live::set_temporary`] or [`Config::set_temporary`].
    pub fn set_temporary<V>(&mut self, target: impl Target<V>, value: V) -> Result<(), Error> {
        self.writes.push(target.write(self.config, value, sealed::Verb(Action::SetTemporary))?.0);
        Ok(())
    }

    /// As [`Config::set_on_restart`].
    pub fn set_on_restart(&mut self, key: &str, value: impl Serialize) -> Result<(), Error> {
        let write =
            sealed::Target::write(key, self.config, value, sealed::Verb(Action::SetOnRestart))?;
        self.writes.push(write.0);
        Ok(())
    }

    /// As [`Config::reset`].
    pub fn reset(&mut self, key: &str) -> Result<(), Error> {
        let registry = self.config.registry();
        let modules: Vec<_> = match registry.sections.entry(key) {
            Some(Entry::Section(_)) => {
                let all = registry.modules.iter().enumerate();
                all.filter(|(_, module)| is_within(&module.mount.path, key)).collect()
            }
            _ => Vec::new(),
        };
        if modules.is_empty() {
            return self.push(key, Action::Reset);
        }
        let has_store = self.config.inner.choices.is_some();
        for (index, module) in modules {
            for (field, setting) in module.settings.iter().enumerate() {
                if setting.tier() == Tier::ReadWrite || has_store && setting.is_persistent() {
                    let id = SettingId { module: index, field };
                    self.writes.push(Write { id, path: Vec::new(), action: Action::Reset });
                }
            }
        }
        Ok(())
    }

    /// As [`Config::clear_temporary`].
    pub fn clear_temporary(&mut self, key: &str) -> Result<(), Error> {
        self.push(key, Action::ClearTemporary)
    }

    fn push(&mut self, key: &str, action: Action) -> Result<(), Error> {
        let Address { id, path, .. } = self.config.address(key)?;
        self.writes.push(Write { id, path, action });
        Ok(())
    }
}

impl Config {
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

mod sealed {
    use super::*;

    pub struct Verb(pub(super) fn(Input) -> Action);
    pub struct Sealed(pub(super) Write);

    pub trait Target<V> {
        fn write(self, config: &Config, value: V, verb: Verb) -> Result<Sealed, Error>;
    }

    impl<V: Serialize> Target<V> for &str {
        fn write(self, config: &Config, value: V, verb: Verb) -> Result<Sealed, Error> {
            let Address { id, path, .. } = config.address(self)?;
            let setting = config.published().setting(id);
            let tree = encode(&value)
                .map_err(|error| Error::invalid(setting, ValueError::from(error).under(&path)))?;
            // `V` need not be `'static`, so its name is all there is to compare.
            let own_type = (setting.codec.identity)().type_name;
            let is_own_type =
                path.is_empty() && type_name::<V>().trim_start_matches('&') == own_type;
            let input = if is_own_type { Input::CompleteTree(tree) } else { Input::Tree(tree) };
            Ok(Sealed(Write { id, path, action: verb.0(input) }))
        }
    }

    impl<V: Serialize> Target<V> for &String {
        fn write(self, config: &Config, value: V, verb: Verb) -> Result<Sealed, Error> {
            self.as_str().write(config, value, verb)
        }
    }

    impl<V: Send + Sync + 'static> Target<V> for &Live<V> {
        fn write(self, config: &Config, value: V, verb: Verb) -> Result<Sealed, Error> {
            if !std::sync::Arc::ptr_eq(&self.setting.config.inner, &config.inner) {
                return Err(Error::UnknownModule("the handle belongs to another `Config`".into()));
            }
            let action = verb.0(Input::Typed(erase(value)));
            Ok(Sealed(Write { id: self.setting.id, path: Vec::new(), action }))
        }
    }
}
