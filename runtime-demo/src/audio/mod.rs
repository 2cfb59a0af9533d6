//! The audio module.

mod settings;

pub use settings::*;
