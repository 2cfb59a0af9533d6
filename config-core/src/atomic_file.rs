//! Replaces a file whole: a crash or a full disk leaves the old content or the new.

use std::fs::{self, File, Metadata};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::platform::{Platform, System};

/// A new file is written under a name such as `.settings.toml.3f09c1d2e4b5a678.tmp`.
const UNFINISHED: &str = ".tmp";
const RANDOM_DIGITS: usize = 16;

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
    let random = RandomState::new().hash_one(());
    let new = path.with_file_name(format!("{}{random:016x}{UNFINISHED}", unfinished_start(&path)));
    let file = File::create_new(&new)?;
    if let Err(error) = fill(file, bytes, existing).and_then(|()| System::rename(&new, &path)) {
        let _ = fs::remove_file(&new);
        return Err(error);
    }
    System::sync_folder(path.parent().unwrap_or(&path))
}

/// Whether `name` is that of a file which [`replace`] has not finished.
pub(crate) fn is_unfinished(name: &str) -> bool {
    let random = name.strip_suffix(UNFINISHED).and_then(|rest| rest.rsplit_once('.'));
    name.starts_with('.')
        && random.is_some_and(|(_, digits)| {
            digits.len() == RANDOM_DIGITS && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
}

/// Removes what killed programs left of their attempts at `path`. Nobody must be writing it.
pub(crate) fn remove_unfinished(path: &Path) -> io::Result<()> {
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

fn fill(mut file: File, bytes: &[u8], replaced: Option<Metadata>) -> io::Result<()> {
    if let Some(replaced) = replaced {
        file.set_permissions(replaced.permissions())?;
    }
    file.write_all(bytes)?;
    System::sync(&file)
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
