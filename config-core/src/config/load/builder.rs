use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use figment::Provider;

use crate::Error;
use crate::choices::Places;
use crate::config::state::Config;
use crate::declare::{Modules, Settings};
use crate::declared::Additions;
use crate::files::SettingsFile;
use crate::platform::{Platform, System};
use crate::problem::{Problems, Severity};
use crate::registry::Registry;
use crate::stack::{Content, Facts, Layer, LayerId, LayerKind, Mode, Stack, Tags};

/// Gathers modules and layers for a [`Config`].
///
/// The layers rank by kind, whatever the order of the calls. Lowest first: default, files, added
/// layers, player, environment, a URL's query, overrides, writes while running. Within a kind, the later wins.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// let config = Config::builder()
///     .module::<View>()
///     .embedded("bundled.json", r#"{"view": {"zoom": 2}}"#)
///     .optional_file("settings.toml")
///     .env_from("GAME", [("GAME_VIEW_ZOOM", "3")])
///     .load()?;
/// assert_eq!(config.api::<View>()?.zoom.get(), 3.0);
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use = "call `load` to get a `Config`"]
pub struct Builder {
    pub(super) modules: Modules,
    pub(crate) additions: Additions,
    sources: Vec<(LayerKind, Pending)>,
    overrides: Vec<String>,
    tags: Vec<String>,
    facts: Vec<(String, String)>,
    pub(super) mode: Mode,
    pub(super) places: Places,
    /// Whether `player_file` or `device_file` was called, even on a system without files, such as a web page.
    pub(super) has_file_for_choices: bool,
    pub(super) import: Option<Arc<dyn super::import::Import>>,
    /// Set by [`places`](Self::places), so that a game which says nothing about choices links none of their code.
    pub(super) load_with_choices: Option<Load>,
}

type Load = fn(Builder) -> Result<Config, Error>;

/// What a load starts from, before any choice is read.
pub(super) struct Gathered {
    pub registry: Arc<Registry>,
    pub layers: Vec<Layer>,
    pub files: Vec<(LayerId, SettingsFile)>,
    pub tags: Tags,
    pub facts: Facts,
}

/// A file is read only by `load`.
#[derive(Clone)]
enum Pending {
    /// With its reader, so that a game which names no file links none.
    File(SettingsFile, fn(&SettingsFile, LayerId) -> Layer),
    Ready(Arc<str>, Arc<Content>),
    /// That of [`Places::tuning`].
    #[cfg(feature = "remote")]
    Tuning(Arc<str>),
}

impl Pending {
    fn file(path: &Path, is_optional: bool) -> Self {
        Self::File(SettingsFile::new(path, is_optional), |file, id| {
            file.layer(id, file.read().as_deref())
        })
    }
}

impl Config {
    /// Starts a configuration.
    pub fn builder() -> Builder {
        Builder::default()
    }
}

impl Builder {
    /// Adds a module. Adding it again changes nothing.
    pub fn module<T: Settings>(self) -> Self {
        Self { modules: self.modules.with::<T>(), ..self }
    }

    /// Adds a module under another section, so that one declaration can serve twice.
    pub fn module_at<T: Settings>(self, section: impl Into<String>) -> Self {
        Self { modules: self.modules.with_at::<T>(section), ..self }
    }

    /// Adds a set of modules, such as an engine's.
    pub fn modules(self, modules: Modules) -> Self {
        Self { modules: self.modules.with_all(modules), ..self }
    }

    /// Allows any keys in `section`: it is only [queried](crate::BuildSettings::query), or its
    /// module is [registered](Config::register) after loading.
    pub fn passthrough(self, section: impl Into<String>) -> Self {
        Self { modules: self.modules.passthrough(section), ..self }
    }

    /// Adds a file, which must exist. Its extension gives its format: JSON, TOML, or with their Cargo features
    /// RON and YAML. Parent folders are not searched.
    pub fn file(self, path: impl Into<PathBuf>) -> Self {
        self.with(LayerKind::File, Pending::file(&path.into(), false))
    }

    /// Adds a file that need not exist.
    pub fn optional_file(self, path: impl Into<PathBuf>) -> Self {
        self.with(LayerKind::File, Pending::file(&path.into(), true))
    }

    /// Adds text that ranks as a file. The extension of `name` gives its format.
    pub fn embedded(self, name: impl AsRef<str>, text: impl AsRef<[u8]>) -> Self {
        let name = name.as_ref().into();
        let content = Content::embedded(&name, &text);
        self.with(LayerKind::File, Pending::Ready(name, content.into()))
    }

