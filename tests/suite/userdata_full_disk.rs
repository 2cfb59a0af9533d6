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
            data.set(format!("k{number}"), &value_of(number, size)).unwrap();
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
        assert!(data.save_problem().is_some() && data.contains("new").unwrap());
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

#[test]
#[ignore = "mounts a tmpfs"]
fn a_large_save_can_be_rewritten_at_each_start_in_little_room() {
    // With 9 MB, the old and the new version cannot both have two files.
    for megabytes in [18, 9] {
        let disk = SmallDisk::new(megabytes);
        for start in 0..10 {
            let data = UserData::open(disk.store()).unwrap();
            assert_eq!(data.recovery(), None);
            for _ in 0..2 {
                data.set("k0", &value_of(start, 4_000_000)).and(data.flush()).unwrap();
            }
            assert_eq!(fs::read_dir(disk.store().join("values")).unwrap().count() % 2, 0);
        }
        assert!(
            UserData::open(disk.store()).unwrap().get("k0").unwrap()
                == Some(value_of(9, 4_000_000))
        );
    }
}

#[test]
#[ignore = "mounts a tmpfs"]
fn removing_data_on_a_full_disk_makes_room_for_a_write_that_waits() {
    for (size, new_size) in [(1_000_000, 10), (1_000_000, 3_000_000), (10_000, 1_000_000)] {
        let (disk, count) = (SmallDisk::new(64), 5_000_000 / size);
        let data = UserData::open(disk.store()).unwrap();
        (0..count)
            .for_each(|number| data.set(format!("old {number}"), &value_of(number, size)).unwrap());
        drop(data);
        let data = UserData::options().without_thread().open(disk.store()).unwrap();
        disk.fill(0);
        data.set("k0", &value_of(0, new_size))
            .and(data.set("padding", &value_of(0, 60_000)))
            .unwrap();
        // Giving up sled may be enough already.
        let _ = data.flush();
        (count / 5..count)
            .for_each(|number| assert!(data.remove(format!("old {number}")).unwrap()));
        data.flush().unwrap();
        drop(data);
        disk.free();
        assert_holds(&disk.store(), 1, new_size);
    }
}
