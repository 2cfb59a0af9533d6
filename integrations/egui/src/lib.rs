//! A settings panel for egui, drawn from config-core's declarations.
//!
//! ```no_run
#![doc = include_str!("../examples/panel.rs")]
//! ```

mod controls;
mod countdown;
mod index;
mod line;
mod list;
mod number;
mod panel;
mod rebinding;
mod words;

pub use panel::{Decision, SettingsPanel};
