//! Migrations of settings files.

use config_core::console::Console;
use config_core::schema::Format;
use config_core::{Error, Migration};
use serde_json::json;

use super::versions::{Third, version};
use super::*;
use crate::command_line::run_on;

const OLD: &str = r#"# The pad.
[pad]
"$version" = 1
# How fast.
sensitivity = 150 # of normal
invert = true # as in a plane
rumble = true # shake

[when.tv.pad]
sensitivity = 50 # sofa

[audio]
volume = 0.5 # half
"#;

const MIGRATED: &str = r#"# The pad.
[pad]
"$version" = 3
# How fast.
sensitivity = 1.5 # of normal
invert_y = true # as in a plane
feedback = "Strong" # shake

[when.tv.pad]
sensitivity = 0.5 # sofa

[audio]
master_volume = 0.5 # half
"#;

#[test]
fn files_and_their_sections_are_migrated_and_variables_and_writes_are_not() {
    let with = || version(3).embedded("old.toml", OLD).strict();
    let config = with().env_from("X", [("X_PAD_DEAD_ZONE", "1")]).load().unwrap();
    let expected =
        json!({"sensitivity": 1.5, "invert_y": true, "feedback": "Strong", "dead_zone": 1.0});
    assert_eq!(config.build_settings().query("pad").unwrap(), expected);
    assert_eq!(value(&with().tag("tv").load().unwrap(), "pad.sensitivity"), json!(0.5));

    config.set_layer_text("mod.json", r#"{"pad": {"$version": 1, "sensitivity": 200}}"#).unwrap();
    assert_eq!(value(&config, "pad.sensitivity"), json!(2.0));

    let late = Config::builder().passthrough("pad").embedded("old.toml", OLD).load().unwrap();
    late.register::<Third>().unwrap();
    assert_eq!(value(&late, "pad.sensitivity"), json!(1.5));
}

#[test]
fn a_file_without_a_stamp_is_current_and_warns_only_where_that_matters() {
    for (text, expected) in [
        ("sensitivity = 2", &["pad.sensitivity"][..]),
        ("sensitivity = 2.5", &[]),
        ("invert_y = true", &[]),
        ("sensitivity = 2\n'$version' = 3", &[]),
    ] {
        let config =
            version(3).embedded("s.toml", format!("[pad]\n{text}")).strict().load().unwrap();
        assert_eq!(warned(&config, |kind| *kind == ProblemKind::NoVersion), expected, "{text}");
        assert!(config.get::<f32>("pad.sensitivity").unwrap() >= 1.0);
    }
}

#[test]
fn a_newer_table_is_ignored_with_one_warning_and_a_bad_stamp_is_an_error() {
    let config = version(1).embedded("s.toml", MIGRATED).tag("tv").strict().load().unwrap();
    assert_eq!(value(&config, "pad.sensitivity"), 100);
    assert_eq!(value(&config, "audio.master_volume"), json!(0.5));
    assert_eq!(config.warnings().len(), 1);
    for stamp in ["0", "'two'", "1.5", "-1"] {
        let builder = version(3).embedded("s.toml", format!("[pad]\n'$version' = {stamp}"));
        assert_has(&lines(&errors(builder))[0], "s.toml:2:1: `pad.$version`: expected a version");
    }
}

#[test]
fn the_command_rewrites_a_file_with_its_comments_and_only_if_it_loads() {
    let machine = Machine::with("s.toml", OLD);
    let migrate =
        |line: &str| run_on(version(3), machine.folder.path(), &format!("settings migrate {line}"));
    assert_has(migrate("@s.toml").1, "is migrated");
    assert_eq!(machine.read("s.toml"), MIGRATED);
    assert_has(migrate("@s.toml").1, "is unchanged");

    let unstamped =
        "{\n  \"pad\": {\n    \"invert\": true, // plane\n    \"sensitivity\": 2\n  }\n}\n";
    machine.write("s.json", unstamped);
    assert_has(migrate("@s.json").2, "add `--from 1`");
    assert_eq!(machine.read("s.json"), unstamped);
    assert!(migrate("@s.json --from 1").0);
    assert_has(
        machine.read("s.json"),
        "\"invert_y\": true, // plane\n    \"sensitivity\": 0.02,\n    \"$version\": 3",
    );

    for bad in [OLD.replace("150", "900"), OLD.replace("150", "'x'"), OLD.replace("= 1\n", "= 9\n")]
    {
        machine.write("s.toml", &bad);
        assert!(!migrate("@s.toml").0);
        assert_eq!(machine.read("s.toml"), bad);
    }
    assert!(!migrate("@absent.toml").0);
}

#[test]
fn saving_into_an_old_file_migrates_it_and_a_newer_one_is_refused() {
    let save = |number, machine: &Machine| {
        let config = version(number).file(machine.path("s.toml")).load().unwrap();
        let mut console = Console::new(config);
        console.run(&mut (), "pad.invert_y = false");
        format!("{:?}", console.run(&mut (), "save"))
    };
    let machine = Machine::with("s.toml", OLD);
    save(3, &machine);
    let saved = MIGRATED.replace("true", "false").replace("master_", "");
    assert_eq!(machine.read("s.toml"), saved);
    assert_has(save(2, &machine), "it has version 3");
    assert_eq!(machine.read("s.toml"), saved);
}

#[test]
fn the_template_is_stamped_and_the_schema_takes_that() {
    let schemas = version(3).schemas().unwrap();
    let template = schemas.template(Format::Toml);
    assert_quiet(&version(3).embedded("s.toml", &template).strict().load().unwrap());
    let tree: serde_json::Value = toml::from_str(&template).unwrap();
    assert_eq!(tree["pad"]["$version"], 3);
    assert!(jsonschema::is_valid(schemas.settings().as_value(), &tree));
}

#[derive(Settings)]
#[settings(module = "", read_write, persist, version = 2, migrate = reshape)]
struct Window {
    #[setting(default = Size { width: 1, height: 1 })]
    size: Size,
    #[setting(alias = "zoom", alias = "old.scale")]
    scale: f32,
}

fn reshape(_: u32, values: &mut Migration) -> Result<(), Error> {
    values.rename("width", "size.width")?;
    values.map("scale", |percent: f32| percent / 100.0)?;
    match values.take::<bool>("give_up")? {
        Some(true) => Err(Error::Declaration("as asked".into())),
        _ => Ok(()),
    }
}

#[test]
fn steps_reach_into_values_and_find_aliases_and_no_comment_is_lost() {
    let start = |text: &str| {
        Config::builder().module::<Window>().embedded("s.toml", format!("'$version' = 1\n{text}"))
    };
    for text in ["zoom = 50", "old.scale = 50"] {
        assert_eq!(value(&start(text).load().unwrap(), "scale"), json!(0.5));
    }
    assert_has(&lines(&errors(start("scale = 50\ngive_up = true")))[0], "as asked");
    assert_eq!(
        value(&start("scale = 50\ngive_up = true").lenient().load().unwrap(), "scale"),
        json!(0.0)
    );

    let machine = Machine::with("player.toml", "width = 800 # wide '#'\ngive_up = false # never\n");
    let builder = KEEPINGS[1](&machine, Config::builder().module::<Window>());
    assert!(run_on(builder.clone(), machine.folder.path(), "settings migrate @player.toml").0);
    let expected = "\"$version\" = 2\n\n[size]\nwidth = 800\n# wide '#'\n# never\n";
    assert_eq!(machine.read("player.toml"), expected);
    assert_eq!(value(&builder.load().unwrap(), "size"), json!({"width": 800, "height": 1}));
}

#[test]
fn a_module_with_a_version_has_its_section_to_itself() {
    assert_has(version(3).module_at::<Physics>("pad").load().unwrap_err(), "a section of its own");
}

#[test]
fn a_key_that_only_the_new_version_has_is_not_converted_when_typed_without_a_version() {
    #[derive(Settings)]
    #[settings(module = "mouse", version = 2, migrate = upgrade)]
    struct Mouse {
        #[setting(read_write, persist, default = 1.0)]
        speed: f32,
    }
    fn upgrade(_: u32, values: &mut Migration) -> Result<(), Error> {
        values.rename("sensitivity", "speed")?;
        values.map("speed", |percent: f32| percent / 100.0)
    }
    for text in ["mouse.speed = 2.5", "mouse.sensitivity = 250"] {
        let machine = Machine::with("player.toml", text);
        let config = KEEPINGS[1](&machine, Config::builder().module::<Mouse>()).load().unwrap();
        assert_eq!(value(&config, "mouse.speed"), 2.5, "{text}");
    }
}

#[test]
fn a_variant_in_an_old_ron_file_reaches_the_migration_as_it_was_written() {
    #[derive(
        Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema,
    )]
    enum Button {
        Key(char),
        Mouse(u8),
    }
    #[derive(Settings)]
    #[settings(module = "input", version = 2, migrate = upgrade)]
    struct Buttons {
        #[setting(read_write, persist)]
        jump: Vec<Button>,
    }
    fn upgrade(_: u32, values: &mut Migration) -> Result<(), Error> {
        values.map("jump", |button: Button| vec![button])
    }
    let machine = Machine::with("player.ron", "(input: (jump: Mouse(4)))");
    let start = || {
        Config::builder()
            .module::<Buttons>()
            .player_file(machine.path("player.ron"))
            .load()
            .unwrap()
    };
    assert_eq!(start().snapshot::<Buttons>().unwrap().jump, [Button::Mouse(4)]);
    start().api::<Buttons>().unwrap().jump.update(|all| all.push(Button::Key('j'))).unwrap();
    assert_eq!(start().snapshot::<Buttons>().unwrap().jump, [Button::Mouse(4), Button::Key('j')]);
}

