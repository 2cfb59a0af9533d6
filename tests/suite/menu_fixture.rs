//! A game with a preset, a rule across fields and replicated values.

use std::collections::BTreeMap;
use std::time::Duration;

use config_core::{Builder, Config, Edit, Settings, UserData};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fixture::Size;

#[derive(Settings, Debug, PartialEq)]
#[settings(module = "v", validate = ordered)]
pub struct Video {
    #[setting(read_write, persist, preset, default = Quality::High)]
    pub quality: Quality,
    #[setting(read_write, persist, default = 3, range = 0..=9, step = 3, enabled = lit)]
    pub shadows: u32,
    #[setting(read_write, persist, default = 3)]
    pub grass: u32,
    #[setting(readonly, persist, default = 3)]
    pub textures: u32,
    /// The window.
    #[setting(read_write, persist, confirm, default = Size { width: 3, height: 3 })]
    #[setting(label = "window", group = "display")]
    pub size: Size,
    #[setting(read_write, persist, merge, default = [("a".into(), 3)].into())]
    pub keys: BTreeMap<String, u32>,
    #[setting(read_write, persist, default = 10)]
    pub near: u32,
    #[setting(read_write, persist, replicated, default = 100)]
    pub far: u32,
    #[setting(readonly, replicated, default = 60)]
    pub ticks: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    Low,
    Medium,
    High,
}

fn ordered(video: &Video) -> Result<(), &'static str> {
    (video.near <= video.far).then_some(()).ok_or("near is beyond far")
}

fn lit(video: &Video) -> Result<(), &'static str> {
    (video.grass != 99).then_some(()).ok_or("the grass hides them")
}

pub const TABLES: &str = r#"
[presets."v.quality"]
low.v = { shadows = 0, grass = 1, textures = 1 }
medium.v = { grass = 2 }
"#;

pub fn video(file: &str) -> Builder {
    Config::builder().module::<Video>().embedded("s.toml", file)
}

pub fn launch(data: &UserData) -> Config {
    video(TABLES).user_data(data.clone()).strict().load().unwrap()
}

pub fn numbers<const N: usize>(config: &Config, keys: [&str; N]) -> [u32; N] {
    keys.map(|key| config.get(&format!("v.{key}")).unwrap())
}

/// Applies an edit that may have changed the window's size.
pub fn try_and_confirm(edit: &mut Edit) {
    edit.try_for(Duration::from_secs(1)).unwrap().confirm().unwrap();
}
