//! `BrowserStorage`: loading a store in a page, at once or asynchronously.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;
use std::task::Waker;
use std::time::Duration;
use std::{fmt, io};

use send_wrapper::SendWrapper;
use wasm_bindgen_futures::spawn_local;
use web_sys::Window;

use super::database::Database;
use super::open_store::{Loaded, OpenStore};
use super::page::Waiters;
use super::recent::Item;
use super::turn::Turn;
use crate::entries::Entries;
use crate::error::Error;
use crate::opening::{Findings, Manner, Purpose};
use crate::recovery::Recovery;
use crate::storage::{Commit, Storage};

const BLOCKED: &str = "the browser blocks storage for this page, so nothing outlasts it";

/// The [`Storage`] in a web page, which [`UserData::for_app`](crate::UserData::for_app) uses there.
///
/// Name it only to wrap it in a storage of your own. Where the browser blocks storage, a wrapped
/// one loads nothing and fails every commit. It must stay on the page's own thread.
pub struct BrowserStorage {
    /// With the prefix of all that this library keeps in a browser.
    name: String,
    load: fn(&mut Self, Window, web_sys::Storage) -> io::Result<Entries>,
    is_read_only: bool,
    /// Whether the opener looks at the recovery, so that a loss need not fail the load.
    reports_loss: bool,
    recovery: Option<Recovery>,
    is_blocked: bool,
    in_page: SendWrapper<InPage>,
}

#[derive(Default)]
struct InPage {
    open: Option<OpenStore>,
    /// Until the lock has answered.
    turn: Option<Turn>,
    /// Once the reading of IndexedDB has begun, the place for its outcome.
    loading: Option<Place>,
    waiters: Waiters,
}

type Place = Rc<RefCell<Option<io::Result<Loaded>>>>;

impl BrowserStorage {
    /// The store of that name, in localStorage with a copy in IndexedDB. Nothing is read before the load.
    pub fn new(name: &str) -> Self {
        Self {
            name: format!("config-core/{name}"),
            load: Self::load_at_once,
            is_read_only: false,
            reports_loss: false,
            recovery: None,
            is_blocked: false,
            in_page: SendWrapper::new(InPage::default()),
        }
    }

    /// The same store, which goes on into IndexedDB. It needs
    /// [`open_in_async`](crate::Options::open_in_async).
    pub fn with_indexed_db(name: &str) -> Self {
        Self { load: Self::load_later, ..Self::new(name) }
    }

    fn load_at_once(&mut self, window: Window, local: web_sys::Storage) -> io::Result<Entries> {
        let (turn, waiters) = (self.turn(&window, &local), self.in_page.waiters.clone());
        self.keep(OpenStore::load(turn, Item::read(local, &self.name)?, None, waiters))
    }

    fn load_later(&mut self, window: Window, local: web_sys::Storage) -> io::Result<Entries> {
        let pending = Err(io::ErrorKind::WouldBlock.into());
        if let Some(place) = &self.in_page.loading {
            return place.take().map_or(pending, |loaded| self.keep(loaded));
        }
        // What is read after the lock is granted stays true.
        let turn = self.turn(&window, &local);
        if let Some(Err(error)) = turn.as_ref().map(Turn::check_lock) {
            self.in_page.turn = turn;
            return Err(error);
        }
        let place = self.in_page.loading.insert(Rc::default()).clone();
        let (name, waiters) = (self.name.clone(), self.in_page.waiters.clone());
        spawn_local(async move {
            let load = async {
                // Beside another tab, IndexedDB may move on meanwhile, but cannot fall behind this.
                let recent = Item::read(local, &name)?;
                let database = Database::open(&name).await?;
                OpenStore::load(turn, recent, database, waiters.clone())
            };
            let loaded = load.await;
            place.replace(Some(loaded));
            waiters.wake();
        });
        pending
    }

    fn turn(&mut self, window: &Window, local: &web_sys::Storage) -> Option<Turn> {
        let asked = self.in_page.turn.take();
        let ask = || Turn::ask(&self.name, window, local.clone(), self.in_page.waiters.clone());
        (!self.is_read_only).then(|| asked.unwrap_or_else(ask))
    }

    fn keep(&mut self, loaded: io::Result<Loaded>) -> io::Result<Entries> {
        let Loaded { store, entries, recovery } = loaded?;
        if let Some(loss) = recovery.clone().filter(|_| !self.reports_loss) {
            return Err(Error::DataLost(loss).into());
        }
        (self.in_page.open, self.recovery) = (Some(store), recovery);
        Ok(entries)
    }

    fn open(&self) -> io::Result<&OpenStore> {
        let blocked = || io::Error::new(io::ErrorKind::Unsupported, BLOCKED);
        self.in_page.open.as_ref().ok_or_else(blocked)
    }
}

impl Storage for BrowserStorage {
    fn load(&mut self) -> io::Result<Entries> {
        let window = web_sys::window();
        let local = window.as_ref().and_then(|window| window.local_storage().ok()?);
        let Some((window, local)) = window.zip(local) else {
            self.is_blocked = true;
            return Ok(Entries::new());
        };
        (self.load)(self, window, local)
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        self.open()?.commit(commit.changes)
    }

    fn verify(&mut self) -> io::Result<()> {
        self.open()?.check()
    }

    fn wake_when_ready(&mut self, waker: &Waker) {
        self.in_page.waiters.add(waker);
    }

    fn maintain(&mut self, _: &Entries, elapsed: Duration) {
        self.in_page.open.iter().for_each(|open| open.maintain(elapsed));
    }
}

impl fmt::Debug for BrowserStorage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("BrowserStorage").field(&self.name).finish()
    }
}

#[inline]
pub(crate) fn of_app(name: &str, manner: Manner) -> Result<Box<dyn Storage>, Error> {
    if name.is_empty() {
        return Err(Error::Refused("an application needs a name".into()));
    }
    Ok(Box::new(match manner {
        Manner::AtOnce => BrowserStorage::new(name),
        Manner::Asynchronous => BrowserStorage::with_indexed_db(name),
    }))
}

/// Comes before the load.
pub(crate) fn tell(storage: &mut dyn Storage, purpose: Purpose) {
    if let Some(browser) = as_browser(storage) {
        (browser.is_read_only, browser.reports_loss) = (purpose.is_read_only, !purpose.is_wrapped);
    }
}

pub(crate) fn findings(storage: &mut dyn Storage) -> Findings {
    let Some(browser) = as_browser(storage) else { return Findings::default() };
    let (is_blocked, recovery) = (browser.is_blocked, browser.recovery.take());
    Findings {
        is_blocked,
        recovery,
        problem: is_blocked.then(|| BLOCKED.into()),
        ..Findings::default()
    }
}

fn as_browser(storage: &mut dyn Storage) -> Option<&mut BrowserStorage> {
    (storage as &mut dyn Any).downcast_mut()
}
