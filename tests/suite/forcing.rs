//! Forced values, and clients that follow a server.

use config_core::{Error, ProblemKind, Replicated, UserData};
use serde_json::{Value, json};

use crate::fixture::assert_has;
use crate::menu_fixture::*;

fn message(values: Value) -> Replicated {
    serde_json::from_value(values).unwrap()
}

#[test]
fn a_server_caps_a_value_and_on_leaving_both_of_the_players_are_back() {
    let data = UserData::temporary().unwrap();
    let client = launch(&data);
    client.set("v.far", 500).unwrap();
    client.set("v.near", 400).unwrap();
    let server = video("v.far = 50").load().unwrap();
    let sent = toml::to_string(&server.replicated()).unwrap();
    let following = client.follow("server", &toml::from_str(&sent).unwrap()).unwrap();
    assert_eq!(numbers(&client, ["near", "far"]), [10, 50]);
    let refusal = client.set("v.far", 60).unwrap_err();
    assert!(matches!(refusal.kind(), Some(ProblemKind::Forced { layer, .. }) if layer == "server"));
    assert_has(client.explain("v.far").unwrap(), "server");
    client.set("v.grass", 1).unwrap();

    server.set("v.far", 450).unwrap();
    following.replace(&server.replicated()).unwrap();
    assert_eq!(numbers(&client, ["near", "far"]), [400, 450]);
    drop(following);
    for config in [client, launch(&data)] {
        assert_eq!(numbers(&config, ["near", "far", "grass"]), [400, 500, 1]);
    }
}

#[test]
fn a_server_reaches_only_replicated_keys_and_all_of_those() {
    let client = video("v.far = 500").load().unwrap();
    let following = client.follow("server", &message(json!({"v.grass": "1", "x": "2"}))).unwrap();
    assert_eq!(following.warnings().len(), 2);
    assert_eq!(numbers(&client, ["grass", "far"]), [3, 100]);
}

#[test]
fn a_bad_value_of_a_server_changes_nothing() {
    let client = video("").load().unwrap();
    let following = client.follow("server", &message(json!({"v.far": "50"}))).unwrap();
    for (sent, key) in [
        (json!({"v.far": "\"far\""}), "v.far"),
        (json!({"v.far": "{"}), "v.far"),
        (json!({"v.far": "70", "v.ticks": "30"}), "v.ticks"),
    ] {
        let Err(Error::Load(problems)) = following.replace(&message(sent)) else { panic!() };
        assert_has(&problems, key);
        assert_has(&problems, "server");
        assert_eq!(numbers(&client, ["far"]), [50]);
    }
}

#[test]
fn the_later_force_wins_and_presets_and_resets_go_on_beneath() {
    let config = launch(&UserData::temporary().unwrap());
    let first = config.force("first", json!({"v": {"grass": 7}})).unwrap();
    let second = config.force("second", json!({"v": {"grass": 8}})).unwrap();
    config.reset("v").unwrap();
    config.set("v.quality", "low").unwrap();
    assert_eq!(numbers(&config, ["grass", "shadows"]), [8, 0]);
    drop(second);
    assert_has(config.set("v.grass", 1).unwrap_err(), "first");
    drop(first);
    assert_eq!(numbers(&config, ["grass"]), [1]);
}

#[test]
fn a_force_that_cannot_hold_is_refused() {
    let config = video("").lenient().load().unwrap();
    for values in [
        json!({"v": {"grass": 1, "textures": 1}}),
        json!({"v": {"grass": 1, "grasss": 1}}),
        json!({"v": {"grass": 1, "shadows": 10}}),
        json!({"v": {"grass": 1, "near": 9, "far": 8}}),
        json!(7),
    ] {
        assert!(config.force("event", &values).is_err(), "{values}");
        assert_eq!(numbers(&config, ["grass"]), [3]);
    }
}

#[test]
fn a_followed_value_replaces_whole_and_a_cheat_is_followed() {
    #[derive(config_core::Settings)]
    #[settings(module = "r")]
    struct Rules {
        #[setting(read_write, replicated, merge)]
        prices: std::collections::BTreeMap<String, u32>,
        #[setting(read_write, replicated, default = Some(5))]
        limit: Option<u32>,
        #[setting(read_write, cheat)]
        flying: bool,
    }
    let load = |file| video(file).module::<Rules>().load().unwrap();
    let server = load("r = { prices.axe = 1, limit = { '$null' = true } }");
    let client = load("r = { prices.bow = 2, flying = true }");
    let _following = client.follow("server", &server.replicated()).unwrap();
    let values = ["r.prices", "r.limit", "r.flying"].map(|key| client.get::<Value>(key).unwrap());
    assert_eq!(values, [json!({"axe": 1}), json!(null), json!(false)]);
    assert_has(client.set("r.prices.bow", 3).unwrap_err(), "forced by `server`");
}
