//! macOS and iOS. There the standard library syncs with `F_FULLFSYNC`, which empties the drive's
//! own cache too, and which network shares and some removable disks refuse.

use std::fs::{File, Permissions};
use std::io;
use std::path::Path;
use std::time::SystemTime;

use rustix::io::Errno;

use super::{Platform, of_lock, unless_refused, unless_unsupported};

pub struct Apple;

impl Platform for Apple {
    fn sync(file: &File) -> io::Result<()> {
        unless_unsupported(or_plain_sync(file, file.sync_all()).map_err(with_known_kind))
    }

    fn sync_folder(folder: &Path) -> io::Result<()> {
        Self::sync(&File::open(folder)?)
    }

    fn set_permissions(file: &File, permissions: Permissions) -> io::Result<()> {
        unless_refused(file.set_permissions(permissions).map_err(with_known_kind))
    }

    fn set_modified(file: &File, time: SystemTime) -> io::Result<()> {
        unless_refused(file.set_modified(time).map_err(with_known_kind))
    }

    fn try_lock(file: &File) -> io::Result<()> {
        file.try_lock().map_err(|error| with_known_kind(of_lock(error.into())))
    }
}

/// Only after a refusal. After a failure, a second sync could succeed with the data lost.
fn or_plain_sync(file: &File, full_sync: io::Result<()>) -> io::Result<()> {
    match full_sync {
        Err(error) if is_refusal(&error) => Ok(rustix::fs::fsync(file)?),
        outcome => outcome,
    }
}

fn is_refusal(error: &io::Error) -> bool {
    let refusals = [Errno::NOTSUP, Errno::OPNOTSUPP, Errno::NOTTY, Errno::INVAL];
    Errno::from_io_error(error).is_some_and(|code| refusals.contains(&code))
}

/// The standard library has no kind for `ENOTSUP`.
fn with_known_kind(error: io::Error) -> io::Error {
    if is_refusal(&error) { io::Error::new(io::ErrorKind::Unsupported, error) } else { error }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_sync_is_made_plainly_and_a_failed_one_is_not() {
        let folder = std::env::temp_dir();
        Apple::sync_folder(&folder).unwrap();
        let after = |code: Errno| or_plain_sync(&File::open(&folder).unwrap(), Err(code.into()));
        assert!(after(Errno::NOTSUP).is_ok() && after(Errno::NOTTY).is_ok());
        assert!(after(Errno::IO).is_err() && after(Errno::NOSPC).is_err());
    }
}
