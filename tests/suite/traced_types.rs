//! Types that have only serde's traits.

use std::collections::{BTreeMap, BTreeSet};
use std::net::SocketAddr;
use std::num::NonZeroU16;
use std::time::Duration;

use config_core::menu::{Control, Menu};
use config_core::schema::Schemas;
use config_core::userdata::Key;
use config_core::{Builder, Config, Modules, Settings, UserData};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::fixture::{assert_has, errors, lines, value};

macro_rules! serde_only {
    ($($item:item)*) => {$(#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)] $item)*};
}

serde_only! {
    #[derive(Default, Eq, PartialOrd, Ord)]
    enum Quality {
        #[default]
        #[serde(alias = "Basic")]
        Low,
        #[serde(alias = "Ultra")]
        Epic,
    }

    struct Server {
        address: SocketAddr,
        #[serde(alias = "max", alias = "slots")]
        players: NonZeroU16,
        #[serde(default)]
        quality: Option<Quality>,
    }

    #[derive(Default)]
    struct Point(i16, #[serde(default)] i16);

    #[derive(Default)]
    struct Tree {
        leaf: u8,
        branches: Vec<Tree>,
    }

    #[serde(tag = "kind", content = "data")]
    enum Adjacent {
        Off,
        Level(u8),
    }

    #[serde(tag = "kind")]
    enum Tagged {
        Off,
        Level { level: u8 },
    }

    struct Flat {
        #[serde(flatten)]
        tree: Tree,
    }
}

fn server() -> Server {
    Server { address: "10.0.0.1:7".parse().unwrap(), players: NonZeroU16::MIN, quality: None }
}

mod as_text {
    use super::*;

    pub fn serialize<S: serde::Serializer>(point: &Point, to: S) -> Result<S::Ok, S::Error> {
        point.0.to_string().serialize(to)
    }

    pub fn deserialize<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Point, D::Error> {
        Ok(Point(String::deserialize(from)?.parse().map_err(serde::de::Error::custom)?, 0))
    }
}

#[derive(Settings)]
#[settings(module = "t", read_write, persist)]
struct Traced {
    #[setting(default = server())]
    server: Server,
    servers: Vec<Server>,
    #[setting(merge)]
    waits: BTreeMap<Quality, Duration>,
    #[setting(with = as_text)]
    spelled: Point,
    point: Point,
    seen: BTreeSet<Quality>,
    tree: Tree,
    #[setting(default = Adjacent::Off)]
    adjacent: Adjacent,
    #[setting(default = Tagged::Off)]
    tagged: Tagged,
    #[setting(default = Flat { tree: Tree::default() })]
    flat: Flat,
}

fn with_file(values: Value) -> Builder {
    Config::builder().module::<Traced>().embedded("s.json", json!({"t": values}).to_string())
}

#[test]
fn their_parts_have_rows_and_an_alias_has_none() {
    let config = with_file(json!({})).load().unwrap();
    let (mut menu, mut edit) = (Menu::new(), config.edit());
    let rows = menu.rows(&edit).to_vec();
    let keys: Vec<_> = rows.iter().map(|row| &row.key[2..]).collect();
    let all = "server.address server.players server.quality servers waits waits.Low waits.Epic spelled \
        point.0 point.1 seen tree.leaf tree.branches adjacent tagged flat";
    assert_eq!(keys.join(" "), all);
    let opaque = rows.iter().filter(|row| row.control == Control::Other).map(|row| &row.key[2..]);
    assert_eq!(opaque.collect::<Vec<_>>(), ["adjacent", "tagged", "flat"]);
    assert!(matches!(&rows[2].control, Control::Choice { names, .. } if names == &["Low", "Epic"]));
    assert_eq!(rows[7].control, Control::Text);
    assert!(!rows[rows.len() - 1].is_optional);

    let Control::List { new_item: Some(item), .. } = &rows[3].control else { panic!() };
    assert_eq!(*item, json!({"address": "127.0.0.1:1", "players": 1, "quality": null}));
    edit.set("t.servers", [item]).unwrap();
    assert_has(edit.set("t.servers.0.players", 0).unwrap_err(), "nonzero");
}

#[test]
fn a_file_merges_by_fields_and_takes_all_that_the_type_takes() {
    let config = with_file(json!({
        "server": {"slots": 4, "quality": "Ultra"},
        "waits": {"Basic": {"secs": 2, "nanos": 0}},
        "point": [3],
        "tree": {"branches": [{"leaf": 1, "branches": []}]},
        "adjacent": {"kind": "Level", "data": 1},
        "tagged": {"kind": "Level", "level": 2},
    }));
    let config = config.strict().load().unwrap();
    let server = json!({"address": "10.0.0.1:7", "players": 4, "quality": "Epic"});
    assert_eq!((value(&config, "t.server"), value(&config, "t.point")), (server, json!([3, 0])));
    assert_eq!(value(&config, "t.waits.Low.secs"), 2);

    let mistakes = json!({"server": {"adress": "x", "quality": "Epik"}, "tree": {"leaf": 300}});
    let told = lines(&errors(with_file(mistakes).strict())).concat();
    ["`address`", "`Epic`", "from 0 to 255"].iter().for_each(|part| assert_has(&told, part));
}

#[test]
fn they_have_a_schema() {
    let schema = with_file(json!({})).load().unwrap().schemas().settings().to_value();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let is_valid = |values: Value| validator.is_valid(&json!({"t": values}));
    assert!(is_valid(json!({"servers": [{"address": "10.0.0.1:7", "players": 2}], "point": [1]})));
    assert!(
        !is_valid(json!({"servers": [{"players": 2}]})) && !is_valid(json!({"seen": ["Epik"]}))
    );
}

#[test]
fn the_release_check_takes_them_and_says_where_it_needs_a_schema() {
    fn check<Old, New>() -> String
    where
        Old: Serialize + for<'de> Deserialize<'de>,
        New: Serialize + for<'de> Deserialize<'de>,
    {
        let schemas = || Schemas::new(Modules::new().with::<Traced>()).unwrap();
        let old = UserData::options().register(Key::<Old>::new("save"));
        let new = UserData::options().register(Key::<New>::new("save"));
        let release = schemas().user_data_options(&old).release();
        lines(&schemas().user_data_options(&new).breaking(&release).unwrap()).concat()
    }
    assert_eq!(check::<(Point, Quality), (Point, Quality)>(), "");
    assert_has(check::<(Point, Quality), (Tree, Quality)>(), "it fails");
    assert_has(format!("{:?}", check::<Tagged, Tagged>()), "serde does not tell");
}
