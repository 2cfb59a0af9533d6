//! What the derive accepts, and what registration refuses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use config_core::{Config, Error, Settings, Tier, ValueKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::fixture::*;

mod without_prelude {
    #![no_implicit_prelude]
    #![allow(dead_code, non_upper_case_globals)]

    struct Option;
    struct Result;
    struct Some;
    const value: () = ();
    type Meters = f32;

    /// Awkward names.
    #[derive(::config_core::Settings)]
    #[settings(module = "odd", rename_all = "kebab-case")]
    pub struct Odd {
        #[setting(read_write, default = 2.0, range = 0.0..)]
        pub r#type: Meters,
        #[setting(readonly, default = "x")]
        pub get: ::std::string::String,
        #[setting(feature = "present")]
        pub r#fn: bool,
        #[setting(read_write, range = ..=5_000_000_000)]
        pub clone: u64,
        #[setting(read_write)]
        private_one: bool,
        #[cfg(feature = "absent")]
        #[setting(read_write)]
        pub gone: NoSuchType,
    }
}

#[test]
fn awkward_declarations_work() {
    use without_prelude::Odd;
    let config = Config::builder().module::<Odd>().load().unwrap();
    let keys: Vec<_> = config.settings().iter().map(|setting| setting.key().to_owned()).collect();
    assert_eq!(keys, ["odd.type", "odd.get", "odd.fn", "odd.clone", "odd.private-one"]);
    let odd = config.api::<Odd>().unwrap().clone();
    assert_eq!(
        (odd.r#type.get(), odd.get.get(), odd.r#fn.get(), Odd::FN),
        (2.0, "x".into(), true, true)
    );
    assert!(odd.clone.set(5_000_000_000).is_ok() && odd.clone.set(5_000_000_001).is_err());
}

mod seconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(time: &Duration, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_f32(time.as_secs_f32())
    }

    pub fn deserialize<'a, D: Deserializer<'a>>(source: D) -> Result<Duration, D::Error> {
        Duration::try_from_secs_f32(f32::deserialize(source)?).map_err(D::Error::custom)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tree {
    children: Vec<Tree>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind")]
pub enum Light {
    Sun { power: f32 },
    Panel(Size),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub enum Side {
    Left,
    Right,
}

#[derive(Settings)]
#[settings(module = "rich", rename_all = "camelCase")]
pub struct Rich {
    #[setting(read_write, with = seconds, schema = f32, range = 0..60, alias = "old.delay")]
    time_out: Duration,
    #[setting(readonly, default = "saves")]
    folder: PathBuf,
    #[setting(read_write)]
    tree: Tree,
    #[setting(read_write)]
    light: Option<Light>,
    #[setting(read_write, default = BTreeMap::from([(Side::Left, 1)]))]
    sides: BTreeMap<Side, u8>,
    #[setting(read_write, merge)]
    rooms: BTreeMap<u8, Size>,
    #[setting(read_write)]
    pair: (u8, BTreeSet<char>),
}

#[test]
fn any_serde_type_can_be_a_setting() {
    let file = json!({"old": {"delay": 1.5}, "rich": {
        "tree": {"children": [{"children": []}]},
        "light": {"kind": "Panel", "width": 1, "height": 2},
        "sides": {"Right": 2},
        "rooms": {"1": {"width": 1, "height": 2}},
        "pair": [1, ["a"]]}});
    let builder = Config::builder().module::<Rich>().embedded("s.json", file.to_string()).strict();
    let config = builder.overrides(["rich.rooms.1.width=9"]).load().unwrap();
    let rich = config.snapshot::<Rich>().unwrap();
    assert_eq!((rich.time_out, rich.folder), (Duration::from_millis(1500), "saves".into()));
    assert_eq!(rich.light, Some(Light::Panel(Size { width: 1, height: 2 })));
    assert_eq!(rich.sides, BTreeMap::from([(Side::Right, 2)]));
    assert_eq!((rich.rooms[&1], rich.tree.children.len()), (Size { width: 9, height: 2 }, 1));

    let time_out = config.api::<Rich>().unwrap().time_out;
    time_out.set(Duration::new(12, 345_678_901)).unwrap();
    assert_eq!(time_out.get(), Duration::new(12, 345_678_901));
    assert_has(time_out.set(Duration::from_secs(60)).unwrap_err(), "at least 0 and below 60");
    assert_has(config.set("rich.timeOut", "x").unwrap_err(), "expected a number");
    assert_has(
        config.set("rich.light", json!({"kind": "Sun", "powr": 1})).unwrap_err(),
        "`power` is missing",
    );
}

#[test]
fn metadata_describes_each_setting_and_listings_omit_hidden_ones() {
    let config = game().load().unwrap();
    let volume = config.setting("audio.volume").unwrap();
    assert_eq!((volume.key(), volume.module()), ("audio.master_volume", "audio"));
    assert_eq!((volume.tier(), volume.kind()), (Tier::ReadWrite, ValueKind::Float));
    assert_eq!(
        (volume.doc(), volume.default_value()),
        ("The loudness of everything.".into(), Some(json!(0.8)))
    );
    assert_eq!(config.setting("net.relay").unwrap().missing_feature(), Some("absent"));
    assert!(config.setting("view.wireframe").unwrap().is_hidden());
    assert!(config.settings().iter().all(|setting| setting.key() != "view.wireframe"));
}

#[test]
fn a_required_value_may_come_in_parts_but_must_come() {
    #[derive(Settings)]
    #[settings(module = "m")]
    struct Needy {
        #[setting(readonly, required)]
        size: Size,
    }
    let builder = || Config::builder().module::<Needy>();
    assert_has(&errors(builder().lenient())[0], "`m.size`: this setting is required");
    let config = builder().overrides(["m.size.width=1", "m.size.height=2"]).load().unwrap();
    assert_eq!(config.api::<Needy>().unwrap().size.read(), &Size { width: 1, height: 2 });
}

macro_rules! refused {
    ($words:literal, $(#[$options:meta])? { $($fields:tt)* }) => {{
        #[derive(Settings)]
        #[settings(module = "audio")]
        $(#[$options])?
        struct Faulty { $($fields)* }
        match game().module::<Faulty>().load() {
            Err(Error::Declaration(message)) => assert_has(message, $words),
            other => panic!("{other:?}"),
        }
    }};
}

#[test]
fn registration_catches_what_the_macro_cannot_see() {
    type Name = String;
    fn never<T>(_: &T) -> Result<(), &'static str> {
        Err("never")
    }
    refused!("default of `audio.a`", { #[setting(readonly, range = 1..)] a: u8 });
    refused!("default of `audio.a`", { #[setting(readonly, default = f32::NAN)] a: f32 });
    refused!("default of `audio.a`", { #[setting(readonly, validate = never)] a: u8 });
    refused!("default of `audio.a`", { #[setting(readonly, schema = String)] a: u8 });
    refused!("`audio.a.width`", { #[setting(readonly, default = Size { width: 0, height: 0 })] a: Size });
    refused!("defaults of `audio`", #[settings(validate = never)] { #[setting(readonly)] a: u8 });
    refused!("not a number", { #[setting(readonly, range = 0..1)] a: Name });
    refused!("not a map", { #[setting(readonly, merge)] a: Name });
    refused!("declared twice", { #[setting(readonly)] volume: u8 });
    refused!("both a setting and a section", { #[setting(readonly, alias = "net.port.a")] a: u8 });
    refused!("variable AUDIO_MASTER_VOLUME", { #[setting(readonly, rename = "master-volume")] a: u8 });
}

#[test]
fn keys_with_the_same_letters_keep_their_own_variables() {
    #[derive(Settings)]
    #[settings(module = "a")]
    struct Alike {
        #[setting(readonly)]
        set_up: u8,
        #[setting(readonly)]
        setup: u8,
        #[setting(readonly)]
        größe: u8,
    }
    let variables =
        [("G_A_SET_UP", "1"), ("G_A_SETUP", "2"), ("G_A_GRößE", "3"), ("G_AS_ETUP", "4")];
    let config = Config::builder().module::<Alike>().env_from("G", variables).load().unwrap();
    assert_eq!(value(&config, "a.set_up"), 1);
    assert_eq!(value(&config, "a.setup"), 2);
    assert_eq!(value(&config, "a.größe"), 3);
    assert_has(&config.warnings()[0], "G_AS_ETUP names no setting");
}

#[test]
fn the_readme_shows_the_smallest_example() {
    let (_, code) =
        include_str!("../../config-core/examples/smallest.rs").split_once("\n\n").unwrap();
    assert_has(include_str!("../../README.md"), &format!("```rust\n{code}```"));
}

#[test]
fn the_readme_shows_the_figment_example_that_runs() {
    let example = include_str!("../../config-core/examples/with_figment.rs");
    let body = example.lines().skip_while(|line| !line.starts_with("fn main")).skip(1).take(4);
    let code: String = body.map(|line| format!("{}\n", line.trim_start())).collect();
    assert_has(include_str!("../../README.md"), &format!("```rust\n{code}```"));
}
