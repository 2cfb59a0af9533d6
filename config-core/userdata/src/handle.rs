use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use config_core_declare::value::Text;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::batch::Batch;
use super::error::Error;
use super::key::{self, KeyFor};
use super::migrations::Migrations;
use super::recovery::Recovery;
use super::store::Store;
use super::system::{Pump, Temporary};
use super::value;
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
/// A write does not wait for the disk. It gets there within a second, at [`flush`](Self::flush), when the last clone is
/// dropped, or when the process exits. If that fails, the writes stay in memory and are tried again, and
/// [`save_problem`](Self::save_problem) says why. Reads come from memory, but in a folder a value of 64 KiB or more is
/// read from its file each time.
///
/// A key may have 1 KiB. A value may have 64 MiB, and be nested 128 deep.
#[derive(Clone)]
pub struct UserData {
    pub(crate) open: Arc<Open>,
    /// What its keys start with when stored.
    pub(crate) area: Text,
}

/// The fields are dropped in this order.
pub(crate) struct Open {
    pub pump: Option<Pump>,
    pub store: Arc<Store>,
    pub temporary: Option<Temporary>,
    /// Empty unless the store is on disk.
    pub folder: PathBuf,
    pub is_read_only: bool,
    pub migrations: Migrations,
    pub recovery: Option<Recovery>,
    /// So that what a batch has read stays true until it ends.
    pub writer: WriterLock,
    /// The notes that a `Config` has claimed.
    pub claims: Mutex<HashSet<String>>,
}

impl UserData {
    /// The value of `key`, if it has one.
    ///
    /// # Errors
    /// [`Error::WrongType`] if that is no `T`. [`Error::Io`] if it is a large value, and neither of its files can be read.
    pub fn get<T: DeserializeOwned>(&self, key: impl KeyFor<T>) -> Result<Option<T>, Error> {
        let is_slot = self.area.len() > key::GAME.len();
        if is_slot {
            self.view(|view| view.check_area())?;
        }
        let value = self.open.store.get(&key::stored(&self.area, key.as_ref())?);
        value.map(|value| value::read(key.as_ref(), &value)).transpose()
    }

    /// Stores a value.
    pub fn set<T: Serialize + ?Sized>(&self, key: impl KeyFor<T>, value: &T) -> Result<(), Error> {
        let key = key.as_ref();
        let change = (key::stored(&self.area, key)?, Some(value::encode(key, value)?.into()));
        let _writer = self.lock_writer()?;
        self.check_writable()?;
        let record = self.view(|view| view.check_area().map(|()| view.record_of_write()))?;
        self.open.store.put([change].into_iter().chain(record));
        Ok(())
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
        let writer = self.lock_writer()?;
        Batch::run(&self.open.store, &self.area, |batch| {
            let result = gather(batch)?;
            if writer.was_lent() {
                batch.check_reads()?;
            }
            if !batch.changes.is_empty() {
                self.check_writable()?;
            }
            Ok(result)
        })
    }

    /// Returns once every earlier write is synced to the disk.
    ///
    /// # Errors
    /// If that fails. In a web page, [`Error::Pending`] for a write that only IndexedDB can take,
    /// or while it is unclear whether another tab has the store.
    pub fn flush(&self) -> Result<(), Error> {
        self.open.store.flush()
    }

    /// As [`flush`](Self::flush), and it also waits for a storage that cannot block, as the browser's
    /// cannot. It needs no particular executor. The disk's storage still blocks.
    ///
    /// ```
    /// # use config_core::UserData;
    /// # use config_core::userdata::MemoryStorage;
    /// # use std::task::{Context, Poll, Waker};
    /// # let storage = MemoryStorage::new();
    /// let save = async {
    ///     let data = UserData::options().open_in_async(storage).await?; // or `for_app_async`
    ///     data.set("gold", &120)?;
    ///     data.flush_async().await
    /// };
    /// # let outcome = std::pin::pin!(save).poll(&mut Context::from_waker(Waker::noop()));
    /// # assert!(matches!(outcome, Poll::Ready(Ok(()))));
    /// ```
    pub async fn flush_async(&self) -> Result<(), Error> {
        self.open.store.flush_async().await
    }

