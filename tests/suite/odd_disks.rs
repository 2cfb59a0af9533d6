//! Disks that refuse a kind of call, as shares and memory cards do. The kernel is told to give that answer to one thread, and
//! to those that it starts.

use std::fs;
use std::path::Path;

use config_core::UserData;
use libc::{EINVAL, EIO, ENOLCK, ENOSYS, EOPNOTSUPP, EPERM, EXDEV};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, TargetArch};
use serde_bytes::ByteBuf;
use tempfile::tempdir;

use crate::fixture::*;

const CHMOD: &[i64] = &[libc::SYS_chmod, libc::SYS_fchmod, libc::SYS_fchmodat];
const LOCK: &[i64] = &[libc::SYS_flock];
const SYNC: &[i64] = &[libc::SYS_fsync, libc::SYS_fdatasync, libc::SYS_sync_file_range];
const RENAME: &[i64] = &[libc::SYS_rename, libc::SYS_renameat, libc::SYS_renameat2];
/// Without this, no path can be made canonical.
const READ_LINK: &[i64] = &[libc::SYS_readlink, libc::SYS_readlinkat];

/// Each way to say "this disk cannot do that".
pub const CANNOT: [(&[i64], i32); 10] = [
    (CHMOD, EPERM),
    (CHMOD, EOPNOTSUPP),
    (LOCK, ENOLCK),
    (LOCK, EOPNOTSUPP),
    (LOCK, EINVAL),
    (SYNC, EINVAL),
    (SYNC, EOPNOTSUPP),
    (READ_LINK, ENOSYS),
    (&[libc::SYS_utimensat], EPERM),
    (&[libc::SYS_link, libc::SYS_linkat], EPERM),
];
/// Answers after which a save is not safe.
pub const FAILED: [(&[i64], i32); 3] = [(SYNC, EIO), (RENAME, EPERM), (RENAME, EXDEV)];

pub fn on_a_disk<T: Send>((calls, code): (&[i64], i32), work: impl FnOnce() -> T + Send) -> T {
    println!("the calls {calls:?} give the error {code}");
    let rules = calls.iter().map(|call| (*call, Vec::new())).collect();
    let refusal = SeccompAction::Errno(code as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, TargetArch::x86_64);
    let program = BpfProgram::try_from(filter.unwrap()).unwrap();
    std::thread::scope(|scope| {
        let refused = scope.spawn(|| seccompiler::apply_filter(&program).map(|()| work()));
        refused.join().unwrap().unwrap()
    })
}

fn choose(folder: &Path, near: u32) -> Result<(), config_core::Error> {
    let config = game().player_file(folder.join("player.toml")).safe_start().load()?;
    config.set("camera.near", near)?;
    config.mark_started()?;
    config.flush()
}

fn chosen(folder: &Path) -> serde_json::Value {
    value(&game().player_file(folder.join("player.toml")).load().unwrap(), "camera.near")
}

fn save(folder: &Path, gold: u8) -> Result<(), config_core::userdata::Error> {
    let data = UserData::open(folder.join("store"))?;
    assert_eq!(data.recovery(), None);
    data.set("world", &ByteBuf::from(vec![gold; 1 << 20]))?;
    data.set("gold", &gold)?;
    data.flush()?;
    data.export(folder.join("export.json"))
}

fn saved(folder: &Path) -> u8 {
    let data = UserData::open(folder.join("store")).unwrap();
    let gold = data.get("gold").unwrap().unwrap();
    assert!(data.get("world").unwrap() == Some(ByteBuf::from(vec![gold; 1 << 20])));
    gold
}

#[test]
fn what_a_disk_cannot_do_stops_no_save() {
    for refusal in CANNOT {
        let folder = tempdir().unwrap();
        let folder = folder.path();
        on_a_disk(refusal, || {
            for number in 2..5 {
                choose(folder, number).unwrap();
                save(folder, number as u8).unwrap();
            }
            assert_eq!((chosen(folder), saved(folder)), (4.into(), 4));
        });
        assert_eq!((chosen(folder), saved(folder)), (4.into(), 4));
    }
}

#[test]
fn what_has_failed_is_an_error_and_leaves_the_last_save() {
    for failure in FAILED {
        let folder = tempdir().unwrap();
        let folder = folder.path();
        choose(folder, 2).unwrap();
        save(folder, 2).unwrap();
        let export = fs::read(folder.join("export.json")).unwrap();
        assert!(on_a_disk(failure, || choose(folder, 3).is_err() && save(folder, 3).is_err()));
        assert_eq!(chosen(folder), 2);
        // A commit that gave an error may still be there, and is then whole.
        assert!([2, 3].contains(&saved(folder)));
        assert!(fs::read(folder.join("export.json")).unwrap() == export);
    }
}

#[test]
fn a_lock_that_fails_is_not_taken_for_a_disk_without_locks() {
    let folder = tempdir().unwrap();
    assert_has(on_a_disk((LOCK, EIO), || save(folder.path(), 1)).unwrap_err(), "os error 5");
}
