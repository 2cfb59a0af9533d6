//! The declarations that most tests share.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use config_core::{Builder, Config, Error, Modules, Problem, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The picture.
#[derive(Settings, Debug, PartialEq)]
#[settings(module = "view")]
pub struct View {
    /// The size of the picture.
    #[setting(read_write, persist, default = Size { width: 960, height: 540 })]
    pub size: Size,
    /// Smooths edges.
    #[setting(readonly, persist, default = true)]
    pub anti_alias: bool,
    #[setting(readonly, default = 2)]
    pub buffers: u8,
    #[setting(feature = "absent")]
    pub profiling: bool,
    #[setting(read_write, default = Mode::A { x: 1 })]
    pub mode: Mode,
    #[setting(read_write, default = vec!["a".into(), "b".into()])]
    pub passes: Vec<String>,
    #[setting(read_write, default = Some(60), range = 1..=240)]
    pub cap: Option<u32>,
    #[setting(read_write, hidden)]
    pub wireframe: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Size {
    #[schemars(range(min = 1))]
    pub width: u32,
    pub height: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum Mode {
    /// No mode.
    Off,
    A {
        x: i32,
    },
    B {
        y: i32,
    },
}

#[derive(Settings)]
#[settings(module = "audio")]
pub struct Audio {
    /// The loudness of everything.
    #[setting(read_write, persist, default = 0.8, range = 0.0..=1.0, alias = "volume")]
    pub master_volume: f32,
}

#[derive(Settings)]
#[settings(module = "physics")]
pub struct Physics {
    #[setting(read_write, default = -9.8, range = -100..=100, unit = "m/s²")]
    pub gravity: f32,
    #[setting(read_write, default = 1.0, cheat)]
    pub drag: f32,
}

#[derive(Settings)]
#[settings(module = "player")]
pub struct Player {
    #[setting(read_write, persist, default = "Pip", validate = not_blank)]
    pub name: String,
    #[setting(read_write, default = BTreeMap::from([("a".into(), 1)]))]
    pub scores: BTreeMap<String, u32>,
}

fn not_blank(name: &str) -> Result<(), &'static str> {
    if name.trim().is_empty() { Err("a name cannot be blank") } else { Ok(()) }
}

#[derive(Settings)]
#[settings(module = "input")]
pub struct Input {
    #[setting(read_write, persist, merge, default = BTreeMap::from([("Space".into(), Action::Jump)]))]
    pub bindings: BTreeMap<String, Action>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Left,
    Jump,
}

#[derive(Settings)]
#[settings(module = "net")]
pub struct Net {
    #[setting(read_write, secret, default = "hunter1")]
    pub token: String,
    #[setting(read_write, default = 80)]
    pub port: u16,
    #[setting(read_write, requires = "absent")]
    pub relay: Option<String>,
}

#[derive(Settings, Debug, PartialEq)]
#[settings(module = "camera", validate = ordered)]
pub struct Camera {
    #[setting(read_write, persist, default = 1)]
    pub near: u32,
    #[setting(read_write, default = 10)]
    pub far: u32,
    #[setting(read_write, default = 60)]
    pub fov: u32,
}

fn ordered(camera: &Camera) -> Result<(), &'static str> {
    if camera.near < camera.far { Ok(()) } else { Err("`near` must be less than `far`") }
}

pub fn modules() -> Modules {
    let modules = Modules::new().with::<View>().with::<Audio>().with::<Physics>().with::<Player>();
    modules.with::<Input>().with::<Net>().with::<Camera>()
}

pub fn game() -> Builder {
    Config::builder().modules(modules())
}

pub fn json_file(text: &str) -> Builder {
    game().embedded("s.json", text)
}

#[track_caller]
pub fn value(config: &Config, key: &str) -> Value {
    config.get(key).unwrap()
}

/// The problems of a load that must fail.
#[track_caller]
pub fn errors(builder: Builder) -> Vec<Problem> {
    match builder.load() {
        Err(Error::Load(problems)) => problems.to_vec(),
        other => panic!("expected a failed load, got {other:?}"),
    }
}

pub fn lines(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(|problem| format!("{problem:#}")).collect()
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// Every file under `folder` with its content, by its path from there.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let found = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let found = found.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path());
    found.map(|path| (path.strip_prefix(folder).unwrap().into(), fs::read(path).unwrap())).collect()
}

pub fn folder_of(files: &BTreeMap<PathBuf, Vec<u8>>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    folder
}

/// Calls `attempt` until it gives something.
#[track_caller]
pub fn wait_for<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "waited in vain");
        std::thread::sleep(Duration::from_millis(2));
    }
}
