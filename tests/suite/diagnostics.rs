//! What a load says about bad input.

use config_core::{Builder, Severity};
use serde_json::json;

use crate::fixture::*;

#[test]
fn a_problem_shows_place_key_excerpt_and_way_out() {
    let config = json_file("{\n  \"audio\": {\"master_volme\": 0.2}\n}").load().unwrap();
    let expected = "\
warning: `audio.master_volme`: unknown key
 --> s.json:2:13
  |
2 | \"master_volme\"
  | ^^^^^^^^^^^^^^
  |
  = help: did you mean `master_volume`?";
    assert_eq!(config.warnings()[0].to_string(), expected);
}

#[test]
fn an_excerpt_is_underlined_by_columns_and_cannot_steer_a_terminal() {
    let drawn = errors(json_file("{\"view\": {\"buffers\":\t\"大\u{202e}\"}}"))[0].to_string();
    assert_has(&drawn, "1 | \"buffers\":    \"大\u{fffd}\"\n  |               ^^^^^");
    assert!(!drawn.contains('\u{202e}'), "{drawn}");
}

#[test]
fn all_problems_are_reported_each_with_its_line() {
    let json = "{\"physics\": {\"gravity\": 900},\n\"audio\": {\"master_volume\": \"loud\"},\n\
                \"view\": {\"size\": {\"width\": 0, \"heigth\": 1}, \"passes\": [1], \"mode\": \"of\"},\n\
                \"when\": {\"android\": {\"player\": {\"name\": \" \"}}}}";
    let builder = json_file(json).embedded("t.toml", "\n[net]\nport = -1");
    assert_eq!(
        lines(&errors(builder.env_from("DEMO", [("DEMO_VIEW_CAP", "0"), ("DEMO_NET_PROT", "1")]))),
        [
            "s.json:1:25: `physics.gravity`: expected a number from -100 to 100, found 900",
            "s.json:2:28: `audio.master_volume`: expected a number from 0.0 to 1.0, found \"loud\"",
            "s.json:3:28: `view.size.width`: expected a whole number from 1 to 4294967295, found 0",
            "s.json:3:31: `view.size.heigth`: unknown key (did you mean `height`?)",
            "s.json:3:56: `view.passes.0`: expected text, found 1 (put it in quotes)",
            "s.json:3:68: `view.mode`: expected one of \"Off\", {\"A\": …}, {\"B\": …}, found \"of\" (did you mean `Off`?)",
            "s.json:4:41: `player.name`: a name cannot be blank",
            "t.toml:3:8: `net.port`: expected a whole number from 0 to 65535, found -1",
            "DEMO_NET_PROT: the variable DEMO_NET_PROT names no setting (did you mean `DEMO_NET_PORT`?)",
            "DEMO_VIEW_CAP: `view.cap`: expected a whole number from 1 to 240, or null, found 0",
        ]
    );
}

