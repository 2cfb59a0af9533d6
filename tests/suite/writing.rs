//! Changing a running configuration.

use config_core::{Config, Error, Origin, Settings, Standing};
use serde_json::json;

use crate::fixture::*;

#[test]
fn each_watcher_has_its_own_cursor_and_sees_only_real_changes() {
    let volume = game().load().unwrap().api::<Audio>().unwrap().master_volume;
    let (mut first, mut second) = (volume.watch(), volume.watch());
    volume.set(0.8).unwrap();
    assert_eq!((first.changed(), volume.origin()), (None, Origin::Runtime));
    volume.set(0.5).unwrap();
    assert_eq!([first.changed(), first.changed(), second.changed()], [Some(0.5), None, Some(0.5)]);
}

#[test]
fn temporary_writes_sit_over_set_and_reset_clears_both() {
    let port = game().overrides(["net.port=1"]).load().unwrap().api::<Net>().unwrap().port;
    port.set(2).unwrap();
    port.set_temporary(3).unwrap();
    assert_eq!((port.get(), port.origin()), (3, Origin::Temporary));
    port.clear_temporary().unwrap();
    assert_eq!(port.get(), 2);
    port.set_temporary(3).unwrap();
    port.set(4).unwrap();
    assert_eq!(port.get(), 4);
    port.set_temporary(5).unwrap();
    port.reset().unwrap();
    assert_eq!((port.get(), port.origin()), (1, Origin::Override));
}

#[test]
fn parts_of_a_value_are_written_and_reset_by_name() {
    let config = game().load().unwrap();
    config.set_temporary("view.size", Size { width: 1, height: 2 }).unwrap();
    config.set("view.size.width", 3).unwrap();
    assert_eq!(value(&config, "view.size"), json!({"width": 3, "height": 2}));
    config.clear_temporary("view.size").unwrap();
    assert_eq!(value(&config, "view.size"), json!({"width": 3, "height": 540}));
    config.set("view.size", json!({"height": 4})).unwrap();
    config.reset("view.size.width").unwrap();
    assert_eq!(value(&config, "view.size"), json!({"width": 960, "height": 4}));
    config.set("input.bindings", json!({"KeyA": "left", "KeyB": "left"})).unwrap();
    config.set("input.bindings.KeyB", ()).unwrap();
    assert_eq!(value(&config, "input.bindings"), json!({"KeyA": "left"}));
}

#[test]
fn a_refused_write_says_why_and_changes_nothing() {
    let config = game().load().unwrap();
    let before = format!("{config:?}");
    for (key, value, words) in [
        ("audio.master_volme", json!(1), "did you mean `audio.master_volume`"),
        ("audio", json!(1), "that is a section"),
        ("audio.master_volume", json!(2), "from 0.0 to 1.0, found 2"),
        ("view.size.widht", json!(1), "did you mean `width`"),
        ("view.size", json!({"width": 1, "depth": 1}), "`view.size.depth`: unknown key"),
        ("view.mode", json!({"A": {}}), "`x` is missing"),
        ("view.buffers", json!(1), "read once, at start-up"),
        ("view.profiling", json!(true), "Cargo feature `absent`"),
        ("net.relay", json!("x"), "no effect in this build"),
        ("player.name", json!(""), "cannot be blank"),
        ("camera.near", json!(10), "`near` must be less than `far`"),
    ] {
        assert_has(config.set(key, value).unwrap_err(), words);
    }
    assert_eq!(format!("{config:?}"), before);
}

#[test]
fn a_transaction_is_published_whole_or_not_at_all() {
    let config = game().load().unwrap();
    let (mut camera, mut changes) = (config.watch::<Camera>().unwrap(), config.changes());
    let move_to = |near: u32, far: u32| {
        config.transaction(|writes| {
            writes.set("net.port", near)?;
            writes.set("camera.near", near)?;
            writes.set(&config.api::<Camera>()?.far, far)
        })
    };
    assert!(matches!(move_to(50, 20), Err(Error::Invalid { .. })));
    assert_eq!((camera.changed(), changes.next()), (None, None));
    move_to(50, 60).unwrap();
    assert_eq!(camera.changed(), Some(Camera { near: 50, far: 60, fov: 60 }));
    assert_eq!(
        changes.map(|c| c.key).collect::<Vec<_>>(),
        ["net.port", "camera.near", "camera.far"]
    );
    let foreign = game().load().unwrap().api::<Camera>().unwrap();
    assert!(config.transaction(|writes| writes.set(&foreign.far, 70)).is_err());
}

#[test]
fn an_unread_stream_stays_small_and_keeps_the_last_of_each_key() {
    let config = game().load().unwrap();
    let changes = config.changes();
    config.set("camera.fov", 1).unwrap();
    (0..5000).for_each(|port| config.set("net.port", port).unwrap());
    let changes: Vec<_> = changes.map(|change| change.value).collect();
    assert!(changes.len() <= 1024);
    assert_eq!((&changes[0], changes.last().unwrap()), (&json!(1), &json!(4999)));
}

