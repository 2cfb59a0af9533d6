//! The time that large inputs take. Ten times the input may take twelve times as long.

use std::time::Instant;

use anyhow::Result;
use config_core_bench::cost::{LATE_MODULES, long_list, mods, register, save, tags, typos};
use config_core_bench::race::race;
use config_core_bench::workload::{LARGE, SMALL};

const ROUNDS: usize = 7;

pub fn run() -> Result<()> {
    row(
        ("A 2 MiB list and one typo", || long_list(seconds, true)),
        ("the clean file", || long_list(seconds, false)),
        1.5,
    )?;
    row(
        ("`when` with 33,000 tags", || tags(seconds, 33_000)),
        ("3,300 tags", || tags(seconds, 3_300)),
        12.0,
    )?;
    row(
        ("1,000 typos among 100,000 settings", || typos(seconds, 100_000)),
        ("among 10,000", || typos(seconds, 10_000)),
        12.0,
    )?;
    row(
        ("Register 500 modules", || register(seconds, LATE_MODULES)),
        ("50 modules", || register(seconds, LATE_MODULES / 10)),
        12.0,
    )?;
    for (work, is_late) in [("Load with 500 mods", false), ("Declare 500 mods while running", true)]
    {
        row(
            (work, || mods(seconds, LATE_MODULES, is_late)),
            ("50 mods", || mods(seconds, LATE_MODULES / 10, is_late)),
            12.0,
        )?;
    }
    row(
        ("Save 1,000 values into 8,000 TOML keys", || save(seconds, LARGE * 8 / 10)),
        ("100 values into 800 keys", || save(seconds, SMALL * 8 / 10)),
        12.0,
    )?;
    super::count_memory("cost")
}

fn row(
    (work, mut ours): (&'static str, impl FnMut() -> Result<f64>),
    (beside, mut peer): (&'static str, impl FnMut() -> Result<f64>),
    goal: f64,
) -> Result<()> {
    let [ours, peer] = race(ROUNDS, [(work, &mut ours), (beside, &mut peer)])?;
    ours.beside(&peer, work, Some(goal));
    Ok(())
}

fn seconds(work: &mut dyn FnMut()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}
