//! From defaults, a file and the environment to a struct for each module.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use config_core_bench::declared::{Confique1000, Confique10000, Group};
use config_core_bench::files::{self, Input};
use config_core_bench::race::{race, timed};
use config_core_bench::workload::{GROUP, LARGE, SMALL, modules, prefix};
use figment::Figment;
use figment::providers::{Env, Format, Json, Serialized, Toml};
use serde::Serialize;

const ROUNDS: usize = 31;

type Groups = BTreeMap<String, Group>;

pub fn run() -> Result<()> {
    let folder = files::scratch()?;
    let folder = folder.path();
    for input in Input::ALL {
        beside_peers::<Confique1000>(folder, SMALL, input)?;
        beside_peers::<Confique10000>(folder, LARGE, input)?;
        let small = files::write(folder, SMALL, input)?;
        let large = files::write(folder, LARGE, input)?;
        let [large, small] = race(
            ROUNDS,
            [
                ("large", &mut || ours(LARGE, &large)),
                ("ourselves, 1,000 keys", &mut || ours(SMALL, &small)),
            ],
        )?;
        large.beside(&small, &title(LARGE, input), Some(12.0));
    }
    Ok(())
}

fn title(keys: usize, input: Input) -> String {
    format!("Load {},000 keys, {}", keys / 1000, input.name())
}

fn beside_peers<C>(folder: &Path, keys: usize, input: Input) -> Result<()>
where
    C: confique::Config + Serialize,
{
    let file = &files::write(folder, keys, input)?;
    // Of the peers, only confique reads comments in JSON.
    let plain = &files::write(folder, keys, input.plain())?;
    let flat = flat_defaults(keys)?;
    let [ours, figment, config_rs, confique, bare] = race(
        ROUNDS,
        [
            ("ours", &mut || ours(keys, file)),
            ("figment", &mut || checked(keys, || figment(keys, plain))),
            ("config-rs", &mut || checked(keys, || config_rs(keys, plain, &flat))),
            ("confique", &mut || checked(keys, || Ok(C::builder().env().file(file).load()?))),
            ("the bare parse", &mut || parse(keys, plain)),
        ],
    )?;
    let (figment_goal, confique_goal) = match input {
        _ if keys < LARGE => (Some(0.7), None),
        Input::Json | Input::CommentedJson => (Some(0.5), None),
        Input::Toml => (Some(0.7), Some(1.4)),
    };
    ours.beside(&figment, &title(keys, input), figment_goal);
    ours.beside(&config_rs, "", None);
    ours.beside(&confique, "", confique_goal);
    ours.beside(&bare, "", None);
    Ok(())
}

fn ours(keys: usize, file: &Path) -> Result<f64> {
    let (seconds, config) = timed(|| files::load(keys, file))?;
    files::check_ours(keys, &config).map(|()| seconds)
}

fn checked<T: Serialize>(keys: usize, load: impl FnOnce() -> Result<T>) -> Result<f64> {
    let (seconds, loaded) = timed(load)?;
    files::check_peer(keys, &loaded).map(|()| seconds)
}

fn group_names(keys: usize) -> impl Iterator<Item = String> {
    (0..modules(keys).len() / GROUP).map(|group| format!("group{group}"))
}

fn defaults(keys: usize) -> Groups {
    group_names(keys).map(|name| (name, Group::default())).collect()
}

fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json")
}

fn figment(keys: usize, file: &Path) -> Result<Groups> {
    let base = Figment::from(Serialized::defaults(defaults(keys)));
    let filed =
        if is_json(file) { base.merge(Json::file(file)) } else { base.merge(Toml::file(file)) };
    Ok(filed.merge(Env::prefixed(&(prefix(keys) + "_")).split("_")).extract()?)
}

/// For `set_default`, since `Config::try_from` takes quadratic time.
fn flat_defaults(keys: usize) -> Result<Vec<(String, config::Value)>> {
    let group: BTreeMap<String, BTreeMap<String, config::Value>> =
        config::Config::try_from(&Group::default())?.try_deserialize()?;
    let mut flat = Vec::new();
    for name in group_names(keys) {
        for (module, values) in &group {
            for (key, value) in values {
                flat.push((format!("{name}.{module}.{key}"), value.clone()));
            }
        }
    }
    Ok(flat)
}

fn config_rs(keys: usize, file: &Path, defaults: &[(String, config::Value)]) -> Result<Groups> {
    let mut builder = config::Config::builder();
    for (key, value) in defaults {
        builder = builder.set_default(key, value.clone())?;
    }
    let builder = builder
        .add_source(config::File::from(file))
        .add_source(config::Environment::with_prefix(&prefix(keys)).separator("_"));
    Ok(builder.build()?.try_deserialize()?)
}

/// To the parser's own tree: no defaults, variables or types.
fn parse(keys: usize, file: &Path) -> Result<f64> {
    fn time<T>(
        file: &Path,
        parse: fn(&str) -> Result<T>,
        len: fn(&T) -> usize,
    ) -> Result<(f64, usize)> {
        timed(|| parse(&fs::read_to_string(file)?)).map(|(seconds, tree)| (seconds, len(&tree)))
    }
    let (seconds, found) = match is_json(file) {
        true => time(file, |text| Ok(serde_json::from_str(text)?), serde_json::Map::len)?,
        false => time(file, |text| Ok(text.parse()?), toml::Table::len)?,
    };
    ensure!(found == group_names(keys).count(), "a group is missing");
    Ok(seconds)
}
