//! A state in a sled database. This is the only file that knows sled.
//!
//! sled 0.34 keeps an I/O error for ever, may then hang, and can panic on damage. So a database
//! lives only as long as it takes to write or read it once, on a thread that can be left behind.
//!
//! It holds the state's bytes in pages. With a sled key for each entry, 100,000 small ones would
//! take twelve times their size, and most of a second to write.

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::mem::{self, ManuallyDrop};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use super::history::WholeState;
use super::lock::Lock;
use crate::entries::Entries;
use crate::frames::{Head, STATE, state_from_bytes};

/// sled's own name for its data file, which it locks.
pub(super) const DATA: &str = "db";
/// Each page is alone in a tree, whose name is this and its number. Pages that shared one would be
/// written again when it splits, and sled would keep both.
const PAGE: &str = "page ";
const PAGE_BYTES: usize = 512 << 10;
/// In a database with a key for each entry, the key of the head.
const HEAD: &[u8] = b"c";

/// For one step of writing. A game that is exiting may have to wait this long.
const WRITE_PATIENCE: Duration = Duration::from_secs(2);
/// For all of a reading, which a repair depends on.
const READ_PATIENCE: Duration = Duration::from_secs(30);

/// Makes a database at `path` of what `fill` writes. Its files are not yet synced.
pub(super) fn write(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let sled = Sled::open(path, WRITE_PATIENCE)?;
    let mut pages = Pages { sled, page: Vec::new(), count: 0, has_failed: false };
    let filled = fill(&mut pages).and_then(|()| pages.flush());
    // One that was only called off is closed too, since Windows cannot remove an open database.
    if pages.has_failed {
        return filled;
    }
    pages.sled.close()?;
    // sled's own threads may still be at the files, and hold the lock until they are done.
    Lock::wait_for(File::open(path.join(DATA))?, WRITE_PATIENCE).and(filled)
}

/// The state in the database at `path`, to which sled writes as it opens. `None` if it is damaged.
pub(super) fn read(path: &Path) -> io::Result<Option<WholeState>> {
    let read = || {
        let sled = Sled::open(path, READ_PATIENCE)?;
        let state =
            sled.run(|db| if db.contains_key(HEAD)? { by_entries(db) } else { by_pages(db) })?;
        // The state is in hand, whatever becomes of the database.
        let _ = sled.close();
        io::Result::Ok(state.map(|(head, entries)| WholeState::new(head, entries)))
    };
    match read() {
        Err(error) if is_damage(&error) => Ok(None),
        outcome => outcome,
    }
}

fn by_pages(db: &sled::Db) -> sled::Result<Option<(Head, Entries)>> {
    let mut bytes = Vec::new();
    for number in 0.. {
        let Some(page) = db.open_tree(format!("{PAGE}{number}"))?.get("")? else { break };
        bytes.extend_from_slice(&page);
    }
    Ok(state_from_bytes(STATE, &bytes).map_err(io::Error::from)?)
}

/// The layout of a folder that has no seal.
fn by_entries(db: &sled::Db) -> sled::Result<Option<(Head, Entries)>> {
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

/// Tells bad content from a full disk or a lack of permission, which no repair would mend.
fn is_damage(error: &io::Error) -> bool {
    error.raw_os_error().is_none()
        || matches!(error.kind(), ErrorKind::NotFound | ErrorKind::InvalidInput)
}

struct Pages {
    sled: Sled,
    page: Vec<u8>,
    count: u32,
    has_failed: bool,
}

impl Write for Pages {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.page.len() == PAGE_BYTES {
            self.flush()?;
        }
        let taken = bytes.len().min(PAGE_BYTES - self.page.len());
        self.page.extend_from_slice(&bytes[..taken]);
        Ok(taken)
    }

    fn flush(&mut self) -> io::Result<()> {
        let (name, page) = (format!("{PAGE}{}", self.count), mem::take(&mut self.page));
        self.count += 1;
        let outcome = self.sled.run(move |db| {
            db.open_tree(name)?.insert("", page)?;
            db.flush().map(drop)
        });
        self.has_failed |= outcome.is_err();
        outcome
    }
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