#[test]
fn a_layer_changes_live_values_together_and_reports_readonly_ones() {
    let config = game().overrides(["camera.fov=1"]).load().unwrap();
    let text = "net.port = 1\ncamera.fov = 2\nview.buffers = 3\nview.typo = 1";
    let update = config.set_layer_text("tuning.toml", text).unwrap();
    assert_eq!(
        (update.changed, update.needs_restart),
        (vec!["net.port".into()], vec!["view.buffers".into()])
    );
    let buffers = config.api::<View>().unwrap().buffers;
    assert_eq!((buffers.get(), buffers.pending(), config.warnings().len()), (2, None, 1));

    let error = config.set_layer_text("tuning.toml", "net.port = 2\ncamera.near = 99").unwrap_err();
    assert_has(error, "tuning.toml:2:8");
    assert_eq!(value(&config, "net.port"), json!(1));

    assert_eq!(config.remove_layer("tuning.toml").unwrap().changed, ["net.port"]);
    assert_eq!(config.warnings().len(), 0);
}

#[test]
fn a_replaced_layer_keeps_its_rank_and_a_broken_one_keeps_its_values() {
    let config = game().lenient().load().unwrap();
    config.set_layer_text("a.toml", "net.port = 1").unwrap();
    config.set_layer("b", ("net.port", 2)).unwrap();
    config.set_layer_text("a.toml", "net.port = 3").unwrap();
    assert_eq!(value(&config, "net.port"), json!(2));
    assert!(config.set_layer_text("a.toml", "net.port = ").is_err());
    config.remove_layer("b").unwrap();
    assert_eq!(value(&config, "net.port"), json!(3));
}

#[test]
fn a_late_module_takes_its_values_from_the_layers() {
    #[derive(Settings)]
    #[settings(module = "mods.fog")]
    struct Fog {
        #[setting(readonly)]
        steps: u8,
        #[setting(read_write)]
        density: f32,
    }
    let builder =
        game().embedded("s.toml", "mods.fog = {steps = 4, denstiy = 1}").passthrough("mods");
    let config = builder.env_from("DEMO", [("DEMO_MODS_FOG_DENSITY", "0.5")]).load().unwrap();
    assert!(config.warnings().is_empty());
    assert!(matches!(config.api::<Fog>(), Err(Error::UnknownModule(_))));
    let fog = config.register::<Fog>().unwrap();
    assert_eq!((fog.steps.get(), fog.density.get()), (4, 0.5));
    assert_eq!(config.build_settings().module::<Fog>().unwrap().steps, 4);
    assert_has(&config.warnings()[0], "did you mean `density`");
    config.register::<Fog>().unwrap().density.set(1.0).unwrap();
    assert_eq!(fog.density.get(), 1.0);
}

#[test]
fn one_declaration_mounted_twice_has_two_sets_of_values() {
    let builder = Config::builder().module_at::<Audio>("out.a").module_at::<Audio>("out.b");
    let config = builder.env_from("X", [("X_OUT_B_VOLUME", "0.1")]).load().unwrap();
    assert_eq!(config.api_at::<Audio>("out.a").unwrap().master_volume.get(), 0.8);
    assert_eq!(config.snapshot_at::<Audio>("out.b").unwrap().master_volume, 0.1);
    assert_has(config.api::<Audio>().unwrap_err(), "at `out.a` and `out.b`");
}

#[test]
fn explain_shows_every_layer_and_which_won() {
    let file = "view.size.height = 1\nwhen.tv.view.size.height = 2";
    let config = game().embedded("s.toml", file).overrides(["view.size.width=3"]).load().unwrap();
    let expected = r#"view.size = {"height":1,"width":3}
  The size of the picture.
  read_write: a table {width, height}
  * --set                     width = 3
    s.toml (when tv), line 2  {"height":2}  (tag is off)
  + s.toml, line 1            {"height":1}
  + default                   {"height":540,"width":960}"#;
    assert_eq!(config.explain("view.size").unwrap().to_string(), expected);
    config.set("net.port", 1).unwrap();
    let standings = config.explain("net.port").unwrap().layers.into_iter().map(|l| l.standing);
    assert_eq!(standings.collect::<Vec<_>>(), [Standing::Overridden, Standing::Won]);
}

#[test]
fn a_mirror_keeps_refused_changes_for_the_next_push() {
    let config = game().load().unwrap();
    let (mut mirror, mut camera) = config.mirror::<Camera>().unwrap();
    (camera.near, camera.fov) = (50, 90);
    assert!(mirror.push(&camera).is_err() && mirror.push(&camera).is_err());
    camera.far = 60;
    mirror.push(&camera).unwrap();
    assert!(!mirror.pull(&mut camera));
    assert_eq!(config.snapshot::<Camera>().unwrap(), Camera { near: 50, far: 60, fov: 90 });
}
