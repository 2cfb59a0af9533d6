//! What a cloud save holds, and its bytes.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use crate::batch::Batch;
use crate::entries::{Entries, Listing};
use crate::error::{Error, refuse_newer};
use crate::frames::{Kind, state_from_bytes, state_to_bytes};
use crate::migrations::Migrations;
use crate::record::{OUTSIDE_SLOTS, Record, Records};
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
    /// The versions that it came from, and last its own.
    pub ancestry: Vec<Id>,
    pub part: Part,
}

/// What a [`Scope`] has of a store.
#[derive(Clone)]
pub(super) struct Part {
    /// A slot's keys are without the slot's name, so that it can go into another.
    pub content: Listing,
    /// For the same reason, a slot that travels alone has its record under the empty name.
    pub records: Records,
}

impl Scope<'_> {
    /// The stored key of a record about it. No slot has an empty name.
    pub fn key(self, area: &str) -> Text {
        key::joined(area, self.0.unwrap_or_default())
    }

    pub fn content(self, batch: &Batch) -> Listing {
        self.0.map_or_else(|| batch.content(), |slot| batch.slot_entries(slot))
    }

    pub fn part(self, batch: &Batch) -> Part {
        let content = self.content(batch);
        let records = match self.0 {
            None => batch.records(),
            // That a slot was deleted is news for a game of any version.
            Some(_) if content.is_empty() => Records::from([(Text::default(), Record::default())]),
            Some(slot) => Records::from([(Text::default(), batch.record(slot))]),
        };
        Part { content, records }
    }

    /// A store in memory that has only `part`, migrated, and what is then in this scope.
    pub fn migrated(self, part: Part, migrations: &Migrations) -> Result<(Store, Part), Error> {
        let (known, own) =
            (migrations.version(), part.records.get("").cloned().unwrap_or_default());
        refuse_newer(own.written, known)?;
        let (store, before) = (Store::in_memory(Entries::new(), known), part.content.clone());
        let empty = Records::from([(OUTSIDE_SLOTS.into(), Record::of_version(own.migrated, None))]);
        // What the steps write outside slots is dropped. That loses nothing if they write it with no slot too.
        let moves_outside = |migrated: &Batch| {
            let outside = migrated.slot_entries(OUTSIDE_SLOTS);
            let defaults = |batch: &mut Batch| {
                batch.set_records(&empty);
                migrations.run(batch).ok().map(|()| batch.slot_entries(OUTSIDE_SLOTS))
            };
            !outside.is_empty()
                && self.content(migrated) != before
                && Batch::gather(&store, key::GAME, defaults).0 != Some(outside)
        };
        let part = Batch::run(&store, key::GAME, |batch| {
            batch.set_records(&empty);
            self.replace(batch, part);
            migrations.run(batch)?;
            match self.0 {
                Some(slot)
                    if !before.is_empty()
                        && (batch.slot_names() != [slot] || moves_outside(batch)) =>
                {
                    Err(Error::Refused(format!(
                        "a migration moves data out of the slot `{slot}`, so its older save cannot come alone"
                    )))
                }
                Some(slot) => batch.check_slot(slot).map(|()| self.part(batch)),
                None => Ok(self.part(batch)),
            }
        })?;
        Ok((store, part))
    }

    pub fn replace(self, batch: &mut Batch, Part { content, records }: Part) {
        let area = self.0.map(key::area_of).unwrap_or_default();
        if let Some(slot) = self.0 {
            batch.clear(&area);
            let record = records.get("").filter(|_| !content.is_empty()).map(|record| {
                // No part may be further than the whole store. The later steps changed nothing, and can run again.
                Record { migrated: record.version_for(batch.store.known_version), ..record.clone() }
            });
            batch.set_record(slot, record.as_ref());
        } else {
            batch.content().into_keys().for_each(|key| _ = batch.changes.insert(key, None));
            batch.set_records(&records);
        }
        let stored =
            content.into_iter().map(|(key, value)| (key::joined(&area, &key), Some(value)));
        batch.changes.extend(stored);
    }
}

impl CloudSave {
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let Part { content, records } = &self.part;
        // An earlier release reads no record, and goes by this.
        let version = value::of_version(records.values().map(|it| it.migrated).max().unwrap_or(0));
        let mut entries = vec![
            (Text::from(ANCESTRY), Cow::from(self.ancestry.as_flattened())),
            (key::VERSION.into(), version.raw().into()),
        ];
        entries.extend(self.slot.as_ref().map(|slot| (SLOT.into(), slot.as_bytes().into())));
        for (slot, record) in records {
            entries.push((key::joined(key::RECORDS, slot), record.to_bytes().into()));
        }
        for (key, value) in content {
            let name = if self.slot.is_some() { key.to_string() } else { key::described(key) };
            entries.push((key::joined(CONTENT, key), value.load(&name)?));
        }
        Ok(state_to_bytes(KIND, entries.iter().map(|(key, value)| (key.as_str(), &**value))))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let refused =
            || Error::Refused("this is no cloud save, or it is damaged or cut short".into());
        let (_, entries) = state_from_bytes(KIND, bytes)?.ok_or_else(refused)?;
        let ancestry =
            entries.get(ANCESTRY).map_or(Vec::new(), |ids| ids.raw().as_chunks().0.to_vec());
        let slot = entries.get(SLOT).map(|name| String::from_utf8_lossy(name.raw()).into_owned());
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
        let slots =
            content.keys().filter(|_| slot.is_none()).filter_map(|stored| key::owner(stored));
        let record =
            |slot: &str| (slot.into(), Record::read(slot, |key| entries.get(key).cloned()));
        let records = slots.chain([OUTSIDE_SLOTS]).map(record).collect();
        Ok(Self { slot, ancestry, part: Part { content, records } })
    }
}

/// Reads one large value at a time. One that cannot be read counts as changed.
pub(super) fn content_id(content: &Listing) -> Id {
    hash(content.iter().flat_map(|(key, value)| {
        [key.as_bytes().into(), value.load(key).unwrap_or(Cow::Borrowed(value.raw()))]
    }))
}

/// The first half of the SHA-256 of the parts, each after its length.
pub(super) fn hash(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Id {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.as_ref().len() as u64).to_le_bytes());
        hasher.update(part);
    }
    let digest = hasher.finalize();
    std::array::from_fn(|at| digest[at])
}
