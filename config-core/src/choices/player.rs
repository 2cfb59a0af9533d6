//! A player's name, and its spelling in file names and keys.

use percent_encoding::percent_decode_str;

use crate::Error;
use crate::value::{ProblemKind, ValueError};

/// Where a store keeps a name that its id does not spell out.
pub(super) const NAME_KEY: &str = "$player";

const MAX_NAME_BYTES: usize = 1024;
const MAX_ID_BYTES: usize = 100;

#[derive(Clone, Default)]
pub(crate) struct Player {
    pub name: String,
    /// Of small letters, digits, `-`, `_` and `%` escapes. So it leads into no other folder, and
    /// `Bob` and `bob` differ where file names ignore case. A long one ends in `~` and a hash.
    pub id: String,
}

impl Player {
    pub fn new(name: &str) -> Result<Self, Error> {
        if name.len() > MAX_NAME_BYTES {
            return Err(bad_player(name, "a player's name may have 1 KiB"));
        }
        let escape = |byte: u8| match byte {
            b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let mut id: String = name.bytes().map(escape).collect();
        if id.len() > MAX_ID_BYTES {
            let hash = super::short_hash(name, 16);
            id = format!("{}~{hash}", &id[..MAX_ID_BYTES - hash.len() - 1]);
        }
        Ok(Self { name: name.into(), id })
    }

    /// The player of that id. `stored_name` gives what its store has under [`NAME_KEY`].
    pub fn of_id(id: &str, stored_name: impl FnOnce() -> Option<String>) -> Option<Self> {
        let name = if id.contains('~') {
            stored_name()?
        } else {
            percent_decode_str(id).decode_utf8().ok()?.into_owned()
        };
        Self::new(&name).ok().filter(|player| player.id == id)
    }

    /// The name, if the store has to keep it.
    pub fn name_to_store(&self) -> Option<&str> {
        self.id.contains('~').then_some(&self.name)
    }
}

pub(super) fn bad_player(name: &str, reason: &str) -> Error {
    let name = crate::value::shorten(name, 40);
    Error::refused_write(&name, ValueError::new(ProblemKind::BadPlayer, reason))
}
