//! Values without their Rust types: the tree, its way to and from serde, the shape of a type, and
//! how two values merge or differ. Nothing here knows of settings, files or layers.

pub mod bounds;
pub mod check;
mod decode;
pub mod diff;
mod encode;
mod error;
mod json;
mod kind;
pub mod least;
pub mod merge;
mod number;
mod order;
mod ordered_map;
pub mod path;
mod serde_error;
pub mod shape;
#[cfg(feature = "schemars")]
pub mod shape_reader;
pub mod suggest;
pub mod tracer;
mod tree;

pub use encode::Encoder;
pub use encode::{encode, encode_exactly, is_named};
pub use error::{ValueError, shorten};
pub use kind::{ProblemKind, ValueKind};
pub use number::Number;
pub use order::Order;
pub use ordered_map::{OrderedMap, new_text};
pub use path::Path;
pub use serde_error::SerdeError;
pub use serde_error::SerdeReason;
pub use tree::Value;
pub use tree::{Item, List, Member, Span, Table, Text, index_name};

/// How deeply tables and lists may nest, in a file or in a dotted key.
pub const MAX_DEPTH: usize = 64;
