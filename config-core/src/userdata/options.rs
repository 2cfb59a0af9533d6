//! How a store is opened, and how older data is brought up to date.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Bound::{Excluded, Unbounded};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use super::handle::Open;
use super::store::{Committer, Store};
use super::{Batch, Error, UserData, key, recovery, value};

type StepError = Box<dyn std::error::Error + Send + Sync>;
type Step = Arc<dyn Fn(&mut Batch) -> Result<(), StepError> + Send + Sync>;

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
    /// By the version that they lead to.
    steps: BTreeMap<u32, Vec<Step>>,
    accept_loss: bool,
}

impl Options {
    /// Adds the step that brings older data to `version`, which counts from 1.
    ///
    /// Steps run in the order of their versions, each as one batch, after the data is exported to
    /// `before-version-N.json` in the store's folder. A step reaches the slots through
    /// [`Batch::slots`]. A new store starts at the highest version, and runs no step.
    pub fn migration(
        mut self,
        version: u32,
        step: impl Fn(&mut Batch) -> Result<(), Box<dyn std::error::Error + Send + Sync>>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        self.steps.entry(version).or_default().push(Arc::new(step));
        self
    }

    /// Opens even when a repair has lost data, where the default is to fail once with
    /// [`Error::DataLost`]. The caller then has to look at [`UserData::recovery`].
    pub fn accept_loss(self) -> Self {
        Self { accept_loss: true, ..self }
    }

    /// As [`UserData::open`].
    pub fn open(self, folder: impl AsRef<Path>) -> Result<UserData, Error> {
        self.start(folder.as_ref().into(), None)
    }

    /// As [`UserData::for_app`].
    pub fn for_app(self, name: &str) -> Result<UserData, Error> {
        self.open(app_folder(name)?.join("userdata"))
    }

    /// As [`UserData::temporary`].
    pub fn temporary(self) -> Result<UserData, Error> {
        let folder = TempDir::new().map_err(Error::at(&std::env::temp_dir()))?;
        self.start(folder.path().into(), Some(folder))
    }

    pub(super) fn version(&self) -> u32 {
        self.steps.last_key_value().map_or(0, |(version, _)| *version)
    }

    pub(super) fn versions_after(&self, version: u32) -> impl Iterator<Item = u32> {
        self.steps.range((Excluded(version), Unbounded)).map(|(version, _)| *version)
    }

    pub(super) fn migrate(&self, batch: &mut Batch, version: u32) -> Result<(), Error> {
        for step in self.steps.get(&version).into_iter().flatten() {
            step(batch).map_err(|reason| Error::Migration { version, reason })?;
        }
        batch.changes.insert(key::VERSION.into(), Some(value::encode("version", &version)?));
        Ok(())
    }

    fn start(self, folder: PathBuf, temporary: Option<TempDir>) -> Result<UserData, Error> {
        if self.steps.contains_key(&0) {
            return Err(Error::Refused(
                "a migration to version 0 would never run: count from 1".into(),
            ));
        }
        // The game may change its working folder later.
        let folder = std::path::absolute(&folder).map_err(Error::at(&folder))?;
        let opened = recovery::open(&folder, self.version())?;
        let (version, recovery) = (opened.version, opened.recovery.clone());
        let store = Arc::new(Store::new(&folder, opened));
        if let Some(loss) = recovery.as_ref().filter(|r| r.lost_data && !self.accept_loss) {
            return Err(Error::DataLost(loss.clone()));
        }
        let _committer = Committer::start(store.clone()).map_err(Error::at(&folder))?;
        let open = Open {
            _committer,
            store,
            temporary,
            options: self,
            recovery,
            writer: Default::default(),
        };
        let data = UserData { open: Arc::new(open), area: key::GAME.into() };
        for next in data.open.options.versions_after(version) {
            data.export(folder.join(format!("before-version-{next}.json")))?;
            data.batch(|batch| data.open.options.migrate(batch, next))?;
            data.flush()?;
        }
        Ok(data)
    }
}

/// The folder that the system gives to an application's data.
pub(crate) fn app_folder(name: &str) -> Result<PathBuf, Error> {
    if Path::new(name).file_name().is_none_or(|last| last != name) {
        return Err(Error::Refused(format!("{name:?} cannot name an application's folder")));
    }
    let homeless = || Error::Refused("there is no home folder to keep user data in".into());
    Ok(directories::BaseDirs::new().ok_or_else(homeless)?.data_dir().join(name))
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Options");
        fields.field("version", &self.version()).field("accept_loss", &self.accept_loss).finish()
    }
}
