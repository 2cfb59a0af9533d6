//! The workload as a settings file and variables, and what loading it must give.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use config_core::{Builder, Config};
use serde_json::{Map, Value};
use tempfile::TempDir;

use crate::declared::MODULES;
use crate::workload::{Field, LARGE, SMALL, fields, modules, prefix, section};

#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Json,
    CommentedJson,
    Toml,
    CommentedToml,
    Ron,
    Yaml,
}

impl Input {
    /// Those that the other settings crates are measured on.
    pub const COMMON: [Self; 4] =
        [Self::Json, Self::CommentedJson, Self::Toml, Self::CommentedToml];

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::CommentedJson => "JSON with comments",
            Self::Toml => "TOML",
            Self::CommentedToml => "TOML with comments",
            Self::Ron => "RON",
            Self::Yaml => "YAML",
        }
    }

    /// The same file, for a peer that cannot read comments in JSON.
    pub fn plain(self) -> Self {
        if self == Self::CommentedJson { Self::Json } else { self }
    }
}

/// A folder beside the binary, since the system's temporary one may be in memory.
pub fn scratch() -> Result<TempDir> {
    Ok(TempDir::new_in(std::env::current_exe()?.with_file_name(""))?)
}

pub fn variables() -> Vec<(String, String)> {
    let mut all = Vec::new();
    for keys in [SMALL, LARGE] {
        for field in modules(keys).flat_map(fields) {
            if let Some(name) = field.variable(keys) {
                all.push((name, field.overridden().replace('"', "")));
            }
        }
    }
    all
}

pub fn write(folder: &Path, keys: usize, input: Input) -> Result<PathBuf> {
    let mut root = Value::Null;
    for module in modules(keys) {
        let given = fields(module).filter_map(|field| Some((field.in_file()?, field.name)));
        let values = given.map(|(text, name)| Ok((name, text.parse::<Value>()?)));
        let table = section(module).split('.').fold(&mut root, |table, name| &mut table[name]);
        *table = values.collect::<Result<Map<_, _>>>()?.into();
    }
    let (name, text) = match input {
        Input::Json => ("plain.json", format!("{root:#}")),
        Input::CommentedJson => ("commented.json", with_comments(&format!("{root:#}"), "//")),
        Input::Toml => ("plain.toml", toml::to_string(&root)?),
        Input::CommentedToml => ("commented.toml", with_comments(&toml::to_string(&root)?, "#")),
        Input::Ron => ("plain.ron", as_structs(&format!("{root:#}"))),
        Input::Yaml => ("plain.yaml", serde_norway::to_string(&root)?),
    };
    let path = folder.join(format!("{keys}-{name}"));
    fs::write(&path, text)?;
    Ok(path)
}

/// From JSON to RON, with a struct for each table.
fn as_structs(json: &str) -> String {
    let unquoted =
        |line: &str| line.replacen('"', "", 2).replace('{', "(").replace('}', ")") + "\n";
    json.lines().map(unquoted).collect()
}

/// Puts a comment above each table, and at the end of every fifth line.
fn with_comments(plain: &str, mark: &str) -> String {
    let mut text = String::new();
    for (index, line) in plain.lines().enumerate() {
        if line.ends_with('{') || line.starts_with('[') {
            text += &format!("{mark} What this section is for.\n");
        }
        text += line;
        text +=
            &if index % 5 == 4 { format!(" {mark} Why it has this value.\n") } else { "\n".into() };
    }
    text
}

/// A builder with the modules that hold this many keys.
pub fn builder(keys: usize) -> Builder {
    MODULES[modules(keys)].iter().fold(Config::builder(), |builder, module| (module.add)(builder))
}

/// Loads, and builds every module's struct as the peers do.
pub fn load(keys: usize, file: &Path) -> Result<Config> {
    let config = builder(keys).file(file).env(prefix(keys)).strict().load()?;
    for module in &MODULES[modules(keys)] {
        (module.build)(&config)?;
    }
    Ok(config)
}

/// Checks every field of the structs that [`load`] built.
pub fn check_ours(keys: usize, config: &Config) -> Result<()> {
    for module in modules(keys) {
        let values = (MODULES[module].build)(config)?.values();
        for (field, found) in fields(module).zip(values) {
            let (found, due) = (format!("{found:?}"), field.loaded(keys));
            ensure!(found == due, "{}.{} is {found}, not {due}", section(module), field.name);
        }
    }
    Ok(())
}

/// Checks every value of a peer's tree of groups and modules.
pub fn check_peer(keys: usize, loaded: &impl serde::Serialize) -> Result<()> {
    check_values(keys, loaded, |field| field.loaded(keys))
}

/// As [`check_peer`], where `due` gives each value.
pub fn check_values(
    keys: usize,
    loaded: &impl serde::Serialize,
    due: impl Fn(&Field) -> String,
) -> Result<()> {
    let root = serde_json::to_value(loaded)?;
    for module in modules(keys) {
        let name = section(module);
        let table = name.split('.').fold(&root, |table, name| &table[name]);
        for field in fields(module) {
            let (found, due) = (&table[&field.name], due(&field).parse::<Value>()?);
            ensure!(*found == due, "{name}.{} is {found}, not {due}", field.name);
        }
    }
    Ok(())
}
