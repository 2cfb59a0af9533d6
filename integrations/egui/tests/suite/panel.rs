//! Each kind of control, and the panel around them.

use std::collections::BTreeMap;

use config_core::serde_json::{Value, json};
use config_core::{Config, Settings};
use config_core_egui::{Decision, SettingsPanel};
use egui::{Key, Modifiers};
use egui_kittest::kittest::NodeT;
use serde::{Deserialize, Serialize};

use crate::user::User;

#[derive(Settings)]
#[settings(module = "g", read_write, persist)]
struct Game {
    /// Waits for the screen.
    #[setting(label = "menu-vsync")]
    vsync: bool,
    #[setting(default = 70, range = 50..=120, step = 5)]
    fov: u32,
    #[setting(default = 0.8)]
    gain: f32,
    #[setting(default = u64::MAX)]
    seed: u64,
    #[setting(default = "Pip")]
    name: String,
    #[setting(default = Level::Low)]
    level: Level,
    #[setting(range = 30..=240)]
    cap: Option<u32>,
    #[setting(merge)]
    keys: BTreeMap<String, Level>,
    waves: Vec<u8>,
    #[setting(default = Size { wide: false })]
    size: Size,
    #[setting(confirm)]
    fullscreen: bool,
    #[setting(readonly)]
    threads: bool,
    #[setting(persist = false)]
    wireframe: bool,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
enum Level {
    Low,
    High,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Size {
    wide: bool,
}

impl User {
    fn player() -> Self {
        Self::with(Config::builder().module::<Game>(), SettingsPanel::for_player)
    }

