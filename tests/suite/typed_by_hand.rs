//! Slips that people make in a file, and that are hard to see there.

use std::collections::BTreeMap;
use std::fs;

use config_core::console::Console;
use config_core::{Builder, Config, Problem, Settings};
use serde_json::json;

use crate::fixture::*;

#[derive(Settings)]
#[settings(module = "look", read_write)]
#[allow(dead_code)]
struct Look {
    #[setting(default = Some("red".into()))]
    color: Option<String>,
    title: String,
    zoom: u32,
    #[setting(default = vec![Some("red".into())])]
    stripes: Vec<Option<String>>,
    #[setting(merge, default = [("sky".into(), "blue".into())].into())]
    theme: BTreeMap<String, String>,
    names: BTreeMap<String, Option<String>>,
    size: Option<Size>,
}

fn look(name: &str, text: &str) -> Builder {
    Config::builder().module::<Look>().passthrough("mods").embedded(name, text).strict()
}

#[track_caller]
fn the_one_with(problems: &[Problem], words: &str) -> Problem {
    let found: Vec<_> = problems.iter().filter(|it| it.message().contains(words)).collect();
    assert_eq!(found.len(), 1, "`{words}` in {:#?}", lines(problems));
    found[0].clone()
}

#[test]
fn a_yaml_comment_that_swallows_a_value_is_named_and_costs_only_that_value() {
    let defaults = look("s.yaml", "").load().unwrap();
    for (key, rest, place) in [
        ("color", " #33aaff", "3:10"),
        ("color", "   #33aaff # blue", "3:12"),
        ("title", " #1", "3:10"),
        ("size", " #big", "3:9"),
        ("stripes", " #fff", "3:12"),
        ("stripes", "\n    - red\n    - #fff\n    - blue", "5:7"),
        ("stripes", "\n  - #fff", "4:5"),
        ("theme", "\n    sky: #fff", "4:10"),
        ("names", "\n    a: b\n    c: #fff", "5:8"),
    ] {
        for end in ["", "\n", "\r\nmods: {}\r\n"] {
            let builder = look("s.yaml", &format!("look:\n  zoom: 2\n  {key}:{rest}{end}"));
            let problems = errors(builder.clone());
            let problem = the_one_with(&problems, "this `#` starts a comment");
            assert_eq!((problems.len(), problem.place().unwrap()), (1, format!("s.yaml:{place}")));
            let (config, key) = (builder.lenient().load().unwrap(), format!("look.{key}"));
            assert_eq!(value(&config, &key), value(&defaults, &key), "{key}:{rest}");
            assert_eq!(value(&config, "look.zoom"), 2);
        }
    }
}

#[test]
fn a_yaml_comment_that_swallows_a_bracket_is_named() {
    for (line, place) in [
        ("stripes: [#fff, #000]", "s.yaml:2:13"),
        ("stripes: [red, #000]", "s.yaml:2:18"),
        ("theme: {sky: #fff}", "s.yaml:2:16"),
    ] {
        let problems = errors(look("s.yaml", &format!("look:\n  {line}\n  zoom: 2\n")));
        assert_eq!(the_one_with(&problems, "this `#` starts a comment").place().unwrap(), place);
    }
}

#[test]
fn a_late_module_hears_of_its_own_slips_only() {
    let register = |text| {
        let config = game().passthrough("look").embedded("s.yaml", text).strict().load().unwrap();
        config.register::<Look>().map(drop)
    };
    assert_has(register("look:\n  color: #fff").unwrap_err(), "this `#` starts a comment");
    assert_has(register("look:\n  zoom: \u{a0}2").unwrap_err(), "a no-break space");
    register("audio: #todo\nview:\n  size: #later\nlook: #too").unwrap();
}

#[test]
fn a_swallowed_value_is_not_imported_as_a_choice() {
    #[derive(Settings)]
    #[settings(module = "", read_write, persist)]
    struct Old {
        #[setting(default = Some("red".into()))]
        color: Option<String>,
        zoom: u32,
    }
    let folder = folder_of(&[("old.yaml".into(), b"color: #fff\nzoom: 2".to_vec())].into());
    let builder = Config::builder().module::<Old>().player_file(folder.path().join("p.toml"));
    let config = builder.import_choices(folder.path().join("old.yaml")).load().unwrap();
    the_one_with(&config.warnings(), "this `#` starts a comment");
    let Old { color, zoom } = config.snapshot().unwrap();
    assert_eq!((color.as_deref(), zoom), (Some("red"), 2));
}

#[test]
fn a_real_yaml_comment_is_no_mistake() {
    for (text, color) in [
        ("look:\n  color: # none", json!(null)),
        ("look:\n  color:\n  #title: x", json!(null)),
        ("look:\n  color:\n#end", json!(null)),
        ("look:\n  stripes:\n  -\n  #- a\n  - b", json!("red")),
        ("look:\n  color: '#fff' #white", json!("#fff")),
        ("look: #todo", json!("red")),
        ("look: #main\n  color: #below\n    teal\n  theme: #later", json!("teal")),
    ] {
        assert_eq!(value(&look("s.yaml", text).load().expect(text), "look.color"), color, "{text}");
    }
}

