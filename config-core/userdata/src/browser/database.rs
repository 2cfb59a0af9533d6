//! The part of a store that is in IndexedDB: a record for each entry, the number of their commit, and a copy of the part that
//! is in localStorage.

use std::io;

use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Event, IdbObjectStore, IdbRequest};

use super::connection::{Connection, answer};
use super::page::{io_error, is_named};
use crate::entries::{Changes, Entries};
use crate::error::Error;
use crate::stored::Stored;

/// The two object stores, and the keys of the second.
const ENTRIES: &str = "entries";
const HEAD: &str = "head";
const COMMIT: &str = "commit";
const COPY: &str = "recent";
const HAS_RELOADED: &str = "reloaded";

/// Browsers keep a large value in a file of its own. These are their errors when that file is missing. Any other may pass.
const FILE_IS_MISSING: [&str; 2] = ["NotReadableError", "NotFoundError"];

// web-sys has this only among its unstable APIs.
#[wasm_bindgen]
extern "C" {
    type Ending;
    #[wasm_bindgen(method, catch)]
    fn commit(this: &Ending) -> Result<(), JsValue>;
}

pub(super) struct Database(Connection);

#[derive(Default)]
pub(super) struct Content {
    /// That is 0 in a new database.
    pub commit: u32,
    pub entries: Entries,
    /// The text of the item in localStorage, as of the last write here.
    pub copy: Option<String>,
}

/// What one transaction does.
pub(super) struct Write {
    /// The number that the entries then have.
    pub commit: u32,
    /// Whether the changes are all of the store.
    pub starts_afresh: bool,
    pub changes: Changes,
    pub copy: Option<String>,
}

impl Database {
    /// `None` if the browser has no IndexedDB. Where it only forbids it, calls fail with `PermissionDenied`.
    pub fn named(name: &str) -> Option<Self> {
        Some(Self(Connection::new(web_sys::window()?.indexed_db().ok()??, name, [ENTRIES, HEAD])))
    }

    /// With all that it holds. `None` if the page may not use IndexedDB.
    pub async fn open(name: &str) -> io::Result<Option<(Self, Content)>> {
        let Some(database) = Self::named(name) else { return Ok(None) };
        let read = database.reading(async |stored, head| {
            let (commit, copy) = (read_commit(head).await?, read_copy(head).await?);
            Ok(Content { commit, copy, entries: read_entries(stored).await? })
        });
        match read.await {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
            content => Ok(Some((database, content?))),
        }
    }

    /// Whether it has been deleted, or taken over by a later format.
    pub fn is_gone(&self) -> bool {
        self.0.is_gone.get()
    }

    /// The next write finds out whether it is gone.
    pub fn has_lost_connection(&self) -> bool {
        self.0.is_closed()
    }

    pub async fn read_commit(&self) -> io::Result<u32> {
        self.reading(async |_, head| read_commit(head).await).await
    }

    /// With whether the page has been reloaded for its sake, and no start has found it in localStorage since.
    pub async fn read_copy(&self) -> io::Result<(Option<String>, bool)> {
        let read = self.reading(async |_, head| {
            let has_reloaded = answer(&head.get(&HAS_RELOADED.into())?).await?.is_truthy();
            Ok((read_copy(head).await?, has_reloaded))
        });
        read.await
    }

    /// Makes all of it or none.
    pub async fn write(&self, write: &Write) -> io::Result<()> {
        let put = |stored: &IdbObjectStore, head: &IdbObjectStore| {
            if self.is_gone() && !write.starts_afresh {
                return Err(Error::ChangedElsewhere.into());
            }
            put(write, stored, head).map_err(io_error)
        };
        self.writing(put).await.inspect(|()| self.0.is_gone.set(false))
    }

    pub async fn write_copy(&self, text: &JsValue) -> io::Result<()> {
        self.write_head(COPY, text).await
    }

    pub async fn write_has_reloaded(&self, has_reloaded: bool) -> io::Result<()> {
        self.write_head(HAS_RELOADED, &has_reloaded.into()).await
    }

    async fn write_head(&self, key: &str, value: &JsValue) -> io::Result<()> {
        self.writing(|_, head| head.put_with_key(value, &key.into()).map(drop).map_err(io_error))
            .await
    }

