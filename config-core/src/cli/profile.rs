//! The `settings` commands about build profiles and Cargo features.

use std::fs;
use std::path::{Path, PathBuf};

use super::Game;
use super::streams::{Outcome, Streams};
use crate::files::{SettingsFile, TextFile};
use crate::registry::is_within;
use crate::schema::Schemas;
use crate::schema::audit::{Audit, WAIVERS, audit};
use crate::schema::cargo::Graph;
use crate::schema::profile::{self, ProfileValue};
use crate::value::{Value, path};
use crate::{SettingInfo, Tier};

#[derive(clap::Subcommand, Clone, Debug)]
pub(super) enum ForBuild {
    /// Prints the Cargo flags for a build profile
    Features {
        /// A JSON or TOML file that gives features, constants and frozen values by key
        file: PathBuf,
        #[command(flatten)]
        cargo: Cargo,
        /// Writes the constants and frozen values to this file, such as .cargo/config.toml, in place of flags
        #[arg(long, value_name = "FILE")]
        cargo_config: Option<PathBuf>,
    },
    /// Writes the values in force of the settings with `freeze` into a build profile
    Freeze {
        /// A JSON or TOML file, which is made if need be
        profile: PathBuf,
        /// Only these settings or sections
        keys: Vec<String>,
    },
    /// Compares the workspace's Cargo features with those that the settings declare
    Audit {
        #[command(flatten)]
        cargo: Cargo,
    },
}

#[derive(clap::Args, Clone, Debug)]
pub(super) struct Cargo {
    /// The game's Cargo.toml [default: the one that Cargo finds from here]
    #[arg(long, value_name = "PATH")]
    manifest_path: Option<PathBuf>,
    /// The platform to build for [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
}

impl ForBuild {
    pub fn run(self, game: &Game, streams: &mut Streams) -> Outcome {
        let schemas = game.builder.schemas()?;
        match self {
            Self::Features { file, cargo, cargo_config } => {
                let schemas = cargo.target.iter().fold(schemas, |all, it| all.cargo_target(it));
                let manifest = cargo.manifest_path.as_deref();
                let flags = match cargo_config {
                    None => schemas.cargo_flags(&file, manifest)?,
                    Some(cargo_config) if cargo_config == file => {
                        Err("that is the profile itself")?
                    }
                    Some(cargo_config) => {
                        let choices =
                            profile::read(&schemas.registry, &SettingsFile::new(&file, false))?;
                        let flags = schemas.feature_flags(&choices, manifest)?;
                        write_variables(&schemas, &choices, &cargo_config).map(|()| flags)?
                    }
                };
                Ok(writeln!(streams.out, "{}", flags.join(" "))?)
            }
            Self::Freeze { profile, keys } => freeze(game, &profile, &keys, streams),
            Self::Audit { cargo } => {
                let graph = Graph::read(cargo.manifest_path.as_deref(), cargo.target.as_deref())?;
                report(audit(&schemas.registry, &graph)?, streams)
            }
        }
    }
}

/// Those of the game's variables that the profile does not give are taken out. Nothing else changes.
fn write_variables(schemas: &Schemas, choices: &[ProfileValue], path: &Path) -> Outcome {
    if path.extension().is_none_or(|extension| extension != "toml") {
        Err(format!("{} is no Cargo config file: the name must end in `.toml`", path.display()))?;
    }
    let mut file = TextFile::open(&SettingsFile::new(path, true), &[])?;
    for name in schemas.registry.settings().filter_map(SettingInfo::build_variable) {
        let mut given = choices.iter().filter_map(|choice| choice.variable.as_ref());
        let entry = given.find(|(given, _)| *given == name).map(|(_, text)| {
            let members =
                [("value".into(), text.as_str().into()), ("force".into(), Value::Bool(true))];
            Value::Table(members.into_iter().collect())
        });
        let place = ["env".into(), name.into()];
        match entry {
            Some(entry) => file.root.put(&place, Some(entry)),
            None => drop(file.root.take(&place, 1)),
        }
    }
    save(&file)
}

fn freeze(game: &Game, path: &Path, keys: &[String], streams: &mut Streams) -> Outcome {
    // A misspelt key would freeze the default in its place.
    let mut game = game.clone();
    game.builder = game.builder.strict();
    let config = game.load_for_reading()?;
    config.warnings().iter().try_for_each(|warning| writeln!(streams.err, "{warning}\n"))?;
    let (registry, profile) = (config.registry(), SettingsFile::new(path, true));
    let mut file = TextFile::open(&profile, &registry.modules)?;
    // Some other file, named by mistake, must not be written.
    profile::read(&registry, &profile)?;
    let can_freeze = |it: &&SettingInfo| it.tier() == Tier::ReadWrite && it.is_for_profile();
    let mut settings: Vec<_> = registry.settings().filter(can_freeze).collect();
    if let Some(key) = keys.iter().find(|key| !settings.iter().any(|it| is_within(it.key(), key))) {
        Err(format!("`{key}` is no setting with `freeze`, and no section that has one"))?;
    }
    settings.retain(|it| keys.is_empty() || keys.iter().any(|key| is_within(it.key(), key)));
    if settings.is_empty() {
        Err("no setting has `freeze`")?;
    }
    let mut lines = String::new();
    for setting in settings {
        let (key, value) = (setting.key(), config.get::<Value>(setting.key())?);
        ProfileValue::new(setting, &value)
            .map_err(|error| crate::Error::invalid(setting, error))?;
        let is_twin = |it: &&SettingInfo| it.build_variable() == setting.build_variable();
        for twin in registry.settings().filter(is_twin).map(SettingInfo::key) {
            if config.get::<Value>(twin)? != value {
                Err(format!(
                    "`{key}` and `{twin}` are one declaration, and can freeze only at one value"
                ))?;
            }
        }
        lines += &format!("{key} = {value}  (from {})\n", config.origin(key)?);
        file.root.put(&path::split(key), Some(value));
    }
    save(&file)?;
    Ok(streams.out.write_all(lines.as_bytes())?)
}

fn save(file: &TextFile) -> Outcome {
    let (bytes, SettingsFile { name, path, .. }) = (file.new_bytes()?, &file.file);
    if file.original.as_ref() != Some(&bytes) {
        fs::create_dir_all(path.with_file_name(""))
            .map_err(|error| format!("cannot write {name}: {error}"))?;
        file.write(&bytes)?;
    }
    Ok(())
}

fn report(Audit { findings, waived, idle_waivers }: Audit, streams: &mut Streams) -> Outcome {
    for waiver in idle_waivers {
        writeln!(streams.err, "warning: the waiver of `{waiver}` meets no finding")?;
    }
    findings.iter().try_for_each(|finding| writeln!(streams.out, "{finding}"))?;
    if !findings.is_empty() {
        Err(format!(
            "Cargo features and settings disagree. Findings: {}. To waive one, add \"crate/feature\" = \
             \"the reason\" under {WAIVERS} in the game's Cargo.toml.",
            findings.len()
        ))?;
    }
    Ok(writeln!(streams.out, "Cargo features and settings agree. Waived: {waived}.")?)
}
