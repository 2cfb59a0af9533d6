//! A game's old settings file, as the player's choices.

use std::fs;
use std::path::Path;

use config_core::figment::providers::Serialized;
use config_core::userdata::MemoryStorage;
use config_core::{Builder, Error, Migration, Origin, Settings, UserData};
use serde_json::json;

use crate::choices::versions::version;
use crate::choices::{KEEPINGS, Machine};
use crate::fixture::*;

const OLD: &str = r#"(
    view: (size: (width: 800, height: 540), anti_alias: false, buffers: 2, cap: Some(30)),
    audio: (volume: 0.8),
    player: (name: " "),
    input: (bindings: {"Space": jump, "KeyA": left, "KeyB": fly}),
    camera: (near: 3, zoom: 2),
)"#;

fn keepings(folder: &Path) -> [Builder; 3] {
    let data = UserData::options().open_in(MemoryStorage::default()).unwrap();
    [
        game().user_data(data),
        game().player_file(folder.join("a.toml")),
        game()
            .player_file(folder.join("b.ron"))
            .device_file(folder.join("device.json"))
            .safe_start(),
    ]
}

#[test]
fn it_keeps_what_differs_reports_the_rest_and_happens_once() {
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old.ron");
    fs::write(&old, OLD).unwrap();
    for keeping in keepings(folder.path()) {
        keeping
            .clone()
            .load()
            .and_then(|config| config.set("camera.near", 2).and(config.mark_started()))
            .unwrap();
        let launch = |more: &[&str]| {
            keeping.clone().import_choices(&old).overrides(more).strict().load().unwrap()
        };
        let config = launch(&["view.size.width=800"]);
        config.mark_started().unwrap();
        let mut reported: Vec<_> = config
            .warnings()
            .iter()
            .map(|it| format!("{} {}", it.key().unwrap(), it.position().unwrap().0))
            .collect();
        reported.sort();
        assert_eq!(
            reported,
            [
                "audio.volume 3",
                "camera.zoom 6",
                "input.bindings.KeyB 5",
                "player.name 4",
                "view.cap 2"
            ]
        );
        assert_eq!(value(&config, "view.anti_alias"), false);
        drop(config);

        let config = launch(&[]);
        let values =
            ["view.size.width", "input.bindings", "camera.near"].map(|key| value(&config, key));
        assert_eq!(json!(values), json!([800, {"KeyA": "left", "Space": "jump"}, 2]));
        for key in ["view.size.height", "audio.master_volume", "input.bindings.Space"] {
            assert_eq!(config.origin(key).unwrap(), Origin::Default, "{key}");
        }
        config.reset("").and(config.mark_started()).unwrap();
        drop(config);
        let config = launch(&[]);
        assert_eq!((value(&config, "view.size.width"), config.warnings()), (json!(960), vec![]));
    }
    assert_eq!(fs::read_to_string(&old).unwrap(), OLD);
}

#[test]
fn a_file_that_is_missing_or_broken_is_tried_again() {
    let folder = tempfile::tempdir().unwrap();
    for (index, keeping) in keepings(folder.path()).into_iter().enumerate() {
        let old = folder.path().join(format!("old{index}.yaml"));
        let launch = || {
            keeping
                .clone()
                .import_choices(&old)
                .load()
                .inspect(|config| config.mark_started().unwrap())
                .unwrap()
        };
        assert_eq!(launch().warnings(), []);
        fs::write(&old, "player: {name: [").unwrap();
        assert_has(lines(&launch().warnings()).concat(), "not valid YAML");
        fs::write(&old, "player: {name: 1.10}").unwrap();
        assert_eq!(value(&launch(), "player.name"), "1.10");
    }
    assert_has(game().import_choices("old.json").load().unwrap_err(), "a place for choices");
}

#[test]
fn a_bad_entry_of_a_plain_map_costs_no_other() {
    #[derive(config_core::Settings)]
    #[settings(module = "")]
    #[allow(dead_code)]
    struct TopLevel {
        #[setting(read_write, persist)]
        keys: std::collections::BTreeMap<u8, Action>,
    }
    let folder = tempfile::tempdir().unwrap();
    let [old, new] = ["old.ron", "new.ron"].map(|name| folder.path().join(name));
    fs::write(&old, "(keys: {1: left, 2: fly, 300: jump, 4: jump})").unwrap();
    let launch =
        || game().module::<TopLevel>().player_file(&new).import_choices(&old).load().unwrap();
    assert_eq!(launch().warnings().len(), 2);
    assert_eq!(
        (value(&launch(), "keys"), launch().warnings()),
        (json!({"1": "left", "4": "jump"}), vec![])
    );
}

/// `stores/imported-1` has the choices of a player who imported `OLD`, and then reset the width.
#[test]
fn the_first_format_of_the_mark_holds() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("stores/imported-1");
    let folder = tempfile::tempdir().unwrap();
    let [old, player] = ["old.ron", "player.toml"].map(|name| folder.path().join(name));
    fs::write(&old, OLD).unwrap();
    fs::copy(fixture.join("player.toml"), &player).unwrap();
    let data = UserData::temporary().unwrap();
    data.import(fixture.join("export.json")).unwrap();

    for keeping in [game().user_data(data), game().player_file(player)] {
        let config = keeping.import_choices(&old).load().unwrap();
        assert_eq!((value(&config, "view.size.width"), config.warnings()), (json!(960), vec![]));
        assert_eq!(value(&config, "input.bindings.KeyA"), "left");
    }
}

