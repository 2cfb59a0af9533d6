//! Law 7 for the editor: what a row shows is what the next start loads.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use config_core::{Builder, Config, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::editor_client::EditorClient;
use crate::fixture::*;
use crate::laws::{check_seeds, same};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Level {
    Low,
    High,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Area {
    x: u8,
    y: u8,
}

#[derive(Settings)]
#[settings(module = "g")]
struct Graphics {
    #[setting(read_write, preset, default = Level::High)]
    level: Level,
    #[setting(readonly, default = true)]
    smooth: bool,
    #[setting(read_write, default = 5, range = 0..=9)]
    trees: u8,
    #[setting(read_write, default = Area { x: 1, y: 1 })]
    area: Area,
    #[setting(read_write)]
    cap: Option<u8>,
    #[setting(read_write, merge, default = BTreeMap::from([("a".into(), 1)]))]
    keys: BTreeMap<String, u8>,
}

const KEYS: [&str; 6] = ["g.level", "g.smooth", "g.trees", "g.area", "g.cap", "g.keys"];

fn with_file(path: &Path) -> Builder {
    let bundled = "presets.'g.level'.Low.g = { smooth = false, trees = 0, area.x = 0 }";
    Config::builder()
        .module::<Graphics>()
        .embedded("bundled.toml", bundled)
        .optional_file(path)
        .tag("here")
}

fn start(name: &str, text: &str) -> (tempfile::TempDir, Config, EditorClient) {
    let folder = tempfile::tempdir().unwrap();
    if !text.is_empty() {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let config = with_file(&folder.path().join(name)).load().unwrap();
    let editor = EditorClient::start(&config);
    (folder, config, editor)
}

fn rows(editor: &EditorClient) -> [Value; 6] {
    let state = editor.state();
    KEYS.map(|key| state["rows"][key]["value"].clone())
}

#[test]
fn every_row_is_what_the_next_start_loads() {
    let tables = [
        json!("top"),
        json!("top"),
        json!({"when": "here"}),
        json!({"when": "tv"}),
        json!({"preset": ["g.level", "Low"]}),
    ];
    let mut accepted = 0;
    check_seeds(40, |random, story| {
        let (name, text) = *random
            .choice(&[
                ("s.json", ""),
                ("s.toml", "g.trees = 7\n[g.keys]\nb = 2\n"),
                ("s.toml", "[when.here.g]\nlevel = 'Low'\narea.y = 3\n"),
                ("s.ron", "(g: (level: Low, cap: Some(3)))"),
            ])
            .unwrap();
        let (folder, running, editor) = start(name, text);
        story.push(format!("{name}: {text}"));
        for _ in 0..12 {
            let number = json!(random.u8(..11));
            let (key, value) = match random.u8(..8) {
                0 | 1 => ("g.level", json!(random.choice(["Low", "High"]))),
                2 => ("g.smooth", json!(random.bool())),
                3 => ("g.trees", number),
                4 | 5 => (random.choice(["g.area.x", "g.area.y"]).unwrap(), number),
                _ => (
                    random.choice(["g.cap", "g.keys.a", "g.keys.b"]).unwrap(),
                    if random.bool() { number } else { Value::Null },
                ),
            };
            let whole = KEYS.into_iter().position(|it| key.starts_with(it)).unwrap();
            let call = match random.u8(..10) {
                0 | 1 => json!({"look_from": {"table": random.choice(&tables)}}),
                2 => json!({"reset": {"key": key}}),
                3 => json!({"undo": {"key": KEYS[whole]}}),
                _ => json!({"set": {"key": key, "value": value}}),
            };
            story.push(call.to_string());
            let before = rows(&editor);
            match editor.try_call(call.clone()) {
                Err(_) => same("after a refusal", rows(&editor), before)?,
                Ok(_) if call.get("set").is_some() => {
                    let part = key[KEYS[whole].len()..].replace('.', "/");
                    same(
                        "what was set",
                        rows(&editor)[whole].pointer(&part).cloned().unwrap_or_default(),
                        value,
                    )?;
                    accepted += 1;
                }
                Ok(_) => {}
            }
        }
        let shown = [json!([]), json!(["tv"])].map(|tags| {
            editor.call(json!({"look_from": {"tags": tags}}));
            rows(&editor)
        });
        let live =
            |config: &Config| KEYS.map(|key| (key != "g.smooth").then(|| value(config, key)));
        let previewed = live(&running);
        editor.save();
        let next = with_file(&folder.path().join(name)).strict();
        let next = [next.clone(), next.tag("tv")].map(|it| it.load().unwrap());
        same(
            "the next start",
            next.each_ref().map(|config| KEYS.map(|key| value(config, key))),
            shown,
        )?;
        same("the running game", [previewed, live(&running)], [live(&next[0]), live(&next[0])])
    });
    assert!(accepted > 150, "{accepted}");
}

#[test]
fn a_section_that_decides_is_named_before_a_change_is_refused() {
    let (_folder, _, editor) = start("s.toml", "when.here.g.level = 'Low'");
    assert_eq!(editor.state()["rows"]["g.trees"]["decider"]["section"], "here");
    assert_has(
        editor.try_call(json!({"set": {"key": "g.trees", "value": 3}})).unwrap_err(),
        "here",
    );
}

#[test]
fn a_reset_leaves_the_comment_and_no_empty_table() {
    let (folder, _, editor) = start("s.toml", "# Ours.\n\n# Keys.\n[g.keys]\nb = 2\n");
    editor.call(json!({"reset": {"key": "g.keys"}}));
    editor.set("g.cap", json!(3));
    editor.set("g.cap", Value::Null);
    editor.save();
    assert_eq!(fs::read_to_string(folder.path().join("s.toml")).unwrap(), "# Ours.\n\n# Keys.\n");
}

#[test]
fn what_stands_in_the_way_is_said_at_the_start() {
    assert_has(
        start("s.yaml", "g: {trees: 1}").2.state()["warnings"].to_string(),
        "s.yaml cannot be saved",
    );
    let (folder, _, editor) = start("s.toml", "g.trees = 1");
    fs::write(folder.path().join("s.toml"), "g.trees = 99").unwrap();
    assert_has(editor.state()["warnings"].to_string(), "The game will not start");
}

#[test]
fn a_new_file_gets_its_folder_and_names_its_schema() {
    for (name, line) in [
        ("new/s.toml", "#:schema ../settings.schema.json\n"),
        ("s.json", r#""$schema": "./settings.schema.json""#),
    ] {
        let (folder, _, editor) = start(name, "");
        fs::write(folder.path().join("settings.schema.json"), "{}").unwrap();
        editor.set("g.trees", json!(1));
        editor.save();
        assert_has(fs::read_to_string(folder.path().join(name)).unwrap(), line);
    }
}

#[test]
fn a_presets_table_names_the_files_own_value_that_wins_over_it() {
    let (_folder, _, editor) = start("s.toml", "g.trees = 7");
    editor.call(json!({"look_from": {"table": {"preset": ["g.level", "Low"]}}}));
    let rows = &editor.state()["rows"];
    assert_has(rows["g.trees"]["decider"]["name"].to_string(), "s.toml");
    assert_eq!(
        (&rows["g.trees"]["value"], &rows["g.smooth"]["decider"]),
        (&json!(0), &Value::Null)
    );
}
