//! What a cloud save holds, and its bytes.

use sha2::{Digest, Sha256};

use crate::batch::Batch;
use crate::entries::{Entries, Listing};
use crate::error::Error;
use crate::frames::{Kind, state_from_bytes, state_to_bytes};
use crate::store::Store;
use crate::{key, value};
use config_core_declare::value::Text;

const KIND: Kind = Kind { magic: b"config-core cloud save", version: 1 };
/// In the file: how the key of each piece of content starts, and the keys of the rest.
const CONTENT: &str = "d";
const ANCESTRY: &str = "l";
const SLOT: &str = "n";

/// Names a version of a save, or its content.
pub(super) type Id = [u8; 16];

/// What a cloud save is of: one slot, or with `None` the whole store.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a>(pub Option<&'a str>);

pub(super) struct CloudSave {
    pub slot: Option<String>,
    /// Of the game's data.
    pub version: u32,
    /// The versions that it came from, and last its own.
    pub ancestry: Vec<Id>,
    /// A slot's keys are without the slot's name, so that it can go into another.
    pub content: Listing,
}

impl Scope<'_> {
    /// The stored key of a record about it. No slot has an empty name.
    pub fn key(self, area: &str) -> Text {
        key::joined(area, self.0.unwrap_or_default())
    }

    pub fn content(self, batch: &Batch) -> Result<Listing, Error> {
        let Some(slot) = self.0 else { return batch.content() };
        let area = key::slot_area(slot)?;
        let entries = batch.listing(&area)?.into_iter();
        Ok(entries.map(|(key, value)| (key[area.len()..].into(), value)).collect())
    }

    /// A store in memory that has only `content`, after `migrate`, and what is then in this scope.
    pub fn migrated(
        self,
        content: Listing,
        migrate: impl FnOnce(&mut Batch) -> Result<(), Error>,
    ) -> Result<(Store, Listing), Error> {
        let (store, had_keys) = (Store::new(Entries::new(), None), !content.is_empty());
        let content = Batch::run(&store, key::GAME, |batch| {
            self.replace(batch, content)?;
            migrate(batch)?;
            match self.0 {
                Some(slot) if had_keys && batch.slots()? != [slot] => Err(Error::Refused(format!(
                    "a migration moves data out of the slot `{slot}`, so its older save cannot come alone"
                ))),
                _ => self.content(batch),
            }
        })?;
        Ok((store, content))
    }

    pub fn replace(self, batch: &mut Batch, content: Listing) -> Result<(), Error> {
        let area = self.0.map(key::slot_area).transpose()?.unwrap_or_default();
        match self.0 {
            Some(_) => _ = batch.clear(&area)?,
            None => {
                batch.content()?.into_keys().for_each(|key| _ = batch.changes.insert(key, None))
            }
        }
        let stored =
            content.into_iter().map(|(key, value)| (key::joined(&area, &key), Some(value)));
        batch.changes.extend(stored);
        Ok(())
    }
}

impl CloudSave {
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let version = value::encode("version", &self.version)?;
        let keys: Vec<Text> = self.content.keys().map(|key| key::joined(CONTENT, key)).collect();
        let content =
            keys.iter().map(Text::as_str).zip(self.content.values().map(|value| &**value));
        let slot = self.slot.as_ref().map(|slot| (SLOT, slot.as_bytes()));
        let about = [(ANCESTRY, self.ancestry.as_flattened()), (key::VERSION, &*version)];
        Ok(state_to_bytes(KIND, about.into_iter().chain(slot).chain(content)))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let refused =
            || Error::Refused("this is no cloud save, or it is damaged or cut short".into());
        let (_, entries) = state_from_bytes(KIND, bytes)?.ok_or_else(refused)?;
        let ancestry = entries.get(ANCESTRY).map_or(Vec::new(), |ids| ids.as_chunks().0.to_vec());
        let slot = entries.get(SLOT).map(|name| String::from_utf8_lossy(name).into_owned());
        // A build that knows nothing of local choices may have exported another build's.
        let content: Listing = (entries.starting_with(CONTENT))
            .filter(|(key, _)| slot.is_some() || !key::is_local_choice(&key[CONTENT.len()..]))
            .map(|(key, value)| (key[CONTENT.len()..].into(), value.clone()))
            .collect();
        // A key of any other area would be taken for one of the store's own records.
        if ancestry.is_empty() || slot.is_none() && !content.keys().all(|key| key::is_content(key))
        {
            return Err(refused());
        }
        Ok(Self { slot, version: value::version_of(&entries), ancestry, content })
    }
}

pub(super) fn content_id(content: &Listing) -> Id {
    hash(content.iter().flat_map(|(key, value)| [key.as_bytes(), value]))
}

/// The first half of the SHA-256 of the parts, each after its length.
pub(super) fn hash<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Id {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let digest = hasher.finalize();
    std::array::from_fn(|at| digest[at])
}