#[test]
fn a_key_that_moves_to_another_module_is_converted_by_the_one_that_it_leaves() {
    #[derive(Settings)]
    #[settings(module = "game")]
    struct Before {
        #[setting(read_write, persist, default = 100)]
        volume: u32,
    }
    #[derive(Settings)]
    #[settings(module = "game", version = 2, migrate = upgrade)]
    struct After {
        #[setting(read_write, persist)]
        hard: bool,
    }
    #[derive(Settings)]
    #[settings(module = "audio")]
    struct Sound {
        #[setting(read_write, persist, default = 1.0, range = 0.0..=1.0, alias = "game.volume")]
        volume: f32,
    }
    fn upgrade(_: u32, values: &mut Migration) -> Result<(), Error> {
        values.map("volume", |percent: f32| percent / 100.0)
    }
    for keep in KEEPINGS {
        let machine = Machine::new();
        let old = || keep(&machine, Config::builder().module::<Before>()).load().unwrap();
        let new = || {
            keep(&machine, Config::builder().module::<Sound>().module::<After>()).load().unwrap()
        };
        old().set("game.volume", 50).unwrap();
        assert_eq!(value(&new(), "audio.volume"), 0.5);
        new().set("game.hard", true).unwrap();
        assert_eq!(value(&new(), "audio.volume"), 0.5);
        new().reset("audio.volume").unwrap();
        assert_eq!(
            (value(&new(), "audio.volume"), value(&old(), "game.volume")),
            (1.0.into(), 50.into())
        );
    }
}

