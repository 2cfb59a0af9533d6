//! Loads the files afresh, with other text for the edited one.

use std::sync::Arc;

use super::Viewpoint;
use crate::config::state::Config;
use crate::files::TextFile;
use crate::registry::Registry;
use crate::stack::{Layer, LayerId, Mode, Stack, Tags, View};
use crate::value::Value;
use crate::{Error, Problem, Problems};

/// What the game loads from.
pub(super) struct Basis {
    pub registry: Arc<Registry>,
    /// The edited file's.
    pub layer: LayerId,
    layers: Vec<Layer>,
    tags: Arc<Tags>,
    mode: Mode,
}

/// What the files come to.
#[derive(Clone)]
pub(crate) struct Resolved {
    pub config: Config,
    /// An error among them would stop the game's start.
    pub problems: Vec<Problem>,
    /// The bad values, which stop the start unless the game is lenient.
    errors: Vec<Problem>,
    /// The edited file, in the present version of each module.
    pub root: Value,
}

impl Basis {
    pub fn of(game: &Config, layer: LayerId, mode: Mode) -> Self {
        let stack = &game.state().stack;
        let layers = stack
            .layers
            .iter()
            .filter(|it| View::RELAUNCH.includes(it.id) && !it.id.policy().is_stored);
        let (registry, tags) = (stack.registry.clone(), stack.tags.clone());
        Self { registry, layer, layers: layers.cloned().collect(), tags, mode }
    }

    /// `None` if nothing has changed.
    pub fn renewed(&self, game: &Config) -> Option<Self> {
        let new = Self::of(game, self.layer, self.mode);
        let contents = |basis: &Self| {
            basis.layers.iter().map(|it| Arc::as_ptr(&it.content)).collect::<Vec<_>>()
        };
        let is_same = Arc::ptr_eq(&self.registry, &new.registry)
            && Arc::ptr_eq(&self.tags, &new.tags)
            && contents(self) == contents(&new);
        (!is_same).then_some(new)
    }

    pub fn as_loaded(&self) -> Result<Resolved, Error> {
        self.load(self.layers.clone(), &Viewpoint::default(), Value::default())
    }

    pub fn resolve(&self, mut file: TextFile, viewpoint: &Viewpoint) -> Result<Resolved, Error> {
        let mut layers: Vec<_> =
            self.layers.iter().filter(|it| it.id != self.layer).cloned().collect();
        layers.push(file.file.layer(self.layer, Ok(&file.new_bytes()?)));
        for module in self.registry.modules.iter().filter(|module| module.version() > 1) {
            // The load reports a table that cannot be migrated.
            let _ = file.make_current(module, &self.registry);
        }
        self.load(layers, viewpoint, file.root)
    }

    fn load(
        &self,
        layers: Vec<Layer>,
        viewpoint: &Viewpoint,
        root: Value,
    ) -> Result<Resolved, Error> {
        let tags = Arc::new(viewpoint.tags(&self.tags));
        let load = |view: View| {
            let layers =
                layers.iter().filter(|it| view.includes(it.id)).cloned().chain(viewpoint.choice());
            Stack::load(self.registry.clone(), layers.collect(), tags.clone(), Mode::Lenient)
        };
        // This launch's variables and overrides count only if a `required` setting needs them.
        let mut loaded =
            load(View::NEXT_START).or_else(|_| load(View::RELAUNCH)).map_err(Error::Load)?;
        let (problems, mut errors) =
            (loaded.stack.problems(self.mode), loaded.stack.problems(Mode::Normal));
        errors.retain(Problem::is_error);
        Ok(Resolved { config: Config::new(loaded, Vec::new(), None), problems, errors, root })
    }
}

impl Resolved {
    /// So that one bad value does not stop the mending of another, only a new one is refused.
    pub fn refuse_errors_beyond(&self, earlier: &Self) -> Result<(), Error> {
        let is_new = |new: &&Problem| {
            !earlier
                .errors
                .iter()
                .any(|old| (old.key(), old.message()) == (new.key(), new.message()))
        };
        let new: Vec<_> = self.errors.iter().filter(is_new).cloned().collect();
        if new.is_empty() { Ok(()) } else { Err(Error::Load(Problems(new))) }
    }

    pub fn has_error_in(&self, key: &str) -> bool {
        self.errors.iter().filter_map(Problem::key).any(|it| crate::registry::is_within(it, key))
    }
}
