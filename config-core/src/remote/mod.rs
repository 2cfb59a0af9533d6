//! Tuning and assets from any static host, signed.
//!
//! A `Publisher` writes a folder as a static tree. In the game, a [`Client`] brings that into a [`Cache`],
//! which the game reads, also offline. The asset [`TUNING`] is a settings file for the `remote` settings.
//!
//! In a web page, with the feature `web`, the calls that would wait are `async`: `Cache::new_async`, `Cache::activate_async`,
//! `Client::sync_async` and `Client::stage_async`. `Client::new` goes through `fetch` there.
//!
//! This program takes its server from the command line. `Publisher` has an example with both sides.
//!
//! ```no_run
#![cfg_attr(feature = "remote-http", doc = include_str!("../../examples/remote.rs"))]
//! ```

mod backoff;
mod blob;
mod cache;
mod check;
mod client;
mod downloads;
mod error;
mod manifest;
mod messages;
#[cfg(feature = "publish")]
mod publish;
mod set;
mod signature;
mod starts;
#[cfg(feature = "studio")]
mod studio;
mod tuning;

// Where a cache lives, and how a sync waits.
#[cfg_attr(all(target_family = "wasm", target_os = "unknown"), path = "page/mod.rs")]
#[cfg_attr(not(all(target_family = "wasm", target_os = "unknown")), path = "native/mod.rs")]
mod system;

pub use cache::{Cache, Summary};
pub use check::{Candidate, Objection};
pub use client::{Client, Progress};
pub use downloads::Downloads;
pub use error::Error;
pub use manifest::TUNING;
#[cfg(all(feature = "cli", feature = "studio"))]
pub(crate) use publish::history_warnings;
#[cfg(feature = "publish")]
pub use publish::{HistoryEntry, Published, Publisher, SecretKey, history};
pub use signature::Trust;
#[cfg(feature = "studio")]
pub use studio::{Studio, StudioServer};
#[cfg(not(all(target_family = "wasm", target_os = "unknown")))]
pub use {messages::Request, messages::Response, system::Transport};
