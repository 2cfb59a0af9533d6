//! Opening a folder: finds the newest whole state, and rebuilds whatever does not hold it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use super::backup::{self, Backup};
use super::commit::{Entries, Head, weight};
use super::database::{self, Database, Lock};
use super::mark::{self, Mark};
use super::{Error, key, value};
use crate::atomic_file;

/// Long enough for a short command or an exiting game to let go.
pub(super) const LOCK_WAIT: Duration = Duration::from_millis(500);

/// The damage that was found and repaired when a store was opened. `Display` tells it in full.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Recovery {
    /// The files or folders that were damaged or missing, by name.
    pub damaged: Vec<String>,
    /// The folder to which they were moved.
    pub set_aside: PathBuf,
    /// Whether the state that was brought back may be older than the last one flushed.
    pub lost_data: bool,
}

/// A store's files, which all hold the state `head`.
pub(super) struct Opened {
    pub database: Database,
    pub backup: Backup,
    pub mark: File,
    pub lock: Lock,
    pub head: Head,
    pub version: u32,
    pub recovery: Option<Recovery>,
}

/// `known` is the newest data version that the game reads, which a new store gets.
pub(super) fn open(folder: &Path, known: u32) -> Result<Opened, Error> {
    let failed = Error::at::<io::Error>(folder);
    let writable =
        |name| File::options().write(true).create(true).truncate(false).open(folder.join(name));
    fs::create_dir_all(folder).map_err(&failed)?;
    let lock = Lock::take(writable("lock").map_err(&failed)?, folder, LOCK_WAIT)?;

    // Opening sled writes, so whatever can refuse the store comes first.
    let (mark, replay) = (Mark::read(folder)?, backup::replay(folder)?);
    let stated = replay.as_ref().map(|replay| version_of(&replay.entries));
    refuse_newer(stated.max(mark.map(|mark| mark.version)).unwrap_or(0), known)?;
    // A first opening that was cut short leaves at most a backup without commits.
    let is_new = match &replay {
        Some(replay) => replay.head.commit == 0 && !replay.torn && mark.is_none(),
        None => FILES.iter().all(|name| !folder.join(name).exists()),
    };
    let found = Database::open(folder)?;

    let in_database = found.as_ref().map(|(_, head, entries)| (*head, entries));
    let in_backup = replay.as_ref().map(|replay| (replay.head, &replay.entries));
    let newest = in_database.into_iter().chain(in_backup).max_by_key(|(head, _)| head.commit);
    let (head, entries) = match newest {
        Some((head, entries)) => (head, entries.clone()),
        None => first_state(known)?,
    };
    let version = version_of(&entries);
    refuse_newer(version, known)?;

    let flushed = mark.map_or(0, |mark| mark.commit);
    let backup_is_good = in_backup.is_some_and(|(held, _)| held == head);
    // The backup is written first, so a crash may leave a sound database one commit behind it.
    let database_is_sound = in_database.is_some_and(|(held, _)| held.commit >= flushed);
    let lost_data = match mark {
        Some(mark) => head.commit < mark.commit || newest.is_none(),
        // The two may have lost the same last commit.
        None => !(backup_is_good && database_is_sound) || replay.as_ref().is_some_and(|r| r.torn),
    };
    let verdicts = [database_is_sound, backup_is_good && head.commit >= flushed, mark.is_some()];
    let damaged = FILES.into_iter().zip(verdicts).filter(|(_, good)| !good && !is_new);
    let damaged: Vec<_> = damaged.map(|(name, _)| name.to_owned()).collect();

    let kept = found.filter(|(_, held, _)| *held == head && database_is_sound);
    if kept.is_none() {
        database::wait_for_release(folder)?;
    }
    let recovery = if damaged.is_empty() {
        None
    } else {
        let set_aside = copy_aside(folder, &damaged).map_err(&failed)?;
        Some(Recovery { damaged, set_aside, lost_data })
    };
    // The backup is made whole before the database is touched, and the mark is corrected last: if
    // the repair is cut short, the next opening has the same state and finds the same loss.
    let backup = match replay.filter(|_| backup_is_good) {
        Some(replay) => Backup::resume(folder, &replay),
        None => Backup::create(folder, head, &entries),
    };
    let backup = backup.map_err(&failed)?;
    let database = match kept {
        Some((database, ..)) => database,
        None => clear_database(folder, recovery.as_ref())
            .and_then(|()| Database::create(folder, head, &entries))
            .map_err(&failed)?,
    };
    let file = writable(mark::FILE).map_err(&failed)?;
    if mark.is_none() {
        file.set_len(0).and_then(|()| atomic_file::sync_folder(folder)).map_err(&failed)?;
    }
    Mark { version, commit: head.commit }.write(&file).map_err(&failed)?;
    Ok(Opened { database, backup, mark: file, lock, head, version, recovery })
}

const FILES: [&str; 3] = [database::FOLDER, backup::FILE, mark::FILE];

pub(super) fn version_of(entries: &Entries) -> u32 {
    entries.get(key::VERSION).and_then(|bytes| value::decode("version", bytes).ok()).unwrap_or(0)
}

pub(super) fn refuse_newer(found: u32, known: u32) -> Result<(), Error> {
    if found > known { Err(Error::NewerData { found, known }) } else { Ok(()) }
}

fn first_state(version: u32) -> Result<(Head, Entries), Error> {
    let version = value::encode("version", &version)?;
    let head = Head { commit: 0, digest: weight(key::VERSION, &version) };
    Ok((head, Entries::from([(key::VERSION.to_owned(), version)])))
}

/// Makes the next `damaged-N`, and copies the damaged single files into it.
fn copy_aside(folder: &Path, damaged: &[String]) -> io::Result<PathBuf> {
    let mut names = (1..).map(|number| folder.join(format!("damaged-{number}")));
    let aside = names.find(|name| !name.exists()).unwrap_or_default();
    fs::create_dir(&aside)?;
    for name in damaged.iter().filter(|name| folder.join(name).is_file()) {
        fs::copy(folder.join(name), aside.join(name))?;
    }
    Ok(aside)
}

fn clear_database(folder: &Path, recovery: Option<&Recovery>) -> io::Result<()> {
    let path = folder.join(database::FOLDER);
    match recovery {
        _ if !path.exists() => Ok(()),
        Some(recovery) => fs::rename(path, recovery.set_aside.join(database::FOLDER)),
        None => fs::remove_dir_all(path),
    }
}

impl fmt::Display for Recovery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let outcome = if self.lost_data {
            "the newest whole state was brought back, and later writes may be lost"
        } else {
            "it was repaired, and nothing was lost"
        };
        let (damaged, aside) = (self.damaged.join("`, `"), self.set_aside.display());
        write!(
            f,
            "the user data was damaged (`{damaged}`); {outcome}. The old files are in {aside}"
        )
    }
}
