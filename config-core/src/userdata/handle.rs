use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use super::commit::Changes;
use super::store::{Committer, Store};
use super::{Batch, Error, KeyFor, Options, Recovery, key, value};
use crate::writer_lock::{WriterGuard, WriterLock};

/// A game's saves and its players' choices. Clones are cheap, and can go to any thread.
///
/// ```
/// use config_core::UserData;
///
/// let data = UserData::temporary()?; // or `UserData::for_app("my-game")?`
/// data.set("gold", &120)?;
/// assert_eq!(data.get::<u32>("gold")?, Some(120));
///
/// let save = data.slot("save 1")?;
/// save.set("position", &(3.5, 8.0))?;
/// data.flush()?; // now it is on disk
/// # Ok::<(), config_core::userdata::Error>(())
/// ```
///
/// A write does not wait for the disk. It gets there within a second, at [`flush`](Self::flush), or
/// when the last clone is dropped. If that fails in the background, the next call does nothing but
/// return the error; the writes stay in memory, and are tried again.
///
/// A key may have 1 KiB. A value may have 64 MiB, and be nested 128 deep.
#[derive(Clone)]
pub struct UserData {
    pub(super) open: Arc<Open>,
    /// What its keys start with when stored.
    pub(super) area: Arc<str>,
}

/// The fields are dropped in this order.
pub(super) struct Open {
    pub _committer: Committer,
    pub store: Arc<Store>,
    pub temporary: Option<TempDir>,
    pub options: Options,
    pub recovery: Option<Recovery>,
    /// So that what a batch has read stays true until it ends.
    pub writer: WriterLock,
}

