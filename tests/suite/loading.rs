//! Which value a stack of layers gives.

use config_core::figment::providers::Serialized;
use config_core::{Builder, Origin};
use serde_json::{Value, json};

use crate::fixture::*;

#[track_caller]
fn check(builder: Builder, key: &str, expected: Value) {
    assert_eq!(value(&builder.load().unwrap(), key), expected);
}

fn env(name: &str, text: &str) -> Builder {
    game().env_from("DEMO", [(name, text)]).strict()
}

#[test]
fn layers_rank_by_kind_whatever_the_order_of_calls() {
    let layers: [fn(Builder) -> Builder; 5] = [
        |b| b.embedded("a.json", r#"{"net": {"port": 1}}"#),
        |b| b.embedded("b.toml", "net.port = 2"),
        |b| b.provider(Serialized::default("net.port", 3)),
        |b| b.env_from("DEMO", [("DEMO_NET_PORT", "4")]),
        |b| b.overrides(["net.port=5"]),
    ];
    for top in 1..=5 {
        let (files, others) = layers[..top].split_at(top.min(2));
        let builder = others.iter().rev().chain(files).fold(game(), |b, add| add(b));
        check(builder, "net.port", json!(top));
    }
}

#[test]
fn variables_are_named_by_the_declarations_and_parsed_by_their_types() {
    check(env("DEMO_AUDIO_MASTER_VOLUME", "0.5"), "audio.master_volume", json!(0.5));
    check(env("DEMO_PLAYER_NAME", "007"), "player.name", json!("007"));
    check(env("DEMO_PLAYER_NAME", "[true]"), "player.name", json!("[true]"));
    check(env("DEMO_VIEW_ANTI_ALIAS", "Off"), "view.anti_alias", json!(false));
    check(env("DEMO_VIEW_CAP", "null"), "view.cap", json!(null));
    check(env("DEMO_VIEW_MODE", "Off"), "view.mode", json!("Off"));
    check(env("DEMO_VIEW_PASSES", r#"["x"]"#), "view.passes", json!(["x"]));
    check(env("DEMO_VIEW_SIZE_WIDTH", "8"), "view.size", json!({"width": 8, "height": 540}));
    check(env("DEMO_AUDIO_VOLUME", "0.25"), "audio.master_volume", json!(0.25));
    check(env("DEMOLITION", "1"), "net.port", json!(80));
}

#[test]
fn a_struct_merges_and_a_list_enum_or_plain_map_is_replaced() {
    let file = r#"{"view": {"size": {"width": 8}, "mode": {"B": {"y": 2}}, "passes": [], "cap": null},
                   "player": {"scores": {"b": 2}}}"#;
    check(json_file(file), "view.size", json!({"width": 8, "height": 540}));
    check(json_file(file), "view.mode", json!({"B": {"y": 2}}));
    check(json_file(file), "view.passes", json!([]));
    check(json_file(file), "view.cap", json!(null));
    check(json_file(file), "player.scores", json!({"b": 2}));
}

#[test]
fn a_merge_map_keeps_case_joins_entries_and_drops_null_ones() {
    let lower = || json_file(r#"{"input": {"bindings": {"KeyW": "jump"}}}"#);
    check(lower(), "input.bindings", json!({"KeyW": "jump", "Space": "jump"}));
    let upper = lower().embedded("u.json", r#"{"input": {"bindings": {"Space": null}}}"#);
    check(upper, "input.bindings", json!({"KeyW": "jump"}));
    let patched = lower().overrides(["input.bindings.KeyW=null", "input.bindings.Num.1=left"]);
    check(patched, "input.bindings", json!({"Num.1": "left", "Space": "jump"}));
}

#[test]
fn a_dotted_path_patches_one_part() {
    let set = |text| game().overrides([text]).strict();
    check(set("view.size.width=800"), "view.size", json!({"width": 800, "height": 540}));
    check(set("view.passes.1=c"), "view.passes", json!(["a", "c"]));
    check(set("view.mode.A.x=5"), "view.mode", json!({"A": {"x": 5}}));
    check(set("view.mode.B.y=5"), "view.mode", json!({"B": {"y": 5}}));
    check(set("player.scores.b=2"), "player.scores", json!({"a": 1, "b": 2}));
    assert_has(&errors(set("view.passes.9=c"))[0], "the list has only 2 items");
}

#[test]
fn an_f32_keeps_its_shortest_spelling() {
    let config = game().provider(("physics.drag", 0.1f32)).load().unwrap();
    config.api::<Audio>().unwrap().master_volume.set(0.1).unwrap();
    config.set("physics.gravity", 0.1f32).unwrap();
    for key in ["physics.drag", "audio.master_volume", "physics.gravity"] {
        assert_eq!(value(&config, key).to_string(), "0.1");
    }
}

#[test]
fn any_f32_is_read_by_name_as_it_would_print() {
    let config = game().load().unwrap();
    let (drag, mut random) = (config.api::<Physics>().unwrap().drag, fastrand::Rng::with_seed(1));
    for _ in 0..5_000 {
        let typed = random.i32(-2_000_000..2_000_000) as f32 / 10f32.powi(random.i32(0..6));
        for number in [typed, f32::from_bits(random.u32(..))].into_iter().filter(|n| n.is_finite())
        {
            drag.set(number).unwrap();
            assert_eq!(value(&config, "physics.drag").as_f64(), number.to_string().parse().ok());
        }
    }
}

/// Plain JSON has a faster parser of its own.
#[test]
fn a_comment_changes_nothing_about_a_json_file() {
    let nested = [62, 63, 64].map(|depth| "[".repeat(depth) + &"]".repeat(depth));
    let samples = r#"0 -0 -0.0 1.0 1e3 1E-400 1e400 0.1 0.30000000000000004 2.2250738585072011e-308
        8.988465674311579e307 18446744073709551615 18446744073709551616 -9223372036854775808
        -9223372036854775809 01 +1 .5 null "\u00e9\ud83d\ude00" "\ud83d" "\q" {"a":1,"a":1} {"":[]}"#;
    for sample in samples.split_whitespace().chain(nested.iter().map(String::as_str)) {
        for (section, key) in [("mods", "any"), ("net", "port"), ("physics", "drag")] {
            let [plain, commented] = ["", "\n// Note"].map(|comment| {
                let text = format!(r#"{{"{section}": {{"{key}": {sample}}}}}{comment}"#);
                let loaded = json_file(&text).passthrough("mods").load();
                format!("{:?}", loaded.map(|config| config.build_settings().query(section)))
            });
            assert_eq!(plain, commented, "{section}.{key} = {sample}");
        }
    }
}

#[test]
fn a_whole_float_serves_as_an_integer() {
    check(json_file(r#"{"net": {"port": 1e3}}"#), "net.port", json!(1000));
    assert_has(
        &errors(json_file(r#"{"net": {"port": 1.5}}"#))[0],
        "a whole number from 0 to 65535",
    );
}

#[test]
fn an_alias_ranks_with_its_layer_and_warns() {
    let lower = json_file(r#"{"audio": {"master_volume": 1}}"#);
    let config = lower.embedded("u.toml", "audio.volume = 0.5").strict().load().unwrap();
    assert_eq!(value(&config, "audio.master_volume"), json!(0.5));
    assert_has(&config.warnings()[0], "renamed to `audio.master_volume`");
    let both = r#"{"audio": {"master_volume": 0.1, "volume": 0.2}}"#;
    check(json_file(both), "audio.master_volume", json!(0.1));
}

#[test]
fn when_sections_follow_their_file_in_the_order_of_the_tags() {
    let os = std::env::consts::OS;
    let file = json!({"net": {"port": 1}, "when": {
        os: {"net": {"port": 2}}, "a": {"net": {"port": 3}}, "b": {"net": {"port": 4}}}})
    .to_string();
    check(json_file(&file), "net.port", json!(2));
    check(json_file(&file).tag("a").tag("b"), "net.port", json!(4));
    check(json_file(&file).tag("b").tag("a"), "net.port", json!(3));
    check(json_file(&file).tag("a").embedded("u.toml", "net.port = 5"), "net.port", json!(5));
    let origin = json_file(&file).tag("a").load().unwrap().origin("net.port").unwrap();
    assert_eq!(origin.to_string(), "s.json (when a)");
}

#[test]
fn files_as_editors_save_them_load_like_clean_ones() {
    let folder = tempfile::tempdir().unwrap();
    let json = "// Note\n{\n\"$schema\": \"x\",\n\"player\": {\"name\": \"Zoë\",},\n}\n";
    for (name, text) in [("s.JSON", json), ("s.toml", "# Note\n[player]\nname = 'Zoë'\n")] {
        let marked = format!("\u{feff}{text}");
        let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let path = folder.path().join(name);
        for bytes in [text.replace('\n', "\r\n").into_bytes(), marked.into_bytes(), utf16] {
            std::fs::write(&path, bytes).unwrap();
            check(game().file(&path).strict(), "player.name", json!("Zoë"));
        }
        std::fs::write(&path, "").unwrap();
        check(game().file(&path).strict(), "player.name", json!("Pip"));
        std::fs::write(&path, text.chars().map(|c| c as u8).collect::<Vec<_>>()).unwrap();
        assert_has(&errors(game().file(&path))[0], "not UTF-8");
    }
}

#[test]
fn a_missing_file_is_an_error_and_parent_folders_are_not_searched() {
    // The workspace above has this file; the package's own folder does not.
    assert!(std::path::Path::new("../rustfmt.toml").exists());
    assert_has(&errors(game().file("rustfmt.toml").lenient())[0], "rustfmt.toml");
    assert!(game().optional_file("rustfmt.toml").load().unwrap().warnings().is_empty());
}

#[test]
fn build_settings_never_change_and_answer_for_undeclared_keys() {
    let file = r#"{"audio": {"extra": 1}, "mods": {"list": ["x"]}}"#;
    let config = json_file(file).passthrough("mods").overrides(["mods.on=true"]).load().unwrap();
    config.set_temporary("audio.master_volume", 0.1).unwrap();
    let build = config.build_settings();
    assert_eq!(build.module::<Audio>().unwrap().master_volume, 0.8);
    assert_eq!(build.query("audio"), Some(json!({"extra": 1, "master_volume": 0.8})));
    assert_eq!(build.query("view.size.width"), Some(json!(960)));
    assert_eq!(build.query("mods"), Some(json!({"list": ["x"], "on": true})));
    assert_eq!(build.query("mods.list.0"), Some(json!("x")));
    assert_eq!(build.query("nothing"), None);
    assert_eq!(lines(&config.warnings()), ["s.json:1:12: `audio.extra`: unknown key"]);
}

#[test]
fn a_rule_across_fields_sets_aside_only_what_breaks_it() {
    let file = r#"{"camera": {"near": 50, "fov": 90}}"#;
    let config = json_file(file).lenient().load().unwrap();
    assert_eq!(config.snapshot::<Camera>().unwrap(), Camera { near: 1, far: 10, fov: 90 });
    assert_eq!(config.origin("camera.near").unwrap(), Origin::Default);
    let expected = ["s.json:1:13: `camera.near`: `near` must be less than `far`"];
    assert_eq!(lines(&errors(json_file(file))), expected);
    check(json_file(file).overrides(["camera.far=99"]), "camera.near", json!(50));
}
