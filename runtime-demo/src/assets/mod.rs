//! The assets module.

mod settings;

pub use settings::*;
