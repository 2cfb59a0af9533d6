//! Assets from a server, over the bundled ones. config-core fetches them; this is the game's side.

mod cache;
#[cfg(not(target_family = "wasm"))]
mod command;
mod service;
mod worker;

pub use cache::*;
#[cfg(not(target_family = "wasm"))]
pub use command::Command;
#[cfg(not(target_family = "wasm"))]
pub(crate) use command::cache_of;
pub use service::Service;
