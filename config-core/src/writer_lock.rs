//! Lets writers go one at a time. A writer runs the game's own code, such as a `validate` function,
//! and if that tries to write too it gets an error in place of a deadlock.

use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread::{self, ThreadId};

#[derive(Default)]
pub(crate) struct WriterLock {
    lock: Mutex<()>,
    holder: Mutex<Option<ThreadId>>,
}

pub(crate) struct WriterGuard<'a> {
    owner: &'a WriterLock,
    _held: MutexGuard<'a, ()>,
}

impl WriterLock {
    /// `None` if this thread holds it already. A writer that panicked has changed nothing yet, so a
    /// poisoned lock is as good as any.
    pub fn acquire(&self) -> Option<WriterGuard<'_>> {
        let this_thread = Some(thread::current().id());
        let _held = match self.lock.try_lock() {
            Ok(held) => held,
            Err(TryLockError::Poisoned(held)) => held.into_inner(),
            Err(TryLockError::WouldBlock) if *self.holder() == this_thread => return None,
            Err(TryLockError::WouldBlock) => {
                self.lock.lock().unwrap_or_else(PoisonError::into_inner)
            }
        };
        *self.holder() = this_thread;
        Some(WriterGuard { owner: self, _held })
    }

    fn holder(&self) -> MutexGuard<'_, Option<ThreadId>> {
        self.holder.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for WriterGuard<'_> {
    fn drop(&mut self) {
        *self.owner.holder() = None;
    }
}
