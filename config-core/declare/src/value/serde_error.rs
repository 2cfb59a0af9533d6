//! Why a type's own serde code refused a value.

use std::fmt;

use super::path::Path;
use super::tree::Text;

/// It is boxed, so that a result which holds one stays small.
#[derive(Debug)]
pub struct SerdeError(Box<Details>);

#[derive(Debug)]
struct Details {
    path: Path,
    reason: SerdeReason,
    /// If an enum or a struct refused a text, the names of its variants or fields, in the order of declaration.
    names: &'static [&'static str],
}

/// serde reports a struct's mistakes through calls of their own, so they need no parsing of English.
#[derive(Debug, PartialEq)]
pub enum SerdeReason {
    MissingField(Text),
    /// It names the field by its own name, even if an alias repeated it.
    RepeatedField(&'static str),
    UnknownField(Text),
    /// The path ends with a key that the map's key type refused.
    BadKey(String),
    NotFinite,
    Other(String),
}

impl SerdeError {
    pub fn new(reason: SerdeReason) -> Self {
        Self(Box::new(Details { path: Path::new(), reason, names: &[] }))
    }

    /// The part that was refused. For `flatten`, `tag` and `untagged`, serde first copies a value to
    /// a buffer of its own, and then the path ends at that value.
    pub fn path(&self) -> &[Text] {
        &self.0.path
    }

    pub fn reason(&self) -> &SerdeReason {
        &self.0.reason
    }

    pub fn names(&self) -> &'static [&'static str] {
        self.0.names
    }

    pub fn with_names(mut self, names: &'static [&'static str]) -> Self {
        self.0.names = names;
        self
    }

    /// The same error, seen from the table or list that holds the refused part.
    pub fn under(mut self, name: impl Into<Text>) -> Self {
        self.0.path.insert(0, name.into());
        self
    }
}

impl fmt::Display for SerdeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.reason() {
            SerdeReason::MissingField(name) => write!(f, "`{name}` is missing"),
            SerdeReason::RepeatedField(name) => write!(f, "`{name}` is given under two names"),
            SerdeReason::UnknownField(name) => write!(f, "unknown field `{name}`"),
            SerdeReason::NotFinite => {
                f.write_str("the number is not finite, or too large for its type")
            }
            SerdeReason::BadKey(message) | SerdeReason::Other(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for SerdeError {}

impl serde::ser::Error for SerdeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(SerdeReason::Other(message.to_string()))
    }
}

impl serde::de::Error for SerdeError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(SerdeReason::Other(message.to_string()))
    }

    fn missing_field(name: &'static str) -> Self {
        Self::new(SerdeReason::MissingField(Text::new_static(name)))
    }

    fn duplicate_field(name: &'static str) -> Self {
        Self::new(SerdeReason::RepeatedField(name))
    }

    fn unknown_variant(name: &str, variants: &'static [&'static str]) -> Self {
        let in_serdes_words = serde::de::value::Error::unknown_variant(name, variants);
        Self::custom(in_serdes_words).with_names(variants)
    }

    fn unknown_field(name: &str, _: &'static [&'static str]) -> Self {
        Self::new(SerdeReason::UnknownField(name.into()))
    }
}
