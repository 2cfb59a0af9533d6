//! The view module.

mod settings;

pub use settings::*;
