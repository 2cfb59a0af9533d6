//! The typed handles that a module keeps.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::cell::Cell;
use super::state::Config;
use super::watch::Watcher;
use super::write::{Action, Write};
use crate::declare::codec::typed;
use crate::declare::erased::{AnyValue, erase};
use crate::declare::{SettingId, SettingInfo};
use crate::error::Error;
use crate::stack::written::Input;
use crate::stack::{LayerId, Origin};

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
    pub(super) setting: SettingRef,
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
    pub(super) setting: SettingRef,
}

/// One setting of one `Config`.
#[derive(Clone)]
pub(super) struct SettingRef {
    pub config: Config,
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
        self.setting.write(Action::Set(Input::Typed(erase(value))))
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
        let SettingRef { config, id } = &self.setting;
        let mut commit = config.begin()?;
        let before = config.published().current(*id).value;
        let mut value = typed::<T>(&*before.typed).clone();
        change(&mut value);
        let action = Action::Set(Input::Changes { before, after: erase(value) });
        commit.write_all([Write { id: *id, path: Vec::new(), action }])?;
        commit.finish().map(drop)
    }

    /// Forgets every write and the player's choice, so that the other layers decide again.
    pub fn reset(&self) -> Result<(), Error> {
        self.setting.write(Action::Reset)
    }

    /// Changes the value for this run only, as for a preview. A console's `save` leaves it out.
    pub fn set_temporary(&self, value: T) -> Result<(), Error> {
        self.setting.write(Action::Show(LayerId::TEMPORARY, Input::Typed(erase(value))))
    }

    /// Goes back to the value from before any [`set_temporary`](Self::set_temporary).
    pub fn clear_temporary(&self) -> Result<(), Error> {
        self.setting.write(Action::Hide(LayerId::TEMPORARY))
    }

    /// A watcher of the changes from now on.
    pub fn watch(&self) -> Watcher<T> {
        Watcher::new(self.cell.clone())
    }

    /// The source of the current value.
    pub fn origin(&self) -> Origin {
        self.setting.config.published().origin(self.setting.id)
    }

    /// The setting's key, range, docs and the like.
    pub fn info(&self) -> SettingInfo {
        self.setting.info()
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
        self.setting.write(Action::SetOnRestart(Input::Typed(erase(value))))
    }

    /// Forgets the player's choice from the next start on.
    pub fn reset_on_restart(&self) -> Result<(), Error> {
        self.setting.write(Action::Reset)
    }

    /// What the value will be after a restart, if that differs: because of
    /// [`set_on_restart`](Self::set_on_restart), or because a settings file changed.
    pub fn pending(&self) -> Option<T> {
        let SettingRef { config, id } = &self.setting;
        let (stack, running) = config.module_state(id.module);
        let next = stack.pending(id.field, &running.values[id.field])?;
        Some(typed::<T>(&*next.typed).clone())
    }

    /// The source of the value.
    pub fn origin(&self) -> Origin {
        self.setting.config.published().origin(self.setting.id)
    }

    /// The setting's key, range, docs and the like.
    pub fn info(&self) -> SettingInfo {
        self.setting.info()
    }
}

impl SettingRef {
    fn write(&self, action: Action) -> Result<(), Error> {
        self.config.write([Write { id: self.id, path: Vec::new(), action }])
    }

    fn info(&self) -> SettingInfo {
        self.config.published().setting(self.id).clone()
    }

    fn value<T: Send + Sync + 'static>(&self) -> Arc<T> {
        self.config.published().current(self.id).value.typed.into_arc()
    }

    /// The `field`th setting of the module that `Config::api` passed through the derive's glue.
    fn sibling(module: &AnyValue, field: usize) -> Self {
        let Self { config, id } = typed(module);
        Self { config: config.clone(), id: SettingId { field, ..*id } }
    }

    fn describe(&self, f: &mut fmt::Formatter, handle: &str) -> fmt::Result {
        let (info, current) = (self.info(), self.config.published().current(self.id));
        write!(f, "{handle}({} = {})", info.key(), info.show(&current.value))
    }
}

/// For the derive: the handle of a read/write field.
pub fn live<T: Send + Sync + 'static>(module: &AnyValue, field: usize) -> Live<T> {
    let setting = SettingRef::sibling(module, field);
    let make = || Arc::new(Cell::<T>::new(setting.value())) as _;
    // A commit publishes under this lock, so a new cell misses none.
    let cell: Arc<dyn Any + Send + Sync> =
        setting.config.state().cells.entry(setting.id).or_insert_with(make).clone();
    Live { cell: cell.downcast().expect("a cell has its field's type"), setting }
}

/// For the derive: the handle of any other field.
pub fn read_only<T: Send + Sync + 'static>(module: &AnyValue, field: usize) -> ReadOnly<T> {
    let setting = SettingRef::sibling(module, field);
    ReadOnly { value: setting.value(), setting }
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
