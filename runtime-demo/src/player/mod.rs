//! The player module.

mod settings;

pub use settings::*;
