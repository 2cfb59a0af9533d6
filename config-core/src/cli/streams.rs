//! What every command is given, and gives back.

use std::io::{self, Write};
use std::process::ExitCode;

/// Where a command writes: results, and warnings.
pub(super) struct Streams<'a> {
    pub out: &'a mut dyn Write,
    pub err: &'a mut dyn Write,
}

pub(super) type Outcome = Result<(), Box<dyn std::error::Error>>;

impl Streams<'_> {
    /// Reports any error, and gives the exit code.
    pub fn finish(self, outcome: Outcome) -> ExitCode {
        let Err(error) = outcome.and_then(|()| Ok(self.out.flush()?)) else {
            return ExitCode::SUCCESS;
        };
        // A reader such as `head` has seen all that it wanted.
        if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        let label =
            if let Some(crate::Error::Load(_)) = error.downcast_ref() { "" } else { "error: " };
        // There is nowhere left to report a failure to report.
        let _ = writeln!(self.err, "{label}{error}");
        ExitCode::FAILURE
    }
}
