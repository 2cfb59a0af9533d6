//! What the database and the backup have in common: changes, and the head that names a state.

use std::collections::BTreeMap;

pub(super) type Bytes = sled::IVec;
/// Stored keys with their new values. `None` removes one.
pub(super) type Changes = BTreeMap<String, Option<Bytes>>;
pub(super) type Entries = BTreeMap<String, Bytes>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Head {
    /// How many commits led here.
    pub commit: u64,
    /// The sum of every entry's [`weight`], so a commit costs only the entries that it changes.
    pub digest: u64,
}

impl Head {
    pub const BYTES: usize = 16;

    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        (u128::from(self.commit) | u128::from(self.digest) << 64).to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; Self::BYTES]) -> Self {
        let both = u128::from_le_bytes(bytes);
        Self { commit: both as u64, digest: (both >> 64) as u64 }
    }

    pub fn describes(self, entries: &Entries) -> bool {
        let weights = entries.iter().map(|(key, value)| weight(key, value));
        weights.fold(0, u64::wrapping_add) == self.digest
    }
}

/// An entry's checksum, with a bit above it that makes the sum count the entries too.
pub(super) fn weight(key: &str, value: &[u8]) -> u64 {
    let mut checksum = crc32fast::Hasher::new();
    checksum.update(key.as_bytes());
    checksum.update(value);
    1 << 32 | u64::from(checksum.finalize())
}

/// Applies those of `changes` whose keys start with `prefix`.
pub(super) fn apply(entries: &mut Entries, changes: &Changes, prefix: &str) {
    let from = changes.range(prefix.to_owned()..);
    for (key, value) in from.take_while(|(key, _)| key.starts_with(prefix)) {
        match value {
            Some(value) => entries.insert(key.clone(), value.clone()),
            None => entries.remove(key),
        };
    }
}
