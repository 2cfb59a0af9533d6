//! A store's folder: its size, and what other programs and machines do to it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use config_core::UserData;
use config_core::userdata::Error;
use serde_bytes::ByteBuf;
use tempfile::{TempDir, tempdir};

use crate::fixture::*;
use crate::userdata::assert_filled;

pub type Files = BTreeMap<PathBuf, Vec<u8>>;

const MB: u64 = 1_000_000;

pub fn size(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries
        .filter_map(|entry| entry.metadata().ok())
        .filter(|it| it.is_file())
        .map(|it| it.len())
        .sum()
}

pub fn fixture(name: &str) -> Files {
    files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("stores").join(name))
}

/// The files after a run that started from `before` and flushed each of `golds`.
fn played(before: &Files, golds: &[u32]) -> Files {
    let folder = folder_of(before);
    let data = UserData::open(&folder).unwrap();
    golds.iter().for_each(|gold| data.set("gold", gold).and(data.flush()).unwrap());
    drop(data);
    files(folder.path())
}

fn with_backup(mut files: Files, from: &Files) -> TempDir {
    files.insert("backup".into(), from[Path::new("backup")].clone());
    folder_of(&files)
}

fn gold(folder: &Path) -> u32 {
    let data = UserData::open(folder).unwrap();
    assert_eq!(data.recovery(), None);
    data.get("gold").unwrap().unwrap()
}

#[test]
fn the_folder_stays_near_the_size_of_its_data() {
    let folder = tempdir().unwrap();
    let write = |live: u64, keys: u64, flushes: u32, change: &dyn Fn(&UserData, u32)| {
        let most = 5 * live + 170 * keys + 4 * MB;
        let data = UserData::options().without_thread().open(&folder).unwrap();
        for round in 0..flushes {
            change(&data, round);
            data.flush().unwrap();
            data.pump(Duration::from_secs(20));
            assert!(size(folder.path()) <= 2 * most, "open, in round {round}");
        }
        drop(data);
        assert!(size(folder.path()) <= most, "{} bytes", size(folder.path()));
    };
    let save = |round| ByteBuf::from(vec![round as u8; 5 * MB as usize]);
    write(5 * MB, 1, 15, &|data, round| data.set("save", &save(round)).unwrap());
    write(5 * MB, 2, 100, &|data, round| data.set("gold", &round).unwrap());
    write(0, 1, 1, &|data, _| _ = data.remove("save").unwrap());
    write(MB, 100_000, 3, &|data, round| {
        (0..100_000).for_each(|key| data.set(format!("k{key}"), &round).unwrap());
    });
}

#[test]
fn a_folder_that_grew_shrinks_when_it_is_opened() {
    let mut grown = fixture("format-1/userdata");
    grown.extend((1..9).map(|blob| (format!("sled/blobs/{blob}").into(), vec![1; MB as usize])));
    grown.insert(".tmpA1b2C3".into(), vec![1; 100]);
    let folder = folder_of(&grown);
    let data = UserData::open(&folder).unwrap();
    assert_eq!(data.recovery(), None);
    assert!(size(folder.path()) < MB && !folder.path().join(".tmpA1b2C3").exists());
    assert_filled(&data);
}

#[test]
fn only_our_own_files_are_deleted() {
    let mut mixed = played(&Files::new(), &[1]);
    let others = [
        ".tmp_saves/a",
        ".tmpsaves1/a",
        ".tmp_notes",
        "sled.newest/a",
        "values/notes.1",
        "values/0-0-0.1",
    ];
    let others = others.map(PathBuf::from);
    mixed.extend(others.clone().map(|name| (name, vec![1])));
    let after = played(&mixed, &[2]);
    assert!(others.iter().all(|name| after.contains_key(name)), "{:?}", after.keys());
}

#[test]
fn either_copy_of_each_stored_layout_is_whole() {
    for layout in ["format-1/userdata", "format-1-sealed/userdata"] {
        for lost in ["backup", "sled"] {
            let mut damaged = fixture(layout);
            damaged.retain(|name, _| !name.starts_with(lost));
            let folder = folder_of(&damaged);
            let data = UserData::open(&folder).unwrap();
            assert_eq!(data.recovery().unwrap().damaged, [lost]);
            assert_filled(&data);
        }
        let folder = folder_of(&fixture(layout));
        assert_eq!(UserData::open(&folder).unwrap().recovery(), None);
    }
}

/// The file is what a process leaves that sled aborted, with `panic = "abort"`.
#[test]
fn a_database_that_ended_the_last_start_is_not_opened_again() {
    let mut aborted = fixture("format-1/userdata");
    aborted.insert("sled.opening".into(), Vec::new());
    let folder = folder_of(&aborted);
    let data = UserData::open(&folder).unwrap();
    assert_eq!(data.recovery().unwrap().damaged, ["sled"]);
    assert_filled(&data);
    assert!(!folder.path().join("sled.opening").exists());
}

#[test]
fn a_folder_mixed_from_two_machines_keeps_both_sides() {
    let common = played(&Files::new(), &[1]);
    let made = [(&[10][..], &[20][..]), (&[10, 11, 12], &[20]), (&[10], &[20, 21, 22])];
    let made = made.map(|(here, there)| (played(&common, here), played(&common, there)));
    let released = ["here", "there"].map(|side| fixture(&format!("format-1-diverged/{side}")));
    let [here, there] = released.clone();
    for (here, there) in made.into_iter().chain([released.into(), (there, here)]) {
        let mut both = [&here, &there].map(|side| gold(folder_of(side).path()));
        let mixed = with_backup(here, &there);
        let Err(Error::DataLost(conflict)) = UserData::open(&mixed) else { panic!("not reported") };
        assert!(conflict.has_other_history);
        assert_has(&conflict, "two different histories");
        let mut found = [gold(mixed.path()), gold(&conflict.set_aside)];
        found.sort();
        both.sort();
        assert_eq!(found, both);
    }
}

