//! From defaults, a file and the environment to a struct for each module.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use config_core_bench::declared::{Confique1000, Confique10000, Section};
use config_core_bench::files::{self, check};
use config_core_bench::race::{race, timed};
use config_core_bench::workload::{GROUP, LARGE, SMALL, prefix, sections};
use figment::Figment;
use figment::providers::{Env, Format, Json, Serialized, Toml};
use serde::Serialize;

const ROUNDS: usize = 31;

type Sections = BTreeMap<String, BTreeMap<String, Section>>;

pub fn run() -> Result<()> {
    let folder = files::scratch()?;
    for format in ["json", "toml"] {
        let (small, large) = (
            files::write(folder.path(), SMALL, format)?,
            files::write(folder.path(), LARGE, format)?,
        );
        let work = |keys| format!("Load {},000 keys, {}", keys / 1000, format.to_uppercase());
        beside_peers::<Confique1000>(SMALL, &small, &work(SMALL))?;
        beside_peers::<Confique10000>(LARGE, &large, &work(LARGE))?;
        let [large, small] = race(
            ROUNDS,
            [
                ("large", &mut || ours(LARGE, &large)),
                ("ourselves, 1,000 keys", &mut || ours(SMALL, &small)),
            ],
        )?;
        large.beside(&small, &work(LARGE), Some(12.0));
    }
    Ok(())
}

fn beside_peers<C>(keys: usize, file: &Path, work: &str) -> Result<()>
where
    C: confique::Config + Serialize,
{
    let flat = flat_defaults(keys)?;
    let [ours, figment, others @ ..] = race(
        ROUNDS,
        [
            ("ours", &mut || ours(keys, file)),
            ("figment", &mut || checked(keys, || figment(keys, file))),
            ("config-rs", &mut || checked(keys, || config_rs(keys, file, &flat))),
            ("confique", &mut || checked(keys, || Ok(C::builder().env().file(file).load()?))),
            ("the bare parse", &mut || parse(keys, file)),
        ],
    )?;
    ours.beside(&figment, work, Some(0.7));
    others.iter().for_each(|peer| ours.beside(peer, "", None));
    Ok(())
}

fn ours(keys: usize, file: &Path) -> Result<f64> {
    let (seconds, config) = timed(|| files::load(keys, file))?;
    let loaded = config.build_settings();
    check(keys, &tree(keys, |name| Ok(loaded.module_at::<Section>(name)?.clone()))?)?;
    Ok(seconds)
}

fn checked<T: Serialize>(keys: usize, load: impl FnOnce() -> Result<T>) -> Result<f64> {
    let (seconds, loaded) = timed(load)?;
    check(keys, &loaded).map(|()| seconds)
}

fn tree(keys: usize, module: impl Fn(&str) -> Result<Section>) -> Result<Sections> {
    let mut groups = Sections::new();
    for name in sections(keys) {
        let (group, last) = name.split_once('.').context("a module has a group")?;
        groups.entry(group.into()).or_default().insert(last.into(), module(&name)?);
    }
    Ok(groups)
}

fn defaults(keys: usize) -> Result<Sections> {
    tree(keys, |_| Ok(Section::default()))
}

fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json")
}

fn figment(keys: usize, file: &Path) -> Result<Sections> {
    let base = Figment::from(Serialized::defaults(defaults(keys)?));
    let filed =
        if is_json(file) { base.merge(Json::file(file)) } else { base.merge(Toml::file(file)) };
    Ok(filed.merge(Env::prefixed(&(prefix(keys) + "_")).split("_")).extract()?)
}

/// For `set_default`, since `Config::try_from` takes quadratic time.
fn flat_defaults(keys: usize) -> Result<Vec<(String, config::Value)>> {
    let module: BTreeMap<String, config::Value> =
        config::Config::try_from(&Section::default())?.try_deserialize()?;
    let named =
        |name| module.iter().map(move |(key, value)| (format!("{name}.{key}"), value.clone()));
    Ok(sections(keys).flat_map(named).collect())
}

fn config_rs(keys: usize, file: &Path, defaults: &[(String, config::Value)]) -> Result<Sections> {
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
    ensure!(found == sections(keys).count() / GROUP, "a group is missing");
    Ok(seconds)
}
