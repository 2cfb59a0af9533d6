//! The environment variable of each key, without the game's prefix.

use hashbrown::HashTable;

use super::sections::SettingId;

/// Finds settings by their variables. It builds no name, since few are ever looked up.
#[derive(Clone, Default)]
pub(super) struct VariableNames(HashTable<(Letters, SettingId)>);

/// A hash of a text's letters and digits, whatever their case: the same for a key and its variable.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Letters(u64);

impl VariableNames {
    pub fn reserve(&mut self, count: usize) {
        self.0.reserve(count, |(letters, _)| letters.0);
    }

    /// The settings whose variable may have these letters.
    pub fn candidates(&self, wanted: Letters) -> impl Iterator<Item = SettingId> {
        self.0.iter_hash(wanted.0).filter(move |(letters, _)| *letters == wanted).map(|(_, id)| *id)
    }

    pub fn add(&mut self, letters: Letters, id: SettingId) {
        self.0.insert_unique(letters.0, (letters, id), |(letters, _)| letters.0);
    }
}

impl Letters {
    pub fn of(text: &str) -> Self {
        Self(0).and(text)
    }

    pub fn and(self, text: &str) -> Self {
        let letters = text.bytes().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
        Self(letters.fold(self.0, |hash, letter| {
            let mixed = hash ^ u64::from(letter.to_ascii_uppercase());
            mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
        }))
    }
}

/// `game` and `GAME_` both give `GAME_`.
pub(crate) fn variable_prefix(prefix: &str) -> String {
    format!("{}_", prefix.trim_end_matches('_').to_ascii_uppercase())
}

/// `screen.designResolution` gives `SCREEN_DESIGN_RESOLUTION`.
pub(crate) fn variable_name(key: &str) -> String {
    let (mut name, mut after_lower) = (String::with_capacity(key.len()), false);
    for c in key.chars() {
        if c.is_uppercase() && after_lower {
            name.push('_');
        }
        after_lower = c.is_lowercase() || c.is_ascii_digit();
        name.push(if c.is_alphanumeric() { c.to_ascii_uppercase() } else { '_' });
    }
    name
}