    /// Adds any figment provider as a layer above the files, named by its metadata. Where it gives
    /// `None` for a setting that is no `Option`, the layer below serves.
    pub fn provider(self, provider: impl Provider) -> Self {
        let name = provider.metadata().name.into();
        self.with(LayerKind::Provided, Pending::Ready(name, Content::provided(&provider).into()))
    }

    /// Adds the process's variables that start with `prefix`: `GAME_VIEW_ZOOM` sets `view.zoom`.
    /// A web page has none.
    pub fn env(self, prefix: impl AsRef<str>) -> Self {
        self.env_from(prefix, System::variables())
    }

    /// As [`env`](Self::env), with the variables passed in.
    pub fn env_from(
        self,
        prefix: impl AsRef<str>,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        let content = Content::variables(prefix.as_ref(), variables);
        self.with(LayerKind::Environment, Pending::Ready("environment".into(), content.into()))
    }

    /// Adds `KEY=VALUE` texts, as `--set` passes them. The key may go on into a value:
    /// `view.design_resolution.width=800`.
    pub fn overrides(mut self, assignments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.overrides.extend(assignments.into_iter().map(|text| text.as_ref().to_owned()));
        self
    }

    /// Adds the overrides in a URL's query, such as `?view.zoom=2`, for the `allowed` keys and
    /// sections only. `""` allows every section. They rank just beneath [`overrides`](Self::overrides).
    ///
    /// Anybody can send a player a link. So nothing in it stops the start, nothing is stored, and a
    /// `cheat` or `secret` is allowed only by its own key. A parameter that is not about settings is ignored.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
    /// let query = "?view.zoom=2&utm_source=news"; // in a page, `location.search`
    /// let config = Config::builder().module::<View>().url_query(query, ["view"]).load()?;
    /// assert_eq!(config.get::<f32>("view.zoom")?, 2.0);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn url_query(
        self,
        query: impl AsRef<str>,
        allowed: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let content =
            Content::url_query(query.as_ref(), allowed.into_iter().map(Into::into).collect());
        self.with(LayerKind::UrlQuery, Pending::Ready("URL".into(), content.into()))
    }

    /// Turns on the files' `when` sections of this name. The name of the operating system or `web`,
    /// and `debug` or `release`, are always on and rank lower.
    pub fn tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// Tells the files' `conditions` something about this machine or player. Each test reads the
    /// value's text as it needs: as a number, a switch, a version or a name.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = true)] shadows: bool }
    /// let file = r#"
    ///     conditions.small = { memory_mb = { max = 3072 } }
    ///     when.small = { view.shadows = false }
    /// "#;
    /// let builder = Config::builder().module::<View>().embedded("devices.toml", file);
    /// let config = builder.fact("memory_mb", 2048).load()?;
    /// assert!(!config.get::<bool>("view.shadows")?);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn fact(mut self, name: impl Into<String>, value: impl fmt::Display) -> Self {
        self.facts.push((name.into(), value.to_string()));
        self
    }

    /// Makes bad values and files that do not parse warnings, as suits a shipped game.
    pub fn lenient(self) -> Self {
        Self { mode: Mode::Lenient, ..self }
    }

    /// Makes unknown keys errors, as suits a build server.
    pub fn strict(self) -> Self {
        Self { mode: Mode::Strict, ..self }
    }

    /// Reads every layer and resolves every setting.
    ///
    /// # Errors
    /// [`Error::Load`] with all of the problems, or [`Error::Declaration`].
    pub fn load(self) -> Result<Config, Error> {
        if let Some(load) = self.load_with_choices {
            return load(self);
        }
        let mode = self.mode;
        let Gathered { registry, layers, files, mut tags, facts } = self.gather()?;
        tags.set_first_facts(facts, Facts::new());
        let loaded = Stack::load(registry, layers, tags.into(), mode).map_err(Error::Load)?;
        Ok(Config::new(loaded, files, None))
    }

    pub(crate) fn registry(&self) -> Result<Registry, Error> {
        let registry = match self.additions.registry {
            Some(with_additions) => with_additions(&self.additions, self.modules.clone()),
            None => Registry::new(self.modules.clone()),
        };
        let mut registry = registry.map_err(Error::Declaration)?;
        if self.mode == Mode::Strict && !registry.problems.is_empty() {
            return Err(Error::Load(Problems(registry.problems)));
        }
        registry.problems.iter_mut().for_each(|problem| problem.severity = Severity::Warning);
        Ok(registry)
    }

    /// Checks the declarations, and reads the files.
    pub(super) fn gather(self) -> Result<Gathered, Error> {
        let registry = Arc::new(self.registry()?);
        let overrides = Pending::Ready("--set".into(), Content::Overrides(self.overrides).into());
        let sources = self.sources.into_iter().chain([(LayerKind::Override, overrides)]);
        let mut files = Vec::new();
        let mut layers = Vec::new();
        for ((kind, pending), position) in sources.zip(1..) {
            let id = LayerId::new(kind, position);
            match pending {
                Pending::File(file, read) => {
                    layers.push(read(&file, id));
                    files.push((id, file));
                }
                Pending::Ready(name, content) => layers.push(Layer { id, name, content }),
                #[cfg(feature = "remote")]
                Pending::Tuning(name) => {
                    layers.push(Layer { id, name, content: Content::Nothing.into() })
                }
            }
        }
        let profile = if cfg!(debug_assertions) { "debug" } else { "release" };
        let built_in = vec![System::NAME.to_owned(), profile.to_owned()];
        let mut tags = Tags::default();
        tags.built_in = built_in;
        for tag in self.tags {
            tags.built_in.retain(|earlier| *earlier != tag);
            tags.given.retain(|earlier| *earlier != tag);
            tags.given.push(tag);
        }
        let mut facts = Facts::new();
        facts.extend(self.facts.into_iter().map(|(name, value)| (name.into(), value)));
        Ok(Gathered { registry, layers, files, tags, facts })
    }

    /// The prefix of the highest layer of variables, with its `_`.
    pub(crate) fn variable_prefix(&self) -> Option<&str> {
        self.sources.iter().rev().find_map(|(_, source)| match source {
            Pending::Ready(_, content) => content.variable_prefix(),
            _ => None,
        })
    }

    /// Takes the place of any earlier cache. The game's own facts win over `facts`.
    #[cfg(feature = "remote")]
    pub(crate) fn with_tuning(
        mut self,
        name: &str,
        tuning: Arc<dyn crate::choices::CachedTuning>,
        facts: Option<(String, String)>,
    ) -> Self {
        self.sources.retain(|(kind, _)| *kind != LayerKind::CachedRemote);
        self.facts.splice(..0, facts);
        self.places().tuning = Some(tuning);
        self.with(LayerKind::CachedRemote, Pending::Tuning(name.into()))
    }

    /// A game as it ships, with `text` for its cached tuning and no player.
    #[cfg(feature = "publish")]
    pub(crate) fn trying_tuning(mut self, name: &str, text: &[u8]) -> Self {
        self.sources.retain(|(kind, _)| matches!(kind, LayerKind::File | LayerKind::Provided));
        (self.places, self.overrides, self.mode) = (Places::default(), Vec::new(), Mode::Lenient);
        self.import = None;
        let content = Content::text(&name.into(), text);
        self.with(LayerKind::CachedRemote, Pending::Ready(name.into(), content.into()))
    }

    /// Adds a warning about the player's layer.
    pub(crate) fn warn(mut self, message: String) -> Self {
        self.places().notices.push(crate::choices::notice(message));
        self
    }

    /// For a load that is no run of the game: it is not counted as a start, and imports nothing.
    pub(crate) fn for_tool(mut self) -> Self {
        (self.places().has_safe_start, self.places().is_for_tool) = (false, true);
        self.import = None;
        self
    }

    #[cfg(feature = "publish")]
    pub(crate) fn fact_names(&self) -> impl Iterator<Item = &str> {
        self.facts.iter().map(|(name, _)| &**name)
    }

    #[cfg(all(feature = "cli", feature = "editor"))]
    pub(crate) fn mode(&self) -> Mode {
        self.mode
    }

    /// For an editor, whose save creates that file.
    #[cfg(all(feature = "cli", feature = "editor"))]
    pub(crate) fn last_file_optional(mut self) -> Self {
        let last = self.sources.iter_mut().rfind(|(_, source)| matches!(source, Pending::File(..)));
        if let Some((_, Pending::File(file, _))) = last {
            file.is_optional = true;
        }
        self
    }

    fn with(mut self, kind: LayerKind, source: Pending) -> Self {
        self.sources.push((kind, source));
        self
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Builder").field("modules", &self.modules).finish_non_exhaustive()
    }
}
