//! Where there are no files or threads. With the feature `web`, a store lives in the browser's
//! storage and the page pumps it. Without, the game brings a storage and does the pumping.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::entries::Changes;
use super::error::Error;
use super::storage::{MemoryStorage, Storage};
use super::store::Store;
use super::stored::LargeName;

cfg_select! {
    feature = "web" => {
        pub(crate) use super::browser::{findings, of_app, tell};
        use super::browser::pump_by_page;

        /// Milliseconds since 1970.
        pub(crate) fn now() -> Option<u64> {
            Some(js_sys::Date::now() as u64)
        }
    }
    _ => {
        use super::opening::{Findings, Manner, Purpose};

        pub(crate) fn of_app(_: &str, _: Manner) -> Result<Box<dyn Storage>, Error> {
            Err(Error::Refused("the browser's storage needs config-core's feature `web`".into()))
        }

        pub(crate) fn tell(_: &mut dyn Storage, _: Purpose) {}

        pub(crate) fn findings(_: &mut dyn Storage) -> Findings {
            Findings::default()
        }

        /// Without JavaScript there is no clock.
        pub(crate) fn now() -> Option<u64> {
            None
        }

        fn pump_by_page(_: &Arc<Store>, _: bool) -> bool {
            false
        }
    }
}

/// Memory needs no deleting.
pub(crate) struct Temporary;

/// The page's timer, which ends by itself once the store has gone.
pub(crate) struct Pump;

pub(crate) fn in_folder(_: &Path) -> Result<Box<dyn Storage>, Error> {
    Err(no_folders())
}

pub(crate) fn temporary() -> Result<(Box<dyn Storage>, Temporary), Error> {
    Ok((Box::new(MemoryStorage::new()), Temporary))
}

/// `None` if the game has to do the pumping.
pub(crate) fn start_pump(store: &Arc<Store>, is_wanted: bool) -> io::Result<Option<Pump>> {
    Ok(pump_by_page(store, is_wanted).then_some(Pump))
}

// Only the disk's storage keeps values in files of their own.
pub(crate) fn moved_to_disk(_: &mut dyn Storage) -> Changes {
    Changes::new()
}

pub(crate) fn tidy(_: &mut dyn Storage) {}

pub(crate) fn read_exported(_: &Path, _: LargeName) -> io::Result<Option<Vec<u8>>> {
    Ok(None)
}

/// A web page has none.
pub fn app_folder(_: &str) -> Result<std::path::PathBuf, Error> {
    Err(no_folders())
}

/// No process has a folder open, since there are none.
pub fn is_in_use(_: &Path) -> bool {
    false
}

fn no_folders() -> Error {
    Error::Refused("a web page has no folders: open user data with `for_app`".into())
}
