//! UserData over other storages, and without a thread.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use config_core::UserData;
use config_core::userdata::{Commit, Conformance, Entries, Error, MemoryStorage, Storage};

use crate::fixture::*;
use crate::threads::in_time;

const TURN: Duration = Duration::from_millis(400);

fn pumped(storage: impl Storage) -> UserData {
    UserData::options().without_thread().open_in(storage).unwrap()
}

/// Keeps one blob, as a console's save API does.
#[derive(Clone, Default)]
struct Blob(Arc<Mutex<Option<Vec<u8>>>>);

impl Storage for Blob {
    fn load(&mut self) -> io::Result<Entries> {
        self.0.lock().unwrap().as_deref().map_or(Ok(Entries::new()), Entries::from_bytes)
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        *self.0.lock().unwrap() = Some(commit.to_bytes());
        Ok(())
    }
}

/// Keeps keys, and makes the mistake that it is named for.
#[derive(Clone, Default)]
struct Faulty {
    mistake: &'static str,
    entries: Arc<Mutex<BTreeMap<String, Vec<u8>>>>,
    is_full: Arc<AtomicBool>,
}

impl Storage for Faulty {
    fn load(&mut self) -> io::Result<Entries> {
        let mut entries = Entries::new();
        self.entries.lock().unwrap().iter().for_each(|(key, value)| entries.insert(key, value));
        Ok(entries)
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        assert!(self.mistake != "panics" || !self.is_full.load(Relaxed), "on purpose");
        let mut entries = self.entries.lock().unwrap();
        for (index, (key, value)) in commit.changes().enumerate() {
            match (self.mistake, self.is_full.load(Relaxed)) {
                ("hides errors", true) => return Ok(()),
                ("tears", true) if index == 0 => {}
                (_, true) => return Err(io::ErrorKind::StorageFull.into()),
                _ => {}
            }
            let key = if self.mistake == "folds case" { key.to_lowercase() } else { key.into() };
            match value {
                Some([]) if self.mistake == "drops empty values" => {}
                Some(value) => _ = entries.insert(key, value.into()),
                None if self.mistake == "never removes" => {}
                None => _ = entries.remove(&key),
            }
        }
        Ok(())
    }
}

#[test]
fn a_blob_conforms_and_damage_to_it_is_an_error() {
    let mut places: HashMap<String, Blob> = HashMap::new();
    let suite = Conformance::new(|place| places.entry(place.into()).or_default().clone());
    suite.largest_value(100_000).run().unwrap();

    let blob = Blob::default();
    pumped(blob.clone()).set("gold", &1).unwrap();
    blob.0.lock().unwrap().as_mut().unwrap().pop();
    assert_has(UserData::options().open_in(blob).unwrap_err(), "damaged");
}

#[test]
fn the_conformance_suite_finds_each_mistake() {
    let run = |mistake| {
        let mut places: HashMap<String, Faulty> = HashMap::new();
        let new = || Faulty { mistake, ..Faulty::default() };
        Conformance::new(|place| places.entry(place.into()).or_insert_with(new).clone())
            .with_failure_switch(|storage, fails| storage.is_full.store(fails, Relaxed))
            .largest_value(1000)
            .run()
    };
    run("none").unwrap();
    for (mistake, check) in [
        ("never removes", "`changes`"),
        ("folds case", "`keys`"),
        ("drops empty values", "`values`"),
        ("hides errors", "`failing`"),
        ("tears", "`failing`"),
    ] {
        assert_has(run(mistake).unwrap_err(), check);
    }
}

#[test]
fn a_storage_that_panics_has_failed() {
    let storage = Faulty { mistake: "panics", ..Faulty::default() };
    let data = pumped(storage.clone());
    storage.is_full.store(true, Relaxed);
    data.set("gold", &1).unwrap();
    data.pump(TURN);
    assert_has(data.save_problem().unwrap(), "panicked");
    storage.is_full.store(false, Relaxed);
    data.pump(TURN);
    assert_eq!(pumped(storage).get("gold").unwrap(), Some(1));
}

#[test]
fn without_a_thread_the_game_pumps() {
    let storage = MemoryStorage::new();
    let stored = || UserData::options().read_only().open_in(storage.clone()).unwrap().get("gold");
    let data = pumped(storage.clone());
    data.set("gold", &120).unwrap();
    data.pump(TURN / 2);
    assert_eq!(stored().unwrap(), None::<u32>);
    data.pump(TURN / 2);
    assert_eq!(stored().unwrap(), Some(120));
}

#[test]
fn a_failed_commit_costs_no_later_write_or_read() {
    let storage = MemoryStorage::new();
    let data = pumped(storage.clone());
    let config = game().user_data(data.clone()).load().unwrap();
    storage.set_full(true);
    data.set("gold", &1).unwrap();
    data.pump(TURN);

    config.set("audio.master_volume", 0.5).unwrap();
    for key in 0..20 {
        data.set(format!("k{key}"), &key).unwrap();
        data.pump(TURN);
        assert_eq!(data.get("gold").unwrap(), Some(1));
    }
    assert!(data.save_problem().is_some() && matches!(data.flush(), Err(Error::Storage(_))));
    assert_has(lines(&game().user_data(data.clone()).load().unwrap().warnings()).concat(), "saved");

    storage.set_full(false);
    data.pump(TURN);
    assert_eq!(data.save_problem(), None);
    assert_eq!(pumped(storage.clone()).keys("k").unwrap().len(), 20);
    let next = game().user_data(pumped(storage)).load().unwrap();
    assert_eq!(value(&next, "audio.master_volume"), 0.5);
}

#[test]
fn neither_a_read_nor_a_write_waits_for_the_storage() {
    /// Says when a commit begins, and ends it when it is told to.
    struct Slow(mpsc::Sender<()>, mpsc::Receiver<()>);
    impl Storage for Slow {
        fn load(&mut self) -> io::Result<Entries> {
            Ok(Entries::new())
        }

        fn commit(&mut self, _: &Commit) -> io::Result<()> {
            let _ = (self.0.send(()), self.1.recv());
            Ok(())
        }
    }
    let ((begun, has_begun), (end, is_to_end)) = (mpsc::channel(), mpsc::channel());
    end.send(()).unwrap();
    let data = UserData::options().open_in(Slow(begun, is_to_end)).unwrap();
    data.set("gold", &1).unwrap();
    has_begun.iter().nth(1).unwrap();

    let same = data.clone();
    let gold = in_time(move || same.update("gold", |gold: Option<u32>| gold.unwrap() + 1).unwrap());
    assert_eq!((gold, data.keys("").unwrap()), (2, vec!["gold".to_owned()]));
    drop(end);
}
