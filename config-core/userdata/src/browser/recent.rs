//! The part of a store that is in localStorage. It is one item, so that it is replaced whole.

use std::io;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use js_sys::Reflect;
use wasm_bindgen::JsValue;
use web_sys::Storage;

use super::backup::Backup;
use super::database::Database;
use super::page::{full, io_error};
use crate::entries::{Changes, Entries};
use crate::error::Error;
use crate::frames::{Kind, state_from_bytes, state_to_bytes};

const KIND: Kind = Kind { magic: b"config-core browser store", version: 1 };
/// In the item: the keys of the two numbers and of `has_database`, and how those of the changes start.
const COMMIT: &str = "c";
const BASE: &str = "b";
const HAS_DATABASE: &str = "d";
const SET: &str = "+";
const REMOVED: &str = "-";

/// Browsers give a site about 5 Mi characters, which hold less than this as base64.
const MAX_BYTES: usize = 4 << 20;

#[derive(Clone, Default)]
pub(super) struct Recent {
    /// How many commits there have been.
    pub commit: u32,
    /// The commit that IndexedDB holds at least. At 0, the changes are all of the store.
    pub base: u32,
    /// Whether the store has been opened with IndexedDB, and so may go on there.
    pub has_database: bool,
    pub changes: Changes,
}

/// How far a store has come: its commits, and whether it has moved into IndexedDB. The greater is the later.
pub(super) type Position = (u32, bool);

pub(super) struct Item {
    local: Storage,
    name: String,
    /// Its text as this tab last read or wrote it. It stays in JavaScript, where comparing is cheap.
    known: JsValue,
    backup: Option<Rc<Backup>>,
}

impl Item {
    pub fn read(local: Storage, name: &str) -> io::Result<Self> {
        let mut item =
            Self { local, name: name.to_owned(), known: JsValue::UNDEFINED, backup: None };
        item.known = item.text()?;
        Ok(item)
    }

    /// `None` if it is damaged.
    pub fn content(&self) -> Result<Option<Recent>, Error> {
        self.known.as_string().map_or(Ok(Some(Recent::default())), |text| Recent::from_text(&text))
    }

    /// From now on, each write is copied into IndexedDB.
    pub fn back_up(&mut self, opened: Position) {
        let place = (self.local.clone(), self.key());
        let start = |database| Backup::start(database, place, self.known.clone(), opened);
        self.backup = Database::named(&self.name).map(start);
    }

    /// Moves it to the key that it gives, in the place of any that was set aside before.
    pub fn set_aside(&mut self) -> io::Result<String> {
        let (aside, text) =
            (format!("{}/damaged", self.name), self.known.as_string().unwrap_or_default());
        // There may not be room for both.
        self.local.remove_item(&self.key()).map_err(io_error)?;
        self.known = self.text()?;
        self.local.set_item(&aside, &text).map_err(io_error).map(|()| aside)
    }

    /// Fails if somebody else has changed it.
    pub fn check(&self) -> io::Result<()> {
        self.backup.iter().try_for_each(|backup| backup.check())?;
        if self.text()? == self.known { Ok(()) } else { Err(Error::ChangedElsewhere.into()) }
    }

    pub fn write(&mut self, recent: &Recent) -> io::Result<()> {
        self.check()?;
        self.local.set_item(&self.key(), &recent.to_text()?).map_err(io_error)?;
        self.known = self.text()?;
        self.backup.iter().for_each(|backup| backup.keep(self.known.clone()));
        Ok(())
    }

    fn key(&self) -> String {
        format!("{}/recent", self.name)
    }

    fn text(&self) -> io::Result<JsValue> {
        Reflect::get(&self.local, &self.key().into()).map_err(io_error)
    }
}

impl Recent {
    pub fn position(&self) -> Position {
        (self.commit, self.has_database)
    }

    /// `None` if it is damaged.
    pub fn from_text(text: &str) -> Result<Option<Self>, Error> {
        let parts = state_from_bytes(KIND, &BASE64.decode(text).unwrap_or_default())?;
        Ok(parts.and_then(|(_, parts)| Self::from_parts(&parts)))
    }

    pub fn to_text(&self) -> io::Result<String> {
        let [commit, base] = [self.commit, self.base].map(u32::to_le_bytes);
        let mut parts = vec![(COMMIT.to_owned(), &commit[..]), (BASE.to_owned(), &base[..])];
        parts.extend(self.has_database.then(|| (HAS_DATABASE.to_owned(), &[][..])));
        parts.extend(self.changes.iter().map(|(key, value)| match value {
            Some(value) => ([SET, key].concat(), value.raw()),
            None => ([REMOVED, key].concat(), &[][..]),
        }));
        if parts.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > MAX_BYTES {
            return Err(full());
        }
        Ok(BASE64.encode(state_to_bytes(KIND, parts.iter().map(|(key, value)| (&**key, *value)))))
    }

    fn from_parts(parts: &Entries) -> Option<Self> {
        let number = |key| Some(u32::from_le_bytes(parts.get(key)?.raw().try_into().ok()?));
        let set =
            parts.starting_with(SET).map(|(key, value)| (key[1..].into(), Some(value.clone())));
        let removed = parts.starting_with(REMOVED).map(|(key, _)| (key[1..].into(), None));
        Some(Self {
            commit: number(COMMIT)?,
            base: number(BASE)?,
            has_database: parts.get(HAS_DATABASE).is_some(),
            changes: set.chain(removed).collect(),
        })
    }
}
