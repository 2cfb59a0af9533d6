//! A settings panel for egui, drawn from config-core's declarations.
//!
//! ```no_run
#![doc = include_str!("../examples/panel.rs")]
//! ```

mod controls;
mod index;
mod list;
mod panel;
mod words;

pub use panel::{Decision, SettingsPanel};
