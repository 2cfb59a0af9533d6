//! Hears that the system wants the program to end, so that it can save first.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

/// The flag is raised by Ctrl+C, by a closed terminal and by a shutdown.
pub(super) fn flag() -> Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    let raised = flag.clone();
    listen(move || raised.store(true, Ordering::Relaxed)).map(|()| flag)
}

#[cfg(unix)]
fn listen(react: impl Fn() + Send + 'static) -> Result<()> {
    Ok(ctrlc::set_handler(react)?)
}

/// When its console is closed, Windows ends a program as soon as the handler returns. ctrlc's returns
/// at once. tokio's never does, which leaves the game five seconds.
#[cfg(windows)]
fn listen(react: impl Fn() + Send + 'static) -> Result<()> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let (mut cancel, mut stop, mut close, mut shutdown) = {
        let _context = runtime.enter();
        (ctrl_c()?, ctrl_break()?, ctrl_close()?, ctrl_shutdown()?)
    };
    std::thread::Builder::new().spawn(move || {
        loop {
            runtime.block_on(async {
                tokio::select! {
                    _ = cancel.recv() => {}
                    _ = stop.recv() => {}
                    _ = close.recv() => {}
                    _ = shutdown.recv() => {}
                }
            });
            react();
        }
    })?;
    Ok(())
}
