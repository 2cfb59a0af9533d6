//! The rows of each kind of type.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use config_core::menu::{Control, Menu, Row};
use config_core::{Config, Edit, Settings, UserData};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fixture::{assert_has, value};
use crate::laws::types::{Adjacent, FlatEnum, FlatTagged, Internal, Shape, Sparse, Untagged};
use crate::laws::{check_seeds, same};

macro_rules! with_schema {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)] $item)*};
}

with_schema! {
    #[derive(Default, Eq, PartialOrd, Ord)]
    pub enum Level {
        #[default]
        Low,
        /// In between.
        Medium,
        High,
    }

    #[derive(Default)]
    #[serde(default)]
    pub struct Margins {
        top: u8,
        bottom: u8,
        #[schemars(extend("x-control" = "color"))]
        tint: [u8; 3],
    }

    pub enum Cap {
        Off,
        /// So many frames a second.
        Frames(#[schemars(range(min = 30))] u16),
        Battery { frames: u16, dim: bool },
    }
}

#[derive(Settings)]
#[settings(module = "m", read_write, persist)]
pub struct Kinds {
    level: Level,
    margins: Margins,
    #[setting(default = Cap::Battery { frames: 20, dim: true })]
    cap: Cap,
    #[setting(default = 70)]
    fov: u32,
    #[setting(default = vec!["a".into()])]
    names: Vec<String>,
    seen: BTreeSet<Level>,
    #[setting(merge)]
    caps: BTreeMap<Level, Option<u8>>,
    #[setting(merge, default = BTreeMap::from([("jump".into(), 1), ("run".into(), 2)]))]
    keys: BTreeMap<String, u8>,
    wait: Option<Duration>,
    #[setting(control = "color", default = [1.0, 0.123, 0.0, 1.0])]
    glow: [f32; 4],
    size: (u16, u16),
    #[setting(default = Internal::Off)]
    internal: Internal,
    #[setting(default = Adjacent::Off)]
    adjacent: Adjacent,
    #[setting(default = FlatTagged { on: true, mode: Internal::Off })]
    flat_tagged: FlatTagged,
    #[setting(default = FlatEnum { on: false, shape: Shape::Circle { radius: 2 } })]
    flat_enum: FlatEnum,
    #[setting(default = Sparse { count: 1, mods: Vec::new(), cap: None })]
    sparse: Sparse,
    #[setting(default = Untagged::Number(1))]
    untagged: Untagged,
}

fn launch(data: &UserData) -> Config {
    let builder = Config::builder().module::<Kinds>().embedded("game.toml", "m.fov = 85");
    builder.user_data(data.clone()).load().unwrap()
}

fn fresh() -> Edit {
    launch(&UserData::temporary().unwrap()).edit()
}

pub fn row(edit: &Edit, key: &str) -> Row {
    Menu::new().rows(edit).iter().find(|row| row.key == key).expect(key).clone()
}

fn keys_in(edit: &Edit, setting: &str) -> String {
    let rows = Menu::new().rows(edit).to_vec();
    let keys = rows.iter().filter(|row| row.setting.key() == setting).map(|row| &row.key[2..]);
    keys.collect::<Vec<_>>().join(" ")
}

#[test]
fn variants_fields_and_keys_come_as_declared() {
    let edit = fresh();
    let level = row(&edit, "m.level");
    let Control::Choice { names, docs, chosen, .. } = level.control else { panic!() };
    assert_eq!(
        (names.join(" "), &*docs[1], chosen),
        ("Low Medium High".into(), "In between.", Some(0))
    );
    assert_eq!(level.setting.choices(), names);
    let margins =
        "margins.top margins.bottom margins.tint margins.tint.0 margins.tint.1 margins.tint.2";
    assert_eq!(keys_in(&edit, "m.margins"), margins);
    assert_eq!(keys_in(&edit, "m.caps"), "caps caps.Low caps.Medium caps.High");
    assert_eq!(keys_in(&edit, "m.sparse"), "sparse.count sparse.mods sparse.cap");
    let rows = Menu::new().rows(&edit).to_vec();
    let opaque = rows.iter().filter(|row| row.control == Control::Other).map(|row| &row.key);
    assert_eq!(opaque.collect::<Vec<_>>(), ["m.untagged"]);
}

#[test]
fn a_variants_name_brings_the_defaults_data_or_the_least() {
    let mut edit = fresh();
    for (key, name, expected) in [
        ("m.cap", "Frames", json!({"Frames": 30})),
        ("m.cap", "Battery", json!({"Battery": {"frames": 20, "dim": true}})),
        ("m.internal", "Windowed", json!({"type": "Windowed", "size": 0})),
        ("m.adjacent", "Level", json!({"kind": "Level", "data": 0})),
        ("m.flat_tagged", "Windowed", json!({"on": true, "type": "Windowed", "size": 0})),
        ("m.flat_enum", "Square", json!({"on": false, "Square": {"side": 0}})),
    ] {
        edit.set(key, name).unwrap();
        assert_eq!(row(&edit, key).value, expected);
    }
    assert_eq!(keys_in(&edit, "m.cap"), "cap cap.Battery.frames cap.Battery.dim");
    edit.set("m.cap.Battery.frames", 5).and(edit.set("m.cap", "Battery")).unwrap();
    assert_eq!(row(&edit, "m.cap.Battery.frames").value, 5);
    edit.set("m.cap", "Frames").unwrap();
    let frames = row(&edit, "m.cap.Frames");
    assert_eq!((&*frames.help, frames.default), ("So many frames a second.", None));
    assert_has(edit.set("m.cap.Frames", 29).unwrap_err(), "from 30");
}

#[test]
fn an_entry_keeps_its_row_and_default_is_what_reset_gives() {
    let mut edit = fresh();
    edit.set("m.keys.jump", Value::Null).and(edit.set("m.fov", 60)).unwrap();
    assert_eq!(keys_in(&edit, "m.keys"), "keys keys.jump keys.run");
    let Row { value, default, new_value, .. } = row(&edit, "m.keys.jump");
    assert_eq!((value, default, new_value), (Value::Null, Some(json!(1)), Some(json!(1))));
    assert_eq!(row(&edit, "m.fov").default, Some(json!(85)));
    edit.set("m.caps.Low", json!({"$replace": null})).unwrap();
    assert_eq!(row(&edit, "m.caps").value, json!({"Low": null}));
}

#[test]
fn a_set_offers_what_it_lacks_and_a_duration_is_seconds() {
    let mut edit = fresh();
    edit.set("m.seen", ["Low"]).and(edit.set("m.wait", 1.5)).unwrap();
    assert!(
        matches!(row(&edit, "m.seen").control, Control::List { new_item: Some(it), .. } if it == "Medium")
    );
    assert_eq!(edit.snapshot::<Kinds>().unwrap().wait, Some(Duration::from_millis(1500)));
    assert_eq!((row(&edit, "m.wait").value, keys_in(&edit, "m.wait")), (json!(1.5), "wait".into()));
    assert!(edit.set("m.wait", -1).is_err());
}

#[test]
fn a_colour_is_read_and_set_as_text() {
    let config = launch(&UserData::temporary().unwrap());
    let mut edit = config.edit();
    assert_eq!(row(&edit, "m.glow").color.unwrap(), "#ff1f00ff");
    assert!(row(&edit, "m.glow.1").is_detail);
    edit.set("m.glow", "#001f00").and(edit.set("m.margins.tint", "#0A0b0c")).unwrap();
    assert_eq!(row(&edit, "m.glow").value, json!([0.0, 0.123, 0.0, 1.0]));
    assert_eq!(row(&edit, "m.margins.tint").value, json!([10, 11, 12]));
    assert!(edit.set("m.glow", "#12").is_err());
    let schema = &config.schemas().settings().to_value()["properties"]["m"]["properties"];
    assert_eq!(
        [&schema["glow"]["x-control"], &schema["margins"]["properties"]["tint"]["x-control"]],
        ["color"; 2]
    );
}

#[test]
fn options_found_while_running_make_a_choice_and_refuse_nothing() {
    let config = launch(&UserData::temporary().unwrap());
    let (mut menu, mut edit) = (Menu::of(|setting| setting.key() == "m.size"), config.edit());
    assert_eq!(menu.rows(&edit).len(), 2);
    let offer =
        || config.set_options("m.size", [((640, 480), "VGA"), ((800, 600), "SVGA")]).unwrap();
    offer();
    let [size] = menu.rows(&edit) else { panic!() };
    let Control::Choice { names, labels, chosen: None, .. } = &size.control else { panic!() };
    assert!(size.is_unavailable && labels[1] == "SVGA");
    edit.set("m.size", &names[1]).unwrap();
    assert!(matches!(menu.rows(&edit)[0].control, Control::Choice { chosen: Some(1), .. }));
    let generation = menu.generation();
    offer();
    assert_eq!(menu.rows(&edit)[0].value, json!([800, 600]));
    assert_eq!(menu.generation(), generation);
    edit.set("m.size", (1, 2)).and(edit.apply()).unwrap();
    assert!(config.set_options("m.fov", [("wide", "Wide")]).is_err());
    config.set_options("m.wait", [(5, "Short"), (10, "Long")]).and(edit.set("m.wait", 10)).unwrap();
    assert!(matches!(row(&edit, "m.wait").control, Control::Choice { chosen: Some(1), .. }));
    assert_has(config.set_options("m.sise", [(1, "")]).unwrap_err(), "did you mean");
}

/// Whatever a UI can do with a row is accepted, and is there after a restart.
#[test]
fn random_use_of_the_rows_keeps_their_promises() {
    let data = UserData::temporary().unwrap();
    check_seeds(60, |random, story| {
        launch(&data).reset("m")?;
        let (mut menu, mut edit) = (Menu::new(), launch(&data).edit());
        for _ in 0..40 {
            let row = random.choice(menu.rows(&edit)).unwrap().clone();
            let (key, before) = (&row.key, edit.get::<Value>(row.setting.key())?);
            let action =
                random.choice(["same", "reset", "null", "change", "change", "change", "apply"]);
            story.push(format!("{action:?} {key} = {}", row.value));
            match (action.unwrap(), &row.control) {
                ("apply", _) => edit.apply()?,
                ("same", _) if row.setting.key() != "m.caps" => {
                    edit.set(key, &row.value)?;
                    same("the value", edit.get(row.setting.key())?, before)?;
                }
                ("reset", _) if row.default.is_some() => {
                    edit.reset(key)?;
                    let after = menu.rows(&edit).iter().find(|it| it.key == *key);
                    same(
                        "the default",
                        Some(after.map_or(Value::Null, |it| it.value.clone())),
                        row.default,
                    )?;
                }
                ("null", _) if row.is_optional => edit.set(key, Value::Null)?,
                (_, Control::Choice { names, .. }) => edit.set(key, random.choice(names))?,
                _ if row.value.is_null() => edit.set(key, row.new_value.ok_or("no new value")?)?,
                (_, Control::Switch) => edit.set(key, row.value != true)?,
                (_, Control::Number { .. }) if row.hint.is_none() => {
                    edit.set(key, random.u8(30..))?
                }
                (_, Control::Text) => edit.set(key, random.alphabetic())?,
                (_, Control::List { new_item, .. }) => {
                    let mut items = row.value.as_array().unwrap().clone();
                    items.extend(new_item.clone());
                    random.shuffle(&mut items);
                    edit.set(key, &items[random.usize(..2)..])?;
                }
                (_, Control::Map) if row.new_value.is_some() => {
                    edit.set(&row.entry_key("a.b"), &row.new_value)?
                }
                _ => {}
            }
        }
        let shown: Vec<_> = menu.rows(&edit).iter().map(|row| row.setting.clone()).collect();
        let shown: Vec<_> =
            shown.iter().map(|it| (it.key(), edit.get::<Value>(it.key()).unwrap())).collect();
        edit.apply()?;
        drop(edit);
        let next = launch(&data);
        shown.into_iter().try_for_each(|(key, shown)| same(key, value(&next, key), shown))
    });
}
