//! `save`: only the values' text changes.

use std::fs;

use config_core::Builder;
use config_core::console::{Console, Reply};

use crate::fixture::*;

/// Loads `before`, runs the lines and saves. `meanwhile` is put on disk after the load.
pub fn save(
    builder: Builder,
    name: &str,
    before: &[u8],
    meanwhile: Option<&str>,
    lines: &str,
) -> (Vec<u8>, Reply) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, before).unwrap();
    let builder = builder.file(&path);
    let config = builder.clone().load().unwrap();
    let mut console = Console::new(config.clone());
    for line in lines.split(';') {
        let reply = console.run(&mut (), line);
        assert!(!reply.is_error, "{}", reply.text);
    }
    let settings = config.settings();
    let tuned: Vec<_> = settings.iter().map(|s| (s.key(), value(&config, s.key()))).collect();
    meanwhile.iter().for_each(|text| fs::write(&path, text).unwrap());
    let reply = console.run(&mut (), "save");
    let saved = fs::read_to_string(&path).unwrap();
    for (key, tuned) in tuned {
        let now = value(&config, key);
        let is_announced = reply.text.contains(&format!("still wins, so `{key}` is {now}"));
        assert!(now == tuned || is_announced, "`{key}` went from {tuned} to {now}:\n{saved}");
    }
    if !reply.is_error {
        let next_start = builder.load().unwrap();
        assert_eq!(format!("{config:?}"), format!("{next_start:?}"), "{saved}");
    }
    assert_eq!(console.run(&mut (), "diff").text == "nothing is tuned", !reply.is_error);
    (fs::read(path).unwrap(), reply)
}

#[track_caller]
pub fn check(name: &str, before: &str, lines: &str, after: &str) {
    for dress in [str::to_owned, |text: &str| format!("\u{feff}#\n{text}").replace('\n', "\r\n")] {
        let dress =
            |text| dress(text).replace("#\r", if name == "s.json" { "//\r" } else { "#\r" });
        let (saved, reply) = save(game(), name, dress(before).as_bytes(), None, lines);
        assert_eq!(String::from_utf8(saved).unwrap(), dress(after), "{}", reply.text);
    }
}

#[test]
fn json_keeps_its_comments_and_layout() {
    for (before, lines, after) in [
        (
            "{\"audio\": { /* a */ \"volume\" :1, }} // b",
            "audio.master_volume = 0.1",
            "{\"audio\": { /* a */ \"volume\" :0.1, }} // b",
        ),
        (
            "{\"net\": {\n\t\"token\": \"\" // c\n}}",
            "net.port = 1",
            "{\"net\": {\n\t\"token\": \"\", // c\n\t\"port\": 1\n}}",
        ),
        (
            "{\"view\": {\"cap\": 5}}",
            "view.size.width = 8; view.cap = null",
            "{\"view\": {\"cap\": null, \"size\": {\"width\":8}}}",
        ),
        (
            "{\"view\": {\"passes\": [\"a\", /* d */ \"b\"]}}",
            "view.passes.1 = c",
            "{\"view\": {\"passes\": [\"a\", /* d */ \"c\"]}}",
        ),
        ("", "net.port = 1", "{\n  \"net\": {\n    \"port\": 1\n  }\n}\n"),
    ] {
        check("s.json", before, lines, after);
    }
}

#[test]
fn toml_keeps_its_comments_and_layout() {
    for (before, lines, after) in [
        (
            "net.port=1 # a\nview.cap = 2\nnet.token = ''\n",
            "net.port = 2",
            "net.port=2 # a\nview.cap = 2\nnet.token = ''\n",
        ),
        (
            "[net]\ntoken = '' # b\n\n[view]\n",
            "net.port = 2",
            "[net]\ntoken = '' # b\nport = 2\n\n[view]\n",
        ),
        ("view = { cap = 2 }", "view.size.width = 8", "view = { cap = 2, size.width = 8 }"),
        ("[net]\n", "view.cap = 3", "[net]\n\n[view]\ncap = 3\n"),
    ] {
        check("s.toml", before, lines, after);
    }
}

#[test]
fn any_layout_takes_any_value() {
    let changes = [
        "view.mode = Off",
        "view.mode = {\"B\": {\"y\": 1}}",
        "view.mode.A.x = 7",
        "view.size = {\"height\": 3}",
        "view.passes = []",
        "player.scores = {\"é \\\"\": 2}",
        "player.scores.b = 4",
        "input.bindings.KeyA = left",
        "view.cap = 9",
        "player.name = \"\\u007f\\n\"",
    ];
    for (name, before) in [
        ("s.json", "{}"),
        (
            "s.json",
            "{\"view\": {\n\"cap\": 1 /* a\nb */\n,\n}, \"player\": {\"scores\": {\"z\": 1}},\n}",
        ),
        ("s.toml", "[view.mode.A]\nx = 2\n[player.scores]\nz = 1\n[view.size]\nwidth = 4"),
        (
            "s.toml",
            "[view]\nmode.A.x = 2\npasses = [\n'q',\n]\n[view.size]\n[player]\nscores.z = 1",
        ),
        ("s.toml", "view.mode.A.x = 2\nplayer.scores.z = 1\ninput = {}\n[net]"),
    ] {
        for lines in changes.map(String::from).into_iter().chain([changes.join(";")]) {
            let (_, reply) = save(game(), name, before.as_bytes(), None, &lines);
            assert!(!reply.is_error, "{before}\n{lines}\n{}", reply.text);
        }
    }
}

#[test]
fn a_higher_layer_is_named_and_not_saved() {
    let builder = game().tag("tv").overrides(["view.size.height=1", "view.cap=5"]);
    let before = br#"{"when": {"tv": {"net": {"port": 3}}}}"#;
    let (saved, reply) = save(
        builder,
        "s.json",
        before,
        None,
        r#"net.port = 4; view.cap = 6; view.size = {"width": 2}"#,
    );
    assert_has(&reply.text, "(when tv) still wins, so `net.port` is 3");
    assert_has(&reply.text, "--set still wins, so `view.cap` is 5");
    assert!(!String::from_utf8(saved).unwrap().contains("height"));
}

#[test]
fn a_save_that_fails_leaves_the_file() {
    for (name, on_disk, line, reason) in [
        ("s.json", "{\"net\": ", "net.port = 1", "does not parse"),
        ("s.json", "{\"view\": {\"cap\": 0}}", "net.port = 1", "view.cap"),
        ("s.toml", "[net", "net.port = 1", "does not parse"),
    ] {
        let (saved, reply) = save(game(), name, b"", Some(on_disk), line);
        assert_eq!((&saved[..], reply.is_error), (on_disk.as_bytes(), true));
        assert_has(reply.text, reason);
    }
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_full_disk_changes_nothing() {
    use crate::userdata_faults::{CHILD_STORE, child};
    let tune = |folder: &std::path::Path| {
        let mut console = Console::new(game().file(folder.join("link.toml")).load().unwrap());
        console.run(&mut (), "net.port += 1");
        console.run(&mut (), "save")
    };
    if let Some(folder) = std::env::var_os(CHILD_STORE) {
        return assert_has(tune(folder.as_ref()).text, "cannot save");
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("real"), "net.port = 1").unwrap();
    std::os::unix::fs::symlink("real", folder.path().join("link.toml")).unwrap();
    assert!(!tune(folder.path()).is_error);
    assert!(child(folder.path(), "trap '' XFSZ; ulimit -f 0").output().unwrap().status.success());
    assert_eq!(files(folder.path()), [("real".into(), b"net.port = 2".into())].into());
}
