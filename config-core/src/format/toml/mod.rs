//! TOML, with a spelling of our own for null: `{ "$null" = true }`.

mod edit;
mod edit_inline;
mod layout;
mod print;
mod read;
mod tables;

use super::syntax::Syntax;

pub(super) const SYNTAX: Syntax = Syntax {
    extensions: &["toml"],
    has_null: false,
    parse: read::parse_file,
    value_text: print::value_text,
    key_text: print::key_text,
    edit: edit::edit,
};
