//! The folders that the tests start from, and the run that each is put through.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::time::{Duration, Instant};
use std::{fs, io};

use tempfile::{TempDir, tempdir};

use crate::disk::folder::{Folder, Observer};
use crate::disk::history::Stamp;
use crate::disk::mark::Mark;
use crate::disk::{DiskStorage, journal, large};
use crate::frames::{Head, digest};
use crate::{Error, Options, Storage, UserData};

/// Within each case's root.
pub const STORE: &str = "userdata";

/// A folder, and what a run does in it.
pub struct Case {
    pub name: &'static str,
    /// Spoils a store that was closed after round 2. `None` starts with no folder.
    setup: Option<fn(&Path)>,
    pub is_damaged: bool,
    pub rounds: u32,
    copies_in_background: bool,
    /// Whether the game has a migration that the folder has not had.
    migrates: bool,
}

pub const PLAIN: Case = Case {
    name: "",
    setup: Some(|_| {}),
    is_damaged: false,
    rounds: 1,
    copies_in_background: false,
    migrates: false,
};
const DAMAGED: Case = Case { is_damaged: true, ..PLAIN };

pub const CASES: [Case; 11] = [
    Case { name: "a new store", setup: None, ..PLAIN },
    Case { name: "compacting", rounds: 5, ..PLAIN },
    Case { name: "copying", rounds: 2, copies_in_background: true, ..PLAIN },
    Case { name: "format 1", setup: Some(make_format_1), ..PLAIN },
    Case { name: "format 1 and a migration", setup: Some(make_format_1), migrates: true, ..PLAIN },
    Case { name: "a migration", migrates: true, ..PLAIN },
    Case { name: "a large value's file is missing", setup: Some(remove_large_files), ..DAMAGED },
    Case { name: "no journal", setup: Some(|at| remove(at, "backup")), ..DAMAGED },
    Case { name: "a damaged journal", setup: Some(|at| halve(at, "backup")), ..DAMAGED },
    Case { name: "a damaged copy", setup: Some(|at| halve(at, "sled/db")), ..DAMAGED },
    Case { name: "no mark", setup: Some(|at| remove(at, "commit")), ..DAMAGED },
];

pub fn remove(store: &Path, name: &str) {
    fs::remove_file(store.join(name)).unwrap();
}

fn halve(store: &Path, name: &str) {
    let bytes = fs::read(store.join(name)).unwrap();
    fs::write(store.join(name), &bytes[..bytes.len() / 2]).unwrap();
}

fn remove_large_files(store: &Path) {
    for file in fs::read_dir(store.join(large::FOLDER)).unwrap().map(|entry| entry.unwrap().path())
    {
        if file.extension().is_some_and(|it| it == "1") {
            fs::remove_file(file).unwrap();
        }
    }
}

/// Writes the same entries as the first release did: all in the journal, and again in a database without a seal.
fn make_format_1(store: &Path) {
    let mut entries = DiskStorage::new(store).load().unwrap();
    entries.change(crate::key::RECORDS.into(), None);
    fs::remove_dir_all(store).unwrap();
    let (folder, head) = (
        Folder { path: store.into(), observer: None },
        Head { commit: 3, digest: digest(entries.iter()) },
    );
    folder.make().unwrap();
    journal::Journal::create(&folder, 1, &Stamp { head, history: Vec::new() }, entries.iter())
        .unwrap();
    Mark { format: 1, version: 0, commit: head.commit }.create(&folder).unwrap();
    let db = sled::Config::new().path(store.join("sled")).flush_every_ms(None).open().unwrap();
    entries.iter().for_each(|(key, value)| _ = db.insert(key, value).unwrap());
    db.insert("c", &head.to_bytes()).unwrap();
    db.flush().unwrap();
}

/// A game whose migration rewrites one large value, and leaves another.
pub fn migrating() -> Options {
    UserData::options().migration(1, |data| match data.get::<String>("map")? {
        Some(map) => Ok(data.set("map", &(map + "migrated"))?),
        None => Ok(()),
    })
}

pub fn write_round(data: &UserData, round: u32) {
    let written = data.batch(|batch| {
        batch.set("round", &round)?;
        batch.set("world", &world(round))?;
        batch.set("text", &text(round))
    });
    written.unwrap();
}

