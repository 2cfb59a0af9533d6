//! YAML 1.2, for reading only.

mod read;
mod scalars;
mod slips;

use super::syntax::{Syntax, Writing};
pub(crate) use slips::swallowed_bracket;

pub(crate) const SYNTAX: Syntax = Syntax {
    extensions: &["yaml", "yml"],
    has_null: true,
    parse: read::file,
    with_types: Some(scalars::with_types),
};

pub(crate) const WRITING: Writing = Writing {
    // JSON is YAML too.
    value_text: |value, _| value.to_string(),
    key_text: |name| {
        let is_plain = name.starts_with(char::is_alphabetic)
            && name.chars().all(|it| it.is_alphanumeric() || it == '_');
        if is_plain { name.into() } else { serde_json::Value::from(name).to_string() }
    },
    edit: None,
};
