//! UserData on a real file system that fills up. Mounting one takes root, so CI runs these apart.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use config_core::UserData;
use serde_bytes::ByteBuf;
use tempfile::{TempDir, tempdir};

use crate::fixture::*;
use crate::threads::in_time;

pub struct SmallDisk(TempDir);

impl SmallDisk {
    pub fn new(megabytes: usize) -> Self {
        let disk = Self(tempdir().unwrap());
        assert!(disk.run(&format!("mount -t tmpfs -o size={megabytes}m tmpfs")), "cannot mount");
        disk
    }

    pub fn store(&self) -> PathBuf {
        self.0.path().join("userdata")
    }

    /// Leaves `room` bytes free.
    pub fn fill(&self, room: u64) {
        let mut filler = File::create(self.0.path().join("filler")).unwrap();
        while filler.write_all(&[1; 1 << 16]).is_ok() {}
        filler.set_len(filler.metadata().unwrap().len().saturating_sub(room)).unwrap();
    }

    pub fn free(&self) {
        fs::remove_file(self.0.path().join("filler")).unwrap();
    }

    fn run(&self, line: &str) -> bool {
        let script =
            format!(r#"if [ "$(id -u)" = 0 ]; then {line} "$0"; else sudo {line} "$0"; fi"#);
        Command::new("sh").args(["-c", &script]).arg(self.0.path()).status().unwrap().success()
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        self.run("umount -l");
    }
}

fn value_of(number: usize, size: usize) -> ByteBuf {
    ByteBuf::from(vec![number as u8; size])
}

#[track_caller]
fn assert_holds(store: &Path, count: usize, size: usize) {
    let data = UserData::open(store).unwrap();
    assert_eq!(data.recovery(), None);
    for number in 0..count {
        assert!(
            data.get(format!("k{number}")).unwrap() == Some(value_of(number, size)),
            "{number}"
        );
    }
}

#[test]
#[ignore = "mounts a tmpfs"]
fn a_full_disk_loses_nothing_hangs_nothing_and_saving_resumes() {
    let disk = SmallDisk::new(64);
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = [2_000, 20_000, 120_000, 600_000, 5_000_000][seed as usize % 5];
        println!("seed {seed}, values of {size} bytes");
        let data = UserData::open(disk.store()).unwrap();
        disk.fill(random.u64(..(300_000 + 3 * size as u64)));
        let save = |number| {
            // The thread may have been first to fail, and then this hears of it, once.
            let set = || data.set(format!("k{number}"), &value_of(number, size));
            set().or_else(|_| set()).unwrap();
            data.flush()
        };
        let mut flushed = (0..).find(|number| save(*number).is_err()).unwrap();
        match random.u8(..2) {
            0 => {
                disk.free();
                save(flushed + 1).unwrap();
                flushed += 2;
                // With too little room for the second copy, which sled then finds out.
                disk.fill(random.u64(..(flushed * size) as u64));
            }
            _ => assert!(data.save_problem().is_some()),
        }
        in_time(move || drop(data));
        let store = disk.store();
        in_time(move || assert_holds(&store, flushed, size));
        disk.free();
        assert_holds(&disk.store(), flushed, size);
        fs::remove_dir_all(disk.store()).unwrap();
    }
}

#[test]
#[ignore = "mounts a tmpfs"]
fn a_healthy_store_opens_on_a_full_or_read_only_disk_and_says_so() {
    let released = files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("stores/format-1/userdata"));
    for (is_read_only, is_released) in [(false, false), (true, false), (false, true), (true, true)]
    {
        let (disk, elsewhere) = (SmallDisk::new(8), tempdir().unwrap());
        for (name, bytes) in &released {
            fs::create_dir_all(disk.store().join(name).parent().unwrap()).unwrap();
            fs::write(disk.store().join(name), bytes).unwrap();
        }
        if !is_released {
            drop(UserData::open(disk.store()).unwrap());
        }
        if is_read_only {
            assert!(disk.run("mount -o remount,ro"))
        } else {
            disk.fill(0)
        }

        let migrating = UserData::options().migration(1, |data| Ok(data.set("new", &1)?));
        let data = migrating.open(disk.store()).unwrap();
        assert!(data.is_read_only() && data.contains("new").unwrap());
        drop(data);

        let data = UserData::open(disk.store()).unwrap();
        assert_eq!(data.recovery(), None);
        crate::userdata::assert_filled(&data);
        let warnings = game().user_data(data.clone()).load().unwrap().warnings();
        assert_has(lines(&warnings).concat(), "nothing can be saved for now");
        data.export(elsewhere.path().join("export.json")).unwrap();
        data.set("k0", &value_of(0, 100_000)).unwrap();
        assert!(data.flush().is_err());

        if is_read_only {
            assert!(disk.run("mount -o remount,rw"))
        } else {
            disk.free()
        }
        data.flush().unwrap();
        drop(data);
        assert_holds(&disk.store(), 1, 100_000);
    }
}