    /// As `flush`, but it is enough that a storage which cannot wait has begun.
    #[doc(hidden)]
    pub fn flush_or_begin(&self) -> Result<(), Error> {
        self.open.store.flush_or_begin()
    }

    /// Does the work of the store's thread, for a store that was opened
    /// [without one](super::Options::without_thread). Call it once a frame, with the time since the
    /// last call. Every 400 ms it commits what was written, and waits for the storage as it does.
    ///
    /// ```
    /// # use config_core::UserData;
    /// # use config_core::userdata::MemoryStorage;
    /// # use std::time::Duration;
    /// let storage = MemoryStorage::new();
    /// let data = UserData::options().without_thread().open_in(storage.clone())?;
    /// data.set("gold", &120)?;
    /// for _frame in 0..30 {
    ///     data.pump(Duration::from_millis(16));
    /// }
    /// let saved = UserData::options().read_only().open_in(storage)?;
    /// assert_eq!(saved.get("gold")?, Some(120));
    /// # Ok::<(), config_core::userdata::Error>(())
    /// ```
    pub fn pump(&self, elapsed: Duration) {
        if self.open.pump.is_none() {
            self.open.store.pump(elapsed);
        }
    }

    /// The damage that was found on opening, if there was any.
    pub fn recovery(&self) -> Option<&Recovery> {
        self.open.recovery.as_ref()
    }

    /// Why writes do not reach the storage just now, as on a full or read-only disk.
    ///
    /// Such a store opens, and can be read and exported. Writes wait in memory, and this is `None`
    /// again once they have been committed.
    ///
    /// ```
    /// # use config_core::UserData;
    /// # use config_core::userdata::MemoryStorage;
    /// let storage = MemoryStorage::new();
    /// let data = UserData::options().open_in(storage.clone())?;
    /// storage.set_full(true);
    /// data.set("gold", &120)?;
    /// assert!(data.flush().is_err() && data.save_problem().is_some()); // show "cannot save"
    ///
    /// storage.set_full(false);
    /// data.flush()?;
    /// assert_eq!(data.save_problem(), None);
    /// # Ok::<(), config_core::userdata::Error>(())
    /// ```
    pub fn save_problem(&self) -> Option<String> {
        self.open.store.problem()
    }

    /// Whether every write is [`Error::ReadOnly`]: it was [opened so](super::Options::read_only).
    pub fn is_read_only(&self) -> bool {
        self.open.is_read_only
    }

    /// The store's folder. It is empty for a storage other than the disk's.
    pub fn path(&self) -> &Path {
        &self.open.folder
    }

    /// A handle that only reads `store`, which has no storage.
    pub(crate) fn in_memory(store: Store, migrations: &Migrations) -> Self {
        let open = Open {
            pump: None,
            store: Arc::new(store),
            temporary: None,
            folder: PathBuf::new(),
            is_read_only: true,
            migrations: migrations.clone(),
            recovery: None,
            writer: WriterLock::lendable(),
            claims: Mutex::default(),
        };
        Self { open: Arc::new(open), area: key::GAME.into() }
    }

    /// The same store, turned away from any slot.
    pub(crate) fn whole_store(&self) -> Self {
        Self { open: self.open.clone(), area: key::GAME.into() }
    }

    /// The slot that this handle is turned to, if any.
    #[doc(hidden)]
    pub fn slot_name(&self) -> Option<&str> {
        key::in_slot(&self.area).map(|(name, _)| name)
    }

    pub(crate) fn check_writable(&self) -> Result<(), Error> {
        if self.open.is_read_only { Err(Error::ReadOnly) } else { Ok(()) }
    }

    fn lock_writer(&self) -> Result<WriterGuard<'_>, Error> {
        let bypassed =
            || Error::Refused("inside a batch or an update, write only through the batch".into());
        self.open.writer.acquire().ok_or_else(bypassed)
    }

    /// A batch that only reads, and so keeps no writer waiting.
    pub(crate) fn view<R>(&self, read: impl FnOnce(&Batch) -> R) -> R {
        Batch::gather(&self.open.store, &self.area, |batch| read(batch)).0
    }
}

impl fmt::Debug for UserData {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("UserData");
        fields.field("path", &self.path()).field("temporary", &self.open.temporary.is_some());
        fields.field("slot", &self.slot_name()).finish()
    }
}
