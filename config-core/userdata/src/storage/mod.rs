//! Where a store's bytes are kept.

mod conformance;
mod contract;
mod memory;

pub use conformance::{Conformance, Nonconformance};
pub(crate) use contract::when_ready;
pub use contract::{Commit, Storage};
pub use memory::MemoryStorage;
