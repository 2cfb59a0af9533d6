//! A thread that writes a while after it is woken, so that a dragged slider makes few writes.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// Under a second, so that the write is on the disk within one.
const PAUSE: Duration = Duration::from_millis(700);

/// Dropping it ends the thread, and waits for that.
pub(super) struct WriteBehind {
    thread: Option<(SyncSender<()>, JoinHandle<()>)>,
    /// Whether a write is coming already. Waking a thread costs more than a `set` does.
    is_due: Arc<AtomicBool>,
}

impl WriteBehind {
    /// `write` is called until it succeeds. Where no thread can be had, it never is.
    pub fn start(write: impl Fn() -> bool + Send + 'static) -> Self {
        let ((wake, woken), is_due) = (mpsc::sync_channel(1), Arc::new(AtomicBool::new(false)));
        let write = {
            let is_due = is_due.clone();
            move || {
                is_due.store(false, Ordering::SeqCst);
                write()
            }
        };
        let thread = thread::Builder::new().name("settings writer".into()).spawn(move || {
            while woken.recv().is_ok() {
                while pause(&woken) && !write() {}
            }
        });
        Self { thread: thread.ok().map(|thread| (wake, thread)), is_due }
    }

    pub fn wake(&self) {
        if let (Some((wake, _)), false) = (&self.thread, self.is_due.swap(true, Ordering::SeqCst)) {
            // If the channel is full, it has been woken already.
            let _ = wake.try_send(());
        }
    }
}

/// False if the thread is to end.
fn pause(woken: &Receiver<()>) -> bool {
    let end = Instant::now() + PAUSE;
    while let Some(left) = end.checked_duration_since(Instant::now()) {
        if woken.recv_timeout(left) == Err(RecvTimeoutError::Disconnected) {
            return false;
        }
    }
    true
}

impl Drop for WriteBehind {
    fn drop(&mut self) {
        if let Some((wake, thread)) = self.thread.take() {
            drop(wake);
            let _ = thread.join();
        }
    }
}
