//! Flushes the stores that are still open when the process ends.
//!
//! A store flushes when it is dropped. But a handle in a `static` is never dropped, and
//! `process::exit` drops nothing. So this keeps a list of the open stores, for all of the process.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, Once, PoisonError, TryLockError, Weak};
use std::time::Duration;

use crate::{Platform, System};

/// Together, ten seconds.
const PAUSE: Duration = Duration::from_millis(10);
const ATTEMPTS: usize = 1000;

static OPEN: Mutex<Vec<Weak<dyn AtExit>>> = Mutex::new(Vec::new());

pub trait AtExit: Send + Sync {
    fn at_exit(&self);
}

pub fn register(store: &Arc<impl AtExit + 'static>) {
    static HOOK: Once = Once::new();
    if System::HAS_FILES {
        HOOK.call_once(|| System::call_at_exit(flush_all));
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        open.retain(|store| store.strong_count() > 0);
        open.push(Arc::downgrade(store) as Weak<_>);
    }
}

/// Waits a while for whoever holds `lock`. That may be the very thread that is ending the process,
/// or one that the system has stopped already, and then waiting on would hang the exit.
pub fn is_soon_free<T>(lock: &Mutex<T>) -> bool {
    (0..ATTEMPTS).any(|_| {
        let is_held = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        if is_held {
            std::thread::sleep(PAUSE);
        }
        !is_held
    })
}

/// The latest goes first, since a `Config` writes its last notes to a `UserData` that was opened before it.
extern "C" fn flush_all() {
    if !is_soon_free(&OPEN) {
        return;
    }
    let open = std::mem::take(&mut *OPEN.lock().unwrap_or_else(PoisonError::into_inner));
    for store in open.iter().rev().filter_map(Weak::upgrade) {
        let _ = catch_unwind(AssertUnwindSafe(|| store.at_exit()));
    }
}
