//! The game's own check of an asset.

use std::fmt;
use std::sync::Arc;

use super::manifest::TUNING;
use crate::format::Document;

pub(super) type Check = Arc<dyn Fn(&Candidate) -> Result<(), Objection> + Send + Sync>;

/// An asset that is to be checked, among the others of its set.
pub struct Candidate<'a> {
    pub(super) name: &'a str,
    pub(super) read: &'a dyn Fn(&str) -> Option<Vec<u8>>,
}

/// Why the game cannot use an asset.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Objection {
    /// For people.
    pub message: String,
    /// In a text, counted from 1.
    pub line: Option<usize>,
}

impl Candidate<'_> {
    /// Such as `audio/jump.wav`.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The content of this asset or of another, if the set has it.
    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        (self.read)(name)
    }

    /// The library's own check, that tuning parses, and then the game's.
    pub(super) fn check(&self, of_game: Option<&Check>) -> Result<(), Objection> {
        if self.name == TUNING {
            let text = self.read(TUNING).unwrap_or_default();
            let document = Document::parse(TUNING.into(), &text)
                .map_err(|why| Objection::new(format!("{TUNING}: {why}")))?;
            if let Some(error) = document.errors.first() {
                let (line, _) = document.position(error.span.start);
                return Err(Objection::new(format!("{TUNING}:{line}: {error}")).at_line(line));
            }
        }
        of_game.map_or(Ok(()), |check| check(self))
    }
}

impl Objection {
    /// Without a line.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), line: None }
    }

    /// Names the line, which the studio's page then shows.
    #[must_use]
    pub fn at_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl fmt::Display for Objection {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Objection {}

impl fmt::Debug for Candidate<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Candidate").field(&self.name).finish()
    }
}
