//! Large values in a folder, and the change from format 1.

use std::fs;
use std::path::{Path, PathBuf};

use config_core::UserData;
use config_core::userdata::{CloudImport, Error};
use tempfile::{TempDir, tempdir};

use crate::fixture::*;
use crate::laws::{check_seeds, same};
use crate::userdata::assert_filled;
use crate::userdata_folder::{fixture, size};

const SIZE: usize = 200_000;

fn world(seed: u8) -> Vec<u8> {
    (0..SIZE).map(|at| at as u8 ^ seed).collect()
}

/// A closed store with one slot.
fn saved() -> TempDir {
    let folder = tempdir().unwrap();
    let slot = UserData::open(&folder).unwrap().slot("s").unwrap();
    slot.set("world", &world(1)).and(slot.set("level", &3)).unwrap();
    folder
}

fn world_of(data: &UserData) -> Result<Option<Vec<u8>>, Error> {
    data.slot("s")?.get("world")
}

fn value_files(store: &Path) -> Vec<PathBuf> {
    files(&store.join("values")).into_keys().map(|name| store.join("values").join(name)).collect()
}

fn flip(file: &Path) {
    let mut bytes = fs::read(file).unwrap();
    bytes[1000] ^= 1;
    fs::write(file, bytes).unwrap();
}

#[test]
fn a_file_is_repaired_from_its_twin() {
    let remove = |file: &Path| fs::remove_file(file).unwrap();
    for (twin, damage, is_seen_at_once) in
        [(0, flip as fn(&Path), false), (0, remove, true), (1, remove, true)]
    {
        let folder = saved();
        let before = files(&folder.path().join("values"));
        damage(&value_files(folder.path())[twin]);
        let data = UserData::open(&folder).unwrap();
        assert_eq!(data.recovery().map(|found| found.lost_data), is_seen_at_once.then_some(false));
        assert!(world_of(&data).unwrap() == Some(world(1)));
        assert!(files(&folder.path().join("values")) == before);
    }
}

#[test]
fn losing_both_files_fails_only_that_key_and_the_cloud_can_mend_it() {
    let folder = saved();
    let cloud = UserData::open(&folder).unwrap().slot("s").unwrap().export_cloud().unwrap();
    value_files(folder.path()).iter().for_each(|file| flip(file));
    let data = UserData::open(&folder).unwrap();
    // Nothing has read it yet.
    assert_eq!(data.slot_list().unwrap()[0].problem, None);
    assert_has(world_of(&data).unwrap_err(), "`world` is lost");
    assert_has(data.slot_list().unwrap()[0].problem.as_ref().unwrap(), "`world`");
    assert_eq!(data.slot("s").unwrap().get("level").unwrap(), Some(3));
    assert!(data.export_cloud().is_err());

    let rescued = UserData::temporary().unwrap();
    rescued.import_json(data.export_json().unwrap()).unwrap();
    assert_eq!(rescued.slot("s").unwrap().get("level").unwrap(), Some(3));
    assert_has(world_of(&rescued).unwrap_err(), "`world` is lost");

    let Ok(CloudImport::Diverged(conflict)) = data.import_cloud(&cloud) else {
        panic!("not offered")
    };
    conflict.take_theirs().unwrap();
    assert!(world_of(&data).unwrap() == Some(world(1)));
}

#[test]
fn a_small_write_leaves_large_values_and_sled_alone() {
    let folder = saved();
    let before = files(folder.path());
    UserData::open(&folder).unwrap().slot("s").unwrap().set("level", &4).unwrap();
    let mut changed = files(folder.path());
    changed.retain(|name, bytes| before.get(name) != Some(bytes));
    assert_eq!(Vec::from_iter(changed.keys()), ["backup", "commit", "sled/seal"].map(Path::new));
    assert!(changed.values().map(Vec::len).sum::<usize>() < 2000);
}

#[test]
fn copies_share_their_files_until_the_last_has_gone() {
    let folder = saved();
    let data = UserData::open(&folder).unwrap();
    data.copy_slot("s", "t").and(data.rename_slot("t", "u")).and(data.flush()).unwrap();
    assert!(data.delete_slot("s").unwrap());
    drop(data);
    assert_eq!(value_files(folder.path()).len(), 2);
    let data = UserData::open(&folder).unwrap();
    assert!(data.slot("u").unwrap().get("world").unwrap() == Some(world(1)));
    data.delete_slot("u").and(data.flush().map(|()| true)).unwrap();
    assert_eq!(value_files(folder.path()).len(), 0);
}

#[test]
fn a_reader_keeps_its_state_while_the_game_replaces_it() {
    let folder = saved();
    let reader = UserData::options().read_only().open(&folder).unwrap();
    UserData::open(&folder).unwrap().slot("s").unwrap().set("world", &world(2)).unwrap();
    assert!(world_of(&reader).unwrap() == Some(world(1)));
}

#[test]
fn after_a_crash_the_copy_still_has_the_large_values_of_its_state() {
    let folder = saved();
    let data = UserData::options().without_thread().open(&folder).unwrap();
    data.slot("s").unwrap().set("world", &world(2)).and(data.flush()).unwrap();
    let mut crashed = files(folder.path());
    crashed.remove(Path::new("backup"));
    let crashed = folder_of(&crashed);
    let data = UserData::options().accept_loss().open(&crashed).unwrap();
    assert!(world_of(&data).unwrap() == Some(world(1)));
    // The newer one is kept too, for whoever wants to dig it out.
    assert_eq!(value_files(&data.recovery().unwrap().set_aside).len(), 2);
}

