//! Presets: where their values rank, what is stored, and what is refused.

use config_core::schema::{Format, Schemas};
use config_core::{Config, Settings, UserData};
use serde_json::json;

use crate::fixture::{assert_has, errors, lines, wait_for};
use crate::menu_fixture::*;

const MEMBERS: [&str; 3] = ["shadows", "grass", "textures"];

#[derive(Settings)]
#[settings(module = "s")]
struct Sound {
    #[setting(read_write, preset, default = Quality::High)]
    quality: Quality,
    #[setting(read_write, cheat)]
    loud: bool,
    #[setting(read_write, default = 3)]
    voices: u32,
}

#[test]
fn a_patch_retunes_a_preset_and_the_player_keeps_their_tweak() {
    let data = UserData::temporary().unwrap();
    let config = launch(&data);
    config.set("v.quality", "low").unwrap();
    assert_eq!(numbers(&config, MEMBERS), [0, 1, 3]);
    assert_eq!(config.api::<Video>().unwrap().textures.pending(), Some(1));
    assert_eq!(config.preset("v.quality").unwrap().unwrap(), "low");
    config.set("v.shadows", 9).unwrap();
    assert_eq!(numbers(&launch(&data), MEMBERS), [9, 1, 1]);

    let retuned = TABLES.replace("0, grass = 1, textures = 1", "1, grass = 0, textures = 2");
    let patched = video(&retuned).user_data(data.clone()).load().unwrap();
    assert_eq!(numbers(&patched, MEMBERS), [9, 0, 2]);
    assert_eq!(patched.preset("v.quality").unwrap(), None);
    assert_has(patched.explain("v.quality").unwrap(), "custom");
    assert_has(patched.explain("v.grass").unwrap(), "low");
    patched.set("v.quality", "low").unwrap();
    assert_eq!(numbers(&launch(&data), MEMBERS), [0, 1, 1]);
}

#[test]
fn a_preset_applies_at_the_layer_that_chose_it() {
    let data = UserData::temporary().unwrap();
    let file = format!("v = {{ quality = 'low', grass = 5 }}\n{TABLES}");
    let builder = video(&file).user_data(data);
    let config = builder.clone().load().unwrap();
    assert_eq!(numbers(&config, MEMBERS), [0, 5, 1]);
    config.set("v.quality", "medium").unwrap();
    config.set("v.shadows", 6).unwrap();
    assert_eq!(numbers(&builder.clone().load().unwrap(), MEMBERS), [6, 2, 3]);
    let overridden = builder.overrides(["v.quality=low"]).load().unwrap();
    assert_eq!(numbers(&overridden, MEMBERS), [0, 1, 1]);
}

#[test]
fn tables_of_several_files_merge_and_reach_other_modules() {
    let more =
        r#"{"presets": {"v.quality": {"high": {"s": {"voices": 9}}, "low": {"v": {"grass": 0}}}}}"#;
    let config = video(TABLES).module::<Sound>().embedded("more.json", more).load().unwrap();
    assert_eq!(config.get::<u32>("s.voices").unwrap(), 9);
    config.set("v.quality", "low").unwrap();
    assert_eq!(config.get::<u32>("s.voices").unwrap(), 3);
    assert_eq!(numbers(&config, MEMBERS), [0, 0, 3]);
}

