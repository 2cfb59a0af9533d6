//! The part of a store that is in IndexedDB: a record for each entry, and the number of their commit.

use std::cell::Cell;
use std::io;
use std::rc::Rc;

use js_sys::{Array, Object, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DomException, IdbDatabase, IdbFactory, IdbObjectStore, IdbRequest, IdbTransaction};

use super::page::{Listener, io_error, option};
use crate::entries::{Changes, Entries};
use crate::error::Error;

const VERSION: u32 = 1;
/// The two object stores, and the only key of the second.
const ENTRIES: &str = "entries";
const HEAD: &str = "head";
const COMMIT: &str = "commit";

// web-sys has these two only among its unstable APIs.
#[wasm_bindgen]
extern "C" {
    type Connection;
    #[wasm_bindgen(method, catch)]
    fn transaction(
        this: &Connection,
        stores: &Array,
        mode: &str,
        options: &Object,
    ) -> Result<IdbTransaction, JsValue>;

    type Ending;
    #[wasm_bindgen(method, catch)]
    fn commit(this: &Ending) -> Result<(), JsValue>;
}

pub(super) struct Database {
    connection: IdbDatabase,
    is_gone: Rc<Cell<bool>>,
    _listeners: [Listener; 2],
}

/// What one transaction does.
pub(super) struct Write {
    /// The number that the entries then have.
    pub commit: u32,
    /// Whether the changes are all of the store.
    pub starts_afresh: bool,
    pub changes: Changes,
}

impl Database {
    pub async fn open(factory: &IdbFactory, name: &str) -> io::Result<Self> {
        let request = factory.open_with_u32(name, VERSION).map_err(io_error)?;
        let opening = request.clone();
        let _maker = Listener::new(&request, "upgradeneeded", move || {
            // If this fails, so does the first transaction.
            let Ok(new) = opening.result().map(IdbDatabase::from) else { return };
            let _ = new.create_object_store(ENTRIES).and(new.create_object_store(HEAD));
        });
        let connection = IdbDatabase::from(answer(&request).await.map_err(|thrown| {
            match thrown.dyn_ref::<DomException>().filter(|it| it.name() == "VersionError") {
                Some(_) => Error::NewerFormat { found: VERSION + 1 }.into(),
                None => io_error(thrown),
            }
        })?);
        // A page that deletes the database waits until it is closed here.
        let is_gone = Rc::new(Cell::new(false));
        let _listeners = ["versionchange", "close"].map(|event| {
            let (closing, is_gone) = (connection.clone(), is_gone.clone());
            Listener::new(&connection, event, move || {
                is_gone.set(true);
                closing.close();
            })
        });
        Ok(Self { connection, is_gone, _listeners })
    }

    /// Whether it has been deleted, or taken over by a later format.
    pub fn is_gone(&self) -> bool {
        self.is_gone.get()
    }

    /// The entries, and the number of their commit. That is 0 in a new database.
    pub async fn read(&self) -> io::Result<(u32, Entries)> {
        let read = async {
            let (_, stored, head) = self.begin("readonly")?;
            let requests = [stored.get_all_keys()?, stored.get_all()?, head.get(&COMMIT.into())?];
            // Requests are answered in their order.
            let commit = answer(&requests[2]).await?.as_f64().unwrap_or(0.0) as u32;
            let (keys, values) =
                (Array::from(&requests[0].result()?), Array::from(&requests[1].result()?));
            let mut entries = Entries::new();
            for (key, value) in keys.iter().zip(values.iter()) {
                let key = key.as_string().ok_or("IndexedDB has a key that is no text")?;
                let value: &Uint8Array =
                    value.dyn_ref().ok_or("IndexedDB has a value that is no bytes")?;
                entries.insert(&key, &value.to_vec());
            }
            Ok((commit, entries))
        };
        read.await.map_err(io_error)
    }

    /// Makes all of it or none.
    pub async fn write(&self, write: &Write) -> io::Result<()> {
        let (transaction, stored, head) = self.begin("readwrite").map_err(io_error)?;
        if let Err(thrown) = put(write, &stored, &head) {
            // The requests so far would otherwise be committed.
            let _ = transaction.abort();
            return Err(io_error(thrown));
        }
        let ended = Promise::new(&mut |resolve, reject| {
            transaction.set_oncomplete(Some(&resolve));
            transaction.set_onabort(Some(&reject));
        });
        // So it ends even if the page does first. A browser that lacks the call commits a bit later.
        let _ = transaction.unchecked_ref::<Ending>().commit();
        let reason = |event| transaction.error().map_or(event, JsValue::from);
        JsFuture::from(ended).await.map(drop).map_err(|event| io_error(reason(event)))
    }

    fn begin(
        &self,
        mode: &str,
    ) -> Result<(IdbTransaction, IdbObjectStore, IdbObjectStore), JsValue> {
        let stores = Array::of2(&ENTRIES.into(), &HEAD.into());
        let connection: &Connection = self.connection.unchecked_ref();
        let transaction = connection.transaction(&stores, mode, &option("durability", "strict"))?;
        let (stored, head) = (transaction.object_store(ENTRIES)?, transaction.object_store(HEAD)?);
        Ok((transaction, stored, head))
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        self.connection.close();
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
    head.put_with_key(&write.commit.into(), &COMMIT.into()).map(drop)
}

async fn answer(request: &IdbRequest) -> Result<JsValue, JsValue> {
    let answered = Promise::new(&mut |resolve, reject| {
        request.set_onsuccess(Some(&resolve));
        request.set_onerror(Some(&reject));
    });
    match JsFuture::from(answered).await {
        Ok(_) => request.result(),
        Err(event) => Err(request.error()?.map_or(event, JsValue::from)),
    }
}
