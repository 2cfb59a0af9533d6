//! Our parsers against serde_json and the toml crate, and our editing against our parsers.

use std::collections::BTreeMap;
use std::fs;

use config_core::console::Console;
use config_core::figment::Figment;
use config_core::{Builder, Config, Settings};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::laws::{check_seeds, same};

#[derive(Settings)]
#[settings(module = "", read_write)]
struct Open {
    #[setting(merge)]
    a: BTreeMap<String, Value>,
}

fn open() -> Builder {
    Config::builder().module::<Open>()
}

/// All of a file, or `None` if it does not parse.
fn parsed(name: &str, text: &str) -> Option<Value> {
    let config = Config::builder().embedded(name, text).load().ok()?;
    Some(Figment::from(config.build_settings()).extract().unwrap())
}

const JSON: &str = r#"{"a": {"b": [1, -20, 0.5, 1e3, true, null], "é\u00e9\n\"": {"c": []}},
 "d": "\ud83c\udfae", "e": [{"f": {}}]}"#;

const TOML: &str = r#"top = 0x1f
[a] # note
b = [1, -2_0, 0.5, 1e3, true, 'x',]
"c d".e = { f = "\u00e9\n", g.h = [] }
i = """
two\
  lines"""
[[a.j]]
k = 1
[[a.j]]
[a.j.l]
k = '''x'''
[m.n]
[m]
o.p = +1
"#;

/// A few characters or lines dropped, repeated or swapped.
fn mutated(random: &mut Rng, text: &str) -> String {
    let mut pieces: Vec<&str> =
        text.split_inclusive(if random.bool() { "\n" } else { "" }).collect();
    for _ in 0..random.u8(..3) {
        let (from, to) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
        match random.u8(..3) {
            0 => pieces[from] = "",
            1 => pieces.insert(to, pieces[from]),
            _ => pieces.swap(from, to),
        }
    }
    pieces.concat()
}

#[test]
fn json_reads_as_serde_json_reads_it() {
    check_seeds(3000, |random, story| {
        let text = mutated(random, JSON);
        story.push(text.clone());
        // Trailing commas are ours to allow, and repeated keys ours to refuse.
        match (parsed("s.json", &text), serde_json::from_str::<Value>(&text)) {
            (Some(ours), Ok(theirs)) => same("the tree", by_worth(ours), by_worth(theirs)),
            (Some(_), Err(error)) => {
                let is_ours =
                    error.to_string().contains("trailing comma") || text.trim().is_empty();
                same(&error.to_string(), is_ours, true)
            }
            (None, Ok(_)) => {
                let error = open().embedded("s.json", &text).load().unwrap_err().to_string();
                same(&error, error.contains("appears twice"), true)
            }
            (None, Err(_)) => Ok(()),
        }
    });
}

#[test]
fn toml_reads_as_the_toml_crate_reads_it() {
    check_seeds(3000, |random, story| {
        let text = mutated(random, TOML);
        story.push(text.clone());
        let theirs = text.parse::<toml::Table>().ok().map(|table| by_worth(json!(table)));
        same("the tree", parsed("s.toml", &text).map(by_worth), theirs)
    });
}

#[test]
fn a_nearly_plain_line_of_toml_reads_as_the_toml_crate_reads_it() {
    let keys = ["k", " \tk-_1 ", "7", "", "é", "k k", "k.l", "\u{feff}k", "first"];
    let numbers =
        "0 -0 -0.0 7 -7 07 -07 1.5 1. .5 -.5 - 00.5 1.5.2 1e3 1_0 0x1 -9223372036854775808";
    let others = ["true", "false", "truer", "", r#""""#, r#""""x""""#, r#""é #""#, r#""\n""#];
    let texts = ["\"a\tb\"", "\"a\u{7f}\"", "\"a\nb\"", "\"open", "\"a\" \"b\""];
    for key in keys {
        for value in numbers.split(' ').chain(others).chain(texts) {
            for end in ["", "\n", " \r\n", "\r", " # note\n", " x\n"] {
                let text = format!("first = 1\n{key}= {value}{end}");
                let theirs = text.parse::<toml::Table>().ok().map(|table| by_worth(json!(table)));
                assert_eq!(parsed("s.toml", &text).map(by_worth), theirs, "{text:?}");
            }
        }
    }
}

/// So that `1e3` equals `1000.0` with serde_json's `arbitrary_precision` too.
fn by_worth(value: Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.into_iter().map(by_worth).collect(),
        Value::Object(parts) => parts.into_iter().map(|(name, v)| (name, by_worth(v))).collect(),
        other => other,
    }
}

fn random_value(random: &mut Rng, depth: u8) -> Value {
    let parts = 0..random.u8(..3);
    match random.u8(..if depth == 0 { 4 } else { 6 }) {
        0 => json!(random.bool()),
        1 => json!(random.i8(..)),
        2 => json!(0.25),
        3 => json!(random.choice(["", "x", "é \"\n"])),
        4 => parts.map(|_| random_value(random, depth - 1)).collect(),
        _ => parts.map(|_| (random_name(random), random_value(random, depth - 1))).collect(),
    }
}

fn random_name(random: &mut Rng) -> &'static str {
    random.choice(["b", "c d", "e", "i", "j", "k", "x.y"]).unwrap()
}

#[test]
fn any_change_to_any_layout_is_saved_and_leaves_the_rest() {
    let folder = tempfile::tempdir().unwrap();
    check_seeds(200, |random, story| {
        let (name, text) = random.choice([("s.json", JSON), ("s.toml", TOML)]).unwrap();
        let path = folder.path().join(name);
        fs::write(&path, text)?;
        let config = open().file(&path).load()?;
        let mut console = Console::new(config.clone());
        let mut expected = parsed(name, text).unwrap();
        for _ in 0..4 {
            let key = random_name(random);
            let value = if random.u8(..4) == 0 { Value::Null } else { random_value(random, 3) };
            for line in [format!("a.\"{key}\" = {value}"), "save".into()] {
                let reply = console.run(&mut (), &line);
                story.push(format!("{line} gave {}", reply.text));
            }
            match value {
                Value::Null => drop(expected["a"].as_object_mut().unwrap().remove(key)),
                value => expected["a"][key] = value,
            }
            let saved = fs::read_to_string(&path)?;
            story.push(saved.clone());
            same("the file", parsed(name, &saved).map(by_worth), Some(by_worth(expected.clone())))?;
            same("the comment", saved.contains("# note"), text.contains("# note"))?;
        }
        Ok(())
    });
}

/// A table finds its keys in another way once it has many.
#[test]
fn a_large_table_keeps_track_of_its_keys() {
    let entries: Vec<_> = (0..100).map(|number| format!(r#""k{number}": {number}"#)).collect();
    let file = |extra| format!(r#"{{"a": {{{}{extra}}}}}"#, entries.join(", "));
    let error = open().embedded("s.json", file(r#", "k70": 0"#)).load().unwrap_err();
    assert!(error.to_string().contains("`k70` appears twice"), "{error}");

    let config = open().embedded("s.json", file("")).load().unwrap();
    let (mut random, mut expected) = (Rng::with_seed(1), config.get::<Value>("a").unwrap());
    for turn in 0..300 {
        let name = format!("k{}", random.u8(..110));
        let value = if random.u8(..8) == 0 { json!(turn) } else { Value::Null };
        config.set(&format!("a.{name}"), &value).unwrap();
        expected[&name] = value;
        expected.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        assert_eq!(config.get::<Value>("a").unwrap(), expected);
    }
}
