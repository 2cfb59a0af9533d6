//! The layers, and the values that follow from them. Everything here is a pure function of the
//! layers: it takes no lock, does no I/O, and knows of no handle.

mod clash;
mod condition;
mod conflict;
mod explain;
mod file_parts;
mod file_versions;
pub(crate) mod finding;
mod fold;
mod layer;
mod layers;
mod patch;
mod patches;
pub(crate) mod policy;
pub(crate) mod presets;
pub(crate) mod provided;
mod reader;
pub(crate) mod record;
mod resolve;
mod source;
mod tags;
pub(crate) mod text;
mod variables;
pub(crate) mod versions;
pub(crate) mod written;

#[cfg(feature = "publish")]
pub(crate) use condition::excludes_version;
pub use explain::{Contribution, Explanation, Standing};
pub(crate) use fold::{Folded, Resolved, fold};
pub(crate) use layer::{Content, Layer, StoredChoice};
pub(crate) use layers::{Loaded, NewModules, Stack};
pub(crate) use patch::{Patch, PatchContent};
pub(crate) use patches::Patches;
pub(crate) use policy::{LayerId, LayerKind, Mode, View};
pub(crate) use reader::{Reader, not_a_table};
pub(crate) use resolve::{ModuleStack, Selection};
pub(crate) use source::Origin;
pub(crate) use source::Source;
pub(crate) use tags::{Facts, Tags};
