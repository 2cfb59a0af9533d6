use config_core::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the scene fits the window.
#[derive(Settings)]
#[settings(module = "view")]
pub struct ViewSettings {
    /// The size of the picture that the scene is drawn for.
    #[setting(read_write, default = Resolution { width: 960, height: 540 }, unit = "px")]
    pub design_resolution: Resolution,
    /// How that picture is scaled to a window of another shape.
    #[setting(read_write, persist, default = Fit::ShowAll)]
    pub fit: Fit,
    /// Smooths the edges of shapes.
    #[setting(readonly, persist, default = true)]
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
