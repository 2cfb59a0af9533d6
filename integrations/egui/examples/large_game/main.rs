//! The options screen of a large 3D game, in an eframe window. Choices go to `player.toml`.

mod settings;

use config_core::Config;
use config_core::serde_json::{self, json};
use config_core_egui::SettingsPanel;
use egui::{Event, PointerButton};
use settings::Input;
use winit::event::MouseButton;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let config =
        Config::builder().modules(settings::modules()).player_file("player.toml").load()?;
    // A game asks its window and audio libraries for these.
    let monitors = [(None, "Primary"), (Some("DP-1"), "Left"), (Some("DP-2"), "Right")];
    config.set_options("display.monitor", monitors)?;
    config.set_options("audio.output_device", [(None, "Default"), (Some("hw:0"), "Speakers")])?;
    let _server = config.limit("the server", json!({"graphics.view_distance": {"max": 12}}))?;
    let mut panel = SettingsPanel::for_player(&config);

    eframe::run_ui_native("Options", Default::default(), move |ui, _| {
        if panel.listens_for().is_some()
            && let Some(input) = ui.input(|input| input.events.iter().find_map(input_of))
        {
            panel.bind(input);
        }
        egui::CentralPanel::default().show(ui, |ui| ui.add(&mut panel));
    })?;
    Ok(())
}

/// A game with its own event loop has winit's types already, and its gamepad's too.
fn input_of(event: &Event) -> Option<Input> {
    match event {
        Event::Key { physical_key: Some(key), pressed: true, .. } => {
            // egui's `W` and `Num1` are winit's `KeyW` and `Digit1`.
            let names = [format!("{key:?}"), format!("Key{key:?}"), format!("Digit{}", key.name())];
            names
                .into_iter()
                .find_map(|name| serde_json::from_value(name.into()).ok())
                .map(Input::Key)
        }
        Event::PointerButton { button, pressed: true, .. } => Some(Input::Mouse(match button {
            PointerButton::Primary => MouseButton::Left,
            PointerButton::Secondary => MouseButton::Right,
            PointerButton::Middle => MouseButton::Middle,
            PointerButton::Extra1 => MouseButton::Back,
            PointerButton::Extra2 => MouseButton::Forward,
        })),
        _ => None,
    }
}
