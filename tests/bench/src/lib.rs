//! What the two binaries share. `docs/performance.md` has the method and the results.

pub mod cost;
pub mod declared;
pub mod files;
pub mod peers;
pub mod race;
pub mod saves;
pub mod workload;
