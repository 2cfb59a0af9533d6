//! Saves that add to a list, take something away, or meet unusual text.

use std::fs;

use config_core::console::Console;
use config_core::{Config, Settings};

use crate::fixture::*;
use crate::saving::{check, save};

#[test]
fn a_list_keeps_its_layout_and_comments() {
    let line = r#"view.passes = ["sky", "fog", "ui"]"#;
    check(
        "s.toml",
        "[view]\npasses = [\n  'sky', # first\n  'ui', # last\n]\n",
        line,
        "[view]\npasses = [\n  'sky', # first\n  \"fog\",\n  'ui', # last\n]\n",
    );
    check(
        "s.json",
        "{\"view\": {\"passes\": [\n  \"sky\", // first\n  \"fog\" // last\n]}}",
        line,
        "{\"view\": {\"passes\": [\n  \"sky\", // first\n  \"fog\", // last\n  \"ui\"\n]}}",
    );
}

#[test]
fn an_entry_that_only_this_file_gives_loses_its_line() {
    let before = "[input.bindings]\nKeyA = 'left' # old\nKeyW = 'jump' # up\n";
    check("s.toml", before, "input.bindings.KeyA = null", "[input.bindings]\nKeyW = 'jump' # up\n");
}

#[test]
fn toml_spells_null_as_a_table() {
    let null = r#"{ "$null" = true }"#;
    check("s.toml", "view.cap = 5 # a\n", "view.cap = null", &format!("view.cap = {null} # a\n"));
    let (before, line) = ("[input.bindings]\n", "input.bindings.Space = null");
    check("s.toml", before, line, &format!("{before}Space = {null}\n"));
}

#[test]
fn a_number_beyond_tomls_own_range_does_not_stop_a_save() {
    #[derive(Settings)]
    #[settings(module = "world")]
    struct World {
        #[setting(read_write)]
        seed: u64,
    }
    let before = "world.seed = 0xf000_0000_0000_0001\nnet.port = 1\n";
    let (saved, _) =
        save(game().module::<World>(), "s.toml", before.as_bytes(), None, "net.port = 2");
    assert_eq!(String::from_utf8(saved).unwrap(), before.replace("port = 1", "port = 2"));
}

#[test]
fn a_path_keeps_its_backslashes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(r"Users\Jo B\tuning.json");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let mut console = Console::new(Config::builder().module::<Net>().load().unwrap());
    console.run(&mut (), "net.port = 1");
    let reply = console.run(&mut (), &format!("save \"{}\"", path.display()));
    assert!(!reply.is_error, "{}", reply.text);
    assert_has(fs::read_to_string(path).unwrap(), "\"port\": 1");
}
