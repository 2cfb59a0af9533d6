//! The console and the editor each own their unsaved changes.

use std::fs;

use config_core::console::Console;
use serde_json::json;

use crate::editor_client::EditorClient;
use crate::fixture::*;

#[track_caller]
fn run(console: &mut Console<()>, line: &str) -> String {
    let reply = console.run(&mut (), line);
    assert!(!reply.is_error, "{line}: {}", reply.text);
    reply.text
}

#[test]
fn undo_needs_cheats_to_bring_a_cheat_back() {
    let config = game().load().unwrap();
    let mut console = Console::new(config.clone());
    for line in ["cheats on", "physics.drag = 5", "physics.drag = 1", "cheats off"] {
        run(&mut console, line);
    }
    let reply = console.run(&mut (), "undo");
    assert!(reply.is_error, "{}", reply.text);
    assert_eq!(value(&config, "physics.drag"), 1.0);

    run(&mut console, "cheats on");
    assert_has(run(&mut console, "undo"), "physics.drag = 5");
}

#[test]
fn the_consoles_reset_leaves_the_editors_changes() {
    let config = game().load().unwrap();
    let (mut console, editor) = (Console::new(config.clone()), EditorClient::start(&config));
    editor.set("view.buffers", json!(3));
    editor.set("camera.fov", json!(90));
    run(&mut console, "net.port = 1");
    run(&mut console, "reset");
    assert_eq!((value(&config, "net.port"), value(&config, "camera.fov")), (json!(80), json!(90)));
}

#[test]
fn each_saves_only_its_own_parts() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.toml");
    fs::write(&path, "").unwrap();
    let config = game().file(&path).load().unwrap();
    let (mut console, editor) = (Console::new(config.clone()), EditorClient::start(&config));
    config.set_temporary("net.port", 1).unwrap();
    run(&mut console, "view.size.width = 8");
    editor.set("view.size.height", json!(9));

    editor.save();
    assert_eq!(fs::read_to_string(&path).unwrap(), "[view.size]\nheight = 9\n");
    run(&mut console, "save");
    assert_eq!(fs::read_to_string(&path).unwrap(), "[view.size]\nheight = 9\nwidth = 8\n");
    assert_eq!(value(&config, "net.port"), 1);
}
