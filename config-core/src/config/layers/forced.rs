//! Values that outrank every other layer for as long as a guard lives.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::config::state::Config;
use crate::declare::Tier;
use crate::format::parse_json_value;
use crate::problem::{Problem, Problems};
use crate::registry::Entry;
use crate::stack::finding::{Finding, Seriousness, list_problems};
use crate::stack::{Content, Layer, LayerId, LayerKind, Mode, not_a_table};
use crate::value::{ProblemKind, Value, ValueError, encode, path};

/// Keeps the values of [`Config::force`], or the bounds of [`Config::limit`], in force. Dropping it brings back the values beneath, and never fails.
#[must_use = "the values are forced only until this is dropped"]
pub struct Forced {
    config: Config,
    layer: LayerId,
    name: Arc<str>,
    warnings: Vec<Problem>,
}

/// Keeps a server's values in force, from [`Config::follow`]. Dropping it brings back the client's own.
#[must_use = "the server is followed only until this is dropped"]
pub struct Following(Forced);

/// The values of a game's `replicated` settings, for [`Config::follow`]. It passes through any serde
/// format, and the game carries the bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Replicated {
    /// Each as JSON text, since a format such as bincode cannot hold a value of unknown type.
    values: BTreeMap<String, String>,
}

impl Config {
    /// Puts `values` above every other layer, as for an event or a cutscene. They have the form of a
    /// settings file, and are stored nowhere.
    ///
    /// While a key is forced, a write to it is an error that names the layer. The later force wins,
    /// and lower values that break a rule across fields give way.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # use serde_json::json;
    /// # #[derive(Settings)]
    /// # #[settings(module = "physics")]
    /// # struct Physics { #[setting(read_write, default = -9.8)] gravity: f32 }
    /// # let config = Config::builder().module::<Physics>().load()?;
    /// let on_the_moon = config.force("event", json!({"physics": {"gravity": -1.6}}))?;
    /// assert!(config.set("physics.gravity", -5).is_err());
    /// drop(on_the_moon);
    /// assert_eq!(config.get::<f32>("physics.gravity")?, -9.8);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a value is not valid, or a key is unknown or readonly, nothing changes.
    pub fn force(&self, name: &str, values: impl Serialize) -> Result<Forced, Error> {
        let tree = encode(&values).map_err(|error| Error::refused_write(name, error.into()))?;
        let forced = Forced::new(self, LayerKind::Forced, name);
        forced.put(tree, Vec::new()).map(|warnings| forced.with(warnings))
    }

    /// The present value of every `replicated` setting, for the clients to [`follow`](Self::follow).
    pub fn replicated(&self) -> Replicated {
        let mut values = BTreeMap::new();
        for module in self.published().modules() {
            let current = module.current.load();
            for (setting, resolved) in module.module.settings.iter().zip(&current.values) {
                if setting.is_replicated() {
                    let text = serde_json::to_string(&setting.tree(&resolved.value));
                    values.insert(setting.key().to_owned(), text.unwrap_or_default());
                }
            }
        }
        Replicated { values }
    }

    /// Forces every `replicated` setting to a server's value, or to its default if the server has
    /// none. Other keys are skipped, with one of [`Following::warnings`].
    ///
    /// This keeps honest clients in step. It is no anti-cheat: a client can be changed not to call it.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "world")]
    /// # struct World { #[setting(read_write, replicated, default = 10)] gravity: u32 }
    /// # let load = || Config::builder().module::<World>().load();
    /// let (server, client) = (load()?, load()?);
    /// let following = client.follow("server", &server.replicated())?;
    ///
    /// server.set("world.gravity", 2)?;
    /// following.replace(&server.replicated())?;
    /// assert_eq!(client.get::<u32>("world.gravity")?, 2);
    ///
    /// drop(following);
    /// assert_eq!(client.get::<u32>("world.gravity")?, 10);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a value is not valid, or a readonly or compile-time one differs, nothing changes.
    pub fn follow(&self, name: &str, server: &Replicated) -> Result<Following, Error> {
        let forced = Forced::new(self, LayerKind::Followed, name);
        forced.follow(server).map(|warnings| Following(forced.with(warnings)))
    }
}

