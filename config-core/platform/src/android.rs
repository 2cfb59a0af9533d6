//! Android has file locks, but Rust's standard library does not take them there.

use std::fs::File;
use std::io;

use rustix::fs::{FlockOperation, flock};

use super::{Platform, of_lock};

pub struct Android;

impl Platform for Android {
    fn try_lock(file: &File) -> io::Result<()> {
        flock(file, FlockOperation::NonBlockingLockExclusive).map_err(|error| of_lock(error.into()))
    }

    fn unlock(file: &File) -> io::Result<()> {
        Ok(flock(file, FlockOperation::Unlock)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lock_and_a_turn_keep_a_second_out_until_they_end() {
        let folder = tempfile::tempdir().unwrap();
        let (turn, second) = (Android::take_turn(folder.path()), File::open(&folder).unwrap());
        assert_eq!(Android::try_lock(&second).unwrap_err().kind(), io::ErrorKind::WouldBlock);
        Android::unlock(&turn.unwrap()).unwrap();
        Android::try_lock(&second).unwrap();
        assert!(File::open(&folder).unwrap().try_lock().is_err());
    }
}
