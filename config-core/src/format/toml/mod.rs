//! TOML, with a spelling of our own for null: `{ "$null" = true }`.

#[cfg(any(feature = "console", feature = "editor"))]
mod edit;
#[cfg(any(feature = "console", feature = "editor"))]
mod edit_inline;
#[cfg(any(feature = "console", feature = "editor"))]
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
    #[cfg(any(feature = "console", feature = "editor"))]
    edit: edit::edit,
};
