//! How a store is opened, and how older data is brought up to date.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::batch::Batch;
use super::cloud::keeping_lineages;
use super::entries::Entries;
use super::error::{Error, refuse_newer};
use super::handle::{Open, UserData};
use super::key::Key;
use super::migrations::Migrations;
use super::opening::{Findings, Manner, Purpose};
use super::record::{OUTSIDE_SLOTS, Record, Records, needed_version};
use super::registered::{Fate, Registered, RegisteredKeys, fate_of};
use super::storage::{Storage, when_ready};
use super::store::Store;
use super::system::{self, Temporary};
use super::{key, transfer};

/// Opens a store with the game's migrations.
///
/// ```
/// # let folder = tempfile::tempdir().unwrap();
/// use config_core::UserData;
///
/// UserData::open(&folder)?.set("coins", &7)?; // the first release: version 0
///
/// let data = UserData::options()
///     .migration(1, |data| {
///         let coins: u32 = data.get("coins")?.unwrap_or(0);
///         data.remove("coins")?;
///         Ok(data.set("gold", &(coins * 10))?)
///     })
///     .open(&folder)?;
/// assert_eq!(data.get("gold")?, Some(70));
/// # Ok::<(), config_core::userdata::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    migrations: Migrations,
    #[doc(hidden)]
    pub keys: RegisteredKeys,
    accept_loss: bool,
    is_read_only: bool,
    lacks_thread: bool,
}

impl UserData {
    /// Opens the store in `folder`, or makes it. Damage is repaired: see [`Self::recovery`].
    ///
    /// # Errors
    /// Among others [`Error::InUse`], and [`Error::DataLost`] if the repair could not be complete.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::options().open(folder)
    }

    /// Opens `name/userdata` in the system's folder for application data. Android has no such
    /// folder, so there a game gives its own to [`open`](Self::open).
    ///
    /// In a web page, with the feature `web`, it opens the store of that name in localStorage, which
    /// has room for 3.5 MB, and copies each commit into IndexedDB. If a killed browser has left localStorage behind that
    /// copy, the copy is put back and the page is loaded again, a moment after this call.
    pub fn for_app(name: &str) -> Result<Self, Error> {
        Self::options().for_app(name)
    }

    /// As [`for_app`](Self::for_app). In a web page, this store goes on into IndexedDB and has no such
    /// limit. It takes over what `for_app` stored, which from then on cannot open it.
    pub async fn for_app_async(name: &str) -> Result<Self, Error> {
        Self::options().for_app_async(name).await
    }

    /// Makes a store that is deleted when it is dropped.
    pub fn temporary() -> Result<Self, Error> {
        Self::options().temporary()
    }

    /// For opening with migrations, for reading only, or in another [`Storage`].
    pub fn options() -> Options {
        Options::default()
    }
}

impl Options {
    /// Adds the step that brings older data to `version`, which counts from 1.
    ///
    /// Steps run in the order of their versions, each as one batch. A step reaches the slots through
    /// [`Batch::slots`]. A new store starts at the highest version, and runs no step.
    ///
    /// What the steps change stays in memory until the game's first write, and is stored with that. On disk, the
    /// data is first exported to `before-version-N.json` in its folder. A step also runs on an older export or cloud
    /// save, so it should change nothing but the batch.
    ///
    /// If a step fails, it runs again without the slot that is at fault. That slot stays as it is, and has a
    /// [`problem`](crate::SlotInfo::problem). Each later opening tries the step on that slot alone, where a write to
    /// any other key fails it. So a step should write only what it has found.
    pub fn migration(
        mut self,
        version: u32,
        step: impl Fn(&mut Batch) -> Result<(), Box<dyn std::error::Error + Send + Sync>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        self.migrations.0.entry(version).or_default().push(Arc::new(step));
        self
    }

