//! The layers, and the values that follow from them. Everything here is a pure function of the
//! layers: it takes no lock, does no I/O, and knows of no handle.
//!
//! This crate is a part of config-core, and is outside its compatibility promise.
#![allow(missing_docs, reason = "only config-core calls it")]
#![warn(clippy::print_stdout, clippy::print_stderr)]

pub mod finding;
mod layer;
mod layers;
mod patch;
mod patches;
pub mod policy;
pub mod presets;
pub mod read;
pub mod record;
pub mod registry;
mod resolve;
pub mod salvage;
mod source;
mod tags;
pub mod versions;
pub mod written;

use config_core_declare::{Migration, declare, problem, value};
use config_core_format as format;
pub use layer::{Content, Layer, StoredChoice};
pub use layers::{Loaded, NewModules, Stack};
pub use patch::{Patch, PatchContent};
pub use patches::Patches;
pub use policy::{LayerId, LayerKind, Mode, View};
pub use read::condition::excludes_version;
pub use read::{LayerReader, not_a_table};
pub use resolve::explain::{Contribution, Explanation, Standing};
pub use resolve::fold::{Folded, Resolved, fold};
pub use resolve::{ModuleStack, Selection};
pub use source::{Origin, PresetRole, Source, SourceText};
pub use tags::{Facts, Tags};
