//! UserData under kills, damage and failing writes.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs, thread};

use config_core::UserData;
use config_core::userdata::Error;
use tempfile::tempdir;

use crate::fixture::*;

/// Set in a child, which runs the same test with its other half.
pub const CHILD_STORE: &str = "CHILD_STORE";

/// Runs the calling test again in a child, after a line of shell.
pub fn child(folder: &Path, shell: &str) -> Command {
    let mut command =
        Command::new(if shell.is_empty() { env::current_exe().unwrap() } else { "sh".into() });
    if !shell.is_empty() {
        command
            .args(["-c", &format!("{shell}; exec \"$0\" \"$@\"")])
            .arg(env::current_exe().unwrap());
    }
    command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
    command.env(CHILD_STORE, folder).stdout(Stdio::piped());
    command
}

/// One batch, in which every key tells the round.
fn write_round(data: &UserData, round: u32) {
    let written = data.batch(|batch| {
        batch.set("round", &round)?;
        (0..8).try_for_each(|index| batch.set(format!("k{index}"), &text(round, index)))
    });
    written.unwrap();
}

fn text(round: u32, index: usize) -> String {
    // The last is large enough for files of its own.
    format!("{round} ").repeat(if index == 7 { 40_000 } else { 1 + index * index * 10 })
}

/// The round that the store holds, whole.
#[track_caller]
fn whole_round(data: &UserData) -> u32 {
    let round = data.get("round").unwrap().unwrap_or(0);
    for index in 0..8 {
        let expected = (round > 0).then(|| text(round, index));
        let found = data.get(format!("k{index}"));
        // After a loss, the large value of an earlier round may be gone. It never passes for another round's.
        let is_gone = found.is_err()
            && index == 7
            && round < 5
            && data.recovery().is_some_and(|it| it.lost_data);
        assert!(is_gone || found.unwrap() == expected, "round {round} is torn");
    }
    round
}

#[test]
fn kills_lose_no_flushed_write_and_tear_no_batch() {
    if let Some(folder) = env::var_os(CHILD_STORE) {
        println!("\nflushed 0");
        let data = UserData::open(folder).unwrap();
        for round in whole_round(&data) + 1.. {
            write_round(&data, round);
            if round % 3 != 0 {
                data.flush().unwrap();
                println!("flushed {round}");
            }
        }
    }
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20 {
        let (folder, mut flushed) = (tempdir().unwrap(), 0);
        for _ in 0..10 {
            let mut writer = child(folder.path(), "").spawn().unwrap();
            let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
            let mut rounds =
                lines.filter_map(|line| line.strip_prefix("flushed ")?.parse::<u32>().ok());
            // The first line comes before the opening, so some kills land in that.
            flushed = rounds.nth(random.usize(..6)).expect("the writer died").max(flushed);
            thread::sleep(Duration::from_micros(random.u64(..4000)));
            writer.kill().unwrap();
            writer.wait().unwrap();
            flushed = rounds.fold(flushed, u32::max);
            let copy = folder_of(&files(folder.path()));
            assert!(whole_round(&UserData::open(&copy).unwrap()) >= flushed);
        }
    }
}

#[test]
fn damage_is_repaired_or_reported() {
    let folder = tempdir().unwrap();
    let data = UserData::open(&folder).unwrap();
    for round in 1..=5 {
        write_round(&data, round);
        data.flush().unwrap();
    }
    drop(data);
    let mut clean = files(folder.path());
    clean.retain(|_, bytes| !bytes.is_empty());

    let (mut repaired, mut lost) = (0, 0);
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut damaged, count) = (clean.clone(), if seed < 200 { 1 } else { 3 });
        for name in random.choose_multiple(clean.keys(), count) {
            let (bytes, at) = (damaged.get_mut(name).unwrap(), random.usize(..clean[name].len()));
            match random.u8(..6) {
                0 => drop(damaged.remove(name)),
                1 => bytes.clear(),
                2 => bytes.truncate(at),
                _ => bytes[at] ^= 1 << random.u8(..8),
            }
        }
        // That costs only its own key, which has a test of its own.
        let is_whole = |name: &&PathBuf| damaged.get(*name) == clean.get(*name);
        if !clean.keys().filter(is_whole).any(|name| name.starts_with("values")) {
            continue;
        }
        let folder = folder_of(&damaged);
        let kept_round = match UserData::open(&folder) {
            Ok(data) => {
                assert_eq!(whole_round(&data), 5, "seed {seed}");
                repaired += data.recovery().inspect(|r| assert!(r.set_aside.is_dir())).iter().len();
                5
            }
            Err(Error::DataLost(_)) if count > 1 => {
                lost += 1;
                // Reporting the loss must keep as much as accepting it does.
                let copy = folder_of(&damaged);
                let data = UserData::options().accept_loss().open(&copy).unwrap();
                assert!(data.recovery().unwrap().lost_data, "seed {seed}");
                whole_round(&data)
            }
            Err(error) => panic!("seed {seed}: {error}"),
        };
        let data = UserData::open(&folder).unwrap();
        assert_eq!(data.recovery(), None, "seed {seed}");
        assert_eq!(data.get("round").unwrap().unwrap_or(0), kept_round, "seed {seed}");
    }
    assert!(repaired > 100 && lost > 10, "{repaired} repaired, {lost} lost");
}

#[test]
fn the_zeros_that_a_crash_leaves_in_the_backup_are_no_damage() {
    let data = UserData::temporary().unwrap();
    write_round(&data, 1);
    data.flush().unwrap();
    let mut crashed = files(data.path());
    assert!(crashed[Path::new("backup")].ends_with(&[0; 1000]));
    assert_eq!(UserData::open(folder_of(&crashed).path()).unwrap().recovery(), None);

    crashed.retain(|name, _| !name.starts_with("sled"));
    assert_eq!(whole_round(&UserData::open(folder_of(&crashed).path()).unwrap()), 1);
}

#[test]
fn a_write_reaches_the_files_without_a_flush() {
    let data = UserData::temporary().unwrap();
    let mark = || fs::read(data.path().join("commit")).unwrap();
    let before = mark();
    write_round(&data, 1);
    wait_for(|| (mark() != before).then_some(()));
    assert_eq!(whole_round(&UserData::open(folder_of(&files(data.path())).path()).unwrap()), 1);
}

#[cfg(unix)]
#[test]
fn a_failed_write_is_an_error_and_keeps_the_earlier_data() {
    if let Some(folder) = env::var_os(CHILD_STORE) {
        let data = UserData::open(folder).unwrap();
        data.set("big", &"x".repeat(20 << 20)).unwrap();
        wait_for(|| data.save_problem());
        assert!(matches!(data.flush(), Err(Error::Io { .. })));
        assert_eq!(whole_round(&data), 1);
        data.remove("big").unwrap();
        write_round(&data, 2);
        return data.flush().unwrap();
    }
    let folder = tempdir().unwrap();
    write_round(&UserData::open(&folder).unwrap(), 1);
    let output = child(folder.path(), "trap '' XFSZ; ulimit -f 8192").output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(whole_round(&UserData::open(&folder).unwrap()), 2);
}