    /// Names one of the game's keys for the release check (`Schemas::breaking`), which
    /// then finds a change to its type that old saves would not survive. The store works as before.
    ///
    /// ```
    /// # use config_core::schema::Schemas;
    /// # use config_core::userdata::Key;
    /// # use config_core::{Modules, Severity, UserData};
    /// let released = UserData::options().register(Key::<u32>::new("gold"));
    /// let today = UserData::options().register(Key::<u8>::new("gold"));
    ///
    /// let schemas = Schemas::new(Modules::new())?;
    /// let release = schemas.clone().user_data_options(&released).release();
    /// let found = schemas.user_data_options(&today).breaking(&release)?;
    /// assert_eq!(found[0].severity(), Severity::Error); // 256 coins fitted before
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn register<T: Serialize + DeserializeOwned>(mut self, key: Key<T>) -> Self {
        self.keys.insert(key.name(), Registered::traced::<T>());
        self
    }

    /// As [`register`](Self::register), for a type with serde's `flatten`, `tag` or `untagged` in it. Only its
    /// schema tells the check what such a part can hold. The check names the keys that need this.
    pub fn register_with_schema<T: Serialize + DeserializeOwned + JsonSchema>(
        mut self,
        key: Key<T>,
    ) -> Self {
        self.keys.insert(key.name(), Registered::with_schema::<T>());
        self
    }

    /// Opens even when a repair has lost data, where the default is to fail once with
    /// [`Error::DataLost`]. The caller then has to look at [`UserData::recovery`].
    pub fn accept_loss(self) -> Self {
        Self { accept_loss: true, ..self }
    }

    /// Opens for reading only: nothing is written, repaired or locked, so this works beside a running
    /// game. The data is as of that game's last commit, and does not follow later ones. Migrations
    /// run in memory. A folder that does not exist is an error.
    ///
    /// Any other storage, even one that wraps a `DiskStorage`, is loaded as usual and then dropped.
    ///
    /// ```
    /// # use config_core::UserData;
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// let game = UserData::open(folder)?;
    /// game.set("gold", &120)?;
    /// game.flush()?;
    ///
    /// let tool = UserData::options().read_only().open(folder)?;
    /// assert_eq!(tool.get("gold")?, Some(120));
    /// assert!(tool.is_read_only() && tool.set("gold", &999).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    /// Starts no thread to commit writes. The game calls [`UserData::pump`] in its place.
    ///
    /// The disk's storage still writes its database on threads, as sled cannot do without. In a web
    /// page it is the timer that is left out, and hiding the page still flushes.
    pub fn without_thread(self) -> Self {
        Self { lacks_thread: true, ..self }
    }

    /// As [`UserData::open`].
    pub fn open(self, folder: impl AsRef<Path>) -> Result<UserData, Error> {
        self.start(system::in_folder(folder.as_ref())?, None)
    }

    /// Opens the store that `storage` holds.
    pub fn open_in(self, storage: impl Storage) -> Result<UserData, Error> {
        self.start(Box::new(storage), None)
    }

    /// As [`open_in`](Self::open_in), for a storage that cannot wait.
    pub async fn open_in_async(self, storage: impl Storage) -> Result<UserData, Error> {
        self.start_async(Box::new(storage)).await
    }

    /// As [`UserData::for_app`].
    pub fn for_app(self, name: &str) -> Result<UserData, Error> {
        self.start(system::of_app(name, Manner::AtOnce)?, None)
    }

    /// As [`UserData::for_app_async`].
    pub async fn for_app_async(self, name: &str) -> Result<UserData, Error> {
        self.start_async(system::of_app(name, Manner::Asynchronous)?).await
    }

    /// As [`UserData::temporary`].
    pub fn temporary(self) -> Result<UserData, Error> {
        let (storage, temporary) = system::temporary()?;
        self.start(storage, Some(temporary))
    }

    /// The version of the game's data.
    #[doc(hidden)]
    pub fn version(&self) -> u32 {
        self.migrations.version()
    }

    /// What this game makes of the bytes that one of an older `version` stored under `name`.
    #[doc(hidden)]
    pub fn fate_of(&self, name: &str, bytes: &[u8], version: u32) -> Fate {
        fate_of((&self.keys, &self.migrations), (name, bytes), version)
    }

