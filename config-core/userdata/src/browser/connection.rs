//! The connection to one IndexedDB database, which is made again whenever the browser has closed it.
//!
//! Safari closes that of a tab in the background, and the data is still there. Any browser closes it when the site's data is
//! cleared. Only the next connection can tell the two apart: in the second case it has to make the database anew.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;

use js_sys::{Array, Object, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{IdbDatabase, IdbFactory, IdbRequest, IdbTransaction};

use super::page::{Listener, io_error, is_named, option};
use crate::error::Error;

const VERSION: u32 = 1;

// web-sys has the options only among its unstable APIs.
#[wasm_bindgen]
extern "C" {
    type WithOptions;
    #[wasm_bindgen(method, catch)]
    fn transaction(
        this: &WithOptions,
        stores: &Array,
        mode: &str,
        options: &Object,
    ) -> Result<IdbTransaction, JsValue>;
}

pub(super) struct Connection {
    factory: IdbFactory,
    name: String,
    stores: [&'static str; 2],
    /// The latest, which may have been closed since.
    open: RefCell<Option<Open>>,
    /// Whether the database has been deleted, or taken over by a later format, since the first connection.
    pub is_gone: Rc<Cell<bool>>,
}

struct Open {
    database: IdbDatabase,
    is_closed: Rc<Cell<bool>>,
    _listeners: [Listener; 2],
}

impl Connection {
    /// It connects with the first transaction. A new database gets the object `stores`.
    pub fn new(factory: IdbFactory, name: &str, stores: [&'static str; 2]) -> Self {
        Self {
            factory,
            name: name.into(),
            stores,
            open: RefCell::default(),
            is_gone: Rc::default(),
        }
    }

    pub fn is_closed(&self) -> bool {
        self.open.borrow().as_ref().is_some_and(|open| open.is_closed.get())
    }

    /// Makes the next transaction connect again. A browser may fail each one without ever saying that it has closed.
    pub fn distrust(&self) {
        self.open.borrow().iter().for_each(|open| open.is_closed.set(true));
    }

    /// A transaction over all the object stores.
    pub async fn begin(&self, mode: &str) -> io::Result<IdbTransaction> {
        let stores = Array::from_iter(self.stores.map(JsValue::from));
        let begin = |open: &Open| {
            let database: &WithOptions = open.database.unchecked_ref();
            database.transaction(&stores, mode, &option("durability", "strict"))
        };
        let begun = self.open.borrow().as_ref().filter(|open| !open.is_closed.get()).map(begin);
        if let Some(Ok(transaction)) = begun {
            return Ok(transaction);
        }
        let mut open = self.connect().await?;
        // A page that was closed while it made the database may have left it without stores, and so without data.
        if open.database.object_store_names().length() == 0 {
            drop(open);
            let deletion = self.factory.delete_database(&self.name).map_err(io_error)?;
            answer(&deletion).await.map_err(io_error)?;
            open = self.connect().await?;
        }
        let begun = begin(&open);
        self.open.replace(Some(open));
        begun.map_err(io_error)
    }

    async fn connect(&self) -> io::Result<Open> {
        let request = self.factory.open_with_u32(&self.name, VERSION).map_err(io_error)?;
        let (opening, stores, is_gone) = (request.clone(), self.stores, self.is_gone.clone());
        let has_connected = self.open.borrow().is_some();
        let _maker = Listener::new(&request, "upgradeneeded", move || {
            is_gone.set(has_connected);
            let Ok(new) = opening.result().map(IdbDatabase::from) else { return };
            for store in stores {
                // If this fails, so does the first transaction.
                let _ = new.create_object_store(store);
            }
        });
        let database = IdbDatabase::from(answer(&request).await.map_err(|thrown| {
            if is_named(&thrown, &["VersionError"]) {
                return Error::NewerFormat { found: VERSION + 1 }.into();
            }
            io_error(thrown)
        })?);

        let is_closed = Rc::new(Cell::new(false));
        let on = |event, flag: &Rc<Cell<bool>>| {
            let (closing, flag) = (database.clone(), flag.clone());
            Listener::new(&database, event, move || {
                flag.set(true);
                // A page that deletes the database waits until it is closed here.
                closing.close();
            })
        };
        let _listeners = [on("close", &is_closed), on("versionchange", &self.is_gone)];
        Ok(Open { database, is_closed, _listeners })
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        self.database.close();
    }
}

/// Call it before the request has been answered.
pub(super) async fn answer(request: &IdbRequest) -> Result<JsValue, JsValue> {
    let answered = Promise::new(&mut |resolve, reject| {
        request.set_onsuccess(Some(&resolve));
        request.set_onerror(Some(&reject));
    });
    match JsFuture::from(answered).await {
        Ok(_) => request.result(),
        Err(event) => Err(request.error()?.map_or(event, JsValue::from)),
    }
}
