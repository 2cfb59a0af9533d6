//! Random sequences of writes, layer changes, changes of player and restarts, against the model.

use config_core::remote::Cache;
use config_core::userdata::MemoryStorage;
use config_core::{Builder, Config, Origin, UserData};
use fastrand::Rng;
use serde_json::json;
use tempfile::TempDir;

use super::model::{Layer, Model, NEXT_START, NOW, Outcome, View};
use crate::laws::{Verdict, check_seeds, same};
use crate::operations::*;
use crate::remote::cache_with;

#[test]
fn random_operations_agree_with_the_model() {
    check(&UNRULED);
}

#[test]
fn random_operations_under_a_rule_agree_with_the_model() {
    check(&[&RULED[..], &RULED, &["g.volume"]].concat());
}

/// Where one case keeps its choices.
struct Keeping {
    data: UserData,
    folder: TempDir,
    player_file: Option<&'static str>,
    has_device_file: bool,
    /// Remote tuning, which then says what the provider would.
    tuning: Option<Cache>,
}

fn check(leaves: &[Leaf]) {
    check_seeds(160, |random, story| {
        let mut data = Keeping {
            data: UserData::options().open_in(MemoryStorage::default())?,
            folder: tempfile::tempdir()?,
            player_file: [None, None, Some("player.toml"), Some("player.json"), Some("player.ron")]
                [random.usize(..5)],
            has_device_file: random.u8(..3) == 0,
            tuning: None,
        };
        story.push(format!("with {:?}, device: {}", data.player_file, data.has_device_file));
        let mut model = Model::default();
        for _ in 0..3 {
            model = model.restart(random_launch(random, leaves, &model));
            let is_tuned = random.u8(..4) == 0 && !model.provider.contains_key(NOT_REMOTE);
            data.tuning =
                is_tuned.then(|| cache_with(&document(&model.provider), data.folder.path()));
            story.push(format!("start with {model:?}, tuned: {is_tuned}"));
            let config = with_command_line(shipped(&model, &data), &model).load()?;
            compare(&config, &model, &data)?;
            for _ in 0..random.u8(..16) {
                if random.u8(..8) == 0 {
                    let name = ["", "bob", "Bob"][random.usize(..3)];
                    story.push(format!("switch to {name:?}"));
                    config.switch_player(name)?;
                    model.switch_player(name, data.has_device_file);
                    compare(&config, &model, &data)?;
                }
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

fn compare(config: &Config, model: &Model, data: &Keeping) -> Verdict {
    config.flush()?;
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
        Origin::Layer { name, .. } if ["event.json", "mod.json"].contains(&&*name) => Layer::Added,
        Origin::Layer { .. } => Layer::Provider,
        Origin::Player => Layer::Player,
        Origin::Environment { .. } => Layer::Variable,
        Origin::Override | Origin::UrlQuery => Layer::Override,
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

fn shipped(model: &Model, keeping: &Keeping) -> Builder {
    let mut builder = Config::builder().module::<World>().user_data(keeping.data.clone());
    if let Some(name) = keeping.player_file {
        builder = builder.player_file(keeping.folder.path().join(name));
    }
    if keeping.has_device_file {
        builder = builder.device_file(keeping.folder.path().join("device.toml"));
    }
    builder =
        builder.player(model.player_name).embedded("s.json", document(&model.file).to_string());
    match &keeping.tuning {
        Some(cache) => builder.remote(cache),
        None => builder.provider(provider(&model.provider)),
    }
}

fn with_command_line(builder: Builder, model: &Model) -> Builder {
    let variables = model.variables.iter().map(|(leaf, n)| (variable(leaf), json!(n).to_string()));
    let overrides = model.overrides.iter().map(|(leaf, n)| format!("{leaf}={}", json!(n)));
    let builder = builder.env_from("X", variables);
    // Some launches give them in a link, which differs only in that it gives way to a rule.
    if model.overrides.len().is_multiple_of(2)
        || RULED.iter().any(|it| model.overrides.contains_key(it))
    {
        return builder.overrides(overrides);
    }
    builder.url_query(overrides.collect::<Vec<_>>().join("&"), [""])
}
