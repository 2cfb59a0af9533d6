//! The animation module.

mod settings;

pub use settings::*;
