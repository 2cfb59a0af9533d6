//! The build view: choices over a build profile, and the Cargo command for them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::controls::controls;
use super::rows;
use crate::files::{SettingsFile, TextFile};
use crate::schema::cargo::Graph;
use crate::schema::profile::{self, ProfileValue};
use crate::schema::{build_variables, flags};
use crate::value::{self, encode, path};
use crate::{Config, Error, Problem, Problems, SettingInfo, Tier};

pub(super) struct Build {
    pub file: Option<SettingsFile>,
    /// `None` takes the key out of the profile.
    unsaved: BTreeMap<String, Option<ProfileValue>>,
    manifest_path: Option<PathBuf>,
    /// Read when it is first needed, since that takes a while.
    graph: Option<Graph>,
    /// Counts the changes to `unsaved` and to the profile, whose content was this at the last look.
    revision: u64,
    content: Option<Vec<u8>>,
}

impl Build {
    pub fn new(profile: Option<PathBuf>, manifest_path: Option<PathBuf>) -> Self {
        let file = profile.map(|path| SettingsFile::new(&path, true));
        Self {
            file,
            unsaved: BTreeMap::new(),
            manifest_path,
            graph: None,
            revision: 0,
            content: None,
        }
    }

    /// While it stays, so does the answer of [`describe`](Self::describe).
    pub fn revision(&mut self) -> u64 {
        let content = self.file.as_ref().and_then(|file| file.read().ok());
        self.revision += u64::from(content != self.content);
        self.content = content;
        self.revision
    }

    pub fn unsaved_count(&self) -> usize {
        self.unsaved.len()
    }

    /// Without a value, the profile is to say nothing of the setting.
    pub fn choose(
        &mut self,
        config: &Config,
        setting: &SettingInfo,
        value: Option<&value::Value>,
    ) -> Result<(), Error> {
        let choice = value.map(|value| ProfileValue::new(setting, value)).transpose();
        let choice = choice.map_err(|error| Error::invalid(setting, error))?;
        let (saved, problems) = self.saved(config);
        let is_faulted = problems.iter().any(|problem| problem.key() == Some(setting.key()));
        self.undo(setting.key());
        if is_faulted || find(&saved, setting) != choice.as_ref().map(|choice| &choice.value) {
            self.unsaved.insert(setting.key().into(), choice);
        }
        Ok(())
    }

    pub fn undo(&mut self, key: &str) {
        self.unsaved.remove(key);
        self.revision += 1;
    }

    /// The rows, the command, and any reason not to trust it.
    pub fn describe(&mut self, config: &Config) -> Result<Value, Error> {
        let (saved, mut problems) = self.saved(config);
        problems.retain(|problem| !problem.key().is_some_and(|key| self.unsaved.contains_key(key)));
        let kept = saved.iter().filter(|choice| !self.unsaved.contains_key(choice.setting.key()));
        let choices: Vec<_> = kept.chain(self.unsaved.values().flatten()).cloned().collect();
        let (arguments, outcome, problem) = match self.graph() {
            _ if !problems.is_empty() => {
                (None, Vec::new(), Some(Problems(problems.clone()).to_string()))
            }
            Ok(graph) => match flags::find(&config.registry(), &choices, graph) {
                Ok(plan) => (Some(plan.arguments), plan.outcome, None),
                Err(problem) => (None, Vec::new(), Some(problem)),
            },
            Err(why) => {
                let problem = format!(
                    "This is a guess. For the exact command, start in the game's source folder, or \
                     use `settings edit --manifest-path`.\n{why}"
                );
                (Some(guess(&choices)), Vec::new(), Some(problem))
            }
        };
        let mut rows = Map::new();
        for setting in config.settings().iter().filter(|setting| setting.is_compile_time()) {
            rows.insert(setting.key().into(), self.row(config, setting, &saved, &outcome)?);
        }
        // It is to be typed into a shell, which would take the inner quotes away.
        let quoted = |word: String| if word.contains('"') { format!("'{word}'") } else { word };
        let variables =
            build_variables::arguments(&config.registry(), &choices).into_iter().map(quoted);
        let words = arguments.map(|flags| flags.into_iter().chain(variables).collect::<Vec<_>>());
        let command =
            words.map(|words| format!("cargo build {}", words.join(" ")).trim().to_owned());
        let problems = rows::by_setting(config, problems.iter());
        Ok(json!({"rows": rows, "command": command, "problem": problem, "problems": problems}))
    }

