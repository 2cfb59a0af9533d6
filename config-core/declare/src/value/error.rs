//! What is wrong with a value, before anyone knows where it was written.

use super::kind::ProblemKind;
use super::path::Path;
use super::serde_error::{SerdeError, SerdeReason};
use super::suggest::did_you_mean;
use super::tree::{Text, Value};

/// How much of a user's text a message repeats, in characters.
const QUOTED: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct ValueError(Box<Details>);

#[derive(Clone, Debug, PartialEq)]
pub struct Details {
    /// The faulty part, within the setting's value.
    pub path: Path,
    pub kind: ProblemKind,
    pub help: Option<String>,
    /// Whether the value is used all the same.
    pub is_tolerated: bool,
    message: String,
    /// An account of the value, kept apart from the message so that a secret's can be left out.
    found: Option<String>,
}

impl ValueError {
    pub fn new(kind: ProblemKind, message: impl Into<String>) -> Self {
        let (path, message) = (Path::new(), message.into());
        Self(Box::new(Details {
            path,
            kind,
            help: None,
            is_tolerated: false,
            message,
            found: None,
        }))
    }

    pub fn mismatch(kind: ProblemKind, expected: &str, found: &Value) -> Self {
        let mut error = Self::new(kind, format!("expected {expected}"));
        error.found = Some(describe(found));
        error
    }

    pub fn unknown_key(suggestion: Option<&str>) -> Self {
        let kind = ProblemKind::UnknownKey { suggestion: suggestion.map(str::to_owned) };
        Self::new(kind, "unknown key").with_help(suggestion.map(did_you_mean))
    }

    pub fn missing_field(name: &str) -> Self {
        Self::new(ProblemKind::MissingField { name: name.into() }, format!("`{name}` is missing"))
    }

    pub fn with_message(mut self, message: impl Into<String>) -> Self {
        self.message = message.into();
        self
    }

    pub fn with_opening(mut self, opening: &str) -> Self {
        self.message.insert_str(0, opening);
        self
    }

    pub fn with_help(mut self, help: Option<String>) -> Self {
        self.help = help;
        self
    }

    pub fn tolerated(mut self) -> Self {
        self.is_tolerated = true;
        self
    }

    /// The same error, seen from the value that holds the faulty one at `path`.
    pub fn under(mut self, path: &[Text]) -> Self {
        self.path.splice(0..0, path.iter().cloned());
        self
    }

    pub fn is_unknown_key(&self) -> bool {
        matches!(self.kind, ProblemKind::UnknownKey { .. })
    }

    pub fn message(&self) -> String {
        match &self.found {
            Some(found) => format!("{}, found {found}", self.message),
            None => self.message.clone(),
        }
    }

    /// Without anything that could give a secret away: the value, its keys, and serde's words,
    /// which may quote it.
    pub fn redacted(mut self) -> Self {
        self.path.clear();
        (self.found, self.help) = (None, None);
        match &mut self.kind {
            ProblemKind::OutOfRange { found, .. } => *found = None,
            ProblemKind::UnknownChoice { suggestion, .. } => *suggestion = None,
            ProblemKind::RefusedByType | ProblemKind::Syntax => {
                self.message = "the value does not fit the setting's type".into();
            }
            _ => {}
        }
        self
    }
}

impl std::ops::Deref for ValueError {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for ValueError {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl From<SerdeError> for ValueError {
    fn from(error: SerdeError) -> Self {
        Self::from(&error)
    }
}

impl From<&SerdeError> for ValueError {
    fn from(error: &SerdeError) -> Self {
        let kind = match error.reason() {
            SerdeReason::MissingField(name) => ProblemKind::MissingField { name: name.to_string() },
            SerdeReason::NotFinite => ProblemKind::NotFinite,
            _ => ProblemKind::RefusedByType,
        };
        Self::new(kind, shorten(&error.to_string(), 200)).under(error.path())
    }
}

/// A short account of a value. It never looks inside a table or list, which may hold a secret.
fn describe(value: &Value) -> String {
    match value {
        Value::Text(text) => Value::from(&*shorten(text, QUOTED)).to_string(),
        Value::List(items) => format!("a list of {}", items.len()),
        Value::Table(_) => "a table".into(),
        Value::Number(number) => number.to_string(),
        scalar => scalar.to_string(),
    }
}

pub fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
