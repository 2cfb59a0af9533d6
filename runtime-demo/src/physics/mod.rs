//! The physics module.

mod settings;

pub use settings::*;
