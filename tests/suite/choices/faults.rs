//! The player's file under kills and failing writes.

use std::io::{BufRead, BufReader};
use std::time::Duration;
use std::{env, thread};

use super::*;
use crate::userdata_faults::{CHILD_STORE, child};

#[test]
fn a_kill_at_any_moment_leaves_the_file_whole_and_no_litter() {
    if let Some(folder) = env::var_os(CHILD_STORE) {
        let config =
            screen_game().player_file(PathBuf::from(folder).join("player.toml")).load().unwrap();
        for round in config.get::<u32>("screen.fov").unwrap() + 1.. {
            let name = round.to_string().repeat(2000);
            let both = config.transaction(|writes| {
                writes.set("screen.fov", round)?;
                writes.set("player.name", name)
            });
            both.and_then(|()| config.flush()).unwrap();
            println!("\nflushed {round}");
        }
    }
    let (machine, mut random) =
        (Machine::with("player.toml", "# mine\n"), fastrand::Rng::with_seed(5));
    for _ in 0..60 {
        let mut writer = child(machine.folder.path(), "").spawn().unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines().map(Result::unwrap);
        let mut rounds =
            lines.filter_map(|line| line.strip_prefix("flushed ")?.parse::<u32>().ok());
        let first = rounds.next().unwrap();
        thread::sleep(Duration::from_micros(random.u64(..5000)));
        writer.kill().and_then(|()| writer.wait()).unwrap();

        let config = machine.start();
        let round: u32 = config.get("screen.fov").unwrap();
        assert!(round >= rounds.last().unwrap_or(first));
        assert!(value(&config, "player.name") == round.to_string().repeat(2000));
        assert!(machine.read("player.toml").starts_with("# mine\n"));
    }
    machine.start().set("screen.fov", 1).unwrap();
    assert_eq!(machine.names(), ["player.toml"]);
}

#[test]
fn a_failed_write_is_reported_and_made_once_it_can_be() {
    let machine = Machine::with("player.toml", "screen.fov = 70\n");
    let (path, config) = (machine.path("player.toml"), machine.start());
    let writable = fs::metadata(&path).unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&path, read_only).unwrap();

    config.set("screen.fov", 80).unwrap();
    assert_has(config.flush().unwrap_err(), "the file is read-only");
    assert_has(&lines(&config.warnings())[0], "it is tried again");
    fs::set_permissions(&path, writable).unwrap();
    wait_for(|| config.warnings().is_empty().then_some(()));
    assert_eq!(machine.read("player.toml"), "screen.fov = 80\n");
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "mounts a tmpfs"]
fn a_full_disk_leaves_the_file_whole_and_the_game_starts() {
    let disk = crate::userdata_full_disk::SmallDisk::new(1);
    let path = disk.store().join("player.toml");
    let start = || screen_game().player_file(&path).safe_start().load().unwrap();
    start().set("screen.fov", 70).unwrap();
    disk.fill(0);

    let config = start();
    assert_has(lines(&config.warnings()).concat(), "cannot count this start");
    config.set("screen.rate", 30).unwrap();
    assert_has(config.flush().unwrap_err(), "No space left");
    assert_eq!(fs::read_to_string(&path).unwrap(), "[screen]\nfov = 70\n");
    disk.free();
    config.flush().unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "[screen]\nfov = 70\nrate = 30\n");
    drop(config);
    assert_eq!(files(&disk.store()).len(), 2);
}
