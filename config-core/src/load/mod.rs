//! Layers and diagnostics: reads each source once into patches, and resolves a setting's patches
//! into its value. Nothing here knows of handles, locks or a running game.

pub(crate) mod document;
pub(crate) mod json;
pub(crate) mod layer;
mod origin;
pub(crate) mod patch;
mod plain_json;
mod problem;
mod reader;
pub(crate) mod report;
pub(crate) mod resolve;
pub(crate) mod text;
pub(crate) mod toml;
mod tree;
mod variables;

pub use origin::Origin;
pub(crate) use origin::{Level, Rank, Source};
pub use problem::{Problem, Problems, Severity};
