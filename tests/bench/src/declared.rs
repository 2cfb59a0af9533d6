//! The workload's structs, which `build.rs` writes, and a way to loop over config-core's.

use std::fmt::Debug;

use config_core::{Builder, Config, Error, Settings};

use crate::workload::FIELDS;

/// A struct's fields, in order. `Debug` prints each as the workload's literal.
pub trait Values {
    fn values(&self) -> [&dyn Debug; FIELDS];
}

/// One of config-core's structs, without its type.
pub struct Module {
    pub add: fn(Builder) -> Builder,
    pub build: fn(&Config) -> Result<&dyn Values, Error>,
}

impl Module {
    const fn of<T: Settings + Values>() -> Self {
        Self {
            add: Builder::module::<T>,
            build: |config| Ok(config.build_settings().module::<T>()?),
        }
    }
}

include!(concat!(env!("OUT_DIR"), "/declared.rs"));
