//! The folder of a cache, or of a published tree: a few small files, and the blobs.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use crate::atomic_file::{self, is_unfinished};
use crate::platform::{Platform, System};
use crate::remote::blob::Blob;
use crate::remote::error::Error;

/// What has arrived of a blob so far is in `blobs/CHECKSUM.part`.
const PART: &str = ".part";

pub(in crate::remote) struct Storage {
    pub root: PathBuf,
    /// For threads, where the file's lock does not keep them apart.
    turn: Mutex<()>,
}

impl Storage {
    pub fn at(root: &Path) -> Self {
        let root = std::path::absolute(root).unwrap_or_else(|_| root.into());
        Self { root, turn: Mutex::default() }
    }

    /// Makes the folder, and waits until no other thread or process is changing it. They wait until the result is dropped.
    pub fn lock(&self) -> Result<impl Sized, Error> {
        let turn = self.turn.lock().unwrap_or_else(PoisonError::into_inner);
        let lock = || {
            fs::create_dir_all(self.root.join("blobs"))?;
            let file = File::create(self.root.join(".lock"))?;
            System::lock(&file).map(|()| file)
        };
        Ok((lock().map_err(Error::at(&self.root))?, turn))
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        match fs::read(self.root.join(name)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            bytes => bytes.map(Some),
        }
    }

    /// For a file that names blobs, whose own names become durable first. The caller has the lock.
    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        let path = self.root.join(name);
        let _ = atomic_file::remove_unfinished(&path);
        System::sync_folder(&self.root.join("blobs"))?;
        atomic_file::replace(&path, bytes)
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        let path = self.root.join(name);
        if path.exists() { fs::remove_file(path) } else { Ok(()) }
    }

    /// A note is a line of text that must be stored at once, and without the lock.
    pub fn read_note(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.root.join(name)).ok()
    }

    /// It does nothing before the first sync, which makes the folder.
    pub fn write_note(&self, name: &str, text: &str) -> io::Result<()> {
        if !self.root.exists() {
            return Ok(());
        }
        atomic_file::replace(&self.root.join(name), text.as_bytes())
    }

    pub fn path(&self, blob: &Blob) -> PathBuf {
        self.root.join("blobs").join(&blob.sha256)
    }

    /// Whether `blob` is here. It is read only if something has touched it since it was verified.
    pub fn holds(&self, blob: &Blob) -> bool {
        let path = self.path(blob);
        let Ok(found) = fs::metadata(&path) else { return false };
        if found.len() == blob.size && found.modified().is_ok_and(|time| time == seal_time()) {
            return true;
        }
        let is_whole = self.verify(blob, |_| ());
        // Without the seal it is only read again next time.
        let file = File::options().write(true).open(&path);
        let _ = file.and_then(|file| System::set_modified(&file, seal_time()));
        is_whole
    }

    /// Hands on each piece of `blob`, and says if they were right. A damaged blob is removed, which is how the
    /// next sync knows to fetch it.
    pub fn verify(&self, blob: &Blob, mut take: impl FnMut(&[u8])) -> bool {
        let path = self.path(blob);
        let Ok(file) = File::open(&path) else { return false };
        let checked = blob.check(file, |piece| {
            take(piece);
            Ok(())
        });
        if checked.is_err() {
            let _ = fs::remove_file(&path);
        }
        checked.is_ok()
    }

    /// How many bytes of `blob` have arrived so far.
    pub fn part_size(&self, blob: &Blob) -> u64 {
        fs::metadata(self.part(blob)).map_or(0, |file| file.len())
    }

    /// Adds to what has arrived of `blob`. What `more` gives before it fails stays.
    pub fn add_to_part(&self, blob: &Blob, mut more: impl Read) -> io::Result<()> {
        let mut file = System::open(File::options().append(true).create(true), &self.part(blob))?;
        let mut buffered = io::BufWriter::with_capacity(64 << 10, &mut file);
        let copied = io::copy(&mut more, &mut buffered);
        copied.and(buffered.flush())
    }

    /// Makes what has arrived the blob itself. It fails as [`Blob::check`] does.
    pub fn finish_part(&self, blob: &Blob) -> io::Result<()> {
        let file = System::open(File::options().read(true).write(true), &self.part(blob))?;
        blob.check(&file, |_| Ok(()))?;
        System::set_modified(&file, seal_time())?;
        System::sync(&file)?;
        drop(file);
        System::rename(&self.part(blob), &self.path(blob))
    }

    pub fn remove_part(&self, blob: &Blob) {
        // If it stays, the next attempt finds that it is wrong.
        let _ = fs::remove_file(self.part(blob));
    }

    /// Removes all blobs but `kept` and their parts, and whatever a killed process had begun. One that is open may stay.
    pub fn sweep<'a>(&self, kept: impl Iterator<Item = &'a Blob>) {
        let kept: HashSet<_> = kept.map(|blob| &*blob.sha256).collect();
        for entry in fs::read_dir(self.root.join("blobs")).into_iter().flatten().flatten() {
            let name = entry.file_name().into_string().unwrap_or_default();
            // The first release began its files under the second name.
            let is_litter = is_unfinished(&name) || name.starts_with(".staged-");
            let checksum = name.strip_suffix(PART).unwrap_or(&name);
            if is_litter || Blob::is_checksum(checksum) && !kept.contains(checksum) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn part(&self, blob: &Blob) -> PathBuf {
        self.root.join(blob.name() + PART)
    }
}

/// A verified blob gets this time of modification, which any later write moves.
fn seal_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}
