//! The same load with figment and config-rs.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use figment::Figment;
use figment::providers::{Env, Format, Json, Serialized, Toml};

use crate::declared::Group;
use crate::workload::{GROUP, modules, prefix};

pub type Groups = BTreeMap<String, Group>;

pub fn group_names(keys: usize) -> impl Iterator<Item = String> {
    (0..modules(keys).len() / GROUP).map(|group| format!("group{group}"))
}

fn defaults(keys: usize) -> Groups {
    group_names(keys).map(|name| (name, Group::default())).collect()
}

pub fn is_json(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "json")
}

pub fn figment(keys: usize, file: &Path) -> Result<Groups> {
    let base = Figment::from(Serialized::defaults(defaults(keys)));
    let filed =
        if is_json(file) { base.merge(Json::file(file)) } else { base.merge(Toml::file(file)) };
    Ok(filed.merge(Env::prefixed(&(prefix(keys) + "_")).split("_")).extract()?)
}

/// For `set_default`, since `Config::try_from` takes quadratic time.
pub fn flat_defaults(keys: usize) -> Result<Vec<(String, config::Value)>> {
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

pub fn config_rs(keys: usize, file: &Path, defaults: &[(String, config::Value)]) -> Result<Groups> {
    let mut builder = config::Config::builder();
    for (key, value) in defaults {
        builder = builder.set_default(key, value.clone())?;
    }
    let builder = builder
        .add_source(config::File::from(file))
        .add_source(config::Environment::with_prefix(&prefix(keys)).separator("_"));
    Ok(builder.build()?.try_deserialize()?)
}
