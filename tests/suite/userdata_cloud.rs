//! Cloud saves between machines.

use std::fs;
use std::path::Path;

use config_core::UserData;
use config_core::userdata::{CloudConflict, CloudImport, Error, MemoryStorage, Options};

use crate::fixture::*;
use crate::laws::{check_seeds, same};

fn machine() -> UserData {
    UserData::options().without_thread().open_in(MemoryStorage::new()).unwrap()
}

fn gold(data: &UserData) -> u32 {
    data.get("gold").unwrap().unwrap_or(0)
}

fn name(outcome: &CloudImport) -> String {
    format!("{outcome:?}").split('(').next().unwrap().into()
}

#[track_caller]
fn send(from: &UserData, to: &UserData) -> String {
    name(&to.import_cloud(&from.export_cloud().unwrap()).unwrap())
}

/// Two machines that have both played on from one save, and the second has heard of it.
fn diverge(first: &UserData, second: &UserData) -> CloudConflict {
    first.set("gold", &1).unwrap();
    assert_eq!(send(first, second), "Newer");
    first.set("gold", &2).unwrap();
    second.set("gold", &3).unwrap();
    match second.import_cloud(&first.export_cloud().unwrap()).unwrap() {
        CloudImport::Diverged(conflict) => conflict,
        other => panic!("{other:?}"),
    }
}

#[test]
fn older_same_and_newer_are_told_apart() {
    let (a, b) = (machine(), machine());
    a.set("gold", &1).unwrap();
    a.set("sword", &true).unwrap();
    let first = a.export_cloud().unwrap();
    assert_eq!([send(&a, &b), send(&a, &b), send(&b, &a)], ["Newer", "Same", "Same"]);

    b.remove("sword").unwrap();
    assert_eq!([send(&a, &b), send(&b, &a)], ["Older", "Newer"]);
    assert_eq!(name(&a.import_cloud(&first).unwrap()), "Older");
    assert_eq!(a.keys("").unwrap(), ["gold"]);

    // The same content as before is still a later version.
    let second = a.export_cloud().unwrap();
    a.set("sword", &true).unwrap();
    assert_eq!(send(&a, &b), "Newer");
    assert_eq!(name(&b.import_cloud(&second).unwrap()), "Older");
}

#[test]
fn a_conflict_keeps_both_over_a_restart_until_one_is_chosen() {
    for (takes_theirs, chosen) in [(true, 2), (false, 3)] {
        let (a, folder) = (machine(), tempfile::tempdir().unwrap());
        drop(diverge(&a, &UserData::open(&folder).unwrap()));

        let b = UserData::open(&folder).unwrap();
        let [conflict, again] = [(); 2].map(|()| b.cloud_conflicts().unwrap().pop().unwrap());
        assert_eq!((gold(conflict.ours()), gold(conflict.theirs()), conflict.slot()), (3, 2, None));
        assert!(matches!(conflict.theirs().set("gold", &0), Err(Error::ReadOnly)));
        if takes_theirs { conflict.take_theirs() } else { conflict.keep_ours() }.unwrap();
        assert_has(again.take_theirs().unwrap_err(), "settled");

        assert_eq!(send(&b, &a), if takes_theirs { "Same" } else { "Newer" });
        assert_eq!((gold(&a), gold(&b), b.cloud_conflicts().unwrap().len()), (chosen, chosen, 0));
        assert_eq!(folder.path().join("before-import.json").exists(), takes_theirs);
    }
}

#[test]
fn a_conflict_that_was_settled_elsewhere_goes_away() {
    let (a, b) = (machine(), machine());
    drop(diverge(&a, &b));
    assert_eq!(send(&b, &a), "Diverged");
    a.cloud_conflicts().unwrap().pop().unwrap().keep_ours().unwrap();
    assert_eq!(send(&a, &b), "Newer");
    assert_eq!((gold(&b), b.cloud_conflicts().unwrap().len()), (2, 0));
}

