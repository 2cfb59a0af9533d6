//! What the two binaries share. `docs/performance.md` has the method and the results.

pub mod files;
pub mod race;
pub mod workload;

/// The workload's structs.
pub mod declared {
    include!(concat!(env!("OUT_DIR"), "/declared.rs"));
}