    fn start(
        self,
        mut storage: Box<dyn Storage>,
        temporary: Option<Temporary>,
    ) -> Result<UserData, Error> {
        self.prepare(&mut *storage, temporary.is_some())?;
        let entries = storage.load().map_err(Error::from_storage)?;
        self.finish(storage, entries, temporary)
    }

    async fn start_async(self, mut storage: Box<dyn Storage>) -> Result<UserData, Error> {
        self.prepare(&mut *storage, false)?;
        let entries = when_ready(&mut *storage, Storage::load).await;
        self.finish(storage, entries.map_err(Error::from_storage)?, None)
    }

    fn prepare(&self, storage: &mut dyn Storage, is_temporary: bool) -> Result<(), Error> {
        if self.migrations.0.contains_key(&0) {
            let why = "a migration to version 0 would never run: count from 1";
            return Err(Error::Refused(why.into()));
        }
        let (known_version, is_read_only) = (self.version(), self.is_read_only);
        system::tell(
            storage,
            Purpose { known_version, is_read_only, is_wrapped: false, is_temporary },
        );
        Ok(())
    }

    /// Makes a store of what `storage` has loaded.
    fn finish(
        self,
        mut storage: Box<dyn Storage>,
        entries: Entries,
        temporary: Option<Temporary>,
    ) -> Result<UserData, Error> {
        let Findings { folder, recovery, problem, is_blocked } = system::findings(&mut *storage);
        let (known_version, is_read_only) = (self.version(), self.is_read_only);
        let is_new = entries.len() == 0;
        refuse_newer(needed_version(&entries), known_version)?;

        let storage = Some(storage).filter(|_| !is_read_only);
        let store = Arc::new(Store::new(entries, storage, known_version));
        store.set_problem(problem);
        if is_blocked {
            store.block();
        }
        if let Some(loss) = recovery.as_ref().filter(|found| found.lost_data && !self.accept_loss) {
            return Err(Error::DataLost(loss.clone()));
        }
        if is_new {
            // No key has been written yet, so any older game can open it too.
            let record = Record { migrated: known_version, ..Record::default() };
            let records = Records::from([(OUTSIDE_SLOTS.into(), record)]);
            store.put(Batch::gather(&store, key::GAME, |batch| batch.set_records(&records)).1);
            // A storage that takes no writes shows in `save_problem`.
            let _ = store.flush();
        } else {
            // The next opening fails in the migration again, but would no longer know of the loss.
            let loss = recovery.clone().filter(|found| found.lost_data);
            self.migrate(&store, &folder).map_err(|error| loss.map_or(error, Error::DataLost))?;
        }
        if !is_read_only && temporary.is_none() {
            crate::at_exit::register(&store);
        }
        let pump =
            if is_read_only { Ok(None) } else { system::start_pump(&store, !self.lacks_thread) };
        let open = Open {
            pump: pump.map_err(Error::Storage)?,
            store,
            temporary,
            folder,
            is_read_only,
            migrations: self.migrations,
            recovery,
            writer: crate::writer_lock::WriterLock::lendable(),
            claims: Default::default(),
        };
        Ok(UserData { open: Arc::new(open), area: key::GAME.into() })
    }

    fn migrate(&self, store: &Store, folder: &Path) -> Result<(), Error> {
        let (first, mut changes) = Batch::gather(store, key::GAME, |batch| {
            let Some(first) = self.migrations.first_due(batch) else { return Ok(None) };
            keeping_lineages(batch, &self.migrations).map(|()| Some(first))
        });
        let Some(first) = first? else { return Ok(()) };
        changes.retain(|key, value| store.get(key) != *value);
        if changes.keys().any(|key| key::is_content(key)) {
            changes.extend(transfer::export_first(folder, &format!("before-version-{first}")));
        }
        store.hold_back(changes);
        Ok(())
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Options");
        fields.field("version", &self.migrations.version()).field("accept_loss", &self.accept_loss);
        fields.field("read_only", &self.is_read_only).field("thread", &!self.lacks_thread).finish()
    }
}
