//! The typed handles that a module keeps.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::Watcher;
use super::cell::{Cell, Publish};
use super::state::Shared;
use super::write::{Action, Input, Write};
use crate::declare::codec::{AnyValue, erase, typed};
use crate::declare::registry::SettingId;
use crate::load::resolve::Resolved;
use crate::{Error, Origin, SettingInfo};

/// A read/write setting. Cheap to clone, and usable from any thread.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(read_write, default = 1.0, range = 0.5..=4.0)] zoom: f32 }
/// # let config = Config::builder().module::<View>().load()?;
/// let zoom = config.api::<View>()?.zoom;
/// zoom.set(3.0)?;
/// assert!(zoom.set(9.0).is_err());
/// assert_eq!(zoom.get(), 3.0);
/// zoom.reset()?;
/// assert_eq!(zoom.get(), 1.0);
/// # Ok::<(), config_core::Error>(())
/// ```
pub struct Live<T> {
    cell: Arc<Cell<T>>,
    pub(super) slot: Slot,
}

/// A setting that is fixed while the game runs. It has no `set`.
///
/// ```
/// # use config_core::{Config, Settings};
/// # #[derive(Settings)]
/// # #[settings(module = "view")]
/// # struct View { #[setting(readonly, default = true)] anti_alias: bool }
/// let config = Config::builder().module::<View>().overrides(["view.anti_alias=off"]).load()?;
/// assert!(!config.api::<View>()?.anti_alias.get());
/// # Ok::<(), config_core::Error>(())
/// ```
pub struct ReadOnly<T> {
    value: Arc<T>,
    slot: Slot,
}

/// One setting of one `Config`.
#[derive(Clone)]
pub(super) struct Slot {
    pub shared: Arc<Shared>,
    pub id: SettingId,
}

impl<T: Clone + Send + Sync + 'static> Live<T> {
    /// The current value. It takes no lock, and for a number or `bool` it is one atomic load.
    #[inline]
    pub fn get(&self) -> T {
        self.cell.get()
    }

    /// The current value, shared instead of cloned. Later writes do not change it.
    pub fn read(&self) -> Arc<T> {
        self.cell.value.load_full()
    }

    /// Changes the value. A `persist` setting is also kept as the player's choice.
    ///
    /// # Errors
    /// If the value breaks its `range` or a `validate` function; nothing is then changed.
    pub fn set(&self, value: T) -> Result<(), Error> {
        self.slot.write(Action::Set(Input::Typed(erase(value))))
    }

    /// Forgets every write and the player's choice, so that the other layers decide again.
    pub fn reset(&self) -> Result<(), Error> {
        self.slot.write(Action::Reset)
    }

    /// Changes the value for this run only, as for a preview.
    pub fn set_temporary(&self, value: T) -> Result<(), Error> {
        self.slot.write(Action::SetTemporary(Input::Typed(erase(value))))
    }

    /// Goes back to the value from before any [`set_temporary`](Self::set_temporary).
    pub fn clear_temporary(&self) -> Result<(), Error> {
        self.slot.write(Action::ClearTemporary)
    }

    /// A watcher of the changes from now on.
    pub fn watch(&self) -> Watcher<T> {
        Watcher::new(self.cell.clone())
    }

    /// The source of the current value.
    pub fn origin(&self) -> Origin {
        self.slot.shared.published.load().origin(self.slot.id)
    }

    /// The setting's key, range, docs and the like.
    pub fn info(&self) -> SettingInfo {
        self.slot.info()
    }
}

impl<T: Clone + Send + Sync + 'static> ReadOnly<T> {
    /// The value.
    #[inline]
    pub fn get(&self) -> T {
        T::clone(&self.value)
    }

    /// The value, without cloning it.
    pub fn read(&self) -> &T {
        &self.value
    }

    /// Keeps `value` as the player's choice for the next start.
    ///
    /// # Errors
    /// If the value is not valid, the setting lacks `persist`, or there is no `UserData`.
    pub fn set_on_restart(&self, value: T) -> Result<(), Error> {
        self.slot.write(Action::SetOnRestart(Input::Typed(erase(value))))
    }

    /// Forgets the player's choice from the next start on.
    pub fn reset_on_restart(&self) -> Result<(), Error> {
        self.slot.write(Action::Reset)
    }

    /// What the value will be after a restart, if that differs: because of
    /// [`set_on_restart`](Self::set_on_restart), or because a layer changed.
    pub fn pending(&self) -> Option<T> {
        let next = self.slot.shared.pending(&self.slot.shared.lock(), self.slot.id)?;
        Some(typed::<T>(&*next.typed).clone())
    }

    /// The source of the value.
    pub fn origin(&self) -> Origin {
        self.slot.shared.published.load().origin(self.slot.id)
    }

    /// The setting's key, range, docs and the like.
    pub fn info(&self) -> SettingInfo {
        self.slot.info()
    }
}

impl Slot {
    fn write(&self, action: Action) -> Result<(), Error> {
        self.shared.write(vec![Write { id: self.id, path: Vec::new(), action }])
    }

    fn info(&self) -> SettingInfo {
        self.shared.published.load().registry.setting(self.id).clone()
    }

    fn current(&self) -> Resolved {
        self.shared.published.load().modules[self.id.module].load().values[self.id.field].clone()
    }

    fn value<T: Send + Sync + 'static>(&self) -> Arc<T> {
        self.current().value.typed.clone().into_arc()
    }

    /// The `field`th setting of the module that `Config::api` passed through the derive's glue.
    fn sibling(module: &AnyValue, field: usize) -> Self {
        let Self { shared, id } = typed(module);
        Self { shared: shared.clone(), id: SettingId { field, ..*id } }
    }

    fn describe(&self, f: &mut fmt::Formatter, handle: &str) -> fmt::Result {
        let info = self.info();
        write!(f, "{handle}({} = {})", info.key(), info.show(&self.current().value))
    }
}

/// For the derive: the handle of a read/write field.
pub fn live<T: Send + Sync + 'static>(module: &AnyValue, field: usize) -> Live<T> {
    let slot = Slot::sibling(module, field);
    let cell: Arc<dyn Any + Send + Sync> = {
        let mut state = slot.shared.lock();
        let module = &mut state.modules[slot.id.module];
        module.cells.resize(module.patches.len(), None);
        let make = || Arc::new(Cell::<T>::new(slot.value())) as Arc<dyn Publish>;
        module.cells[field].get_or_insert_with(make).clone()
    };
    Live { cell: cell.downcast().expect("a cell has its field's type"), slot }
}

/// For the derive: the handle of any other field.
pub fn read_only<T: Send + Sync + 'static>(module: &AnyValue, field: usize) -> ReadOnly<T> {
    let slot = Slot::sibling(module, field);
    ReadOnly { value: slot.value(), slot }
}

impl<T> Clone for Live<T> {
    fn clone(&self) -> Self {
        Self { cell: self.cell.clone(), slot: self.slot.clone() }
    }
}

impl<T> Clone for ReadOnly<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), slot: self.slot.clone() }
    }
}

impl<T> fmt::Debug for Live<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.slot.describe(f, "Live")
    }
}

impl<T> fmt::Debug for ReadOnly<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.slot.describe(f, "ReadOnly")
    }
}
