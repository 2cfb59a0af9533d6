//! The text of settings files. Each format has one parser, which gives one tree with spans; reading,
//! messages and editing all work from that [`Document`].
//!
//! To add a format, write a module that fills in a `Syntax`, and name it in `formats.rs`.
//!
//! This crate is a part of config-core, and is outside its compatibility promise.
#![allow(missing_docs, reason = "only config-core calls it")]
#![warn(clippy::print_stdout, clippy::print_stderr)]

mod document;
mod edit;
mod file;
mod formats;
mod invisible;
mod json;
mod members;
mod position;
mod rearrange;
#[cfg(feature = "ron")]
mod ron;
mod syntax;
mod toml;
#[cfg_attr(not(all(feature = "ron", feature = "yaml")), allow(dead_code))]
mod types;
#[cfg(feature = "yaml")]
mod yaml;

use config_core_declare::{declare, value};
use config_core_platform as platform;
pub use document::Document;
pub use file::{MAX_BYTES, Unreadable, read_file};
pub use file::{decode, decode_utf8};
pub use formats::Format;
pub use invisible::invisible_in;
pub use json::parse_json;
pub use json::parse_json_value;
pub use syntax::{SyntaxError, SyntaxErrorKind};
