//! Where the player's choices are kept: in text files or in `UserData`, for each player and for the
//! device. It knows of no running game.
//!
//! [`Choices`] has all the stores of one configuration. Each is a [`Store`](store::Store), whose
//! [`Contents`](contents::Contents) is one tree with a table for each version of each module.

mod all_stores;
mod contents;
mod facts;
mod file;
mod import_mark;
#[cfg(feature = "userdata")]
mod in_user_data;
mod parts;
mod places;
mod player;
mod players;
mod safe_start;
mod store;
mod tuning;
mod versions;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use all_stores::Choices;
pub(crate) use file::{FileHome, not_kept, read_choices};
pub(crate) use import_mark::ImportMark;
#[cfg(feature = "userdata")]
pub(crate) use in_user_data::UserDataHome;
pub(crate) use parts::without_part;
pub(crate) use places::{Places, PlayerStores};
pub(crate) use store::{ChoiceEdit, notice};
#[cfg(feature = "remote")]
pub(crate) use tuning::CachedTuning;

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The first `bytes` of the SHA-256 of `text`, in hex. It is stored, so it must never change.
fn short_hash(text: &str, bytes: usize) -> String {
    hmac_sha256::Hash::hash(text.as_bytes())[..bytes]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
