//! A value means the same by name as through its handle, or is refused.

use config_core::{Builder, Config, Settings};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::fixture::{assert_has, errors, lines, value};

#[derive(Settings)]
#[settings(module = "g", read_write)]
struct Game {
    #[setting(default = Hud { bars: vec![1], blood: false })]
    hud: Hud,
    limit: Option<Option<u32>>,
    #[setting(default = Amount::Whole(0))]
    amount: Amount,
    gravity: f32,
    #[setting(default = true)]
    anti_alias: bool,
    #[setting(default = Fit::NoBorder)]
    fit: Fit,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
struct Hud {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    bars: Vec<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    blood: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Amount {
    Whole(i32),
    Fraction(f64),
}

#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Fit {
    ShowAll,
    NoBorder,
}

fn game() -> Builder {
    Config::builder().module::<Game>()
}

#[test]
#[expect(clippy::needless_borrows_for_generic_args)]
fn an_emptied_list_that_serde_leaves_out_is_emptied_behind_any_pointer() {
    let empty = || Hud { bars: Vec::new(), blood: true };
    let writes: [&dyn Fn(&Config) -> _; 4] = [
        &|config| config.set("g.hud", empty()),
        &|config| config.set("g.hud", &empty()),
        &|config| config.set("g.hud", &mut empty()),
        &|config| config.set("g.hud", Box::new(empty())),
    ];
    for write in writes {
        let config = game().load().unwrap();
        write(&config).unwrap();
        assert_eq!(config.snapshot::<Game>().unwrap().hud, empty());
    }
}

#[test]
fn a_field_that_serde_leaves_out_can_be_read() {
    assert_eq!(value(&game().load().unwrap(), "g.hud.blood"), false);
}

#[test]
fn some_none_is_kept_by_the_handle_and_refused_by_name() {
    let config = game().load().unwrap();
    assert_has(config.set("g.limit", Some(None::<u32>)).unwrap_err(), "Some(None)");
    let limit = config.api::<Game>().unwrap().limit;
    limit.set(Some(None)).unwrap();
    assert_eq!(limit.get(), Some(None));
}

#[test]
fn a_whole_fraction_picks_the_variant_that_serde_would() {
    for (text, amount) in [("2.0", Amount::Fraction(2.0)), ("2", Amount::Whole(2))] {
        let from_file = game().embedded("s.toml", format!("g.amount = {text}"));
        for builder in [from_file, game().overrides([format!("g.amount={text}")])] {
            assert_eq!(builder.load().unwrap().snapshot::<Game>().unwrap().amount, amount);
        }
    }
}

#[test]
fn text_in_a_file_is_taken_for_the_one_value_that_it_can_mean_unless_the_load_is_strict() {
    let file =
        game().embedded("s.toml", "[g]\ngravity = '-7.5'\nanti_alias = 'False'\nfit = 'Show_All'");
    let config = file.clone().load().unwrap();
    let found = ["g.gravity", "g.anti_alias", "g.fit"].map(|key| value(&config, key));
    assert_eq!(found, [json!(-7.5), json!(false), json!("show_all")]);
    assert_eq!(lines(&errors(file.strict())).len(), 3);
    assert_eq!(errors(game().embedded("s.toml", "g.gravity = '7,5'")).len(), 1);
}
