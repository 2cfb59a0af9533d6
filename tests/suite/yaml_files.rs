//! YAML as people write it.

use std::fs;

use config_core::console::Console;
use config_core::{Builder, ProblemKind};
use serde_json::json;

use crate::fixture::*;

fn yaml(text: &str) -> Builder {
    game().passthrough("shared").embedded("s.yml", text).strict()
}

#[test]
fn the_declared_type_decides_what_a_plain_scalar_is() {
    for text in
        ["no", "1.10", "16:9", "007", "true", "~", "null", "1e3", "2024-01-02", ".inf", "0x1F"]
    {
        let config = yaml(&format!(
            "player:\n  name: {text}\n  scores:\n    {text}: 1\nview:\n  passes:\n  - {text} # one"
        ))
        .load()
        .unwrap();
        assert_eq!(
            ["player.name", "view.passes"].map(|key| value(&config, key)),
            [json!(text), json!([text])]
        );
        assert_eq!(value(&config, "player.scores"), json!({text: 1}));
    }
    let config = yaml("view: {anti_alias: No, cap: ~, buffers: 0x10, passes: , mode: !B {y: 1}}\naudio:\n  # volume: 1\ninput:\n  bindings: {Space: null}").load().unwrap();
    let values = [
        "view.anti_alias",
        "view.cap",
        "view.buffers",
        "view.passes",
        "view.mode",
        "input.bindings",
    ]
    .map(|key| value(&config, key));
    assert_eq!(json!(values), json!([false, null, 16, [], {"B": {"y": 1}}, {}]));
}

#[test]
fn anchors_and_merge_keys_work() {
    let text = "---\nshared:\n  a: &a {near: 2, far: 20}\n  b: &b {far: 30, fov: 40}\n  v: &v 1.10\ncamera:\n  near: 3\n  <<: [*a, *b]\nplayer: {name: *v}\n...\n";
    let config = yaml(text).load().unwrap();
    assert_eq!(config.snapshot::<Camera>().unwrap(), Camera { near: 3, far: 20, fov: 40 });
    assert_eq!(value(&config, "player.name"), "1.10");
}

#[test]
fn a_broken_file_gets_its_place() {
    let cases = [
        ("view:\n\tcap: 1", 2, "not valid YAML"),
        ("view:\n  cap: 1\n  cap: 2", 3, "appears twice"),
        ("# é\nview:\n  cap: 900", 3, "found 900"),
        ("view:\n  anti_alias: 'no'", 2, "true or false"),
        ("player:\n  name: # 1", 2, "found null"),
        ("view: {cap: 1}\n---\nview: {cap: 2}", 3, "one document"),
        ("player:\n  name: !important", 2, "expected text"),
        ("view:1", 1, "with the space"),
        ("view:\n  cap: *nowhere", 2, "not valid YAML"),
        ("shared: &a\n  b: *a", 2, "alias of itself"),
        ("view:\n  <<: 1", 2, "takes a table"),
    ];
    for (text, line, words) in cases {
        let problem = errors(yaml(text)).remove(0);
        assert_eq!(problem.position().map(|it| it.0), Some(line), "{problem}");
        assert_has(problem, words);
    }
}

#[test]
fn nesting_and_aliases_have_limits() {
    let level = |n: usize, copies: usize| {
        format!("  l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(copies))
    };
    let tower = |levels, copies| {
        format!(
            "shared:\n  l0: &l0 x\n{}",
            String::from_iter((1..levels).map(|n| level(n, copies)))
        )
    };
    assert_has(&errors(yaml(&tower(30, 9)))[0], "aliases add more than the limit of 16 MiB");
    yaml(&tower(60, 1)).load().unwrap();
    for text in [tower(70, 1), format!("shared: {}{}", "[".repeat(70), "]".repeat(70))] {
        assert!(matches!(errors(yaml(&text))[0].kind(), ProblemKind::TooDeep { .. }));
    }
    assert!(yaml(&format!("shared: {}", "[".repeat(100_000))).load().is_err());
}

#[test]
fn saving_is_refused_with_a_way_out() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.yaml");
    fs::write(&path, "net: {port: 1}").unwrap();
    let mut console = Console::new(game().file(&path).load().unwrap());
    console.run(&mut (), "net.port = 2");
    assert_has(console.run(&mut (), "save").text, "save to a `.json` or `.toml` file");
    assert_has(game().player_file(&path).load().unwrap_err(), "only read");
    assert_eq!(fs::read_to_string(&path).unwrap(), "net: {port: 1}");
}
