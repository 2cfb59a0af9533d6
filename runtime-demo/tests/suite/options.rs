//! The options screen.

use std::time::Duration;

use config_core::{Config, UserData};
use runtime_demo::bundled_settings;
use runtime_demo::options::Options;
use winit::keyboard::KeyCode::{self, *};

/// Goes to a row and presses keys there. Gives its value, if the screen stays open.
fn at(options: &mut Options, label: &str, keys: &[KeyCode]) -> Option<String> {
    let row = options.screen().lines.iter().position(|line| line.label == label).unwrap();
    while options.screen().selected != row {
        options.press(ArrowDown, "");
    }
    let is_open = keys.iter().all(|key| options.press(*key, ""));
    is_open.then(|| options.screen().lines.get(row).map_or(String::new(), |it| it.value.clone()))
}

fn launch(data: &UserData) -> Config {
    bundled_settings().user_data(data.clone()).load().unwrap()
}

#[test]
fn choices_on_the_screen_are_there_on_the_next_launch() {
    let data = UserData::temporary().unwrap();
    let config = launch(&data);
    let mut options = Options::new(&config).unwrap();
    for (label, keys, shown, mark) in [
        ("anti alias", &[(Enter, "")][..], "off", Some("after restart")),
        ("fit", &[(ArrowLeft, "")], "exact fit", Some("changed")),
        ("master volume", &[(ArrowLeft, ""), (ArrowLeft, "")], "0.7", Some("changed")),
        ("music volume", &[(ArrowLeft, ""), (Delete, "")], "0.6", None),
        (
            "name",
            &[(Enter, "\r"), (Backspace, ""), (KeyA, "a"), (Enter, "\r")],
            "Pia",
            Some("changed"),
        ),
        ("Jump keys", &[(Enter, ""), (KeyW, "w"), (Enter, ""), (Space, " ")], "ArrowUp, W", None),
    ] {
        let row = options.screen().lines.iter().position(|line| line.label == label).unwrap();
        while options.screen().selected != row {
            options.press(ArrowDown, "");
        }
        keys.iter().for_each(|(key, text)| assert!(options.press(*key, text)));
        let line = options.screen().lines.remove(row);
        assert_eq!((&*line.value, line.mark), (shown, mark));
    }
    assert!(!options.press(Escape, ""));
    let values = |options: Options| options.screen().lines.into_iter().map(|line| line.value);
    let next = launch(&data);
    assert!(values(Options::new(&next).unwrap()).eq(values(options)));
    assert_eq!([config, next].map(|c| c.get::<bool>("view.anti_alias").unwrap()), [true, false]);
}

#[test]
fn a_preset_turns_custom_and_a_section_resets() {
    let config = launch(&UserData::temporary().unwrap());
    let options = &mut Options::new(&config).unwrap();
    assert_eq!(at(options, "quality", &[ArrowRight]).unwrap(), "low");
    assert_eq!(config.get::<String>("view.scenery").unwrap(), "bare");
    assert_eq!(at(options, "anti alias", &[]).unwrap(), "off");
    at(options, "scenery", &[ArrowRight]);
    assert_eq!(at(options, "quality", &[]).unwrap(), "Custom");
    at(options, "master volume", &[ArrowLeft]);
    at(options, "Apply", &[Enter]);
    assert_eq!(at(options, "quality", &[KeyR]).unwrap(), "high");
    assert_eq!(config.get::<String>("view.scenery").unwrap(), "full");
    assert_eq!(at(options, "master volume", &[]).unwrap(), "0.75");
}

#[test]
fn cancel_takes_back_the_previews() {
    let config = launch(&UserData::temporary().unwrap());
    let mut options = Options::new(&config).unwrap();
    at(&mut options, "master volume", &[ArrowLeft]);
    assert_eq!(config.get::<f32>("audio.master_volume").unwrap(), 0.75);
    assert_eq!(at(&mut options, "Cancel", &[Enter]), None);
    drop(options);
    assert_eq!(config.get::<f32>("audio.master_volume").unwrap(), 0.8);
}

#[test]
fn a_display_change_reverts_unless_it_is_kept_in_time() {
    let data = UserData::temporary().unwrap();
    let config = launch(&data);
    let scales = || [&config, &launch(&data)].map(|it| it.get::<u32>("view.render_scale").unwrap());
    let options = &mut Options::new(&config).unwrap();
    at(options, "render scale", &[ArrowLeft]);
    assert_eq!(scales(), [100, 100]);
    at(options, "Apply", &[Enter]);
    options.tick(Duration::from_secs(14));
    assert_eq!((scales(), &*options.screen().lines[0].value), ([75, 100], "1 s"));
    options.tick(Duration::from_secs(1));
    assert_eq!((scales(), options.screen().title), ([100, 100], "Options"));
    at(options, "render scale", &[ArrowLeft, Escape, Enter]);
    assert_eq!(scales(), [75, 75]);
}

#[test]
fn a_key_of_another_action_is_swapped_only_if_the_player_agrees() {
    let config = launch(&UserData::temporary().unwrap());
    let options = &mut Options::new(&config).unwrap();
    let both =
        |options: &mut Options| ["Left keys", "Jump keys"].map(|it| at(options, it, &[]).unwrap());
    let before = both(options);
    at(options, "Left keys", &[Enter, Escape, Enter, Space]);
    assert_eq!(options.screen().remark, "Space is used for Jump. Swap the two?");
    options.press(Escape, "");
    assert_eq!(both(options), before);
    at(options, "Left keys", &[Enter, Space, Enter]);
    assert_eq!(both(options), ["A, Space", "ArrowLeft, ArrowUp"]);
}

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
enum Cap {
    Off,
    Frames(u8),
}

#[derive(config_core::Settings)]
#[settings(module = "more", read_write, persist)]
struct More {
    #[setting(default = Cap::Off)]
    cap: Cap,
    #[setting(default = vec![7])]
    waves: Vec<u8>,
    wait: Duration,
    #[setting(control = "binding", default = [Some(KeyE), None])]
    open: [Option<KeyCode>; 2],
}

#[test]
fn the_screen_draws_and_changes_every_kind_of_row() {
    let config = bundled_settings().module::<More>().load().unwrap();
    config.set("audio.device", "usb").unwrap();
    config.set_options("audio.device", [(None, "Default"), (Some("hdmi"), "TV")]).unwrap();
    let options = &mut Options::new(&config).unwrap();
    assert!(options.screen().lines.iter().any(|line| line.mark == Some("unplugged")));
    for (label, keys, shown) in [
        ("device", &[ArrowLeft][..], "TV"),
        ("cap", &[ArrowRight], "Frames"),
        ("cap Frames", &[ArrowRight], "13"),
        ("waves", &[Enter, Enter], "Enter: add"),
        ("waves 1", &[PageUp], "7"),
        ("waves 0", &[KeyX], "7"),
        ("wait", &[ArrowRight], "1.0s"),
        ("open 1", &[Enter, KeyE, Enter], "KeyE"),
        ("open 0", &[], "none"),
    ] {
        assert_eq!(at(options, label, keys).unwrap(), shown, "{label}");
    }
    assert_eq!(config.get::<Vec<u8>>("more.waves").unwrap(), [7, 0]);
}
