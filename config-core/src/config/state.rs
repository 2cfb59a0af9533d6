//! What a `Config` holds: the layers, each setting's patches, and the means to publish.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use arc_swap::ArcSwap;
use serde_json::Value;

use super::BuildSettings;
use super::cell::Publish;
use super::changes::{Change, Subscribers};
use super::draft::THIS_LAUNCH;
use super::player::Choices;
use super::published::{Published, Snapshot};
use crate::declare::registry::{Registry, SettingId};
use crate::load::layer::{Context, FileSpec, Layer};
use crate::load::patch::{self, Patches};
use crate::load::report::{Mode, Report};
use crate::load::resolve::{self, Resolver, Values};
use crate::load::{Problem, Problems, Rank};
use crate::{Error, Tier};

pub(crate) struct Shared {
    pub published: ArcSwap<Published>,
    /// `published` without the modules that came later.
    pub first: Arc<Published>,
    pub build: BuildSettings,
    /// The layers that are files on disk, lowest first.
    pub files: Vec<(Rank, FileSpec)>,
    pub tags: Vec<String>,
    pub mode: Mode,
    pub choices: Option<Arc<dyn Choices>>,
    /// Held by whoever writes.
    state: Mutex<State>,
}

pub(crate) struct State {
    /// Lowest first, each with the warnings from reading it.
    pub layers: Vec<(Layer, Vec<Problem>)>,
    pub modules: Vec<ModuleState>,
    pub subscribers: Subscribers,
    /// Counts the changes to any patch or layer.
    pub revision: u64,
}

pub(crate) struct ModuleState {
    /// For each field, lowest first.
    pub patches: Vec<Patches>,
    /// Made when a handle is first asked for, so that a load pays nothing for them.
    pub cells: Vec<Option<Arc<dyn Publish>>>,
    /// The fields that were given a value for the next start.
    pub staged: Vec<usize>,
    pub warnings: Vec<Problem>,
}

/// The result of reading all layers for the modules that have no values yet.
pub(super) struct Loaded {
    pub layers: Vec<(Layer, Vec<Problem>)>,
    pub modules: Vec<ModuleState>,
    pub snapshots: Vec<Arc<Snapshot>>,
    pub undeclared: Value,
}

impl Loaded {
    /// Resolves the modules of `context.registry` from index `first` on.
    pub fn new(context: &Context, layers: Vec<Layer>, first: usize) -> Result<Self, Error> {
        let declared = &context.registry.modules[first..];
        let mut patches: Vec<Vec<_>> =
            declared.iter().map(|m| m.settings.iter().map(|_| Patches::new()).collect()).collect();
        let mut this = Self {
            layers: Vec::new(),
            modules: Vec::new(),
            snapshots: Vec::new(),
            undeclared: Value::Null,
        };
        for layer in layers {
            let reading = layer.read(context, &mut |id, patch| {
                if let Some(module) = id.module.checked_sub(first) {
                    patch.join(&mut patches[module][id.field]);
                }
            });
            patch::union(&mut this.undeclared, reading.undeclared);
            this.layers.push((layer, reading.problems));
        }
        for (module, mut patches) in declared.iter().zip(patches) {
            let mut report = Report::new(context.mode);
            let resolver =
                Resolver { module, patches: &mut patches, running: None, newcomer: None };
            this.snapshots.extend(resolver.run(&mut report).map(Snapshot::first));
            let (cells, staged) = (Vec::new(), Vec::new());
            this.modules.push(ModuleState { patches, cells, staged, warnings: report.finish() });
        }
        without_errors(problems(&this.layers, &this.modules)).map(|_| this)
    }
}

impl Shared {
    pub fn load(
        registry: Registry,
        mut layers: Vec<Layer>,
        files: Vec<(Rank, FileSpec)>,
        tags: Vec<String>,
        mode: Mode,
        choices: Option<Arc<dyn Choices>>,
    ) -> Result<Self, Error> {
        layers.sort_by_key(|layer| layer.rank);
        let Loaded { layers, modules, snapshots, undeclared } =
            Loaded::new(&Context { registry: &registry, tags: &tags, mode }, layers, 0)?;
        let registry = Arc::new(registry);
        let build = BuildSettings::new(registry.clone(), snapshots.clone(), undeclared);
        let current =
            snapshots.into_iter().map(|snapshot| Arc::new(ArcSwap::new(snapshot))).collect();
        let first = Arc::new(Published { registry, modules: current });
        let published = ArcSwap::new(first.clone());
        let state =
            Mutex::new(State { layers, modules, subscribers: Subscribers::default(), revision: 0 });
        Ok(Self { published, first, build, files, tags, mode, choices, state })
    }

    /// A `validate` function that panics does so before anything is changed, so the state is sound.
    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn context<'a>(&'a self, registry: &'a Registry) -> Context<'a> {
        Context { registry, tags: &self.tags, mode: self.mode }
    }

    /// The last step of every write: shows validated values to readers, then tells the watchers.
    /// Gives the settings whose value changed.
    pub fn publish(&self, state: &mut State, modules: Vec<(usize, Values)>) -> Vec<SettingId> {
        let published = self.published.load();
        let mut changed = Vec::new();
        state.revision += 1;
        for (module, values) in modules {
            let (old, settings) =
                (published.modules[module].load(), &published.registry.modules[module].settings);
            let before = changed.len();
            for (field, (old, new)) in old.values.iter().zip(&values).enumerate() {
                if !settings[field].same(&old.value, &new.value) {
                    changed.push((SettingId { module, field }, new.clone()));
                }
            }
            let version = old.version + u64::from(changed.len() > before);
            published.modules[module].store(Arc::new(Snapshot { version, values }));
        }
        let cell = |id: &SettingId| state.modules[id.module].cells.get(id.field)?.as_ref();
        let cells = changed.iter().filter_map(|(id, new)| Some((cell(id)?, new)));
        cells.clone().for_each(|(cell, new)| cell.store(new.value.typed.clone()));
        cells.for_each(|(cell, _)| cell.announce());
        let changes =
            changed.iter().map(|(id, new)| Change::new(published.registry.setting(*id), new));
        state.subscribers.send(changes);
        changed.into_iter().map(|(id, _)| id).collect()
    }

    /// What a readonly setting will be after a restart, if that is not what it is now.
    pub fn pending(&self, state: &State, id: SettingId) -> Option<crate::declare::Checked> {
        let published = self.published.load();
        let (setting, module) = (published.registry.setting(id), &state.modules[id.module]);
        if setting.tier() != Tier::ReadOnly {
            return None;
        }
        // This launch's variables and overrides do not hide a choice made for the next one.
        let limit = if module.staged.contains(&id.field) { THIS_LAUNCH } else { resolve::TOP };
        let next = resolve::below(setting, &module.patches[id.field], limit)?.value;
        let active = published.modules[id.module].load();
        (!setting.same(&next, &active.values[id.field].value)).then_some(next)
    }
}

pub(super) fn problems(layers: &[(Layer, Vec<Problem>)], modules: &[ModuleState]) -> Vec<Problem> {
    let read = layers.iter().flat_map(|(_, problems)| problems);
    let mut all: Vec<_> = read.chain(modules.iter().flat_map(|m| &m.warnings)).cloned().collect();
    Problem::sort(&mut all);
    all
}

pub(super) fn without_errors(problems: Vec<Problem>) -> Result<Vec<Problem>, Error> {
    if problems.iter().any(Problem::is_error) {
        Err(Error::Load(Problems(problems)))
    } else {
        Ok(problems)
    }
}
