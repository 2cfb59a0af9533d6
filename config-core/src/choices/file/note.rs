//! A note of this device, such as the safe start's record, as a JSON file.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use super::lock;
use super::writing::{remove, take_turn};
use crate::Error;
use crate::atomic_file;
use crate::choices::store::{Claim, Note};
use crate::files::{SettingsFile, io_failure};
use crate::platform::{Platform, System};
use crate::value::Value;

/// A load waits for the note, so it waits only this long for another game's write.
const PATIENCE: Duration = Duration::from_millis(300);

pub(super) struct NoteFile {
    file: SettingsFile,
    /// Held for the whole of a write, and taken before `values`.
    disk: Mutex<()>,
    /// As it was last read or written, and as it is now.
    values: Mutex<[Value; 2]>,
}

/// A locked file beside the note. The system unlocks it however the process ends.
struct ClaimFile(File, PathBuf);

impl NoteFile {
    pub fn open(file: SettingsFile) -> Self {
        let value = read(&file);
        Self { file, disk: Mutex::default(), values: Mutex::new([value.clone(), value]) }
    }
}

impl Note for NoteFile {
    fn get(&self) -> Value {
        lock(&self.values)[1].clone()
    }

    fn set(&self, value: Value) -> Result<(), Error> {
        lock(&self.values)[1] = value;
        Ok(())
    }

    fn flush(&self) -> Result<(), Error> {
        let _disk = lock(&self.disk);
        let [old, new] = lock(&self.values).clone();
        if old == new {
            return Ok(());
        }
        if new.is_null() {
            remove(&self.file)?;
        } else {
            let _turn = take_turn(&self.file, PATIENCE)?;
            let _ = atomic_file::remove_unfinished(&self.file.path);
            // Another game may have written the note since it was read. For each member that this game has
            // not changed, keep the one on the disk.
            let (stored, mut merged) = (read(&self.file), new.clone());
            merged.make_table().retain(|name, member| {
                if let Some(theirs) = stored.child(name).filter(|_| old.child(name) == Some(member))
                {
                    *member = theirs.clone();
                }
                true
            });
            let text = serde_json::to_string(&merged).unwrap_or_default() + "\n";
            atomic_file::replace(&self.file.path, text.as_bytes())
                .map_err(|error| io_failure(&self.file, &error))?;
        }
        lock(&self.values)[0] = new;
        Ok(())
    }

    /// Where no file can be locked, every game gets its claim.
    fn claim(&self) -> Option<Claim> {
        let path = self.file.path.with_added_extension("lock");
        let _ = fs::create_dir_all(path.with_file_name(""));
        let Ok(file) = File::options().write(true).create(true).truncate(false).open(&path) else {
            return Some(Box::new(()));
        };
        match System::try_lock(&file) {
            Err(error) if error.kind() == ErrorKind::WouldBlock => None,
            _ => Some(Box::new(ClaimFile(file, path))),
        }
    }
}

impl Drop for ClaimFile {
    fn drop(&mut self) {
        // A lock file that is left behind does no harm.
        let _ = fs::remove_file(&self.1);
        let _ = System::unlock(&self.0);
    }
}

fn read(file: &SettingsFile) -> Value {
    file.read().ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}
