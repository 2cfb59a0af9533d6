//! Every step that the disk storage takes on the disk, so that a test can make each one fail.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::platform::{Platform, System};

/// Hears of each step before it is taken, and may refuse it. Only tests have one.
pub(super) type Observer = Arc<dyn Fn(Step, &Path) -> io::Result<()> + Send + Sync>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Step {
    Read,
    Write,
    /// Making, renaming or removing something.
    Name,
    SyncFile,
    SyncFolder,
}

#[derive(Clone)]
pub(super) struct Folder {
    pub path: PathBuf,
    pub observer: Option<Observer>,
}

pub(super) struct OpenFile<'a> {
    file: File,
    path: PathBuf,
    folder: &'a Folder,
}

impl Folder {
    pub fn inner(&self, name: &str) -> Self {
        Self { path: self.path.join(name), observer: self.observer.clone() }
    }

    pub fn has(&self, name: &str) -> io::Result<bool> {
        self.begin(Step::Read, name)?.try_exists()
    }

    /// `None` if there is no such file.
    pub fn size_of(&self, name: &str) -> io::Result<Option<u64>> {
        Ok(unless_absent(fs::metadata(self.begin(Step::Read, name)?))?.map(|file| file.len()))
    }

    /// Makes it, and those around it, so that they outlast a loss of power.
    pub fn make(&self) -> io::Result<()> {
        if self.path.is_dir() {
            return Ok(());
        }
        let Some(parent) = self.path.parent() else { return Err(ErrorKind::NotFound.into()) };
        let parent = Self { path: parent.into(), observer: self.observer.clone() };
        parent.make()?;
        fs::create_dir_all(self.begin(Step::Name, "")?)?;
        parent.sync()
    }

    /// Makes its names durable.
    pub fn sync(&self) -> io::Result<()> {
        self.observe(Step::SyncFolder, &self.path)?;
        System::sync_folder(&self.path)
    }

    pub fn names(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(self.begin(Step::Read, "")?)?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    }

    /// Every file within it, by its path from here with `/`, and with its size.
    pub fn files(&self) -> io::Result<Vec<(String, u64)>> {
        let mut files = Vec::new();
        for name in self.names()? {
            let metadata = fs::symlink_metadata(self.path.join(&name))?;
            if metadata.is_dir() {
                let within = self.inner(&name).files()?.into_iter();
                files.extend(within.map(|(path, size)| (format!("{name}/{path}"), size)));
            } else {
                files.push((name, metadata.len()));
            }
        }
        files.sort();
        Ok(files)
    }

    /// `None` if there is no such file.
    pub fn open_to_read(&self, name: &str) -> io::Result<Option<OpenFile<'_>>> {
        let path = self.begin(Step::Read, name)?;
        let file = unless_absent(System::open(File::options().read(true), &path))?;
        Ok(file.map(|file| OpenFile { file, path, folder: self }))
    }

    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        unless_absent(fs::read(self.begin(Step::Read, name)?))
    }

    /// For reading and writing a file that exists.
    pub fn open(&self, name: &str) -> io::Result<OpenFile<'_>> {
        let path = self.begin(Step::Read, name)?;
        let file = System::open(File::options().read(true).write(true), &path)?;
        Ok(OpenFile { file, path, folder: self })
    }

    /// An empty file, in the place of any other.
    pub fn create(&self, name: &str) -> io::Result<OpenFile<'_>> {
        let path = self.begin(Step::Name, name)?;
        let file = System::open(File::options().write(true).create(true).truncate(true), &path)?;
        Ok(OpenFile { file, path, folder: self })
    }

    pub fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        System::rename(&self.begin(Step::Name, from)?, &self.path.join(to))
    }

    /// Removes a file or a folder, if it is there.
    pub fn remove(&self, name: &str) -> io::Result<()> {
        let path = self.begin(Step::Name, name)?;
        let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        unless_absent(removed).map(drop)
    }

    fn begin(&self, step: Step, name: &str) -> io::Result<PathBuf> {
        let path = if name.is_empty() { self.path.clone() } else { self.path.join(name) };
        self.observe(step, &path).map(|()| path)
    }

    fn observe(&self, step: Step, path: &Path) -> io::Result<()> {
        self.observer.as_ref().map_or(Ok(()), |observer| observer(step, path))
    }
}

impl OpenFile<'_> {
    pub fn into_file(self) -> File {
        self.file
    }

    pub fn size(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    pub fn go_to(&mut self, offset: u64) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(offset)).map(drop)
    }

    pub fn truncate(&mut self, size: u64) -> io::Result<()> {
        self.folder.observe(Step::Write, &self.path)?;
        self.file.set_len(size)
    }

    /// Makes its content durable.
    pub fn sync(&mut self) -> io::Result<()> {
        self.folder.observe(Step::SyncFile, &self.path)?;
        System::sync(&self.file)
    }
}

impl Read for OpenFile<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        self.folder.observe(Step::Read, &self.path)?;
        self.file.read(bytes)
    }
}

impl Write for OpenFile<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.folder.observe(Step::Write, &self.path)?;
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn unless_absent<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        outcome => outcome.map(Some),
    }
}