#[test]
fn each_mode_weighs_each_kind_of_problem() {
    use Severity::{Error as E, Warning as W};
    let table = [
        (r#"{"net": {"port": "x"}}"#, Some([W, E, E]), "expected a whole number"),
        (r#"{"net": 1}"#, Some([W, E, E]), "this is a section"),
        (r#"{"net": {"#, Some([W, E, E]), "not valid JSON"),
        (r#"{"view": {"profiling": true}}"#, Some([W, E, E]), "Cargo feature `absent`"),
        (r#"{"veiw": {"a": 1, "b": 2}}"#, Some([W, W, E]), "did you mean `view`"),
        (r#"{"net.port": 1}"#, Some([W, W, E]), "without dots"),
        (r#"{"gravity": 1}"#, Some([W, W, E]), "did you mean `physics.gravity`"),
        (r#"{"audio": {"volume": 1}}"#, Some([W, W, W]), "renamed"),
        (r#"{"net": {"relay": "x"}}"#, Some([W, W, W]), "`absent` is compiled out"),
        (r#"{"view": {"wireframe": true}}"#, None, ""),
    ];
    let modes: [fn(Builder) -> Builder; 3] = [Builder::lenient, |b| b, Builder::strict];
    for (file, severities, words) in table {
        for (index, mode) in modes.iter().enumerate() {
            let builder = mode(json_file(file));
            let problems =
                builder.clone().load().map_or_else(|_| errors(builder), |c| c.warnings());
            let found: Vec<_> = problems.iter().map(|problem| problem.severity()).collect();
            assert_eq!(found, Vec::from_iter(severities.map(|all| all[index])), "{file}");
            problems.iter().for_each(|problem| assert_has(problem, words));
        }
    }
}

#[test]
fn when_lenient_the_layer_below_serves() {
    let upper = r#"{"net": {"port": -1}, "view": {"size": {"width": "x", "height": 2}}}"#;
    let config =
        json_file(r#"{"net": {"port": 1}}"#).embedded("u.json", upper).lenient().load().unwrap();
    assert_eq!(value(&config, "net.port"), json!(1));
    assert_eq!(value(&config, "view.size"), json!({"width": 960, "height": 2}));
}

#[test]
fn a_repeated_key_names_both_lines() {
    let json = json_file("{\"net\": {\n\"port\": 1,\n\"port\": 2}}");
    assert_has(&errors(json)[0], "`port` appears twice, on line 2 and on line 3");
    let toml = |text| errors(game().embedded("s.toml", text)).remove(0);
    assert_has(toml("[net]\nport = 1\nx.port = 1\nport = 2"), "on line 2 and on line 4");
    assert_has(toml("[net]\n[view]\n[net]"), "on line 1 and on line 3");
}

#[test]
fn numbers_that_are_not_finite_are_refused_from_every_source() {
    for text in ["NaN", "inf", "-inf", "1e300", "1e999"] {
        let float: f64 = text.parse().unwrap();
        for builder in [
            game().overrides([format!("physics.drag={text}")]),
            game().env_from("DEMO", [("DEMO_PHYSICS_DRAG", text)]),
            game().embedded("s.toml", format!("physics.drag = {}", text.to_lowercase())),
            json_file(&format!(r#"{{"physics": {{"drag": {text}}}}}"#)),
            game().provider(("physics.drag", float)),
        ] {
            assert_eq!(errors(builder).len(), 1, "{text}");
        }
        let config = game().load().unwrap();
        assert!(config.set("physics.drag", float).is_err());
        assert!(config.api::<Physics>().unwrap().drag.set(float as f32).is_err());
    }
}

#[test]
fn a_decimal_comma_is_refused_with_a_hint() {
    assert_has(&errors(game().overrides(["audio.master_volume=0,5"]))[0], "decimal point");
}

#[test]
fn json_is_no_looser_than_comments_and_trailing_commas() {
    for text in [
        "{net: {}}",
        "{'net': {}}",
        r#"{"net": {} "view": {}}"#,
        r#"{"net": {"port": 0x1}}"#,
        "{} {}",
    ] {
        assert_has(&errors(json_file(text))[0], "not valid JSON");
    }
}

#[test]
fn an_excerpt_of_a_minified_file_is_short() {
    let long = "é".repeat(50_000);
    for tail in [r#""audio": {"master_volume": 5}}"#, r#""audio" 5}"#] {
        let file =
            format!(r#"{{"player": {{"name": "{long}"}}, "physics": {{"drag": "{long}"}}, {tail}"#);
        errors(json_file(&file))
            .iter()
            .for_each(|p| assert!(p.to_string().chars().count() < 400, "{p}"));
    }
}

#[test]
fn files_past_the_limits_are_refused() {
    let nested = |depth: usize| format!("{}1{}", "[".repeat(depth - 1), "]".repeat(depth - 1));
    let files = |depth| {
        let builder = game().passthrough("x");
        let toml = builder.clone().embedded("s.toml", format!("x = {}", nested(depth)));
        [builder.embedded("s.json", format!(r#"{{"x": {}}}"#, nested(depth))), toml]
    };
    files(64).into_iter().for_each(|builder| assert!(builder.load().is_ok()));
    for builder in [65, 100_000].into_iter().flat_map(files) {
        assert_has(&errors(builder)[0], "limit of 64");
    }
    let huge = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    huge.as_file().set_len(1 << 30).unwrap();
    assert_has(&errors(game().file(huge.path()))[0], "limit of 16 MiB");
}

#[test]
fn a_flood_of_warnings_is_cut_short_and_hides_no_error() {
    let keys: String = (0..3000).map(|n| format!("k{n} = 1\n")).collect();
    let problems = errors(game().embedded("s.toml", keys + "net.port = -1"));
    assert_eq!(problems.len(), 1002);
    assert_has(problems.last().unwrap(), "2000 more");
}

#[test]
fn a_secret_is_in_no_message() {
    let builders = [
        json_file(r#"{"net":{"token":"hunter2","port":"x"}}"#),
        json_file(r#"{"net":{"token":"hunter2" "port":1}}"#),
        json_file(r#"{"net":{"token":["hunter2"]}}"#),
        json_file(r#"{"net":{"token":"hunter2","token":"hunter2"}}"#),
        json_file(r#"{"net":{"tokn":"hunter2"}}"#),
        json_file(r#"{"net":[{"token":"hunter2"}]}"#),
        game().embedded("s.toml", "net.token = hunter2"),
        game().overrides(["net.token hunter2", "net.tokn=hunter2"]),
    ];
    for builder in builders {
        let error = builder.strict().load().unwrap_err();
        assert!(!format!("{error} {error:#} {error:?}").contains("hunter"), "{error}");
    }
    let config = game().overrides(["net.token=hunter2"]).load().unwrap();
    let mut changes = config.changes();
    config.set("net.token", "hunter3").unwrap();
    let explained = config.explain("net.token").unwrap();
    let (api, build) = (config.api::<Net>().unwrap(), config.build_settings());
    let shown =
        format!("{config:?} {build:?} {api:?} {explained} {explained:?} {:?}", changes.next());
    assert!(!shown.contains("hunter"), "{shown}");
    assert_eq!(api.token.get(), "hunter3");
}

#[test]
fn mangled_files_never_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    let json = r#"{"view": {"size": {"width": 8}, "mode": {"B": {"y": 2}}}, /* é */ "when": {"a": {"zoë": [1]}}}"#;
    let toml = "[view]\r\nsize = {width = 8}\npasses = ['é']\n[when.a.view]\ncap = 1\ncap2 = 1";
    let mut refused = 0;
    for (name, text) in [("s.json", json), ("s.toml", toml)].repeat(400) {
        let mut text: Vec<char> = text.chars().collect();
        for _ in 0..random.usize(1..4) {
            let (to, from) = (random.usize(..text.len()), random.usize(..text.len()));
            if random.bool() { text[to] = text[from] } else { _ = text.remove(to) }
        }
        let result = game().embedded(name, String::from_iter(text)).strict().load();
        refused += usize::from(result.is_err_and(|error| error.to_string().contains(name)));
    }
    assert!(refused > 700, "{refused}");
}
