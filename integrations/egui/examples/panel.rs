//! A player's menu and a developer's tool, in an eframe window. Choices go to `player.toml`.

use std::collections::BTreeMap;

use config_core::{Config, Settings};
use config_core_egui::SettingsPanel;

#[derive(Settings)]
#[settings(module = "view", read_write, persist)]
struct View {
    /// Light text on a dark ground.
    #[setting(default = true)]
    dark: bool,
    /// The size of everything in the window.
    #[setting(confirm, default = 1.0, range = 0.75..=2.0, step = 0.25)]
    scale: f32,
    /// Smooths edges.
    #[setting(readonly, default = true)]
    anti_alias: bool,
    /// The most frames to draw in a second.
    #[setting(default = Some(60), range = 30..=240, unit = "fps")]
    frame_cap: Option<u32>,
    /// What each key does.
    #[setting(merge, group = "controls", default = BTreeMap::from([("Space".into(), "jump".into())]))]
    keys: BTreeMap<String, String>,
    /// Draws only the edges of triangles.
    #[setting(persist = false)]
    wireframe: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config = Config::builder().module::<View>().player_file("player.toml").load()?;
    let view = config.api::<View>()?;
    let (mut menu, mut tool) =
        (SettingsPanel::for_player(&config), SettingsPanel::for_developer(&config));

    eframe::run_ui_native("Settings", Default::default(), move |ui, _| {
        ui.ctx().set_theme(egui::Theme::from_dark_mode(view.dark.get()));
        ui.ctx().set_zoom_factor(view.scale.get());
        let window =
            egui::Window::new("Developer").default_pos([180.0, 280.0]).default_size([520.0, 260.0]);
        window.show(ui.ctx(), |ui| ui.add(&mut tool));
        egui::CentralPanel::default().show(ui, |ui| ui.add(&mut menu));
    })?;
    Ok(())
}