#[test]
fn a_bad_table_is_a_problem_with_its_place_and_changes_nothing() {
    for (table, message) in [
        (r#""v.quality".lwo.v.grass = 1"#, "did you mean `low`"),
        (r#""v.quality".high.v.shadows = 10"#, "0 to 9"),
        (r#""v.quality".high.v.gras = 1"#, "did you mean"),
        ("v.quality.high.v.grass = 1", r#"in quotes: "v.quality""#),
        (r#""v.qualty".high.v.grass = 1"#, "did you mean `v.quality`"),
        (r#""v.quality".high.s.quality = "low""#, "cannot set a preset"),
        ("'v.quality'.low.v.grass = 1\n's.quality'.low.v.grass = 2", "both set this key"),
    ] {
        let builder = video(&format!("[presets]\n{table}")).module::<Sound>();
        let problems = lines(&errors(builder.clone().strict())).join("\n");
        assert_has(&problems, message);
        assert_has(&problems, &format!("s.toml:{}:", 1 + table.lines().count()));
        assert_eq!(numbers(&builder.lenient().load().unwrap(), MEMBERS), [3, 3, 3]);
    }
    let cheat = video("presets.'v.quality'.low.s.loud = true").module::<Sound>().lenient();
    assert_has(lines(&errors(cheat)).join("\n"), "must be one too");
}

#[test]
fn the_schema_knows_tables_and_conditions() {
    let modules = config_core::Modules::new().with::<Video>();
    let schema = Schemas::new(modules).unwrap().settings().to_value();
    let accepts = |file| jsonschema::is_valid(&schema, &file);
    assert!(accepts(json!({"presets": {"v.quality": {"low": {"v": {"grass": 1}}}}})));
    assert!(!accepts(json!({"presets": {"v.quality": {"lwo": {}}}})));
    assert!(!accepts(json!({"presets": {"v.quality": {"low": {"v": {"shadows": 10}}}}})));
    assert!(accepts(json!({"conditions": {"old": {"memory": {"max": 1}, "shop": ["a", "b"]}}})));
    assert!(!accepts(json!({"conditions": {"old": {"memory": {"most": 1}}}})));
}

#[test]
fn a_module_that_comes_late_cannot_leave_a_preset_without_effect() {
    let load = |table| video(table).passthrough("s").strict().load().unwrap();
    for table in ["presets.'s.quality'.high.s.voices = 9", "presets.'v.quality'.high.s.voices = 9"]
    {
        assert_eq!(load(table).register::<Sound>().unwrap().voices.get(), 9);
    }
    let refusal = load("presets.'s.quality'.low.v.grass = 1").register::<Sound>().err().unwrap();
    assert_has(refusal, "only its own module's keys");
}

#[test]
fn a_game_may_keep_a_section_called_presets() {
    let builder = Config::builder().passthrough("presets").embedded("s.toml", "presets.mine = 1");
    let config = builder.strict().load().unwrap();
    assert_eq!(config.build_settings().query("presets.mine").unwrap(), 1);
}

#[test]
fn the_template_has_a_table_for_each_choice() {
    let schemas = video("").schemas().unwrap();
    for (name, format, table) in [
        ("t.toml", Format::Toml, r#"[presets."v.quality".medium]"#),
        ("t.json", Format::Json, r#""medium": {},"#),
    ] {
        assert_has(schemas.template(format), table);
        let config =
            video(TABLES).embedded(name, schemas.template(format)).strict().load().unwrap();
        config.set("v.quality", "medium").unwrap();
        assert_eq!(numbers(&config, ["grass"]), [2]);
    }
}

#[test]
fn a_preset_owns_only_the_parts_that_it_names() {
    let tables = "presets.'v.quality'.low.v = { size.width = 1, keys.x = 1 }";
    let builder = video(tables).user_data(UserData::temporary().unwrap());
    let config = builder.clone().load().unwrap();
    config.set("v.keys.a", 7).unwrap();
    config.set("v.size.height", 7).unwrap();
    assert_eq!(config.preset("v.quality").unwrap().unwrap(), "high");
    config.set("v.keys.x", 7).unwrap();
    assert_eq!(config.preset("v.quality").unwrap(), None);
    let mut edit = config.edit();
    edit.update::<Video>(|video| (video.size.width, video.size.height) = (8, 8)).unwrap();
    edit.set("v.quality", "low").unwrap();
    try_and_confirm(&mut edit);
    for config in [config, builder.load().unwrap()] {
        assert_eq!(
            numbers(&config, ["keys.a", "keys.x", "size.width", "size.height"]),
            [7, 1, 1, 8]
        );
    }
}

#[test]
fn a_readonly_key_keeps_to_the_preset_that_the_facts_of_the_start_chose() {
    let file = format!("conditions.weak.gpu = 'old'\nwhen.weak.v.quality = 'low'\n{TABLES}");
    for (first, later, grass) in [("new", "old", 1), ("old", "new", 3)] {
        let config = video(&file).fact("gpu", first).load().unwrap();
        let update = config.set_fact("gpu", later).unwrap();
        assert_has(update, "`v.textures`: does not follow the preset");
        assert_eq!(numbers(&config, ["grass"]), [grass]);
        assert_eq!(config.api::<Video>().unwrap().textures.pending(), None);
    }
}

#[test]
fn the_keys_of_a_forced_preset_name_its_layer() {
    let config = video(TABLES).load().unwrap();
    let medium = config.force("calm", json!({"v": {"quality": "medium"}})).unwrap();
    let event = config.force("event", json!({"v": {"quality": "low"}})).unwrap();
    assert_eq!([medium.warnings().len(), event.warnings().len()], [0, 1]);
    assert_has(config.set("v.grass", 2).unwrap_err(), "forced by `event`");
}

#[test]
fn a_designer_saves_a_choice_and_retunes_its_table_while_the_game_runs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    std::fs::write(&path, TABLES).unwrap();
    let config = video("").file(&path).load().unwrap();
    let mut console = crate::console::console(&config);
    for line in ["v.quality = low", "v.shadows = 6", "save"] {
        let reply = console.run(&mut Default::default(), line);
        assert!(!reply.is_error, "{}", reply.text);
    }
    assert_eq!(numbers(&video("").file(&path).strict().load().unwrap(), MEMBERS), [6, 1, 1]);
    let saved = std::fs::read_to_string(&path).unwrap();
    let mut watcher = config_core::watch::FileWatcher::start(&config).unwrap();
    std::fs::write(&path, saved.replace("grass = 1", "grass = 8")).unwrap();
    assert_has(wait_for(|| watcher.next()), "changed v.grass");
    assert_eq!(numbers(&config, MEMBERS), [6, 8, 3]);
}
