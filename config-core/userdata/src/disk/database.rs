//! The entries in a sled database, each under its key. This is the only file that knows sled.
//!
//! sled 0.34 keeps an I/O error for ever, may then hang, and can panic on damage. So a database is open
//! only as long as it takes to change or read it once, on a thread that can be left behind.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::mem::ManuallyDrop;
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use config_core_declare::value::Text;

use super::lock::Lock;
use crate::entries::Entries;
use crate::frames::{Head, STATE, state_from_bytes};
use crate::stored::Stored;

/// sled's own name for its data file, which it locks.
pub(super) const DATA: &str = "db";
/// The key of the head of the state that the database holds.
const HEAD: &str = "c";

/// sled keeps what it has not flushed in memory, so it gets no more than this at a time.
const MOST_KEYS: usize = 4096;
const MOST_BYTES: usize = 1 << 20;

/// For one batch. A game that is exiting may have to wait this long for a sled that hangs.
const WRITE_PATIENCE: Duration = Duration::from_secs(2);
/// For all of a reading, which a repair depends on.
const READ_PATIENCE: Duration = Duration::from_secs(30);

/// Makes the changes in the database at `path`, or in a new one. Its files are not yet synced. `goes_on` can
/// call it off between two batches.
///
/// The batches are not sled's own, which are atomic and cost 4 kB of memory a key. A database that got only some
/// of its changes is thrown away.
pub(super) fn write(
    path: &Path,
    head: Head,
    changes: Vec<(Text, Option<Stored>)>,
    goes_on: &dyn Fn() -> bool,
) -> io::Result<()> {
    let sled = Sled::open(path, WRITE_PATIENCE)?;
    let head = (HEAD.into(), Some(head.to_bytes().into()));
    let mut changes = changes.into_iter().chain([head]).peekable();
    while changes.peek().is_some() && goes_on() {
        let (mut batch, mut bytes) = (Vec::new(), 0);
        while let Some(change) = changes.next_if(|_| batch.len() < MOST_KEYS && bytes < MOST_BYTES)
        {
            bytes += change.1.as_ref().map_or(0, |value| value.raw().len());
            batch.push(change);
        }
        sled.run(move |db| {
            for (key, value) in &batch {
                match value {
                    Some(value) => db.insert(key.as_bytes(), value.raw())?,
                    None => db.remove(key.as_bytes())?,
                };
            }
            db.flush().map(drop)
        })?;
    }
    // One that was only called off is closed too, since Windows cannot remove an open database.
    sled.close()?;
    // sled's own threads may still be at the files, and hold the lock until they are done.
    Lock::wait_for(File::open(path.join(DATA))?, WRITE_PATIENCE)?;
    if changes.peek().is_some() { Err(io::Error::other("called off")) } else { Ok(()) }
}

/// The state in the database at `path`, to which sled writes as it opens. `None` if it is damaged.
pub(super) fn read(path: &Path) -> io::Result<Option<(Head, Entries)>> {
    let read = || {
        let sled = Sled::open(path, READ_PATIENCE)?;
        let state =
            sled.run(|db| if db.contains_key(HEAD)? { by_key(db) } else { by_pages(db) })?;
        // The state is in hand, whatever becomes of the database.
        let _ = sled.close();
        io::Result::Ok(state)
    };
    match read() {
        Err(error) if is_damage(&error) => Ok(None),
        outcome => outcome,
    }
}

fn by_key(db: &sled::Db) -> sled::Result<Option<(Head, Entries)>> {
    let (mut head, mut entries) = (None, Entries::new());
    for entry in db.iter() {
        let (key, value) = entry?;
        if key == HEAD {
            head = (*value).try_into().ok().map(Head::from_bytes);
        } else {
            entries.insert(&String::from_utf8_lossy(&key), &value);
        }
    }
    Ok(head.filter(|head| head.describes(&entries)).map(|head| (head, entries)))
}

/// A layout of format 1: the bytes of one state, cut into pages that are each alone in a tree.
fn by_pages(db: &sled::Db) -> sled::Result<Option<(Head, Entries)>> {
    let mut bytes = Vec::new();
    for number in 0.. {
        let Some(page) = db.open_tree(format!("page {number}"))?.get("")? else { break };
        bytes.extend_from_slice(&page);
    }
    Ok(state_from_bytes(STATE, &bytes).map_err(io::Error::from)?)
}

/// Tells bad content from a full disk or a lack of permission, which no repair would mend.
fn is_damage(error: &io::Error) -> bool {
    error.raw_os_error().is_none()
        || matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidInput)
}

/// A database on a thread of its own. Unless it is closed, it is leaked: the drop of a sled that has
/// failed may never return.
struct Sled {
    jobs: Sender<Job>,
    patience: Duration,
}

type Job = Box<dyn FnOnce(&mut Option<sled::Db>) + Send>;

impl Sled {
    fn open(path: &Path, patience: Duration) -> io::Result<Self> {
        let (jobs, inbox) = mpsc::channel::<Job>();
        thread::Builder::new().name("userdata sled".into()).spawn(move || {
            let mut db = ManuallyDrop::new(None);
            inbox.into_iter().for_each(|job| job(&mut db));
        })?;
        let config = sled::Config::new().path(path).flush_every_ms(None).cache_capacity(1 << 20);
        let this = Self { jobs, patience };
        this.call(move |slot| config.open().map(|db| *slot = Some(db))).map(|()| this)
    }

    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&sled::Db) -> sled::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        self.call(|slot| work(slot.as_ref().ok_or(io::Error::other("sled is closed"))?))
    }

    fn close(self) -> io::Result<()> {
        self.call(|slot| slot.take().map_or(Ok(()), |db| db.flush().map(drop)))
    }

    fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Option<sled::Db>) -> sled::Result<T> + Send + 'static,
    ) -> io::Result<T> {
        let (sender, reply) = mpsc::channel();
        // If the thread has gone, so has `sender`, and the wait below says so.
        let _ = self.jobs.send(Box::new(move |slot| _ = sender.send(work(slot))));
        match reply.recv_timeout(self.patience) {
            Ok(outcome) => Ok(outcome?),
            Err(RecvTimeoutError::Timeout) => Err(ErrorKind::TimedOut.into()),
            Err(RecvTimeoutError::Disconnected) => Err(io::Error::other("sled panicked")),
        }
    }
}
