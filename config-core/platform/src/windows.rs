//! Windows. A virus scanner or a cloud client opens each file that changes, and for that moment it
//! can be neither replaced nor opened for writing.

use std::fs::{self, File};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::thread::sleep;
use std::time::Duration;

use super::Platform;

const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_SHARING_VIOLATION: i32 = 32;
const ERROR_LOCK_VIOLATION: i32 = 33;
/// A file that is being replaced or deleted gives the first, as a forbidden one does.
const BUSY_OR_DENIED: [i32; 3] =
    [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION];

const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;

/// Together, two seconds.
const PAUSE: Duration = Duration::from_millis(10);
const ATTEMPTS: u32 = 200;

pub struct Windows;

impl Platform for Windows {
    fn open(options: &fs::OpenOptions, path: &Path) -> io::Result<File> {
        patiently(&[ERROR_SHARING_VIOLATION, ERROR_LOCK_VIOLATION], || options.open(path))
    }

    fn rename(from: &Path, to: &Path) -> io::Result<()> {
        patiently(&BUSY_OR_DENIED, || fs::rename(from, to))
    }

    /// There is no such call. NTFS keeps a journal of names.
    fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }

    /// A folder cannot be locked, so this holds a file that nobody else may open.
    fn take_turn(folder: &Path) -> io::Result<File> {
        let mut options = File::options();
        options.write(true).create(true).share_mode(0).custom_flags(FILE_FLAG_DELETE_ON_CLOSE);
        options.open(folder.join(".writing")).map_err(|error| match error.raw_os_error() {
            Some(code) if BUSY_OR_DENIED.contains(&code) => io::ErrorKind::WouldBlock.into(),
            _ => error,
        })
    }
}

/// Tries again while the error is one of `codes`.
fn patiently<T>(codes: &[i32], attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(error) if error.raw_os_error().is_some_and(|code| codes.contains(&code)) => {
                sleep(PAUSE);
            }
            outcome => return outcome,
        }
    }
    attempt()
}
