//! The errors of config-core's `UserData`. They are here since a handle's `set` can give them.

pub mod error;
pub mod recovery;

pub use error::Error;
