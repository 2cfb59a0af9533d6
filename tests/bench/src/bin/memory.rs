//! Counts allocations. It is a binary apart, so that the counting allocator slows no timed work.

use std::hint::black_box;

use allocation_counter::measure;
use anyhow::{Result, ensure};
use config_core_bench::declared::Section;
use config_core_bench::workload::{LARGE, SMALL};
use config_core_bench::{files, race};

fn main() -> Result<()> {
    let folder = files::scratch()?;
    for format in ["json", "toml"] {
        let peak = |keys| -> Result<f64> {
            let file = files::write(folder.path(), keys, format)?;
            let mut loaded = None;
            let counted = measure(|| loaded = Some(files::load(keys, &file)));
            loaded.transpose().map(|_| counted.bytes_max as f64 / f64::from(1 << 20))
        };
        let (large, small) = (peak(LARGE)?, peak(SMALL)?);
        let work = format!("Peak memory, 10,000 keys, {}", format.to_uppercase());
        let [ours, theirs] = [large, small].map(|size| format!("{size:.2} MiB"));
        race::row(&work, "ourselves, 1,000 keys", &ours, &theirs, large / small, Some(12.0));
    }
    let gain = files::modules(SMALL).load()?.api_at::<Section>("group0.module0")?.gain0;
    let counted = measure(|| _ = black_box(gain.get()));
    ensure!(counted.count_total == 0, "reading a live f32 allocates");
    Ok(())
}
