//! Cursors that a frame polls for changes.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::cell::Cell;
use super::published::Published;
use crate::declare::Settings;

/// Notices changes to one setting. Each watcher has its own cursor.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// # let view = Config::builder().module::<View>().load()?.api::<View>()?;
/// let mut zoom = view.zoom.watch();
/// view.zoom.set(2.0)?;
/// view.zoom.set(3.0)?;
/// assert_eq!(zoom.changed(), Some(3.0));
/// assert_eq!(zoom.changed(), None);
/// # Ok::<(), config_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Watcher<T> {
    cell: Arc<Cell<T>>,
    seen: u64,
}

/// Notices changes to any setting of a module, and gives all of it, never half a transaction.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0)] zoom: f32 }
/// let config = Config::builder().module::<View>().load()?;
/// let mut view = config.watch::<View>()?;
/// assert!(view.changed().is_none());
///
/// config.set("view.zoom", 2.0)?;
/// assert_eq!(view.changed().map(|view| view.zoom), Some(2.0));
/// # Ok::<(), config_core::Error>(())
/// ```
pub struct ModuleWatcher<T> {
    published: Arc<Published>,
    module: usize,
    seen: u64,
    settings: PhantomData<fn() -> T>,
}

impl<T: Clone + 'static> Watcher<T> {
    pub(super) fn new(cell: Arc<Cell<T>>) -> Self {
        Self { seen: cell.version(), cell }
    }

    /// The latest value, if there was a change since the last call. Takes no lock.
    #[inline]
    pub fn changed(&mut self) -> Option<T> {
        let version = self.cell.version();
        (std::mem::replace(&mut self.seen, version) != version).then(|| self.cell.get())
    }

    /// The current value, without moving the cursor.
    #[inline]
    pub fn get(&self) -> T {
        self.cell.get()
    }
}

impl<T: Settings> ModuleWatcher<T> {
    pub(super) fn new(published: Arc<Published>, module: usize) -> Self {
        let seen = published.module(module).current.load().version;
        Self { published, module, seen, settings: PhantomData }
    }

    /// The latest values, if there was a change since the last call. Takes no lock.
    pub fn changed(&mut self) -> Option<T> {
        let now = self.published.module(self.module).current.load();
        (std::mem::replace(&mut self.seen, now.version) != now.version).then(|| now.build())
    }

    /// The current values, without moving the cursor.
    pub fn get(&self) -> T {
        self.published.module(self.module).current.load().build()
    }
}

impl<T> Clone for ModuleWatcher<T> {
    fn clone(&self) -> Self {
        Self { published: self.published.clone(), ..*self }
    }
}

impl<T> fmt::Debug for Watcher<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Watcher").field("seen", &self.seen).finish_non_exhaustive()
    }
}

impl<T> fmt::Debug for ModuleWatcher<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ModuleWatcher").field("seen", &self.seen).finish_non_exhaustive()
    }
}
