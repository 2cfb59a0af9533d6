//! For a store that lives in localStorage alone: a copy of its item in IndexedDB, after each commit.
//!
//! Chromium writes localStorage to the disk at most once a minute, and a large item far less often. So after the browser
//! is killed, the item may be minutes older than the copy. A store that opens at once can only read the item, and learns
//! of the copy a moment later. By then the game has read the old values, and would save on top of them. So the copy is put in
//! the item's place, and the page is loaded again.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::{Rc, Weak};

use js_sys::Reflect;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::Storage;

use super::database::Database;
use super::page::{REST, sleep};
use super::recent::{Position, Recent};

thread_local! {
    /// All that are at work in this page.
    static RUNNING: RefCell<Vec<Weak<Backup>>> = const { RefCell::new(Vec::new()) };
}

/// Its work goes on after the store has gone, so that the last commit is copied too.
pub(super) struct Backup {
    database: Database,
    local: Storage,
    key: String,
    /// The item's text as this page last read or wrote it.
    text: RefCell<JsValue>,
    /// While it is, a new text needs no task of its own. It stays set once the item has turned out to be old.
    is_busy: Cell<bool>,
    /// Whether the copy is the later one, and localStorage has no room for it.
    lacks_room: Cell<bool>,
}

impl Backup {
    /// `text` is the item's as it was opened, and `opened` says how far that had come.
    pub fn start(
        database: Database,
        (local, key): (Storage, String),
        text: JsValue,
        opened: Position,
    ) -> Rc<Self> {
        // A game may open, save and drop a store many times before the copy has been read. The item then counts more commits
        // than the copy, all on top of an old state. So only the first opening may be compared.
        let mut running =
            RUNNING.take().into_iter().filter_map(|it| it.upgrade()).collect::<Vec<_>>();
        let same = running.iter().find(|it| it.key == key && it.is_ours()).cloned();
        let backup = same.unwrap_or_else(|| {
            let (text, is_busy, lacks_room) = (text.into(), true.into(), false.into());
            let new = Rc::new(Self { database, local, key, text, is_busy, lacks_room });
            spawn_local(new.clone().compare_with_copy(opened));
            running.push(new.clone());
            new
        });
        RUNNING.set(running.iter().map(Rc::downgrade).collect());
        backup
    }

    /// Fails if a commit would go on top of an old state.
    pub fn check(&self) -> io::Result<()> {
        let why = "the latest save is in IndexedDB, and localStorage has no room for it: \
                   make room and reload the page, or open it with `for_app_async`";
        if self.lacks_room.get() {
            Err(io::Error::new(io::ErrorKind::StorageFull, why))
        } else {
            Ok(())
        }
    }

    /// Comes after each write of the item.
    pub fn keep(self: &Rc<Self>, text: JsValue) {
        let before = self.text.replace(text);
        if !self.is_busy.replace(true) {
            spawn_local(self.clone().copy_until_current(before));
        }
    }

    async fn compare_with_copy(self: Rc<Self>, opened: Position) {
        // Without an answer, the game goes on from the item, which is then the one to keep.
        let (copy, has_reloaded) = self.database.read_copy().await.unwrap_or_default();
        let copy = copy.unwrap_or_default();
        if !matches!(Recent::from_text(&copy), Ok(Some(it)) if it.position() > opened) {
            if has_reloaded {
                // At worst, the player has to reload the page by hand the next time.
                let _ = self.database.write_has_reloaded(false).await;
            }
            self.copy_until_current(copy.into()).await;
        } else if self.is_ours() {
            self.put_back(&copy, has_reloaded).await;
        }
    }

    /// The store then finds that its item has changed, and commits nothing more.
    async fn put_back(&self, copy: &str, has_reloaded: bool) {
        if self.local.set_item(&self.key, copy).is_err() {
            self.lacks_room.set(true);
            // Or else the first commits of each start would add up, until the old state passed for the later one.
            let _ = self.local.remove_item(&self.key);
            return;
        }
        // Only once: a page that clears localStorage as it starts would otherwise be loaded for ever.
        if !has_reloaded && self.database.write_has_reloaded(true).await.is_ok() {
            let _ = web_sys::window().map(|window| window.location().reload());
        }
    }

    async fn copy_until_current(self: Rc<Self>, mut copied: JsValue) {
        loop {
            let text = self.text.borrow().clone();
            if text == copied || text.is_undefined() || !self.is_ours() {
                return self.is_busy.set(false);
            }
            match self.database.write_copy(&text).await {
                Ok(()) => copied = text,
                Err(_) if Rc::strong_count(&self) == 1 => return,
                Err(_) => sleep(REST).await,
            }
        }
    }

    /// Whether no other tab has saved since. If one has, it keeps the copy.
    fn is_ours(&self) -> bool {
        Reflect::get(&self.local, &(&self.key).into()).is_ok_and(|text| text == *self.text.borrow())
    }
}
