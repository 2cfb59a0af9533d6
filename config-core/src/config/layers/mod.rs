//! Changing the layers of a running game.

mod facts;
pub(super) mod forced;
mod limits;
pub(super) mod player;
#[cfg(feature = "watch")]
pub(super) mod reload;
mod reread_choices;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use figment::Provider;

use super::commit::Committed;
use super::state::Config;
use crate::Error;
use crate::problem::Problem;
use crate::stack::finding::{Finding, Seriousness, list_problems};
use crate::stack::{Content, Layer, LayerId, LayerKind};
use crate::value::{ProblemKind, ValueError};

/// What a change of layer did, as by [`Config::set_layer`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LayerUpdate {
    /// The read/write settings that now have another value.
    pub changed: Vec<String>,
    /// The readonly settings to which the layers now give another value than they have. A restart
    /// has a changed file's values, but not an added layer's, and then a warning says so.
    pub needs_restart: Vec<String>,
    /// The warnings about the layer.
    pub warnings: Vec<Problem>,
}

impl Config {
    /// Adds a layer above the files, or replaces the one of that name and keeps its rank. It ends
    /// with this launch.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "view")]
    /// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
    /// # let config = Config::builder().module::<View>().load()?;
    /// let update = config.set_layer("photo mode", ("view.zoom", 2.0))?;
    /// assert_eq!(update.changed, ["view.zoom"]);
    /// config.remove_layer("photo mode")?;
    /// assert_eq!(config.get::<f32>("view.zoom")?, 1.0);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the layer has an error, nothing changes. One that cannot be parsed is an error even in a
    /// lenient configuration, so that the last good values stay.
    pub fn set_layer(&self, name: &str, provider: impl Provider) -> Result<LayerUpdate, Error> {
        self.replace_named_layer(name, Some((LayerKind::Added, Content::provided(&provider))))
    }

    /// As [`set_layer`](Self::set_layer), with the text of a settings file, so that messages have
    /// lines. The extension of `name` gives its format.
    pub fn set_layer_text(&self, name: &str, text: impl AsRef<[u8]>) -> Result<LayerUpdate, Error> {
        self.replace_named_layer(
            name,
            Some((LayerKind::Added, Content::text(&name.into(), text.as_ref()))),
        )
    }

