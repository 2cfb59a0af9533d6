//! Changing the layers and modules of a running game.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use arc_swap::ArcSwap;
use figment::Provider;

use super::published::{self, Published};
use super::state::{Loaded, Shared, State, without_errors};
use super::{Config, player};
use crate::declare::Mount;
use crate::declare::registry::SettingId;
use crate::load::layer::{Content, Context, Layer};
use crate::load::patch::{Patch, Patches};
use crate::load::report::{Mode, Report};
use crate::load::resolve::Resolver;
use crate::load::{Level, Rank};
use crate::{Error, Problem, Settings};

/// What a change of layer did, as by [`Config::set_layer`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LayerUpdate {
    /// The read/write settings that now have another value.
    pub changed: Vec<String>,
    /// The readonly settings of that layer that would have another value after a restart.
    pub needs_restart: Vec<String>,
    /// The warnings about the layer.
    pub warnings: Vec<Problem>,
}

impl Config {
    /// Adds a layer above the files, or replaces the one of that name and keeps its rank.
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
        self.put_layer(name.into(), Content::provided(&provider))
    }

    /// As [`set_layer`](Self::set_layer), with the text of a settings file, so that messages have
    /// lines. The extension of `name` gives its format.
    pub fn set_layer_text(&self, name: &str, text: impl AsRef<[u8]>) -> Result<LayerUpdate, Error> {
        let name = name.into();
        let content = Content::text(&name, text.as_ref());
        self.put_layer(name, content)
    }

    /// Removes an added layer. If there is none of that name, nothing changes.
    pub fn remove_layer(&self, name: &str) -> Result<LayerUpdate, Error> {
        let mut state = self.shared.lock();
        match added_rank(&state, name) {
            Some(rank) => self.shared.replace_layer(&mut state, rank, None),
            None => Ok(LayerUpdate::default()),
        }
    }

    /// The settings files on disk, lowest first.
    pub fn files(&self) -> Vec<&Path> {
        self.shared.files.iter().map(|(_, file)| &*file.path).collect()
    }

    /// Adds a module after loading, as for a plugin, and gives its handles. Its values come from
    /// the present layers. [`Builder::passthrough`](crate::Builder::passthrough) keeps the load
    /// from warning about its keys. Registering a module again only gives the handles.
    pub fn register<T: Settings>(&self) -> Result<T::Api, Error> {
        self.register_at::<T>(T::__DECLARATION.module)
    }

    /// As [`register`](Self::register), under another section.
    pub fn register_at<T: Settings>(&self, section: &str) -> Result<T::Api, Error> {
        let mut state = self.shared.lock();
        if published::find::<T>(&self.shared.published.load().registry, Some(section)).is_err() {
            self.shared.add_module(&mut state, Mount::new::<T>(section.to_owned()))?;
        }
        drop(state);
        self.api_at::<T>(section)
    }

    fn put_layer(&self, name: Arc<str>, content: Content) -> Result<LayerUpdate, Error> {
        let mut state = self.shared.lock();
        let next = || state.layers.iter().map(|(layer, _)| layer.rank.1 + 1).max().unwrap_or(0);
        let rank = added_rank(&state, &name).unwrap_or_else(|| Rank(Level::Added, next()));
        self.shared.replace_layer(
            &mut state,
            rank,
            Some(Layer { rank, name, content: content.into() }),
        )
    }
}

impl Shared {
    /// Puts `layer` in the place of whatever has that rank.
    pub fn replace_layer(
        &self,
        state: &mut State,
        rank: Rank,
        layer: Option<Layer>,
    ) -> Result<LayerUpdate, Error> {
        self.replace_layer_if(state, rank, layer, || Ok(()))
    }

