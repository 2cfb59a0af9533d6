//! Types whose serde code says more than their schema does.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use config_core::figment::providers::Serialized;
use config_core::{Builder, Config, Settings, UserData};
use indexmap::IndexMap;
use serde::Serialize;
use serde_json::json;

use crate::fixture::{assert_has, errors, lines, value};
use crate::laws::types::*;

#[derive(Settings)]
#[settings(module = "g")]
struct Typed {
    #[setting(read_write, default = Quality::Low)]
    quality: Quality,
    #[setting(read_write, default = Internal::Windowed { size: 1 })]
    mode: Internal,
    #[setting(read_write, default = FlatEnum { on: false, shape: Shape::Circle { radius: 4 } })]
    brush: FlatEnum,
    #[setting(read_write, default = Größe { höhe: 1, breite: 2 })]
    size: Größe,
    #[setting(read_write, default = Renamed { frame_cap: 30, tint_color: "white".into() })]
    look: Renamed,
    #[setting(read_write, persist, default = Sparse { count: 1, mods: vec!["a".into()], cap: None })]
    sparse: Sparse,
    #[setting(read_write, persist, default = Pad::Absent)]
    pad: Pad,
    #[setting(read_write, persist)]
    axes: HashMap<Axis, f32>,
    #[setting(read_write, persist, merge, default = BTreeMap::from([("a".into(), Some(1))]))]
    caps: BTreeMap<String, Option<u32>>,
    #[setting(read_write, persist)]
    order: IndexMap<String, u32>,
    #[setting(read_write, default = Duration::from_millis(500))]
    wait: Duration,
    #[setting(read_write, default = (0..20).collect())]
    layers: HashSet<u32>,
    #[setting(read_write, default = 1.0)]
    zoom: f32,
}

fn typed() -> Builder {
    Config::builder().module::<Typed>().strict()
}

fn load(name: &str, text: &str) -> Typed {
    typed().embedded(name, text).load().unwrap().snapshot().unwrap()
}

/// The values at the start after `write`.
fn after_restart(write: impl FnOnce(TypedApi)) -> Typed {
    let launch = typed().user_data(UserData::temporary().unwrap());
    write(launch.clone().load().unwrap().api::<Typed>().unwrap());
    let next = launch.load().unwrap();
    assert_eq!(lines(&next.warnings()), [""; 0]);
    next.snapshot().unwrap()
}

#[test]
fn an_alias_of_a_variant_or_a_field_is_read() {
    let loaded = load("s.toml", "g.quality = 'Ultra'\ng.look.colour = 'red'");
    assert_eq!(loaded.quality, Quality::Epic);
    assert_eq!(loaded.look, Renamed { frame_cap: 30, tint_color: "red".into() });
}

#[test]
fn a_path_follows_the_variant_in_force() {
    let variables = [("X_G_MODE_TYPE", "Full"), ("X_G_MODE_SIZE", "7"), ("X_G_MODE_SCALE", "2")];
    let config = typed().env_from("X", variables).load().unwrap();
    assert_eq!(value(&config, "g.mode"), json!({"type": "Full", "size": "7", "scale": 2.0}));

    let config = typed().env_from("X", [("X_G_MODE_SIZE", "7")]).load().unwrap();
    assert_eq!(value(&config, "g.mode"), json!({"type": "Windowed", "size": 7}));
    assert_has(config.set("g.mode.scale", 2).unwrap_err(), "no such field");
    config.set("g.mode.type", "Off").unwrap();
    assert_eq!(config.get::<Internal>("g.mode").unwrap(), Internal::Off);
}

