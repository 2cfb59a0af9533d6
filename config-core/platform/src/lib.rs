//! All that differs between the systems that a game runs on.
//!
//! [`Platform`] does each job as Linux does. Another system's file overrides what differs there, and
//! everything else calls [`System`]. Built on that are the replacing of a file, the flush at the exit, and the writers' lock.
//!
//! Shares and memory cards lack locks, syncs, permissions or times. What a disk cannot do at all is left out here, so
//! that a game can still save there. What a disk tried and failed to do is always an error.
//!
//! This crate is a part of config-core, and is outside its compatibility promise.
#![allow(missing_docs, reason = "only config-core calls it")]
#![warn(clippy::print_stdout, clippy::print_stderr)]

pub mod at_exit;
pub mod atomic_file;
pub mod writer_lock;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

// The tests on Linux run the first two as well, since no other test can.
#[cfg(any(target_os = "android", all(test, target_os = "linux")))]
mod android;
#[cfg(any(target_vendor = "apple", all(test, target_os = "linux")))]
mod apple;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
mod web;
#[cfg(windows)]
mod windows;

cfg_select! {
    windows => {
        pub use windows::Windows as System;
    }
    all(target_family = "wasm", target_os = "unknown") => {
        pub use web::Web as System;
    }
    target_os = "android" => {
        pub use android::Android as System;
    }
    target_vendor = "apple" => {
        pub use apple::Apple as System;
    }
    _ => {
        pub struct System;
        impl Platform for System {}
    }
}

pub trait Platform {
    /// The tag of its `when` sections.
    const NAME: &str = std::env::consts::OS;
    const HAS_FILES: bool = true;

    fn variables() -> Vec<(OsString, OsString)> {
        std::env::vars_os().collect()
    }

    fn open(options: &fs::OpenOptions, path: &Path) -> io::Result<File> {
        options.open(path)
    }

    /// Replaces any file at `to`, even one that is open. A refusal is an error too, since no other way is safe from a crash.
    fn rename(from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    /// Makes a file's content durable.
    fn sync(file: &File) -> io::Result<()> {
        unless_unsupported(file.sync_data())
    }

    /// Makes the names in a folder durable.
    fn sync_folder(folder: &Path) -> io::Result<()> {
        unless_unsupported(File::open(folder)?.sync_all())
    }

    /// Fails with `WouldBlock` if another has the lock, and with `Unsupported` on a disk without locks.
    fn try_lock(file: &File) -> io::Result<()> {
        file.try_lock().map_err(|error| of_lock(error.into()))
    }

    /// Waits for the lock. A disk without locks gives it to everyone.
    fn lock(file: &File) -> io::Result<()> {
        loop {
            match Self::try_lock(file) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                    std::thread::sleep(std::time::Duration::from_millis(5));
                }
                outcome => return unless_unsupported(outcome),
            }
        }
    }

    fn unlock(file: &File) -> io::Result<()> {
        file.unlock()
    }

    /// When a file last changed. A copy can keep the time of modification, but not Unix's time of change.
    fn changed(file: &fs::Metadata) -> io::Result<SystemTime> {
        cfg_select! {
            unix => {
                use std::os::unix::fs::MetadataExt;
                let since = std::time::Duration::new(file.ctime().max(0) as u64, file.ctime_nsec() as u32);
                Ok(std::time::UNIX_EPOCH + since)
            }
            _ => file.modified(),
        }
    }

    /// Fails with `WouldBlock` for others who call this for `folder`, until the result is dropped. It
    /// leaves nothing in the folder.
    fn take_turn(folder: &Path) -> io::Result<File> {
        let folder = File::open(folder)?;
        Self::try_lock(&folder).map(|()| folder)
    }

    /// A disk that has no permissions, such as a memory card or some shares, gives every file the same ones.
    fn set_permissions(file: &File, permissions: fs::Permissions) -> io::Result<()> {
        unless_refused(file.set_permissions(permissions))
    }

    /// Likewise, a disk may keep the time of the last write whatever it is told.
    fn set_modified(file: &File, time: SystemTime) -> io::Result<()> {
        unless_refused(file.set_modified(time))
    }

    /// `path` from the root, and without links. If nothing is there yet, or if its disk has no canonical paths, as some
    /// RAM disks on Windows, the nearest folder above it that has one counts.
    fn real_path(path: &Path) -> PathBuf {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let through = |above: &Path| {
            let mut real = fs::canonicalize(above).ok()?;
            real.extend(path.strip_prefix(above).ok()?);
            Some(real)
        };
        path.ancestors().find_map(through).unwrap_or_else(|| path.clone())
    }

    /// Takes a file or folder away from all users but its owner, on a disk that knows of such things.
    /// On Windows, a user's own folders are closed to others already.
    fn close_to_others(path: &Path) {
        cfg_select! {
            unix => {
                use std::os::unix::fs::PermissionsExt;
                if let Some(mode) = fs::metadata(path).ok().map(|it| it.permissions().mode()).filter(|it| it & 0o077 != 0) {
                    let _ = fs::set_permissions(path, fs::Permissions::from_mode(mode & !0o077));
                }
            }
            _ => _ = path,
        }
    }

    /// Has the C runtime call `hook` when `main` returns or `exit` is called.
    fn call_at_exit(hook: extern "C" fn()) {
        cfg_select! {
            any(unix, windows) => _ = shutdown_hooks::add_shutdown_hook(hook),
            _ => _ = hook,
        }
    }
}

/// Some network shares cannot sync, above all a folder. Their server sees to what it was sent.
fn unless_unsupported(outcome: io::Result<()>) -> io::Result<()> {
    outcome.or_else(|error| if is_unsupported(&error) { Ok(()) } else { Err(error) })
}

fn is_unsupported(error: &io::Error) -> bool {
    // The standard library has no kind for Windows' `ERROR_INVALID_FUNCTION` and `ERROR_NOT_SUPPORTED`.
    matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
        || cfg!(windows) && matches!(error.raw_os_error(), Some(1 | 50))
}

/// For a step on a file that was just made, where "not permitted" can only be the disk's word for "cannot".
fn unless_refused(outcome: io::Result<()>) -> io::Result<()> {
    match unless_unsupported(outcome) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(()),
        outcome => outcome,
    }
}

/// A share without a lock service answers `ENOLCK`, for which the standard library has no kind.
fn of_lock(error: io::Error) -> io::Error {
    const NO_LOCKS: i32 =
        if cfg!(any(target_os = "linux", target_os = "android")) { 37 } else { 77 };
    if is_unsupported(&error) || cfg!(unix) && error.raw_os_error() == Some(NO_LOCKS) {
        return io::Error::new(io::ErrorKind::Unsupported, error);
    }
    error
}
