//! What a handle asks of the running game. `Config` is the one backend, and this crate does not know it.

use std::fmt;
use std::sync::Arc;

use super::cell::AnyCell;
use crate::declare::codec::typed;
use crate::declare::erased::{AnyValue, Erased};
use crate::declare::setting::{Checked, SettingId};
use crate::{Error, Origin, SettingInfo};

pub trait Backend: Send + Sync {
    fn write(&self, id: SettingId, write: HandleWrite) -> Result<(), Error>;
    fn current(&self, id: SettingId) -> Checked;
    /// The value after a restart, if that differs.
    fn pending(&self, id: SettingId) -> Option<Erased>;
    fn origin(&self, id: SettingId) -> Origin;
    fn info(&self, id: SettingId) -> SettingInfo;
    /// The cell that all of a setting's handles share. `make` is given the current value, if there is none yet.
    fn cell(&self, id: SettingId, make: fn(Erased) -> Arc<dyn AnyCell>) -> Arc<dyn AnyCell>;
    /// The same for two that write to the same settings.
    fn identity(&self) -> usize;
}

/// A call of one of the handles' methods.
pub enum HandleWrite<'a> {
    Set(Erased),
    /// It is given the current value, while no other write can come between.
    Update(Box<dyn FnOnce() -> Erased + 'a>),
    SetTemporary(Erased),
    SetOnRestart(Erased),
    ClearTemporary,
    Reset,
}

/// One setting of one running game.
#[derive(Clone)]
pub struct SettingRef {
    pub backend: Arc<dyn Backend>,
    pub id: SettingId,
}

impl SettingRef {
    /// The `field`th setting of the module that `Config::api` passed through the derive's glue.
    pub(super) fn sibling(module: &AnyValue, field: usize) -> Self {
        let Self { backend, id } = typed(module);
        Self { backend: backend.clone(), id: SettingId { field, ..*id } }
    }

    pub(super) fn write(&self, write: HandleWrite) -> Result<(), Error> {
        self.backend.write(self.id, write)
    }

    pub(super) fn describe(&self, f: &mut fmt::Formatter, handle: &str) -> fmt::Result {
        let (info, current) = (self.backend.info(self.id), self.backend.current(self.id));
        write!(f, "{handle}({} = {})", info.key(), info.show(&current))
    }
}
