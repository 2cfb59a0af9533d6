//! The panel, as a user and a screen reader meet it.

mod console;
mod large_game;
mod panel;
#[path = "../../examples/large_game/settings.rs"]
mod settings;
mod user;
