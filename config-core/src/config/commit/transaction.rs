use std::fmt;

use serde::Serialize;

use super::write::{Action, Write};
use crate::Error;
use crate::config::state::Config;
use crate::declare::erased::erase;
use crate::declare::{SettingId, Tier};
use crate::handles::{Freezable, Live, ReadOnly, SettingRef};
use crate::registry::{Address, Entry, is_within};
use crate::stack::LayerId;
use crate::stack::written::Input;
use crate::value::{Path, ValueError, encode_exactly};

/// Writes that are validated and published together, by [`Config::transaction`].
pub struct Transaction<'a> {
    config: &'a Config,
    writes: Vec<Write>,
}

/// What a [`Transaction`] or an [`Edit`](crate::Edit) can write a `V` to: a dotted key, or a handle.
pub trait Target<V>: sealed::Target<V> {}

impl<V: Serialize> Target<V> for &str {}
impl<V: Serialize> Target<V> for &String {}
impl<V: Send + Sync + 'static> Target<V> for &Live<V> {}
impl<V: Send + Sync + 'static> Target<V> for &ReadOnly<V> {}
impl<V: Send + Sync + 'static, S, const FIELD: usize> Target<V> for &Freezable<V, S, FIELD> {}

/// The setting that `target` names, the part of it, and the value to write there.
pub(in crate::config) fn input_for<V>(
    target: impl Target<V>,
    config: &Config,
    value: V,
) -> Result<(SettingId, Path, Input), Error> {
    let sealed::Sealed(id, path, input) = target.input(config, value)?;
    Ok((id, path, input))
}

impl Transaction<'_> {
    /// As [`Live::set`] or [`Config::set`].
    pub fn set<V>(&mut self, target: impl Target<V>, value: V) -> Result<(), Error> {
        self.give(target, value, Action::Set)
    }

    /// As [`Live::set_temporary`] or [`Config::set_temporary`].
    pub fn set_temporary<V>(&mut self, target: impl Target<V>, value: V) -> Result<(), Error> {
        self.give(target, value, |input| Action::Show(LayerId::TEMPORARY, input))
    }

    /// As [`Config::set_on_restart`].
    pub fn set_on_restart(&mut self, key: &str, value: impl Serialize) -> Result<(), Error> {
        self.give(key, value, Action::SetOnRestart)
    }

    /// As [`Config::reset`].
    pub fn reset(&mut self, key: &str) -> Result<(), Error> {
        self.writes.extend(self.config.resets(key)?);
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

mod sealed {
    use super::*;

    pub struct Sealed(
        pub(in crate::config) SettingId,
        pub(in crate::config) Path,
        pub(in crate::config) Input,
    );

    pub trait Target<V> {
        fn input(self, config: &Config, value: V) -> Result<Sealed, Error>;
    }

    impl<V: Serialize> Target<V> for &str {
        fn input(self, config: &Config, value: V) -> Result<Sealed, Error> {
            let Address { id, path, .. } = config.address(self)?;
            let setting = config.published().setting(id);
            let tree = encode_exactly(&value)
                .map_err(|error| Error::invalid(setting, ValueError::from(error).under(&path)))?;
            Ok(Sealed(id, path, Input::Tree(tree)))
        }
    }

    impl<V: Serialize> Target<V> for &String {
        fn input(self, config: &Config, value: V) -> Result<Sealed, Error> {
            self.as_str().input(config, value)
        }
    }

    impl<V: Send + Sync + 'static> Target<V> for &Live<V> {
        fn input(self, config: &Config, value: V) -> Result<Sealed, Error> {
            by_handle(&self.setting, config, value)
        }
    }

    impl<V: Send + Sync + 'static> Target<V> for &ReadOnly<V> {
        fn input(self, config: &Config, value: V) -> Result<Sealed, Error> {
            by_handle(&self.setting, config, value)
        }
    }

    impl<V: Send + Sync + 'static, S, const FIELD: usize> Target<V> for &Freezable<V, S, FIELD> {
        fn input(self, config: &Config, value: V) -> Result<Sealed, Error> {
            by_handle(&self.setting, config, value)
        }
    }

    fn by_handle<V: Send + Sync + 'static>(
        setting: &SettingRef,
        config: &Config,
        value: V,
    ) -> Result<Sealed, Error> {
        if setting.backend.identity() != config.identity() {
            return Err(Error::UnknownModule("the handle belongs to another `Config`".into()));
        }
        Ok(Sealed(setting.id, Path::new(), Input::Typed(erase(value))))
    }
}
