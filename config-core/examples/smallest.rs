//! Declares two settings, loads them, and changes one.

use config_core::{Config, Settings};

/// How the scene fits the window.
#[derive(Settings)]
#[settings(module = "view")]
struct View {
    /// Smooths the edges of shapes.
    #[setting(readonly, default = true)]
    anti_alias: bool,
    /// Magnifies the scene.
    #[setting(read_write, default = 1.0, range = 0.5..=4.0)]
    zoom: f32,
}

fn main() -> Result<(), config_core::Error> {
    let config = Config::builder()
        .module::<View>()
        .optional_file("settings.json") // {"view": {"zoom": 2}}
        .env("GAME") // GAME_VIEW_ZOOM=2
        .load()?;
    for warning in config.warnings() {
        eprintln!("{warning}");
    }

    let view = config.api::<View>()?;
    println!("anti-alias {}, zoom {}", view.anti_alias.get(), view.zoom.get());

    let mut zoom = view.zoom.watch();
    view.zoom.set(3.0)?;
    assert_eq!(zoom.changed(), Some(3.0));
    assert!(view.zoom.set(9.0).is_err()); // out of range, and never clamped
    Ok(())
}
