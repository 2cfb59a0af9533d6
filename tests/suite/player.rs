//! The player's layer.

use config_core::{Builder, Config, Origin, Settings, UserData};
use serde_json::json;

use crate::fixture::*;

/// Makes changes in one launch, and gives the next launch.
fn relaunch(first: Builder, change: impl FnOnce(&Config), second: Builder) -> Config {
    let data = UserData::temporary().unwrap();
    change(&first.user_data(data.clone()).load().unwrap());
    second.user_data(data).load().unwrap()
}

#[test]
fn only_what_the_player_chose_outlasts_a_new_default() {
    let release = json_file(
        r#"{"audio": {"master_volume": 0.5}, "player": {"name": "Pop"},
            "view": {"size": {"height": 600}}, "input": {"bindings": {"KeyW": "jump"}}}"#,
    );
    let choose = |config: &Config| {
        config.set("audio.master_volume", 0.8).unwrap();
        config.api::<View>().unwrap().size.set(Size { width: 800, height: 540 }).unwrap();
        let rebound = [("KeyA".into(), Action::Left)].into();
        config.api::<Input>().unwrap().bindings.set(rebound).unwrap();
    };
    let config = relaunch(game(), choose, release);
    assert_eq!(value(&config, "audio.master_volume"), 0.8);
    assert_eq!(config.origin("audio.master_volume").unwrap(), Origin::Player);
    assert_eq!(value(&config, "player.name"), "Pop");
    assert_eq!(value(&config, "view.size"), json!({"width": 800, "height": 600}));
    assert_eq!(value(&config, "input.bindings"), json!({"KeyA": "left", "KeyW": "jump"}));
}

#[test]
fn overrides_temporary_writes_and_resets_are_not_kept() {
    let first = game().overrides(["audio.master_volume=0.1", "view.size.height=1"]);
    let change = |config: &Config| {
        config.api::<View>().unwrap().size.set(Size { width: 2, height: 1 }).unwrap();
        config.set_temporary("player.name", "Test").unwrap();
        config.set("physics.gravity", 1).unwrap();
        config.set("camera.near", 2).unwrap();
        config.reset("camera.near").unwrap();
    };
    let config = relaunch(first, change, game());
    assert_eq!(value(&config, "view.size"), json!({"width": 2, "height": 540}));
    for key in ["audio.master_volume", "player.name", "physics.gravity", "camera.near"] {
        assert_eq!(config.origin(key).unwrap(), Origin::Default, "{key}");
    }
}

#[derive(Settings)]
#[settings(module = "audio")]
struct OldAudio {
    #[setting(read_write, persist)]
    volume: f32,
}

#[test]
fn a_stored_value_that_no_longer_fits_warns_and_stays() {
    let data = UserData::temporary().unwrap();
    let old = Config::builder().module::<OldAudio>().module::<Player>().user_data(data.clone());
    let old = old.load().unwrap();
    old.set("audio.volume", 7).unwrap();
    old.set("player.name", "Ada").unwrap();
    for _ in 0..2 {
        let config = game().strict().user_data(data.clone()).load().unwrap();
        assert_eq!(value(&config, "audio.master_volume"), 0.8);
        assert_eq!(value(&config, "player.name"), "Ada");
        assert_has(lines(&config.warnings()).concat(), "audio.master_volume");
    }
}

#[test]
fn an_alias_carries_a_choice_forward_until_it_is_reset() {
    let data = UserData::temporary().unwrap();
    let old = Config::builder().module::<OldAudio>().user_data(data.clone()).load().unwrap();
    old.set("audio.volume", 0.25).unwrap();
    data.set("audio.master_volume", "the game's own key").unwrap();
    let launch = || game().user_data(data.clone()).load().unwrap();
    assert_eq!(value(&launch(), "audio.master_volume"), 0.25);
    launch().reset("audio.master_volume").unwrap();
    assert_eq!(value(&launch(), "audio.master_volume"), 0.8);
    assert!(data.contains("audio.master_volume").unwrap());
}

#[test]
fn a_readonly_choice_is_pending_until_the_restart() {
    let stage = |config: &Config| {
        let view = config.api::<View>().unwrap();
        for (staged, pending) in [(false, Some(false)), (true, None), (false, Some(false))] {
            view.anti_alias.set_on_restart(staged).unwrap();
            assert_eq!((view.anti_alias.get(), view.anti_alias.pending()), (true, pending));
        }
        assert_has(config.set_on_restart("view.buffers", 3).unwrap_err(), "not kept");
    };
    assert_eq!(value(&relaunch(game(), stage, game()), "view.anti_alias"), false);
    let storeless = game().load().unwrap();
    assert_has(storeless.set_on_restart("view.anti_alias", false).unwrap_err(), "no UserData");
}
