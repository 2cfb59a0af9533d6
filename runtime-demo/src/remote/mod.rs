//! Assets from a server, over the bundled ones.

mod blob;
mod cache;
mod client;
mod command;
mod folder;
mod manifest;
mod publish;
mod server;
mod service;

pub use cache::Cache;
pub use client::{Client, Progress, Summary};
pub use command::Command;
pub use publish::publish;
pub use service::Service;