    async fn reading<T>(
        &self,
        read: impl AsyncFnOnce(&IdbObjectStore, &IdbObjectStore) -> Result<T, JsValue>,
    ) -> io::Result<T> {
        let transaction = self.0.begin("readonly").await?;
        // Otherwise one value that cannot be read would end the transaction.
        let go_on = Closure::<dyn Fn(Event)>::new(|event: Event| event.prevent_default());
        transaction.set_onerror(Some(go_on.as_ref().unchecked_ref()));
        let read = async {
            read(&transaction.object_store(ENTRIES)?, &transaction.object_store(HEAD)?).await
        };
        let outcome = read.await.map_err(io_error);
        transaction.set_onerror(None);
        outcome.inspect_err(|_| self.0.distrust())
    }

    async fn writing(
        &self,
        write: impl FnOnce(&IdbObjectStore, &IdbObjectStore) -> io::Result<()>,
    ) -> io::Result<()> {
        let transaction = self.0.begin("readwrite").await?;
        let store = |name| transaction.object_store(name).map_err(io_error);
        if let Err(error) = write(&store(ENTRIES)?, &store(HEAD)?) {
            // The requests so far would otherwise be committed.
            let _ = transaction.abort();
            return Err(error);
        }
        let ended = Promise::new(&mut |resolve, reject| {
            transaction.set_oncomplete(Some(&resolve));
            transaction.set_onabort(Some(&reject));
        });
        // So it ends even if the page does first. A browser that lacks the call commits a bit later.
        let _ = transaction.unchecked_ref::<Ending>().commit();
        let Err(event) = JsFuture::from(ended).await else { return Ok(()) };
        let error = io_error(transaction.error().map_or(event, JsValue::from));
        if error.kind() != io::ErrorKind::StorageFull {
            self.0.distrust();
        }
        Err(error)
    }
}

async fn read_commit(head: &IdbObjectStore) -> Result<u32, JsValue> {
    Ok(answer(&head.get(&COMMIT.into())?).await?.as_f64().unwrap_or(0.0) as u32)
}

async fn read_copy(head: &IdbObjectStore) -> Result<Option<String>, JsValue> {
    Ok(unless_missing(&head.get(&COPY.into())?).await?.and_then(|text| text.as_string()))
}

/// A value whose file is missing is marked as lost, so that only reading its key is an error.
async fn read_entries(stored: &IdbObjectStore) -> Result<Entries, JsValue> {
    let keys = Array::from(&answer(&stored.get_all_keys()?).await?);
    // One request for all is many times faster, and fails if any is missing.
    let all = unless_missing(&stored.get_all()?).await?.map(|values| Array::from(&values));
    let mut entries = Entries::new();
    for (index, key) in (0..).zip(keys.iter()) {
        let value = match &all {
            Some(all) => Some(all.get(index)),
            None => unless_missing(&stored.get(&key)?).await?,
        };
        let value = match value.as_ref().and_then(JsCast::dyn_ref::<Uint8Array>) {
            Some(bytes) => bytes.to_vec().into(),
            None => Stored::lost(),
        };
        let key = key.as_string().ok_or("IndexedDB has a key that is no text")?;
        entries.change(key.into(), Some(value));
    }
    Ok(entries)
}

async fn unless_missing(request: &IdbRequest) -> Result<Option<JsValue>, JsValue> {
    match answer(request).await {
        Err(thrown) if is_named(&thrown, &FILE_IS_MISSING) => Ok(None),
        value => value.map(Some),
    }
}

fn put(write: &Write, stored: &IdbObjectStore, head: &IdbObjectStore) -> Result<(), JsValue> {
    if write.starts_afresh {
        stored.clear()?;
    }
    for (key, value) in &write.changes {
        let key = JsValue::from(key.as_str());
        match value {
            Some(value) => stored.put_with_key(&Uint8Array::from(value.raw()), &key)?,
            None => stored.delete(&key)?,
        };
    }
    if let Some(copy) = &write.copy {
        head.put_with_key(&copy.into(), &COPY.into())?;
    }
    head.put_with_key(&write.commit.into(), &COMMIT.into()).map(drop)
}