#[test]
fn a_slot_travels_alone() {
    let (a, b) = (machine(), machine());
    let [one, two] = ["one", "two"].map(|name| a.slot(name).unwrap());
    one.set("gold", &1).and(two.set("gold", &2)).and(b.set("gold", &9)).unwrap();
    assert_eq!(send(&one, &b), "Newer");
    assert_eq!((b.slots().unwrap(), gold(&b)), (vec!["one".to_owned()], 9));
    assert_eq!(send(&two, &b.slot("copy").unwrap()), "Newer");
    assert_eq!(gold(&b.slot("copy").unwrap()), 2);
    assert_has(one.import_cloud(&b.export_cloud().unwrap()).unwrap_err(), "whole store");

    // A deleted slot comes back from the cloud only if it has been played on elsewhere.
    b.delete_slot("one").unwrap();
    assert_eq!((send(&one, &b), b.slots().unwrap()), ("Older".into(), vec!["copy".into()]));
    one.set("gold", &5).unwrap();
    assert_eq!(send(&one, &b), "Newer");
    b.delete_slot("one").unwrap();
    assert_eq!(send(&b.slot("one").unwrap(), &a), "Newer");
    assert_eq!(a.slots().unwrap(), ["two"]);
}

#[test]
fn a_renamed_slot_syncs_on_and_its_old_name_stays_free() {
    let (a, b) = (machine(), machine());
    a.slot("old").unwrap().set("gold", &1).unwrap();
    let save = a.slot("old").unwrap().export_cloud().unwrap();
    assert_eq!(name(&b.import_cloud(&save).unwrap()), "Newer");
    assert_eq!(a.slot_list().unwrap(), b.slot_list().unwrap());

    b.rename_slot("old", "new").unwrap();
    let renamed = b.slot("new").unwrap();
    renamed.set("gold", &2).unwrap();
    assert_eq!([&b, &renamed].map(|to| name(&to.import_cloud(&save).unwrap())), ["Older"; 2]);
    assert_eq!(
        (b.slots().unwrap(), send(&renamed, &a.slot("old").unwrap())),
        (vec!["new".into()], "Newer".into())
    );
}

#[test]
fn a_hash_map_in_another_order_is_the_same_save() {
    use std::collections::{HashMap, HashSet};
    let (a, b) = (machine(), machine());
    let write = |data: &UserData| {
        let map: HashMap<_, HashSet<u8>> =
            (0..50).map(|key| ((key, "x"), (0..100).collect())).collect();
        data.set("inventory", &vec![map]).unwrap();
    };
    write(&a);
    assert_eq!(send(&a, &b), "Newer");
    write(&a);
    write(&b);
    assert_eq!([send(&a, &b), send(&b, &a)], ["Same"; 2]);
}

#[test]
fn a_damaged_save_changes_nothing() {
    let (a, b) = (machine(), machine());
    a.set("gold", &1).unwrap();
    let good = a.export_cloud().unwrap();
    for at in 0..good.len() {
        let mut flipped = good.clone();
        flipped[at] ^= 4;
        for bad in [&flipped[..], &good[..at], &[&good[..], &[0]].concat()] {
            assert_has(b.import_cloud(bad).unwrap_err(), "damaged");
        }
    }
    assert_eq!(gold(&b), 0);
}

#[test]
fn an_export_does_not_overwrite_a_save_that_was_never_seen() {
    let (a, b, folder) = (machine(), machine(), tempfile::tempdir().unwrap());
    let file = folder.path().join("save.cloud");
    a.set("gold", &1).and(b.set("gold", &2)).unwrap();
    a.export_cloud_file(&file).unwrap();
    assert_has(b.export_cloud_file(&file).unwrap_err(), "import it first");
    assert_eq!(name(&b.import_cloud_file(&file).unwrap()), "Diverged");
    b.export_cloud_file(&file).unwrap();
    b.set("gold", &3).and(b.export_cloud_file(&file)).unwrap();

    fs::write(&file, &a.export_cloud().unwrap()[..50]).unwrap();
    assert_has(b.export_cloud_file(&file).unwrap_err(), "still arriving");
}