#[test]
fn what_a_migration_fails_on_is_imported_once_that_is_mended() {
    macro_rules! build {
        ($name:ident, $migrate:ident) => {
            #[derive(Settings)]
            #[settings(module = "pad", read_write, persist, version = 2, migrate = $migrate)]
            struct $name {
                speed: f32,
                invert: bool,
            }
        };
    }
    build!(Faulty, expects_text);
    build!(Hotfix, expects_number);
    fn expects_text(_: u32, values: &mut Migration) -> Result<(), Error> {
        values.map("speed", |text: Vec<String>| text.len())
    }
    fn expects_number(_: u32, values: &mut Migration) -> Result<(), Error> {
        values.map("speed", |percent: f32| percent / 100.0)
    }
    let folder = tempfile::tempdir().unwrap();
    let old = folder.path().join("old.toml");
    fs::write(&old, "pad = { speed = 50, invert = true }").unwrap();
    for keeping in keepings(folder.path()).map(|it| it.import_choices(&old)) {
        let config = keeping.clone().module::<Faulty>().load().unwrap();
        assert_eq!(value(&config, "pad.invert"), true);
        config.reset("pad.invert").unwrap();
        drop(config);
        let config = keeping.module::<Hotfix>().load().unwrap();
        assert_eq!(
            (value(&config, "pad.speed"), value(&config, "pad.invert")),
            (json!(0.5), json!(false))
        );
    }
}

#[test]
fn any_provider_can_be_imported_and_a_map_comes_as_the_player_had_it() {
    let folder = tempfile::tempdir().unwrap();
    for keeping in keepings(folder.path()) {
        let old = Serialized::defaults(json!({"input": {"bindings": {"KeyA": "left"}}}));
        drop(keeping.clone().import_choices_from(old).load().unwrap());
        assert_eq!(value(&keeping.load().unwrap(), "input.bindings"), json!({"KeyA": "left"}));
    }
}

#[test]
fn it_fills_in_around_what_is_chosen_already_and_names_what_no_module_takes() {
    let folder = tempfile::tempdir().unwrap();
    for keeping in keepings(folder.path()) {
        keeping.clone().load().unwrap().set("view.size.width", 1).unwrap();
        let old = json!({"view": {"size": {"width": 2, "height": 3}}, "plugin": {"on": true}});
        let config = keeping.import_choices_from(Serialized::defaults(old)).load().unwrap();
        assert_eq!(value(&config, "view.size"), json!({"width": 1, "height": 3}));
        assert_has(lines(&config.warnings()).concat(), "`plugin`");
    }
}

#[test]
fn a_migration_reads_a_number_that_a_provider_gives_as_text() {
    let machine = Machine::new();
    let game = KEEPINGS[0](&machine, version(2)).import_choices_from(("pad.sensitivity", "150"));
    assert_eq!(value(&game.load().unwrap(), "pad.sensitivity"), 1.5);
}

const MOD: &str = "properties = { reach = { type = 'integer', x-persist = true }, rope = { type = 'integer', x-persist = true } }";

fn importing_mods(keeping: Builder) -> Builder {
    let old = json!({"camera": {"near": 3}, "mods": {"a": {"reach": 5, "rope": "long"}, "b": {"reach": 6}}});
    keeping.passthrough("mods").import_choices_from(Serialized::defaults(old))
}

#[test]
fn a_module_that_is_registered_later_gets_its_old_values_once() {
    let folder = tempfile::tempdir().unwrap();
    for game in keepings(folder.path()).map(importing_mods) {
        let start = |name: &str| {
            let config = game.clone().load().unwrap();
            assert_eq!(lines(&config.warnings()), [""; 0]);
            config.declare(&format!("mods.{name}"), "mod.toml", MOD).unwrap();
            config
        };
        let config = start("a");
        assert_eq!(value(&config, "mods.a.reach"), 5);
        assert_has(lines(&config.warnings()).concat(), "`mods.a.rope`");
        ["camera", "mods"].into_iter().for_each(|section| config.reset(section).unwrap());
        drop(config);
        let config = start("a");
        assert_eq!(["camera.near", "mods.a.reach"].map(|key| value(&config, key)), [1, 0]);
        assert_eq!(lines(&config.warnings()), [""; 0]);
        drop(config);
        assert_eq!(value(&start("b"), "mods.b.reach"), 6);
    }
}

/// `stores/importing-1` has the choices of a player whose old values have reached the mod `a`, and who then reset them.
#[test]
fn the_first_format_of_the_keys_that_are_done_holds() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("stores/importing-1");
    let folder = tempfile::tempdir().unwrap();
    let player = folder.path().join("player.toml");
    fs::copy(fixture.join("player.toml"), &player).unwrap();
    let data = UserData::temporary().unwrap();
    data.import(fixture.join("export.json")).unwrap();

    for keeping in [game().user_data(data), game().player_file(player)] {
        let config = importing_mods(keeping).load().unwrap();
        for name in ["mods.a", "mods.b"] {
            config.declare(name, "mod.toml", MOD).unwrap();
        }
        let values = ["camera.near", "mods.a.reach", "mods.b.reach"].map(|key| value(&config, key));
        assert_eq!((values, config.warnings()), ([3, 0, 6].map(|it| json!(it)), vec![]));
    }
}
