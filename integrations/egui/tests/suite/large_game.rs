//! The example of a large game, whose types have only serde's traits.

use config_core::Config;
use config_core::menu::{Control, Menu};
use config_core::serde_json::json;
use config_core_egui::SettingsPanel;
use egui::Key;
use winit::event::MouseButton;
use winit::keyboard::KeyCode;

use crate::settings::{Input, modules};
use crate::user::User;

fn player(tab: &str) -> User {
    let mut user = User::with(Config::builder().modules(modules()), SettingsPanel::for_player);
    user.click(tab);
    user
}

fn rebind(user: &mut User, row: &str, input: Input) {
    user.click(row);
    assert!(user.sees("Press a key") && user.screen.state().listens_for().is_some());
    user.screen.state_mut().bind(input);
    // egui gets the key press too, and no button may take it.
    user.press(&[Key::Space]);
}

#[test]
fn no_row_is_raw_json() {
    let config = Config::builder().modules(modules()).load().unwrap();
    let rows = Menu::new().rows(&config.edit()).to_vec();
    assert_eq!(config.settings().len(), 80);
    assert!(rows.iter().all(|row| row.control != Control::Other));
    let colors: Vec<_> = rows.iter().filter_map(|row| row.color.as_deref()).collect();
    assert_eq!(colors, ["#99b3ccff", "#ffffffff", "#33cc4dff", "#e63333ff", "#000000a0"]);
    assert_eq!(rows.iter().filter(|row| row.is_binding).count(), 21);

    let mut edit = config.edit();
    edit.set("interface.crosshair_color", "#bc0000").unwrap();
    let linear = edit.get::<f32>("interface.crosshair_color.LinearRgba.red").unwrap();
    assert!((linear - 0.5).abs() < 0.01);
}

#[test]
fn a_player_rebinds_swaps_and_unbinds() {
    let mut user = player("Controls");
    rebind(&mut user, "Bindings: Left: 2", Input::Mouse(MouseButton::Other(8)));
    assert_eq!(user.live("controls.bindings.Left.1"), json!({"Mouse": {"Other": 8}}));

    user.click("Bindings: Jump: 1");
    user.press(&[Key::Escape]);
    rebind(&mut user, "Bindings: Jump: 1", Input::Key(KeyCode::KeyW));
    assert!(user.sees("W is used for Forward."));
    user.click("Back");
    assert_eq!(user.live("controls.bindings.Jump.0.Key"), "Space");
    rebind(&mut user, "Bindings: Jump: 1", Input::Key(KeyCode::KeyW));
    user.press(&[Key::Enter]);
    user.click("Unbind Bindings: Jump: 2");
    user.click("Reset Bindings: Left");
    user.click("Apply");
    let bindings = json!({
        "Forward": [{"Key": "Space"}, {"Key": "ArrowUp"}],
        "Jump": [{"Key": "KeyW"}, null],
    });
    assert_eq!(user.file()["controls"], json!({"bindings": bindings}));
}

#[test]
fn a_servers_limit_narrows_a_row_and_keeps_the_choice() {
    let mut user = player("Graphics");
    user.enter("graphics.view_distance", "30");
    user.click("Apply");
    let limit = json!({"graphics.view_distance": {"max": 12}});
    let server = user.config.limit("the server", limit).unwrap();
    user.screen.run();
    assert!(user.sees("Limited by the server") && user.live("graphics.view_distance") == 12);
    user.enter("graphics.view_distance", "13");
    assert!(user.sees("at most 12, found 13") && !user.screen.state().has_changes());
    drop(server);
    assert_eq!(
        [user.live("graphics.view_distance"), user.file()["graphics"]["view_distance"].clone()],
        [30, 30]
    );
}

#[test]
fn variants_devices_and_lists_need_no_typing_of_json() {
    let mut user = player("Display");
    user.click("Present mode");
    user.click("Buffered");
    user.enter("display.present_mode.Buffered.images", "3");
    assert_eq!(user.live("display.present_mode"), json!({"Buffered": {"images": 3}}));

    user.config.set("audio.output_device", "usb").unwrap();
    user.config.set_options("audio.output_device", [(Some("hw:0"), "Desk speakers")]).unwrap();
    user.click("Audio");
    assert!(user.sees("Not available"));
    user.click("Output device");
    user.click("Desk speakers");
    assert_eq!(user.live("audio.output_device"), "hw:0");

    user.click("Network");
    user.click("Add Servers");
    user.enter("Servers: 2: name", "Away");
    user.enter("Servers: 2: address", "nowhere");
    assert!(user.sees("invalid socket address"));
    user.click("Move up Servers: 2");
    user.click("Remove Servers: 2");
    let away = json!({"name": "Away", "address": "127.0.0.1:1", "is_favorite": false});
    assert_eq!(user.live("network.servers"), json!([away]));
}