/// Large enough for files of its own.
fn world(round: u32) -> String {
    round.to_string().repeat(large::LARGE)
}

/// Large enough that a few rounds outgrow the journal.
fn text(round: u32) -> String {
    round.to_string().repeat(journal::SLACK as usize / 2)
}

#[track_caller]
pub fn whole_round(data: &UserData) -> u32 {
    let round = data.get("round").unwrap().unwrap_or(0);
    assert!(data.get("text").unwrap() == (round > 0).then(|| text(round)), "a batch is torn");
    assert!(data.get("world").unwrap() == (round > 0).then(|| world(round)), "a batch is torn");
    for key in ["map", "picture"] {
        let value = data.get::<String>(key).unwrap().unwrap_or_else(|| world(0));
        assert!(
            value.strip_suffix("migrated").unwrap_or(&value) == world(0),
            "`{key}` has changed"
        );
    }
    round
}

impl Case {
    pub fn template(&self) -> (TempDir, u32) {
        let root = tempdir().unwrap();
        let Some(setup) = self.setup else { return (root, 0) };
        let data = UserData::open(root.path().join(STORE)).unwrap();
        data.set("map", &world(0)).and(data.set("picture", &world(0))).unwrap();
        for round in 1..=2 {
            write_round(&data, round);
            data.flush().unwrap();
        }
        drop(data);
        setup(&root.path().join(STORE));
        (root, 2)
    }

    /// Opens, writes and closes. `flushed` follows the rounds that a flush has confirmed. After each
    /// failure the `fault` is mended, and then the same must succeed.
    pub fn run(&self, root: &Path, observer: Observer, flushed: &AtomicU32, fault: &Fault) {
        let open = || -> Result<UserData, Error> {
            let mut storage = DiskStorage::new(root.join(STORE));
            storage.folder.observer = Some(observer.clone());
            let options = if self.migrates { migrating() } else { UserData::options() };
            let data = options.without_thread().open_in(storage)?;
            ["world", "map", "picture"]
                .iter()
                .try_for_each(|key| data.get::<String>(*key).map(drop))?;
            Ok(data)
        };
        let data = open().or_else(|error| {
            assert!(matches!(error, Error::Io { .. } | Error::Migration { .. }), "{error}");
            fault.mend();
            open()
        });
        let (data, first) = (data.unwrap(), flushed.load(SeqCst) + 1);
        assert_eq!(data.get("round").unwrap().unwrap_or(0), first - 1);
        for round in first..first + self.rounds {
            write_round(&data, round);
            if data.flush().is_err() {
                assert!(data.save_problem().is_some());
                fault.mend();
                data.flush().unwrap();
            }
            assert_eq!(data.save_problem(), None);
            flushed.store(round, SeqCst);
            if self.copies_in_background && round == first {
                make_a_copy(&data, fault);
            }
        }
    }
}

/// A disk that is full at one step, or from one step on.
#[derive(Default)]
pub struct Fault {
    steps: AtomicUsize,
    pub has_struck: AtomicBool,
    is_mended: AtomicBool,
}

impl Fault {
    pub fn observer(self: Arc<Self>, first_failure: usize, lasts: bool) -> Observer {
        Arc::new(move |_, _| {
            let step = self.steps.fetch_add(1, SeqCst);
            let is_due = step == first_failure || lasts && step > first_failure;
            if !is_due || self.is_mended.load(SeqCst) {
                return Ok(());
            }
            self.has_struck.store(true, SeqCst);
            Err(io::Error::from_raw_os_error(28))
        })
    }

    fn mend(&self) {
        assert!(self.has_struck.load(SeqCst), "something failed by itself");
        self.is_mended.store(true, SeqCst);
    }
}

/// Pumps until a copy has been made in the background, or may have failed.
fn make_a_copy(data: &UserData, fault: &Fault) {
    let seal = || fs::read(data.path().join("sled/seal")).ok();
    let (before, start) = (seal(), Instant::now());
    data.pump(Duration::from_secs(60));
    while seal().is_none_or(|now| Some(now) == before) && !fault.has_struck.load(SeqCst) {
        assert!(start.elapsed() < Duration::from_secs(60), "no copy was made");
        std::thread::sleep(Duration::from_millis(1));
        data.pump(Duration::from_millis(400));
    }
}
