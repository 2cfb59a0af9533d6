//! UserData beside redb and SQLite: text keys and whole numbers, one to a transaction.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use config_core::UserData;
use config_core_bench::files::scratch;
use config_core_bench::race::{each, race, row, timed};
use config_core_bench::saves::{self, SAVE_BYTES, SLOTS};
use redb::{Database, Durability, ReadableDatabase, ReadableTable, TableDefinition};
use rusqlite::Connection;

const ROUNDS: usize = 31;
const TABLE: TableDefinition<&str, i64> = TableDefinition::new("saves");
const WORLDS: TableDefinition<u32, &[u8]> = TableDefinition::new("worlds");

trait Store {
    fn get(&self, key: &str) -> Result<Option<i64>>;
    /// It waits for the disk.
    fn put(&self, entries: &[(&str, i64)]) -> Result<()>;
}

/// A store, and what it must hold.
struct Filled<S> {
    store: S,
    entries: Vec<(String, i64)>,
    writes: usize,
}

pub fn run() -> Result<()> {
    let folder = scratch()?;
    let at = |name| folder.path().join(name);
    let mut ours = Filled::new(UserData::open(at("ours"))?, 1_000)?;
    let mut redb = Filled::new(Database::create(at("redb"))?, 1_000)?;
    let mut sqlite = Filled::new(open_sqlite(&at("sqlite"))?, 1_000)?;

    let [durable, peers @ ..] = race(
        ROUNDS,
        [
            ("ours", &mut || ours.write(20)),
            ("redb", &mut || redb.write(20)),
            ("SQLite", &mut || sqlite.write(20)),
        ],
    )?;
    durable.beside(&peers[0], "UserData durable write", Some(1.0));
    durable.beside(&peers[1], "", None);

    let table = redb.store.begin_read()?.open_table(TABLE)?;
    let [read, peers @ ..] = race(
        ROUNDS,
        [
            ("ours", &mut || ours.read(|key| Store::get(&ours.store, key))),
            ("redb", &mut || redb.read(|key| redb.store.get(key))),
            ("redb, one transaction for all", &mut || {
                redb.read(|key| Ok(table.get(key)?.map(|found| found.value())))
            }),
        ],
    )?;
    drop(table);
    read.beside(&peers[0], "UserData warm read", Some(0.75));
    read.beside(&peers[1], "", Some(1.0));

    let [write, peer] = race(
        ROUNDS,
        [
            ("ours", &mut || ours.write_all()),
            ("redb, in one transaction", &mut || redb.write_all()),
        ],
    )?;
    write.beside(&peer, "UserData, 1,000 writes and a flush", None);

    drop(Filled::new(UserData::open(at("ours, closed"))?, 1_000)?);
    drop(Filled::new(Database::create(at("redb, closed"))?, 1_000)?);
    let [run, peer] = race(
        ROUNDS,
        [
            ("ours", &mut || short_run(|| Ok(UserData::open(at("ours, closed"))?))),
            ("redb", &mut || short_run(|| Ok(Database::create(at("redb, closed"))?))),
        ],
    )?;
    run.beside(&peer, "UserData open, one write, and close", None);

    let mut large = Filled::new(UserData::open(at("large"))?, 100_000)?;
    let [many, few] = race(
        ROUNDS,
        [("many", &mut || large.write(20)), ("the same among 1,000", &mut || ours.write(20))],
    )?;
    many.beside(&few, "UserData flush, 1 of 100,000", Some(2.0));

    let Filled { store, entries, writes } = large;
    drop(store);
    Filled { store: UserData::open(at("large"))?, entries, writes }.check()?;
    ours.check().and(redb.check()).and(sqlite.check())?;
    large_saves(folder.path())?;
    super::count_memory("store")
}

fn large_saves(folder: &Path) -> Result<()> {
    let [large, small, redb] =
        ["large saves", "small saves", "redb's saves"].map(|it| folder.join(it));
    saves::fill(&large, SAVE_BYTES).and(saves::fill(&small, SAVE_BYTES / 1000))?;
    let list = |folder: &Path| timed(|| saves::list(folder)).map(|(seconds, _)| seconds);
    let [ours, peer] =
        race(ROUNDS, [("ours", &mut || list(&large)), ("30 saves of 4 kB", &mut || list(&small))])?;
    ours.beside(&peer, "30 saves of 4 MB: open and list", Some(2.0));

    let database = Filled::new(Database::create(&redb)?, 1)?.store;
    for number in 0..SLOTS {
        let write = database.begin_write()?;
        write.open_table(WORLDS)?.insert(number, &*saves::world(number, SAVE_BYTES))?;
        write.commit()?;
    }
    drop(database);
    let open = || Ok(UserData::open(&large)?);
    let [ours, peer] = race(
        ROUNDS,
        [
            ("ours", &mut || write_and_close(open()?)),
            ("redb", &mut || write_and_close(Database::create(&redb)?)),
        ],
    )?;
    ours.beside(&peer, "One small write to those, and a close", Some(1.0));
    if let Some(before) = bytes_written() {
        short_run(open)?;
        let bytes = bytes_written().unwrap_or(before) - before;
        row(
            "The same with the opening: bytes written",
            "1 MB",
            &format!("{bytes} B"),
            "",
            bytes as f64 / 1e6,
            Some(1.0),
        );
    }

    let (slot, world) = (open()?.slot("save 0")?, saves::world(99, SAVE_BYTES));
    let mut two_files = || {
        each(1, |_| {
            for name in ["first", "second"] {
                let mut file = File::create(folder.join(name))?;
                file.write_all(&world)?;
                file.sync_data()?;
            }
            Ok(())
        })
    };
    let mut save = || each(1, |_| Ok(slot.set("world", &world).and(slot.flush())?));
    let [ours, peer] =
        race(ROUNDS, [("ours", &mut save), ("two such files, each synced", &mut two_files)])?;
    ours.beside(&peer, "Write and flush one save of 4 MB", Some(1.5));
    ensure!(slot.get("world")? == Some(world), "a wrong save");
    Ok(())
}

