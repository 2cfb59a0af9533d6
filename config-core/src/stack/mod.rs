//! The layers, and the values that follow from them. Everything here is a pure function of the
//! layers: it takes no lock, does no I/O, and knows of no handle.

pub(crate) mod finding;
mod layer;
mod layers;
mod patch;
mod patches;
pub(crate) mod policy;
pub(crate) mod presets;
pub(crate) mod read;
pub(crate) mod record;
mod resolve;
mod source;
mod tags;
pub(crate) mod versions;
pub(crate) mod written;

pub(crate) use layer::{Content, Layer, StoredChoice};
pub(crate) use layers::{Loaded, NewModules, Stack};
pub(crate) use patch::{Patch, PatchContent};
pub(crate) use patches::Patches;
pub(crate) use policy::{LayerId, LayerKind, Mode, View};
#[cfg(feature = "publish")]
pub(crate) use read::condition::excludes_version;
pub(crate) use read::{LayerReader, not_a_table};
pub use resolve::explain::{Contribution, Explanation, Standing};
pub(crate) use resolve::fold::{Folded, Resolved, fold};
pub(crate) use resolve::{ModuleStack, Selection};
pub(crate) use source::Origin;
pub(crate) use source::Source;
pub(crate) use tags::{Facts, Tags};
