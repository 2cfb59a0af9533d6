//! The build view: choices over a build profile, and the Cargo command for them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use crate::files::{SettingsFile, TextFile};
use crate::schema::cargo::Graph;
use crate::schema::profile::{self, Choice};
use crate::schema::{build_variables, flags};
use crate::value::{self, encode, path};
use crate::{Config, Error, SettingInfo, Tier};

pub(super) struct Build {
    pub file: Option<SettingsFile>,
    pub unsaved: BTreeMap<String, Choice>,
    manifest_path: Option<PathBuf>,
    /// Read when it is first needed, since that takes a while.
    graph: Option<Graph>,
}

impl Build {
    pub fn new(profile: Option<PathBuf>, manifest_path: Option<PathBuf>) -> Self {
        let file = profile.map(|path| SettingsFile::new(&path, true));
        Self { file, unsaved: BTreeMap::new(), manifest_path, graph: None }
    }

    pub fn choose(
        &mut self,
        config: &Config,
        setting: &SettingInfo,
        value: &value::Value,
    ) -> Result<(), Error> {
        let choice = Choice::new(setting, value).map_err(|error| Error::invalid(setting, error))?;
        let key = setting.key().to_owned();
        self.unsaved.remove(&key);
        if find(&self.saved(config)?, &choice.setting) != Some(&choice.value) {
            self.unsaved.insert(key, choice);
        }
        Ok(())
    }

    /// The rows, the command, and any reason not to trust it.
    pub fn describe(&mut self, config: &Config) -> Result<Value, Error> {
        let (saved, unsaved) =
            (self.saved(config)?, Vec::from_iter(self.unsaved.values().cloned()));
        let kept = saved.iter().filter(|choice| find(&unsaved, &choice.setting).is_none());
        let choices: Vec<_> = kept.chain(&unsaved).cloned().collect();
        let (arguments, outcome, problem) = match self.graph() {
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
            let running: Value = config.get(setting.key())?;
            let name = self.file.as_ref().map_or("", |file| &file.name);
            let said = [("temporary", find(&unsaved, setting)), (name, find(&saved, setting))];
            let mut layers: Vec<_> =
                said.iter().filter_map(|(at, value)| Some((*at, (*value)?))).collect();
            let default = setting.default_value().unwrap_or_default();
            if layers.is_empty() && setting.tier() == Tier::Constant {
                layers.push(("default", &default));
            } else if layers.is_empty() {
                layers.push(("Cargo features", find(&outcome, setting).unwrap_or(&running)));
            }
            let (value, standings) = (layers[0].1, ["Won", "Overridden"]);
            let layer = |((origin, value), standing)| json!({"origin": origin, "value": value, "standing": standing});
            let mut row = json!({
                "value": value,
                "layers": layers.iter().copied().zip(standings).map(layer).collect::<Value>(),
                "changed": *value != default,
                "unsaved": self.unsaved.contains_key(setting.key()),
            });
            if *value != running {
                row["running"] = running.clone();
            }
            rows.insert(setting.key().into(), row);
        }
        // It is to be typed into a shell, which would take the inner quotes away.
        let quoted = |word: String| if word.contains('"') { format!("'{word}'") } else { word };
        let variables =
            build_variables::arguments(&config.registry(), &choices).into_iter().map(quoted);
        let words = arguments.map(|flags| flags.into_iter().chain(variables).collect::<Vec<_>>());
        let command =
            words.map(|words| format!("cargo build {}", words.join(" ")).trim().to_owned());
        Ok(json!({"rows": rows, "command": command, "problem": problem}))
    }

    /// The profile with the unsaved choices in it, if there is both.
    pub fn plan(&self) -> Result<Option<TextFile>, Error> {
        let Some(file) = self.file.as_ref().filter(|_| !self.unsaved.is_empty()) else {
            return Ok(None);
        };
        let mut file = TextFile::open(file)?;
        for (key, choice) in &self.unsaved {
            file.root.put(&path::split(key), encode(&choice.value).ok());
        }
        Ok(Some(file))
    }

    fn saved(&self, config: &Config) -> Result<Vec<Choice>, Error> {
        let Some(file) = &self.file else { return Ok(Vec::new()) };
        profile::read(&config.registry(), file)
    }

    fn graph(&mut self) -> Result<&Graph, String> {
        let graph = self
            .graph
            .take()
            .map_or_else(|| Graph::read(self.manifest_path.as_deref(), None), Ok)?;
        Ok(self.graph.insert(graph))
    }
}

fn find<'a>(choices: &'a [Choice], setting: &SettingInfo) -> Option<&'a Value> {
    choices.iter().find(|choice| choice.setting.key() == setting.key()).map(|choice| &choice.value)
}

/// Right if the game's own crate declares the features, and none of them is a default.
fn guess(choices: &[Choice]) -> Vec<String> {
    let feature = |Choice { setting, value, .. }: &Choice| {
        let index = profile::options(setting).iter().position(|option| option == value)?;
        setting.cargo_features().get(index).copied()
    };
    choices.iter().filter_map(feature).map(|name| format!("--features {name}")).collect()
}
