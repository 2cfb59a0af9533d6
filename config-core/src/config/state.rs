//! What a `Config` holds.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use foldhash::HashMap;

use super::commit::store::Storing;
use super::load::import::Import;
use super::menu::Offer;
use super::read::build_settings::BuildSettings;
use super::read::changes::Subscribers;
use super::read::published::{Published, Snapshot};
use crate::choices::Choices;
use crate::declare::SettingId;
use crate::files::SettingsFile;
use crate::handles::AnyCell;
use crate::stack::{LayerId, Loaded, Mode, ModuleStack, Patches, Stack};
use crate::writer_lock::WriterLock;

/// A game's settings. Clones are cheap and share everything.
///
/// A module takes its [`api`](Self::api) once and keeps the handles. Menus and tools go by name,
/// and a name may go on into a value, as in `view.design_resolution.width`. A part with dots or
/// spaces goes in quotes: `input.bindings."Left Shift"`.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// let config = Config::builder().module::<View>().load()?;
/// let view = config.api::<View>()?;
///
/// config.set("view.zoom", 2.5)?;
/// assert_eq!(view.zoom.get(), 2.5);
/// assert_eq!(config.get::<f32>("view.zoom")?, 2.5);
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Config {
    pub(super) inner: Arc<Inner>,
}

/// The order of the locks is `disk`, `writer`, a `UserData`'s writer, and then those that are held only for a moment.
/// The game's code runs under the two writers' locks alone, and `writer_lock.rs` keeps it to that order.
pub(super) struct Inner {
    /// Held across the I/O of a save or a reload, so that neither undoes the other. No write of a
    /// value needs it.
    #[cfg(any(feature = "console", feature = "watch"))]
    pub disk: Mutex<()>,
    /// Held for the whole of a commit, which runs the game's `validate` functions.
    pub writer: WriterLock,
    /// Held only briefly, and never while a `validate` function runs, so that such a function can read any setting.
    state: Mutex<ConfigState>,

    pub mode: Mode,
    pub published: Arc<Published>,
    pub build_settings: BuildSettings,
    /// The layers that are files on disk, lowest first.
    pub files: Vec<(LayerId, SettingsFile)>,
    /// Empty if the builder was told nothing about choices, until a call needs them.
    choices: OnceLock<Arc<dyn Storing>>,
    /// The old settings, for the modules that are registered later.
    pub import: OnceLock<Arc<dyn Import>>,
    /// How many edits, guards, consoles and editors there have been.
    owners: AtomicU32,
    /// Counts the commits.
    pub revision: AtomicU64,
    /// The layers whose guards were dropped in the middle of a commit, and that go after it.
    pub released: Mutex<Vec<LayerId>>,
}

pub(super) struct ConfigState {
    pub stack: Stack,
    /// Made when a handle is first asked for, so that a load pays nothing for them.
    pub cells: HashMap<SettingId, Arc<dyn AnyCell>>,
    pub subscribers: Subscribers,
    pub offers: Vec<Arc<Offer>>,
}

impl Config {
    pub(super) fn new(
        Loaded { stack, values, undeclared }: Loaded,
        files: Vec<(LayerId, SettingsFile)>,
        choices: Option<Arc<dyn Storing>>,
    ) -> Self {
        let published = Arc::new(Published::new(stack.registry.clone(), values));
        let (cells, subscribers, offers) = Default::default();
        let inner = Inner {
            #[cfg(any(feature = "console", feature = "watch"))]
            disk: Mutex::default(),
            writer: WriterLock::default(),
            mode: stack.mode,
            state: Mutex::new(ConfigState { stack, cells, subscribers, offers }),
            build_settings: BuildSettings::new(published.clone(), undeclared),
            published,
            files,
            choices: choices.map_or_else(OnceLock::new, OnceLock::from),
            import: OnceLock::new(),
            owners: 0.into(),
            revision: 0.into(),
            released: Mutex::default(),
        };
        Self { inner: Arc::new(inner) }
    }

    pub(super) fn choices(&self) -> &Choices {
        self.inner.choices.get_or_init(|| Arc::new(Choices::without_stores())).choices()
    }

    /// As [`choices`](Self::choices), for the calls that every game makes. `None` means that there is no store.
    pub(super) fn storing(&self) -> Option<&dyn Storing> {
        self.inner.choices.get().map(|choices| &**choices)
    }

    /// A number above 0 that no other owner of a layer has.
    pub(super) fn new_owner(&self) -> u32 {
        self.inner.owners.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// A number that grows whenever any layer or write changes.
    pub(crate) fn revision(&self) -> u64 {
        self.inner.revision.load(Ordering::Acquire)
    }

    /// A number that this `Config` shares with its clones, and with no other live `Config`.
    pub(super) fn identity(&self) -> usize {
        Arc::as_ptr(&self.inner).addr()
    }

    pub(super) fn state(&self) -> MutexGuard<'_, ConfigState> {
        self.inner.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline]
    pub(super) fn published(&self) -> &Published {
        &self.inner.published
    }

    /// One module's patches, and the values that follow from just those.
    pub(super) fn module_state(&self, module: usize) -> (Arc<ModuleStack>, Arc<Snapshot>) {
        let state = self.state();
        (state.stack.modules[module].clone(), self.published().module(module).current.load_full())
    }

    /// A copy of one setting's patches.
    pub(super) fn patches(&self, id: SettingId) -> Patches {
        self.state().stack.modules[id.module].fields[id.field].clone()
    }

    #[cfg(any(feature = "console", feature = "watch"))]
    pub(super) fn lock_disk(&self) -> MutexGuard<'_, ()> {
        self.inner.disk.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
