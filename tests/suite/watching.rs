//! Files that reload.

use std::fs;

use config_core::watch::FileWatcher;

use crate::fixture::*;

#[test]
fn a_save_applies_and_a_bad_one_keeps_the_last_good_values() {
    let folder = tempfile::tempdir().unwrap();
    let (path, draft) = (folder.path().join("s.toml"), folder.path().join("s.toml~"));
    fs::write(&path, "net.port = 1").unwrap();
    let config = game().lenient().file(&path).load().unwrap();
    let mut watcher = FileWatcher::start(&config).unwrap();
    for (index, (text, report, port)) in [
        ("net.port = 2", "changed net.port", 2),
        ("net.port = 3\nview.buffers = 9", "after a restart: view.buffers", 3),
        ("net.port = ", "s.toml:1:", 3),
        ("", "the file is empty", 3),
        ("# nothing", "changed net.port", 80),
    ]
    .into_iter()
    .enumerate()
    {
        if index % 2 == 0 {
            fs::write(&path, text).unwrap();
        } else {
            fs::write(&draft, text).and_then(|()| fs::rename(&draft, &path)).unwrap();
        }
        assert_has(wait_for(|| watcher.next()), report);
        assert_eq!(value(&config, "net.port"), port);
    }
    fs::remove_file(&path).unwrap();
    assert_has(wait_for(|| watcher.next()), "cannot read");
}

#[test]
fn an_edit_of_the_players_file_applies_and_the_games_own_write_is_no_news() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("player.toml");
    let config = game().player_file(&path).load().unwrap();
    let mut watcher = FileWatcher::start(&config).unwrap();
    config.set("camera.near", 2).and_then(|()| config.set("player.name", "Ann")).unwrap();
    config.flush().unwrap();
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("near = 2", "near = 3")).unwrap();
    let report = wait_for(|| watcher.next()).to_string();
    assert!(report.ends_with("changed camera.near"), "{report}");
    assert_eq!(
        (value(&config, "camera.near"), value(&config, "player.name")),
        (3.into(), "Ann".into())
    );
}
