//! A store of large saves, for the timed rows and for those that count memory.

use std::path::Path;

use anyhow::{Result, ensure};
use config_core::UserData;

use crate::workload::IS_CHECK;

pub const SLOTS: u32 = if IS_CHECK { 3 } else { 30 };
pub const SAVE_BYTES: usize = if IS_CHECK { 100_000 } else { 4_000_000 };

pub fn world(seed: u32, bytes: usize) -> Vec<u8> {
    (0..bytes as u32).map(|at| ((at ^ seed).wrapping_mul(2_654_435_761) >> 24) as u8).collect()
}

/// Each slot gets a small `level`, and a `world` of that many bytes.
pub fn fill(folder: &Path, bytes: usize) -> Result<()> {
    let data = UserData::open(folder)?;
    data.set("quest.0", &0)?;
    for number in 0..SLOTS {
        let slot = data.slot(&format!("save {number}"))?;
        slot.set("level", &number)?;
        slot.set("world", &world(number, bytes))?;
        slot.flush()?;
    }
    Ok(())
}

/// What a load screen does.
pub fn list(folder: &Path) -> Result<UserData> {
    let (data, mut sum) = (UserData::open(folder)?, 0);
    for save in data.slot_list()? {
        sum += data.slot(&save.name)?.get("level")?.unwrap_or(0);
    }
    ensure!(sum == (0..SLOTS).sum::<u32>(), "a wrong level");
    Ok(data)
}
