//! Reads in a running game.

use std::hint::black_box;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Result, ensure};
use arc_swap::ArcSwap;
use config_core::{Config, Live, Settings};
use config_core_bench::files::{self, Input};
use config_core_bench::race::{each, race};
use config_core_bench::workload::{SMALL, fields, modules, section};

const ROUNDS: usize = 101;

#[derive(
    Clone, Copy, Default, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
)]
struct Size {
    width: u32,
    height: u32,
}

#[derive(Settings)]
#[settings(module = "view")]
struct View {
    #[setting(read_write)]
    zoom: f32,
    #[setting(read_write)]
    size: Size,
}

pub fn run() -> Result<()> {
    by_handle()?;
    by_name()
}

fn by_handle() -> Result<()> {
    let (zoom, size) = (2.5f32, Size { width: 960, height: 540 });
    let view = Config::builder().module::<View>().load()?.api::<View>()?;
    view.zoom.set(zoom)?;
    view.size.set(size)?;

    let atomic = Arc::new(AtomicU32::new(zoom.to_bits()));
    let load = |atomic: &Arc<AtomicU32>| f32::from_bits(atomic.load(Ordering::Relaxed));
    let [ours, peer] = race(
        ROUNDS,
        [
            ("ours", &mut || reads(&view.zoom, Live::get, zoom)),
            ("a relaxed atomic load", &mut || reads(&atomic, load, zoom)),
        ],
    )?;
    ours.beside(&peer, "Read a live f32", Some(1.0));

    let swap = Arc::new(ArcSwap::from_pointee(size));
    let [ours, peer] = race(
        ROUNDS,
        [
            ("ours", &mut || reads(&view.size, Live::get, size)),
            ("arc-swap load", &mut || reads(&swap, |swap| **swap.load(), size)),
        ],
    )?;
    ours.beside(&peer, "Read a live small struct", Some(1.0));
    Ok(())
}

/// Eight reads to a turn of the loop, whose own cost and alignment would outweigh a single one.
#[inline(never)]
fn reads<H, T: PartialEq>(handle: &H, read: impl Fn(&H) -> T, due: T) -> Result<f64> {
    ensure!(read(handle) == due, "a wrong value");
    let eight = |_| {
        (0..8).for_each(|_| _ = black_box(read(black_box(handle))));
        Ok(())
    };
    Ok(each(50_000, eight)? / 8.0)
}

fn by_name() -> Result<()> {
    let folder = files::scratch()?;
    let file = files::write(folder.path(), SMALL, Input::Json)?;
    let ours = files::builder(SMALL).file(&file).load()?;
    let theirs = config::Config::builder().add_source(config::File::from(file)).build()?;
    let mut keys = Vec::new();
    for module in modules(SMALL) {
        for field in fields(module).filter(|field| field.ty == "f32") {
            let due = field.in_file().map(|text| text.parse::<f32>()).transpose()?;
            keys.extend(due.map(|due| (format!("{}.{}", section(module), field.name), due)));
        }
    }
    let round = |get: &dyn Fn(&str) -> Result<f32>| {
        each(10_000, |turn| {
            let (key, due) = &keys[turn % keys.len()];
            ensure!(get(key)? == *due, "a wrong value at {key}");
            Ok(())
        })
    };
    let [ours, peer] = race(
        ROUNDS,
        [
            ("ours", &mut || round(&|key| Ok(ours.get(key)?))),
            ("config-rs get", &mut || round(&|key| Ok(theirs.get(key)?))),
        ],
    )?;
    ours.beside(&peer, "Read by name among 1,000", Some(0.15));
    Ok(())
}
