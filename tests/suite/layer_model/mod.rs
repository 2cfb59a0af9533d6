//! Random stacks of layers, against a model that knows only flat leaves.

mod menus;
mod model;
mod sequences;
mod updates;

use std::collections::BTreeMap;

use config_core::figment::providers::Serialized;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::fixture::*;

type Leaves = BTreeMap<&'static str, Value>;

/// A key, a value for it, and whether that value is valid.
fn leaf(random: &mut Rng) -> (&'static str, Value, bool) {
    let number = random.i64(-20..120);
    let action =
        [json!("left"), json!("jump"), json!(null), json!("fly")][random.usize(..4)].clone();
    match random.u8(..8) {
        0 => ("net.port", json!(number), number >= 0),
        1 => ("physics.gravity", json!(number as f64), number <= 100),
        2 => ("view.size.width", json!(number), number >= 1),
        3 => ("view.size.height", json!(number), number >= 0),
        4 => ("view.passes", json!(vec!["p"; random.usize(..3)]), true),
        5 => (
            "view.mode",
            [json!({"A": {"x": number}}), json!({"B": {"y": 1}})][random.usize(..2)].clone(),
            true,
        ),
        6 => ("input.bindings.Space", action.clone(), action != "fly"),
        _ => ("input.bindings.KeyW", action.clone(), action != "fly"),
    }
}

/// Some leaves for one layer; the valid ones go into the model.
fn layer(random: &mut Rng, model: &mut Leaves, all_valid: &mut bool) -> Leaves {
    let leaves: BTreeMap<_, _> =
        (0..random.u8(..4)).map(|_| leaf(random)).map(|(k, v, ok)| (k, (v, ok))).collect();
    *all_valid &= leaves.values().all(|(_, valid)| *valid);
    model.extend(
        leaves
            .iter()
            .filter(|(_, (_, valid))| *valid)
            .map(|(key, (value, _))| (*key, value.clone())),
    );
    leaves.into_iter().map(|(key, (value, _))| (key, value)).collect()
}

fn tree(leaves: Leaves) -> Value {
    let mut tree = json!({});
    for (key, value) in leaves {
        *key.split('.').fold(&mut tree, |node, name| &mut node[name]) = value;
    }
    tree
}

fn text(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), str::to_owned)
}

#[test]
fn random_stacks_agree_with_the_model() {
    let defaults = game().load().unwrap();
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let (mut model, mut valid, mut builder) = (Leaves::new(), true, game().tag("on"));
        for _ in 0..random.u8(..3) {
            let mut file = tree(layer(random, &mut model, &mut valid));
            file["when"]["on"] = tree(layer(random, &mut model, &mut valid));
            file["when"]["off"] = tree(layer(random, &mut Leaves::new(), &mut valid));
            builder = builder.embedded("s.json", file.to_string());
        }
        builder =
            builder.provider(Serialized::defaults(tree(layer(random, &mut model, &mut valid))));
        let mut late_valid = true;
        let late = tree(layer(random, &mut model, &mut late_valid));
        let port = random.u16(..);
        if random.bool() {
            builder = builder.env_from("X", [("X_NET_PORT", port.to_string())]);
            model.insert("net.port", json!(port));
        }
        let overrides = layer(random, &mut model, &mut valid);
        builder = builder
            .overrides(overrides.iter().map(|(key, value)| format!("{key}={}", text(value))));

        assert_eq!(builder.clone().strict().load().is_ok(), valid, "seed {seed}");
        let config = builder.lenient().load().unwrap();
        let update = config.set_layer("late", Serialized::defaults(late)).unwrap();
        assert_eq!(update.warnings.is_empty(), late_valid, "seed {seed}");
        for (key, value, valid) in (0..random.u8(..3)).map(|_| leaf(random)).collect::<Vec<_>>() {
            assert_eq!(config.set(key, &value).is_ok(), valid, "seed {seed}");
            model.extend(valid.then_some((key, value)));
        }
        for (key, ..) in (0..40).map(|_| leaf(random)) {
            let expected = model.get(key).cloned().unwrap_or(defaults.get(key).unwrap_or_default());
            assert_eq!(
                config.get::<Value>(key).unwrap_or_default(),
                expected,
                "seed {seed}, {key}"
            );
        }
    }
}