    /// The profile with the unsaved choices in it, if there is both.
    pub fn plan(&self, config: &Config) -> Result<Option<TextFile>, Error> {
        let Some(file) = self.file.as_ref().filter(|_| !self.unsaved.is_empty()) else {
            return Ok(None);
        };
        let mut file = TextFile::open(file, &config.registry().modules)?;
        for (key, choice) in &self.unsaved {
            match choice {
                Some(choice) => file.root.put(&path::split(key), encode(&choice.value).ok()),
                None => file.remove(&path::split(key)),
            }
        }
        Ok(Some(file))
    }

    pub fn save(&mut self, planned: &TextFile) -> Result<(), Error> {
        planned.write(&planned.new_bytes()?)?;
        self.unsaved.clear();
        self.revision += 1;
        Ok(())
    }

    /// `outcome` has what the command gives the features that nobody chose.
    fn row(
        &self,
        config: &Config,
        setting: &SettingInfo,
        saved: &[ProfileValue],
        outcome: &[ProfileValue],
    ) -> Result<Value, Error> {
        let (running, default): (Value, _) =
            (config.get(setting.key())?, setting.default_value().unwrap_or_default());
        let (profile, unsaved) =
            (self.file.as_ref().map_or("", |file| &file.name), self.unsaved.get(setting.key()));
        let mut layers = Vec::new();
        if !matches!(unsaved, Some(None)) {
            layers.extend(unsaved.into_iter().flatten().map(|choice| ("temporary", &choice.value)));
            layers.extend(find(saved, setting).map(|value| (profile, value)));
        }
        let is_chosen = !layers.is_empty();
        if !is_chosen && setting.tier() == Tier::Constant {
            layers.push(("default", &default));
        } else if !is_chosen {
            layers.push(("Cargo features", find(outcome, setting).unwrap_or(&running)));
        }
        let layer = |((origin, value), standing)| json!({"origin": origin, "value": value, "standing": standing});
        let mut row = json!({
            "value": layers[0].1,
            "layers": layers.iter().copied().zip(["Won", "Overridden"]).map(layer).collect::<Value>(),
            "controls": controls(config, setting, encode(layers[0].1).unwrap_or_default())?,
            "changed": is_chosen,
            "unsaved": unsaved.is_some(),
        });
        if *layers[0].1 != running {
            row["running"] = running.clone();
        }
        Ok(row)
    }

    fn saved(&self, config: &Config) -> (Vec<ProfileValue>, Vec<Problem>) {
        self.file
            .as_ref()
            .map(|file| profile::read_leniently(&config.registry(), file))
            .unwrap_or_default()
    }

    fn graph(&mut self) -> Result<&Graph, String> {
        let graph = self
            .graph
            .take()
            .map_or_else(|| Graph::read(self.manifest_path.as_deref(), None), Ok)?;
        Ok(self.graph.insert(graph))
    }
}

fn find<'a>(choices: &'a [ProfileValue], setting: &SettingInfo) -> Option<&'a Value> {
    choices.iter().find(|choice| choice.setting.key() == setting.key()).map(|choice| &choice.value)
}

/// Right if the game's own crate declares the features, and none of them is a default.
fn guess(choices: &[ProfileValue]) -> Vec<String> {
    let feature = |ProfileValue { setting, value, .. }: &ProfileValue| {
        let index = profile::options(setting).iter().position(|option| option == value)?;
        setting.cargo_features().get(index).copied()
    };
    choices.iter().filter_map(feature).map(|name| format!("--features {name}")).collect()
}
