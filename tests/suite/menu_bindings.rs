//! Rows that are bindings.

use std::collections::BTreeMap;

use config_core::menu::Menu;
use config_core::{Config, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::menu_rows::row;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Chord {
    key: char,
    shift: bool,
}

type Actions = BTreeMap<String, Vec<char>>;

#[derive(Settings)]
#[settings(module = "k", read_write, persist)]
struct Keys {
    #[setting(control = "binding", merge(deep))]
    contexts: BTreeMap<String, Actions>,
    #[setting(control = "binding", merge, validate = each_once)]
    chords: BTreeMap<String, Chord>,
    #[setting(control = "binding", merge, default = BTreeMap::from([(Tool::Axe, [Some('x'), None])]))]
    tools: BTreeMap<Tool, [Option<char>; 2]>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Tool {
    Axe,
    Saw,
}

fn each_once(chords: &BTreeMap<String, Chord>) -> Result<(), &'static str> {
    let is_twice =
        chords.values().any(|it| chords.values().filter(|other| *other == it).count() > 1);
    if is_twice { Err("bound twice") } else { Ok(()) }
}

fn launch() -> Config {
    let file = json!({"k": {
        "contexts": {"car": {"horn": ["h", "j"]}, "foot": {"jump": ["j"], "run": ["r", "j"]}},
        "chords": {"redo": {"key": "z", "shift": true}, "undo": {"key": "z", "shift": false}},
    }});
    Config::builder().module::<Keys>().embedded("keys.json", file.to_string()).load().unwrap()
}

#[test]
fn a_binding_conflicts_only_within_its_innermost_map() {
    let (mut menu, mut edit) = (Menu::new(), launch().edit());
    assert_eq!(row(&edit, "k.contexts.foot.jump.0").conflicts, ["k.contexts.foot.run.1"]);
    assert!(row(&edit, "k.contexts.car.horn.1").conflicts.is_empty());
    assert!(menu.clash(&edit, "k.contexts.foot.jump", 'h').is_none());
    assert_eq!(
        menu.clash(&edit, "k.contexts.foot.jump", 'r').unwrap().key,
        "k.contexts.foot.run.0"
    );

    for (key, input, expected) in [
        ("run.1", Value::Null, json!({"jump": ["j"], "run": ["r"]})),
        ("jump.0", json!('r'), json!({"jump": ["r"], "run": ["j"]})),
        ("jump", json!('r'), json!({"jump": ["r"], "run": ["j"]})),
        ("jump", json!('j'), json!({"jump": ["r", "j"], "run": []})),
    ] {
        menu.bind(&mut edit, &format!("k.contexts.foot.{key}"), input).unwrap();
        assert_eq!(row(&edit, "k.contexts.foot").value, expected);
    }
    assert!(menu.bind(&mut edit, "k.contexts.foot.jump.0", "two").is_err());
}

#[test]
fn a_swap_passes_a_rule_against_binding_twice() {
    let config = launch();
    let (mut menu, mut edit) = (Menu::new(), config.edit());
    let (redo, undo) = (row(&edit, "k.chords.redo"), row(&edit, "k.chords.undo"));
    assert!(redo.is_binding && row(&edit, "k.chords.redo.key").is_detail);
    assert!(edit.set(&redo.key, &undo.value).is_err());
    menu.bind(&mut edit, &redo.key, &undo.value).and(edit.apply()).unwrap();
    assert_eq!(
        config.get::<Value>("k.chords").unwrap(),
        json!({"redo": undo.value, "undo": redo.value})
    );
}

#[test]
fn an_action_without_an_entry_can_be_bound() {
    let (mut menu, mut edit) = (Menu::new(), launch().edit());
    assert!(row(&edit, "k.tools.Saw").is_binding);
    assert_eq!(menu.clash(&edit, "k.tools.Saw", 'x').unwrap().key, "k.tools.Axe.0");
    menu.bind(&mut edit, "k.tools.Saw", 'x').unwrap();
    assert_eq!(row(&edit, "k.tools").value, json!({"Axe": [null, null], "Saw": ["x", null]}));
}
