//! The earlier manifests of a static tree, in its folder `.history`. Each is there as it was served, under
//! its number and its time in seconds, as in `3-1798000000.json`.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::atomic_file;
use crate::remote::error::Error;
use crate::remote::manifest::Manifest;
use crate::remote::system::Storage;

const FOLDER: &str = ".history";
/// So many of the latest stay, for a rollback.
const KEPT: usize = 20;
/// Any other stays this long after it was replaced, since a CDN or a slow player may still be on it.
const GRACE: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// One publish or rollback, from [`history`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HistoryEntry {
    /// It counts from 1, and is what [`Publisher::rollback`](super::Publisher::rollback) takes.
    pub number: u32,
    /// When it was made.
    pub time: SystemTime,
    /// Its serial, if it was signed.
    pub serial: Option<u64>,
    /// How many assets it has.
    pub assets: usize,
    /// The assets that it added, changed or removed beside the one before, if that is still known.
    pub changed: Vec<String>,
}

pub(super) struct Entry {
    pub number: u32,
    time: SystemTime,
    path: PathBuf,
}

/// What was published to the tree `out` and can be restored, oldest first.
pub fn history(out: impl AsRef<Path>) -> Result<Vec<HistoryEntry>, Error> {
    let out = out.as_ref();
    fs::metadata(out).map_err(Error::at(out))?;
    let (mut all, mut before) = (Vec::new(), Manifest::default());
    for entry in entries(out)? {
        let Some(manifest) = entry.manifest()? else { continue };
        let added = manifest.assets.keys().filter(|name| !before.assets.contains_key(*name));
        let others =
            before.assets.iter().filter(|(name, blob)| manifest.assets.get(*name) != Some(blob));
        let mut changed: Vec<_> = added.chain(others.map(|(name, _)| name)).cloned().collect();
        changed.sort();
        let (serial, assets) = (manifest.claims.serial, manifest.assets.len());
        all.push(HistoryEntry { number: entry.number, time: entry.time, serial, assets, changed });
        before = manifest;
    }
    Ok(all)
}

/// Oldest first.
pub(super) fn entries(out: &Path) -> Result<Vec<Entry>, Error> {
    let folder = out.join(FOLDER);
    let files = match fs::read_dir(&folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        files => files.map_err(Error::at(&folder))?,
    };
    let entry = |path: PathBuf| {
        let (number, seconds) =
            path.file_name()?.to_str()?.strip_suffix(".json")?.split_once('-')?;
        let time = UNIX_EPOCH.checked_add(Duration::from_secs(seconds.parse().ok()?))?;
        Some(Entry { number: number.parse().ok()?, time, path })
    };
    let mut all: Vec<_> = files.filter_map(|file| entry(file.ok()?.path())).collect();
    all.sort_by_key(|entry| entry.number);
    Ok(all)
}

/// Adds a manifest's file, unless it is the latest already, and gives its number.
pub(super) fn record(out: &Path, file: &[u8], time: SystemTime) -> Result<u32, Error> {
    let latest = entries(out)?.pop();
    if let Some(same) = latest.as_ref().filter(|entry| entry.read().is_ok_and(|it| it == file)) {
        return Ok(same.number);
    }
    let number = latest.map_or(1, |entry| entry.number.saturating_add(1));
    let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let path = out.join(FOLDER).join(format!("{number}-{seconds}.json"));
    fs::create_dir_all(out.join(FOLDER))
        .and_then(|()| atomic_file::replace(&path, file))
        .map_err(Error::at(&path))?;
    Ok(number)
}

/// Forgets the old entries, and removes the blobs that only they had.
pub(super) fn prune(out: &Path) -> Result<(), Error> {
    let all = entries(out)?;
    let mut needed = Vec::new();
    for (index, entry) in all.iter().enumerate() {
        let was_replaced_long_ago = || all[index + 1].time.elapsed().is_ok_and(|age| age > GRACE);
        if index + KEPT < all.len() && was_replaced_long_ago() {
            fs::remove_file(&entry.path).map_err(Error::at(&entry.path))?;
        } else {
            needed.extend(entry.manifest()?.into_iter().flat_map(|it| it.assets.into_values()));
        }
    }
    Storage::at(out).sweep(needed.iter());
    Ok(())
}

/// One for each entry that is skipped, since its file is no manifest.
pub(crate) fn warnings(out: &Path) -> Result<Vec<String>, Error> {
    let damaged = entries(out)?.into_iter().filter(|entry| matches!(entry.manifest(), Ok(None)));
    Ok(damaged
        .map(|entry| format!("warning: {} is damaged, and is skipped", entry.path.display()))
        .collect())
}

impl Entry {
    /// `None` if the file is damaged, as by a copy that was cut short.
    fn manifest(&self) -> Result<Option<Manifest>, Error> {
        Ok(Manifest::parse(&self.read()?).ok())
    }

    pub fn read(&self) -> Result<Vec<u8>, Error> {
        fs::read(&self.path).map_err(Error::at(&self.path))
    }
}
