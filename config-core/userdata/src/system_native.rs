//! Where there are files and threads: a store lives in a folder, and a thread pumps it.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::SystemTime;

use super::disk::DiskStorage;
pub use super::disk::is_in_use;
pub(crate) use super::disk::read_exported;
use super::entries::Changes;
use super::error::Error;
use super::opening::{Findings, Manner, Purpose};
use super::storage::Storage;
use super::store::{COMMIT_EVERY, Store};

/// Deletes a temporary store when it is dropped.
pub(crate) type Temporary = tempfile::TempDir;

pub(crate) fn in_folder(folder: &Path) -> Result<Box<dyn Storage>, Error> {
    Ok(Box::new(DiskStorage::new(folder)))
}

pub(crate) fn of_app(name: &str, _: Manner) -> Result<Box<dyn Storage>, Error> {
    in_folder(&app_folder(name)?.join("userdata"))
}

pub(crate) fn temporary() -> Result<(Box<dyn Storage>, Temporary), Error> {
    let folder = Temporary::new().map_err(Error::at(&std::env::temp_dir()))?;
    Ok((in_folder(folder.path())?, folder))
}

/// The folder that the system gives to an application's data.
pub fn app_folder(name: &str) -> Result<PathBuf, Error> {
    if Path::new(name).file_name().is_none_or(|last| last != name) {
        return Err(Error::Refused(format!("{name:?} cannot name an application's folder")));
    }
    let homeless = || {
        Error::Refused("there is no home folder to keep user data in: name a folder for it".into())
    };
    Ok(directories::BaseDirs::new().ok_or_else(homeless)?.data_dir().join(name))
}

/// Comes before the load.
pub(crate) fn tell(storage: &mut dyn Storage, purpose: Purpose) {
    if let Some(disk) = as_disk(storage) {
        disk.purpose = purpose;
    }
}

pub(crate) fn findings(storage: &mut dyn Storage) -> Findings {
    let Some(disk) = as_disk(storage) else { return Findings::default() };
    let (recovery, problem) = (disk.recovery.take(), disk.problem.take());
    Findings { folder: disk.path().to_owned(), recovery, problem, is_blocked: false }
}

/// The large values that the last commit has put into files.
pub(crate) fn moved_to_disk(storage: &mut dyn Storage) -> Changes {
    as_disk(storage).map(|disk| std::mem::take(&mut disk.moved_to_disk)).unwrap_or_default()
}

/// Lets the storage remove the files of the values that the last commit has replaced.
pub(crate) fn tidy(storage: &mut dyn Storage) {
    if let Some(disk) = as_disk(storage) {
        disk.tidy();
    }
}

/// Milliseconds since 1970.
pub(crate) fn now() -> Option<u64> {
    SystemTime::UNIX_EPOCH.elapsed().ok()?.as_millis().try_into().ok()
}

fn as_disk(storage: &mut dyn Storage) -> Option<&mut DiskStorage> {
    (storage as &mut dyn Any).downcast_mut()
}

/// The thread that pumps a store. Dropping this waits for it.
pub(crate) struct Pump(Option<(Sender<()>, JoinHandle<()>)>);

/// `None` if the game has to do the pumping.
pub(crate) fn start_pump(store: &Arc<Store>, is_wanted: bool) -> io::Result<Option<Pump>> {
    if !is_wanted {
        return Ok(None);
    }
    let (store, (stop, stopped)) = (store.clone(), mpsc::channel());
    let thread = thread::Builder::new().name("userdata".into()).spawn(move || {
        while stopped.recv_timeout(COMMIT_EVERY) == Err(RecvTimeoutError::Timeout) {
            store.pump(COMMIT_EVERY);
        }
    })?;
    Ok(Some(Pump(Some((stop, thread)))))
}

impl Drop for Pump {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.0.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
