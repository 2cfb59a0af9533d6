//! Writes in a running game.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use arc_swap::ArcSwap;
use config_core::userdata::MemoryStorage;
use config_core::{Builder, Config, Live, Settings, UserData};
use config_core_bench::declared::Module0;
use config_core_bench::files;
use config_core_bench::race::{each, race};
use config_core_bench::workload::{IS_CHECK, LARGE, fields, modules, section};

const ROUNDS: usize = 101;

type Keys = BTreeMap<String, u32>;

#[derive(Settings)]
#[settings(module = "keymap", read_write)]
struct Keymap {
    #[setting(persist, merge)]
    keys: Keys,
    #[setting(persist)]
    stored: f32,
    plain: f32,
}

#[derive(Settings)]
#[settings(module = "ruled", read_write, validate = is_positive)]
struct Ruled {
    #[setting(merge)]
    keys: Keys,
    speed: f32,
}

fn is_positive(values: &Ruled) -> Result<(), &'static str> {
    (values.speed >= 0.0).then_some(()).ok_or("too slow")
}

pub fn run() -> Result<()> {
    among_many()?;
    stored_scalar()?;
    one_entry()?;
    under_a_rule()?;
    in_an_edit()?;
    menu_rows()
}

fn among_many() -> Result<()> {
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

fn stored_scalar() -> Result<()> {
    let folder = files::scratch()?;
    let in_file =
        Config::builder().module::<Keymap>().player_file(folder.path().join("player.toml"));
    let (with_data, with_file) =
        (in_user_data()?.load()?.api::<Keymap>()?, in_file.load()?.api::<Keymap>()?);
    let [data, file, plain] = race(
        ROUNDS,
        [
            ("in UserData", &mut || writes_to(&with_data.stored)),
            ("in a file", &mut || writes_to(&with_file.stored)),
            ("one that is not stored", &mut || writes_to(&with_data.plain)),
        ],
    )?;
    data.beside(&plain, "A scalar write, stored in UserData", Some(3.0));
    file.beside(&plain, "A scalar write, stored in a file", Some(3.0));
    Ok(())
}

fn one_entry() -> Result<()> {
    const ENTRIES: usize = 2000;
    let writer = |builder: Builder| -> Result<_> {
        let config = builder.load()?;
        config.set("keymap.keys", keys(ENTRIES))?;
        let (keys, mut value) = (config.api::<Keymap>()?.keys, 0);
        Ok(move || {
            each(10, |_| {
                value += 1;
                config.set("keymap.keys.key7", value)?;
                ensure!(
                    keys.read()["key7"] == value && keys.read().len() == ENTRIES,
                    "a lost write"
                );
                Ok(())
            })
        })
    };
    let text = serde_json::to_string(&keys(ENTRIES))?;
    let mut parse = || {
        each(10, |_| {
            ensure!(
                serde_json::from_str::<Keys>(black_box(&text))?.len() == ENTRIES,
                "a lost entry"
            );
            Ok(())
        })
    };
    let folder = files::scratch()?;
    let in_file =
        Config::builder().module::<Keymap>().player_file(folder.path().join("player.json"));
    let [data, file, parse] = race(
        ROUNDS,
        [
            ("in UserData", &mut writer(in_user_data()?)?),
            ("in a file", &mut writer(in_file)?),
            ("serde_json parsing that map", &mut parse),
        ],
    )?;
    data.beside(&parse, "One entry of 2,000, stored in UserData", Some(2.0));
    file.beside(&parse, "One entry of 2,000, stored in a file", Some(2.0));
    Ok(())
}

fn under_a_rule() -> Result<()> {
    let writer = |entries| -> Result<_> {
        let ruled = Config::builder().module::<Ruled>().load()?.api::<Ruled>()?;
        ruled.keys.set(keys(entries))?;
        Ok(move || writes_to(&ruled.speed))
    };
    let [full, empty] =
        race(ROUNDS, [("full", &mut writer(3000)?), ("beside an empty map", &mut writer(0)?)])?;
    full.beside(&empty, "A scalar beside 3,000 entries, under a rule", Some(10.0));
    Ok(())
}

fn in_an_edit() -> Result<()> {
    let config = files::builder(LARGE).load()?;
    let mut keys = Vec::new();
    for module in modules(LARGE) {
        let numbers = fields(module).filter(|field| field.ty == "f32" && field.is_live());
        keys.extend(numbers.map(|field| format!("{}.{}", section(module), field.name)));
    }
    let edit = |count: usize| {
        each(1, |_| {
            let mut edit = config.edit();
            keys[..count].iter().try_for_each(|key| edit.set(key.as_str(), 0.25))?;
            ensure!(edit.get::<f32>(&keys[count - 1])? == 0.25, "a lost write");
            Ok(())
        })
    };
    let count = if IS_CHECK { 20 } else { 500 };
    let [many, few] =
        race(ROUNDS, [("many", &mut || edit(count)), ("on 50", &mut || edit(count / 10))])?;
    many.beside(&few, "Edit::set on 500 keys", Some(12.0));
    Ok(())
}

/// The rows of a map, after an edit has changed one of its entries.
fn menu_rows() -> Result<()> {
    let rows = |entries: usize| -> Result<_> {
        let config = in_user_data()?.load()?;
        config.api::<Keymap>()?.keys.set(keys(entries))?;
        let mut menu = config_core::menu::Menu::of(|setting| setting.key().ends_with(".keys"));
        let (mut edit, mut turn) = (config.edit(), 0);
        let key = menu.rows(&edit)[1].key.clone();
        Ok(move || {
            turn += 1;
            edit.set(&key, turn)?;
            each(1, |_| {
                ensure!(menu.rows(&edit).len() == entries + 1, "a lost row");
                Ok(())
            })
        })
    };
    let count = if IS_CHECK { 50 } else { 5000 };
    let [many, few] =
        race(ROUNDS, [("many", &mut rows(count)?), ("of 500", &mut rows(count / 10)?)])?;
    many.beside(&few, "A menu's rows of a map of 5,000", Some(12.0));
    Ok(())
}

fn keys(entries: usize) -> Keys {
    (0..entries).map(|index| (format!("key{index}"), index as u32)).collect()
}

fn in_user_data() -> Result<Builder> {
    let data = UserData::options().without_thread().open_in(MemoryStorage::default())?;
    Ok(Config::builder().module::<Keymap>().user_data(data))
}

fn writes_to(handle: &Live<f32>) -> Result<f64> {
    writes(|value| Ok(handle.set(value)?), || handle.get())
}

fn writes(set: impl Fn(f32) -> Result<()>, get: impl Fn() -> f32) -> Result<f64> {
    each(1_000, |turn| {
        set(turn as f32)?;
        ensure!(get() == turn as f32, "a lost write");
        Ok(())
    })
}
