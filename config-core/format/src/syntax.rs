//! What a format provides, and what its parser can find wrong.

use std::fmt;
use std::ops::Range;

use super::types::Expected;
use crate::value::{MAX_DEPTH, Span, Table, Value, shorten};

/// How one format is read.
pub(crate) struct Syntax {
    /// Without the dot.
    pub extensions: &'static [&'static str],
    pub has_null: bool,
    pub parse: fn(text: &str) -> Result<Parsed<Table>, SyntaxError>,
    /// For a format in which the types decide what some values are. `parse` has only guessed those.
    pub with_types: Option<WithTypes>,
}

/// How it is written. This is a table of its own, so that a game which saves no file links no editor.
pub(crate) struct Writing {
    pub value_text: fn(value: &Value, Expected) -> String,
    pub key_text: fn(name: &str) -> String,
    /// Changes `text`, which parses to `old`, so that it says `new`. The caller checks the result.
    /// `None` if the format is only read.
    pub edit: Option<Edit>,
}

pub(crate) type Edit = fn(text: &str, old: &Table, new: &Table, Expected) -> String;
/// Adds the mistakes that only the types show to `errors`, and leaves those values out.
type WithTypes = fn(text: &str, guessed: &Table, Expected, errors: &mut Vec<SyntaxError>) -> Table;

/// What a parser read from text that it could follow to the end.
pub struct Parsed<T> {
    pub root: T,
    /// Mistakes that cost only a part of `root`, such as a repeated key in JSON.
    pub errors: Vec<SyntaxError>,
    /// Whether the declared types may read some of it otherwise.
    pub has_guesses: bool,
}

impl<T> Parsed<T> {
    pub(crate) fn certain(root: T, errors: Vec<SyntaxError>) -> Self {
        Self { root, errors, has_guesses: false }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Range<usize>,
    pub kind: SyntaxErrorKind,
    /// False if it costs one value, as a value of the wrong type does.
    pub breaks_file: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SyntaxErrorKind {
    /// The whole message. It never quotes the text, which may hold a secret.
    Malformed(String),
    TooDeep,
    RepeatedKey {
        key: String,
        /// The offset where the key first appears.
        first: usize,
    },
}

impl SyntaxError {
    pub(crate) fn malformed(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span, kind: SyntaxErrorKind::Malformed(message.into()), breaks_file: true }
    }

    #[cfg(any(feature = "ron", feature = "yaml"))]
    pub(crate) fn in_one_value(self) -> Self {
        Self { breaks_file: false, ..self }
    }

    pub(crate) fn too_deep(span: Range<usize>) -> Self {
        Self { span, kind: SyntaxErrorKind::TooDeep, breaks_file: true }
    }

    pub(crate) fn repeated(key: &str, first: Span, again: Span) -> Self {
        let kind = SyntaxErrorKind::RepeatedKey { key: key.into(), first: first.range().start };
        Self { span: again.range(), kind, breaks_file: true }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.kind.fmt(f)
    }
}

impl fmt::Display for SyntaxErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Malformed(message) => f.write_str(message),
            Self::TooDeep => write!(f, "nested deeper than the limit of {MAX_DEPTH} levels"),
            Self::RepeatedKey { key, .. } => {
                write!(f, "the key `{}` appears twice", shorten(key, 60))
            }
        }
    }
}
