//! The list of formats.

use std::path::Path;

use super::syntax::Syntax;
use super::{json, toml};
use crate::value::Value;

/// The syntax of a settings file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// JSON, with comments and trailing commas.
    Json,
    /// TOML.
    Toml,
}

impl Format {
    const ALL: &[Self] = &[Self::Json, Self::Toml];

    pub(super) fn syntax(self) -> &'static Syntax {
        match self {
            Self::Json => &json::SYNTAX,
            Self::Toml => &toml::SYNTAX,
        }
    }

    /// The format that a file's extension names, in any case.
    pub(crate) fn of(path: &Path) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default();
        for format in Self::ALL {
            let known = format.syntax().extensions;
            if known.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
                return Ok(*format);
            }
        }
        Err(Self::extension_advice())
    }

    /// Whether the format has a null of its own. TOML has only our spelling, `{ "$null" = true }`.
    pub(crate) fn has_null(self) -> bool {
        self.syntax().has_null
    }

    /// A value on one line.
    pub(crate) fn value_text(self, value: &Value) -> String {
        (self.syntax().value_text)(value)
    }

    /// One part of a key, in quotes if the format needs them.
    pub(crate) fn key_text(self, name: &str) -> String {
        (self.syntax().key_text)(name)
    }

    /// What to tell someone whose file has an extension that no format claims.
    pub(super) fn extension_advice() -> String {
        let extensions = Self::ALL.iter().flat_map(|format| format.syntax().extensions);
        let mut names: Vec<String> = extensions.map(|name| format!("`.{name}`")).collect();
        let last = names.pop().unwrap_or_default();
        format!("the name must end in {} or {last}", names.join(", "))
    }
}
