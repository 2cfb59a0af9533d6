//! Reads and writes in a running game.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use arc_swap::ArcSwap;
use config_core::userdata::MemoryStorage;
use config_core::{Config, Live, Settings, UserData};
use config_core_bench::declared::Module0;
use config_core_bench::files::{self, Input};
use config_core_bench::race::{each, race};
use config_core_bench::workload::{LARGE, SMALL, fields, modules, section};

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

#[derive(Settings)]
#[settings(module = "keymap")]
struct Keymap {
    #[setting(read_write, persist, merge)]
    keys: BTreeMap<String, u32>,
}

pub fn run() -> Result<()> {
    by_handle()?;
    by_name()?;
    write()?;
    one_entry()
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

fn write() -> Result<()> {
    let writer = |keys| -> Result<_> {
        let gain = files::builder(keys).load()?.api::<Module0>()?.gain0;
        Ok(move || writes(|value| Ok(gain.set(value)?), || gain.get()))
    };
    // The least that a write can do: take the writers' lock, and publish a new value. This peer is
    // the same in every commit, so the ratio shows whether a write got dearer.
    let (lock, swap) = (Mutex::new(()), ArcSwap::from_pointee(0.0));
    let store = |value| {
        let _writing = lock.lock();
        swap.store(Arc::new(value));
        Ok(())
    };
    let [many, few, peer] = race(
        ROUNDS,
        [
            ("many", &mut writer(LARGE)?),
            ("the same among 100", &mut writer(100)?),
            ("a Mutex and an arc-swap store", &mut || writes(store, || **swap.load())),
        ],
    )?;
    many.beside(&few, "One live write among 10,000", Some(1.5));
    many.beside(&peer, "", None);
    Ok(())
}

fn one_entry() -> Result<()> {
    let writer = |entries: u32| -> Result<_> {
        let data = UserData::options().without_thread().open_in(MemoryStorage::default())?;
        let config = Config::builder().module::<Keymap>().user_data(data).load()?;
        config.set(
            "keymap.keys",
            BTreeMap::from_iter((0..entries).map(|index| (format!("key{index}"), index))),
        )?;
        let (keys, mut value) = (config.api::<Keymap>()?.keys, entries);
        Ok(move || {
            each(10, |_| {
                value += 1;
                config.set("keymap.keys.key7", value)?;
                ensure!(
                    keys.read()["key7"] == value && keys.read().len() == entries as usize,
                    "a lost write"
                );
                Ok(())
            })
        })
    };
    // Readers keep the old map, so no write can do with less.
    let map = BTreeMap::from_iter((0..2000).map(|index| (format!("key{index}"), index)));
    let mut copy = || {
        each(10, |_| {
            ensure!(black_box(map.clone()).len() == 2000, "a lost entry");
            Ok(())
        })
    };
    let [many, few, copy] = race(
        ROUNDS,
        [
            ("many", &mut writer(2000)?),
            ("the same with 20", &mut writer(20)?),
            ("one copy of that map", &mut copy),
        ],
    )?;
    many.beside(&few, "One entry of a stored map of 2,000", Some(10.0));
    many.beside(&copy, "", None);
    Ok(())
}

fn writes(set: impl Fn(f32) -> Result<()>, get: impl Fn() -> f32) -> Result<f64> {
    each(1_000, |turn| {
        set(turn as f32)?;
        ensure!(get() == turn as f32, "a lost write");
        Ok(())
    })
}
