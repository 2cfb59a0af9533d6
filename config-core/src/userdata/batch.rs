use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::commit::{self, Bytes, Changes, Entries};
use super::store::Store;
use super::{Error, KeyFor, key, value};

/// Writes that take effect together or not at all, in [`UserData::batch`](super::UserData::batch)
/// or a [migration](super::Options::migration). Its reads see its own writes.
pub struct Batch<'a> {
    pub(super) store: &'a Store,
    pub(super) changes: &'a mut Changes,
    pub(super) area: String,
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
        let entries = self.entries(&[&self.area, prefix].concat())?;
        Ok(entries.into_keys().map(|mut key| key.split_off(self.area.len())).collect())
    }

    /// The same batch, turned to the keys of a slot.
    pub fn slot(&mut self, name: &str) -> Result<Batch<'_>, Error> {
        Ok(Batch { store: self.store, changes: self.changes, area: key::slot_area(name)? })
    }

    /// As [`UserData::slots`](super::UserData::slots).
    pub fn slots(&self) -> Result<Vec<String>, Error> {
        let entries = self.entries(key::SLOTS)?;
        let mut names: Vec<_> = entries.keys().filter_map(|k| Some(key::in_slot(k)?.0)).collect();
        names.dedup();
        Ok(names.into_iter().map(str::to_owned).collect())
    }

    /// As [`UserData::copy_slot`](super::UserData::copy_slot).
    pub fn copy_slot(&mut self, from: &str, to: &str) -> Result<(), Error> {
        let (source, target) = (key::slot_area(from)?, key::slot_area(to)?);
        let entries = self.entries(&source)?;
        if entries.is_empty() {
            return Err(Error::Refused(format!("there is no slot `{from}` to copy")));
        }
        self.clear(&target)?;
        let moved =
            |(key, value): (String, _)| (target.clone() + &key[source.len()..], Some(value));
        self.changes.extend(entries.into_iter().map(moved));
        Ok(())
    }

    /// As [`UserData::delete_slot`](super::UserData::delete_slot).
    pub fn delete_slot(&mut self, name: &str) -> Result<bool, Error> {
        self.clear(&key::slot_area(name)?)
    }

    /// Removes every stored key under `prefix`, and says if there was any.
    pub(super) fn clear(&mut self, prefix: &str) -> Result<bool, Error> {
        let entries = self.entries(prefix)?;
        let any = !entries.is_empty();
        self.changes.extend(entries.into_keys().map(|key| (key, None)));
        Ok(any)
    }

    pub(super) fn entries(&self, prefix: &str) -> Result<Entries, Error> {
        let mut entries = self.store.entries(prefix)?;
        commit::apply(&mut entries, self.changes, prefix);
        Ok(entries)
    }

    fn bytes(&self, key: &str) -> Result<Option<Bytes>, Error> {
        let key = key::stored(&self.area, key)?;
        self.changes.get(&key).cloned().map_or_else(|| self.store.get(&key), Ok)
    }
}

impl fmt::Debug for Batch<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Batch").field("changes", &self.changes.len()).finish_non_exhaustive()
    }
}
