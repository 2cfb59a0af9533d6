//! What is kept from one launch to the next.

use std::collections::BTreeMap;

use config_core::UserData;
use config_core::userdata::{Error, Key, Options};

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
    pub fn store_options() -> Options {
        UserData::options().register(GOLD).register(LEVEL).register(BEST_TIMES)
    }

    /// What is stored, or a new game's.
    pub fn load(data: &UserData) -> Result<Self, Error> {
        let new = Self::default();
        Ok(Self {
            gold: data.get(GOLD)?.unwrap_or(new.gold),
            level: data.get(LEVEL)?.unwrap_or(new.level),
            best_times: data.get(BEST_TIMES)?.unwrap_or(new.best_times),
        })
    }

    /// Stores all of it together. This does not wait for the disk.
    pub fn save(&self, data: &UserData) -> Result<(), Error> {
        data.batch(|batch| {
            batch.set(GOLD, &self.gold)?;
            batch.set(LEVEL, &self.level)?;
            batch.set(BEST_TIMES, &self.best_times)
        })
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
