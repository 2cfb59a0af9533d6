//! Keys as other programs spell them, with spaces and punctuation.

use std::fs;

use config_core::console::Console;
use config_core::schema::Format;
use config_core::userdata::MemoryStorage;
use config_core::{Builder, Config, Error, Migration, Settings, UserData};
use serde_json::json;

use crate::command_line::run_on;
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

const HUD: &str = "#2 HUD ~100%";

#[derive(Settings)]
#[settings(module = "#2 HUD ~100%", read_write, persist)]
#[allow(dead_code)]
struct Hud {
    #[setting(rename = "Opacity (%)")]
    opacity: u32,
    #[setting(rename = "Zoom +")]
    zoom: u32,
    #[setting(rename = "Pip's \"tip\": {$, @, \\}")]
    tip: u32,
    #[setting(rename = "[आवाज़]")]
    sound: u32,
}

const KEYS: [&str; 7] = [
    "Main Window.gl/es.depth",
    "Main Window.gl/es.Window Size",
    "Main Window.gl/es.vsync/mode",
    "#2 HUD ~100%.Opacity (%)",
    "#2 HUD ~100%.Zoom +",
    "#2 HUD ~100%.Pip's \"tip\": {$, @, \\}",
    "#2 HUD ~100%.[आवाज़]",
];

fn window() -> Builder {
    Config::builder().module::<Window>().module::<Hud>()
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
        KEYS.iter().for_each(|key| assert_has(config.origin(key).unwrap(), name));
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
            ([6; 7].map(Into::into), vec![])
        );
    }
}

#[test]
fn punctuation_works_in_variables_overrides_and_schemas() {
    let tuned = json!({"when": {"a": {HUD: {"Opacity (%)": 7}}}});
    for source in [
        window().embedded("s.json", tuned.to_string()).tag("a"),
        window().env_from("X", [("X__2_HUD__100__OPACITY____", "7")]),
        window().overrides([format!("{}=7", KEYS[3])]),
        window().url_query("?%232%20HUD%20~100%25.Opacity%20(%25)=7", [HUD]),
    ] {
        assert_eq!(value(&source.strict().load().unwrap(), KEYS[3]), 7);
    }
    let schemas = window().schemas().unwrap();
    let schema = jsonschema::validator_for(schemas.settings().as_value()).unwrap();
    assert!(schema.is_valid(&tuned));
    assert!(!schema.is_valid(&json!({"when": {"a": {HUD: {"Opacity (%)": -7}}}})));
    assert_eq!(schemas.breaking(&schemas.release()).unwrap(), []);
}

#[test]
fn a_migration_keeps_the_choice_of_a_key_with_a_mark_inside() {
    #[derive(Settings)]
    #[settings(module = "#2 HUD ~100%", read_write, persist, version = 2, migrate = keep)]
    struct Later {
        #[setting(rename = "Pip's \"tip\": {$, @, \\}")]
        tip: u32,
    }
    fn keep(_: u32, _: &mut Migration) -> Result<(), Error> {
        Ok(())
    }
    let data = UserData::options().open_in(MemoryStorage::default()).unwrap();
    window().user_data(data.clone()).load().unwrap().set(KEYS[5], 6).unwrap();
    let later = Config::builder().module::<Later>().user_data(data).load().unwrap();
    assert_eq!(later.snapshot::<Later>().unwrap().tip, 6);
}

#[test]
fn a_secret_with_punctuation_is_hidden_in_its_section() {
    #[derive(Settings)]
    #[settings(module = "net", readonly)]
    struct Net {
        #[setting(rename = "user/token~1", secret, default = "hunter1")]
        token: String,
    }
    let folder = tempfile::tempdir().unwrap();
    let (_, printed, _) =
        run_on(Config::builder().module::<Net>(), folder.path(), "settings get net");
    assert!(printed.contains("user/token~1") && !printed.contains("hunter1"), "{printed}");
}

#[test]
fn a_name_that_would_be_mistaken_for_another_is_refused() {
    for section in ["$a", "a.@b", "a=b", "'a'", "\"a", " a", "a ", "a\tb", "a\u{a0}b", "a..b"] {
        let refusal = Config::builder().module_at::<Hud>(section).load().unwrap_err();
        assert_has(refusal, "cannot be a section");
    }
    #[derive(Settings)]
    #[settings(module = "m", readonly)]
    struct Similar {
        #[setting(rename = "Size (%)")]
        share: u8,
        #[setting(rename = "Size [#]")]
        count: u8,
    }
    let refusal = Config::builder().module::<Similar>().load().unwrap_err();
    assert_has(refusal, "would share the environment variable M_SIZE____");
}

#[test]
fn serdes_names_may_stay_where_they_agree() {
    #[derive(Settings, serde::Deserialize, Debug, PartialEq)]
    #[settings(module = "", readonly, rename_all = "camelCase")]
    #[serde(rename = "TheTypesName", rename_all = "camelCase", deny_unknown_fields)]
    struct Options {
        max_fps: u8,
        #[serde(rename(deserialize = "FOV", serialize = "other"), alias = "angle")]
        #[setting(rename = "FOV", alias = "angle", alias = "older")]
        field_of_view: u8,
        #[serde(skip)]
        #[setting(rename = "unknown to serde")]
        is_new: bool,
    }
    let text = r#"{"maxFps": 1, "angle": 2}"#;
    let config = Config::builder().module::<Options>().embedded("s.json", text).load().unwrap();
    assert_eq!(config.snapshot::<Options>().unwrap(), serde_json::from_str(text).unwrap());
}
