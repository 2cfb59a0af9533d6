//! Declarations: the `Settings` trait, the tables that the derive emits, and the registry of keys
//! built from them. Nothing here knows of files or of a running game.

#[doc(hidden)]
pub(crate) mod bounds;
#[doc(hidden)]
pub(crate) mod codec;
#[doc(hidden)]
mod erased;
mod exact;
mod fit;
pub(crate) mod flaw;
mod modules;
mod names;
pub(crate) mod registry;
mod setting;
mod settings;
pub(crate) mod shape;
pub(crate) mod shape_reader;
pub(crate) mod suggest;
#[doc(hidden)]
pub(crate) mod table;
mod variable_names;

#[cfg(feature = "userdata")]
pub(crate) use exact::Exact;
pub(crate) use exact::to_json;
pub(crate) use fit::Fit;
pub use modules::Modules;
pub(crate) use modules::Mount;
pub(crate) use setting::Checked;
pub use setting::{SettingInfo, Tier, ValueKind};
pub use settings::Settings;

/// What every output of ours shows in place of a secret.
pub(crate) const REDACTED: &str = "<secret>";

/// How deeply tables and lists may nest, in a file or in a dotted key.
pub(crate) const MAX_DEPTH: usize = 64;

/// The JSON that we read: comments and trailing commas are allowed, and nothing looser.
pub(crate) const JSON_DIALECT: jsonc_parser::ParseOptions = jsonc_parser::ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
