//! How a game ends, and games that run side by side. Each game is a process of its own.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::OnceLock;

use super::*;
use crate::userdata_faults::{CHILD_STORE, child};

const KEYS: [&str; 2] = ["screen.rate", "screen.fov"];

/// The folder's name says how the choices are kept.
fn game_in(folder: &Path) -> Builder {
    if folder.ends_with("files") {
        screen_game()
            .player_file(folder.join("player.toml"))
            .device_file(folder.join("device.toml"))
    } else {
        screen_game().user_data(UserData::open(folder).unwrap())
    }
}

fn chosen(folder: &Path) -> [serde_json::Value; 2] {
    let config = game_in(folder).load().unwrap();
    KEYS.map(|key| value(&config, key))
}

fn choose_after_a_good_start(folder: &Path) {
    let config = game_in(folder).safe_start().load().unwrap();
    config.mark_started().unwrap();
    config.set(KEYS[0], 30).and_then(|()| config.set(KEYS[1], 70)).unwrap();
}

/// In a child: loads, says so, and ends as the next line of its input says. Its `Config` is never dropped.
fn is_child() -> bool {
    static CONFIG: OnceLock<Config> = OnceLock::new();
    let Some(folder) = std::env::var_os(CHILD_STORE) else { return false };
    let config = CONFIG.get_or_init(|| game_in(folder.as_ref()).safe_start().load().unwrap());
    println!("\nloaded");
    for word in std::io::stdin().lines().next().unwrap().unwrap().split(' ') {
        match word {
            "mark" => config.mark_started().unwrap(),
            "choose" => KEYS.iter().for_each(|key| config.set(key, 77).unwrap()),
            "exit" => std::process::exit(0),
            _ => assert_eq!(word, "return"),
        }
    }
    true
}

struct Running(Child);

impl Running {
    fn start(folder: &Path) -> Self {
        let mut game = child(folder, "").stdin(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(game.stdout.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap() == "loaded"));
        Self(game)
    }

    fn end(mut self, words: &str) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{words}").unwrap();
        assert!(self.0.wait().unwrap().success());
    }

    fn kill(mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

fn for_both_stores(case: impl Fn(&Path)) {
    if is_child() {
        return;
    }
    for name in ["files", "userdata"] {
        case(&tempfile::tempdir().unwrap().path().join(name));
    }
}

#[test]
fn a_choice_is_kept_though_its_handle_is_never_dropped() {
    for_both_stores(|folder| {
        // On Windows, `process::exit` runs no hook.
        for ending in if cfg!(windows) { &["return"][..] } else { &["return", "exit"] } {
            game_in(folder).load().unwrap().reset("screen").unwrap();
            Running::start(folder).end(&format!("mark choose {ending}"));
            assert_eq!(chosen(folder), [77, 77], "{ending}");
        }
    });
}

#[test]
fn clean_exits_before_the_mark_cost_only_the_likely_choices() {
    for_both_stores(|folder| {
        choose_after_a_good_start(folder);
        (0..7).for_each(|_| Running::start(folder).end("return"));
        assert_eq!(chosen(folder), [60, 70]);
    });
}

#[test]
fn crashes_take_back_in_two_steps_and_the_game_can_restore_it() {
    for_both_stores(|folder| {
        choose_after_a_good_start(folder);
        let after_each = [(); 5].map(|()| (Running::start(folder).kill(), chosen(folder)).1);
        assert_eq!(after_each, [[30, 70], [30, 70], [60, 70], [60, 70], [60, 90]]);

        let config = game_in(folder).safe_start().load().unwrap();
        config.mark_started().unwrap();
        config.set("screen.rate", 50).unwrap();
        config.restore_taken_back().unwrap();
        assert_eq!(KEYS.map(|key| value(&config, key)), [50, 70]);
        drop(config);
        assert_eq!(chosen(folder), [50, 70]);
    });
}

#[test]
fn a_game_that_still_runs_is_no_failed_start() {
    if is_child() {
        return;
    }
    let root = tempfile::tempdir().unwrap();
    let folder = &root.path().join("files");
    choose_after_a_good_start(folder);
    let games = [(); 3].map(|()| Running::start(folder));
    assert_eq!(chosen(folder), [30, 70]);
    for (game, words) in games.into_iter().zip(["mark return", "return", "return"]) {
        game.end(words);
    }
    (0..2).for_each(|_| Running::start(folder).end("return"));
    assert_eq!(chosen(folder), [30, 70]);
}

#[cfg(unix)]
#[test]
fn a_game_that_is_suspended_in_a_write_holds_up_no_other() {
    let machine = Machine::with("player.toml", "screen.fov = 70");
    // A writer locks the folder.
    let suspended = fs::File::open(machine.folder.path()).unwrap();
    suspended.lock().unwrap();
    let config = KEEPINGS[1](&machine, screen_game().safe_start()).load().unwrap();
    config.set("screen.fov", 80).and_then(|()| config.flush()).unwrap();
    assert_eq!(machine.read("player.toml"), "screen.fov = 80");
}
