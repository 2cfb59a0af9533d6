//! `explain` shows what was outranked or rejected, and a write that could never take effect is an
//! error.

use config_core::{Config, Standing, UserData};
use serde_json::{Value, json};

use super::{check_seeds, same};
use crate::fixture::{game, lines};
use crate::operations::World;

const KEY: &str = "g.volume";

/// Lowest first.
const SOURCES: [&str; 10] = [
    "file",
    "when on",
    "when off",
    "provider",
    "added",
    "player",
    "variable",
    "override",
    "set",
    "temporary",
];

#[test]
fn explain_accounts_for_the_value_of_every_layer() {
    let data = UserData::temporary().unwrap();
    check_seeds(200, |random, story| {
        // Each source has a value of its own, by which it is found again.
        let mut given = Vec::new();
        for (source, number) in SOURCES.into_iter().zip(10..) {
            match random.u8(..8) {
                0 if source != "when off" => given.push((source, json!(100 + number), false)),
                1 if source != "when off" => {
                    given.push((source, json!(format!("a{number}")), false))
                }
                2..5 => given.push((source, json!(number), true)),
                _ => {}
            }
        }
        story.extend(given.iter().map(|(source, value, _)| format!("{source} gives {value}")));

        let mut builder = Config::builder().module::<World>().user_data(data.clone());
        builder.clone().load()?.reset(KEY)?;
        for (source, value, _) in &given {
            let text = value.as_str().map_or(value.to_string(), str::to_owned);
            let file = json!({"g": {"volume": value}});
            builder = match *source {
                "file" => builder.embedded("a.json", file.to_string()),
                "when on" => builder.embedded("b.json", json!({"when": {"on": file}}).to_string()),
                "when off" => {
                    builder.embedded("c.json", json!({"when": {"off": file}}).to_string())
                }
                "provider" if value.is_string() => builder.provider((KEY, text)),
                "provider" => builder.provider((KEY, value.as_u64())),
                "variable" => builder.env_from("X", [("X_G_VOLUME", text)]),
                "override" => builder.overrides([format!("{KEY}={text}")]),
                _ => builder,
            };
        }
        let config = builder.tag("on").lenient().load()?;

        let mut expected = vec![(json!(5), Standing::Overridden)];
        for (source, value, is_valid) in given {
            let write = match source {
                "player" => Some(config.set_on_restart(KEY, &value)),
                "set" => Some(config.set(KEY, &value)),
                "temporary" => Some(config.set_temporary(KEY, &value)),
                _ => None,
            };
            if let Some(result) = &write {
                same(&format!("{source} is accepted"), result.is_ok(), is_valid)?;
            } else if source == "added" {
                config.set_layer_text("d.json", json!({"g": {"volume": value}}).to_string())?;
            }
            match (source, is_valid) {
                ("when off", _) => expected.push((value, Standing::Inactive)),
                ("player", true) if story.contains(&"set gives 18".into()) => {}
                (_, true) => expected.push((value, Standing::Overridden)),
                (_, false) if write.is_none() => expected.push((value, Standing::Rejected)),
                (_, false) => {}
            }
        }
        let winner = expected.iter_mut().rfind(|(_, standing)| *standing == Standing::Overridden);
        let (value, standing) = winner.unwrap();
        *standing = Standing::Won;
        same("the value", &config.get::<Value>(KEY)?, value)?;

        let explanation = config.explain(KEY)?;
        story.push(explanation.to_string());
        let warnings = lines(&config.warnings()).concat();
        for (value, standing) in expected {
            let shown = explanation.layers.iter().rfind(|layer| layer.value == value);
            same(&format!("the standing of {value}"), shown.map(|l| l.standing), Some(standing))?;
            if standing == Standing::Rejected {
                let is_named = warnings.contains(value.to_string().trim_matches('"'));
                same(&format!("a warning names {value}"), is_named, true)?;
            }
        }
        Ok(())
    });
}

#[test]
fn a_write_takes_effect_or_is_shown_as_outranked_or_is_an_error() {
    let data = UserData::temporary().unwrap();
    // Each key with a value that is not its default, and the overrides that may outrank it.
    let keys = [
        ("audio.master_volume", json!(0.5), Some("audio.master_volume=0.25")),
        ("net.port", json!(1), Some("net.port=2")),
        ("view.anti_alias", json!(false), None),
        ("view.buffers", json!(3), None),
        ("view.profiling", json!(true), None),
        ("net.relay", json!("a"), None),
        ("net.prot", json!(1), None),
    ];
    check_seeds(150, |random, story| {
        let (key, value, rival) = random.choice(&keys).unwrap();
        let has_store = random.bool();
        let launch = if has_store { game().user_data(data.clone()) } else { game() };
        let rival = rival.filter(|_| random.bool());
        let config = launch.clone().overrides(rival).load()?;
        let verb = random.choice(["set", "set_temporary", "set_on_restart"]).unwrap();
        let result = match verb {
            "set" => config.set(key, value),
            "set_temporary" => config.set_temporary(key, value),
            _ => config.set_on_restart(key, value),
        };
        story.push(format!("store: {has_store}, --set {rival:?}; {verb} {key} gave {result:?}"));
        let is_live = ["audio.master_volume", "net.port"].contains(key);
        let is_kept = has_store && ["audio.master_volume", "view.anti_alias"].contains(key);
        let can_take_effect = if verb == "set_on_restart" { is_kept } else { is_live };
        same("accepted", result.is_ok(), can_take_effect)?;
        if let Err(error) = result {
            return same("the error names the key", error.to_string().contains(key), true);
        }
        let explanation = config.explain(key)?;
        let expected = match verb {
            "set_on_restart" if !is_live => Standing::AfterRestart,
            "set_on_restart" if rival.is_some() => Standing::Overridden,
            _ => Standing::Won,
        };
        let shown = explanation.layers.iter().rfind(|layer| layer.value == *value);
        let next_start = launch.load()?;
        let is_back = next_start.get::<Value>(key)? == *value;
        next_start.reset(key)?;
        same("the standing", shown.map(|layer| layer.standing), Some(expected))?;
        same("it is in force", explanation.value == *value, expected == Standing::Won)?;
        same("it is there at the next start", is_back, is_kept && verb != "set_temporary")
    });
}
