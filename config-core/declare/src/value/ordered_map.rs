//! A map from text that keeps the order of its keys.

use std::sync::Arc;

use foldhash::HashMap;

/// Short text is kept inline, and long text is shared, so a clone never allocates.
pub type Text = smol_str::SmolStr;

/// As `Text::new`, which is not inlined, and so costs a parser more than reading the text did.
#[inline(always)]
pub fn new_text(text: &str) -> Text {
    const MOST_INLINE: usize = 23;
    if text.len() <= MOST_INLINE { Text::new_inline(text) } else { Text::new(text) }
}

/// Up to this many keys, a search through them all is cheaper than building a hash table.
const MOST_WITHOUT_INDEX: usize = 32;

/// A file's tables are mostly small, and are read once from start to end. With an `IndexMap`,
/// hashing their keys is a tenth of a load.
#[derive(Clone, Debug)]
pub struct OrderedMap<V> {
    entries: Vec<(Text, V)>,
    /// The [`mark`] of every key, so that a new key seldom needs a search to show that it is new.
    marks: u128,
    index: Index,
}

/// How a key is found.
#[derive(Clone, Debug)]
enum Index {
    /// There are so few that all are looked at.
    Few,
    /// They are in ascending order, as a `BTreeMap` gives them, so a search can halve them.
    Sorted,
    /// Shared, so that a copy which only changes a value need not copy this.
    Hashed(Arc<HashMap<Text, usize>>),
}

impl<V> OrderedMap<V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), marks: 0, index: Index::Few }
    }

    pub fn entries(&self) -> &[(Text, V)] {
        &self.entries
    }

    #[inline]
    pub fn position(&self, name: &str) -> Option<usize> {
        if self.marks & mark(name) == 0 {
            return None;
        }
        match &self.index {
            Index::Few => self.entries.iter().position(|(key, _)| key == name),
            Index::Sorted if self.comes_last(name) => None,
            Index::Sorted => self.entries.binary_search_by(|(key, _)| key.as_str().cmp(name)).ok(),
            Index::Hashed(positions) => positions.get(name).copied(),
        }
    }

    pub fn get(&self, name: &str) -> Option<&V> {
        Some(&self.entries[self.position(name)?].1)
    }

    pub fn at_mut(&mut self, position: usize) -> &mut V {
        &mut self.entries[position].1
    }

    /// Adds a key that it does not have yet, and gives its position.
    #[inline(always)]
    pub fn push(&mut self, name: Text, value: V) -> usize {
        let position = self.entries.len();
        self.marks |= mark(&name);
        let is_index_right = match &mut self.index {
            Index::Few => position < MOST_WITHOUT_INDEX,
            Index::Sorted => self.comes_last(&name),
            Index::Hashed(positions) => {
                Arc::make_mut(positions).insert(name.clone(), position).is_none()
            }
        };
        self.entries.push((name, value));
        if !is_index_right {
            self.make_index();
        }
        position
    }

    /// The position of `name`, which is added with `make`'s value if it is not there.
    pub fn position_or_push(&mut self, name: &Text, make: impl FnOnce() -> V) -> usize {
        self.position(name).unwrap_or_else(|| self.push(name.clone(), make()))
    }

    pub fn remove(&mut self, name: &str) -> Option<V> {
        let removed = self.position(name)?;
        if let Index::Hashed(positions) = &mut self.index {
            let positions = Arc::make_mut(positions);
            positions.remove(name);
            positions.values_mut().filter(|at| **at > removed).for_each(|at| *at -= 1);
        }
        Some(self.entries.remove(removed).1)
    }

    /// Lets `change` drop or reorder entries. It must not rename or add any.
    pub fn rearrange(&mut self, change: impl FnOnce(&mut Vec<(Text, V)>)) {
        change(&mut self.entries);
        self.make_index();
    }

    /// Gives back the room of a capacity that was guessed far too high.
    pub fn shrink(&mut self) {
        if self.entries.capacity() > 2 * self.entries.len() {
            self.entries.shrink_to_fit();
        }
    }

    fn comes_last(&self, name: &str) -> bool {
        self.entries.last().is_none_or(|(last, _)| last.as_str() < name)
    }

    fn make_index(&mut self) {
        self.index = if self.entries.len() <= MOST_WITHOUT_INDEX {
            Index::Few
        } else if self.entries.is_sorted_by_key(|(name, _)| name.as_str()) {
            Index::Sorted
        } else {
            // All at once, where the number of keys was known: a hash table that grows hashes them again.
            let mut positions = HashMap::default();
            positions.reserve(self.entries.capacity());
            let names = self.entries.iter().map(|(name, _)| name.clone());
            positions.extend(names.zip(0..));
            Index::Hashed(Arc::new(positions))
        };
    }
}

impl<V> Default for OrderedMap<V> {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

/// One of 128 bits, by a key's length and its first and last byte.
#[inline]
fn mark(name: &str) -> u128 {
    let byte = |byte: Option<&u8>| usize::from(byte.copied().unwrap_or(0));
    let bytes = name.as_bytes();
    1 << ((bytes.len() * 29 + byte(bytes.first()) * 11 + byte(bytes.last())) % 128)
}
