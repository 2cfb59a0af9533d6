//! What a store notes about each slot, and about the game's keys outside slots: their versions and date.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use config_core_declare::value::Text;

use crate::batch::Batch;
use crate::entries::Entries;
use crate::error::{Error, refuse_newer};
use crate::stored::Stored;
use crate::{key, value};

/// Stands for the game's keys outside slots, where a slot's name is expected. No slot has this name.
pub(crate) const OUTSIDE_SLOTS: &str = "";

/// The first byte of a stored record.
const FORMAT: u8 = 1;
/// The end of the year 9999. Some systems cannot hold a much later time.
const LAST_MILLISECOND: u64 = 253_402_300_799_999;

/// By the slot's name, or [`OUTSIDE_SLOTS`].
pub(crate) type Records = BTreeMap<Text, Record>;

/// There are two versions so that a beta does not lock an older build out of what it left alone. Say the
/// beta's migration 3 changes nothing in a slot. Then `migrated` is 3, so the step does not run on that
/// slot again, and `written` is still 2, so a build of version 2 reads it.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Record {
    /// The data version of the game, or of the migration, that last changed the keys.
    pub written: u32,
    /// The last migration that has run on them.
    pub migrated: u32,
    /// Milliseconds since 1970, at the game's last write to a slot.
    pub saved_at: Option<u64>,
    /// The migration that failed on the slot, and its error.
    pub failure: Option<(u32, String)>,
}

impl Record {
    pub fn of_version(version: u32, saved_at: Option<u64>) -> Self {
        Self { written: version, migrated: version, saved_at, failure: None }
    }

    /// The record of `slot` among the entries that `get` gives. Data from before there were records has the
    /// version of the whole store.
    pub fn read(slot: &str, get: impl Fn(&str) -> Option<Stored>) -> Self {
        let record =
            get(&key::joined(key::RECORDS, slot)).and_then(|it| Self::from_bytes(it.raw()));
        record.unwrap_or_else(|| {
            Self::of_version(value::version_in(get(key::VERSION).as_ref()), None)
        })
    }

    /// Why a game of the version `known` cannot use the keys.
    pub fn check(&self, known: u32) -> Result<(), Error> {
        refuse_newer(self.written, known)?;
        match &self.failure {
            Some((version, reason)) if *version <= known => {
                Err(Error::Migration { version: *version, reason: reason.as_str().into() })
            }
            _ => Ok(()),
        }
    }

    /// One number for both versions, as a game of the version `known` would export the keys.
    pub fn version_for(&self, known: u32) -> u32 {
        self.migrated.min(known).max(self.written)
    }

    pub fn time(&self) -> Option<SystemTime> {
        let since = Duration::from_millis(self.saved_at.filter(|at| *at <= LAST_MILLISECOND)?);
        SystemTime::UNIX_EPOCH.checked_add(since)
    }

    /// The change that stores it for `slot`.
    pub fn change(&self, slot: &str) -> (Text, Option<Stored>) {
        (key::joined(key::RECORDS, slot), Some(self.to_bytes().into()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let [written, migrated] = [self.written, self.migrated].map(u32::to_le_bytes);
        let saved_at = self.saved_at.unwrap_or(0).to_le_bytes();
        let mut bytes = [&[FORMAT][..], &written, &migrated, &saved_at].concat();
        if let Some((version, reason)) = &self.failure {
            bytes.extend(version.to_le_bytes().iter().chain(reason.as_bytes()));
        }
        bytes
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (written, rest) = bytes.strip_prefix(&[FORMAT])?.split_first_chunk()?;
        let (migrated, rest) = rest.split_first_chunk()?;
        let (saved_at, rest) = rest.split_first_chunk()?;
        let failure = rest.split_first_chunk().map(|(version, reason)| {
            (u32::from_le_bytes(*version), String::from_utf8_lossy(reason).into_owned())
        });
        Some(Self {
            written: u32::from_le_bytes(*written),
            migrated: u32::from_le_bytes(*migrated),
            saved_at: Some(u64::from_le_bytes(*saved_at)).filter(|at| *at > 0),
            failure,
        })
    }
}

/// The data version that a game needs to open a store of these entries.
pub(crate) fn needed_version(entries: &Entries) -> u32 {
    Record::read(OUTSIDE_SLOTS, |key| entries.get(key).cloned()).written
}

impl Batch<'_> {
    pub(crate) fn record(&self, slot: &str) -> Record {
        Record::read(slot, |key| self.peek(key))
    }

    /// Of every slot, and of the keys outside slots.
    pub(crate) fn records(&self) -> Records {
        let names = self.slot_names().into_iter().chain([OUTSIDE_SLOTS.into()]);
        names.map(|name| (name.clone(), self.record(&name))).collect()
    }

    /// `None` removes it, as for a slot that has no key left.
    pub(crate) fn set_record(&mut self, slot: &str, record: Option<&Record>) {
        let bytes = record.map(|record| record.to_bytes().into());
        self.changes.insert(key::joined(key::RECORDS, slot), bytes);
    }

    /// Replaces all the records. `records` must have one for every slot, since this also raises the
    /// version of the whole store, which stands in for a missing record.
    ///
    /// That version is the highest of any part. A config-core from before there were records looks only
    /// at it, and so never misreads a newer slot.
    pub(crate) fn set_records(&mut self, records: &Records) {
        self.clear(key::RECORDS);
        self.changes.extend(records.iter().map(|(slot, record)| record.change(slot)));
        let highest = records.values().map(|record| record.migrated).max().unwrap_or(0);
        let version = value::of_version(highest.max(self.store.known_version));
        self.changes.insert(key::VERSION.into(), Some(version));
    }

    /// Fails if this game cannot use the keys of `slot`.
    pub(crate) fn check_slot(&self, slot: &str) -> Result<(), Error> {
        let checked = self.record(slot).check(self.store.known_version);
        // A record says nothing about a slot that does not exist, or no longer does.
        checked
            .or_else(|error| if self.slot_entries(slot).is_empty() { Ok(()) } else { Err(error) })
    }

    /// What a write by the game to this batch's keys changes in their record, if anything.
    pub(crate) fn record_of_write(&self) -> Option<(Text, Option<Stored>)> {
        let slot = self.slot_name().unwrap_or(OUTSIDE_SLOTS);
        let old = self.record(slot);
        let now = self.slot_name().and_then(|_| (self.store.clock)());
        let new = Record::of_version(self.store.known_version, now.or(old.saved_at));
        (new != old).then(|| new.change(slot))
    }
}
