//! Levels: each is a Rhai script, which gives a map and the logic that goes with it.

mod map;
mod script;
mod settings;

use std::sync::Arc;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::geometry::Area;
pub use map::Map;
pub use script::{Cue, Script};
pub use settings::{LevelSettings, SECTION};

const MAX_PLATFORMS: usize = 64;

/// A level that compiled, and whose functions each ran once.
pub struct Level {
    /// What the player sees it called.
    pub title: String,
    /// The tiles.
    pub map: Map,
    /// The look.
    pub colors: Colors,
    /// The logic.
    pub script: Script,
    /// What it declares beside its script.
    pub settings: Option<Arc<LevelSettings>>,
}

/// A level's colours, each as `0xRRGGBB`.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Colors {
    /// The top of the sky.
    pub sky: u32,
    /// The bottom of the sky.
    pub horizon: u32,
    /// The nearest hills.
    pub hills: u32,
    /// The top of the ground.
    pub grass: u32,
    /// The rest of the ground.
    pub soil: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Layout {
    title: String,
    map: Vec<String>,
    #[serde(default)]
    colors: Colors,
}

/// A script may write `3` or `3.0`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Platform {
    x: serde_json::Number,
    y: serde_json::Number,
    width: serde_json::Number,
}

impl Level {
    /// Compiles and tries the script. `name` is for messages.
    pub fn load(name: &str, bytes: &[u8], settings: Option<LevelSettings>) -> Result<Self> {
        let settings = settings.map(Arc::new);
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let script = Script::compile(name, &text, settings.clone())?;
        let (layout, _) = script.call::<Layout>("layout", ())?;
        let Layout { title, map, colors } =
            layout.with_context(|| format!("{name} has no `fn layout()`"))?;
        let map = Map::parse(&map).map_err(|error| {
            let line = error.downcast_ref::<map::BadRow>().and_then(|row| row.line_in(&text, &map));
            let place = line.map_or(String::new(), |line| format!(" (line {line})"));
            anyhow::anyhow!("{name}: the map is not valid: {error}{place}")
        })?;
        let level = Self { title, map, colors, script, settings };
        level.platforms(0.0)?;
        level.on_coin(1)?;
        Ok(level)
    }

    /// The moving platforms at `time` seconds into the level.
    pub fn platforms(&self, time: f32) -> Result<Vec<Area>> {
        let (platforms, _) = self.script.call::<Vec<Platform>>("platforms", (f64::from(time),))?;
        let platforms = platforms.unwrap_or_default();
        let name = self.script.name();
        anyhow::ensure!(platforms.len() <= MAX_PLATFORMS, "{name}: over {MAX_PLATFORMS} platforms");
        let tiles = |number: serde_json::Number| {
            let near = number.as_f64().filter(|tiles| tiles.abs() <= 1000.0);
            near.map(|tiles| tiles as f32)
                .with_context(|| format!("{name}: a platform is beyond 1000 tiles, at {number}"))
        };
        let area = |Platform { x, y, width }| {
            Ok(Area { x: tiles(x)?, y: tiles(y)?, width: tiles(width)?, height: 0.5 })
        };
        platforms.into_iter().map(area).collect()
    }

    /// The gold that the `taken`th coin is worth, and what else the script wants done.
    pub fn on_coin(&self, taken: usize) -> Result<(i64, Vec<Cue>)> {
        let total = self.map.coins.len();
        let (gold, cues) = self.script.call("on_coin", (taken as i64, total as i64))?;
        Ok((gold.flatten().unwrap_or(1), cues))
    }
}

impl Default for Colors {
    fn default() -> Self {
        Self { sky: 0x58a6e8, horizon: 0xd9f1f4, hills: 0x5fae8e, grass: 0x7ccb52, soil: 0x8a5a44 }
    }
}
