//! Schemas and templates.

use std::collections::{BTreeMap, BTreeSet};

use config_core::schema::{Draft, Format, Schemas};
use config_core::{Config, Modules, Settings};
use fastrand::Rng;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fixture::{self, *};

/// Has the name of another module's type.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Size(u8, bool);

#[derive(Settings)]
#[settings(module = "misc.größe")]
struct Assorted {
    #[setting(read_write)]
    size: Size,
    #[setting(read_write)]
    scale: f32,
    #[setting(read_write, default = 0.5, range = 0.0..1.0)]
    share: f64,
    #[setting(read_write)]
    action: Option<Action>,
    #[setting(read_write)]
    sizes: BTreeMap<String, fixture::Size>,
    #[setting(read_write)]
    ports: BTreeSet<i8>,
}

fn all() -> Modules {
    modules().with::<Assorted>().passthrough("mods")
}

fn schemas() -> Schemas {
    Schemas::new(all()).unwrap().env("game")
}

fn setting<'a>(schema: &'a Value, key: &str) -> &'a Value {
    key.split('.').fold(schema, |section, name| &section["properties"][name])
}

fn any_value(random: &mut Rng) -> Value {
    let pool = json!([null, true, 0, 1, 1.0, 0.5, -1, 240, 241, 70000, 1e300, "jump", "Off", "x", [], ["a"],
        [1, true], [1, 1], [1, 2], {}, {"width": 8}, {"width": 0}, {"width": 8, "height": 1}, {"depth": 1},
        {"A": {"x": 1}}, {"A": {}}, {"A": {"x": 1, "y": 1}}, {"k": null}, {"k": "left"}, {"k": 3},
        {"k": {"width": 8}}, {"k": {"width": 8, "height": 1}}]);
    random.choice(pool.as_array().unwrap()).unwrap().clone()
}

#[test]
fn the_schema_and_the_strict_loader_agree() {
    let keys = "view view.size view.anti_alias view.buffers view.profiling view.mode view.passes view.cap \
        view.wireframe view.typo audio.master_volume audio.volume physics.gravity player.scores input.bindings \
        net.token net.port net.relay mods mods.any misc misc.größe.size misc.größe.scale misc.größe.share \
        misc.größe.action misc.größe.sizes misc.größe.ports typo when $schema";
    let keys: Vec<_> = keys.split_whitespace().collect();
    let validators = [Draft::Draft2020, Draft::Draft7].map(|draft| {
        let schema = schemas().draft(draft).settings().to_value();
        assert!(jsonschema::meta::is_valid(&schema));
        jsonschema::validator_for(&schema).unwrap()
    });
    let (mut random, mut valid) = (Rng::with_seed(4), 0);
    for _ in 0..4000 {
        let when = ["", "", "when.debug.", "when.tv."][random.usize(..4)];
        let path = format!("{when}{}", random.choice(&keys).unwrap());
        let file =
            path.rsplit('.').fold(any_value(&mut random), |inner, name| json!({name: inner}));
        let loaded =
            Config::builder().modules(all()).embedded("s.json", file.to_string()).strict().load();
        for validator in &validators {
            assert_eq!(validator.is_valid(&file), loaded.is_ok(), "{file}\n{loaded:?}");
        }
        valid += usize::from(loaded.is_ok());
    }
    assert!((500..3500).contains(&valid), "{valid}");
}

#[test]
fn a_setting_carries_its_declaration() {
    let (settings, features) = (schemas().settings().to_value(), schemas().features().to_value());
    for (key, keyword, expected) in [
        ("audio.master_volume", "default", json!(0.8)),
        ("audio.master_volume", "description", json!("The loudness of everything.")),
        ("audio.master_volume", "x-env", json!("GAME_AUDIO_MASTER_VOLUME")),
        ("audio.master_volume", "x-persist", json!(true)),
        ("audio.volume", "deprecated", json!(true)),
        ("physics.gravity", "x-unit", json!("m/s²")),
        ("view.anti_alias", "x-restart", json!(true)),
        ("view.wireframe", "doNotSuggest", json!(true)),
        ("net.relay", "x-requires", json!(["absent"])),
    ] {
        assert_eq!(setting(&settings, key)[keyword], expected, "{key} {keyword}");
    }
    assert!(
        setting(&settings, "view.profiling").is_null() && setting(&features, "view.cap").is_null()
    );
    assert_eq!(setting(&features, "view.profiling")["x-cargo-features"], json!(["absent"]));
}

#[test]
fn templates_load_and_nothing_shows_a_secret() {
    for (name, format) in [("t.json", Format::Json), ("t.toml", Format::Toml)] {
        let text = schemas().template(format);
        let config =
            Config::builder().modules(all()).embedded(name, &text).strict().load().unwrap();
        assert_eq!(config.warnings(), []);
        assert_eq!(config.origin("view.mode").unwrap().to_string(), name);
        assert_has(&text, "The loudness of everything.");
        assert!(!text.contains("hunter1") && !text.contains("wireframe"), "{text}");
    }
    let (reference, schema) = (schemas().reference(), schemas().settings().to_value().to_string());
    assert_has(&reference, "### `net.token`");
    assert!(!reference.contains("hunter1") && !schema.contains("hunter1"));
}
