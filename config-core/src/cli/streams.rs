//! What every command is given, and gives back.

use std::io::Write;

/// Where a command writes: results, and warnings.
pub(super) struct Streams<'a> {
    pub out: &'a mut dyn Write,
    pub err: &'a mut dyn Write,
}

pub(super) type Outcome = Result<(), Box<dyn std::error::Error>>;