impl UserData {
    /// Opens the store in `folder`, or makes it. Damage is repaired: see [`Self::recovery`].
    ///
    /// # Errors
    /// Among others [`Error::InUse`], and [`Error::DataLost`] if the repair could not be complete.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::options().open(folder)
    }

    /// Opens `name/userdata` in the system's folder for application data.
    pub fn for_app(name: &str) -> Result<Self, Error> {
        Self::options().for_app(name)
    }

    /// Makes a store that is deleted when it is dropped.
    pub fn temporary() -> Result<Self, Error> {
        Self::options().temporary()
    }

    /// For opening with migrations.
    pub fn options() -> Options {
        Options::default()
    }

    /// The value of `key`, if it has one.
    ///
    /// # Errors
    /// [`Error::WrongType`] if that is no `T`.
    pub fn get<T: DeserializeOwned>(&self, key: impl KeyFor<T>) -> Result<Option<T>, Error> {
        let bytes = self.open.store.get(&key::stored(&self.area, key.as_ref())?)?;
        bytes.map(|bytes| value::decode(key.as_ref(), &bytes)).transpose()
    }

    /// Stores a value.
    pub fn set<T: Serialize + ?Sized>(&self, key: impl KeyFor<T>, value: &T) -> Result<(), Error> {
        let key = key.as_ref();
        let change = (key::stored(&self.area, key)?, Some(value::encode(key, value)?));
        let _writer = self.lock_writer()?;
        self.open.store.put([change])
    }

    /// Removes `key`, and says if it was there.
    pub fn remove(&self, key: impl AsRef<str>) -> Result<bool, Error> {
        self.batch(|batch| batch.remove(key))
    }

    /// Whether `key` has a value.
    pub fn contains(&self, key: impl AsRef<str>) -> Result<bool, Error> {
        self.view(|view| view.contains(key))
    }

    /// The keys that start with `prefix`, sorted. Those of other slots are not among them.
    pub fn keys(&self, prefix: &str) -> Result<Vec<String>, Error> {
        self.view(|view| view.keys(prefix))
    }

    /// Replaces a value with one made from it, with no other write in between, and returns that.
    ///
    /// ```
    /// # let data = config_core::UserData::temporary()?;
    /// assert_eq!(data.update("gold", |gold: Option<u32>| gold.unwrap_or(0) + 5)?, 5);
    /// # Ok::<(), config_core::userdata::Error>(())
    /// ```
    pub fn update<T: Serialize + DeserializeOwned>(
        &self,
        key: impl KeyFor<T>,
        change: impl FnOnce(Option<T>) -> T,
    ) -> Result<T, Error> {
        self.batch(|batch| {
            let new = change(batch.get(key.as_ref())?);
            batch.set(key, &new).map(|()| new)
        })
    }

    /// Makes several writes that are seen and saved together, or after an error not at all.
    ///
    /// ```
    /// # let data = config_core::UserData::temporary()?;
    /// # data.set("gold", &120)?;
    /// data.batch(|batch| {
    ///     let gold: u32 = batch.get("gold")?.unwrap_or(0);
    ///     batch.set("gold", &(gold - 100))?;
    ///     batch.set("owns_sword", &true)
    /// })?;
    /// # Ok::<(), config_core::userdata::Error>(())
    /// ```
    ///
    /// Other writers wait until it ends. A write inside `gather` that bypasses the batch is refused.
    pub fn batch<R>(
        &self,
        gather: impl FnOnce(&mut Batch) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let _writer = self.lock_writer()?;
        let (store, mut changes) = (&*self.open.store, Changes::new());
        let result =
            gather(&mut Batch { store, changes: &mut changes, area: self.area.to_string() })?;
        store.put(changes).map(|()| result)
    }

    /// The same store, turned to the keys of a save game or profile. A slot exists while it has a
    /// key. Slots do not nest, and flushing, exporting and importing are always of the whole store.
    pub fn slot(&self, name: &str) -> Result<Self, Error> {
        Ok(Self { open: self.open.clone(), area: key::slot_area(name)?.into() })
    }

    /// The names of the slots, sorted.
    pub fn slots(&self) -> Result<Vec<String>, Error> {
        self.view(|view| view.slots())
    }

    /// Makes `to` an exact copy of `from`, which must exist, in one step.
    pub fn copy_slot(&self, from: &str, to: &str) -> Result<(), Error> {
        self.batch(|batch| batch.copy_slot(from, to))
    }

    /// Deletes a slot in one step, and says if it was there.
    pub fn delete_slot(&self, name: &str) -> Result<bool, Error> {
        self.batch(|batch| batch.delete_slot(name))
    }

    /// Returns once every earlier write is synced to the disk.
    pub fn flush(&self) -> Result<(), Error> {
        self.open.store.flush()
    }

    /// The damage that was repaired on opening, if there was any.
    pub fn recovery(&self) -> Option<&Recovery> {
        self.open.recovery.as_ref()
    }

    /// The store's folder.
    pub fn path(&self) -> &Path {
        &self.open.store.folder
    }

    /// The area that is kept for this crate's own use, which no key of a game can reach.
    pub(crate) fn reserved(&self) -> Self {
        Self { open: self.open.clone(), area: key::CHOICES.into() }
    }

    /// Writes without waiting for other writers, so it may be called under the caller's own lock.
    pub(crate) fn overwrite<T: Serialize>(
        &self,
        values: &[(String, Option<T>)],
    ) -> Result<(), Error> {
        let encoded = values.iter().map(|(key, value)| {
            let value = value.as_ref().map(|value| value::encode(key, value)).transpose()?;
            Ok((key::stored(&self.area, key)?, value))
        });
        self.open.store.put(encoded.collect::<Result<Changes, Error>>()?)
    }

    /// The slot that this handle is turned to, if any.
    pub(crate) fn slot_name(&self) -> Option<&str> {
        key::in_slot(&self.area).map(|(name, _)| name)
    }

    fn lock_writer(&self) -> Result<WriterGuard<'_>, Error> {
        let bypassed =
            || Error::Refused("inside a batch or an update, write only through the batch".into());
        self.open.writer.acquire().ok_or_else(bypassed)
    }

    fn view<R>(&self, read: impl FnOnce(&Batch) -> R) -> R {
        let area = self.area.to_string();
        read(&Batch { store: &self.open.store, changes: &mut Changes::new(), area })
    }
}

impl fmt::Debug for UserData {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("UserData");
        fields.field("path", &self.path()).field("temporary", &self.open.temporary.is_some());
        fields.field("slot", &self.slot_name()).finish()
    }
}
