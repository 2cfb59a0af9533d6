//! Options on the struct, the top level as a section, resetting a section, and figment's view.

use config_core::figment::Figment;
use config_core::schema::Format;
use config_core::{Config, Settings, Tier, UserData};
use serde_json::json;

use crate::fixture::*;

#[derive(Settings, Debug, PartialEq)]
#[settings(module = "", read_write, persist, default)]
struct Flat {
    #[setting(default = 90)]
    fov: u32,
    title: String,
    #[setting(persist = false)]
    debug: bool,
    #[setting(readonly, default = 4)]
    threads: u8,
    #[setting(feature = "present")]
    tracing: bool,
}

#[test]
fn the_structs_options_are_its_fields_defaults() {
    let config = Config::builder().module::<Flat>().load().unwrap();
    let settings = config.settings();
    let declared: Vec<_> =
        settings.iter().map(|s| (s.key(), s.tier(), s.is_persistent())).collect();
    let expected = [
        ("fov", Tier::ReadWrite, true),
        ("title", Tier::ReadWrite, true),
        ("debug", Tier::ReadWrite, false),
        ("threads", Tier::ReadOnly, true),
        ("tracing", Tier::Feature, false),
    ];
    assert_eq!(declared, expected);

    let defaults = Flat { fov: 90, title: String::new(), debug: false, threads: 4, tracing: true };
    assert_eq!((&Flat::default(), &config.snapshot().unwrap()), (&defaults, &defaults));
}

#[test]
fn top_level_keys_come_from_every_layer_beside_other_modules() {
    let data = UserData::temporary().unwrap();
    let launch = game().module::<Flat>().user_data(data).tag("tv").strict();
    let config = (launch.clone().embedded("s.toml", "fov = 70\nnet.port = 1\nwhen.tv.threads = 2"))
        .env_from("X", [("X_DEBUG", "on")])
        .load()
        .unwrap();
    config.set("title", "Mine").unwrap();
    let expected = Flat { fov: 70, title: "Mine".into(), debug: true, threads: 2, tracing: true };
    assert_eq!(config.snapshot::<Flat>().unwrap(), expected);
    assert_eq!(value(&launch.clone().load().unwrap(), "title"), "Mine");
    assert_has(&errors(launch.clone().embedded("s.toml", "fob = 1"))[0], "did you mean `fov`?");

    let schema = jsonschema::validator_for(config.schemas().settings().as_value()).unwrap();
    assert!(schema.is_valid(&json!({"fov": 1, "when": {"tv": {"fov": 2}}})));
    assert!(!schema.is_valid(&json!({"fov": "wide"})));
    for (name, format) in [("s.json", Format::Json), ("s.toml", Format::Toml)] {
        let template = config.schemas().template(format);
        assert_has(&template, "fov");
        launch.clone().embedded(name, template).load().unwrap();
    }
}

#[test]
fn resetting_a_section_takes_back_all_that_can_be() {
    let launch = game().user_data(UserData::temporary().unwrap());
    let config = launch.clone().load().unwrap();
    config.set("view.size.width", 1).unwrap();
    config.set_temporary("view.cap", 2).unwrap();
    config.set_on_restart("view.anti_alias", false).unwrap();
    config.set("audio.master_volume", 0.5).unwrap();

    config.reset("view").unwrap();
    let defaults = game().load().unwrap().snapshot::<View>().unwrap();
    assert_eq!(config.snapshot::<View>().unwrap(), defaults);
    let next = launch.load().unwrap();
    assert_eq!(next.snapshot::<View>().unwrap(), defaults);
    assert_eq!(value(&next, "audio.master_volume"), 0.5);

    config.reset("").unwrap();
    assert_eq!(value(&config, "audio.master_volume"), 0.8);
    assert_has(config.reset("veiw").unwrap_err(), "unknown key");
}

#[test]
fn a_section_is_reset_in_one_step() {
    let config = game().load().unwrap();
    config.set("camera.far", 500).unwrap();
    config.set("camera.near", 50).unwrap();
    assert!(config.reset("camera.far").is_err());
    config.reset("camera").unwrap();
    assert_eq!(config.snapshot::<Camera>().unwrap(), Camera { near: 1, far: 10, fov: 60 });
}

#[test]
fn build_settings_are_a_figment_provider() {
    let file = r#"{"view": {"size": {"width": 8}}, "mods": {"count": 3}}"#;
    let config = json_file(file).passthrough("mods").load().unwrap();
    config.set("view.size.width", 9).unwrap();

    let figment = Figment::from(config.build_settings());
    assert_eq!(figment.extract_inner::<Size>("view.size").unwrap(), Size { width: 8, height: 540 });
    assert_eq!(figment.extract_inner::<u32>("mods.count").unwrap(), 3);

    let copy = game().passthrough("mods").provider(config.build_settings()).load().unwrap();
    assert_eq!(
        &copy.snapshot::<View>().unwrap(),
        config.build_settings().module::<View>().unwrap()
    );
}

#[test]
fn two_keys_never_share_a_variable_in_whichever_order_they_come() {
    #[derive(Settings)]
    #[settings(module = "a", readonly)]
    struct Outer {
        b_c: u8,
        #[setting(alias = "x.y_z")]
        moved: u8,
    }
    #[derive(Settings)]
    #[settings(module = "a.b", readonly)]
    struct Inner {
        c: u8,
        z: u8,
    }
    #[derive(Settings)]
    #[settings(module = "s", readonly)]
    struct Similar {
        max_fps: u8,
        #[setting(rename = "maxFps")]
        camel: u8,
    }
    let outer = || Config::builder().module::<Outer>();
    for section in ["a.b", "a_b", "A-b", "x.y"] {
        let inner_first = Config::builder().module_at::<Inner>(section).module::<Outer>();
        for builder in [outer().module_at::<Inner>(section), inner_first] {
            assert_has(builder.load().unwrap_err(), "would share the environment variable");
        }
        assert!(outer().load().unwrap().register_at::<Inner>(section).is_err());
    }
    assert_has(Config::builder().module::<Similar>().load().unwrap_err(), "S_MAX_FPS");

    let variables = [("X_A_B_C", "1"), ("X_A_D_C", "2")];
    let config = outer().module_at::<Inner>("a.d").env_from("X", variables).load().unwrap();
    assert_eq!([value(&config, "a.b_c"), value(&config, "a.d.c")], [1, 2]);
}
