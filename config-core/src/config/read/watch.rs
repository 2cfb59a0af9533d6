//! A cursor that a frame polls for changes to a module.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::published::Published;
use crate::declare::Settings;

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

impl<T: Settings> ModuleWatcher<T> {
    pub(in crate::config) fn new(published: Arc<Published>, module: usize) -> Self {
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

impl<T> fmt::Debug for ModuleWatcher<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("ModuleWatcher").field("seen", &self.seen).finish_non_exhaustive()
    }
}
