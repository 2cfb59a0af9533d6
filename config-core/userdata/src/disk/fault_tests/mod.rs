//! Makes each step on the disk fail in turn, and cuts the power before each.
#![expect(clippy::print_stdout, reason = "a failure shows the step that it came at")]

mod power;

use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, io};

use fastrand::Rng;
use tempfile::{TempDir, tempdir};

use super::folder::{Folder, Observer, Step};
use super::{DiskStorage, journal};
use crate::frames::weight;
use crate::{Commit, Conformance, Entries, Error, Recovery, Storage, UserData};
use power::{Luck, Synced};

/// Within each case's root.
const STORE: &str = "userdata";

/// A folder, and what a run does in it.
struct Case {
    name: &'static str,
    /// Spoils a store that was closed after round 2. `None` starts with no folder.
    setup: Option<fn(&Path)>,
    is_damaged: bool,
    rounds: u32,
    copies_in_background: bool,
}

const PLAIN: Case = Case {
    name: "",
    setup: Some(|_| {}),
    is_damaged: false,
    rounds: 1,
    copies_in_background: false,
};
const DAMAGED: Case = Case { is_damaged: true, ..PLAIN };

const CASES: [Case; 8] = [
    Case { name: "a new store", setup: None, ..PLAIN },
    Case { name: "compacting", rounds: 5, ..PLAIN },
    Case { name: "copying", rounds: 2, copies_in_background: true, ..PLAIN },
    Case { name: "an earlier release's folder", setup: Some(make_unsealed), ..PLAIN },
    Case { name: "no journal", setup: Some(|at| remove(at, "backup")), ..DAMAGED },
    Case { name: "a damaged journal", setup: Some(|at| halve(at, "backup")), ..DAMAGED },
    Case { name: "a damaged copy", setup: Some(|at| halve(at, "sled/db")), ..DAMAGED },
    Case { name: "no mark", setup: Some(|at| remove(at, "commit")), ..DAMAGED },
];

fn remove(store: &Path, name: &str) {
    fs::remove_file(store.join(name)).unwrap();
}

fn halve(store: &Path, name: &str) {
    let bytes = fs::read(store.join(name)).unwrap();
    fs::write(store.join(name), &bytes[..bytes.len() / 2]).unwrap();
}

/// Puts a database with a key for each entry in the place of the copy.
fn make_unsealed(store: &Path) {
    let folder = Folder { path: store.into(), observer: None };
    let mut state = journal::replay(&folder).unwrap().unwrap().state;
    state.stamp.history.clear();
    let weights = state.entries.iter().map(|(k, v)| weight(k, v));
    state.stamp.head.digest = weights.fold(0, u64::wrapping_add);
    journal::Journal::create(&folder, &state.stamp, &state.entries).unwrap();

    fs::remove_dir_all(store.join("sled")).unwrap();
    let db = sled::Config::new().path(store.join("sled")).flush_every_ms(None).open().unwrap();
    state.entries.iter().for_each(|(key, value)| _ = db.insert(key, value).unwrap());
    db.insert("c", &state.stamp.head.to_bytes()).unwrap();
    db.flush().unwrap();
}

fn write_round(data: &UserData, round: u32) {
    // A failure of the last commit may come here, once.
    let write = || {
        data.batch(|batch| {
            batch.set("round", &round)?;
            batch.set("text", &text(round))
        })
    };
    write().or_else(|_| write()).unwrap();
}

/// Large enough that a few rounds outgrow the journal.
fn text(round: u32) -> String {
    round.to_string().repeat(journal::SLACK as usize / 2)
}

#[track_caller]
fn whole_round(data: &UserData) -> u32 {
    let round = data.get("round").unwrap().unwrap_or(0);
    assert!(data.get("text").unwrap() == (round > 0).then(|| text(round)), "a batch is torn");
    round
}

