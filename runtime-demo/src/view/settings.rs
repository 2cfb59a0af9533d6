use config_core::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the scene fits the window.
#[derive(Settings)]
#[settings(module = "view")]
pub struct ViewSettings {
    /// The size of the picture that the scene is drawn for.
    #[setting(read_write, remote, default = Resolution { width: 960, height: 540 }, unit = "px")]
    pub design_resolution: Resolution,
    /// How that picture is scaled to a window of another shape.
    #[setting(read_write, remote, persist(device), default = Fit::ShowAll)]
    pub fit: Fit,
    /// The share of the design resolution that is drawn. Less is faster, and more blurred.
    #[setting(read_write, remote, persist(device), confirm, default = 100, range = 25..=100, step = 25, unit = "%")]
    pub render_scale: u32,
    /// Chooses the scenery and anti-aliasing together.
    #[setting(read_write, persist(device), preset, default = Quality::High)]
    pub quality: Quality,
    /// How much is drawn behind the level.
    #[setting(read_write, remote, persist(device), default = Scenery::Full)]
    pub scenery: Scenery,
    /// Smooths the edges of shapes.
    #[setting(readonly, persist(device), default = true)]
    pub anti_alias: bool,
    /// Draws the frame-time overlay.
    #[setting(feature = "profiling")]
    pub profiling: bool,
}

/// A size in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Resolution {
    /// Across.
    #[schemars(range(min = 16, max = 8192))]
    pub width: u32,
    /// Down.
    #[schemars(range(min = 16, max = 8192))]
    pub height: u32,
}

/// A way to scale the picture to the window.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// All of the picture shows, with bars where the window is larger.
    ShowAll,
    /// The window is filled, and the picture is cropped.
    NoBorder,
    /// The picture is as wide as the window.
    FixedWidth,
    /// The picture is as high as the window.
    FixedHeight,
    /// The picture is stretched to the window.
    ExactFit,
}

/// A preset, whose tables are in `settings.json`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// For the slowest machines.
    Low,
    /// Smooth, with less scenery.
    Medium,
    /// Everything.
    High,
}

/// What is behind the level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scenery {
    /// The colours of the sky.
    Bare,
    /// Also hills and trees.
    Hills,
    /// Also the sun, clouds and stars.
    Full,
}
