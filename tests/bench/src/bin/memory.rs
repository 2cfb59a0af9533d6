//! Counts allocations. It is a binary apart, so that the counting allocator slows no timed work.

use std::hint::black_box;

use anyhow::{Result, bail, ensure};
use config_core::UserData;
use config_core_bench::cost::{LATE_MODULES, long_list, measure, register};
use config_core_bench::declared::Module0;
use config_core_bench::files::{self, Input};
use config_core_bench::workload::{LARGE, SMALL};
use config_core_bench::{peers, race, saves};

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        Some("memory") => loads_and_reads(),
        Some("cost") => large_inputs(),
        Some("store") => stores(),
        _ => bail!("name a group: memory, cost or store"),
    }
}

fn loads_and_reads() -> Result<()> {
    let folder = files::scratch()?;
    for input in Input::COMMON {
        let load = |keys| -> Result<f64> {
            let file = files::write(folder.path(), keys, input)?;
            let (bytes, config) = measure(peak, || files::load(keys, &file))?;
            files::check_ours(keys, &config).map(|()| bytes)
        };
        let work = format!("10,000 keys, {}", input.name());
        row(&work, "a tenth of the keys", [load(LARGE)?, load(SMALL)?], 12.0);
        let file = files::write(folder.path(), LARGE, input.plain())?;
        let (bytes, groups) = measure(peak, || peers::figment(LARGE, &file))?;
        files::check_peer(LARGE, &groups)?;
        row(&work, "figment", [load(LARGE)?, bytes], 1.0);
    }
    let gain = files::builder(SMALL).load()?.api::<Module0>()?.gain0;
    let counted = allocation_counter::measure(|| _ = black_box(gain.get()));
    ensure!(counted.count_total == 0, "reading a live f32 allocates");
    Ok(())
}

fn large_inputs() -> Result<()> {
    let lists = [long_list(peak, true)?, long_list(peak, false)?];
    row("a 2 MiB list and one typo", "the clean file", lists, 1.5);
    let modules = [register(peak, LATE_MODULES)?, register(peak, LATE_MODULES / 10)?];
    row("register 500 modules", "50 modules", modules, 12.0);
    Ok(())
}

fn stores() -> Result<()> {
    for keys in [10_000, 100_000] {
        let entries: Vec<_> =
            (0..keys).map(|number| (format!("quest.{number}"), "done".into())).collect();
        store(&format!("a store of {},000 keys", keys / 1000), &entries, keys)?;
    }
    let saves: Vec<_> =
        (0..10).map(|slot| (format!("save {slot}"), "x".repeat(5_000_000))).collect();
    store("a store of ten 5 MB saves", &saves, 1)?;

    let folder = files::scratch()?;
    saves::fill(folder.path(), saves::SAVE_BYTES)?;
    let (bytes, _) = measure(peak, || saves::list(folder.path()))?;
    row("listing 30 saves of 4 MB", "40 MB", [bytes, 40e6], 1.0);
    Ok(())
}

/// The peak of filling a store, with a flush after every `per_flush` keys, and of opening it again.
/// Only this thread is counted, so the store has none of its own.
fn store(work: &str, entries: &[(String, String)], per_flush: usize) -> Result<()> {
    let folder = files::scratch()?;
    let open = || UserData::options().without_thread().open(&folder);
    let (filling, data) = measure(peak, || {
        let data = open()?;
        for some in entries.chunks(per_flush) {
            some.iter().try_for_each(|(key, value)| data.set(key, value))?;
            data.flush()?;
        }
        Ok(data)
    })?;
    drop(data);
    let (opening, data) = measure(peak, || Ok(open()?))?;
    for (key, value) in entries {
        ensure!(data.get::<String>(key)?.as_ref() == Some(value), "a wrong value at {key}");
    }
    let allowed: usize =
        entries.iter().map(|(key, value)| 3 * (key.len() + value.len()) + 200).sum();
    row(work, "3× its data + 200 B a key", [filling.max(opening), allowed as f64], 1.0);
    Ok(())
}

fn peak(work: &mut dyn FnMut()) -> f64 {
    allocation_counter::measure(work).bytes_max as f64
}

fn row(work: &str, peer: &str, bytes: [f64; 2], goal: f64) {
    let [ours, theirs] = bytes.map(|size| format!("{:.2} MiB", size / f64::from(1 << 20)));
    let work = format!("Peak memory, {work}");
    race::row(&work, peer, &ours, &theirs, bytes[0] / bytes[1], Some(goal));
}
