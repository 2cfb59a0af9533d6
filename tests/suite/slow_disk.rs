//! A write never waits for a save or a reload. A named pipe stands in for a disk that hangs.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use config_core::Config;
use config_core::console::Console;
use config_core::watch::FileWatcher;

use crate::fixture::*;
use crate::threads::in_time;

fn put_pipe_at(path: &Path) {
    let new = path.with_extension("pipe");
    assert!(Command::new("mkfifo").arg(&new).status().unwrap().success());
    fs::rename(new, path).unwrap();
}

/// Writes a setting while each of the next reads of `path` hangs, and then lets it read `text`.
fn write_during_reads(config: &Config, path: &Path, text: &str, reads: usize) {
    for read in 1..=reads {
        // This returns once the other side has opened the pipe, and so is in its read.
        let pipe_path = path.to_owned();
        let mut pipe = in_time(move || File::options().write(true).open(pipe_path).unwrap());
        let writer = config.clone();
        in_time(move || writer.set("camera.fov", read).unwrap());
        if read < reads {
            put_pipe_at(path);
        } else {
            let plain = path.with_extension("plain");
            fs::write(&plain, text).and_then(|()| fs::rename(plain, path)).unwrap();
        }
        pipe.write_all(text.as_bytes()).unwrap();
    }
}

fn game_with_pipe(path: &Path) -> Config {
    fs::write(path, "net.port = 1").unwrap();
    let config = game().file(path).load().unwrap();
    put_pipe_at(path);
    config
}

#[test]
fn a_write_does_not_wait_for_a_save() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.toml");
    let config = game_with_pipe(&path);
    let is_saved = Arc::new(AtomicBool::new(false));
    let (mut console, saved) = (Console::new(config.clone()), is_saved.clone());
    thread::spawn(move || {
        console.run(&mut (), "net.port = 2");
        saved.store(!console.run(&mut (), "save").is_error, Ordering::Release);
    });
    // A save reads the file to plan, and again just before it replaces it.
    write_during_reads(&config, &path, "net.port = 1", 2);
    wait_for(|| is_saved.load(Ordering::Acquire).then_some(()));
    assert_eq!(fs::read_to_string(path).unwrap(), "net.port = 2");
}

#[test]
fn a_write_does_not_wait_for_a_reload() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.toml");
    let config = game_with_pipe(&path);
    let mut watcher = FileWatcher::start(&config).unwrap();
    // The watcher must see the content twice, and the reload looks a third time.
    write_during_reads(&config, &path, "net.port = 2", 3);
    assert_has(wait_for(|| watcher.next()), "changed net.port");
}
