//! Cloud saves: a slot or the whole store as one file, and what to do when another machine's comes.

mod exchange;
mod lineage;
mod save;

pub use exchange::{CloudConflict, CloudImport};
pub(crate) use lineage::{follow_rename, keeping_lineages};
