//! What a `Config` does for its handles.

use std::sync::Arc;

use super::commit::write::{Action, Write};
use super::state::Config;
use crate::Error;
use crate::declare::erased::Erased;
use crate::declare::{Checked, SettingId, SettingInfo};
use crate::handles::{AnyCell, Backend, HandleWrite};
use crate::stack::written::Input;
use crate::stack::{LayerId, Origin};

/// Apart from `Config`, so that these methods are not among its own.
pub(super) struct HandleBackend(pub Config);

impl Backend for HandleBackend {
    fn write(&self, id: SettingId, write: HandleWrite) -> Result<(), Error> {
        let mut commit = self.0.begin()?;
        let action = match write {
            HandleWrite::Set(value) => Action::Set(Input::Typed(value)),
            HandleWrite::Update(change) => {
                let before = self.current(id);
                Action::Set(Input::Changes { after: change(), before })
            }
            HandleWrite::SetTemporary(value) => {
                Action::Show(LayerId::TEMPORARY, Input::Typed(value))
            }
            HandleWrite::SetOnRestart(value) => Action::SetOnRestart(Input::Typed(value)),
            HandleWrite::ClearTemporary => Action::Hide(LayerId::TEMPORARY),
            HandleWrite::Reset => Action::Reset,
        };
        commit.write_all([Write { id, path: Vec::new(), action }])?;
        commit.finish().map(drop)
    }

    fn current(&self, id: SettingId) -> Checked {
        self.0.published().current(id).value
    }

    fn pending(&self, id: SettingId) -> Option<Erased> {
        let (stack, running) = self.0.module_state(id.module);
        Some(stack.pending(id.field, &running.values[id.field])?.typed)
    }

    fn origin(&self, id: SettingId) -> Origin {
        self.0.published().origin(id)
    }

    fn info(&self, id: SettingId) -> SettingInfo {
        self.0.published().setting(id).clone()
    }

    fn cell(&self, id: SettingId, make: fn(Erased) -> Arc<dyn AnyCell>) -> Arc<dyn AnyCell> {
        // A commit publishes under this lock, so a new cell misses none.
        self.0.state().cells.entry(id).or_insert_with(|| make(self.current(id).typed)).clone()
    }

    fn identity(&self) -> usize {
        self.0.identity()
    }
}
