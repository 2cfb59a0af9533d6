//! Times an idle frame of the panel with 900 settings beside one with 50: `idle_frame [FRAMES]`. It opens no window.

use std::time::{Duration, Instant};

use config_core::{Config, Error, Settings};
use config_core_egui::SettingsPanel;

#[derive(Settings)]
#[settings(module = "part", read_write)]
struct Part {
    enabled: bool,
    #[setting(range = 0.0..=1.0)]
    strength: f32,
    count: u32,
    path: String,
    offset: [f32; 2],
}

fn median_frame(settings: usize, frames: usize) -> Result<Duration, Error> {
    let sections = (0..settings / 5).map(|index| format!("part{index}"));
    let config =
        sections.fold(Config::builder(), |builder, at| builder.module_at::<Part>(at)).load()?;
    let (context, mut panel) = (egui::Context::default(), SettingsPanel::for_developer(&config));
    let screen_rect = Some(egui::Rect::from_min_size(egui::Pos2::ZERO, egui::vec2(800.0, 600.0)));
    let frame = |_| {
        let start = Instant::now();
        let mut output = context
            .run_ui(egui::RawInput { screen_rect, ..Default::default() }, |ui| {
                _ = ui.add(&mut panel)
            });
        output.textures_delta.clear();
        assert!(!context.tessellate(output.shapes, 1.0).is_empty());
        start.elapsed()
    };
    let mut times: Vec<_> = (0..frames.max(1)).map(frame).collect();
    times.sort();
    Ok(times[times.len() / 2])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let frames = std::env::args().nth(1).map_or(Ok(500), |frames| frames.parse())?;
    let (few, many) = (median_frame(50, frames)?, median_frame(900, frames)?);
    println!("{:.2}× for 900 settings beside 50", many.div_duration_f64(few));
    Ok(())
}