    /// As [`set_layer_text`](Self::set_layer_text), for text from a server. It sets only `remote`
    /// settings. Any other key is skipped, with a warning. It is for a game with a backend of its own:
    /// the `remote` feature's `apply_remote` does the same for what it has downloaded and verified.
    ///
    /// ```
    /// # use config_core::{Config, Settings};
    /// # #[derive(Settings)]
    /// # #[settings(module = "shop")]
    /// # struct Shop { #[setting(read_write, remote, default = 100)] price: u32 }
    /// # let config = Config::builder().module::<Shop>().load()?;
    /// let update = config.set_remote_layer("sale.json", r#"{"shop": {"price": 80}}"#)?;
    /// assert_eq!(update.changed, ["shop.price"]);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    pub fn set_remote_layer(
        &self,
        name: &str,
        text: impl AsRef<[u8]>,
    ) -> Result<LayerUpdate, Error> {
        self.replace_named_layer(
            name,
            Some((LayerKind::AddedRemote, Content::text(&name.into(), text.as_ref()))),
        )
    }

    /// Puts the cache's tuning in the place of the earlier, at the rank that it had, and likewise the `warnings` about it.
    #[cfg(feature = "remote")]
    pub(crate) fn replace_cached_tuning(
        &self,
        name: &str,
        content: Content,
        warnings: Vec<Finding>,
    ) -> Result<LayerUpdate, Error> {
        let mut commit = self.begin()?;
        let old = self
            .state()
            .stack
            .layers
            .iter()
            .map(|it| it.id)
            .find(|id| id.kind == LayerKind::CachedRemote);
        let id = old.unwrap_or_else(|| LayerId::new(LayerKind::CachedRemote, self.free_position()));
        commit.remove_layer(id);
        commit.add_layer(Layer { id, name: name.into(), content: Arc::new(content) })?;
        let committed = commit.finish()?;
        if let Some(storing) = self.storing() {
            storing.choices().set_tuning_warnings(warnings);
        }
        Ok(self.layer_update(committed))
    }

    #[cfg(feature = "remote")]
    pub(crate) fn has_fact(&self, name: &str) -> bool {
        self.state().stack.tags.facts.contains_key(name)
    }

    /// Removes an added layer. If there is none of that name, nothing changes.
    pub fn remove_layer(&self, name: &str) -> Result<LayerUpdate, Error> {
        self.replace_named_layer(name, None)
    }

    /// The settings files on disk, lowest first.
    pub fn files(&self) -> Vec<&Path> {
        self.inner.files.iter().map(|(_, file)| &*file.path).collect()
    }

    fn free_position(&self) -> u32 {
        self.state().stack.layers.iter().map(|layer| layer.id.position + 1).max().unwrap_or(0)
    }

    fn replace_named_layer(
        &self,
        name: &str,
        new: Option<(LayerKind, Content)>,
    ) -> Result<LayerUpdate, Error> {
        use LayerKind::{Added, AddedRemote, Provided};
        let mut commit = self.begin()?;
        let is_named = |layer: &&Layer| {
            matches!(layer.id.kind, Added | AddedRemote | Provided) && *layer.name == *name
        };
        let old = self.state().stack.layers.iter().rfind(is_named).cloned();
        let position = old.as_ref().map_or_else(|| self.free_position(), |old| old.id.position);
        if let Some(old) = old {
            commit.remove_layer(old.id);
            if old.id.kind == LayerKind::Provided {
                commit
                    .add_layer(Layer { id: LayerId::new(LayerKind::Withdrawn, position), ..old })?;
            }
        }
        if let Some((kind, content)) = new {
            let id = LayerId::new(kind, position);
            commit.add_layer(Layer { id, name: name.into(), content: Arc::new(content) })?;
        }
        commit.finish().map(|committed| self.layer_update(committed))
    }

    pub(super) fn layer_update(
        &self,
        Committed { changed, readonly, mut warnings }: Committed,
    ) -> LayerUpdate {
        let key = |id| self.published().setting(id).key().to_owned();
        let (mut needs_restart, mut too_late) = (Vec::new(), Vec::new());
        for id in readonly {
            let (stack, running) = self.module_state(id.module);
            let late_source = stack.too_late_for(id.field, &running.values[id.field]);
            if late_source.is_some() || stack.pending(id.field, &running.values[id.field]).is_some()
            {
                needs_restart.push(key(id));
            }
            if let Some(source) = late_source {
                let message = "has no effect: it is read at start-up, and this layer does not outlive this launch";
                let help =
                    "put it in a settings file, or give the layer to the builder before a restart";
                let error =
                    ValueError::new(ProblemKind::ReadOnly, message).with_help(Some(help.into()));
                let finding =
                    Finding::new(Seriousness::Notice, Some(&source), error).with_key(&key(id));
                too_late.push(finding.at_key(source.path_in_file(source.spelling(&key(id)), &[])));
            }
        }
        warnings.extend(list_problems(too_late, self.inner.mode));
        warnings.extend(self.left_behind_by_presets(&changed));
        LayerUpdate { changed: changed.into_iter().map(key).collect(), needs_restart, warnings }
    }
}

/// One line on what changed, then each warning.
impl fmt::Display for LayerUpdate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.changed[..] {
            [] => f.write_str("no value changed")?,
            keys => write!(f, "changed {}", keys.join(", "))?,
        }
        let is_too_late = |key: &str| {
            self.warnings.iter().any(|w| w.key() == Some(key) && *w.kind() == ProblemKind::ReadOnly)
        };
        let pending: Vec<_> =
            self.needs_restart.iter().map(String::as_str).filter(|key| !is_too_late(key)).collect();
        if !pending.is_empty() {
            write!(f, "; after a restart: {}", pending.join(", "))?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\n{warning}"))
    }
}
