//! `whole`, `merge(deep)`, and the choices that were stored under them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use config_core::{Builder, Config, Origin, Settings, UserData};
use serde_json::json;

use crate::fixture::{Size, assert_has, errors, lines, value};

type Keymap = BTreeMap<String, BTreeMap<String, String>>;

#[derive(Settings)]
#[settings(module = "g", read_write, persist)]
struct Merged {
    #[setting(whole, default = Size { width: 960, height: 540 })]
    screen: Size,
    #[setting(default = Size { width: 1, height: 1 })]
    margin: Size,
    #[setting(merge(deep), default = keymap())]
    deep: Keymap,
    #[setting(merge, default = keymap())]
    shallow: Keymap,
    #[setting(merge, default = BTreeMap::from([("a".into(), Some(1)), ("b".into(), Some(2))]))]
    caps: BTreeMap<String, Option<u32>>,
    #[setting(default = Duration::from_millis(500))]
    wait: Duration,
}

fn keymap() -> Keymap {
    serde_json::from_value(json!({"foot": {"W": "walk", "E": "use"}, "car": {"W": "gas"}})).unwrap()
}

fn merged() -> Builder {
    Config::builder().module::<Merged>()
}

#[test]
fn a_file_gives_all_of_a_whole_value_and_a_path_still_patches_it() {
    assert_has(
        &errors(merged().embedded("s.toml", "g.screen.width = 800"))[0],
        "`height` is missing",
    );

    let config = merged().env_from("X", [("X_G_SCREEN_WIDTH", "800")]).load().unwrap();
    assert_eq!(value(&config, "g.screen"), json!({"width": 800, "height": 540}));
}

#[test]
fn a_whole_choice_ignores_a_new_default_and_leaves_an_override_out() {
    let launch = merged().user_data(UserData::temporary().unwrap());
    let config = launch.clone().overrides(["g.screen.width=640"]).load().unwrap();
    config.set("g.screen.height", 600).unwrap();
    config.set("g.margin.height", 6).unwrap();

    let patch = "[g]\nscreen = { width = 7, height = 7 }\nmargin = { width = 7, height = 7 }";
    let next = launch.embedded("s.toml", patch).load().unwrap();
    assert_eq!(value(&next, "g.screen"), json!({"width": 960, "height": 600}));
    assert_eq!(value(&next, "g.margin"), json!({"width": 7, "height": 6}));
}

#[test]
fn only_a_deep_map_merges_its_inner_maps() {
    let layer = json!({"foot": {"E": null, "Q": "drop"}});
    let file = json!({"g": {"deep": layer, "shallow": {"foot": {"Q": "drop"}}}});
    let config = merged().embedded("s.json", file.to_string()).load().unwrap();
    assert_eq!(value(&config, "g.deep.foot"), json!({"W": "walk", "Q": "drop"}));
    assert_eq!(value(&config, "g.shallow.foot"), json!({"Q": "drop"}));
    assert_eq!(value(&config, "g.deep.car"), json!({"W": "gas"}));
}

#[test]
fn a_choice_in_a_deep_map_lets_later_bindings_through() {
    let launch = merged().user_data(UserData::temporary().unwrap());
    let deep = launch.clone().load().unwrap().api::<Merged>().unwrap().deep;
    deep.update(|keymap| drop(keymap.get_mut("foot").unwrap().remove("E"))).unwrap();

    let next = launch.embedded("s.toml", "g.deep.foot.F = 'light'").load().unwrap();
    assert_eq!(value(&next, "g.deep.foot"), json!({"W": "walk", "F": "light"}));
}

#[test]
fn updates_from_many_threads_lose_nothing() {
    let config = merged().load().unwrap();
    let margin = config.api::<Merged>().unwrap().margin;
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| (0..200).for_each(|_| margin.update(|size| size.width += 1).unwrap()));
        }
    });
    assert_eq!(margin.get(), Size { width: 801, height: 1 });
    assert_eq!(config.origin("g.margin.height").unwrap(), Origin::Default);

    assert!(margin.update(|size| size.width = 0).is_err());
    margin.update(|_| assert!(config.set("g.screen.width", 1).is_err())).unwrap();
    assert_eq!(margin.get().width, 801);
}

/// The file is never written again. It has each way in which a choice may be stored.
#[test]
fn stored_choices_still_open() {
    let data = UserData::temporary().unwrap();
    data.import(Path::new(env!("CARGO_MANIFEST_DIR")).join("stores/format-1/choices.json"))
        .unwrap();
    let config = merged().user_data(data).load().unwrap();
    assert_eq!(lines(&config.warnings()), [""; 0]);

    let chosen = config.snapshot::<Merged>().unwrap();
    assert_eq!(chosen.screen, Size { width: 800, height: 540 });
    assert_eq!(chosen.wait, Duration::from_millis(2500));
    assert_eq!(chosen.caps, [("b".into(), None)].into());
    assert_eq!(json!(chosen.shallow), json!({"boat": {"W": "row"}}));
}
