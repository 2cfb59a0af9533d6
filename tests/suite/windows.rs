//! What only Windows does to a game's files.

use std::fs::{self, File};
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::thread;
use std::time::Duration;

use config_core::{Config, UserData};

use crate::fixture::{Audio, value};

/// Runs `work` while a virus scanner has the file open, and lets others only read it.
fn while_scanned(file: &Path, work: impl FnOnce()) {
    let scanned = File::options().read(true).share_mode(1).open(file).unwrap();
    let scanner = thread::spawn(move || {
        thread::sleep(Duration::from_millis(200));
        drop(scanned);
    });
    work();
    scanner.join().unwrap();
}

#[test]
fn a_save_waits_for_a_virus_scanner() {
    let folder = tempfile::Builder::new().prefix("Jo B's é").tempdir().unwrap();
    let file = folder.path().join("player.toml");
    fs::write(&file, "").unwrap();
    let config = Config::builder().module::<Audio>().player_file(&file).load().unwrap();
    config.set("audio.master_volume", 0.5).unwrap();
    while_scanned(&file, || config.flush().unwrap());
    assert_eq!(fs::read_to_string(&file).unwrap(), "[audio]\nmaster_volume = 0.5\n");

    let data = UserData::open(folder.path().join("userdata")).unwrap();
    data.set("gold", &1).unwrap();
    while_scanned(&data.path().join("backup"), || data.flush().unwrap());
}

#[test]
fn the_journal_is_compacted() {
    let folder = tempfile::tempdir().unwrap();
    for _ in 0..3 {
        let data = UserData::open(&folder).unwrap();
        for round in 0..40 {
            data.set("save", &(round, "x".repeat(120_000))).and(data.flush()).unwrap();
        }
        assert!(fs::metadata(folder.path().join("backup")).unwrap().len() < 2 << 20);
    }
}

#[test]
fn the_case_of_a_variable_does_not_count_and_the_tag_is_windows() {
    let builder = || {
        Config::builder()
            .module::<Audio>()
            .embedded("s.toml", "when.windows.audio.master_volume = 0.25")
    };
    assert_eq!(value(&builder().load().unwrap(), "audio.master_volume"), 0.25);
    let config = builder().env_from("GAME", [("Game_Audio_Master_Volume", "0.5")]).load().unwrap();
    assert_eq!(value(&config, "audio.master_volume"), 0.5);
}
