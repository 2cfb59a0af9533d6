//! UserData over a storage that cannot wait.

use std::collections::HashMap;
use std::io;
use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use config_core::UserData;
use config_core::userdata::{Commit, Conformance, Entries, Error, MemoryStorage, Storage};

use crate::fixture::assert_has;

/// Answers each third call.
struct Slow(MemoryStorage, u32);

impl Slow {
    fn answer(&mut self) -> io::Result<&mut MemoryStorage> {
        self.1 += 1;
        if self.1.is_multiple_of(3) {
            Ok(&mut self.0)
        } else {
            Err(io::ErrorKind::WouldBlock.into())
        }
    }
}

impl Storage for Slow {
    fn load(&mut self) -> io::Result<Entries> {
        self.answer()?.load()
    }

    fn commit(&mut self, commit: &Commit) -> io::Result<()> {
        self.answer()?.commit(commit)
    }
}

fn finish<T>(future: impl Future<Output = T> + Send) -> T {
    finish_here(future)
}

fn finish_here<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(outcome) = future.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            return outcome;
        }
    }
}

#[test]
fn work_that_has_not_finished_is_neither_a_success_nor_a_failure() {
    let memory = MemoryStorage::new();
    let stored =
        || UserData::options().read_only().open_in(memory.clone()).unwrap().get::<u32>("gold");
    let options = || UserData::options().without_thread();
    assert!(matches!(options().open_in(Slow(memory.clone(), 0)), Err(Error::Pending)));
    let data = finish(options().open_in_async(Slow(memory.clone(), 0))).unwrap();
    finish(data.flush_async()).unwrap();

    data.set("gold", &1).unwrap();
    assert!(matches!(data.flush(), Err(Error::Pending)));
    data.pump(Duration::from_secs(1));
    assert_eq!(
        (data.get("gold").unwrap(), data.save_problem(), stored().unwrap()),
        (Some(1), None, None)
    );
    finish(data.flush_async()).unwrap();
    assert_eq!(stored().unwrap(), Some(1));

    memory.set_full(true);
    data.set("gold", &2).unwrap();
    assert!(matches!(finish(data.flush_async()), Err(Error::Storage(_))));
}

#[test]
fn the_conformance_suite_waits_for_it() {
    let suite = || {
        let mut places: HashMap<String, MemoryStorage> = HashMap::new();
        Conformance::new(move |place| Slow(places.entry(place.into()).or_default().clone(), 0))
            .largest_value(1000)
            .with_failure_switch(|slow, is_full| slow.0.set_full(is_full))
    };
    finish_here(suite().run_async()).unwrap();
    assert_has(suite().run().unwrap_err(), "use `run_async`");
}

#[test]
fn an_export_needs_no_file() {
    let export = include_str!("../stores/format-1/export.json");
    let data = UserData::options().open_in(MemoryStorage::new()).unwrap();
    data.import_json(format!("\u{feff}{}", export.replace('\n', "\r\n"))).unwrap();
    assert_eq!(data.export_json().unwrap(), export);
    assert_has(data.import_json("{}").unwrap_err(), "cannot import the export:1:1");
}
