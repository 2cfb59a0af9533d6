//! The typed handles that a module keeps.

mod backend;
mod cell;
mod freezable;
mod watcher;

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::declare::codec::typed;
use crate::declare::erased::{AnyValue, Erased, erase};
use crate::{Error, Origin, SettingInfo};
pub use backend::{Backend, HandleWrite, SettingRef};
pub use cell::AnyCell;
use cell::Cell;
pub use freezable::{Freezable, freezable};
pub use watcher::Watcher;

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
    #[doc(hidden)]
    pub setting: SettingRef,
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
    #[doc(hidden)]
    pub setting: SettingRef,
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

    /// Changes the value, and takes over from any temporary one.
    ///
    /// A `persist` setting is also kept as the player's choice, so it has this value at the next
    /// start too, unless that is outranked. Of a larger value, a part that a variable, an override,
    /// a preview or the console gave, and that this write did not change, is not kept.
    ///
    /// # Errors
    /// If the value breaks its `range` or a `validate` function, even just without the temporary
    /// values; or if it is to be kept and would not come back. Nothing is then changed.
    pub fn set(&self, value: T) -> Result<(), Error> {
        self.setting.write(HandleWrite::Set(erase(value)))
    }

    /// Changes the value in one step, with no other write in between. Only the parts that `change`
    /// altered are written and kept, so the others go on following their layers.
    ///
    /// ```
    /// # use config_core::{Config, Origin, Settings};
    /// # use std::collections::BTreeMap;
    /// # #[derive(Settings)]
    /// # #[settings(module = "input")]
    /// # struct Input { #[setting(read_write, merge)] keys: BTreeMap<String, String> }
    /// let config = Config::builder().module::<Input>().overrides(["input.keys.F1=cheat"]).load()?;
    /// config.api::<Input>()?.keys.update(|keys| {
    ///     keys.insert("W".into(), "jump".into());
    /// })?;
    /// assert_eq!(config.origin("input.keys.W")?, Origin::Runtime);
    /// assert_eq!(config.origin("input.keys.F1")?, Origin::Override);
    /// # Ok::<(), config_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`set`](Self::set). Other writers wait for `change`, and a write inside it is an error.
    pub fn update(&self, change: impl FnOnce(&mut T)) -> Result<(), Error> {
        let changed = || {
            let mut value = self.cell.get();
            change(&mut value);
            erase(value)
        };
        self.setting.write(HandleWrite::Update(Box::new(changed)))
    }

    /// Forgets every write and the player's choice, so that the other layers decide again.
    pub fn reset(&self) -> Result<(), Error> {
        self.setting.write(HandleWrite::Reset)
    }

    /// Changes the value for this run only, as for a preview. A console's `save` leaves it out.
    pub fn set_temporary(&self, value: T) -> Result<(), Error> {
        self.setting.write(HandleWrite::SetTemporary(erase(value)))
    }

    /// Goes back to the value from before any [`set_temporary`](Self::set_temporary).
    pub fn clear_temporary(&self) -> Result<(), Error> {
        self.setting.write(HandleWrite::ClearTemporary)
    }

    /// A watcher of the changes from now on.
    pub fn watch(&self) -> Watcher<T> {
        Watcher::new(self.cell.clone())
    }

    /// The source of the current value.
    pub fn origin(&self) -> Origin {
        self.setting.backend.origin(self.setting.id)
    }

    /// The setting's key, range, docs and the like.
    pub fn info(&self) -> SettingInfo {
        self.setting.backend.info(self.setting.id)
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
    /// If the value is not valid, the setting lacks `persist`, or choices have no place.
    pub fn set_on_restart(&self, value: T) -> Result<(), Error> {
        self.setting.write(HandleWrite::SetOnRestart(erase(value)))
    }

    /// Forgets the player's choice from the next start on.
    pub fn reset_on_restart(&self) -> Result<(), Error> {
        self.setting.write(HandleWrite::Reset)
    }

    /// What the value will be after a restart, if that differs: because of
    /// [`set_on_restart`](Self::set_on_restart), or because a settings file changed.
    pub fn pending(&self) -> Option<T> {
        let next = self.setting.backend.pending(self.setting.id)?;
        Some(typed::<T>(&*next).clone())
    }

    /// The source of the value.
    pub fn origin(&self) -> Origin {
        self.setting.backend.origin(self.setting.id)
    }

    /// The setting's key, range, docs and the like.
    pub fn info(&self) -> SettingInfo {
        self.setting.backend.info(self.setting.id)
    }
}

/// For the derive: the handle of a read/write field.
pub fn live<T: Send + Sync + 'static>(module: &AnyValue, field: usize) -> Live<T> {
    let setting = SettingRef::sibling(module, field);
    live_with_cell(setting.clone(), |make| setting.backend.cell(setting.id, make))
}

/// `cell` finds the cell for `T`, and is given a function that makes one from a value of that type.
pub fn live_with_cell<T: Send + Sync + 'static>(
    setting: SettingRef,
    cell: impl FnOnce(fn(Erased) -> Arc<dyn AnyCell>) -> Arc<dyn AnyCell>,
) -> Live<T> {
    let make = |value: Erased| Arc::new(Cell::<T>::new(value.into_arc())) as _;
    let cell: Arc<dyn Any + Send + Sync> = cell(make);
    Live { cell: cell.downcast().expect("a cell has its field's type"), setting }
}

/// For the derive: the handle of any other field.
pub fn read_only<T: Send + Sync + 'static>(module: &AnyValue, field: usize) -> ReadOnly<T> {
    let setting = SettingRef::sibling(module, field);
    ReadOnly { value: setting.backend.current(setting.id).typed.into_arc(), setting }
}

impl<T> Clone for Live<T> {
    fn clone(&self) -> Self {
        Self { cell: self.cell.clone(), setting: self.setting.clone() }
    }
}

impl<T> Clone for ReadOnly<T> {
    fn clone(&self) -> Self {
        Self { value: self.value.clone(), setting: self.setting.clone() }
    }
}

impl<T> fmt::Debug for Live<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.setting.describe(f, "Live")
    }
}

impl<T> fmt::Debug for ReadOnly<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.setting.describe(f, "ReadOnly")
    }
}
