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
