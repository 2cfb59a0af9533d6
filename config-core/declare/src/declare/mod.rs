//! The `Settings` trait, the tables that the derive emits, and the checks on one setting's value.

mod accept;
pub mod built;
mod checked;
pub mod codec;
mod described;
pub mod erased;
pub mod modules;
pub mod setting;
pub mod settings;
pub mod table;
pub mod validate;
