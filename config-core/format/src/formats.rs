//! The list of formats.

use std::path::Path;

use super::syntax::{Syntax, SyntaxError, SyntaxErrorKind, Writing};
use super::types::Expected;
use super::{invisible, json, toml};
use crate::declare::SettingInfo;
use crate::value::Value;

/// The syntax of a settings file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// JSON, with comments and trailing commas.
    Json,
    /// TOML.
    Toml,
    /// RON.
    #[cfg(feature = "ron")]
    Ron,
    /// YAML 1.2. Such a file is read, and never saved to.
    #[cfg(feature = "yaml")]
    Yaml,
}

impl Format {
    const ALL: &[Self] = &[
        Self::Json,
        Self::Toml,
        #[cfg(feature = "ron")]
        Self::Ron,
        #[cfg(feature = "yaml")]
        Self::Yaml,
    ];

    pub(crate) fn syntax(self) -> &'static Syntax {
        match self {
            Self::Json => &json::SYNTAX,
            Self::Toml => &toml::SYNTAX,
            #[cfg(feature = "ron")]
            Self::Ron => &super::ron::SYNTAX,
            #[cfg(feature = "yaml")]
            Self::Yaml => &super::yaml::SYNTAX,
        }
    }

    pub(crate) fn writing(self) -> &'static Writing {
        match self {
            Self::Json => &json::WRITING,
            Self::Toml => &toml::WRITING,
            #[cfg(feature = "ron")]
            Self::Ron => &super::ron::WRITING,
            #[cfg(feature = "yaml")]
            Self::Yaml => &super::yaml::WRITING,
        }
    }

    /// The format that a file's extension names, in any case.
    #[doc(hidden)]
    pub fn of(path: &Path) -> Result<Self, String> {
        let extension = path.extension().unwrap_or_default();
        for format in Self::ALL {
            let known = format.syntax().extensions;
            if known.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
                return Ok(*format);
            }
        }
        Err(Self::extension_advice())
    }

    /// The error at which the parser stopped in the file `name`, with its likely cause.
    pub(crate) fn explain(self, name: &str, text: &str, error: SyntaxError) -> SyntaxError {
        let SyntaxErrorKind::Malformed(message) = &error.kind else { return error };
        if let Some(cause) = invisible::cause_of_error(self, text, error.span.start) {
            return cause;
        }
        #[cfg(feature = "yaml")]
        if self == Self::Yaml
            && let Some(cause) = super::yaml::swallowed_bracket(text, error.span.start)
        {
            return cause;
        }
        if Path::new(name).extension().is_some_and(|it| it.eq_ignore_ascii_case("json5")) {
            let limit = "of what JSON5 adds to JSON, only comments and trailing commas are read";
            return SyntaxError::malformed(error.span, format!("{message}; {limit}"));
        }
        error
    }

    /// Whether the format has a null of its own. TOML has only our spelling, `{ "$null" = true }`.
    #[doc(hidden)]
    pub fn has_null(self) -> bool {
        self.syntax().has_null
    }

    /// Fails, with a way out, if files of this format are only read.
    #[doc(hidden)]
    pub fn check_saving(self) -> Result<(), String> {
        let advice = "a YAML file is only read, since a save could not keep its anchors and layout: \
                      save to a `.json` or `.toml` file, and load that after this one";
        self.writing().edit.map(drop).ok_or_else(|| advice.into())
    }

    /// A value of `setting`, on one line.
    #[doc(hidden)]
    pub fn value_text(self, setting: &SettingInfo, value: &Value) -> String {
        (self.writing().value_text)(value, Expected::Setting(setting))
    }

    /// One part of a key, in quotes if the format needs them.
    #[doc(hidden)]
    pub fn key_text(self, name: &str) -> String {
        (self.writing().key_text)(name)
    }

    /// What to tell someone whose file has an extension that no format claims.
    pub(crate) fn extension_advice() -> String {
        let extensions = Self::ALL.iter().flat_map(|format| format.syntax().extensions);
        let mut names: Vec<String> = extensions.map(|name| format!("`.{name}`")).collect();
        let last = names.pop().unwrap_or_default();
        let features = if Self::ALL.len() < 4 {
            "; RON and YAML each need config-core's Cargo feature of that name"
        } else {
            ""
        };
        format!("the name must end in {} or {last}{features}", names.join(", "))
    }
}
