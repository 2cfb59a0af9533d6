//! The options screen.

use config_core::UserData;
use runtime_demo::bundled_settings;
use runtime_demo::options::Options;
use winit::keyboard::KeyCode::*;

#[test]
fn choices_on_the_screen_are_there_on_the_next_launch() {
    let data = UserData::temporary().unwrap();
    let launch = || bundled_settings().user_data(data.clone()).load().unwrap();
    let config = launch();
    let mut options = Options::new(&config).unwrap();
    for (label, keys, shown, mark) in [
        ("anti alias", &[(Enter, "")][..], "off", Some("after restart")),
        ("fit", &[(ArrowLeft, "")], "exact fit", None),
        ("master volume", &[(ArrowLeft, ""), (ArrowLeft, "")], "0.7", None),
        ("music volume", &[(ArrowLeft, ""), (Delete, "")], "0.6", None),
        ("name", &[(Enter, "\r"), (Backspace, ""), (KeyA, "a"), (Enter, "\r")], "Pia", None),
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
    let (next, before) = (launch(), options.screen().lines);
    assert_eq!(format!("{:?}", Options::new(&next).unwrap().screen().lines), format!("{before:?}"));
    assert_eq!([config, next].map(|c| c.get::<bool>("view.anti_alias").unwrap()), [true, false]);
}
