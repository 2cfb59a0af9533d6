//! JSON with comments and trailing commas, and nothing looser.

mod edit;
mod print;
mod read;
mod scan;

pub use read::parse_json;
pub use read::parse_json_value;

use super::syntax::{Syntax, Writing};

pub(crate) const SYNTAX: Syntax = Syntax {
    extensions: &["json", "jsonc", "json5"],
    has_null: true,
    parse: read::parse_file,
    with_types: None,
};

pub(crate) const WRITING: Writing = Writing {
    value_text: |value, _| print::compact(value),
    key_text: print::quoted,
    edit: Some(|text, old, new, _| edit::edit(text, old, new)),
};
