//! What a write can name: a dotted key, or a handle.

use std::borrow::Cow;
use std::sync::Arc;

use serde::Serialize;

use crate::Error;
use crate::config::state::Config;
use crate::declare::SettingId;
use crate::declare::erased::erase;
use crate::handles::{Freezable, Live, ReadOnly, SettingRef};
use crate::registry::Address;
use crate::stack::written::Input;
use crate::value::{Path, ValueError, encode_exactly};

/// What a [`Transaction`](crate::Transaction) or an [`Edit`](crate::Edit) can write a `V` to: a dotted key, or a handle.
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

/// What a [`Transaction`](crate::Transaction) or an [`Edit`](crate::Edit) can reset: a dotted key, or a handle.
pub trait ResetTarget: sealed::ResetTarget {}

pub(in crate::config) fn key_of(
    target: &(impl ResetTarget + ?Sized),
    config: &Config,
) -> Result<String, Error> {
    target.key(config)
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
        Ok(Sealed(id_in(setting, config)?, Path::new(), Input::Typed(erase(value))))
    }

    fn id_in(setting: &SettingRef, config: &Config) -> Result<SettingId, Error> {
        if setting.backend.identity() != config.identity() {
            return Err(Error::UnknownModule("the handle belongs to another `Config`".into()));
        }
        Ok(setting.id)
    }

    pub trait ResetTarget {
        fn key(&self, config: &Config) -> Result<String, Error>;
    }

    macro_rules! reset_targets {
        (keys: $($key:ty),*; handles: $([$($parameter:tt)*] $handle:ty),*) => {
            $(impl super::ResetTarget for $key {}
            impl ResetTarget for $key {
                fn key(&self, _: &Config) -> Result<String, Error> {
                    Ok(self.to_string())
                }
            })*
            $(impl<$($parameter)*> super::ResetTarget for $handle {}
            impl<$($parameter)*> ResetTarget for $handle {
                fn key(&self, config: &Config) -> Result<String, Error> {
                    Ok(config.published().setting(id_in(&self.setting, config)?).key().into())
                }
            })*
        };
    }

    reset_targets! {
        keys: str, &str, String, &String, Box<str>, Arc<str>, Cow<'_, str>;
        handles: [V] Live<V>, [V] ReadOnly<V>, [V, S, const FIELD: usize] Freezable<V, S, FIELD>
    }
}
