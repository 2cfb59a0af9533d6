//! What `undo` goes back to.

use std::collections::VecDeque;

use crate::config::OverlayState;
use crate::value::Value;

const MAX_STEPS: usize = 256;

/// How a whole setting or variable was before a change.
pub(super) enum Earlier {
    Setting { key: String, changes: OverlayState },
    Variable { name: String, value: Value },
}

/// One step is all that one line changed.
#[derive(Default)]
pub(super) struct History(VecDeque<Vec<Earlier>>);

impl Earlier {
    pub fn name(&self) -> &str {
        match self {
            Self::Setting { key: name, .. } | Self::Variable { name, .. } => name,
        }
    }
}

impl History {
    pub fn push(&mut self, step: Vec<Earlier>) {
        if self.0.len() == MAX_STEPS {
            self.0.pop_front();
        }
        self.0.push_back(step);
    }

    pub fn last(&self) -> Option<&[Earlier]> {
        self.0.back().map(Vec::as_slice)
    }

    pub fn pop(&mut self) {
        self.0.pop_back();
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }
}
