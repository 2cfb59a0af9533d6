//! Settings that are declared as data, and a game's adjustments.

use std::ops::Bound::Included;

use config_core::menu::{Control, Menu};
use config_core::{Builder, Config, Error, Severity, UserData};
use serde_json::{Value, json};

use crate::fixture::*;
use crate::laws::{check_seeds, same};

const GRAPPLE: &str = r##"
[properties.reach]
type = "number"
description = "How far the hook flies."
default = 8
minimum = 1.0
maximum = 30.0
x-persist = true

[properties.rope.properties.style]
enum = ["hemp", "chain"]
default = "chain"
x-persist = true

[properties.rope.properties.tint]
"$ref" = "#/$defs/color"
default = { r = 1, g = 2, b = 3 }
x-control = "color"
x-persist = true

[properties.hooks]
type = "array"
items = { type = "integer", maximum = 9 }
x-persist = true

["$defs".color]
type = "object"
properties = { r = { type = "integer" }, g = { type = "integer" }, b = { type = "integer" } }
"##;

fn with_mod(text: &str) -> Builder {
    game().declare("mods.grapple", "settings.toml", text)
}

#[test]
fn they_are_like_any_other_in_layers_menus_and_the_console() {
    let file = "mods.grapple.rope.tint.g = 20\nwhen.on.mods.grapple.hooks = [1, 2]";
    let builder = with_mod(GRAPPLE).embedded("game.toml", file).tag("on");
    let config =
        builder.env_from("G", [("G_MODS_GRAPPLE_ROPE_STYLE", "hemp")]).strict().load().unwrap();
    let values = ["reach", "rope.style", "rope.tint", "hooks"]
        .map(|it| value(&config, &format!("mods.grapple.{it}")));
    assert_eq!(
        values,
        [json!(8.0), json!("hemp"), json!({"r": 1, "g": 20, "b": 3}), json!([1, 2])]
    );

    for (key, bad) in [
        ("reach", json!(31)),
        ("rope.style", json!("silk")),
        ("hooks", json!([10])),
        ("hooks", json!(["x"])),
        ("rope.tint", json!({"x": 1})),
    ] {
        assert!(config.set(&format!("mods.grapple.{key}"), &bad).is_err(), "{key} = {bad}");
    }
    let rows = Menu::of(|it| it.key().starts_with("mods.")).rows(&config.edit()).to_vec();
    assert!(rows.iter().all(|row| row.control != Control::Other));
    assert!(
        rows.iter().any(|row| row.color.as_deref() == Some("#011403"))
            && rows[0].help == "How far the hook flies."
    );
    let mut console = crate::console::console(&config);
    assert_has(console.run(&mut Default::default(), "mods.grapple.reach *= 2").text, "16.0");
    let _forced = config.force("event", json!({"mods": {"grapple": {"reach": 2}}})).unwrap();
    assert_eq!(value(&config, "mods.grapple.reach"), 2.0);
    assert_has(
        &lines(&errors(with_mod(GRAPPLE).overrides(["mods.grapple.rope.style=chian"])))[0],
        "did you mean `chain`",
    );
}

#[test]
fn a_handle_has_any_type_that_fits() {
    let config = game().load().unwrap();
    config.declare("mods.grapple", "settings.toml", GRAPPLE).unwrap();
    let key = "mods.grapple.reach";
    let (single, double) = (config.live::<f32>(key).unwrap(), config.live::<f64>(key).unwrap());
    let (json, mut watcher) = (config.live::<Value>(key).unwrap(), double.watch());
    single.update(|reach| *reach += 0.1).unwrap();
    assert_eq!((double.get(), json.get(), watcher.changed()), (8.1, json!(8.1), Some(8.1)));
    assert!(
        json.set(json!("far")).is_err()
            && single.set(f32::NAN).is_err()
            && double.set(99.0).is_err()
    );
    let mut edit = config.edit();
    edit.set(&single, 3.0).and(edit.apply()).unwrap();
    assert_eq!(config.live::<f32>(key).unwrap().get(), 3.0);
    assert_eq!(config.live::<String>("mods.grapple.rope.style").unwrap().get(), "chain");

    assert_has(config.live::<i64>(key).unwrap_err(), "and no `i64`");
    assert!(
        config.live::<String>("mods.grapple.hooks").is_err()
            && config.live::<u8>("mods.grapple.hooks").is_err()
    );
    let gravity = config.api::<Physics>().unwrap().gravity;
    config.set("physics.gravity", -2).unwrap();
    assert_eq!(
        config
            .live("physics.gravity")
            .map(|it: config_core::Live<_>| [it.get(), gravity.get()])
            .unwrap(),
        [-2.0; 2]
    );
    assert!(
        config.live::<bool>("physics.gravity").is_err()
            && config.live::<i64>("mods.grapple.hooks.0").is_err()
    );
}

