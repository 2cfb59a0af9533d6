//! UserData when nothing goes wrong with the disk.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use config_core::UserData;
use config_core::userdata::{Error, Key, Options};
use serde::{Deserialize, Serialize};
use tempfile::tempdir;

use crate::fixture::*;

const GOLD: Key<u32> = Key::new("gold");

/// What JSON cannot hold as it is.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Save {
    tiles: BTreeMap<(i32, i32), String>,
    seed: u64,
    wide: i128,
    best: f64,
    speed: f32,
    #[serde(with = "serde_bytes")]
    picture: Vec<u8>,
    lookalike: BTreeMap<String, String>,
    mode: Mode,
}

fn save() -> Save {
    Save {
        tiles: [((1, -2), "é\n".into())].into(),
        seed: u64::MAX,
        wide: i128::MIN,
        best: f64::INFINITY,
        speed: 0.1,
        picture: vec![0, 255, 7],
        lookalike: [("$bytes".into(), "AA==".into())].into(),
        mode: Mode::B { y: 2 },
    }
}

fn fill(data: &UserData) {
    data.set(GOLD, &120).unwrap();
    data.slot("one").unwrap().set("save", &save()).unwrap();
    game().user_data(data.clone()).load().unwrap().set("audio.master_volume", 0.1).unwrap();
}

#[track_caller]
pub fn assert_filled(data: &UserData) {
    assert_eq!(data.keys("").unwrap(), ["gold"]);
    assert_eq!(data.get(GOLD).unwrap(), Some(120));
    assert_eq!(data.slot("one").unwrap().get("save").unwrap(), Some(save()));
    let config = game().user_data(data.clone()).load().unwrap();
    assert_eq!(value(&config, "audio.master_volume"), 0.1);
}

#[test]
fn values_survive_a_drop_and_an_immediate_reopening() {
    let folder = tempdir().unwrap();
    fill(&UserData::open(&folder).unwrap());
    for _ in 0..10 {
        let data = UserData::open(&folder).unwrap();
        assert_eq!(data.recovery(), None);
        assert_filled(&data);
    }
}

/// The files under `stores` are never written again: a later format adds a folder.
#[test]
fn the_first_format_still_opens() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("stores/format-1");
    let folder = folder_of(&files(&stored.join("userdata")));
    let data = UserData::open(&folder).unwrap();
    assert_eq!(data.recovery(), None);
    assert_filled(&data);
    let imported = UserData::temporary().unwrap();
    imported.import(stored.join("export.json")).unwrap();
    assert_filled(&imported);
}

#[test]
fn the_wrong_type_is_an_error_that_changes_nothing() {
    let data = UserData::temporary().unwrap();
    data.set("gold", "plenty").unwrap();
    assert!(matches!(data.get(GOLD), Err(Error::WrongType { key, .. }) if key == "gold"));
    assert_has(data.update(GOLD, |_| 1).unwrap_err(), "`gold`");
    assert_eq!(data.get::<String>("gold").unwrap().unwrap(), "plenty");
}

#[test]
fn keys_and_slots_are_the_same_before_and_after_a_flush() {
    let data = UserData::temporary().unwrap();
    let (a, b) = (data.slot("a").unwrap(), data.slot("ab").unwrap());
    ["x.1", "x.2", "y"].iter().for_each(|key| a.set(*key, &1).unwrap());
    b.set("stale", &1).unwrap();
    data.flush().unwrap();
    assert!(a.remove("x.1").unwrap() && !a.remove("x.1").unwrap());
    data.copy_slot("a", "ab").unwrap();
    assert!(data.delete_slot("a").unwrap());
    assert!(data.copy_slot("a", "ab").is_err());
    for _ in 0..2 {
        assert_eq!(data.slots().unwrap(), ["ab"]);
        assert_eq!(b.keys("").unwrap(), ["x.2", "y"]);
        assert_eq!(b.keys("x.").unwrap(), ["x.2"]);
        assert!(b.contains("y").unwrap() && !data.contains("y").unwrap());
        data.flush().unwrap();
    }
}

#[test]
fn updates_from_many_threads_all_count() {
    let data = UserData::temporary().unwrap();
    let earn = || {
        for round in 0..200 {
            data.update(GOLD, |gold| gold.unwrap_or(0) + 1).unwrap();
            if round % 50 == 0 {
                data.flush().unwrap();
            }
        }
    };
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(earn))));
    assert_eq!(data.get(GOLD).unwrap(), Some(800));
}

