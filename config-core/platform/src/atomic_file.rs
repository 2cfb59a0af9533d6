//! Replaces a file whole: a crash or a full disk leaves the old content or the new.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::{Platform, System};

/// A new file is written under a name such as `.settings.toml.3f09c1d2e4b5a678.tmp`.
const UNFINISHED: &str = ".tmp";
const RANDOM_DIGITS: usize = 16;

/// Writes through a symbolic link, and keeps the file's permissions.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write(path, bytes, false)
}

/// As [`replace`], and only the file's owner may read it.
pub fn replace_privately(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write(path, bytes, true)
}

fn write(path: &Path, bytes: &[u8], is_private: bool) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let path = target(path)?;
    let mut new = Unfinished::beside(&path)?;
    if let Some(replaced) = existing {
        System::set_permissions(&new.file, replaced.permissions())?;
    }
    if is_private {
        System::close_to_others(&new.name.0);
    }
    new.file.write_all(bytes)?;
    new.finish(&path)?;
    System::sync_folder(path.parent().unwrap_or(&path))
}

/// A hidden file that is to become another. Dropping it removes it.
pub struct Unfinished {
    pub file: File,
    /// After `file`, which Windows needs closed first.
    pub name: Removal,
}

pub struct Removal(pub PathBuf);

impl Unfinished {
    pub fn beside(path: &Path) -> io::Result<Self> {
        let random = RandomState::new().hash_one(());
        let path =
            path.with_file_name(format!("{}{random:016x}{UNFINISHED}", unfinished_start(path)));
        Ok(Self { file: File::create_new(&path)?, name: Removal(path) })
    }

    /// Its content is then durable. Its name is once the folder has been synced.
    pub fn finish(self, path: &Path) -> io::Result<()> {
        let Self { file, name } = self;
        let sync_and_close = |file: File| System::sync(&file);
        sync_and_close(file).and_then(|()| System::rename(&name.0, path))
    }
}

impl Drop for Removal {
    fn drop(&mut self) {
        // After a rename there is nothing of this name.
        let _ = fs::remove_file(&self.0);
    }
}

/// Whether `name` is that of a file which [`replace`] has not finished.
pub fn is_unfinished(name: &str) -> bool {
    let random = name.strip_suffix(UNFINISHED).and_then(|rest| rest.rsplit_once('.'));
    name.starts_with('.')
        && random.is_some_and(|(_, digits)| {
            digits.len() == RANDOM_DIGITS && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
}

/// Removes what killed programs left of their attempts at `path`. Nobody must be writing it.
pub fn remove_unfinished(path: &Path) -> io::Result<()> {
    let path = target(path)?;
    let start = unfinished_start(&path);
    for entry in fs::read_dir(path.parent().unwrap_or(&path))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with(&start) && is_unfinished(&name) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

/// Shortened, since the file's own name may be as long as the system allows.
fn unfinished_start(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}.", &name[..name.floor_char_boundary(200)])
}

/// Where `path` leads, even if nothing is there yet, or if its disk has no canonical paths, as some RAM disks on Windows.
fn target(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), fs::read_link(path)) {
        // Links that go round in a circle.
        (Err(error), Ok(_)) if error.kind() != io::ErrorKind::NotFound => Err(error),
        (Err(_), Ok(link)) => target(&path.with_file_name("").join(link)),
        (Err(_), Err(_)) => std::path::absolute(path),
        (found, _) => found,
    }
}