fn write_and_close(store: impl Store) -> Result<f64> {
    let runs = store.get("quest.0")?.context("a lost key")?;
    Ok(timed(move || store.put(&[("quest.0", runs + 1)]).map(|()| drop(store)))?.0)
}

/// By this process, where Linux says so.
fn bytes_written() -> Option<u64> {
    let counters = std::fs::read_to_string("/proc/self/io").ok()?;
    counters.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse().ok())
}

fn short_run<S: Store>(open: impl Fn() -> Result<S>) -> Result<f64> {
    each(1, |_| {
        let store = open()?;
        let runs = store.get("quest.0")?.context("a lost key")?;
        store.put(&[("quest.0", runs + 1)])
    })
}

impl<S: Store> Filled<S> {
    fn new(store: S, keys: i64) -> Result<Self> {
        let entries: Vec<_> = (0..keys).map(|index| (format!("quest.{index}"), index)).collect();
        store.put(&entries.iter().map(|(key, value)| (&**key, *value)).collect::<Vec<_>>())?;
        Ok(Self { store, entries, writes: 0 })
    }

    /// A prime stride scatters the turns over the keys.
    fn index(&self, turn: usize) -> usize {
        turn * 7919 % self.entries.len()
    }

    fn write(&mut self, count: usize) -> Result<f64> {
        each(count, |_| {
            self.writes += 1;
            let index = self.index(self.writes);
            let (key, value) = &mut self.entries[index];
            *value += 1;
            self.store.put(&[(key, *value)])
        })
    }

    fn write_all(&mut self) -> Result<f64> {
        self.entries.iter_mut().for_each(|(_, value)| *value += 1);
        let entries: Vec<_> = self.entries.iter().map(|(key, value)| (&**key, *value)).collect();
        each(1, |_| self.store.put(&entries))
    }

    fn read(&self, get: impl Fn(&str) -> Result<Option<i64>>) -> Result<f64> {
        each(self.entries.len().max(10_000), |turn| {
            let (key, due) = &self.entries[self.index(turn)];
            ensure!(get(key)? == Some(*due), "a wrong value at {key}");
            Ok(())
        })
    }

    fn check(&self) -> Result<()> {
        self.read(|key| self.store.get(key)).map(drop)
    }
}

impl Store for UserData {
    fn get(&self, key: &str) -> Result<Option<i64>> {
        Ok(self.get(key)?)
    }

    fn put(&self, entries: &[(&str, i64)]) -> Result<()> {
        entries.iter().try_for_each(|(key, value)| self.set(*key, value))?;
        Ok(self.flush()?)
    }
}

impl Store for Database {
    fn get(&self, key: &str) -> Result<Option<i64>> {
        Ok(self.begin_read()?.open_table(TABLE)?.get(key)?.map(|found| found.value()))
    }

    fn put(&self, entries: &[(&str, i64)]) -> Result<()> {
        let mut write = self.begin_write()?;
        write.set_durability(Durability::Immediate)?;
        let mut table = write.open_table(TABLE)?;
        entries.iter().try_for_each(|(key, value)| table.insert(*key, value).map(drop))?;
        drop(table);
        Ok(write.commit()?)
    }
}

fn open_sqlite(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
         CREATE TABLE saves (key TEXT PRIMARY KEY, value INTEGER) WITHOUT ROWID",
    )?;
    Ok(connection)
}

impl Store for Connection {
    fn get(&self, key: &str) -> Result<Option<i64>> {
        let mut select = self.prepare_cached("SELECT value FROM saves WHERE key = ?")?;
        Ok(select.query_one([key], |row| row.get(0))?)
    }

    fn put(&self, entries: &[(&str, i64)]) -> Result<()> {
        let transaction = self.unchecked_transaction()?;
        let mut replace = self.prepare_cached("REPLACE INTO saves VALUES (?, ?)")?;
        entries.iter().try_for_each(|entry| replace.execute(*entry).map(drop))?;
        Ok(transaction.commit()?)
    }
}
