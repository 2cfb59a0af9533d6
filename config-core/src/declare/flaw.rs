//! What is wrong with a value, before anyone knows where it was written.

use serde_json::Value;

/// How much of a user's text a message repeats, in characters.
const QUOTED: usize = 40;

#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    /// The faulty part, within the setting's value.
    pub path: Vec<String>,
    pub fault: Fault,
    pub help: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Fault {
    UnknownKey,
    Mismatch {
        expected: String,
        found: String,
    },
    /// In serde's words, which may quote the value.
    Unreadable(String),
    /// In our words, or a `validate` function's.
    Refused(String),
}

impl Flaw {
    pub fn new(fault: Fault) -> Self {
        Self { path: Vec::new(), fault, help: None }
    }

    pub fn mismatch(expected: String, found: &Value) -> Self {
        Self::new(Fault::Mismatch { expected, found: describe(found) })
    }

    pub fn unreadable(error: impl ToString) -> Self {
        Self::new(Fault::Unreadable(shorten(&error.to_string(), 200)))
    }

    pub fn with_help(self, help: Option<String>) -> Self {
        Self { help, ..self }
    }

    /// The same flaw, seen from the value that holds the faulty one at `path`.
    pub fn under(mut self, path: &[impl ToString]) -> Self {
        self.path.splice(0..0, path.iter().map(ToString::to_string));
        self
    }

    pub fn is_unknown_key(&self) -> bool {
        matches!(self.fault, Fault::UnknownKey)
    }

    pub fn message(&self, secret: bool) -> String {
        match &self.fault {
            Fault::UnknownKey => "unknown key".into(),
            Fault::Mismatch { expected, .. } if secret => format!("expected {expected}"),
            Fault::Mismatch { expected, found } => format!("expected {expected}, found {found}"),
            Fault::Unreadable(_) if secret => "the value does not fit the setting's type".into(),
            Fault::Unreadable(reason) | Fault::Refused(reason) => reason.clone(),
        }
    }
}

/// A short account of a value. It never looks inside a table or list, which may hold a secret.
fn describe(value: &Value) -> String {
    match value {
        Value::String(text) => Value::from(shorten(text, QUOTED)).to_string(),
        Value::Array(items) => format!("a list of {}", items.len()),
        Value::Object(_) => "a table".into(),
        scalar => scalar.to_string(),
    }
}

pub(crate) fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
