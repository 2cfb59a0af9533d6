//! Tuning and assets from any static host, signed.
//!
//! A `Publisher` writes a folder as a static tree. In the game, a [`Client`] brings that into a [`Cache`],
//! which the game reads, also offline. The asset [`TUNING`] is a settings file for the `remote` settings.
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
#[cfg(feature = "remote-http")]
mod http_client;
mod manifest;
#[cfg(feature = "publish")]
mod publish;
mod set;
mod signature;
mod starts;
#[cfg(feature = "studio")]
mod studio;
mod transport;
mod tuning;

pub use cache::{Cache, Summary};
pub use check::{Candidate, Objection};
pub use client::{Client, Progress};
pub use downloads::Downloads;
pub use error::Error;
pub use manifest::TUNING;
#[cfg(feature = "publish")]
pub use publish::{HistoryEntry, Published, Publisher, SecretKey, history};
pub use signature::Trust;
#[cfg(feature = "studio")]
pub use studio::{Studio, StudioServer};
pub use transport::{Request, Response, Transport};
