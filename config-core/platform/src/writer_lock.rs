//! Lets writers go one at a time. A `Config` has one of these, and so has a `UserData`.
//!
//! They are the only locks that are held while the game's own code runs: an `update`, a `batch` or a
//! `validate` function. That code may write too, so it could take them in any order. The order is a
//! `Config`'s first and then a `UserData`'s, and this keeps it for the game:
//!
//! - A thread that holds a lock already gets an error in place of a deadlock.
//! - If a batch waits for a `Config` whose `update` waits for that batch, the batch has gone against the
//!   order. It lends its lock, so the `update` ends first.
//! - If two `Config`s wait for each other, the one that came last gets an error.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// How often a waiting thread looks whether it has become part of a circle.
const PAUSE: Duration = Duration::from_millis(10);

/// The threads that are waiting just now, each with its lock.
static WAITING: Mutex<Vec<(ThreadId, Arc<Lock>)>> = Mutex::new(Vec::new());

#[derive(Default)]
pub struct WriterLock(Arc<Lock>);

#[derive(Default)]
struct Lock {
    is_lendable: bool,
    state: Mutex<LockState>,
    released: Condvar,
}

#[derive(Default)]
struct LockState {
    holder: Option<ThreadId>,
    loans: u64,
    sleepers: usize,
}

pub struct WriterGuard<'a> {
    lock: &'a Lock,
    /// The thread that has lent the lock, and gets it back.
    lender: Option<ThreadId>,
    loans_before: u64,
}

impl WriterLock {
    pub fn lendable() -> Self {
        Self(Arc::new(Lock { is_lendable: true, ..Lock::default() }))
    }

    /// `None` if waiting for it would never end.
    pub fn acquire(&self) -> Option<WriterGuard<'_>> {
        let (this_thread, state) = (thread::current().id(), self.0.state());
        match state.holder {
            None => Some(self.take(state, this_thread)),
            Some(holder) if holder == this_thread => None,
            Some(_) => {
                drop(state);
                self.wait(this_thread)
            }
        }
    }

    #[cold]
    fn wait(&self, this_thread: ThreadId) -> Option<WriterGuard<'_>> {
        loop {
            let mut waiting = WAITING.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.retain(|(thread, _)| *thread != this_thread);
            let circle = circle(&waiting, &self.0, this_thread);
            let mut state = self.0.state();
            if state.holder.is_none() || circle.is_some() && self.0.is_lendable {
                return Some(self.take(state, this_thread));
            }
            // Otherwise the thread that waits for the lendable lock ends the circle.
            if circle.is_some_and(|locks| !locks.iter().any(|lock| lock.is_lendable)) {
                return None;
            }
            waiting.push((this_thread, self.0.clone()));
            drop(waiting);
            state.sleepers += 1;
            let woken = self.0.released.wait_timeout(state, PAUSE);
            woken.unwrap_or_else(PoisonError::into_inner).0.sleepers -= 1;
        }
    }

    fn take(&self, mut state: MutexGuard<LockState>, this_thread: ThreadId) -> WriterGuard<'_> {
        let lender = state.holder.replace(this_thread);
        state.loans += u64::from(lender.is_some());
        WriterGuard { lock: &self.0, lender, loans_before: state.loans }
    }
}

/// The locks that lead from `wanted` back to `this_thread`, each held by a thread that waits for the next.
fn circle<'a>(
    waiting: &'a [(ThreadId, Arc<Lock>)],
    wanted: &'a Lock,
    this_thread: ThreadId,
) -> Option<Vec<&'a Lock>> {
    let mut locks = vec![wanted];
    while locks.len() <= waiting.len() + 1 {
        let holder = locks.last()?.state().holder?;
        if holder == this_thread {
            return Some(locks);
        }
        locks.push(&waiting.iter().find(|(thread, _)| *thread == holder)?.1);
    }
    None
}

impl Lock {
    fn state(&self) -> MutexGuard<'_, LockState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl WriterGuard<'_> {
    /// Whether another thread has written while this one held the lock.
    pub fn was_lent(&self) -> bool {
        self.lock.state().loans != self.loans_before
    }
}

impl Drop for WriterGuard<'_> {
    fn drop(&mut self) {
        let mut state = self.lock.state();
        state.holder = self.lender;
        if state.sleepers > 0 {
            self.lock.released.notify_one();
        }
    }
}
