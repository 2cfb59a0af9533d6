//! Random sequences of writes, layer changes and restarts, against the model.

use config_core::{Builder, Config, Origin, UserData};
use fastrand::Rng;
use serde_json::json;

use super::model::{Layer, Model, NEXT_START, NOW, Outcome, View};
use crate::laws::{Verdict, check_seeds, same};
use crate::operations::*;

#[test]
fn random_operations_agree_with_the_model() {
    check(&UNRULED);
}

#[test]
fn random_operations_under_a_rule_agree_with_the_model() {
    check(&[&RULED[..], &RULED, &["g.volume"]].concat());
}

fn check(leaves: &[Leaf]) {
    let data = UserData::temporary().unwrap();
    check_seeds(100, |random, story| {
        forget_choices(&data);
        let mut model = Model::default();
        for _ in 0..3 {
            model = model.restart(random_launch(random, leaves, &model));
            story.push(format!("start with {model:?}"));
            let config = with_command_line(shipped(&model, &data), &model).load()?;
            compare(&config, &model, &data)?;
            for _ in 0..random.u8(..16) {
                let operation = Operation::random(random, leaves);
                let Some(next) = model.after(&operation) else { continue };
                let (before, result) = (read(&config), operation.run(&config));
                story.push(format!("{operation:?} gave {result:?}"));
                match (model.outcome(&operation, &next), result) {
                    (Outcome::Accepted | Outcome::Either, Ok(())) => model = next,
                    (Outcome::Refused | Outcome::Either, Err(_)) => {
                        same("the values after a refusal", read(&config), before)?;
                    }
                    (expected, _) => return Err(format!("it should be {expected:?}").into()),
                }
                compare(&config, &model, &data)?;
            }
        }
        Ok(())
    });
}

fn compare(config: &Config, model: &Model, data: &UserData) -> Verdict {
    let (now, next_start) = (read(config), read(&shipped(model, data).load()?));
    // Which values give way to a broken rule is the library's choice, as long as it then holds.
    let is_known = |view: View, leaf| model.obeys_rule(view) || !RULED.contains(&leaf);
    ordered(&config.snapshot()?)?;
    for leaf in all_leaves() {
        if is_known(NOW, leaf) {
            same(leaf, now[leaf], model.current(leaf))?;
        }
        if is_known(NEXT_START, leaf) {
            let what = format!("{leaf} at the next start");
            same(&what, next_start[leaf], model.value(NEXT_START, leaf))?;
        }
        if let Some(expected) = model.origin(leaf).filter(|_| is_known(NOW, leaf)) {
            same(&format!("the origin of {leaf}"), layer(config.origin(leaf)?), expected)?;
        }
    }
    same("the pending value", config.api::<World>()?.quality.pending(), model.pending())
}

fn layer(origin: Origin) -> Layer {
    match origin {
        Origin::Default => Layer::Default,
        Origin::File { .. } => Layer::File,
        Origin::Layer { name, .. } if ["event", "mod"].contains(&&*name) => Layer::Added,
        Origin::Layer { .. } => Layer::Provider,
        Origin::Player => Layer::Player,
        Origin::Environment { .. } => Layer::Variable,
        Origin::Override => Layer::Override,
        Origin::Runtime => Layer::Runtime,
        Origin::Temporary => Layer::Temporary,
        other => panic!("no layer of the model is {other:?}"),
    }
}

/// A new command line, and half of the time a new release of the game's own layers.
fn random_launch(random: &mut Rng, leaves: &[Leaf], last: &Model) -> Model {
    loop {
        let mut launch = Model::default();
        (launch.file, launch.provider) = if random.bool() {
            (last.file.clone(), last.provider.clone())
        } else {
            (random_layer(random, leaves), random_layer(random, leaves))
        };
        launch.variables = random_layer(random, leaves);
        launch.overrides = random_layer(random, leaves);
        // No variable names a map's entry. And a pending value would depend on whether the next
        // start has the same command line.
        launch.variables.retain(|leaf, _| !leaf.starts_with("g.keys") && *leaf != READONLY);
        launch.overrides.remove(READONLY);
        if launch.can_start() {
            return launch;
        }
    }
}

fn shipped(model: &Model, data: &UserData) -> Builder {
    let builder = Config::builder().module::<World>().user_data(data.clone());
    builder
        .embedded("s.json", document(&model.file).to_string())
        .provider(provider(&model.provider))
}

fn with_command_line(builder: Builder, model: &Model) -> Builder {
    let variables = model.variables.iter().map(|(leaf, n)| (variable(leaf), json!(n).to_string()));
    let overrides = model.overrides.iter().map(|(leaf, n)| format!("{leaf}={}", json!(n)));
    builder.env_from("X", variables).overrides(overrides)
}

fn forget_choices(data: &UserData) {
    let config = shipped(&Model::default(), data).load().unwrap();
    let keys = ["g.volume", "g.quality", "g.size", "g.keys", "g.near", "g.far"];
    config.transaction(|writes| keys.iter().try_for_each(|key| writes.reset(key))).unwrap();
}
