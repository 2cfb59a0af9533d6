//! Loads the `settings.json` that Cocos Creator writes into a built game.
//!
//! ```text
//! cargo run -p config-core --example cocos -- settings.json --set screen.designResolution.width=800
//! ```

use std::process::ExitCode;

use config_core::{Builder, Config, Error, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the game fits the screen.
#[derive(Settings)]
#[settings(module = "screen", rename_all = "camelCase")]
struct Screen {
    /// Whether the game's frame fills the screen exactly.
    #[setting(readonly, default = true)]
    exact_fit_screen: bool,
    /// The size that the scenes were laid out for.
    #[setting(read_write, default = Resolution { width: 960, height: 640, policy: 4 })]
    design_resolution: Resolution,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Resolution {
    width: u32,
    height: u32,
    /// The number of the engine's fit policy.
    policy: u8,
}

/// How the game starts.
#[derive(Settings)]
#[settings(module = "launch", rename_all = "camelCase")]
struct Launch {
    /// The first scene.
    #[setting(readonly, required)]
    launch_scene: String,
}

/// The simulation.
#[derive(Settings)]
#[settings(module = "physics", rename_all = "camelCase")]
struct Physics {
    /// The backend's name.
    #[setting(readonly)]
    physics_engine: String,
    /// The acceleration of a falling body.
    #[setting(read_write, default = Vector { x: 0.0, y: -10.0, z: 0.0 }, unit = "m/s²")]
    gravity: Vector,
    /// Whether bodies at rest stop being simulated.
    #[setting(read_write, default = true)]
    allow_sleep: bool,
    /// The speed below which a body is at rest.
    #[setting(read_write, default = 0.1, range = 0.0..)]
    sleep_threshold: f32,
    /// Whether the engine steps the simulation itself.
    #[setting(read_write, default = true)]
    auto_simulation: bool,
    /// The length of one step.
    #[setting(read_write, default = 1.0 / 60.0, range = 0.001..=1.0, unit = "s")]
    fixed_time_step: f32,
    /// The most steps in one frame.
    #[setting(read_write, default = 1, range = 1..)]
    max_sub_steps: u32,
    /// The material of a collider that has none: an asset's id, or a table of coefficients.
    #[setting(readonly)]
    default_material: serde_json::Value,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Vector {
    x: f32,
    y: f32,
    z: f32,
}

/// The picture shown while the game loads.
#[derive(Settings)]
#[settings(module = "splashScreen", rename_all = "camelCase")]
struct SplashScreen {
    /// The logo's scale.
    #[setting(readonly, default = 1.0, range = 0.0..)]
    display_ratio: f32,
    /// How long it stays.
    #[setting(readonly, default = 2000, unit = "ms")]
    total_time: u32,
    /// The corner of the engine's watermark.
    #[setting(readonly, default = "default")]
    watermark_location: String,
    /// Whether the logo is fitted to the screen.
    #[setting(readonly, default = true)]
    auto_fit: bool,
    /// The logo, as a data URL.
    #[setting(readonly, hidden, rename = "base64src")]
    logo: String,
    /// The background, as a data URL.
    #[setting(readonly, hidden, rename = "bgBase64")]
    background: String,
}

/// The rest of the file, which this program only queries.
const OTHER_SECTIONS: [&str; 7] =
    ["CocosEngine", "engine", "animation", "assets", "plugins", "scripting", "rendering"];

fn main() -> ExitCode {
    let Some(builder) = from_arguments() else {
        eprintln!("usage: cocos FILE... [--set KEY=VALUE]...");
        return ExitCode::from(2);
    };
    show(builder)
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn from_arguments() -> Option<Builder> {
    let mut arguments = std::env::args().skip(1).peekable();
    arguments.peek()?;
    let mut builder = Config::builder();
    while let Some(argument) = arguments.next() {
        builder = match argument.as_str() {
            "--set" => builder.overrides([arguments.next()?]),
            option if option.starts_with("--") => return None,
            file => builder.file(file),
        };
    }
    Some(builder)
}

fn show(builder: Builder) -> Result<(), Error> {
    let builder =
        builder.module::<Screen>().module::<Launch>().module::<Physics>().module::<SplashScreen>();
    let config = OTHER_SECTIONS.into_iter().fold(builder, Builder::passthrough).load()?;
    for warning in config.warnings() {
        eprintln!("{warning}\n");
    }

    let loaded = config.build_settings();
    let Resolution { width, height, policy } = loaded.module::<Screen>()?.design_resolution;
    let Vector { x, y, z } = loaded.module::<Physics>()?.gravity;
    let splash = loaded.module::<SplashScreen>()?;
    println!("engine version:    {}", loaded.query("CocosEngine").unwrap_or_default());
    println!("design resolution: {width} × {height}, policy {policy}");
    println!("gravity:           ({x}, {y}, {z})");
    println!("launch scene:      {}", loaded.module::<Launch>()?.launch_scene);
    println!(
        "splash screen:     {} ms, with a logo of {} bytes",
        splash.total_time,
        splash.logo.len()
    );
    Ok(())
}
