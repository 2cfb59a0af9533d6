//! A cursor that a frame polls for changes.

use std::fmt;
use std::sync::Arc;

use super::cell::Cell;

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

impl<T> fmt::Debug for Watcher<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Watcher").field("seen", &self.seen).finish_non_exhaustive()
    }
}