#[test]
fn a_renamed_choice_is_still_there_for_the_older_build() {
    #[derive(Settings)]
    #[settings(module = "view", read_write, persist)]
    struct Before {
        fov: u32,
        volume: u32,
    }
    #[derive(Settings)]
    #[settings(module = "view", read_write, persist)]
    struct After {
        #[setting(alias = "fov")]
        angle: u32,
    }
    #[derive(Settings)]
    #[settings(module = "audio", read_write, persist)]
    struct Sound {
        #[setting(alias = "view.volume")]
        volume: u32,
    }
    for keep in KEEPINGS {
        let machine = Machine::new();
        let old = || keep(&machine, Config::builder().module::<Before>()).load().unwrap();
        let new = || {
            keep(&machine, Config::builder().module::<After>().module::<Sound>()).load().unwrap()
        };
        let of_old = || ["view.fov", "view.volume"].map(|key| value(&old(), key));
        let of_new = || ["view.angle", "audio.volume"].map(|key| value(&new(), key));
        ["view.fov", "view.volume"].into_iter().for_each(|key| old().set(key, 1).unwrap());
        ["view.angle", "audio.volume"].into_iter().for_each(|key| new().set(key, 2).unwrap());
        assert_eq!([of_old(), of_new()], [[2, 1], [2, 2]]);
        assert_eq!(lines(&new().warnings()), [""; 0]);
        old().set("view.fov", 3).unwrap();
        assert_eq!(of_new(), [3, 2]);
        new().reset("").unwrap();
        assert_eq!([of_old(), of_new()], [[0, 0], [0, 0]]);
    }
}
