//! What is kept from one launch to the next.

use std::collections::BTreeMap;

use config_core::UserData;
use config_core::userdata::{Batch, Error, Key, Options};
use serde::Serialize;
use serde::de::DeserializeOwned;

const GOLD: Key<i64> = Key::new("gold");
const LEVEL: Key<u32> = Key::new("level");
const BEST_TIMES: Key<BTreeMap<u32, f32>> = Key::new("best_times");

/// The player's achievements.
#[derive(Clone, Debug, PartialEq)]
pub struct Progress {
    /// From all coins so far.
    pub gold: i64,
    /// The level being played, from 1.
    pub level: u32,
    /// In seconds, by level.
    pub best_times: BTreeMap<u32, f32>,
}

impl Progress {
    /// Names the keys, so that `settings breaking` watches their types.
    pub fn register(options: Options) -> Options {
        options.register(GOLD).register(LEVEL).register(BEST_TIMES)
    }

    /// What the slot `data` has, or a new game's.
    pub fn load(data: &UserData) -> Result<Self, Error> {
        let new = Self::default();
        Ok(Self {
            gold: data.get(GOLD)?.unwrap_or(new.gold),
            level: data.get(LEVEL)?.unwrap_or(new.level),
            best_times: data.get(BEST_TIMES)?.unwrap_or(new.best_times),
        })
    }

    /// Stores it in a slot.
    pub fn save(&self, slot: &mut Batch) -> Result<(), Error> {
        slot.set(GOLD, &self.gold)?;
        slot.set(LEVEL, &self.level)?;
        slot.set(BEST_TIMES, &self.best_times)
    }

    /// Moves what is stored outside slots into the slot `name`.
    pub fn move_to_slot(data: &mut Batch, name: &str) -> Result<(), Error> {
        move_key(data, GOLD, name)?;
        move_key(data, LEVEL, name)?;
        move_key(data, BEST_TIMES, name)
    }

    /// Notes a time for the present level, and says if it is the best.
    pub fn finish(&mut self, seconds: f32) -> bool {
        let best = self.best_times.entry(self.level).or_insert(f32::INFINITY);
        let is_best = seconds < *best;
        *best = best.min(seconds);
        is_best
    }
}

impl Default for Progress {
    fn default() -> Self {
        Self { gold: 0, level: 1, best_times: BTreeMap::new() }
    }
}

/// A value of another type stays where it is, and does not keep the store from opening.
fn move_key<T: Serialize + DeserializeOwned>(
    data: &mut Batch,
    key: Key<T>,
    slot: &str,
) -> Result<(), Error> {
    let Ok(Some(value)) = data.get(key) else { return Ok(()) };
    data.remove(key)?;
    data.slot(slot)?.set(key, &value)
}
