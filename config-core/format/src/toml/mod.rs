//! TOML, with a spelling of our own for null: `{ "$null" = true }`.

mod edit;
mod edit_inline;
mod layout;
mod plain_line;
mod print;
mod read;
mod tables;

use super::syntax::{Syntax, Writing};
pub(crate) use layout::is_headerless;

pub(crate) const SYNTAX: Syntax =
    Syntax { extensions: &["toml"], has_null: false, parse: read::parse_file, with_types: None };

pub(crate) const WRITING: Writing = Writing {
    value_text: |value, _| print::value_text(value),
    key_text: print::key_text,
    edit: Some(|text, old, new, _| edit::edit(text, old, new)),
};
