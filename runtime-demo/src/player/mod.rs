//! The player: how the character moves, and what it has achieved.

mod progress;
mod runner;
mod settings;

pub use progress::Progress;
pub use runner::{Controls, Rules, Runner};
pub use settings::*;
