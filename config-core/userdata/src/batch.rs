use std::fmt;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::entries::{Bytes, Changes, Listing, overlay};
use super::error::Error;
use super::key::{self, KeyFor};
use super::store::Store;
use super::value;
use config_core_declare::value::Text;

/// Writes that take effect together or not at all, in [`UserData::batch`](super::UserData::batch)
/// or a [migration](super::Options::migration). Its reads see its own writes.
pub struct Batch<'a> {
    pub(crate) store: &'a Store,
    pub(crate) changes: &'a mut Changes,
    /// The keys that it has read from the store, with what they had then.
    pub(crate) reads: &'a Mutex<Vec<(Text, Option<Bytes>)>>,
    pub(crate) area: String,
}

impl Batch<'_> {
    /// As [`UserData::get`](super::UserData::get).
    pub fn get<T: DeserializeOwned>(&self, key: impl KeyFor<T>) -> Result<Option<T>, Error> {
        self.bytes(key.as_ref())?.map(|bytes| value::decode(key.as_ref(), &bytes)).transpose()
    }

    /// As [`UserData::set`](super::UserData::set).
    pub fn set<T: Serialize + ?Sized>(
        &mut self,
        key: impl KeyFor<T>,
        value: &T,
    ) -> Result<(), Error> {
        let key = key.as_ref();
        self.changes.insert(key::stored(&self.area, key)?, Some(value::encode(key, value)?));
        Ok(())
    }

    /// As [`UserData::remove`](super::UserData::remove).
    pub fn remove(&mut self, key: impl AsRef<str>) -> Result<bool, Error> {
        let existed = self.contains(&key)?;
        if existed {
            self.changes.insert(key::stored(&self.area, key.as_ref())?, None);
        }
        Ok(existed)
    }

    /// As [`UserData::contains`](super::UserData::contains).
    pub fn contains(&self, key: impl AsRef<str>) -> Result<bool, Error> {
        Ok(self.bytes(key.as_ref())?.is_some())
    }

    /// As [`UserData::keys`](super::UserData::keys).
    pub fn keys(&self, prefix: &str) -> Result<Vec<String>, Error> {
        let entries = self.listing(&[&self.area, prefix].concat())?;
        Ok(entries.keys().map(|key| key[self.area.len()..].to_owned()).collect())
    }

    /// The same batch, turned to the keys of a slot.
    pub fn slot(&mut self, name: &str) -> Result<Batch<'_>, Error> {
        Ok(Batch {
            store: self.store,
            changes: self.changes,
            reads: self.reads,
            area: key::slot_area(name)?,
        })
    }

    /// As [`UserData::slots`](super::UserData::slots).
    pub fn slots(&self) -> Result<Vec<String>, Error> {
        let entries = self.listing(key::SLOTS)?;
        let mut names: Vec<_> = entries.keys().filter_map(|k| Some(key::in_slot(k)?.0)).collect();
        names.dedup();
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    /// As [`UserData::copy_slot`](super::UserData::copy_slot).
    pub fn copy_slot(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let (source, target) = (key::slot_area(from)?, key::slot_area(to)?);
        let entries = self.listing(&source)?;
        if entries.is_empty() {
            return Err(Error::Refused(format!("there is no slot `{from}` to copy")));
        }
        self.clear(&target)?;
        let moved =
            |(key, value): (Text, _)| (key::joined(&target, &key[source.len()..]), Some(value));
        self.changes.extend(entries.into_iter().map(moved));
        Ok(())
    }

    /// As [`UserData::delete_slot`](super::UserData::delete_slot).
    pub fn delete_slot(&mut self, name: &str) -> Result<bool, Error> {
        self.clear(&key::slot_area(name)?)
    }

    /// Removes every stored key under `prefix`, and says if there was any.
    pub(crate) fn clear(&mut self, prefix: &str) -> Result<bool, Error> {
        let entries = self.listing(prefix)?;
        let any = !entries.is_empty();
        self.changes.extend(entries.into_keys().map(|key| (key, None)));
        Ok(any)
    }

    /// Gathers a batch of `area`, and gives its changes to the store. Other writers are the
    /// caller's to keep out.
    pub(crate) fn run<R>(
        store: &Store,
        area: &str,
        gather: impl FnOnce(&mut Batch) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut changes = Changes::new();
        let result = gather(&mut Batch {
            store,
            changes: &mut changes,
            reads: &Mutex::default(),
            area: area.into(),
        })?;
        store.report()?;
        if !changes.is_empty() {
            store.put(changes);
        }
        Ok(result)
    }

    pub(crate) fn listing(&self, prefix: &str) -> Result<Listing, Error> {
        let mut listing = self.store.listing(prefix)?;
        overlay(&mut listing, self.changes, prefix);
        Ok(listing)
    }

    /// What a cloud save of the whole store has: the game's keys, the slots and the shared choices.
    pub(crate) fn content(&self) -> Result<Listing, Error> {
        let mut all = self.listing("")?;
        all.retain(|stored, _| key::is_content(stored) && !key::is_local_choice(stored));
        Ok(all)
    }

    pub(crate) fn clear_content(&mut self) -> Result<(), Error> {
        key::CONTENT.iter().try_for_each(|area| self.clear(area).map(drop))
    }

    pub(crate) fn set_version(&mut self, version: u32) -> Result<(), Error> {
        self.changes.insert(key::VERSION.into(), Some(value::encode("version", &version)?));
        Ok(())
    }

    /// The value of a stored key.
    pub(crate) fn stored(&self, key: &str) -> Result<Option<Bytes>, Error> {
        if let Some(changed) = self.changes.get(key) {
            return Ok(changed.clone());
        }
        let bytes = self.store.get(key)?;
        self.reads.lock().unwrap_or_else(PoisonError::into_inner).push((key.into(), bytes.clone()));
        Ok(bytes)
    }

    /// For a batch that has had to let another writer go first. Fails if that changed a key which it had read.
    pub(crate) fn check_reads(&self) -> Result<(), Error> {
        let reads = self.reads.lock().unwrap_or_else(PoisonError::into_inner);
        if reads.iter().all(|(key, bytes)| self.store.peek(key) == *bytes) {
            return Ok(());
        }
        let why = "this batch was waiting for another thread, which then changed a key that it had read: run it again";
        Err(Error::Refused(why.into()))
    }

    fn bytes(&self, key: &str) -> Result<Option<Bytes>, Error> {
        self.stored(&key::stored(&self.area, key)?)
    }
}

impl fmt::Debug for Batch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Batch").field("changes", &self.changes.len()).finish_non_exhaustive()
    }
}