const INVISIBLE: [(&str, &str); 5] = [
    ("\u{a0}", "a no-break space (U+00A0)"),
    ("\u{202f}", "a no-break space (U+202F)"),
    ("\u{3000}", "a full-width space (U+3000)"),
    ("\u{200b}", "a zero-width space (U+200B)"),
    ("\u{2060}", "a zero-width space (U+2060)"),
];

#[test]
fn an_invisible_character_beside_a_key_is_named() {
    // It goes where the `~` is, which is on the second line.
    for (name, text) in [
        ("s.toml", "[look]\n~zoom = 2"),
        ("s.toml", "[look]\nzoom~= 2"),
        ("s.toml", "[look]\nzoom =~2"),
        ("s.toml", "[look]\nzoom = 2~"),
        ("s.toml", "[look]\n'zoom~' = 2"),
        ("s.toml", "\n[look~]\nzoom = 2"),
        ("s.yaml", "look:\n  ~zoom: 2"),
        ("s.yaml", "look:\n~ zoom: 2"),
        ("s.yaml", "look:\n  zoom~: 2"),
        ("s.yaml", "look:\n  zoom:~2"),
        ("s.yaml", "look:\n  zoom: ~2"),
        ("s.yaml", "look:\n  zoom:~2\n  title: a"),
        ("s.yaml", "look: {title: a,\n  theme: {sky~: red}}"),
        ("s.yaml", "look: {title: a,\n  size: {width~: 1, height: 1}}"),
        ("s.yaml", "\nlook:~\n  zoom: 2"),
        ("s.yaml", "mods: {}\nlook:~2\n"),
        ("s.json", "{\"look\": {\n\"zoom~\": 2}}"),
        ("s.ron", "(look: (\n~zoom: 2))"),
        ("s.ron", "(look: (title: \"\",\nzoom~: 2))"),
        ("s.ron", "(look: (\nzoom:~2))"),
        ("s.ron", "(look: (zoom: 2\n~))"),
    ] {
        for (character, words) in INVISIBLE {
            let problems = errors(look(name, &text.replace('~', character)));
            let line = the_one_with(&problems, words).position().unwrap().0;
            assert_eq!(line, 2, "{text}");
        }
    }
}

#[test]
fn json_takes_any_space_between_tokens_and_names_what_is_no_space() {
    let file = |character| look("s.json", &format!("{{\"look\": {{{character}\"zoom\": 2}}}}"));
    assert_eq!(value(&file('\u{a0}').load().unwrap(), "look.zoom"), 2);
    let problem = the_one_with(&errors(file('\u{feff}')), "a zero-width space (U+FEFF)");
    assert_eq!(problem.place().unwrap(), "s.json:1:11");
}

#[test]
fn an_invisible_character_in_text_or_a_comment_is_not_blamed() {
    let config = look("s.yaml", "look:\n  title: Oui\u{a0}!\n  theme: {'a\u{a0}': b}").load();
    assert_eq!(value(&config.unwrap(), "look.title"), "Oui\u{a0}!");
    for (name, text, words) in [
        ("s.toml", "look.title = \"\\\"\u{a0}\" x # \u{a0}", "not valid TOML"),
        ("s.json", "{\u{a0}\"look\" {}}", "expected `:`"),
        ("s.ron", "(look: (title: \"\u{a0}\" zoom: 1)) // \u{a0}", "expected a comma"),
        ("s.yaml", "look:\n  title: a\u{a0}b\n zoom: 1", "not valid YAML"),
    ] {
        the_one_with(&errors(look(name, text)), words);
    }
}

#[test]
fn json5_with_only_comments_and_trailing_commas_is_read_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (path, text) =
        (folder.path().join("s.json5"), "// Mine\n{\"net\": {/* a */ \"port\": 1,},}");
    fs::write(&path, text).unwrap();
    let config = game().file(&path).strict().load().unwrap();
    assert_eq!(value(&config, "net.port"), 1);
    let mut console = Console::new(config);
    console.run(&mut (), "net.port = 2");
    console.run(&mut (), "save");
    assert_eq!(fs::read_to_string(&path).unwrap(), text.replace('1', "2"));
}

#[test]
fn other_json5_is_told_what_is_read() {
    let values =
        ["'a'", "0x10", "+1", ".5", "5.", "Infinity", "-Infinity", r#""\x41""#, "\"a\\\nb\""];
    let members = values.map(|value| format!("\"zoom\": {value}"));
    for member in members.iter().map(String::as_str).chain(["zoom: 1", "'zoom': 1"]) {
        let text = format!("{{\"look\": {{\n{member}}}}}");
        let problems = errors(look("s.JSON5", &text));
        let problem = the_one_with(&problems, "only comments and trailing commas are read");
        assert_eq!(problem.position().unwrap().0, 2);
        assert!(!errors(look("s.json", &text))[0].message().contains("JSON5"));
    }
}
