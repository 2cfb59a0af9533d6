//! Keys as callers name them, and as they are stored.

use std::fmt;
use std::marker::PhantomData;

use smol_str::SmolStrBuilder;

use super::error::Error;
use config_core_declare::value::{Text, shorten};

const MAX_KEY_BYTES: usize = 1024;

// A stored key starts with its area, so no key of one area can spell a key of another.
pub(crate) const GAME: &str = "g";
pub(crate) const SLOTS: &str = "s";
pub(crate) const CHOICES: &str = "p";
/// How the key of a choice starts that stays on this device. An export has those, and a cloud save has not.
pub const LOCAL_CHOICES: &str = "$local/";
/// The whole key of the highest data version of any part of the store.
pub(crate) const VERSION: &str = "v";
/// For each slot, and for the keys outside slots: its own versions and date.
pub(crate) const RECORDS: &str = "i";
/// No such key is ever stored. A commit that removes `e` and a file's name asks the disk's storage to first
/// export the store to that file. So the request stays with its changes for as long as they wait.
pub(crate) const EXPORT_FIRST: &str = "e";
/// For each slot, and for the whole store: which cloud saves its own came from, and one that
/// conflicts with it. The disk storage has the area `h`.
pub(crate) const LINEAGES: &str = "l";
pub(crate) const CONFLICTS: &str = "x";
/// Notes of this machine alone: the safe start's records, and the remembered facts.
pub(crate) const NOTES: &str = "r";

/// The areas that an export has, as against the store's own records.
pub(crate) const CONTENT: [&str; 3] = [GAME, CHOICES, SLOTS];

/// A key that knows its value's type.
///
/// ```
/// use config_core::userdata::{Key, UserData};
///
/// const GOLD: Key<u32> = Key::new("gold");
///
/// let data = UserData::temporary()?;
/// data.set(GOLD, &5)?;
/// assert_eq!(data.get(GOLD)?, Some(5));
/// # Ok::<(), config_core::userdata::Error>(())
/// ```
pub struct Key<T>(&'static str, PhantomData<fn() -> T>);

/// What can name a `T`: any text, or a [`Key<T>`].
pub trait KeyFor<T: ?Sized>: AsRef<str> {}

impl<T: ?Sized> KeyFor<T> for &str {}
impl<T: ?Sized> KeyFor<T> for String {}
impl<T: ?Sized> KeyFor<T> for &String {}
impl<T> KeyFor<T> for Key<T> {}

impl<T> Key<T> {
    /// The key of that name.
    pub const fn new(name: &'static str) -> Self {
        Self(name, PhantomData)
    }

    pub(crate) fn name(self) -> &'static str {
        self.0
    }
}

impl<T> AsRef<str> for Key<T> {
    fn as_ref(&self) -> &str {
        self.0
    }
}

impl<T> Copy for Key<T> {}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> fmt::Debug for Key<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Key").field(&self.0).finish()
    }
}

#[inline]
pub(crate) fn stored(area: &str, key: &str) -> Result<Text, Error> {
    if key.len() > MAX_KEY_BYTES {
        let (key, length) = (shorten(key, 40), key.len());
        return Err(Error::Refused(format!("the key `{key}` has {length} bytes, over 1 KiB")));
    }
    Ok(joined(area, key))
}

/// A short one takes no allocation.
#[inline]
pub(crate) fn joined(area: &str, key: &str) -> Text {
    let mut stored = SmolStrBuilder::new();
    stored.push_str(area);
    stored.push_str(key);
    stored.finish()
}

pub(crate) fn is_content(stored: &str) -> bool {
    stored.starts_with(GAME) || stored.starts_with(CHOICES) || in_slot(stored).is_some()
}

/// False for what a `Config` writes, which even a game that was only started may do. It needs no migration.
pub(crate) fn is_games_write(stored: &str) -> bool {
    !stored.starts_with(CHOICES) && !stored.starts_with(NOTES)
}

/// The slot that one of the game's keys is in, or the empty name if it is in none.
pub(crate) fn owner(stored: &str) -> Option<&str> {
    if stored.starts_with(GAME) { Some("") } else { Some(in_slot(stored)?.0) }
}

/// What the keys of that [`owner`] start with.
pub(crate) fn area_of(slot: &str) -> String {
    if slot.is_empty() { GAME.into() } else { [SLOTS, slot, "\0"].concat() }
}

pub(crate) fn is_local_choice(stored: &str) -> bool {
    stored.strip_prefix(CHOICES).is_some_and(|key| key.starts_with(LOCAL_CHOICES))
}

pub(crate) fn slot_area(name: &str) -> Result<String, Error> {
    if name.is_empty() || name.len() > MAX_KEY_BYTES || name.contains('\0') {
        let name = shorten(name, 40);
        let rule = "use 1 to 1,024 bytes of text without NUL";
        return Err(Error::Refused(format!("{name:?} cannot name a slot: {rule}")));
    }
    Ok(area_of(name))
}

/// The slot's name and the key, of a stored key that lies in a slot.
pub(crate) fn in_slot(stored: &str) -> Option<(&str, &str)> {
    stored.strip_prefix(SLOTS)?.split_once('\0')
}

/// A stored key of the [`CONTENT`] areas as a message names it: `gold`, or `save 1/gold` in a slot.
pub(crate) fn described(stored: &str) -> String {
    stored.get(GAME.len()..).unwrap_or(stored).replacen('\0', "/", 1)
}
