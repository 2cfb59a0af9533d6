//! The part of a store that is in localStorage. It is one item, so that it is replaced whole.

use std::io;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use js_sys::Reflect;
use wasm_bindgen::JsValue;
use web_sys::Storage;

use super::page::{full, io_error};
use crate::userdata::entries::{Changes, Entries};
use crate::userdata::frames::{Kind, state_from_bytes, state_to_bytes};

const KIND: Kind = Kind { magic: b"config-core browser store", version: 1 };
/// In the item: the keys of the two numbers, and how those of the changes start.
const COMMIT: &str = "c";
const BASE: &str = "b";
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
    pub changes: Changes,
}

pub(super) struct Item {
    local: Storage,
    key: String,
    /// Its text as this tab last read or wrote it. It stays in JavaScript, where comparing is cheap.
    known: JsValue,
}

impl Item {
    pub fn read(local: Storage, name: &str) -> io::Result<(Self, Recent)> {
        let mut item = Self { local, key: format!("{name}/recent"), known: JsValue::UNDEFINED };
        item.known = item.text()?;
        let recent = item.known.as_string().map(|text| Recent::from_text(&text)).transpose()?;
        Ok((item, recent.unwrap_or_default()))
    }

    /// Fails if somebody else has changed it.
    pub fn check(&self) -> io::Result<()> {
        if self.text()? == self.known {
            return Ok(());
        }
        Err(io::Error::other(
            "another tab has saved since this page opened it, or the site's data was cleared; \
             export what should be kept, and reload the page",
        ))
    }

    pub fn write(&mut self, recent: &Recent) -> io::Result<()> {
        self.check()?;
        self.local.set_item(&self.key, &recent.to_text()?).map_err(io_error)?;
        self.known = self.text()?;
        Ok(())
    }

    fn text(&self) -> io::Result<JsValue> {
        Reflect::get(&self.local, &self.key.as_str().into()).map_err(io_error)
    }
}

impl Recent {
    fn to_text(&self) -> io::Result<String> {
        let [commit, base] = [self.commit, self.base].map(u32::to_le_bytes);
        let mut parts = vec![(COMMIT.to_owned(), &commit[..]), (BASE.to_owned(), &base[..])];
        parts.extend(self.changes.iter().map(|(key, value)| match value {
            Some(value) => ([SET, key].concat(), &**value),
            None => ([REMOVED, key].concat(), &[][..]),
        }));
        if parts.iter().map(|(key, value)| key.len() + value.len()).sum::<usize>() > MAX_BYTES {
            return Err(full());
        }
        Ok(BASE64.encode(state_to_bytes(KIND, parts.iter().map(|(key, value)| (&**key, *value)))))
    }

    fn from_text(text: &str) -> io::Result<Self> {
        let bytes = BASE64.decode(text).unwrap_or_default();
        let recent =
            state_from_bytes(KIND, &bytes)?.and_then(|(_, parts)| Self::from_parts(&parts));
        let damaged = "the user data in localStorage is damaged, and was left as it is";
        recent.ok_or_else(|| io::Error::new(io::ErrorKind::InvalidData, damaged))
    }

    fn from_parts(parts: &Entries) -> Option<Self> {
        let number = |key| Some(u32::from_le_bytes((**parts.get(key)?).try_into().ok()?));
        let set =
            parts.starting_with(SET).map(|(key, value)| (key[1..].into(), Some(value.clone())));
        let removed = parts.starting_with(REMOVED).map(|(key, _)| (key[1..].into(), None));
        Some(Self {
            commit: number(COMMIT)?,
            base: number(BASE)?,
            changes: set.chain(removed).collect(),
        })
    }
}
