//! RON as people write it. `laws` compares every type with the ron crate.

use std::collections::BTreeMap;
use std::fs;
use std::ops::{Range, RangeInclusive};

use config_core::console::Console;
use config_core::schema::Format;
use config_core::{Builder, Config, ProblemKind, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::fixture::*;

#[derive(Settings, Deserialize, Debug, PartialEq)]
#[settings(module = "", read_write, persist)]
struct Rink {
    delay: u32,
    size: (f32, f32),
    mark: char,
    #[setting(default = Drift::Up)]
    drift: Drift,
    spare: Option<Drift>,
    style: Option<Style>,
    #[setting(merge)]
    seats: BTreeMap<(u8, u8), Drift>,
    path: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Drift {
    None,
    Up,
    By(Steps),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Steps(i32);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Style {
    bold: Option<bool>,
    tags: Vec<String>,
}

const RINK: &str = r##"#![enable(implicit_some)]
/// The rink.
Rink(
    delay: 0x1_0, // ms
    size:  (2, 8.),
    /* not /* this */ yet */
    mark: '\'',
    drift: None,
    spare: Some(None),
    style: Style(
        // bold: true,
        tags: [r#"a "b""#, "\u{e9}"],
    ),
    seats: {(1, 2): By(Steps(-3))},
    path: r"C:\new"
)
"##;

#[derive(Settings)]
#[settings(module = "quality")]
#[allow(dead_code)]
struct Quality {
    #[setting(read_write, preset, default = Action::Left)]
    level: Action,
}

fn rink() -> Builder {
    Config::builder().module::<Rink>().strict()
}

#[test]
fn a_file_loads_as_with_the_ron_crate() {
    for text in [RINK.to_owned(), RINK.replace('\n', "\r\n")] {
        let config = rink().embedded("s.ron", &text).load().unwrap();
        assert_eq!(config.snapshot::<Rink>().unwrap(), ron::from_str(&text).unwrap());
    }
}

#[test]
fn a_save_changes_only_that_values_text() {
    let cases = [
        ("delay = 5", "0x1_0", "5"),
        ("size.1 = 0.5", "8.)", "0.5)"),
        ("mark = é", r"'\''", "'é'"),
        ("drift = {\"By\": 4}", "drift: None", "drift: By((4))"),
        ("spare = null", "Some(None)", "None"),
        ("drift = Up", "drift: None", "drift: Up"),
        ("style.bold = on", "\"\\u{e9}\"],\n", "\"\\u{e9}\"],\n        bold: true,\n"),
        ("seats.[3,4] = Up", "(-3))}", "(-3)), (3,4): Up}"),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.ron");
    for (line, old, new) in cases {
        fs::write(&path, RINK).unwrap();
        let config = rink().file(&path).load().unwrap();
        let mut console = Console::new(config.clone());
        let replies = [line, "save"].map(|line| console.run(&mut (), line).text);
        let saved = fs::read_to_string(&path).unwrap();
        assert_eq!(saved, RINK.replace(old, new), "{replies:?}");
        assert_eq!(config.snapshot::<Rink>().unwrap(), ron::from_str(&saved).unwrap());
    }
}

#[test]
fn a_broken_file_gets_its_place() {
    let cases = [
        ("(\n  delay: 1\n  mark: 'a')", "s.ron:2:11", "expected a comma"),
        ("(\n  size: (1, 2", "s.ron:2:9", "never closed"),
        ("(\n  path: \"C:\\Users\")", "s.ron:2:9", "backslash"),
        ("(\n  delay: 1, delay: 2)", "s.ron:2:13", "appears twice"),
        ("(\n  \"delay\": 1)", "s.ron:2:3", "without quotes"),
        ("(\n  delay = 1)", "s.ron:2:8", "expected a comma"),
        ("#![enable(implicit_sum)]\n()", "s.ron:1:11", "an extension"),
        ("# hello\n()", "s.ron:1:3", "a comment starts with"),
        ("[1]", "s.ron:1:1", "start it with `(`"),
        ("Rink(\n  style: Some(Style(\n    tags: 7)))", "s.ron:3:11", "expected a list"),
        ("(\n  drift: Upp)", "s.ron:2:10", "did you mean `Up`"),
    ];
    for (text, place, words) in cases {
        let problem = errors(rink().embedded("s.ron", text)).remove(0);
        assert_eq!(problem.place().unwrap(), place, "{problem}");
        assert_has(problem, words);
    }
    for opening in ["[", "Some(", "A(", "{1:"] {
        let problems =
            errors(rink().embedded("s.ron", format!("(size: {}", opening.repeat(100_000))));
        assert!(matches!(problems[0].kind(), ProblemKind::TooDeep { .. }), "{opening}");
    }
}

#[test]
fn no_damage_to_a_file_makes_a_load_or_a_save_panic() {
    let (mut random, folder) = (fastrand::Rng::with_seed(1), tempfile::tempdir().unwrap());
    let (path, mut saves) = (folder.path().join("s.ron"), 0);
    for _ in 0..1500 {
        let mut letters: Vec<char> = RINK.chars().collect();
        let at = random.usize(..letters.len());
        let piece = random
            .choice(["", "(", ")", "/*é*/", "\"", "'", "r#", "b", "\\", ",", "é", ":", "{", "\r"])
            .unwrap();
        letters.splice(at..letters.len().min(at + random.usize(..3)), piece.chars());
        fs::write(&path, String::from_iter(letters)).unwrap();
        let Ok(config) = rink().file(&path).load() else { continue };
        let mut console = Console::new(config);
        let replies = ["style = {\"tags\": [\"z\"], \"bold\": true}", "delay = 3", "save"]
            .map(|line| console.run(&mut (), line));
        assert!(!replies[2].text.contains("panicked"), "{}", replies[2].text);
        saves += usize::from(!replies[2].is_error);
    }
    assert!(saves > 100, "{saves}");
}

#[test]
fn it_serves_as_the_players_file_with_versions_sections_and_tags() {
    #[derive(Settings)]
    #[settings(module = "pad", version = 2, migrate = upgrade)]
    struct Pad {
        #[setting(read_write, persist)]
        speed: Option<f32>,
    }
    fn upgrade(_: u32, values: &mut config_core::Migration) -> Result<(), config_core::Error> {
        values.map("speed", |percent: f32| percent / 100.0)
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.ron");
    fs::write(&path, "(\n    pad: Pad(\n        speed: Some(150), // mine\n    ),\n)\n").unwrap();
    let shipped = "(when: (debug: (view: View(mode: B(y: 2)))))";
    let launch = || {
        game()
            .module::<Pad>()
            .embedded("s.ron", shipped)
            .tag("debug")
            .player_file(&path)
            .load()
            .unwrap()
    };
    let config = launch();
    assert_eq!(
        (config.api::<Pad>().unwrap().speed.get(), value(&config, "view.mode")),
        (Some(1.5), json!({"B": {"y": 2}}))
    );
    config.set("pad.speed", 2.0).and_then(|()| config.set("input.bindings.Space", ())).unwrap();
    drop(config);
    let text = fs::read_to_string(&path).unwrap();
    assert_has(&text, "pad: Pad(\n        speed: Some(150), // mine\n    ),\n    __v2: (");
    assert_has(&text, "__version: 2,\n            speed: Some(2.0),");
    assert_has(&text, "bindings: {\n            \"Space\": None,");
    assert_eq!(
        (value(&launch(), "pad.speed"), value(&launch(), "input.bindings"), launch().warnings()),
        (json!(2.0), json!({}), vec![])
    );
}

#[test]
fn a_template_loads_and_the_ron_crate_reads_it_too() {
    let text = rink().schemas().unwrap().template(Format::Ron);
    assert_eq!(
        rink().embedded("s.ron", &text).load().unwrap().snapshot::<Rink>().unwrap(),
        ron::from_str(&text).unwrap()
    );
    for (name, format) in [("s.ron", Format::Ron), ("s.yaml", Format::Yaml)] {
        for builder in [game(), game().module::<Quality>()] {
            let text = builder.schemas().unwrap().template(format);
            assert_eq!(builder.embedded(name, &text).strict().load().expect(&text).warnings(), []);
        }
    }
}

#[test]
fn a_variant_called_none_is_not_an_empty_option() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.ron");
    fs::write(&path, "#![enable(implicit_some)] ()").unwrap();
    let launch = || rink().player_file(&path).load().unwrap();
    launch().set("spare", Drift::None).unwrap();
    assert_eq!(
        (launch().snapshot::<Rink>().unwrap().spare, launch().warnings()),
        (Some(Drift::None), vec![])
    );
}

#[derive(Settings, Deserialize, Debug, PartialEq)]
#[settings(module = "", read_write, persist)]
struct Spawns {
    count: Range<i32>,
    #[setting(default = 0.0..=1.0)]
    speed: RangeInclusive<f32>,
    pause: Option<Range<u8>>,
    waves: Vec<Wave>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Wave {
    Of(RangeInclusive<u32>),
}

const SPAWNS: &str = "(
    count: -2..0x1_0, // each
    speed: 0.5..=1e1,
    pause: Some(b'a'..200),
    waves: [Of(1..=3), Of((start: 4, end: 6))],
)";

fn spawns() -> Builder {
    Config::builder().module::<Spawns>().strict()
}

#[test]
fn ranges_load_and_are_saved_as_the_ron_crate_reads_them() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.ron");
    for (line, old, new) in [
        ("count.start = -7", "-2..", "-7.."),
        ("speed = {\"start\": 2, \"end\": 2.5}", "0.5..=1e1", "2.0..=2.5"),
        ("pause.end = 99", "200", "99"),
        ("pause = null", "Some(b'a'..200)", "None"),
        ("waves.0.Of.end = 2", "1..=3", "1..=2"),
        ("waves.1.Of.end = 7", "end: 6", "end: 7"),
    ] {
        fs::write(&path, SPAWNS).unwrap();
        let config = spawns().file(&path).load().unwrap();
        assert_eq!(config.snapshot::<Spawns>().unwrap(), ron::from_str(SPAWNS).unwrap());
        let mut console = Console::new(config.clone());
        let replies = [line, "save"].map(|line| console.run(&mut (), line).text);
        let saved = fs::read_to_string(&path).unwrap();
        assert_eq!(saved, SPAWNS.replace(old, new), "{replies:?}");
        assert_eq!(config.snapshot::<Spawns>().unwrap(), ron::from_str(&saved).unwrap());
    }
}

#[test]
fn a_players_range_comes_back_also_when_one_end_is_reset() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.ron");
    fs::write(&path, "(count: 2..5)").unwrap();
    let launch = || spawns().player_file(&path).load().unwrap();
    launch().set("count", 3..9).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "(count: 3..9)");
    launch().reset("count.start").unwrap();
    assert_eq!((launch().snapshot::<Spawns>().unwrap().count, launch().warnings()), (0..9, vec![]));
}

#[test]
fn a_range_that_the_ron_crate_refuses_is_refused() {
    for (old, new, words) in [
        ("-2..", "-2..=", "a `Range`, which is written `start..end`"),
        ("-2..0x1_0", "2..", "a `Range`, which is written `start..end`"),
        ("-2..0x1_0", "..5", "a `Range`, which is written `start..end`"),
        ("..200", "..=200", "a `Range`, which is written `start..end`"),
        ("0.5..=", "0.5..", "a `RangeInclusive`, which is written `start..=end`"),
        ("1..=3", "1..3", "a `RangeInclusive`, which is written `start..=end`"),
        ("-2..0x1_0", "..", "a range ends with a number"),
        ("1..=3", "1..=", "a range ends with a number"),
        ("1..=3", "1..=many", "a range ends with a number"),
        ("1..=3", "1..=2..=3", "expected a comma"),
        ("..200", "..300", "found 300"),
    ] {
        let text = SPAWNS.replace(old, new);
        assert!(ron::from_str::<Spawns>(&text).is_err(), "{text}");
        assert_has(lines(&errors(spawns().embedded("s.ron", text))).join("\n"), words);
    }
    let config = spawns().embedded("s.ron", "(count: 1..=2, pause: 3..4)").lenient().load();
    let Spawns { count, pause, .. } = config.unwrap().snapshot().unwrap();
    assert_eq!((count, pause), (0..0, Some(3..4)));
}

#[test]
fn no_damage_to_a_range_makes_a_load_panic_or_differ_from_the_ron_crate() {
    let mut compared = 0;
    for at in 0..SPAWNS.len() {
        for piece in ["", ".", "..", "..=", "=", "-", "é", "inf", " ", "\u{a0}"] {
            let text = format!("{}{piece}{}", &SPAWNS[..at], &SPAWNS[at + 1..]);
            let ours = spawns().embedded("s.ron", &text).load();
            if let (Ok(ours), Ok(theirs)) = (ours, ron::from_str::<Spawns>(&text)) {
                assert_eq!(ours.snapshot::<Spawns>().unwrap(), theirs, "{text}");
                compared += 1;
            }
        }
    }
    assert!(compared > 50, "{compared}");
}

#[test]
fn a_wrong_range_in_the_players_file_is_warned_of_and_loses_no_choice() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("p.ron");
    fs::write(&path, "(count: 1..=2, speed: 2..=3, pause: 1..2)").unwrap();
    let launch = || spawns().player_file(&path).load().unwrap();
    assert_has(lines(&launch().warnings()).join("\n"), "which is written `start..end`");
    launch().set("pause", 3..4).unwrap();
    let Spawns { count, speed, pause, .. } = launch().snapshot().unwrap();
    assert_eq!((count, speed, pause), (0..0, 2.0..=3.0, Some(3..4)));
    assert_has(fs::read_to_string(&path).unwrap(), "count: 1..=2");
    launch().set("count", 5..6).unwrap();
    assert_eq!(launch().snapshot::<Spawns>().unwrap().count, 5..6);
}
