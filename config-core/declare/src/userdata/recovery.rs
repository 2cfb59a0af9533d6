//! The report of a repair.

use std::fmt;
use std::path::PathBuf;

/// The damage that was found when a store was opened. `Display` tells it in full.
///
/// It is repaired at once, or where the disk takes no writes, with the first commit that it takes.
/// Opening for reading only repairs nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Recovery {
    /// The files or folders that were damaged or missing, by name.
    pub damaged: Vec<String>,
    /// The folder to which the repair moves them. In a web page, that is a key of localStorage.
    pub set_aside: PathBuf,
    /// Whether the state that was brought back may lack writes that were flushed.
    pub lost_data: bool,
    /// Whether the folder held two histories, as when it was mixed from two machines. The one with
    /// more commits was opened. `set_aside` is then a store that holds the other.
    pub has_other_history: bool,
    /// False if the files were left as they were.
    pub is_repaired: bool,
}

impl fmt::Display for Recovery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (damaged, aside) = (self.damaged.join("`, `"), self.set_aside.display());
        if self.has_other_history {
            f.write_str(
                "the user data is in conflict: its files hold two different histories, as when a \
                 folder is synced between machines; the longer one was opened",
            )?;
        } else {
            let outcome = match (self.lost_data, self.is_repaired) {
                (true, _) => {
                    "the newest whole state, if any, was brought back, and later writes may be lost"
                }
                (false, true) => "it was repaired, and nothing was lost",
                (false, false) => "nothing was lost",
            };
            write!(f, "the user data was damaged (`{damaged}`); {outcome}")?;
        }
        match (self.is_repaired, self.has_other_history) {
            (false, _) => f.write_str(". The files are as they were, until they can be written"),
            (true, true) => write!(f, ". The other is a store of its own in {aside}"),
            (true, false) => write!(f, ". The old files are in {aside}"),
        }
    }
}
