//! The safe start's record of tuning: which has started the game, and which has stopped it.

use std::io;

use serde::{Deserialize, Serialize};

use super::blob::Blob;
use super::system::Storage;

const FILE: &str = "starts.json";
const VERSION: u32 = 1;
/// As for the player's choices.
const MAX_UNFINISHED: u32 = 2;

/// `None` stands for no tuning.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Starts {
    version: u32,
    /// What the last start that reached its mark had loaded.
    pub good: Option<Blob>,
    /// What the last start loaded, and how many in a row have not finished with it.
    pub trying: Option<Blob>,
    pub unfinished: u32,
    /// `good` serves in its place.
    taken_back: Option<Blob>,
}

impl Starts {
    /// A damaged record starts afresh.
    pub fn read(storage: &Storage) -> Self {
        let stored = storage.read_note(FILE).and_then(|text| serde_json::from_str(&text).ok());
        let is_usable = |it: &Self| {
            it.version == VERSION && it.blobs().all(|blob| Blob::is_checksum(&blob.sha256))
        };
        stored.filter(is_usable).unwrap_or_default()
    }

    pub fn write(&self, storage: &Storage) -> io::Result<()> {
        storage
            .write_note(FILE, &serde_json::to_string(&Self { version: VERSION, ..self.clone() })?)
    }

    /// Those that a later start may need.
    pub fn blobs(&self) -> impl Iterator<Item = &Blob> {
        self.good.iter().chain(&self.trying)
    }

    /// What to load when the cache has `latest`.
    pub fn to_load<'a>(&'a self, latest: Option<&'a Blob>) -> Option<&'a Blob> {
        if self.has_taken_back(latest) { self.good.as_ref() } else { latest }
    }

    pub fn has_taken_back(&self, latest: Option<&Blob>) -> bool {
        latest.is_some() && latest == self.taken_back.as_ref()
    }

    /// New tuning gets two tries of its own.
    pub fn count(&mut self, latest: Option<&Blob>) {
        if self.unfinished >= MAX_UNFINISHED
            && self.trying.as_ref() == latest
            && self.trying != self.good
        {
            self.taken_back = latest.cloned();
        }
        let loaded = self.to_load(latest).cloned();
        self.unfinished = if loaded == self.trying { self.unfinished.saturating_add(1) } else { 1 };
        self.trying = loaded;
    }
}
