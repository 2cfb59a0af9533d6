//! A plain folder of assets, which people also change by hand.

use std::collections::HashMap;
use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use super::blob::{Blob, MAX_SIZE};
use super::manifest::{MAX_ENTRIES, Manifest, check_name};

/// The coarsest clock of a file system. A file this fresh can change without its stamp showing it.
const TICK: Duration = Duration::from_secs(2);

pub(super) struct Folder {
    root: PathBuf,
    pub manifest: Manifest,
    /// Why each file that is not in the manifest is not.
    pub left_out: Vec<String>,
    /// Of the files that need not be read again while it stays.
    stamps: HashMap<String, Stamp>,
}

type Stamp = (u64, SystemTime);

impl Folder {
    pub fn open(root: &Path) -> Result<Self> {
        ensure!(root.is_dir(), "{} is not a folder", root.display());
        let (manifest, left_out, stamps) = Default::default();
        let mut folder = Self { root: root.into(), manifest, left_out, stamps };
        folder.scan()?;
        Ok(folder)
    }

    /// Looks again. Hidden files are no assets.
    pub fn scan(&mut self) -> Result<()> {
        let (mut manifest, mut stamps, mut left_out) =
            (Manifest::default(), HashMap::new(), Vec::new());
        let shows = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        for entry in WalkDir::new(&self.root).min_depth(1).into_iter().filter_entry(shows) {
            let entry = entry?;
            if entry.file_type().is_dir() {
                continue;
            }
            let (name, stamp) = match self.admit(&entry) {
                Ok(admitted) => admitted,
                Err(error) => {
                    left_out.push(format!("{:?} is left out: {error:#}", entry.path()));
                    continue;
                }
            };
            ensure!(manifest.0.len() < MAX_ENTRIES, "there are over {MAX_ENTRIES} assets");
            let is_settled = stamp.1.elapsed().is_ok_and(|age| age > TICK);
            let known =
                self.manifest.0.get(&name).filter(|_| self.stamps.get(&name) == Some(&stamp));
            let blob = match known.cloned().map_or_else(|| Blob::of_file(entry.path()), Ok) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                read => read.with_context(|| format!("cannot read {name}"))?,
            };
            stamps.extend(is_settled.then(|| (name.clone(), stamp)));
            manifest.0.insert(name, blob);
        }
        (self.manifest, self.stamps, self.left_out) = (manifest, stamps, left_out);
        Ok(())
    }

    /// Where the asset called `name` is or would be.
    pub fn path(&self, name: &str) -> Result<PathBuf> {
        check_name(name)?;
        let mut path = self.root.clone();
        for part in name.split('/') {
            path.push(part);
            ensure!(
                !path.is_symlink(),
                "{name:?} leads through a link, which could leave the folder"
            );
        }
        Ok(path)
    }

    fn admit(&self, entry: &DirEntry) -> Result<(String, Stamp)> {
        ensure!(entry.file_type().is_file(), "it is a link or a device");
        let name =
            entry.path().strip_prefix(&self.root)?.to_str().context("its name is not UTF-8")?;
        let (name, metadata) = (name.replace(std::path::MAIN_SEPARATOR, "/"), entry.metadata()?);
        check_name(&name)?;
        ensure!(metadata.len() <= MAX_SIZE, "it is over {} MiB", MAX_SIZE >> 20);
        Ok((name, (metadata.len(), changed(&metadata)?)))
    }
}

/// A copy can keep the time of modification, but not Unix's time of change.
fn changed(metadata: &Metadata) -> Result<SystemTime> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let since = Duration::new(metadata.ctime().try_into()?, metadata.ctime_nsec().try_into()?);
        Ok(SystemTime::UNIX_EPOCH + since)
    }
    #[cfg(not(unix))]
    Ok(metadata.modified()?)
}