#[test]
fn a_choice_survives_the_mods_absence_a_new_range_and_another_player() {
    let (data, folder) = (UserData::temporary().unwrap(), tempfile::tempdir().unwrap());
    let in_data = |builder: Builder| builder.user_data(data.clone()).load().unwrap();
    let in_file =
        |builder: Builder| builder.player_file(folder.path().join("p.toml")).load().unwrap();
    for launch in [&in_data as &dyn Fn(Builder) -> Config, &in_file] {
        let (key, narrower) = ("mods.grapple.reach", GRAPPLE.replace("30.0", "20.0"));
        launch(with_mod(GRAPPLE))
            .transaction(|it| it.set(key, 25).and(it.set("mods.grapple.rope.tint.r", 9)))
            .unwrap();
        launch(game()).set("audio.master_volume", 0.25).unwrap();
        let updated = launch(with_mod(&narrower));
        assert_eq!((value(&updated, key), updated.warnings().len()), (json!(8.0), 1));
        updated.set("mods.grapple.hooks", [3]).unwrap();
        drop(updated);

        let config = launch(game());
        config
            .switch_player("second")
            .and(config.declare("mods.grapple", "settings.toml", GRAPPLE))
            .unwrap();
        assert_eq!(value(&config, key), 8.0);
        config.set(key, 4).and(config.switch_player("")).unwrap();
        assert_eq!(
            [key, "mods.grapple.rope.tint.r", "mods.grapple.hooks.0"].map(|it| value(&config, it)),
            [json!(25.0), json!(9), json!(3)]
        );
    }
}

#[test]
fn a_mistake_has_a_line_and_costs_only_that_mod() {
    let doubling: String = (0..15).map(|n| format!("'$defs'.t{n}.anyOf = [{{ '$ref' = '#/$defs/t{0}' }}, {{ '$ref' = '#/$defs/t{0}' }}]\n", n + 1)).collect();
    let many: String = (0..5000).map(|n| format!("properties.p{n}.type = 'boolean'\n")).collect();
    let copies: String =
        (0..99).map(|n| format!("properties.p{n}.'$ref' = '#/$defs/t'\n")).collect();
    let copies =
        format!("{copies}'$defs'.t = {{ type = 'string', title = '{}' }}", "a".repeat(900_000));
    for (text, line, words) in [
        (copies.as_str(), 19, "16 MiB"),
        ("[properties.a]\ntype = 'number'\nmaximun = 3", 3, "did you mean `maximum`"),
        ("[properties.a]\ntype = 'number'\nmaxLength = 3", 3, "needs the `type` \"string\""),
        ("[properties.a]\ntype = 'string'\npattern = '^a'", 3, "`pattern` is not supported"),
        ("[properties.a]\ntype = 'integer'\nenum = [1, '2']", 3, "not of the `type`"),
        ("[properties.a]\ntype = 'float'", 2, "`type` must be"),
        ("[properties.a]\ndefault = 1", 1, "needs a `type`"),
        (
            "[properties.a]\ntype = 'integer'\nmaximum = 3\ndefault = 4",
            4,
            "the default is not valid",
        ),
        (
            "[properties.a]\ntype = 'array'\nitems.type = 'boolean'\nitems.x-cheat = true",
            4,
            "nothing on a part",
        ),
        (
            "[properties.a]\nx-persist = true\nproperties.b.type = 'boolean'",
            2,
            "nothing on a section",
        ),
        ("x-hidden = true\nproperties.a.type = 'boolean'", 1, "nothing on a section"),
        (
            "properties.a.type = 'boolean'\nproperties.b.deprecationMessage = 'Renamed to `c`.'",
            2,
            "same section",
        ),
        ("properties.a.deprecationMessage = 'Renamed to a'", 1, "same section"),
        (
            "[properties.a]\ntype = 'boolean'\ndefault = 4",
            3,
            "not valid: expected true or false, found 4",
        ),
        ("[properties.a]\ntype = 'boolean'\nx-persist = 'yes'", 3, "true or false"),
        ("[properties.a]\ntype = 'string'\nx-merge = true", 1, "not a map"),
        ("[properties.'a.b']\ntype = 'boolean'", 1, "a name has no"),
        ("[properties.a]\n'$ref' = 'http://localhost/a.json'", 2, "a place in this file"),
        ("[properties.a]\n'$ref' = '#/properties/a'", 1, "cannot contain itself"),
        ("[properties.a]\ntype = 'array'\nminItems = 1000000000", 1, "2048 parts"),
        ("[properties.a]\ntype = = 1", 2, ""),
        (
            &format!(
                "properties.a.'$ref' = '#/$defs/t8'\n'$defs'.t15.enum = [{}]\n{doubling}",
                "1, ".repeat(99)
            ),
            2,
            "2048 parts",
        ),
        (&many, 4097, "4096 settings"),
    ] {
        let builder = with_mod(GRAPPLE)
            .declare("mods.bad", "bad.toml", text)
            .embedded("game.toml", "mods.bad.a = 1");
        let config = builder.clone().adjust("mods.bad.a", |it| it.hidden()).load().unwrap();
        let [problem] = &config.warnings()[..] else { panic!("{text}: {:?}", config.warnings()) };
        assert_has(format!("{problem:#}"), words);
        assert_eq!(
            (problem.position().unwrap().0, problem.severity()),
            (line, Severity::Warning),
            "{problem}"
        );
        assert!(
            config.setting("mods.bad.a").is_err() && config.setting("mods.grapple.reach").is_ok()
        );
        assert!(matches!(config.declare("mods.late", "bad.toml", text), Err(Error::Load(_))));
        assert_eq!(errors(builder.strict()).len(), 1);
    }
    assert_has(
        game().load().unwrap().declare("m", "m.json", " ".repeat(2 << 20)).unwrap_err(),
        "1 MiB",
    );
}