    fn stored(&self) -> Value {
        self.file()["g"].clone()
    }
}

#[test]
fn every_kind_of_control_previews_and_apply_stores_only_the_changes() {
    let mut user = User::player();
    assert!(!user.screen.state().has_changes() && !user.sees("ireframe"));
    user.click("Vsync");
    user.focus("Fov");
    user.press(&[Key::ArrowRight]);
    user.enter("Gain", "0.25");
    user.enter("Seed", "18446744073709551614");
    user.enter("Name", "Zoë");
    user.click("Level");
    user.click("High");
    user.click("Cap");
    user.enter("Name Keys", "Left Shift");
    user.focus("Keys: Left Shift");
    user.press(&[Key::ArrowRight]);
    user.click("Add Waves");
    user.enter("g.waves.0", "2");
    user.click("Size: wide");
    user.click("Threads");
    assert!(user.sees("After a restart"));
    assert_eq!((user.live("g.fov"), user.stored()), (json!(75), Value::Null));

    user.click("Apply");
    let expected = json!({
        "vsync": true, "fov": 75, "gain": 0.25, "seed": u64::MAX - 1, "name": "Zoë", "level": "High", "cap": 30,
        "keys": {"Left Shift": "High"}, "waves": [2], "size": {"wide": true}, "threads": true,
    });
    assert_eq!(user.stored(), expected);
    ["Remove Keys: Left Shift", "Remove Cap", "Reset Fov", "Apply"]
        .iter()
        .for_each(|button| user.click(button));
    assert_eq!(
        [user.live("g.keys"), user.live("g.cap"), user.stored()["fov"].clone()],
        [json!({}), Value::Null, Value::Null]
    );
}

#[test]
fn a_refused_value_is_explained_and_cancel_takes_the_rest_back() {
    let mut user = User::player();
    user.click("Vsync");
    user.enter("g.fov", "500");
    assert!(user.sees("120") && user.sees("found 500"));
    user.write("Seed", "[300]");
    user.click("Apply");
    assert_eq!((user.live("g.vsync"), user.stored()), (json!(true), Value::Null));
    assert_eq!(user.control("Seed").value().unwrap(), "[300]");
    user.click("Cancel");
    assert_eq!(user.live("g.vsync"), false);

    user.write("Name", "Dropped");
    user.press(&[Key::Escape]);
    assert_eq!(user.live("g.name"), "Pip");
    user.write("Name", "Kept");
    user.click("Apply");
    assert_eq!(user.stored(), json!({"name": "Kept"}));
}

#[test]
fn the_countdown_reverts_unless_the_player_keeps_the_change() {
    let mut user = User::player();
    type Ending = fn(&mut User);
    let endings: [(Ending, bool); 3] = [
        (|user| user.screen.run_steps(4 * 15), false),
        (|user| user.press(&[Key::Enter]), false),
        (|user| user.press(&[Key::Tab, Key::Enter]), true),
    ];
    for (ending, is_kept) in endings {
        user.click("Fullscreen");
        assert_eq!(user.live("g.fullscreen"), false);
        user.click("Apply");
        assert!(
            user.sees("They revert in 1")
                && user.live("g.fullscreen") == true
                && user.stored().is_null()
        );
        ending(&mut user);
        assert_eq!(
            (user.live("g.fullscreen"), user.stored()["fullscreen"] == true),
            (is_kept.into(), is_kept)
        );
    }
}

#[test]
fn it_is_translated_and_searched_in_that_language() {
    let mut user = User::player();
    let german = [
        ("menu-vsync", "Bildabgleich"),
        ("g.level.Low", "Niedrig"),
        ("settings-search", "Suche"),
        ("g", "Spiel"),
    ];
    user.screen
        .state_mut()
        .set_translations(move |key| german.iter().find(|it| it.0 == key).map(|it| it.1.into()));
    user.screen.run();
    assert_eq!(user.control("Level").value().unwrap(), "Niedrig");
    user.enter("Suche", "bildab");
    assert!(user.sees("Bildabgleich") && user.sees("Spiel") && !user.sees("Fov"));
    user.enter("Suche", "size-wide");
    assert!(user.sees("Size: wide") && !user.sees("Bildabgleich"));
}

#[test]
fn a_developer_sees_every_setting_with_its_origin_and_other_peoples_changes() {
    let builder = Config::builder().module::<Game>().overrides(["g.wireframe=on"]);
    let mut user = User::with(builder, SettingsPanel::for_developer);
    user.focus("wireframe");
    assert!(user.sees("g.wireframe, from --set"));
    let _forced = user.config.force("the server", json!({"g": {"fov": 90}})).unwrap();
    user.screen.run();
    assert!(user.sees("Set by the server") && user.control("fov").accesskit_node().is_disabled());
}

#[derive(Settings)]
#[settings(module = "part")]
struct Part {
    #[setting(read_write, persist)]
    on: bool,
    #[setting(readonly)]
    locked: bool,
}

fn of_parts(count: usize) -> User {
    let builder = (0..count)
        .fold(Config::builder(), |builder, index| builder.module_at::<Part>(format!("p{index}")));
    User::with(builder, SettingsPanel::for_developer)
}

#[test]
fn the_keyboard_alone_reaches_rows_far_out_of_view_and_comes_back() {
    let mut user = of_parts(40);
    user.press(&[Key::Tab; 1 + 2 * 39 + 1]);
    assert!(user.sees("p39.on, from"));
    user.press(&[Key::Space]);
    // The Apply button is the second before the first row.
    for _ in 0..2 * 39 + 2 {
        user.screen.key_press_modifiers(Modifiers::SHIFT, Key::Tab);
        user.screen.run_steps(3);
    }
    user.press(&[Key::Enter]);
    assert!(user.live("p39.on") == true && !user.screen.state().has_changes());

    let mut user = User::player();
    user.focus("Level");
    user.press(&[Key::ArrowLeft]);
    assert_eq!(user.live("g.level"), "High");
}

#[test]
fn an_idle_frame_draws_no_more_for_900_settings_than_for_50() {
    let widgets = |count| of_parts(count).screen.root().children_recursive().count();
    assert_eq!(widgets(450), widgets(25));
}

#[test]
fn the_game_is_told_once_of_apply_and_of_cancel() {
    let mut user = User::player();
    for (button, decision) in [("Apply", Decision::Applied), ("Cancel", Decision::Cancelled)] {
        user.click("Vsync");
        user.control(button).click_accesskit();
        let told = [(); 2].map(|()| {
            user.screen.step();
            user.screen.state().decision()
        });
        assert_eq!(told, [Some(decision), None]);
    }
}

#[test]
fn the_countdown_reverts_while_the_panel_is_hidden() {
    let mut user = User::player();
    user.click("Fullscreen");
    user.click("Apply");
    assert_eq!(user.live("g.fullscreen"), true);
    let later = egui::RawInput { time: Some(1000.0), ..Default::default() };
    user.screen.ctx.run_ui(later, |_| {}).textures_delta.clear();
    assert_eq!(user.live("g.fullscreen"), false);
}

#[test]
fn tabbing_through_a_number_leaves_it_as_it_is() {
    for gain in [1e-7, 12345.678] {
        let mut user = User::player();
        user.config.set("g.gain", gain).unwrap();
        user.focus("Fov");
        user.press(&[Key::Tab; 4]);
        assert!(user.live("g.gain") == gain && !user.screen.state().has_changes());
    }
}