#[test]
fn a_file_that_is_merely_older_is_no_conflict() {
    let older = played(&Files::new(), &[1]);
    let newer = played(&played(&older, &[2, 3]), &[4]);
    for mixed in [with_backup(older.clone(), &newer), with_backup(newer, &older)] {
        let data = UserData::open(&mixed).unwrap();
        assert_eq!(data.get("gold").unwrap(), Some(4));
    }
}

#[test]
fn damage_after_a_crash_is_reported_as_a_loss() {
    let folder = folder_of(&played(&Files::new(), &[1]));
    let data = UserData::options().without_thread().open(&folder).unwrap();
    data.set("gold", &2).and(data.flush()).unwrap();
    // As after a loss of power, the mark is of an earlier commit.
    let old_mark = fs::read(folder.path().join("commit")).unwrap();
    data.set("gold", &"the third").and(data.flush()).unwrap();
    data.set("gold", &4).and(data.flush()).unwrap();

    let mut crashed = files(folder.path());
    crashed.insert("commit".into(), old_mark);
    let backup = crashed.get_mut(Path::new("backup")).unwrap();
    let at = backup.windows(5).position(|bytes| bytes == b"third").unwrap();
    backup[at] ^= 1;
    let crashed = folder_of(&crashed);
    assert!(matches!(UserData::open(&crashed), Err(Error::DataLost(_))));
    assert_eq!(gold(crashed.path()), 2);
}

#[test]
fn files_that_are_replaced_while_open_are_left_alone() {
    let other = played(&Files::new(), &[7]);
    for is_in_place in [false, true] {
        let folder = tempdir().unwrap();
        let data = UserData::open(&folder).unwrap();
        data.set("gold", &1).and(data.flush()).unwrap();
        if !is_in_place {
            // Wine cannot remove the lock while it is open.
            for name in files(folder.path()).keys().filter(|name| cfg!(unix) || *name != "lock") {
                fs::remove_file(folder.path().join(name)).unwrap();
            }
        }
        for (name, bytes) in &other {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        assert!(data.flush().is_err());
        data.set("gold", &2).unwrap();
        assert_has(data.flush().unwrap_err(), "replaced while they were open");
        assert_eq!(data.get("gold").unwrap(), Some(2));
        drop(data);
        assert!(files(folder.path()) == other);
    }
}

#[test]
fn a_reader_sees_whole_commits_beside_a_running_game() {
    let folder = tempdir().unwrap();
    let (game, text) = (UserData::open(&folder).unwrap(), "x".repeat(100_000));
    let read = || UserData::options().read_only().open(&folder).unwrap();
    std::thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for round in 1..=100 {
                game.batch(|all| all.set("a", &round).and(all.set("b", &(round, &text)))).unwrap();
                game.flush().unwrap();
            }
        });
        while !writer.is_finished() {
            let data = read();
            let b: Option<(u32, String)> = data.get("b").unwrap();
            assert_eq!((data.get("a").unwrap(), data.recovery()), (b.map(|b| b.0), None));
        }
    });
    assert_eq!(read().get("a").unwrap(), Some(100));
    assert!(matches!(read().set("a", &0), Err(Error::ReadOnly)));
}

#[test]
fn a_reader_migrates_and_mends_in_memory_only() {
    let mut damaged = played(&Files::new(), &[3]);
    damaged.remove(Path::new("backup"));
    let folder = folder_of(&damaged);
    let options = UserData::options().read_only().migration(1, |data| Ok(data.set("new", &true)?));
    let data = options.clone().open(&folder).unwrap();
    assert_eq!(data.keys("").unwrap(), ["gold", "new"]);
    assert!(data.is_read_only() && !data.recovery().unwrap().is_repaired);
    drop(data);
    assert!(files(folder.path()) == damaged);
    assert!(matches!(options.open(folder.path().join("typo")), Err(Error::Io { .. })));
}

#[test]
fn another_machines_copy_is_noticed_by_a_reader_and_outlasts_a_writer() {
    let common = played(&Files::new(), &[1]);
    let (there, folder) = (played(&common, &[20, 21, 22]), folder_of(&common));
    let data = UserData::open(&folder).unwrap();
    data.set("gold", &10).and(data.flush()).unwrap();
    for (name, bytes) in there.iter().filter(|(name, _)| name.starts_with("sled")) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    drop(data);
    for options in [UserData::options().read_only(), UserData::options()] {
        let data = options.accept_loss().open(&folder).unwrap();
        assert!(data.recovery().unwrap().has_other_history);
    }
}

#[test]
fn a_failing_migration_does_not_hide_a_loss() {
    let mut damaged = played(&Files::new(), &[1]);
    let later = played(&damaged, &[2]);
    damaged.insert("commit".into(), later[Path::new("commit")].clone());
    let folder = folder_of(&damaged);
    let options = UserData::options().accept_loss().migration(1, |_| Err("no".into()));
    assert!(matches!(options.clone().open(&folder), Err(Error::DataLost(_))));
    assert!(matches!(options.open(&folder), Err(Error::Migration { .. })));
}
