use std::fmt;
use std::sync::{Mutex, MutexGuard, PoisonError};

use config_core_declare::value::Text;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::entries::{Changes, Listing, overlay};
use super::error::Error;
use super::key::{self, KeyFor};
use super::store::Store;
use super::stored::Stored;
use super::value;

/// Writes that take effect together or not at all, in [`UserData::batch`](super::UserData::batch)
/// or a [migration](super::Options::migration). Its reads see its own writes.
pub struct Batch<'a> {
    pub(crate) store: &'a Store,
    pub(crate) changes: &'a mut Changes,
    pub(crate) log: &'a Mutex<Log>,
    /// What its keys start with when stored.
    pub(crate) area: Text,
}

/// What a batch has looked at.
#[derive(Default)]
pub(crate) struct Log {
    /// The keys that it has read from the store, with what they had then.
    pub reads: Vec<(Text, Option<Stored>)>,
    /// The slots that it has turned to, in that order.
    pub slots: Vec<Text>,
}

impl Batch<'_> {
    /// As [`UserData::get`](super::UserData::get).
    pub fn get<T: DeserializeOwned>(&self, key: impl KeyFor<T>) -> Result<Option<T>, Error> {
        self.value_of(key.as_ref())?.map(|value| value::read(key.as_ref(), &value)).transpose()
    }

    /// As [`UserData::set`](super::UserData::set).
    pub fn set<T: Serialize + ?Sized>(
        &mut self,
        key: impl KeyFor<T>,
        value: &T,
    ) -> Result<(), Error> {
        self.write(key.as_ref(), Some(value::encode(key.as_ref(), value)?.into()))
    }

    /// As [`UserData::remove`](super::UserData::remove).
    pub fn remove(&mut self, key: impl AsRef<str>) -> Result<bool, Error> {
        let existed = self.contains(&key)?;
        if existed {
            self.write(key.as_ref(), None)?;
        }
        Ok(existed)
    }

    /// As [`UserData::contains`](super::UserData::contains).
    pub fn contains(&self, key: impl AsRef<str>) -> Result<bool, Error> {
        Ok(self.value_of(key.as_ref())?.is_some())
    }

    /// As [`UserData::keys`](super::UserData::keys).
    pub fn keys(&self, prefix: &str) -> Result<Vec<String>, Error> {
        self.check_area()?;
        let entries = self.listing(&[&self.area, prefix].concat());
        Ok(entries.keys().map(|key| key[self.area.len()..].to_owned()).collect())
    }

    /// Runs `gather` on a batch of `area`, and gives its changes. The store does not get them.
    pub(crate) fn gather<R>(
        store: &Store,
        area: &str,
        gather: impl FnOnce(&mut Batch) -> R,
    ) -> (R, Changes) {
        let (mut changes, log) = (Changes::new(), &Mutex::default());
        let result = gather(&mut Batch { store, changes: &mut changes, log, area: area.into() });
        (result, changes)
    }

    /// Gathers a batch of `area`, and gives its changes to the store. Other writers are the
    /// caller's to keep out.
    pub(crate) fn run<R>(
        store: &Store,
        area: &str,
        gather: impl FnOnce(&mut Batch) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let (result, changes) = Self::gather(store, area, gather);
        result.inspect(|_| store.put(changes))
    }

    pub(crate) fn slot_name(&self) -> Option<&str> {
        key::in_slot(&self.area).map(|(name, _)| name)
    }

    /// Fails if this game cannot use the batch's keys. For those outside slots, `open` has checked that.
    pub(crate) fn check_area(&self) -> Result<(), Error> {
        self.slot_name().map_or(Ok(()), |slot| self.check_slot(slot))
    }

    /// Removes every stored key under `prefix`, and says if there was any.
    pub(crate) fn clear(&mut self, prefix: &str) -> bool {
        let entries = self.listing(prefix);
        let any = !entries.is_empty();
        self.changes.extend(entries.into_keys().map(|key| (key, None)));
        any
    }

    pub(crate) fn listing(&self, prefix: &str) -> Listing {
        let mut listing = self.store.listing(prefix);
        overlay(&mut listing, self.changes, prefix);
        listing
    }

    /// What a cloud save of the whole store has: the game's keys, the slots and the shared choices.
    pub(crate) fn content(&self) -> Listing {
        let mut all = self.listing("");
        all.retain(|stored, _| key::is_content(stored) && !key::is_local_choice(stored));
        all
    }

    /// The value of a stored key, which [`check_reads`](Self::check_reads) then watches.
    pub(crate) fn stored(&self, key: &str) -> Option<Stored> {
        if let Some(changed) = self.changes.get(key) {
            return changed.clone();
        }
        let value = self.store.get(key);
        self.log().reads.push((key.into(), value.clone()));
        value
    }

    /// As [`stored`](Self::stored), and nothing watches it.
    pub(crate) fn peek(&self, key: &str) -> Option<Stored> {
        self.changes.get(key).map_or_else(|| self.store.get(key), Clone::clone)
    }

    /// For a batch that has had to let another writer go first. Fails if that changed a key which it had read.
    pub(crate) fn check_reads(&self) -> Result<(), Error> {
        if self.log().reads.iter().all(|(key, value)| self.store.get(key) == *value) {
            return Ok(());
        }
        let why = "this batch was waiting for another thread, which then changed a key that it had read: run it again";
        Err(Error::Refused(why.into()))
    }

    pub(crate) fn note_slot(&self, name: &str) {
        self.log().slots.push(name.into());
    }

    pub(crate) fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn value_of(&self, key: &str) -> Result<Option<Stored>, Error> {
        self.check_area()?;
        Ok(self.stored(&key::stored(&self.area, key)?))
    }

    fn write(&mut self, key: &str, value: Option<Stored>) -> Result<(), Error> {
        self.check_area()?;
        let (key, record) = (key::stored(&self.area, key)?, self.record_of_write());
        self.changes.extend([(key, value)].into_iter().chain(record));
        Ok(())
    }
}

impl fmt::Debug for Batch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Batch").field("changes", &self.changes.len()).finish_non_exhaustive()
    }
}
