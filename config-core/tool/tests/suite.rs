//! The program beside the games whose schemas it is given.

use std::fs;
use std::path::Path;
use std::process::Command;

use config_core::{Builder, Error, Problem, ProblemKind};
use serde_json::{Value, json};

/// Whether it succeeds, and all that it prints.
fn tool(folder: &Path, line: &str) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_config-core"))
        .current_dir(folder)
        .args(line.split(' '))
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

fn with_schema(game: &Builder) -> tempfile::TempDir {
    let (folder, schema) = (tempfile::tempdir().unwrap(), game.schemas().unwrap().settings());
    fs::write(folder.path().join("settings.schema.json"), format!("{:#}", schema.as_value()))
        .unwrap();
    folder
}

fn agrees_with(game: Builder) {
    let (folder, mut random) = (with_schema(&game), fastrand::Rng::with_seed(1));
    let settings = game.clone().load().unwrap().settings();
    let odd = [
        json!(0),
        json!(1),
        json!(-3.5),
        json!(1e9),
        json!(true),
        json!("x"),
        json!(null),
        json!([]),
        json!({}),
        json!({"x": 1}),
    ];
    let mut verdicts = [0, 0];
    for _ in 0..150 {
        let setting = random.choice(&settings).unwrap();
        let mut key: Vec<String> = setting.key().split('.').map(String::from).collect();
        let mut value = match (random.u8(..4), setting.default_value()) {
            (0, Some(default)) => default,
            (1, _) if !setting.choices().is_empty() => json!(random.choice(setting.choices())),
            (1, Some(Value::Object(parts))) if !parts.is_empty() => {
                json!({parts.keys().next().unwrap(): random.choice(&odd)})
            }
            _ => random.choice(&odd).unwrap().clone(),
        };
        match random.u8(..8) {
            0 => key.last_mut().unwrap().push('x'),
            1 => drop(key.splice(..0, ["when".into(), "tv".into()])),
            _ => {}
        }
        key.iter().rev().for_each(|name| value = json!({name: value}));
        fs::write(folder.path().join("s.json"), value.to_string()).unwrap();
        let in_game = game.clone().file(folder.path().join("s.json")).strict().load();
        let is_by_code = |it: &Problem| {
            matches!(
                it.kind(),
                ProblemKind::RefusedByValidate { .. } | ProblemKind::BreaksRule { .. }
            )
        };
        if matches!(&in_game, Err(Error::Load(all)) if all.iter().all(is_by_code)) {
            continue;
        }
        let (is_valid, said) = tool(folder.path(), "--settings s.json check");
        assert_eq!(is_valid, in_game.is_ok(), "{value}: {said} {:?}", in_game.err());
        verdicts[usize::from(is_valid)] += 1;
    }
    assert!(verdicts.iter().all(|count| *count > 10), "{verdicts:?}");
}

#[test]
fn it_agrees_with_the_demo() {
    agrees_with(runtime_demo::bundled_settings());
}

#[test]
fn it_agrees_with_the_test_engine() {
    agrees_with(config_core::Config::builder().modules(test_game::modules()));
}

#[test]
fn it_explains_a_file_and_checks_its_own_templates() {
    let folder = with_schema(&runtime_demo::bundled_settings().env("DEMO"));
    let run = |line: &str| tool(folder.path(), line);
    fs::write(
        folder.path().join("s.toml"),
        "view.quality = 'low'\npresets.'view.quality'.low.physics.gravity = -2",
    )
    .unwrap();
    assert_eq!(run("--settings s.toml get physics.gravity"), (true, "-2.0\n".into()));
    assert!(run("--settings s.toml explain physics.gravity").1.contains("low"));
    assert!(
        run("reference").1.contains("`DEMO_PHYSICS_GRAVITY`") && !run("set physics.gravity 1").0
    );
    for format in ["json", "toml", "yaml", "ron"] {
        fs::write(
            folder.path().join(format!("t.{format}")),
            run(&format!("template --format {format}")).1,
        )
        .unwrap();
        let (is_valid, said) = run(&format!("--settings t.{format} check"));
        assert!(is_valid && said.contains("`validate`"), "{said}");
    }
}

#[test]
fn a_modules_version_is_known() {
    let folder = tempfile::tempdir().unwrap();
    let pad = json!({"properties": {"$version": {"default": 2}, "speed": {"type": "number"}}});
    fs::write(
        folder.path().join("settings.schema.json"),
        json!({"properties": {"pad": pad}}).to_string(),
    )
    .unwrap();
    for (version, is_valid) in [(1, false), (2, true), (3, true)] {
        fs::write(
            folder.path().join("s.toml"),
            format!("pad = {{ '$version' = {version}, speed = 1 }}"),
        )
        .unwrap();
        let (verdict, said) = tool(folder.path(), "--settings s.toml check");
        assert!(
            verdict == is_valid && said.contains("knows only 2") == (version == 3),
            "{version}: {said}"
        );
    }
}

#[test]
fn a_schema_that_it_cannot_use_is_named_with_the_place() {
    let folder = tempfile::tempdir().unwrap();
    assert!(tool(folder.path(), "list").1.contains("cannot read settings.schema.json"));
    fs::write(folder.path().join("s.json"), "{\"properties\": {\n\"a\": {\"allOf\": []}}}")
        .unwrap();
    let (is_ok, said) = tool(folder.path(), "--schema s.json list");
    assert!(!is_ok && said.contains("s.json:2:") && said.contains("`allOf`"), "{said}");
}
