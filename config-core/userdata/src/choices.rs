//! What a `Config` keeps in a store: the player's choices, and notes of this device. No key of a game can reach those.
//!
//! None of these calls waits for other writers, so a `Config` may make them under its own lock.

use std::sync::{Arc, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::Error;
use super::handle::UserData;
use super::stored::Stored;
use super::{key, value};
use crate::platform::{Platform, System};

/// Keeps others from claiming a note.
pub struct NoteClaim(UserData, String);

impl UserData {
    #[doc(hidden)]
    pub fn choice<T: DeserializeOwned>(&self, setting: &str) -> Result<Option<T>, Error> {
        let bytes = self.open.store.get(&key::stored(key::CHOICES, setting)?);
        bytes.map(|bytes| value::read(setting, &bytes)).transpose()
    }

    /// The keys of the choices that start with `prefix`, without it, sorted.
    #[doc(hidden)]
    pub fn choice_keys(&self, prefix: &str) -> Vec<String> {
        let start = key::joined(key::CHOICES, prefix);
        let listing = self.open.store.listing(&start);
        listing.keys().map(|key| key[start.len()..].to_owned()).collect()
    }

    /// This store, and a count that each write to choices with such a `prefix` raises by one.
    #[doc(hidden)]
    pub fn choices_revision(&self, prefix: &str) -> (usize, u64) {
        (
            Arc::as_ptr(&self.open).addr(),
            self.open.store.choices_revision(prefix.starts_with(key::LOCAL_CHOICES)),
        )
    }

    /// Writes them together. `None` removes one.
    #[doc(hidden)]
    pub fn set_choices<T: Serialize>(&self, choices: &[(String, Option<T>)]) -> Result<(), Error> {
        self.check_writable()?;
        let encoded = choices.iter().map(|(name, value)| {
            let value = value.as_ref().map(|value| value::encode(name, value)).transpose()?;
            Ok((key::stored(key::CHOICES, name)?, value.map(Stored::from)))
        });
        self.open.store.put(encoded.collect::<Result<Vec<_>, Error>>()?);
        Ok(())
    }

    #[doc(hidden)]
    pub fn note<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        value::read(name, &self.open.store.get(&key::joined(key::NOTES, name))?).ok()
    }

    #[doc(hidden)]
    pub fn set_note<T: Serialize>(&self, name: &str, note: Option<&T>) -> Result<(), Error> {
        self.check_writable()?;
        let bytes = note.map(|note| value::encode(name, note)).transpose()?;
        self.open.store.put([(key::stored(key::NOTES, name)?, bytes.map(Stored::from))]);
        Ok(())
    }

    /// `None` while an earlier claim lives.
    #[doc(hidden)]
    pub fn claim_note(&self, name: &str) -> Option<NoteClaim> {
        let is_new =
            self.open.claims.lock().unwrap_or_else(PoisonError::into_inner).insert(name.into());
        is_new.then(|| NoteClaim(self.clone(), name.into()))
    }

    /// For a store that is to hold a secret. Its later files are safe too, since they lie in the folder.
    #[doc(hidden)]
    pub fn close_to_other_users(&self) {
        if System::HAS_FILES && !self.is_read_only() && !self.path().as_os_str().is_empty() {
            System::close_to_others(self.path());
            let files = std::fs::read_dir(self.path()).into_iter().flatten().flatten();
            files.for_each(|file| System::close_to_others(&file.path()));
        }
    }
}

impl Drop for NoteClaim {
    fn drop(&mut self) {
        self.0.open.claims.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.1);
    }
}
