//! A store's content, as stored keys with their bytes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Bound::{Included, Unbounded};
use std::sync::Arc;

use foldhash::HashMap;

use config_core_declare::value::Text;

use crate::stored::{LargeValue, Stored};

/// Stored keys with their new values. `None` removes one.
pub(crate) type Changes = BTreeMap<Text, Option<Stored>>;
/// Some entries as of one moment.
pub(crate) type Listing = BTreeMap<Text, Stored>;

/// All that a [`Storage`](super::Storage) holds: keys with bytes. Their meaning is this crate's own.
#[derive(Clone, Default)]
pub struct Entries {
    values: HashMap<Text, Stored>,
    /// The same keys, for listing those with a prefix. A lookup here would take twice as long.
    order: BTreeSet<Text>,
    /// Of all keys and values. A large value counts here only with its reference.
    bytes: u64,
    large_bytes: u64,
}

impl Entries {
    /// None, as a new storage has.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an entry, or replaces the one of that key.
    pub fn insert(&mut self, key: &str, value: &[u8]) {
        self.change(key.into(), Some(value.into()));
    }

    /// The entries, in the order of their keys.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> + Clone {
        self.starting_with("").map(|(key, value)| (key.as_str(), value.raw()))
    }

    #[inline]
    pub(crate) fn get(&self, key: &str) -> Option<&Stored> {
        self.values.get(key)
    }

    pub(crate) fn len(&self) -> usize {
        self.values.len()
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The size of the values that are in files of their own.
    pub(crate) fn large_bytes(&self) -> u64 {
        self.large_bytes
    }

    pub(crate) fn large_values(&self) -> Vec<Arc<LargeValue>> {
        self.values.values().filter_map(Stored::large).cloned().collect()
    }

    pub(crate) fn starting_with<'a>(
        &'a self,
        prefix: &'a str,
    ) -> impl Iterator<Item = (&'a Text, &'a Stored)> + Clone {
        let from = self.order.range::<str, _>((Included(prefix), Unbounded));
        from.take_while(move |key| key.starts_with(prefix)).map(|key| (key, &self.values[key]))
    }

    /// Gives the value that was there.
    pub(crate) fn change(&mut self, key: Text, value: Option<Stored>) -> Option<Stored> {
        let size =
            |value: &Option<Stored>| value.as_ref().map_or(0, |it| key.len() + it.raw().len());
        let large_size = |value: &Option<Stored>| value.as_ref().map_or(0, Stored::size_on_disk);
        self.bytes += size(&value) as u64;
        self.large_bytes += large_size(&value);
        let old = match value {
            Some(value) => self.values.insert(key.clone(), value),
            None => self.values.remove(&key),
        };
        self.bytes -= size(&old) as u64;
        self.large_bytes -= large_size(&old);
        match (&old, self.values.contains_key(&key)) {
            (None, true) => _ = self.order.insert(key),
            (Some(_), false) => _ = self.order.remove(&key),
            _ => {}
        }
        old
    }

    pub(crate) fn apply(&mut self, changes: impl IntoIterator<Item = (Text, Option<Stored>)>) {
        for (key, value) in changes {
            self.change(key, value);
        }
        if self.values.capacity() > 4 * self.values.len() {
            self.values.shrink_to_fit();
        }
    }
}

impl PartialEq for Entries {
    fn eq(&self, other: &Self) -> bool {
        self.values == other.values
    }
}

/// Without the content, which may hold a secret.
impl fmt::Debug for Entries {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Entries").field("count", &self.len()).field("bytes", &self.bytes).finish()
    }
}

/// Applies those of `changes` whose keys start with `prefix`.
pub(crate) fn overlay(listing: &mut Listing, changes: &Changes, prefix: &str) {
    let from = changes.range::<str, _>((Included(prefix), Unbounded));
    for (key, value) in from.take_while(|(key, _)| key.starts_with(prefix)) {
        match value {
            Some(value) => listing.insert(key.clone(), value.clone()),
            None => listing.remove(key),
        };
    }
}
