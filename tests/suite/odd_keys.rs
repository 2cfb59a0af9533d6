//! Keys as other programs spell them, with spaces and slashes.

use std::fs;

use config_core::console::Console;
use config_core::schema::Format;
use config_core::userdata::MemoryStorage;
use config_core::{Builder, Config, Settings, UserData};
use serde_json::json;

use crate::fixture::{assert_has, value};

#[derive(Settings)]
#[settings(module = "Main Window.gl/es", read_write, persist)]
#[allow(dead_code)]
struct Window {
    depth: u32,
    #[setting(rename = "Window Size", alias = "Old Size", default = 1)]
    size: u32,
    #[setting(rename = "vsync/mode")]
    mode: u32,
}

const KEYS: [&str; 3] =
    ["Main Window.gl/es.depth", "Main Window.gl/es.Window Size", "Main Window.gl/es.vsync/mode"];

fn window() -> Builder {
    Config::builder().module::<Window>()
}

#[test]
fn every_source_gives_them() {
    let tuned = json!({"when": {"a": {"Main Window": {"gl/es": {"Window Size": 7}}}}});
    let sources = [
        window().embedded("s.json", tuned.to_string()).tag("a"),
        window().embedded("s.yaml", "Main Window:\n  gl/es:\n    Old Size: 7"),
        window().env_from("X", [("X_MAIN_WINDOW_GL_ES_WINDOW_SIZE", "7")]),
        window().overrides([format!("{}=7", KEYS[1])]),
    ];
    sources.into_iter().for_each(|it| assert_eq!(value(&it.strict().load().unwrap(), KEYS[1]), 7));
    let schema =
        jsonschema::validator_for(window().schemas().unwrap().settings().as_value()).unwrap();
    assert!(
        schema.is_valid(&tuned)
            && !schema.is_valid(&tuned.to_string().replace('7', "-7").parse().unwrap())
    );
    for (name, format) in [
        ("s.json", Format::Json),
        ("s.toml", Format::Toml),
        ("s.ron", Format::Ron),
        ("s.yaml", Format::Yaml),
    ] {
        let template = window().schemas().unwrap().template(format);
        let config = window().embedded(name, &template).strict().load().expect(&template);
        assert_has(config.origin(KEYS[2]).unwrap(), name);
    }
}

#[test]
fn the_console_and_every_store_keep_them() {
    for name in ["s.json", "s.toml", "s.ron"] {
        let (folder, data) = (
            tempfile::tempdir().unwrap(),
            UserData::options().open_in(MemoryStorage::default()).unwrap(),
        );
        let [file, player] = [name, &format!("p{name}")].map(|name| folder.path().join(name));
        fs::write(&file, "").unwrap();
        for key in KEYS {
            let mut console = Console::new(window().file(&file).strict().load().unwrap());
            for line in [&format!("{key} = 4"), &format!("{key} += 1"), key, "save"] {
                let reply = console.run(&mut (), line);
                assert!(!reply.is_error, "{name}: {line}: {}", reply.text);
            }
            assert_eq!(value(&window().file(&file).load().unwrap(), key), 5);
            window().user_data(data.clone()).load().unwrap().set(key, 6).unwrap();
        }
        // The file takes the store's choices over.
        window().user_data(data).player_file(&player).load().unwrap().set(KEYS[0], 6).unwrap();
        let config = window().player_file(&player).load().unwrap();
        assert_eq!(
            (KEYS.map(|key| value(&config, key)), config.warnings()),
            ([6, 6, 6].map(Into::into), vec![])
        );
    }
}
