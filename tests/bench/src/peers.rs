//! The same load with figment and config-rs. Both take their defaults from `#[serde(default)]`, which is the fastest way.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use figment::Figment;
use figment::providers::{Env, Format, Json, Toml};

use crate::declared::Group;
use crate::workload::{GROUP, modules, prefix};

pub type Groups = BTreeMap<String, Group>;

pub fn group_names(keys: usize) -> impl Iterator<Item = String> {
    (0..modules(keys).len() / GROUP).map(|group| format!("group{group}"))
}

pub fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json")
}

pub fn figment(keys: usize, file: &Path) -> Result<Groups> {
    let filed = if is_json(file) {
        Figment::from(Json::file(file))
    } else {
        Figment::from(Toml::file(file))
    };
    Ok(filed.merge(Env::prefixed(&(prefix(keys) + "_")).split("_")).extract()?)
}

pub fn config_rs(keys: usize, file: &Path) -> Result<Groups> {
    let builder = config::Config::builder()
        .add_source(config::File::from(file))
        .add_source(config::Environment::with_prefix(&prefix(keys)).separator("_"));
    Ok(builder.build()?.try_deserialize()?)
}
