//! RON.
//!
//! Its text says less than the tree needs: `Size(3)` is a struct or a variant, and `None` an `Option` or a variant of
//! that name. And it says more than the tree holds, such as which lists are tuples. So the text is parsed to nodes,
//! which are read with the declared types, and new text is modelled on what the ron crate writes for the whole value.

mod edit;
mod nodes;
mod print;
mod ranges;
mod read;
mod scan;

use super::syntax::{Syntax, Writing};
pub(crate) use scan::is_unusual_space;

pub(crate) const SYNTAX: Syntax = Syntax {
    extensions: &["ron"],
    has_null: true,
    parse: |text| read::file(text, super::types::Expected::anything()),
    with_types: Some(read::with_types),
};

pub(crate) const WRITING: Writing =
    Writing { value_text: print::one_line, key_text: print::field_name, edit: Some(edit::edit) };
