//! Which parts of a larger value become the player's choice.

use std::collections::BTreeMap;
use std::time::Duration;

use config_core::console::Console;
use config_core::{Builder, Config, Settings, UserData};
use serde_json::{Value, json};

use crate::fixture::{Size, assert_has, lines, value};

#[derive(Settings)]
#[settings(module = "g")]
struct Parts {
    #[setting(read_write, persist, default = Size { width: 960, height: 540 })]
    size: Size,
    #[setting(read_write, persist)]
    m: BTreeMap<String, u32>,
    #[setting(read_write, persist)]
    window: Option<Size>,
    #[setting(read_write, persist, default = vec![1, 2, 3])]
    list: Vec<u32>,
    #[setting(read_write, persist, default = Duration::from_secs(30))]
    wait: Duration,
}

fn launch() -> Builder {
    Config::builder().module::<Parts>().user_data(UserData::temporary().unwrap())
}

fn next_start(launch: Builder, key: &str) -> Value {
    value(&launch.load().unwrap(), key)
}

#[test]
fn a_set_over_a_preview_keeps_all_that_it_was_given() {
    let launch = launch();
    let size = launch.clone().load().unwrap().api::<Parts>().unwrap().size;
    size.set_temporary(Size { width: 1920, height: 1080 }).unwrap();
    size.set(Size { width: 1920, height: 1200 }).unwrap();
    assert_eq!(next_start(launch, "g.size"), json!({"width": 1920, "height": 1200}));
}

#[test]
fn writing_a_value_back_does_not_keep_an_overrides_part() {
    let launch = launch();
    let config = launch.clone().overrides(["g.size.width=640"]).load().unwrap();
    let size = config.api::<Parts>().unwrap().size;
    size.set(size.get()).unwrap();
    size.set(size.get()).unwrap();
    assert_eq!(next_start(launch.clone(), "g.size.width"), 960);

    config.set("g.size.width", 640).unwrap();
    assert_eq!(next_start(launch, "g.size.width"), 640);
}

#[test]
fn an_overrides_entry_is_not_kept_with_its_neighbour() {
    let launch = launch();
    let config = launch.clone().overrides(["g.m.once=9"]).load().unwrap();
    config.set("g.m.mine", 1).unwrap();
    assert_eq!(value(&config, "g.m"), json!({"once": 9, "mine": 1}));
    assert_eq!(next_start(launch, "g.m"), json!({"mine": 1}));
}

#[test]
fn a_slot_as_the_players_store_is_a_warning() {
    let slot = UserData::temporary().unwrap().slot("bob").unwrap();
    let config = Config::builder().module::<Parts>().user_data(slot).load().unwrap();
    assert_has(lines(&config.warnings()).concat(), "not in the slot `bob`");
}

#[test]
fn a_part_that_needs_an_overrides_neighbour_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let launch = launch().optional_file(folder.path().join("s.json"));
    let config =
        launch.clone().overrides([r#"g.window={"width": 9, "height": 9}"#]).load().unwrap();
    assert_has(config.set("g.window.height", 5).unwrap_err(), "set all of `g.window`");

    let mut console = Console::new(config);
    console.run(&mut (), "g.window.height = 5");
    assert_has(console.run(&mut (), "save").text, "set all of `g.window`");
    assert_eq!(next_start(launch.clone(), "g.window"), Value::Null);

    console.run(&mut (), r#"g.window = {"width": 9, "height": 6}"#);
    assert_has(console.run(&mut (), "save").text, "saved to");
    assert_eq!(next_start(launch, "g.window"), json!({"width": 9, "height": 6}));
}

#[test]
fn a_lists_items_are_parts_whatever_its_length() {
    let launch = launch();
    let config = launch.clone().overrides(["g.list.0=9"]).load().unwrap();
    config.api::<Parts>().unwrap().list.update(|list| list.push(4)).unwrap();
    assert_eq!(next_start(launch.clone(), "g.list"), json!([1, 2, 3, 4]));

    let config = launch.clone().load().unwrap();
    config.set("g.list", [7, 8]).unwrap();
    config.reset("g.list.0").unwrap();
    assert_eq!(value(&config, "g.list"), json!([1, 8]));
    assert_eq!(next_start(launch, "g.list"), json!([1, 8]));
}

#[test]
fn a_duration_is_kept_as_one_quantity() {
    let launch = launch();
    let config = launch.clone().overrides([r#"g.wait={"secs": 2, "nanos": 5}"#]).load().unwrap();
    config.api::<Parts>().unwrap().wait.set(Duration::from_secs(2)).unwrap();
    assert_eq!(next_start(launch, "g.wait"), json!({"secs": 2, "nanos": 0}));
}