    /// `last_step` runs once the layer is known to be valid, and its failure still changes nothing.
    pub fn replace_layer_if(
        &self,
        state: &mut State,
        rank: Rank,
        layer: Option<Layer>,
        last_step: impl FnOnce() -> Result<(), Error>,
    ) -> Result<LayerUpdate, Error> {
        let published = self.published.load();
        let mode =
            if layer.as_ref().is_some_and(Layer::is_broken) { Mode::Normal } else { self.mode };
        let context = Context { mode, ..self.context(&published.registry) };
        let mut given = Vec::new();
        let reading =
            layer.as_ref().map(|new| new.read(&context, &mut |id, p| given.push((id, p))));
        let read_problems = reading.map(|reading| reading.problems).unwrap_or_default();
        let (drafts, touched) = with_layer(state, rank, given);

        let (mut resolved, mut problems) = (Vec::new(), read_problems.clone());
        for (index, mut patches) in drafts {
            let (module, running) =
                (&published.registry.modules[index], published.modules[index].load());
            let mut report = Report::new(mode);
            let (running, newcomer) = (Some(&running.values[..]), Some(rank));
            let values =
                Resolver { module, patches: &mut patches, running, newcomer }.run(&mut report);
            let found = report.finish();
            problems.extend(
                found.iter().filter(|p| !state.modules[index].warnings.contains(p)).cloned(),
            );
            resolved.extend(values.map(|values| (index, patches, found, values)));
        }
        Problem::sort(&mut problems);
        let warnings = without_errors(problems)?;
        last_step()?;

        state.layers.retain(|(layer, _)| layer.rank != rank);
        state.layers.extend(layer.map(|layer| (layer, read_problems)));
        state.layers.sort_by_key(|(layer, _)| layer.rank);
        let mut modules = Vec::new();
        for (index, patches, warnings, values) in resolved {
            (state.modules[index].patches, state.modules[index].warnings) = (patches, warnings);
            modules.push((index, values));
        }
        let key = |id| published.registry.setting(id).key().to_owned();
        let changed = self.publish(state, modules).into_iter().map(key).collect();
        let needs_restart = touched.into_iter().filter(|id| self.pending(state, *id).is_some());
        Ok(LayerUpdate { changed, needs_restart: needs_restart.map(key).collect(), warnings })
    }

    fn add_module(&self, state: &mut State, mount: Mount) -> Result<(), Error> {
        let old = self.published.load();
        let registry = Arc::new(old.registry.with_late(mount).map_err(Error::Declaration)?);
        let mut layers: Vec<_> = state.layers.iter().map(|(layer, _)| layer.clone()).collect();
        let chosen = layers.iter_mut().find(|layer| layer.rank == player::RANK);
        if let Some((layer, store)) = chosen.zip(self.choices.as_deref()) {
            *layer = player::layer(store, &registry)?;
        }
        let loaded = Loaded::new(&self.context(&registry), layers, old.modules.len())?;
        (state.layers, state.revision) = (loaded.layers, state.revision + 1);
        state.modules.extend(loaded.modules);
        self.build.append(registry.clone(), loaded.snapshots.clone());
        let added = loaded.snapshots.into_iter().map(|snapshot| Arc::new(ArcSwap::new(snapshot)));
        let modules = old.modules.iter().cloned().chain(added).collect();
        self.published.store(Arc::new(Published { registry, modules }));
        Ok(())
    }
}

fn added_rank(state: &State, name: &str) -> Option<Rank> {
    let mut layers = state.layers.iter().map(|(layer, _)| layer);
    layers
        .rfind(|layer| layer.rank.0 == Level::Added && *layer.name == *name)
        .map(|layer| layer.rank)
}

/// The patches of each module that the old or the new layer speaks of, with the new in place of
/// the old; and the settings concerned.
fn with_layer(
    state: &State,
    rank: Rank,
    given: Vec<(SettingId, Patch)>,
) -> (BTreeMap<usize, Vec<Patches>>, Vec<SettingId>) {
    let mut touched: Vec<_> = given.iter().map(|(id, _)| *id).collect();
    for (module, held) in state.modules.iter().enumerate() {
        let fields = held.patches.iter().enumerate();
        let fields = fields.filter(|(_, patches)| patches.iter().any(|p| p.source.rank == rank));
        touched.extend(fields.map(|(field, _)| SettingId { module, field }));
    }
    touched.sort();
    touched.dedup();
    let mut drafts = BTreeMap::new();
    for id in &touched {
        let draft =
            drafts.entry(id.module).or_insert_with(|| state.modules[id.module].patches.clone());
        draft[id.field].retain(|patch| patch.source.rank != rank);
    }
    for (id, patch) in given {
        patch.join(&mut drafts.entry(id.module).or_default()[id.field]);
    }
    (drafts, touched)
}

/// One line on what changed, then each warning.
impl std::fmt::Display for LayerUpdate {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.changed[..] {
            [] => f.write_str("no value changed")?,
            keys => write!(f, "changed {}", keys.join(", "))?,
        }
        if !self.needs_restart.is_empty() {
            write!(f, "; after a restart: {}", self.needs_restart.join(", "))?;
        }
        self.warnings.iter().try_for_each(|warning| write!(f, "\n{warning}"))
    }
}
