//! Reads the player's choices without opening the store, since opening writes to it.

use std::fs::File;
use std::path::Path;

use serde::de::DeserializeOwned;

use super::commit::Entries;
use super::database::Lock;
use super::error::Error;
use super::mark::Mark;
use super::recovery::LOCK_WAIT;
use super::{backup, key, value};

pub(crate) struct PeekedChoices(Entries);

impl PeekedChoices {
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let lock = File::open(folder.join("lock")).ok();
        let _lock = lock.map(|file| Lock::take(file, folder, LOCK_WAIT)).transpose()?;
        match (Mark::read(folder)?, backup::replay(folder)?) {
            (mark, Some(state)) if mark.is_none_or(|mark| mark.commit <= state.head.commit) => {
                Ok(Self(state.entries))
            }
            (None, None) if !folder.join(backup::FILE).exists() => Ok(Self(Entries::new())),
            _ => Err(Error::Refused("the user data is damaged; the next start repairs it".into())),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, setting: &str) -> Result<Option<T>, Error> {
        let bytes = self.0.get(&key::stored(key::CHOICES, setting)?);
        bytes.map(|bytes| value::decode(setting, bytes)).transpose()
    }
}
