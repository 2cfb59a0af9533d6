//! The file `manifest.json` of a static tree.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::SystemTime;

use crate::atomic_file::Unfinished;
use crate::platform::{Platform, System};
use crate::remote::error::Error;
use crate::remote::manifest::{FILE, Manifest};

/// The manifest that a tree has.
pub(super) struct Served {
    pub file: Vec<u8>,
    pub manifest: Manifest,
    pub time: SystemTime,
}

impl Served {
    pub fn read(out: &Path, game: &str) -> Result<Option<Self>, Error> {
        let path = out.join(FILE);
        let (file, time) =
            match fs::read(&path).and_then(|file| Ok((file, fs::metadata(&path)?.modified()?))) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
                read => read.map_err(Error::at(&path))?,
            };
        let foreign = |error| {
            Error::Refused(format!("{} is not a manifest of ours: {error}", path.display()))
        };
        let manifest = Manifest::parse(&file).map_err(foreign)?;
        match &manifest.claims.game {
            Some(other) if other != game => Err(Error::Refused(format!(
                "{} is the tree of another game, {other:?}",
                out.display()
            ))),
            _ => Ok(Some(Self { manifest, file, time })),
        }
    }
}

/// Replaces the tree's manifest, once its blobs are durable. `time` is its time of modification.
pub(super) fn write(out: &Path, file: &[u8], time: SystemTime) -> Result<(), Error> {
    let path = out.join(FILE);
    let write = || {
        System::sync_folder(&out.join("blobs"))?;
        let mut new = Unfinished::beside(&path)?;
        new.file.write_all(file)?;
        System::set_modified(&new.file, time)?;
        new.finish(&path).and_then(|()| System::sync_folder(out))
    };
    write().map_err(Error::at(&path))
}