impl Following {
    /// Follows other values of the server, in one step, and gives the warnings about them.
    ///
    /// # Errors
    /// As [`Config::follow`]. The earlier values then stay.
    pub fn replace(&self, server: &Replicated) -> Result<Vec<Problem>, Error> {
        self.0.follow(server)
    }

    /// The warnings about the values that it began with.
    pub fn warnings(&self) -> &[Problem] {
        self.0.warnings()
    }
}

impl Forced {
    /// The warnings about its values.
    pub fn warnings(&self) -> &[Problem] {
        &self.warnings
    }

    pub(super) fn new(config: &Config, kind: LayerKind, name: &str) -> Self {
        let layer = LayerId::new(kind, config.new_owner());
        Self { config: config.clone(), layer, name: name.into(), warnings: Vec::new() }
    }

    pub(super) fn with(mut self, warnings: Vec<Problem>) -> Self {
        self.warnings = warnings;
        self
    }

    fn layer(&self, content: Content) -> Layer {
        Layer { id: self.layer, name: self.name.clone(), content: Arc::new(content) }
    }

    fn follow(&self, server: &Replicated) -> Result<Vec<Problem>, Error> {
        let (registry, source) =
            (self.config.registry(), Arc::new(self.layer(Content::Nothing).source(None)));
        let (mut tree, mut findings) = (Value::Table(Default::default()), Vec::new());
        let mut report = |seriousness, key: &str, error| {
            findings.push(Finding::new(seriousness, Some(&source), error).with_key(key));
        };
        for key in server.values.keys() {
            let is_replicated = matches!(registry.sections.entry(key), Some(Entry::Setting(id)) if registry.setting(id).is_replicated());
            if !is_replicated {
                let message = "is skipped, since it is no `replicated` setting here";
                report(
                    Seriousness::Notice,
                    key,
                    ValueError::unknown_key(None).with_message(message),
                );
            }
        }
        for setting in registry.settings().filter(|setting| setting.is_replicated()) {
            let key = setting.key();
            let value = match server.values.get(key).map(|text| parse_json_value(text)) {
                Some(Ok(Some(value))) => value,
                Some(_) => {
                    report(
                        Seriousness::Invalid,
                        key,
                        ValueError::new(ProblemKind::Syntax, "the value is not JSON"),
                    );
                    continue;
                }
                None => setting.tree_or_null(setting.default().as_ref()),
            };
            if setting.tier() == Tier::ReadWrite && !setting.is_frozen() {
                tree.put(&path::split(key), Some(value));
            } else if let Ok(ours) = self.config.get::<Value>(key)
                && ours != value
            {
                let is_readonly = setting.tier() == Tier::ReadOnly;
                let kind =
                    if is_readonly { ProblemKind::ReadOnly } else { setting.compile_time_kind() };
                let message = format!(
                    "the server has {value}, and this game cannot change its {ours} while it runs"
                );
                report(Seriousness::Invalid, key, ValueError::new(kind, message));
            }
        }
        self.put(tree, findings)
    }

    fn put(&self, tree: Value, findings: Vec<Finding>) -> Result<Vec<Problem>, Error> {
        let Value::Table(root) = tree else {
            let error =
                not_a_table().with_message("the values to force must be a table of sections");
            return Err(Error::refused_write(&self.name, error));
        };
        let mut problems = list_problems(findings, Mode::Normal);
        if problems.iter().any(Problem::is_error) {
            return Err(Error::Load(Problems(problems)));
        }
        problems.extend(self.commit(Content::Tree(root))?);
        Ok(problems)
    }

    /// Puts `content` in force, and gives the warnings about it.
    pub(super) fn commit(&self, content: Content) -> Result<Vec<Problem>, Error> {
        let mut commit = self.config.begin()?;
        commit.lets_others_give_way = true;
        commit.remove_layer(self.layer);
        commit.add_layer(self.layer(content))?;
        let committed = commit.finish()?;
        Ok([committed.warnings, self.config.left_behind_by_presets(&committed.changed)].concat())
    }
}

impl Drop for Forced {
    fn drop(&mut self) {
        self.config.release(self.layer);
    }
}

impl fmt::Debug for Forced {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Forced").field(&self.name).finish()
    }
}

impl fmt::Debug for Following {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Following").field(&self.0.name).finish()
    }
}
