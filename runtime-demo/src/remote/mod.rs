//! Assets from a server, over the bundled ones. config-core fetches them; this is the game's side.

mod cache;
mod command;
mod service;

pub use cache::{OverBundle, cache_in, check};
pub use command::Command;
pub use service::Service;

pub(crate) use cache::cache_of;
