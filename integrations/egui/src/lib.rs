//! A settings panel for egui, drawn from config-core's declarations.
//!
//! ```no_run
#![doc = include_str!("../examples/panel.rs")]
//! ```

#[cfg(feature = "console")]
mod console;
mod controls;
mod countdown;
mod index;
mod line;
mod list;
mod number;
mod panel;
mod rebinding;
mod words;

#[cfg(feature = "console")]
pub use console::ConsolePanel;
pub use panel::{Decision, SettingsPanel};
