//! Level scripts and their sandbox.

use std::collections::BTreeSet;

use runtime_demo::assets::{Assets, Media};
use runtime_demo::level::Level;

use crate::fixture::*;

const LAYOUT: &str = "fn layout() { #{ title: `Flat`, map: [`P.o.F`, `#####`] } }";

struct FirstLevel(String);

impl Assets for FirstLevel {
    fn names(&self) -> BTreeSet<String> {
        ["levels/1.rhai".into()].into()
    }

    fn read(&self, name: &str) -> anyhow::Result<Vec<u8>> {
        anyhow::ensure!(self.names().contains(name));
        Ok(self.0.clone().into())
    }
}

fn media(rest: &str) -> Media {
    let assets = FirstLevel(format!("{LAYOUT}\n{rest}"));
    Media::decode(&assets, assets.names())
}

#[test]
fn a_script_cannot_run_away_or_reach_outside() {
    for (body, words) in [
        ("loop {}", "Too many operations"),
        ("on_coin(taken, total)", "Stack overflow"),
        ("let s = \"ab\"; loop { s += s }", "string too large"),
        ("let a = [1]; loop { a += a }", "too large"),
        ("let a = []; a.pad(1 << 40, 0)", "too large"),
        ("blob(1 << 40)", "too large"),
        ("sleep(100)", "cannot sleep"),
        ("import \"other\" as other;", "line 3"),
        ("open_file(\"x\")", "Function not found"),
        ("let = 1", "line 3"),
        ("1 / 0", "line 3"),
        ("\"ten\"", "what `on_coin` gave"),
    ] {
        let (_, error) =
            media(&format!("fn on_coin(taken, total) {{\n{body}\n}}")).failed.remove(0);
        assert_has(&error, "levels/1.rhai");
        assert_has(&error, words);
    }
}

#[test]
fn a_bad_map_says_what_is_wrong() {
    for (from, to, words) in [
        ("o", "x", "row 1 has `x`"),
        ("F", ".", "no flag"),
        ("title", "titel", "unknown field `titel`"),
        ("layout", "lay_out", "no `fn layout()`"),
    ] {
        let script =
            LAYOUT.replace(&format!(".{from}"), to).replace(&format!(" {from}"), &format!(" {to}"));
        assert_has(Level::load("l", script.as_bytes(), None).err().unwrap(), words);
    }
}

#[test]
fn a_broken_script_leaves_the_running_level_alone() {
    let mut game = game(&[]);
    steps(&mut game, 10);
    game.apply(media("fn ("));
    assert_eq!((&*game.stage.level.title, game.stage.steps), ("Meadow", 10));
    assert_has(game.cast.banner.take().unwrap(), "line 2");
}

#[test]
fn a_script_decides_what_a_coin_does_and_may_fail_later_without_ending_the_game() {
    let mut game = game(&["input.autopilot=true"]);
    game.apply(media("fn on_coin(taken, total) { 40 + taken + total }"));
    steps(&mut game, 60);
    assert_eq!(game.progress.gold, 42);
    game.apply(media("fn platforms(time) { if time > 0.05 { throw \"late\" } [] }"));
    steps(&mut game, 5);
    assert_has(game.cast.banner.take().unwrap(), "late");
    steps(&mut game, 80);
    assert!(game.stage.finished.is_some());
}
