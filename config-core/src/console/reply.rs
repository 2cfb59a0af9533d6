//! What a line gives back.

use crate::Error;

/// A line's answer, or what was wrong with it.
pub(super) type Answer = Result<String, Failure>;
pub(super) type Failure = Box<dyn std::error::Error>;

/// The answer to one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// Any number of lines, without a last line break. An error's starts with `error: `.
    pub text: String,
    /// Whether the line failed.
    pub is_error: bool,
}

impl Reply {
    pub(super) fn new(answer: Answer) -> Self {
        Self {
            is_error: answer.is_err(),
            text: answer.unwrap_or_else(|error| match error.downcast_ref() {
                Some(Error::Load(problems)) => format!("error: {problems:#}"),
                _ => format!("error: {error}"),
            }),
        }
    }
}