#[test]
fn the_export_before_a_migration_costs_only_what_has_changed() {
    let folder = saved();
    let (before, export) = (size(folder.path()), folder.path().join("before-version-1.json"));
    let open = || {
        UserData::options().migration(1, |data| Ok(data.slot("s")?.set("level", &4)?)).open(&folder)
    };
    open().unwrap().set("played", &true).unwrap();
    assert!(export.exists() && size(folder.path()) < before + 5000);

    open().unwrap().slot("s").unwrap().set("world", &world(2)).unwrap();
    let restored = UserData::temporary().unwrap();
    restored.import(&export).unwrap();
    assert!(world_of(&restored).unwrap() == Some(world(1)));
    assert_eq!(restored.slot("s").unwrap().get("level").unwrap(), Some(3));
    assert_has(restored.import_json(fs::read(&export).unwrap()).unwrap_err(), "beside the export");

    fs::remove_file(export).unwrap();
    drop(open().unwrap());
    assert_eq!(value_files(folder.path()).len(), 2);
}

#[test]
fn a_folder_of_format_1_changes_only_with_the_games_first_write() {
    let format = |store: &Path| {
        fs::read_to_string(store.join("commit")).unwrap().split(' ').nth(3).unwrap().to_owned()
    };
    for layout in ["format-1/userdata", "format-1-sealed/userdata"] {
        let (released, beta) =
            (fixture(layout), UserData::options().migration(1, |data| Ok(data.set("new", &1)?)));
        let folder = folder_of(&released);
        drop(beta.clone().open(&folder).unwrap());
        assert!(files(folder.path()) == released);

        drop(game().user_data(beta.open(&folder).unwrap()).safe_start().load().unwrap());
        for expected in ["1", "2"] {
            assert_eq!(format(folder.path()), expected);
            for lost in ["nothing", "backup", "sled"] {
                let mut damaged = files(folder.path());
                damaged.retain(|name, _| !name.starts_with(lost));
                assert_filled(&UserData::open(folder_of(&damaged).path()).unwrap());
            }
            UserData::open(&folder).unwrap().set("gold", &120).unwrap();
        }
    }
}

/// The files are never written again.
#[test]
fn stored_folders_with_large_values_open_whole_from_either_copy() {
    // The second also has the value of its `before-import.json`.
    for (layout, file_count) in [("format-1-large/userdata", 2), ("format-2/userdata", 4)] {
        for lost in ["nothing", "backup", "sled"] {
            let mut stored = fixture(layout);
            stored.retain(|name, _| !name.starts_with(lost));
            let folder = folder_of(&stored);
            for _ in 0..2 {
                let data = UserData::open(&folder).unwrap();
                assert_eq!(
                    data.slot("one").unwrap().get("world").unwrap(),
                    Some("ab".repeat(35_000))
                );
                assert_eq!(data.get("gold").unwrap(), Some(120));
                data.set("gold", &120).unwrap();
            }
            assert_eq!(value_files(folder.path()).len(), file_count);
        }
    }
    let data = UserData::temporary().unwrap();
    data.import(
        Path::new(env!("CARGO_MANIFEST_DIR")).join("stores/format-2/userdata/before-import.json"),
    )
    .unwrap();
    assert_eq!(data.slot("one").unwrap().get("world").unwrap(), Some("ab".repeat(35_000)));
    assert!(data.slot_list().unwrap()[0].saved_at.is_some());

    let data = UserData::temporary().unwrap();
    let _ = data.import_cloud(&fixture("format-2")[Path::new("one.cloud")]).unwrap();
    assert_eq!(data.slot("one").unwrap().get("bytes").unwrap(), Some(vec![7_u8; 100]));
    assert!(data.slot_list().unwrap()[0].saved_at.is_some());
}

/// Random writes, restarts and lost files, beside a plain map.
#[test]
fn a_folder_holds_what_a_map_would() {
    check_seeds(12, |random, story| {
        let (mut folder, mut model) = (tempdir()?, std::collections::BTreeMap::new());
        let open = |folder: &TempDir| UserData::options().without_thread().open(folder);
        let mut data = open(&folder)?;
        for turn in 0..40_u8 {
            let [slot, other] = [(); 2].map(|()| format!("s{}", random.u8(..3)));
            let action = random.u8(..10);
            story.push(format!("{action} on {slot} and {other}"));
            match action {
                0..4 => {
                    let value = vec![turn; *random.choice(&[10, 3000, 70_000]).unwrap()];
                    data.slot(&slot)?.set("v", &value)?;
                    model.insert(slot, value);
                }
                4 if data.copy_slot(&slot, &other).is_ok() => {
                    _ = model.insert(other, model[&slot].clone())
                }
                5 => same("it was there", data.delete_slot(&slot)?, model.remove(&slot).is_some())?,
                6 => data.pump(std::time::Duration::from_secs(60)),
                7 | 8 => {
                    drop(data);
                    let mut all = files(folder.path());
                    let lost = random.choice(all.keys()).cloned().filter(|_| action == 8);
                    all.retain(|name, _| Some(name) != lost.as_ref());
                    folder = folder_of(&all);
                    data = open(&folder)?;
                }
                _ => data.flush()?,
            }
            for name in ["s0", "s1", "s2"] {
                same(
                    name,
                    data.slot(name)?.get::<Vec<u8>>("v")?.as_ref() == model.get(name),
                    true,
                )?;
            }
        }
        drop(data);
        Ok(())
    });
}
