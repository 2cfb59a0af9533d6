//! The input module.

mod settings;

pub use settings::*;