#[test]
fn a_failed_batch_writes_nothing() {
    let data = UserData::temporary().unwrap();
    let outcome = data.batch(|batch| {
        batch.set(GOLD, &1)?;
        data.set("outside", &1)
    });
    assert_has(outcome.unwrap_err(), "write only through the batch");
    assert!(data.keys("").unwrap().is_empty());
}

#[test]
fn limits_are_refused() {
    let data = UserData::temporary().unwrap();
    data.set("k".repeat(1024), &1).unwrap();
    assert_has(data.set("k".repeat(1025), &1).unwrap_err(), "1 KiB");
    assert_has(data.set("big", &"x".repeat(64 << 20)).unwrap_err(), "64 MiB");
    let deep = (0..200).fold(serde_json::json!(1), |inner, _| vec![inner].into());
    assert_has(data.set("deep", &deep).unwrap_err(), "nested");
    assert!(UserData::for_app("../elsewhere").is_err());
}

#[test]
fn a_store_is_opened_once() {
    let data = UserData::temporary().unwrap();
    let error = UserData::open(data.path()).unwrap_err();
    assert!(matches!(error, Error::InUse { .. }));
    assert_has(error, "in use by another process");
}

fn doubling(version: u32, options: Options) -> Options {
    options.migration(version, |data| {
        let gold = data.get(GOLD)?.unwrap_or(0);
        Ok(data.set(GOLD, &(gold * 2))?)
    })
}

#[test]
fn migrations_run_once_in_order_after_a_backup() {
    let folder = tempdir().unwrap();
    UserData::open(&folder).unwrap().set(GOLD, &3).unwrap();
    let failing = UserData::options().migration(2, |data| {
        data.set(GOLD, &0)?;
        Err("no".into())
    });
    let failure = doubling(1, failing).open(&folder);
    assert!(matches!(failure, Err(Error::Migration { version: 2, .. })));
    for _ in 0..2 {
        let data = doubling(2, doubling(1, UserData::options())).open(&folder).unwrap();
        assert_eq!(data.get(GOLD).unwrap(), Some(12));
        data.set("played", &true).unwrap();
    }
    assert_has(
        fs::read_to_string(folder.path().join("before-version-1.json")).unwrap(),
        r#""gold": 3"#,
    );
}

#[test]
fn newer_data_and_formats_are_refused_untouched() {
    let folder = tempdir().unwrap();
    doubling(3, UserData::options()).open(&folder).unwrap().set(GOLD, &3).unwrap();
    let folder = folder_of(&files(folder.path()));
    let before = files(folder.path());
    assert!(matches!(UserData::open(&folder), Err(Error::NewerData { found: 3, known: 0, .. })));
    assert_eq!(files(folder.path()), before);

    fs::write(folder.path().join("commit"), "config-core userdata format 3 crc c68afd3f\n")
        .unwrap();
    let before = files(folder.path());
    assert!(matches!(UserData::open(&folder), Err(Error::NewerFormat { found: 3, .. })));
    assert_eq!(files(folder.path()), before);
}

#[test]
fn an_export_is_lossless_and_a_bad_import_changes_nothing() {
    let (folder, data) = (tempdir().unwrap(), UserData::temporary().unwrap());
    let file = folder.path().join("export.json");
    fill(&data);
    data.export(&file).unwrap();
    let good = fs::read_to_string(&file).unwrap();
    assert_has(&good, r#""speed": 0.1,"#);

    let other = UserData::temporary().unwrap();
    other.set("replaced", &true).unwrap();
    fs::write(&file, format!("\u{feff}{}", good.replace('\n', "\r\n"))).unwrap();
    other.import(&file).unwrap();
    assert_filled(&other);
    for bad in [
        &good[..good.len() / 2],
        "",
        "{}",
        &good.replace(r#""data""#, r#""date""#),
        &good.replace(r#""gold": 120"#, r#""gold": 1, "gold": 2"#),
        &good.replace(r#""version": 0"#, r#""version": 9"#),
        &good.replace(r#""userdata_format": 2"#, r#""userdata_format": 3"#),
        &"[".repeat(100_000),
    ] {
        fs::write(&file, bad).unwrap();
        assert!(other.import(&file).is_err(), "{bad:.200}");
        assert_filled(&other);
    }
}
