//! From defaults, a file and the environment to a struct for each module.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use config_core_bench::declared::{AllGroups, ConfiqueLarge, ConfiqueSmall};
use config_core_bench::files::{self, Input};
use config_core_bench::peers::{config_rs, figment, group_names, is_json};
use config_core_bench::race::{race, timed};
use config_core_bench::workload::{LARGE, SMALL};
use serde::Serialize;

const ROUNDS: usize = 31;

pub fn run() -> Result<()> {
    let folder = files::scratch()?;
    let folder = folder.path();
    for input in Input::COMMON {
        beside_peers::<ConfiqueSmall>(folder, SMALL, input)?;
        beside_peers::<ConfiqueLarge>(folder, LARGE, input)?;
        beside_a_tenth(folder, input)?;
    }
    beside_its_crate(folder, Input::Ron, "the ron crate's parse", |text| Ok(ron::from_str(text)?))?;
    beside_its_crate(folder, Input::Yaml, "serde_norway's parse", |text| {
        Ok(serde_norway::from_str(text)?)
    })
}

fn title(keys: usize, input: Input) -> String {
    format!("Load {keys} keys, {}", input.name())
}

fn beside_a_tenth(folder: &Path, input: Input) -> Result<()> {
    let (small, large) = (files::write(folder, SMALL, input)?, files::write(folder, LARGE, input)?);
    let [large, small] = race(
        ROUNDS,
        [
            ("large", &mut || ours(LARGE, &large)),
            ("a tenth of the keys", &mut || ours(SMALL, &small)),
        ],
    )?;
    large.beside(&small, &title(LARGE, input), Some(12.0));
    Ok(())
}

/// The crate only parses into the structs. It reads no variable, and checks no range.
fn beside_its_crate(
    folder: &Path,
    input: Input,
    name: &'static str,
    parse: fn(&str) -> Result<AllGroups>,
) -> Result<()> {
    let file = &files::write(folder, LARGE, input)?;
    let mut theirs = || {
        let (seconds, groups) = timed(|| parse(&fs::read_to_string(file)?))?;
        files::check_values(LARGE, &groups, |field| {
            field.in_file().unwrap_or_else(|| field.default())
        })
        .map(|()| seconds)
    };
    let [ours, theirs] = race(ROUNDS, [("ours", &mut || ours(LARGE, file)), (name, &mut theirs)])?;
    ours.beside(&theirs, &title(LARGE, input), Some(1.5));
    beside_a_tenth(folder, input)
}

fn beside_peers<C>(folder: &Path, keys: usize, input: Input) -> Result<()>
where
    C: confique::Config + Serialize,
{
    let file = &files::write(folder, keys, input)?;
    // Of the peers, only confique reads comments in JSON.
    let plain = &files::write(folder, keys, input.plain())?;
    let [ours, figment, config_rs, confique, bare] = race(
        ROUNDS,
        [
            ("ours", &mut || ours(keys, file)),
            ("figment", &mut || checked(keys, || figment(keys, plain))),
            ("config-rs", &mut || checked(keys, || config_rs(keys, plain))),
            ("confique", &mut || checked(keys, || Ok(C::builder().env().file(file).load()?))),
            ("the bare parse", &mut || parse(keys, plain)),
        ],
    )?;
    let (figment_goal, confique_goal) =
        if is_json(file) { (Some(0.35), None) } else { (None, Some(0.9)) };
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
