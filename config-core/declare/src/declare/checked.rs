//! A setting's value, once it has been accepted.

use super::erased::Erased;
use crate::value::Value;

/// A value that passed all of its setting's checks. It is small, and cheap to clone.
#[derive(Clone)]
pub struct Checked {
    pub typed: Erased,
    /// The tree of a list or table, so that reading one part does not encode them all.
    pub parts: Option<Value>,
    /// Whether `parts` is known to decode to `typed`.
    pub reads_back: bool,
}

impl Checked {
    #[inline]
    pub fn new(typed: Erased, parts: Option<Value>) -> Self {
        Self { typed, parts, reads_back: false }
    }

    pub fn reads_back(&self) -> bool {
        self.reads_back
    }

    /// Whether decoding `tree` is known to give this value.
    pub fn is_read_from(&self, tree: &Value) -> bool {
        self.reads_back && self.parts.as_ref().is_some_and(|parts| parts.is_identical(tree))
    }
}
