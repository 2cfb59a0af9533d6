//! Values without their Rust types: the tree, its way to and from serde, the shape of a type, and
//! how two values merge or differ. Nothing here knows of settings, files or layers.

#[doc(hidden)]
pub(crate) mod bounds;
pub(crate) mod check;
mod decode;
pub(crate) mod diff;
#[doc(hidden)]
mod encode;
mod error;
mod json;
mod kind;
pub(crate) mod merge;
mod number;
mod ordered_map;
pub(crate) mod path;
mod serde_error;
pub(crate) mod shape;
pub(crate) mod shape_reader;
pub(crate) mod suggest;
mod tree;

pub use encode::Encoder;
pub(crate) use encode::{encode, encode_exactly};
pub(crate) use error::{ValueError, shorten};
pub use kind::{ProblemKind, ValueKind};
pub use number::Number;
pub(crate) use ordered_map::{OrderedMap, new_text};
pub(crate) use path::Path;
pub use serde_error::SerdeError;
pub(crate) use serde_error::SerdeReason;
pub use tree::Value;
pub(crate) use tree::{Item, List, Member, Span, Table, Text, index_name};

/// How deeply tables and lists may nest, in a file or in a dotted key.
pub(crate) const MAX_DEPTH: usize = 64;