#[test]
fn a_struct_merges_whatever_its_name_and_also_beside_a_flattened_enum() {
    let loaded = load("s.json", r#"{"g": {"brush": {"on": true}, "size": {"höhe": 9}}}"#);
    assert_eq!(loaded.brush, FlatEnum { on: true, shape: Shape::Circle { radius: 4 } });
    assert_eq!(loaded.size, Größe { höhe: 9, breite: 2 });

    let loaded = load("s.toml", "g.brush.Square.side = 3");
    assert_eq!(loaded.brush, FlatEnum { on: false, shape: Shape::Square { side: 3 } });
}

#[test]
fn a_list_that_serde_skips_when_empty_stays_empty() {
    let emptied = Sparse { count: 1, mods: Vec::new(), cap: None };
    assert_eq!(after_restart(|api| api.sparse.set(emptied.clone()).unwrap()).sparse, emptied);
}

#[test]
fn a_value_that_its_type_cannot_read_back_is_refused() {
    let mapped = Pad::Mapped { buttons: [(1, "jump".into())].into() };
    let next = after_restart(|api| {
        assert_has(api.pad.set(mapped).unwrap_err(), "would be lost at the next start");
        assert_eq!(api.pad.get(), Pad::Absent);
    });
    assert_eq!(next.pad, Pad::Absent);
}

#[test]
fn a_map_may_have_any_key() {
    let axes = HashMap::from([(Axis::Code(3), 0.5), (Axis::Wheel, 1.0)]);
    assert_eq!(after_restart(|api| api.axes.set(axes.clone()).unwrap()).axes, axes);
    assert_eq!(load("s.toml", r#"g.axes = { '{"Code":3}' = 0.5, Wheel = 1 }"#).axes, axes);
}

#[test]
fn an_entry_of_a_merged_map_may_be_none() {
    let caps = BTreeMap::from([("a".into(), None), ("b".into(), None)]);
    assert_eq!(after_restart(|api| api.caps.set(caps.clone()).unwrap()).caps, caps);

    let loaded = load("s.json", r#"{"g": {"caps": {"a": null, "b": {"$replace": null}}}}"#);
    assert_eq!(loaded.caps, [("b".into(), None)].into());
}

#[test]
fn an_ordered_map_keeps_its_order() {
    let names = |typed: Typed| typed.order.into_keys().collect::<Vec<_>>();
    let from_json = load("s.json", r#"{"g": {"order": {"zlib": 1, "addon": 2}}}"#);
    let order = from_json.order.clone();
    assert_eq!(names(from_json), ["zlib", "addon"]);
    assert_eq!(names(load("s.toml", "[g.order]\nzlib = 1\naddon = 2")), ["zlib", "addon"]);
    assert_eq!(
        names(after_restart(|api| api.order.set(order.clone()).unwrap())),
        ["zlib", "addon"]
    );

    let reordered = after_restart(|api| {
        api.order.set(order.clone()).unwrap();
        api.order.set(order.into_iter().rev().collect()).unwrap();
    });
    assert_eq!(names(reordered), ["addon", "zlib"]);

    let inserted = after_restart(|api| {
        api.order.set([("a".into(), 1)].into()).unwrap();
        api.order.update(|order| _ = order.shift_insert(0, "z".into(), 2)).unwrap();
    });
    assert_eq!(names(inserted), ["z", "a"]);
}

#[test]
fn a_list_for_a_struct_and_a_repeat_in_a_set_are_used_with_a_warning() {
    let builder = Config::builder().module::<Typed>();
    let config = builder.embedded("s.toml", "g.size = [3, 4]\ng.layers = [1, 1]").load().unwrap();
    let loaded: Typed = config.snapshot().unwrap();
    assert_eq!((loaded.size, loaded.layers), (Größe { höhe: 3, breite: 4 }, [1].into()));
    assert_eq!(config.warnings().len(), 2);
    assert_eq!(config.origin("g.size.höhe").unwrap().to_string(), "s.toml");

    let short = Config::builder().module::<Typed>().embedded("s.toml", "g.size = [3]");
    assert_has(&errors(short)[0], "expected a table {höhe, breite}");
}

#[test]
fn a_duration_is_one_quantity() {
    assert_eq!(load("s.toml", "g.wait.secs = 2").wait, Duration::from_secs(2));
    let patched = typed().overrides(["g.wait.secs=2"]).load().unwrap();
    assert_eq!(patched.get::<Duration>("g.wait").unwrap(), Duration::from_millis(2500));
}

/// It matters when the suite runs with serde_json's `arbitrary_precision`.
#[test]
fn a_number_is_a_number_from_every_source() {
    let given = json!({"g": {"zoom": 2.5}});
    assert_eq!(load("s.json", &given.to_string()).zoom, 2.5);
    let config = typed().provider(Serialized::defaults(&given)).load().unwrap();
    assert_eq!(config.get::<f32>("g.zoom").unwrap(), 2.5);
    config.set("g.zoom", json!(3.5)).unwrap();
    assert_eq!(value(&config, "g.zoom"), json!(3.5));
}

#[test]
fn the_schema_of_a_hash_set_is_always_the_same() {
    let schema = || typed().schemas().unwrap().settings().to_value().to_string();
    assert_eq!(schema(), schema());
}

#[test]
fn none_from_a_provider_leaves_the_setting_to_the_layer_below() {
    #[derive(Serialize)]
    struct Flags {
        zoom: Option<f32>,
        size: BTreeMap<&'static str, Option<u32>>,
    }
    let flags = Flags { zoom: None, size: [("höhe", None), ("breite", Some(7))].into() };
    let builder = typed().embedded("s.toml", "g.zoom = 3");
    let loaded: Typed =
        builder.provider(Serialized::default("g", flags)).load().unwrap().snapshot().unwrap();
    assert_eq!((loaded.zoom, loaded.size), (3.0, Größe { höhe: 1, breite: 7 }));

    assert_has(&errors(typed().embedded("s.json", r#"{"g": {"zoom": null}}"#))[0], "found null");
}