#[test]
fn a_taken_key_declares_nothing_and_the_same_text_is_no_mistake() {
    let config = with_mod(GRAPPLE).load().unwrap();
    config.declare("mods.grapple", "settings.toml", GRAPPLE).unwrap();
    assert_has(
        config.declare("mods.grapple", "s.toml", GRAPPLE.replace('8', "9")).unwrap_err(),
        "declared already",
    );
    let taking =
        "properties.fresh.type = 'boolean'\nproperties.grapple.properties.reach.type = 'boolean'";
    assert!(
        config.declare("mods", "s.toml", taking).is_err() && config.setting("mods.fresh").is_err()
    );
    assert!(config.declare("physics", "s.toml", "properties.gravity.type = 'boolean'").is_err());
    assert!(config.declare("physics.gravity", "s.toml", "properties.x.type = 'boolean'").is_err());
    // Both have the variable MODS_GRAPPLE_ROPE_STYLE.
    config.declare("mods.grapple_rope", "s.toml", "properties.style.type = 'boolean'").unwrap();
}

#[test]
fn no_damage_to_a_declaration_panics_or_stops_the_load() {
    let words = [
        "0",
        "-1",
        "1e400",
        "'x'",
        "[]",
        "{}",
        "true",
        "[[1]]",
        "'array'",
        "'object'",
        "{ type = 'null' }",
    ];
    check_seeds(400, |random, story| {
        let mut lines: Vec<_> = GRAPPLE.lines().map(String::from).collect();
        for _ in 0..random.usize(1..4) {
            let (at, from) =
                (random.usize(..lines.len()), lines[random.usize(..lines.len())].clone());
            lines[at] = match from.split_once(" = ") {
                Some((name, _)) if random.bool() => {
                    format!("{name} = {}", random.choice(words).unwrap())
                }
                _ => from,
            };
        }
        story.push(lines.join("\n"));
        let config = with_mod(&story[0]).load()?;
        let mut edit = config.edit();
        let rows = Menu::of(|it| it.key().starts_with("mods.")).rows(&edit).to_vec();
        rows.iter().try_for_each(|row| edit.set(&row.key, &row.value))?;
        same("either rows or a warning", !rows.is_empty() && !config.warnings().is_empty(), false)
    });
}

#[test]
fn what_the_schema_command_writes_is_a_declaration() {
    let derived = game().module::<crate::menu_rows::Kinds>().load().unwrap();
    let schema = derived.schemas().settings().to_value();
    let declared = Config::builder()
        .declare("", "settings.schema.json", schema.to_string())
        .strict()
        .load()
        .unwrap();
    let described = |config: &Config| {
        let all = config
            .settings()
            .into_iter()
            .filter(|it| it.cargo_features().is_empty() && !it.is_secret());
        let all = all.map(|it| {
            (it.key().to_owned(), (it.tier(), it.is_persistent(), it.default_value(), it.kind()))
        });
        all.collect::<std::collections::BTreeMap<_, _>>()
    };
    assert_eq!(described(&declared), described(&derived));
    for (key, new) in [
        ("m.cap", json!({"Frames": 30})),
        ("m.cap", json!({"Frames": 29})),
        ("m.keys.jump", Value::Null),
        ("view.size.width", json!(0)),
    ] {
        let outcome = |config: &Config| {
            config.set(key, &new).ok().map(|()| value(config, config.setting(key).unwrap().key()))
        };
        assert_eq!(outcome(&declared), outcome(&derived), "{key} = {new}");
    }
}

