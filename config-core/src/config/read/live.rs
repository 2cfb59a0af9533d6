//! A handle to any read/write setting, by its key.

use std::any::{Any, TypeId, type_name};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::config::backend::HandleBackend;
use crate::config::state::Config;
use crate::declare::codec::{Codec, typed};
use crate::declare::erased::Erased;
use crate::declare::{SettingId, Tier, data};
use crate::handles::{AnyCell, Backend, SettingRef, live_with_cell};
use crate::value::{Number, ProblemKind, Value, ValueError};
use crate::{Error, Live};

/// The cell of a setting that is declared as data. It has a cell for each type that a handle was asked for.
#[derive(Default)]
struct CellsByType(Mutex<Vec<(&'static Codec, Arc<dyn AnyCell>)>>);

impl Config {
    /// A handle to the read/write setting `key`, as for a setting of a mod or of a library.
    ///
    /// For a derived setting, `T` is its own type. For one that is [declared as data](crate::Builder::declare), it is
    /// `bool`, `i64`, `f32`, `f64` or `String` where that fits its schema, or else `serde_json::Value`.
    ///
    /// # Errors
    /// If `key` is no whole read/write setting, or `T` is another type.
    pub fn live<T: Send + Sync + 'static>(&self, key: &str) -> Result<Live<T>, Error> {
        let (id, codec) = self.live_setting(key, TypeId::of::<T>(), type_name::<T>())?;
        let backend = Arc::new(HandleBackend(self.clone()));
        Ok(live_with_cell(SettingRef { backend: backend.clone(), id }, |make| match codec {
            Some(codec) => self.cell_of_type(id, codec, make),
            None => backend.cell(id, make),
        }))
    }

    /// With the codec of the handle's type, if the setting is declared as data.
    fn live_setting(
        &self,
        key: &str,
        wanted: TypeId,
        name: &str,
    ) -> Result<(SettingId, Option<&'static Codec>), Error> {
        let address = self.address(key)?;
        let setting = self.published().setting(address.id);
        if setting.tier() != Tier::ReadWrite || !address.path.is_empty() {
            let reason = "has no live handle, since it is no whole read/write setting";
            return Err(Error::not_writable(key, ProblemKind::ReadOnly, reason));
        }
        let own = (setting.codec.identity)();
        let codec = data::codec_of_handle(wanted, &setting.shape).filter(|_| setting.is_data());
        if codec.is_some() || own.value_type == wanted {
            return Ok((address.id, codec));
        }
        let has = if setting.is_data() {
            setting.shape.expected(setting.bounds())
        } else {
            format!("a `{}`", own.type_name)
        };
        let kind = ProblemKind::WrongType { expected: setting.kind() };
        Err(Error::refused_write(
            key,
            ValueError::new(kind, format!("it is {has}, and no `{name}`")),
        ))
    }

    fn cell_of_type(
        &self,
        id: SettingId,
        codec: &'static Codec,
        make: fn(Erased) -> Arc<dyn AnyCell>,
    ) -> Arc<dyn AnyCell> {
        // A commit publishes under this lock, so a new cell misses none.
        let mut state = self.state();
        let all: &dyn Any =
            &**state.cells.entry(id).or_insert_with(|| Arc::new(CellsByType::default()));
        let mut cells =
            all.downcast_ref::<CellsByType>().expect("such a setting has no other cell").lock();
        if let Some((_, cell)) = cells.iter().find(|(of, _)| std::ptr::eq(*of, codec)) {
            return cell.clone();
        }
        let cell = make(converted(codec, &self.published().current(id).value.typed));
        cells.push((codec, cell.clone()));
        cell
    }
}

impl CellsByType {
    fn lock(&self) -> MutexGuard<'_, Vec<(&'static Codec, Arc<dyn AnyCell>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl AnyCell for CellsByType {
    fn store(&self, value: Erased) {
        self.lock().iter().for_each(|(codec, cell)| cell.store(converted(codec, &value)));
    }

    fn announce(&self) {
        self.lock().iter().for_each(|(_, cell)| cell.announce());
    }
}

fn converted(codec: &Codec, value: &Erased) -> Erased {
    let mut value = typed::<Value>(&**value).clone();
    // The nearest `f32` to 1e300 is the largest one, and not infinity.
    if let Value::Number(number) = &mut value
        && (codec.identity)().value_type == TypeId::of::<f32>()
    {
        *number = Number::Float(number.as_f64().clamp(f32::MIN.into(), f32::MAX.into()));
    }
    (codec.decode)(&value).expect("a handle's type holds every value of its setting")
}
