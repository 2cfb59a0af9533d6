//! The workload as a settings file and variables, and what loading it must give.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use config_core::{Builder, Config};
use serde_json::{Map, Value};
use tempfile::TempDir;

use crate::declared::Section;
use crate::workload::{LARGE, SMALL, fields, prefix, sections, variable};

/// A folder beside the binary, since the system's temporary one may be in memory.
pub fn scratch() -> Result<TempDir> {
    Ok(TempDir::new_in(std::env::current_exe()?.with_file_name(""))?)
}

pub fn variables() -> Vec<(String, String)> {
    let mut all = Vec::new();
    for keys in [SMALL, LARGE] {
        for section in 0..sections(keys).count() {
            all.extend(fields().filter_map(|field| {
                Some((variable(keys, section, &field)?, field.in_variable().replace('"', "")))
            }));
        }
    }
    all
}

pub fn write(folder: &Path, keys: usize, format: &str) -> Result<PathBuf> {
    let mut root = Value::Null;
    for (index, name) in sections(keys).enumerate() {
        let given = fields().filter_map(|field| Some((field.in_file(index)?, field.name)));
        let values = given.map(|(text, name)| Ok((name, text.parse::<Value>()?)));
        let module = name.split('.').fold(&mut root, |table, name| &mut table[name]);
        *module = values.collect::<Result<Map<_, _>>>()?.into();
    }
    let text = match format {
        "json" => serde_json::to_string_pretty(&root)?,
        _ => toml::to_string(&root)?,
    };
    let path = folder.join(format!("{keys}.{format}"));
    fs::write(&path, text)?;
    Ok(path)
}

pub fn modules(keys: usize) -> Builder {
    sections(keys).fold(Config::builder(), Builder::module_at::<Section>)
}

/// Loads, and builds every module's struct as the peers do.
pub fn load(keys: usize, file: &Path) -> Result<Config> {
    let config = modules(keys).file(file).env(prefix(keys)).strict().load()?;
    for name in sections(keys) {
        config.build_settings().module_at::<Section>(&name)?;
    }
    Ok(config)
}

/// Checks every value of a tree of groups and modules.
pub fn check(keys: usize, loaded: &impl serde::Serialize) -> Result<()> {
    let root = serde_json::to_value(loaded)?;
    for (index, name) in sections(keys).enumerate() {
        let found = name.split('.').fold(&root, |table, name| &table[name]);
        for field in fields() {
            let given = variable(keys, index, &field).map(|_| field.in_variable());
            let due: Value = given.or(field.in_file(index)).unwrap_or(field.default).parse()?;
            let found = &found[&field.name];
            ensure!(*found == due, "{name}.{} is {found}, not {due}", field.name);
        }
    }
    Ok(())
}
