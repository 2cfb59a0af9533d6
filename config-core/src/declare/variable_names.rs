//! The environment variable of each key, without the game's prefix.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::registry::SettingId;

/// Keeps each name's hash, not the name: few are ever looked up, and a key gives its name again.
#[derive(Clone, Default)]
pub(super) struct VariableNames {
    table: HashTable<(u64, SettingId)>,
    hasher: RandomState,
}

impl VariableNames {
    pub fn reserve(&mut self, count: usize) {
        self.table.reserve(count, |(hash, _)| *hash);
    }

    /// The settings that may have the variable `name`.
    pub fn candidates(&self, name: &str) -> impl Iterator<Item = SettingId> {
        let wanted = self.hasher.hash_one(name);
        self.table.iter_hash(wanted).filter(move |(hash, _)| *hash == wanted).map(|(_, id)| *id)
    }

    pub fn add(&mut self, name: &str, id: SettingId) {
        let hash = self.hasher.hash_one(name);
        self.table.insert_unique(hash, (hash, id), |(hash, _)| *hash);
    }
}

/// `screen.designResolution` gives `SCREEN_DESIGN_RESOLUTION`.
pub(crate) fn variable_name(key: &str) -> String {
    let mut name = String::with_capacity(key.len() + 32);
    push_variable_name(&mut name, key);
    name
}

pub(super) fn push_variable_name(name: &mut String, key: &str) {
    if key.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
        let start = name.len();
        name.push_str(key);
        return name[start..].make_ascii_uppercase();
    }
    let mut after_lower = false;
    for c in key.chars() {
        if c.is_uppercase() && after_lower {
            name.push('_');
        }
        after_lower = c.is_lowercase() || c.is_ascii_digit();
        name.push(if c.is_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
    }
}
