//! A plain folder of assets, which people also change by hand.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::{DirEntry, WalkDir};

use super::key::secret_in;
use super::names::{Spellings, check_portable};
use crate::format::decode;
use crate::platform::{Platform, System};
use crate::remote::blob::{Blob, MAX_SIZE};
use crate::remote::error::Error;
use crate::remote::manifest::{MAX_ENTRIES, check_name};

/// The coarsest clock of a file system. A file this fresh can change without its stamp showing it.
const TICK: Duration = Duration::from_secs(2);

pub(in crate::remote) struct Folder {
    root: PathBuf,
    pub assets: BTreeMap<String, Blob>,
    /// Why each file that is no asset is not.
    pub left_out: Vec<String>,
    /// Of the files that need not be read again while it stays.
    stamps: HashMap<String, Stamp>,
}

type Stamp = (u64, SystemTime);

impl Folder {
    pub fn open(root: &Path) -> Result<Self, Error> {
        if !root.is_dir() {
            return Err(Error::Refused(format!("{} is not a folder", root.display())));
        }
        let (assets, left_out, stamps) = Default::default();
        let mut folder = Self { root: root.into(), assets, left_out, stamps };
        folder.scan().map(|()| folder)
    }

    /// Looks again. Hidden files are no assets.
    pub fn scan(&mut self) -> Result<(), Error> {
        let (mut assets, mut stamps, mut left_out) = (BTreeMap::new(), HashMap::new(), Vec::new());
        let mut spellings = Spellings::default();
        let shows = |entry: &DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        // Of `jump.wav` and `JUMP.WAV`, the first is the one that stays.
        let walk =
            WalkDir::new(&self.root).min_depth(1).sort_by(|a, b| b.file_name().cmp(a.file_name()));
        for entry in walk.into_iter().filter_entry(shows) {
            let entry = entry.map_err(Error::at(&self.root))?;
            if entry.file_type().is_dir() {
                continue;
            }
            let (name, stamp) =
                match self.admit(&entry).and_then(|it| spellings.add(&it.0).map(|()| it)) {
                    Ok(admitted) => admitted,
                    Err(reason) => {
                        left_out.push(format!("{:?} is left out: {reason}", entry.path()));
                        continue;
                    }
                };
            if assets.len() == MAX_ENTRIES {
                return Err(Error::Refused(format!("there are over {MAX_ENTRIES} assets")));
            }
            let is_settled = stamp.1.elapsed().is_ok_and(|age| age > TICK);
            let known = self.assets.get(&name).filter(|_| self.stamps.get(&name) == Some(&stamp));
            let blob = match known.cloned().map_or_else(|| Blob::of_file(entry.path()), Ok) {
                Err(error) if error.kind() == ErrorKind::NotFound => continue,
                read => read.map_err(Error::at(entry.path()))?,
            };
            stamps.extend(is_settled.then(|| (name.clone(), stamp)));
            assets.insert(name, blob);
        }
        (self.assets, self.stamps, self.left_out) = (assets, stamps, left_out);
        Ok(())
    }

    /// Where the asset called `name` is or would be.
    pub fn path(&self, name: &str) -> Result<PathBuf, Error> {
        check_name(name).map_err(Error::Refused)?;
        let mut path = self.root.clone();
        for part in name.split('/') {
            path.push(part);
            if path.is_symlink() {
                return Err(Error::Refused(format!(
                    "{name:?} leads through a link, which could leave the folder"
                )));
            }
        }
        Ok(path)
    }

    pub fn read(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.path(name).ok().filter(|_| self.assets.contains_key(name))?).ok()
    }

    fn admit(&self, entry: &DirEntry) -> Result<(String, Stamp), String> {
        if !entry.file_type().is_file() {
            return Err("it is a link or a device".into());
        }
        let name = entry.path().strip_prefix(&self.root).ok().and_then(Path::to_str);
        let name = name.ok_or("its name is not UTF-8")?.replace(std::path::MAIN_SEPARATOR, "/");
        check_portable(&name)?;
        let stamp = entry
            .metadata()
            .map_err(io::Error::from)
            .and_then(|it| Ok((it.len(), System::changed(&it)?)));
        match stamp.map_err(|error| error.to_string())? {
            (size, _) if size > MAX_SIZE => Err(format!("it is over {} MiB", MAX_SIZE >> 20)),
            stamp
                if self.stamps.get(&name) != Some(&stamp)
                    && is_secret_key(entry.path(), stamp.0) =>
            {
                Err("it is a secret key, which must never be served".into())
            }
            stamp => Ok((name, stamp)),
        }
    }
}

fn is_secret_key(path: &Path, size: u64) -> bool {
    let text = || decode(&fs::read(path).ok()?).ok();
    (200..2000).contains(&size) && text().is_some_and(|text| secret_in(&text).is_some())
}
