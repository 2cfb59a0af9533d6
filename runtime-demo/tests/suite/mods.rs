//! A level's own settings, and the console in the window.

use std::collections::{BTreeMap, BTreeSet};

use runtime_demo::assets::{Assets, Media};
use runtime_demo::options::Options;
use runtime_demo::player::Progress;
use runtime_demo::tools::DropDown;
use runtime_demo::{Game, bundled_settings};
use winit::keyboard::KeyCode::{self, *};

use crate::fixture::assert_has;

const SCRIPT: &str = "fn layout() { #{ title: `Flat`, map: [`P.o.F`, `#####`] } }
    fn on_coin(taken, total) { setting(`worth`) }";
const WORTH: &str = "[properties.worth]\ntype = 'integer'\ndefault = 5\nx-persist = true";

struct Files(BTreeMap<&'static str, String>);

impl Assets for Files {
    fn names(&self) -> BTreeSet<String> {
        self.0.keys().map(|name| name.to_string()).collect()
    }

    fn read(&self, name: &str) -> anyhow::Result<Vec<u8>> {
        self.0.get(name).map(|text| text.clone().into()).ok_or(anyhow::anyhow!("no {name}"))
    }
}

fn game() -> Game {
    let mut game = Game::new(&bundled_settings().load().unwrap(), Progress::default()).unwrap();
    game.declare_levels();
    game
}

/// Gives what the game refuses.
fn deliver(game: &mut Game, declaration: &str) -> String {
    let files = Files(
        [("levels/7.rhai", SCRIPT.into()), ("levels/7.settings.toml", declaration.into())].into(),
    );
    let refused = game.apply(Media::decode(&files, ["levels/7.settings.toml".into()].into()));
    game.step();
    refused.into_iter().map(|(_, why)| why).collect()
}

#[test]
fn a_level_that_arrives_brings_settings_for_its_script_and_the_options() {
    let mut game = game();
    assert_has(deliver(&mut game, &WORTH.replace("default", "defualt")), "(line 3,");
    assert_has(
        deliver(&mut game, &WORTH.replace("worth", "other")),
        "unknown key `levels.7.worth`",
    );
    assert_eq!(deliver(&mut game, WORTH), "");
    game.start_level(7).unwrap();
    game.config.set("levels.7.worth", 9).unwrap();
    assert_eq!(game.stage.level.on_coin(1).unwrap().0, 9);
    let lines = Options::new(&game.config).unwrap().screen().lines;
    assert!(
        ["ferry speed", "worth"].iter().all(|label| lines.iter().any(|line| line.label == *label))
    );

    assert_eq!(deliver(&mut game, &WORTH.replace('5', "6")), "");
    assert_eq!(game.stage.level.on_coin(1).unwrap().0, 9);
}

#[test]
fn the_players_console_completes_remembers_and_scrolls() {
    let mut game = game();
    let mut console = DropDown::for_player(&game.config).unwrap();
    assert!(!console.press(&mut game, KeyA, "a"));
    let mut press = |keys: &[(KeyCode, &str)]| {
        keys.iter().for_each(|(key, text)| assert!(console.press(&mut game, *key, text)));
        let shown = game.terminal.as_ref();
        shown.map(|it| (it.line.clone(), it.rows.last().unwrap().0.clone())).unwrap_or_default()
    };
    assert_eq!(
        press(&[(Backquote, "`"), (KeyL, "levels.2.f"), (Tab, "\t")]).0,
        "levels.2.ferry_speed"
    );
    assert_eq!(press(&[(Equal, "=1.5"), (Enter, "\r")]).1, "levels.2.ferry_speed = 1.5");
    assert_has(press(&[(KeyP, "physics.gravity = 0"), (Enter, "\r")]).1, "no option");
    assert_has(press(&[(KeyS, "screenshot"), (Enter, "\r")]).1, "unknown name");
    assert_eq!(press(&[(ArrowUp, ""), (ArrowUp, ""), (ArrowDown, "")]).0, "screenshot");
    let last = press(&[(ArrowDown, ""), (KeyL, "list"), (Enter, "\r")]).1;
    assert_ne!(press(&[(PageUp, "")]).1, last);
    assert_eq!(press(&[(PageDown, "")]).1, last);
    assert_eq!(press(&[(Backquote, "`")]), Default::default());
}
