//! An update changes a setting's type or default. That costs only the part that it cannot read, and only while it runs.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::*;

/// Declares a build whose module `g` has the one setting `it`.
macro_rules! build {
    ($name:ident, $type:ty $(, $($attribute:tt)*)?) => {
        #[derive(Settings)]
        #[settings(module = "g")]
        struct $name {
            #[setting(read_write, persist $(, $($attribute)*)?)]
            it: $type,
        }
    };
}

macro_rules! value_types {
    ($($item:item)*) => {
        $(#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)] $item)*
    };
}

type Keys = BTreeMap<String, char>;

fn keys<const N: usize>(entries: [(&str, char); N]) -> Keys {
    entries.map(|(action, key)| (action.into(), key)).into()
}

fn no_key_twice(keys: &Keys) -> Result<(), &'static str> {
    (BTreeSet::from_iter(keys.values()).len() == keys.len())
        .then_some(())
        .ok_or("a key is bound twice")
}

/// Runs `case` for each way of keeping choices, with what starts the older build and what starts the newer.
fn between<Old: Settings, New: Settings>(case: impl Fn(&dyn Fn() -> Config, &dyn Fn() -> Config)) {
    for keep in KEEPINGS {
        let machine = Machine::new();
        let start = |builder| keep(&machine, builder).load().unwrap();
        case(&|| start(Config::builder().module::<Old>()), &|| {
            start(Config::builder().module::<New>())
        });
    }
}

#[test]
fn a_new_default_binding_gives_way_to_the_players_own() {
    build!(
        Old,
        Keys,
        merge,
        validate = no_key_twice,
        default = keys([("jump", ' '), ("crouch", 'C')])
    );
    build!(
        New,
        Keys,
        merge,
        validate = no_key_twice,
        default = keys([("jump", ' '), ("crouch", 'C'), ("torch", 'F'), ("map", 'M')])
    );
    between::<Old, New>(|old, new| {
        old().set("g.it", keys([("jump", 'F'), ("crouch", 'X')])).unwrap();
        assert_eq!(value(&new(), "g.it"), json!({"jump": "F", "crouch": "X", "map": "M"}));
        assert_has(lines(&new().warnings()).concat(), "torch");

        new().set("g.it.crouch", 'Z').unwrap();
        assert_eq!(value(&new(), "g.it"), json!({"jump": "F", "crouch": "Z", "map": "M"}));
        assert_eq!(value(&old(), "g.it"), json!({"jump": "F", "crouch": "Z"}));
        new().set("g.it.jump", 'J').unwrap();
        assert_eq!(value(&new(), "g.it.torch"), "F");
    });
}

#[test]
fn an_item_that_a_build_lacks_costs_only_itself_and_keeps_its_place() {
    value_types! { enum Full { Crouch, Grapple, Jump, Run } enum Cut { Crouch, Jump, Run } }
    build!(Old, Vec<Full>);
    build!(New, Vec<Cut>);
    between::<Old, New>(|old, new| {
        old().set("g.it", ["Crouch", "Grapple", "Jump"]).unwrap();
        let config = new();
        assert_eq!(value(&config, "g.it"), json!(["Crouch", "Jump"]));
        assert_has(lines(&config.warnings()).concat(), "Grapple");
        config.api::<New>().unwrap().it.update(|moves| moves.push(Cut::Run)).unwrap();
        drop(config);
        assert_eq!(value(&new(), "g.it"), json!(["Crouch", "Jump", "Run"]));
        assert_eq!(value(&old(), "g.it"), json!(["Crouch", "Grapple", "Jump", "Run"]));
    });
}

#[test]
fn an_entry_of_a_plain_map_that_a_build_lacks_costs_only_itself() {
    value_types! { enum Full { Grapple, Jump, Run } enum Cut { Jump, Run } }
    build!(Old, BTreeMap<Full, u32>);
    build!(New, BTreeMap<Cut, u32>);
    between::<Old, New>(|old, new| {
        old().set("g.it", json!({"Grapple": 1, "Jump": 2})).unwrap();
        assert_eq!(value(&new(), "g.it"), json!({"Jump": 2}));
        new().api::<New>().unwrap().it.set([(Cut::Run, 3)].into()).unwrap();
        assert_eq!(value(&old(), "g.it"), json!({"Grapple": 1, "Run": 3}));
    });
}

#[test]
fn a_removed_entry_stays_removed_under_its_new_name() {
    value_types! { enum Before { Ctrl, Alt } enum After { #[serde(alias = "Ctrl")] Control, Alt } }
    build!(Old, BTreeMap<Before, u32>, merge, default = [(Before::Ctrl, 1), (Before::Alt, 2)].into());
    build!(New, BTreeMap<After, u32>, merge, default = [(After::Control, 1), (After::Alt, 2)].into());
    between::<Old, New>(|old, new| {
        old().set("g.it.Ctrl", ()).unwrap();
        assert_eq!(value(&new(), "g.it"), json!({"Alt": 2}));
        new().set("g.it.Control", 5).unwrap();
        assert_eq!(value(&new(), "g.it"), json!({"Control": 5, "Alt": 2}));
        new().reset("g.it.Control").unwrap();
        assert_eq!(value(&new(), "g.it"), json!({"Control": 1, "Alt": 2}));
    });
}

#[test]
fn a_new_field_comes_from_the_default_at_its_place_and_outlives_the_older_builds_write() {
    value_types! { struct Pad { zone: u32 } struct Rumbling { zone: u32, rumble: u32 } }
    build!(Old, [Pad; 2], default = [Pad { zone: 1 }, Pad { zone: 2 }]);
    build!(
        New,
        [Rumbling; 2],
        default = [Rumbling { zone: 1, rumble: 7 }, Rumbling { zone: 2, rumble: 8 }]
    );
    between::<Old, New>(|old, new| {
        old().set("g.it", [Pad { zone: 3 }, Pad { zone: 4 }]).unwrap();
        assert_eq!(
            value(&new(), "g.it"),
            json!([{"zone": 3, "rumble": 7}, {"zone": 4, "rumble": 8}])
        );
        new().set("g.it.1.rumble", 9).unwrap();
        old().api::<Old>().unwrap().it.update(|pads| pads[1].zone = 5).unwrap();
        assert_eq!(
            value(&new(), "g.it"),
            json!([{"zone": 3, "rumble": 7}, {"zone": 5, "rumble": 9}])
        );
    });
}

#[test]
fn entries_that_came_and_went_leave_no_trace() {
    let machine = Machine::new();
    let config = machine.start();
    let bindings = config.api::<Input>().unwrap().bindings;
    for name in (0..50).map(|number| format!("Key{number}")) {
        bindings.update(|all| _ = all.insert(name.clone(), Action::Left)).unwrap();
        config.flush().unwrap();
        bindings.update(|all| _ = all.remove(&name)).unwrap();
    }
    config.flush().unwrap();
    assert!(!machine.read("player.toml").contains("Key"));
    assert_eq!(config.explain("input.bindings").unwrap().layers.len(), 1);
}

#[test]
fn a_choice_that_no_store_keeps_is_told_of() {
    let config = game().load().unwrap();
    config.set("physics.gravity", 1.0).unwrap();
    config.flush().unwrap();
    config.set("audio.master_volume", 0.5).unwrap();
    assert_eq!(config.flush().unwrap_err().kind(), Some(&ProblemKind::NoStore));
    assert_eq!(warned(&config, |kind| *kind == ProblemKind::NoStore), ["audio.master_volume"]);
    config.reset("audio.master_volume").unwrap();
    config.flush().unwrap();
}