impl Case {
    fn template(&self) -> (TempDir, u32) {
        let root = tempdir().unwrap();
        let Some(setup) = self.setup else { return (root, 0) };
        let data = UserData::open(root.path().join(STORE)).unwrap();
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
    fn run(&self, root: &Path, observer: Observer, flushed: &AtomicU32, fault: &Fault) {
        let open = || {
            let mut storage = DiskStorage::new(root.join(STORE));
            storage.folder.observer = Some(observer.clone());
            UserData::options().without_thread().open_in(storage)
        };
        let data = open().or_else(|error| {
            assert!(matches!(error, Error::Io { .. }), "{error}");
            fault.mend();
            open()
        });
        let (data, first) = (data.unwrap(), flushed.load(SeqCst) + 1);
        assert_eq!(whole_round(&data), first - 1);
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
struct Fault {
    steps: AtomicUsize,
    has_struck: AtomicBool,
    is_mended: AtomicBool,
}

impl Fault {
    fn observer(self: Arc<Self>, first_failure: usize, lasts: bool) -> Observer {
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
    while seal() == before && !fault.has_struck.load(SeqCst) {
        assert!(start.elapsed() < Duration::from_secs(60), "no copy was made");
        std::thread::sleep(Duration::from_millis(1));
        data.pump(Duration::from_millis(400));
    }
}

fn copy_of(template: &Path) -> TempDir {
    let root = tempdir().unwrap();
    Synced::new(template).lose_power(root.path(), Luck::Nothing);
    root
}

/// Opens as a game would, but makes no copy at the end.
fn reopen(root: &Path) -> Result<(u32, Option<Recovery>), Error> {
    let storage = MakesNoCopy(DiskStorage::new(root.join(STORE)));
    let recovery = UserData::options().accept_loss().read_only().open(root.join(STORE));
    let recovery = recovery.ok().and_then(|data| data.recovery().cloned());
    let data = UserData::options().without_thread().open_in(storage)?;
    Ok((whole_round(&data), recovery))
}

struct MakesNoCopy(DiskStorage);

impl Storage for MakesNoCopy {
    fn load(&mut self) -> io::Result<Entries> {
        self.0.load()
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        self.0.commit(commit)
    }
}

/// `damaged-1`, and the like.
fn repairs(root: &Path) -> usize {
    let names = fs::read_dir(root.join(STORE)).unwrap().map(|entry| entry.unwrap().file_name());
    names.filter(|name| name.to_string_lossy().starts_with("damaged-")).count()
}

#[test]
fn an_error_at_any_step_loses_nothing_and_saving_resumes() {
    for_each_case(|case| {
        let (template, rounds_before) = case.template();
        for (lasts, first_failure) in (0..).flat_map(|step| [(false, step), (true, step)]) {
            let fault = Arc::new(Fault::default());
            let observer = fault.clone().observer(first_failure, lasts);
            let (root, flushed) = (copy_of(template.path()), AtomicU32::new(rounds_before));
            println!("{}: step {first_failure} fails; it lasts: {lasts}", case.name);
            case.run(root.path(), observer, &flushed, &fault);

            let repaired = repairs(root.path());
            assert_eq!(reopen(root.path()).unwrap().0, rounds_before + case.rounds);
            assert_eq!(repairs(root.path()), repaired, "a failure left damage behind");
            if !fault.has_struck.load(SeqCst) {
                assert!(first_failure > 30, "the run took only {first_failure} steps");
                break;
            }
        }
    });
}

#[test]
fn a_loss_of_power_at_any_step_loses_nothing_that_was_flushed() {
    for_each_case(|case| {
        let (template, rounds_before) = case.template();
        let root = copy_of(template.path());
        let flushed = Arc::new(AtomicU32::new(rounds_before));
        let synced = Arc::new(Mutex::new(Synced::new(root.path())));
        let (confirmed, model, steps) = (flushed.clone(), synced.clone(), AtomicU32::new(0));
        let observer: Observer = Arc::new(move |step, path| {
            let mut model = model.lock().unwrap();
            if step != Step::Read {
                println!("{}: before {step:?} of {}", case.name, path.display());
                check_power_loss(case, &model, confirmed.load(SeqCst), steps.fetch_add(1, SeqCst));
            }
            if matches!(step, Step::SyncFile | Step::SyncFolder) {
                model.sync(path);
            }
            Ok(())
        });
        case.run(root.path(), observer, &flushed, &Fault::default());

        // A closed store has its second copy, even if the power goes at once.
        let (model, after) = (synced.lock().unwrap(), tempdir().unwrap());
        check_power_loss(case, &model, flushed.load(SeqCst), u32::MAX);
        model.lose_power(after.path(), Luck::Nothing);
        remove(&after.path().join(STORE), journal::FILE);
        assert_eq!(reopen(after.path()).unwrap().0, rounds_before + case.rounds, "{}", case.name);
    });
}

/// All at once, since each mostly waits for the disk. A failure names its thread.
fn for_each_case(check: fn(&'static Case)) {
    std::thread::scope(|scope| {
        for case in &CASES {
            let thread = std::thread::Builder::new().name(case.name.into());
            thread.spawn_scoped(scope, move || check(case)).unwrap();
        }
    });
}

fn check_power_loss(case: &Case, model: &Synced, flushed: u32, seed: u32) {
    for luck in [Luck::Nothing, Luck::OuterNames, Luck::Random(Rng::with_seed(seed.into()))] {
        let after = tempdir().unwrap();
        model.lose_power(after.path(), luck);
        let (round, recovery) = reopen(after.path()).unwrap();
        assert!((flushed..=flushed + 1).contains(&round), "round {round}, after {flushed}");
        let is_repaired = recovery.is_some() || repairs(after.path()) > 0;
        assert!(case.is_damaged || !is_repaired, "a crash was taken for damage: {recovery:?}");
    }
    // With damage besides, a loss may be unavoidable, but it must be reported.
    let after = tempdir().unwrap();
    model.lose_power(after.path(), Luck::Nothing);
    if flushed > 0 && fs::remove_file(after.path().join(STORE).join(journal::FILE)).is_ok() {
        match reopen(after.path()) {
            Ok((round, _)) => assert!(round >= flushed, "round {round} passed for {flushed}"),
            Err(error) => assert!(matches!(error, Error::DataLost(_)), "{error}"),
        }
    }
}

/// A repair overwrites the journal that lost a conflict, or is damaged. Until then, and from then on
/// in `damaged-N`, some file must have what it held.
#[test]
fn a_loss_of_power_in_a_repair_loses_nothing_that_it_sets_aside() {
    const MARKER: &[u8] = b"only in this journal";
    for is_conflict in [true, false] {
        let (root, elsewhere) = (PLAIN.template().0, tempdir().unwrap());
        let journal = root.path().join(STORE).join(journal::FILE);
        // Large enough for sled to put it in a file of its own.
        UserData::open(root.path().join(STORE)).unwrap().set("big", &"x".repeat(200_000)).unwrap();
        if is_conflict {
            UserData::open(&elsewhere).unwrap().set("m", str::from_utf8(MARKER).unwrap()).unwrap();
            fs::copy(elsewhere.path().join(journal::FILE), &journal).unwrap();
        } else {
            fs::write(&journal, MARKER).unwrap();
        }
        let synced = Arc::new(Mutex::new(Synced::new(root.path())));
        let (mut storage, model) = (DiskStorage::new(root.path().join(STORE)), synced.clone());
        storage.folder.observer = Some(Arc::new(move |step, path| {
            let mut model = model.lock().unwrap();
            if matches!(step, Step::SyncFile | Step::SyncFolder) {
                for luck in [Luck::Nothing, Luck::OuterNames] {
                    let after = tempdir().unwrap();
                    model.lose_power(after.path(), luck);
                    let folder = Folder { path: after.path().join(STORE), observer: None };
                    let mut files = folder.files().unwrap().into_iter();
                    assert!(files.any(|(name, _)| {
                        let bytes = fs::read(folder.path.join(name)).unwrap();
                        bytes.windows(MARKER.len()).take(1000).any(|part| part == MARKER)
                    }));
                }
                model.sync(path);
            }
            Ok(())
        }));
        let data = UserData::options().accept_loss().without_thread().open_in(storage).unwrap();
        assert_eq!(data.recovery().unwrap().has_other_history, is_conflict);
        write_round(&data, 3);
        drop(data);

        let after = tempdir().unwrap();
        synced.lock().unwrap().lose_power(after.path(), Luck::Nothing);
        assert_eq!(reopen(after.path()).unwrap(), (3, None));
        assert_eq!(repairs(after.path()), 1);
    }
}

#[test]
fn the_disk_storage_conforms() {
    let (root, fails) = (tempdir().unwrap(), Arc::new(AtomicBool::new(false)));
    let open = |place: &str| {
        let (mut storage, fails) = (DiskStorage::new(root.path().join(place)), fails.clone());
        storage.folder.observer = Some(Arc::new(move |step, _| {
            let is_refused = step == Step::SyncFile && fails.load(SeqCst);
            if is_refused { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
        }));
        storage
    };
    let suite = Conformance::new(open);
    suite.with_failure_switch(|_, is_on| fails.store(is_on, SeqCst)).run().unwrap();
}