#[test]
fn an_adjustment_shows_everywhere_and_is_checked_at_the_load() {
    let data = UserData::temporary().unwrap();
    let adjusted = || {
        game().adjust("physics.gravity", |it| it.persist().range(-20.0..=0.0).label("g").step(0.5))
    };
    let launch = || adjusted().user_data(data.clone()).load().unwrap();
    let gravity = launch().api::<Physics>().unwrap().gravity;
    assert!(gravity.set(1.0).is_err() && gravity.set(-3.0).is_ok());
    assert_eq!(
        (value(&launch(), "physics.gravity"), gravity.info().label()),
        (json!(-3.0), Some("g"))
    );
    assert_eq!(gravity.info().range(), Some((Included(-20.0), Included(0.0))));
    let schema = &adjusted().schemas().unwrap().settings().to_value()["properties"]["physics"]["properties"]
        ["gravity"];
    assert_eq!(
        [&schema["maximum"], &schema["x-persist"], &schema["x-step"]],
        [&json!(0.0), &json!(true), &json!(0.5)]
    );

    let without_default = || game().adjust("physics.gravity", |it| it.range(-5.0..));
    assert_has(without_default().load().unwrap_err(), "required");
    assert_eq!(
        value(
            &without_default().embedded("a.toml", "physics.gravity = -4").load().unwrap(),
            "physics.gravity"
        ),
        -4.0
    );
    assert!(
        with_mod(GRAPPLE)
            .adjust("mods.grapple.reach", |it| it.cheat())
            .load()
            .unwrap()
            .setting("mods.grapple.reach")
            .unwrap()
            .is_cheat()
    );

    let compile_time = game()
        .load()
        .unwrap()
        .settings()
        .into_iter()
        .find(|it| !it.cargo_features().is_empty())
        .unwrap();
    for (builder, words) in [
        (game().adjust("physics.gravty", |it| it.persist()), "did you mean `physics.gravity`"),
        (game().adjust("physics.gravity", |it| it.range(..=1000.0)), "only be narrowed"),
        (game().adjust("view.passes", |it| it.range(0..=1)), "not a number"),
        (game().adjust(compile_time.key(), |it| it.hidden()), "cannot be adjusted"),
    ] {
        assert_has(builder.load().unwrap_err(), words);
    }
}

#[test]
fn a_default_may_come_from_a_shared_type_or_from_the_fields() {
    let text = "'$defs'.far = { type = 'number', default = 1e300 }\nproperties.a.'$ref' = '#/$defs/far'
        [properties.b]\ntype = 'object'\nx-persist = true\nproperties.v = { type = 'integer', default = 3 }";
    let config = with_mod(text).strict().load().unwrap();
    assert_eq!(
        ["a", "b"].map(|it| value(&config, &format!("mods.grapple.{it}"))),
        [json!(1e300), json!({"v": 3})]
    );
    assert_eq!(config.live::<f32>("mods.grapple.a").unwrap().get(), f32::MAX);
}

#[test]
fn a_choice_follows_two_renames() {
    let data = UserData::temporary().unwrap();
    let launch = |text: &str| with_mod(text).user_data(data.clone()).load().unwrap();
    launch(GRAPPLE).set("mods.grapple.reach", 20).unwrap();
    let former = "[properties.reach]\ndeprecationMessage = 'Renamed to `span`.'
        [properties.span]\ndeprecationMessage = 'Renamed to length.'";
    let config = launch(&(GRAPPLE.replace("reach", "length") + former));
    assert_eq!(value(&config, "mods.grapple.length"), 20.0);
}

#[test]
fn an_update_of_a_mod_that_the_game_adjusts_does_not_stop_the_game() {
    for (from, to, words, keeps_the_rest) in [
        ("reach", "length", "no setting", true),
        ("default = 8", "default = 25", "range that the game allows", false),
        ("30.0", "10.0", "only be narrowed", false),
    ] {
        let builder = with_mod(&GRAPPLE.replace(from, to));
        let config = builder.adjust("mods.grapple.reach", |it| it.range(..=20.0)).load().unwrap();
        assert_has(&config.warnings()[0], words);
        assert_eq!(config.setting("mods.grapple.hooks").is_ok(), keeps_the_rest);
    }
}
