//! Values and paths that are typed in: variables, overrides and the console.

use std::collections::BTreeMap;

use config_core::console::Console;
use config_core::{Builder, Config, Origin, Settings};
use serde_json::json;

use crate::fixture::{Size, value};
use crate::laws::types::Untagged;

#[derive(Settings)]
#[settings(module = "g")]
struct Typed {
    #[setting(read_write, merge, default = BTreeMap::from([("a".into(), "jump".into())]))]
    keys: BTreeMap<String, String>,
    #[setting(read_write, merge)]
    screens: BTreeMap<String, Size>,
    #[setting(read_write, default = Place::Name("lobby".into()))]
    room: Place,
    #[setting(read_write, default = Untagged::Number(0))]
    anything: Untagged,
    #[setting(read_write, default = true)]
    on: bool,
    #[setting(read_write, default = Some("Pip".into()))]
    nick: Option<String>,
    #[setting(read_write, default = "Pip")]
    name: String,
    #[setting(read_write, default = Some(60))]
    cap: Option<u32>,
}

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged)]
enum Place {
    Name(String),
    Server { host: String },
}

fn typed() -> Builder {
    Config::builder().module::<Typed>().strict()
}

#[test]
fn null_removes_an_entry_of_text_and_in_quotes_is_text() {
    let config = typed().overrides(["g.keys.a=null", r#"g.keys.b="null""#]).load().unwrap();
    assert_eq!(value(&config, "g.keys"), json!({"b": "null"}));
}

#[test]
fn digits_are_text_where_the_type_has_no_number() {
    let variables = [("X_G_ROOM", "1234"), ("X_G_ANYTHING", "1234")];
    let config = typed().env_from("X", variables).load().unwrap();
    assert_eq!(value(&config, "g.room"), json!("1234"));
    assert_eq!(value(&config, "g.anything"), json!(1234));
}

#[test]
fn an_empty_variable_is_unset_unless_it_can_mean_something() {
    let variables = ["X_G_ON", "X_G_NICK", "X_G_NAME", "X_G_CAP"].map(|name| (name, ""));
    let config = typed().env_from("X", variables).load().unwrap();
    let values = ["g.on", "g.nick", "g.name", "g.cap"].map(|key| value(&config, key));
    assert_eq!(values, [json!(true), json!("Pip"), json!(""), json!(null)]);
    assert_eq!(config.origin("g.on").unwrap(), Origin::Default);
}

#[test]
fn a_part_of_a_path_may_be_quoted() {
    let config = typed()
        .overrides([
            r#"g.keys."Left Shift"=run"#,
            "g.keys.'a=b'=equal",
            r#"g.screens."eu.test"={"width": 1, "height": 2}"#,
            r#"g.screens."eu.test".width=3"#,
        ])
        .load()
        .unwrap();
    let reply = Console::new(config.clone()).run(&mut (), r#"g.keys."Right Alt" = crouch"#);
    assert!(!reply.is_error, "{}", reply.text);
    config.set(r#"g.screens."eu.test".height"#, 4).unwrap();

    let keys = json!({"a": "jump", "Left Shift": "run", "a=b": "equal", "Right Alt": "crouch"});
    assert_eq!(value(&config, "g.keys"), keys);
    assert_eq!(value(&config, "g.screens"), json!({"eu.test": {"width": 3, "height": 4}}));
}
