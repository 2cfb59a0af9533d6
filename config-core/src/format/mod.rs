//! The text of settings files. Each format has one parser, which gives one tree with spans; reading,
//! messages and editing all work from that [`Document`].
//!
//! To add a format, write a module that fills in a `Syntax`, and name it in `formats.rs`.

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

pub(crate) use document::Document;
pub(crate) use file::{MAX_BYTES, Unreadable, read_file};
pub(crate) use file::{decode, decode_utf8};
pub use formats::Format;
pub(crate) use invisible::invisible_in;
#[cfg(feature = "userdata")]
pub(crate) use json::parse_json;
pub(crate) use json::parse_json_value;
pub(crate) use syntax::{SyntaxError, SyntaxErrorKind};