fn tenfold() -> Options {
    UserData::options().migration(1, |data| {
        let gold: u32 = data.get("gold")?.unwrap_or(0);
        Ok(data.set("gold", &(gold * 10))?)
    })
}

#[test]
fn an_update_of_the_game_is_no_conflict() {
    let (a, storage) = (machine(), MemoryStorage::new());
    a.set("gold", &1).unwrap();
    send(&a, &UserData::options().open_in(storage.clone()).unwrap());
    a.set("gold", &2).unwrap();

    let updated = tenfold().open_in(storage).unwrap();
    assert_eq!((gold(&updated), send(&a, &updated), gold(&updated)), (10, "Newer".into(), 20));
    let newer = a.import_cloud(&updated.export_cloud().unwrap());
    assert!(matches!(newer, Err(Error::NewerData { found: 1, .. })));
}

#[test]
fn a_migration_that_reaches_beyond_a_slot_loses_nothing() {
    let (storage, other) = (MemoryStorage::new(), machine().slot("s").unwrap());
    let old = UserData::options().open_in(storage.clone()).unwrap();
    old.set("gold", &500).and(other.set("level", &1)).unwrap();
    send(&other, &old);
    drop(old);
    other.set("level", &2).unwrap();

    let moving = UserData::options().migration(1, |data| {
        let gold: u32 = data.get("gold")?.unwrap_or(0);
        data.remove("gold")?;
        Ok(data.slot("s")?.set("gold", &gold)?)
    });
    assert_eq!(send(&other, &moving.open_in(storage).unwrap()), "Diverged");

    let renaming = UserData::options().migration(1, |data| Ok(data.copy_slot("s", "t")?));
    let fresh = renaming.open_in(MemoryStorage::new()).unwrap();
    assert_has(fresh.import_cloud(&other.export_cloud().unwrap()).unwrap_err(), "out of the slot");
}

/// Each write adds a key of its own, so what a version knows is plain to see.
#[test]
fn three_machines_lose_no_write_unless_a_player_chooses() {
    check_seeds(300, |random, story| {
        let (machines, mut saves) = ([machine(), machine(), machine()], Vec::new());
        let keys = |data: &UserData| data.keys("").unwrap();
        for turn in 0..25 {
            let index = random.usize(..3);
            let data = &machines[index];
            match random.u8(..3) {
                0 => data.set(format!("k{turn}"), &true)?,
                1 => saves.push((data.export_cloud()?, keys(data))),
                _ => {
                    let Some((bytes, theirs)) = random.choice(&saves) else { continue };
                    let ours = keys(data);
                    let has =
                        |all: &[String], some: &[String]| some.iter().all(|k| all.contains(k));
                    let expected = match (has(&ours, theirs), has(theirs, &ours)) {
                        (true, true) => "Same",
                        (true, false) => "Older",
                        (false, true) => "Newer",
                        (false, false) => "Diverged",
                    };
                    let outcome = name(&data.import_cloud(bytes)?);
                    story.push(format!("{index} has {ours:?} and imports {theirs:?}"));
                    // An empty store that was exported is a version, which others need not have had.
                    if !theirs.is_empty() {
                        same("the outcome", &*outcome, expected)?;
                    }
                    same("the keys", &keys(data), if outcome == "Newer" { theirs } else { &ours })?;
                    same("nothing is lost", has(&keys(data), &ours), true)?;
                }
            }
        }
        Ok(())
    });
}

/// The file is never written again.
#[test]
fn the_first_cloud_save_still_imports() {
    let bytes = fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("stores/cloud-1/all.cloud"));
    let data = machine();
    assert_eq!(name(&data.import_cloud(&bytes.unwrap()).unwrap()), "Newer");
    crate::userdata::assert_filled(&data);
}
