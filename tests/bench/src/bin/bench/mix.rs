//! A load of what games really have: enums, structs, lists and maps beside the scalars.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};
use config_core::{Config, Settings};
use config_core_bench::files::scratch;
use config_core_bench::peers::is_json;
use config_core_bench::race::{race, timed};
use figment::Figment;
use figment::providers::{Format, Json, Toml};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const ROUNDS: usize = 101;
const MODULES: usize = 20;

#[derive(Settings, Clone, PartialEq, Serialize, Deserialize)]
#[settings(module = "options", read_write, default)]
#[serde(default)]
struct Options {
    #[setting(default = 1.0, range = 0.0..=1.0)]
    volume: f32,
    vsync: bool,
    language: String,
    quality: Quality,
    window: Window,
    size: Size,
    tint: [f32; 3],
    mods: Vec<String>,
    #[setting(merge)]
    bindings: BTreeMap<String, Vec<Button>>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Quality {
    #[default]
    Low,
    High,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Window {
    #[default]
    Borderless,
    Exclusive {
        monitor: u32,
        hertz: u32,
    },
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Size {
    width: u32,
    height: u32,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
enum Button {
    Key(String),
    Pad(u8),
}

type Modules = BTreeMap<String, Options>;

pub fn run() -> Result<()> {
    let buttons = |index| vec![Button::Key(format!("Key{index}")), Button::Pad(index)];
    let options = Options {
        volume: 0.5,
        vsync: true,
        language: "pt-BR".into(),
        quality: Quality::High,
        window: Window::Exclusive { monitor: 1, hertz: 144 },
        size: Size { width: 1920, height: 1080 },
        tint: [1.0, 0.5, 0.25],
        mods: vec!["grapple".into(), "jetpack".into()],
        bindings: (0..10).map(|index| (format!("action{index}"), buttons(index))).collect(),
    };
    let due: Modules =
        (0..MODULES).map(|index| (format!("module{index}"), options.clone())).collect();
    let folder = scratch()?;
    for (format, text) in
        [("JSON", serde_json::to_string_pretty(&due)?), ("TOML", toml::to_string(&due)?)]
    {
        let file = &folder.path().join(format!("mix.{}", format.to_lowercase()));
        fs::write(file, text)?;
        let ours = || {
            let builder =
                due.keys().fold(Config::builder(), |all, name| all.module_at::<Options>(name));
            let config = builder.file(file).strict().load()?;
            let module = |name: &String| Ok((name.clone(), config.snapshot_at(name)?));
            Ok((due.keys().map(module).collect::<Result<_>>()?, Some(config)))
        };
        let figment = || {
            let layers = if is_json(file) {
                Figment::from(Json::file(file))
            } else {
                Figment::from(Toml::file(file))
            };
            Ok((layers.extract()?, None))
        };
        let checked = |load: &dyn Fn() -> Result<(Modules, Option<Config>)>| {
            let (seconds, (loaded, _)) = timed(load)?;
            ensure!(loaded == due, "other values were loaded");
            Ok(seconds)
        };
        let [ours, figment] = race(
            ROUNDS,
            [("ours", &mut || checked(&ours)), ("figment", &mut || checked(&figment))],
        )?;
        ours.beside(&figment, &format!("Load a game's mix of types, {format}"), None);
    }
    Ok(())
}
