//! A running game, through its console and its settings file.

use std::fs;

use crate::fixture::*;

const HEADLESS: &str = "--headless --console 127.0.0.1:0 --settings tuning.json";

#[test]
fn the_console_page_is_a_true_transcript() {
    let folder = tempfile::tempdir().unwrap();
    let [before, after] = blocks("console.md", "json").try_into().unwrap();
    let file = write(folder.path(), "tuning.json", before);
    let game = Running::start(&mut demo(folder.path(), HEADLESS));
    for (line, printed) in exchanges(&blocks("console.md", "console").concat(), "> ") {
        assert_eq!(game.ask(&line), printed, "{line}");
    }
    assert_eq!(fs::read_to_string(file).unwrap(), after);
}

#[test]
fn the_games_own_commands_work_and_a_saved_file_applies() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "tuning.json", "{}");
    let game = Running::start(&mut demo(folder.path(), HEADLESS));
    for (lines, words) in [
        ("pause\nlevel 2\nstep 30", "paused at step 30"),
        ("eval time + on_coin(1, 2)", "2.5"),
        ("eval loop {}", "Too many operations"),
        ("level 9", "only 1, 2, 3"),
        ("play jmp", "there is no sound"),
        ("play jump", "playing jump"),
        ("screenshot tuning.json", "must end in .png"),
        ("view.design_resolution.width = 320\nscreenshot a.png", "wrote a.png"),
        ("gold = 7\nResetGame\ngold", "gold = 0"),
    ] {
        assert_has(game.ask(lines), words);
    }
    assert_eq!(tiny_skia::Pixmap::load_png(folder.path().join("a.png")).unwrap().width(), 320);
    write(folder.path(), "tuning.json", r#"{"animation": {"fps": 33}}"#);
    wait_until(|| game.ask("animation.fps").contains("= 33"));
}
