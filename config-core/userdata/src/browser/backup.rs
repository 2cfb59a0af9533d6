//! For a store that lives in localStorage alone: a copy of its item in IndexedDB, after each commit.
//!
//! Chromium writes localStorage to the disk at most once a minute, and a large item far less often. So after the browser
//! is killed, the item may be minutes older than the copy. A store that opens at once can only read the item, and learns
//! of the copy a moment later. By then the game has read the old values, and would save on top of them. So the copy is put in
//! the item's place, and the page is loaded again.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use js_sys::Reflect;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::spawn_local;
use web_sys::Storage;

use super::database::Database;
use super::page::{REST, sleep};
use super::recent::{Position, Recent};

/// Its work goes on after the store has gone, so that the last commit is copied too.
pub(super) struct Backup {
    database: Database,
    local: Storage,
    key: String,
    /// The item's text as this store last read or wrote it.
    text: RefCell<JsValue>,
    /// While it is, a new text needs no task of its own. It stays set once the item has turned out to be old.
    is_busy: Cell<bool>,
}

impl Backup {
    /// `text` is the item's as it was opened, and `opened` says how far that had come.
    pub fn start(
        database: Database,
        (local, key): (Storage, String),
        text: JsValue,
        opened: Position,
    ) -> Rc<Self> {
        let backup =
            Rc::new(Self { database, local, key, text: text.into(), is_busy: true.into() });
        let this = backup.clone();
        spawn_local(async move {
            // Without an answer, the game goes on from the item, which is then the one to keep.
            let copy = this.database.read_copy().await.ok().flatten().unwrap_or_default();
            let is_later =
                matches!(Recent::from_text(&copy), Ok(Some(it)) if it.position() > opened);
            if is_later && !this.is_ours() {
                return;
            }
            // The store then finds that its item has changed, and commits nothing more.
            if is_later && this.local.set_item(&this.key, &copy).is_ok() {
                let _ = web_sys::window().map(|window| window.location().reload());
                return;
            }
            this.copy_until_current(copy.into()).await;
        });
        backup
    }

    /// Comes after each write of the item.
    pub fn keep(self: &Rc<Self>, text: JsValue) {
        let before = self.text.replace(text);
        if !self.is_busy.replace(true) {
            spawn_local(self.clone().copy_until_current(before));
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
