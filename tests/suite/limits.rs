//! Bounds that a server puts on numbers.

use std::ops::Bound::Included;

use config_core::menu::{Control, Menu};
use config_core::{Origin, Standing, UserData};
use serde_json::json;

use crate::fixture::{Size, assert_has};
use crate::menu_fixture::*;

#[test]
fn a_choice_outside_a_limit_stays_stored_while_the_end_is_in_force() {
    let data = UserData::temporary().unwrap();
    let config = launch(&data);
    config.set("v.shadows", 8).unwrap();
    let server = config.limit("server", json!({"v.shadows": {"max": 5}})).unwrap();
    let _event = config.limit("event", json!({"v.shadows": {"min": 2, "max": 7}})).unwrap();
    assert_eq!([&config, &launch(&data)].map(|it| numbers(it, ["shadows"])), [[5], [8]]);

    let forced_by_server = Origin::Forced { name: "server".into() };
    let row = Menu::new().rows(&config.edit())[1].clone();
    assert!(matches!(row.control, Control::Number { min: Included(2.0), max: Included(5.0), .. }));
    assert_eq!((row.lock, &row.origin), (None, &forced_by_server));
    assert_eq!(config.origin("v.shadows").unwrap(), forced_by_server);
    let layers = config.explain("v.shadows").unwrap().layers;
    let winner = layers.iter().find(|layer| layer.standing == Standing::Won).unwrap();
    assert_eq!((&winner.origin, &winner.value), (&forced_by_server, &json!({"max": 5})));
    assert!(layers.iter().any(|layer| layer.origin == Origin::Player && layer.value == 8));

    assert_has(
        config.set("v.shadows", 6).unwrap_err(),
        "`server` limits it to a number of at most 5",
    );
    assert_has(config.edit().set("v.shadows", 1).unwrap_err(), "`event`");
    let mut edit = config.edit();
    for moves in [&[5][..], &[4, 5]] {
        moves.iter().for_each(|to| edit.set("v.shadows", to).unwrap());
        assert!(edit.is_empty());
    }
    let forced = config.force("cutscene", json!({"v": {"shadows": 9}})).unwrap();
    assert_eq!(numbers(&config, ["shadows"]), [9]);
    drop((forced, server));
    assert_eq!(numbers(&config, ["shadows"]), [7]);
    config.set("v.shadows", 4).unwrap();
    assert_eq!(config.origin("v.shadows").unwrap(), Origin::Runtime);
}

#[test]
fn a_limit_on_a_field_leaves_its_neighbour_free_and_the_choice_whole() {
    let data = UserData::temporary().unwrap();
    let config = launch(&data);
    let size = config.api::<Video>().unwrap().size;
    size.set(Size { width: 9, height: 3 }).unwrap();
    let _server = config.limit("server", json!({"v.size.width": {"max": 4}})).unwrap();
    size.update(|size| size.height = 5).unwrap();
    size.set(Size { height: 6, ..size.get() }).unwrap();
    assert!(
        size.set(Size { width: 5, height: 1 }).is_err() && size.update(|it| it.width = 5).is_err()
    );
    let keys = ["size.width", "size.height"];
    assert_eq!([&config, &launch(&data)].map(|it| numbers(it, keys)), [[4, 6], [9, 6]]);
}

#[test]
fn a_limit_that_could_not_hold_is_refused() {
    let config = launch(&UserData::temporary().unwrap());
    let _server = config.limit("server", json!({"v.grass": {"max": 5}})).unwrap();
    for (limits, message) in [
        (json!({"v.quality": {"max": 1}}), "only a number"),
        (json!({"v.textures": {"max": 1}}), "read once"),
        (json!({"v.shadow": {"max": 1}}), "did you mean"),
        (json!({"v.shadows": {"maximum": 1}}), "a limit is written as"),
        (json!({"v.shadows": 1}), "a limit is written as"),
        (json!({"v.shadows": {"max": 1.5}}), "whole numbers"),
        (json!({"v.shadows": {"min": 10}}), "leaves no value"),
        (json!({"v.shadows": {"max": -1}}), "leaves no value"),
        (json!({"v.shadows": {"min": 3, "max": 2}}), "leaves no value"),
        (json!({"v.grass": {"min": 6}}), "leaves no value"),
        (json!([]), "a table of keys"),
    ] {
        assert_has(config.limit("event", limits).unwrap_err(), message);
    }
}
