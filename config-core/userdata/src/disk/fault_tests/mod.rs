//! Makes each step on the disk fail in turn, and cuts the power before each.
#![expect(clippy::print_stdout, reason = "a failure shows the step that it came at")]

mod cases;
mod power;

use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex};
use std::{fs, io};

use fastrand::Rng;
use tempfile::{TempDir, tempdir};

use super::folder::{Folder, Observer, Step};
use super::{DiskStorage, journal};
use crate::{Commit, Conformance, Entries, Error, Recovery, Storage, UserData};
use cases::*;
use power::{Luck, Synced};

fn copy_of(template: &Path) -> TempDir {
    let root = tempdir().unwrap();
    Synced::new(template).lose_power(root.path(), Luck::Nothing);
    root
}

/// Opens as a game would, but makes no copy at the end.
fn reopen(root: &Path) -> Result<(u32, Option<Recovery>), Error> {
    let storage = MakesNoCopy(DiskStorage::new(root.join(STORE)));
    let recovery = migrating().accept_loss().read_only().open(root.join(STORE));
    let recovery = recovery.ok().and_then(|data| data.recovery().cloned());
    let data = migrating().without_thread().open_in(storage)?;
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
fn sled_holds_each_entry_under_its_key_and_follows_in_place() {
    let folder = tempdir().unwrap();
    let in_sled = |key: &str| {
        let scratch = copy_of(&folder.path().join("sled"));
        let (_, entries) = super::database::read(scratch.path()).unwrap().unwrap();
        entries.get(key).map(|value| crate::value::read::<u32>(key, value).unwrap())
    };
    let run = |keys: std::ops::Range<u32>, value: u32| {
        let data = UserData::open(&folder).unwrap();
        keys.for_each(|key| data.set(format!("k{key}"), &value).unwrap());
    };
    run(0..5000, 1);
    let before = fs::read(folder.path().join("sled/db")).unwrap();
    // So few changes wait in the seal.
    run(0..1, 2);
    assert!(before == fs::read(folder.path().join("sled/db")).unwrap());
    run(1..1000, 3);
    assert_eq!(["gk0", "gk1", "gk4999", "gk5000"].map(in_sled), [Some(2), Some(3), Some(1), None]);
    assert!(fs::read(folder.path().join("sled/db")).unwrap()[..100_000] == before[..100_000]);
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
