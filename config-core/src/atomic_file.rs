//! Replaces a file whole: a crash or a full disk leaves the old content or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Writes through a symbolic link, and keeps the file's permissions.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    if existing.as_ref().is_some_and(|existing| existing.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let path = target(path)?;
    let folder = path.parent().unwrap_or(&path);
    let mut new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(existing) = existing {
        new.as_file().set_permissions(existing.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&path)?;
    sync_folder(folder)
}

/// Makes the names in a folder durable. Windows has no such call, and needs none.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

/// Where `path` leads, even if nothing is there yet.
fn target(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), fs::read_link(path)) {
        (Err(error), _) if error.kind() != io::ErrorKind::NotFound => Err(error),
        (Err(_), Ok(link)) => target(&path.with_file_name("").join(link)),
        (Err(_), Err(_)) => std::path::absolute(path),
        (found, _) => found,
    }
}
