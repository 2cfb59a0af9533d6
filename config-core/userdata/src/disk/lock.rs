//! The file `lock`, which lets one process at a time write to a store.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use crate::error::Error;
use crate::platform::{Platform, System};

const FILE: &str = "lock";
/// Long enough for a short command or an exiting game to let go.
const WAIT: Duration = Duration::from_millis(500);

pub(super) struct Lock(File);

impl Lock {
    /// A read-only disk gives a lock too, if the file is there.
    pub fn take(folder: &Path) -> io::Result<Self> {
        let path = folder.join(FILE);
        let file = File::options().write(true).create(true).truncate(false).open(&path);
        let file = file.or_else(|error| File::open(&path).map_err(|_| error))?;
        Self::wait_for(file, WAIT).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => Error::InUse { path: folder.into() }.into(),
            _ => error,
        })
    }

    /// Fails with `WouldBlock` once `patience` has run out.
    pub fn wait_for(file: File, patience: Duration) -> io::Result<Self> {
        let start = Instant::now();
        loop {
            match System::try_lock(&file) {
                Err(error)
                    if error.kind() == ErrorKind::WouldBlock && start.elapsed() < patience =>
                {
                    sleep(Duration::from_millis(1));
                }
                // As on a phone's memory card. The journal still refuses a commit after another's.
                Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(Self(file)),
                outcome => return outcome.map(|()| Self(file)),
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing is not enough while a child that is being spawned shares the descriptor.
        let _ = System::unlock(&self.0);
    }
}

/// Whether the store in `folder` is open for writing just now.
pub fn is_in_use(folder: &Path) -> bool {
    let locked =
        File::open(folder.join(FILE)).and_then(|file| Lock::wait_for(file, Duration::ZERO));
    locked.is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
}
