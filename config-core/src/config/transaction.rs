use std::fmt;

use serde::Serialize;

use super::write::{Action, Input, Write};
use super::{Config, Live};
use crate::Error;
use crate::declare::codec::erase;
use crate::declare::flaw::Flaw;
use crate::declare::registry::Address;
use crate::declare::to_json;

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
        self.push(key, Action::Reset)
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
        self.shared.write(transaction.writes)
    }
}

#[cfg(any(feature = "console", feature = "editor"))]
impl Config {
    /// Clears the temporary values of several settings together.
    pub(crate) fn withdraw<'k>(
        &self,
        keys: impl IntoIterator<Item = &'k str>,
    ) -> Result<(), Error> {
        self.transaction(|writes| {
            keys.into_iter().try_for_each(|key| writes.push(key, Action::Withdraw))
        })
    }

    /// Gives a setting the value that a save is to write: a temporary one, even if it is readonly.
    #[cfg(feature = "editor")]
    pub(crate) fn propose(&self, key: &str, value: serde_json::Value) -> Result<(), Error> {
        self.transaction(|writes| writes.push(key, Action::Propose(value)))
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
            let json = to_json(&value).map_err(|error| {
                Error::flawed(&config.info(id), Flaw::unreadable(error).under(&path))
            })?;
            Ok(Sealed(Write { id, path, action: verb.0(Input::Json(json)) }))
        }
    }

    impl<V: Serialize> Target<V> for &String {
        fn write(self, config: &Config, value: V, verb: Verb) -> Result<Sealed, Error> {
            self.as_str().write(config, value, verb)
        }
    }

    impl<V: Send + Sync + 'static> Target<V> for &Live<V> {
        fn write(self, config: &Config, value: V, verb: Verb) -> Result<Sealed, Error> {
            if !std::sync::Arc::ptr_eq(&self.slot.shared, &config.shared) {
                return Err(Error::UnknownModule("the handle belongs to another `Config`".into()));
            }
            let action = verb.0(Input::Typed(erase(value)));
            Ok(Sealed(Write { id: self.slot.id, path: Vec::new(), action }))
        }
    }
}
