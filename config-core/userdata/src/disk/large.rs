//! The folder `values`, where each large value lies in two files that never change.
//!
//! The journal and sled hold only a reference to such a value. So opening a store does not read it, and no
//! other write copies it.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Seek, Write};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use config_core_declare::value::Text;

use super::exports;
use super::folder::Folder;
use crate::entries::Entries;
use crate::stored::{LargeName, LargeValue, Stored};

pub(super) const FOLDER: &str = "values";
/// A value of this size or more is large. The tests that fail each step in turn get there with less.
pub(super) const LARGE: usize = if cfg!(test) { 8 << 10 } else { 64 << 10 };
/// From this size on, the two files of a value are written at the same time.
const WORTH_A_THREAD: usize = 1 << 20;
/// How many files a reader holds open. A process may be allowed as few as 256.
const MOST_OPEN_FILES: usize = 128;

pub(super) struct LargeValues {
    store: Folder,
    folder: Folder,
    /// All that have files. One that nothing else holds a clone of is garbage.
    known: HashMap<LargeName, Arc<LargeValue>>,
    /// Those that an export in the store's folder refers to. It is read when a file is first to be removed.
    exported: Option<HashSet<LargeName>>,
    /// Whether a value may lack one of its files.
    needs_mending: bool,
}

/// How many of a new value's files are written before its commit.
#[derive(Clone, Copy)]
pub(super) enum Files {
    One,
    Both,
}

/// Whether `value` belongs in files. One that looks like a reference does, or it would be read back as one.
pub(super) fn is_large(value: &Stored) -> bool {
    let Stored::InMemory(bytes) = value else { return false };
    bytes.len() >= LARGE || LargeName::in_reference(bytes).is_some()
}

impl LargeValues {
    /// Lists the folder, and turns each reference in `entries` into its value. It also gives the files that are
    /// missing or have the wrong size, and that their twin can replace.
    pub fn open(store: &Folder, entries: &mut Entries) -> io::Result<(Self, Vec<String>)> {
        let (folder, known) = (store.inner(FOLDER), HashMap::new());
        let mut this =
            Self { store: store.clone(), folder, known, exported: None, needs_mending: false };
        let files = if store.has(FOLDER)? { this.folder.names()? } else { Vec::new() };
        for file in files {
            let name = file.rsplit_once('.').and_then(|(name, _)| LargeName::parse(name));
            if let Some(name) = name.filter(|name| name.files().contains(&file)) {
                this.value(name);
            }
        }
        let mut damaged = Vec::new();
        for (key, name) in references(entries) {
            let value = this.value(name);
            let lacking = lacking_files(&this.folder, name)?;
            if !lacking.is_empty() {
                let is_lost = read(&this.folder, name, false)?.is_none();
                value.is_lost.store(is_lost, Ordering::Relaxed);
                damaged
                    .extend(lacking.iter().filter(|_| !is_lost).map(|it| format!("{FOLDER}/{it}")));
            }
            entries.change(key, Some(Stored::OnDisk(value)));
        }
        damaged.sort();
        damaged.dedup();
        this.needs_mending = !damaged.is_empty();
        Ok((this, damaged))
    }

    /// Every value that has a file, and that nothing refers to.
    pub fn unused(&self) -> Vec<Arc<LargeValue>> {
        self.known.values().filter(|value| Arc::strong_count(value) == 1).cloned().collect()
    }

    /// Writes and syncs the files of new values. Their names are durable too.
    pub fn write<'a>(
        &mut self,
        values: impl Iterator<Item = &'a [u8]>,
        files: Files,
    ) -> io::Result<Vec<Stored>> {
        self.folder.make()?;
        self.needs_mending |= matches!(files, Files::One);
        // Several keys have the very same bytes after `copy_slot`, and get the same files.
        let (mut by_address, mut written) = (HashMap::new(), Vec::new());
        for bytes in values {
            let name = match by_address.get(&bytes.as_ptr()) {
                Some(name) => *name,
                None => self.write_one(bytes, files)?,
            };
            by_address.insert(bytes.as_ptr(), name);
            written.push(Stored::OnDisk(self.value(name)));
        }
        self.folder.sync().map(|()| written)
    }

    /// Makes room on a full disk: removes the second file of each of these values, which a commit is about
    /// to replace, if that frees at least `wanted` bytes. It says whether it did.
    pub fn remove_twins(
        &mut self,
        mut outgoing: HashSet<LargeName>,
        wanted: usize,
    ) -> io::Result<bool> {
        let exported = self.exported()?;
        outgoing.retain(|name| !exported.contains(name));
        if outgoing.is_empty() || outgoing.iter().map(|name| name.size).sum::<usize>() < wanted {
            return Ok(false);
        }
        self.needs_mending = true;
        for name in outgoing {
            // The commit may still fail, so the file that stays must be a good one.
            if read(&self.folder, name, true)?.is_some() {
                self.folder.remove(&name.files()[1])?;
            }
        }
        Ok(true)
    }

    /// Removes the files that nothing refers to, and writes those that a value lacks.
    pub fn tidy(&mut self) -> io::Result<()> {
        for name in self.orphans()? {
            name.files().iter().try_for_each(|file| self.folder.remove(file))?;
            self.known.remove(&name);
        }
        if self.needs_mending {
            self.known.keys().try_for_each(|name| mend(&self.folder, *name))?;
            self.needs_mending = false;
        }
        Ok(())
    }

    /// The values that no key and no export refers to.
    pub fn orphans(&mut self) -> io::Result<Vec<LargeName>> {
        let mut names: Vec<_> = self.unused().into_iter().map(|value| value.name).collect();
        if !names.is_empty() {
            let exported = self.exported()?;
            names.retain(|name| !exported.contains(name));
        }
        Ok(names)
    }

    /// An export has been written or removed, so the values that they refer to must be read again.
    pub fn note_export(&mut self) {
        self.exported = None;
    }

    fn exported(&mut self) -> io::Result<&HashSet<LargeName>> {
        let names = self.exported.take().map_or_else(|| exports::large_values(&self.store), Ok)?;
        Ok(self.exported.insert(names))
    }

    fn write_one(&mut self, bytes: &[u8], files: Files) -> io::Result<LargeName> {
        let id = RandomState::new().hash_one(self.known.len());
        let name = LargeName { id, checksum: crc32fast::hash(bytes), size: bytes.len() };
        // From here on it is known, so that `tidy` removes what a failure leaves.
        self.value(name);
        let ([first, second], folder) = (name.files(), &self.folder);
        match files {
            Files::One => write_file(folder, &first, bytes)?,
            Files::Both if bytes.len() < WORTH_A_THREAD => {
                write_file(folder, &first, bytes)?;
                write_file(folder, &second, bytes)?;
            }
            Files::Both => thread::scope(|scope| {
                let other = thread::Builder::new()
                    .spawn_scoped(scope, || write_file(folder, &second, bytes))?;
                let written = write_file(folder, &first, bytes);
                other
                    .join()
                    .unwrap_or_else(|_| Err(io::Error::other("a thread panicked")))
                    .and(written)
            })?,
        }
        Ok(name)
    }

    fn value(&mut self, name: LargeName) -> Arc<LargeValue> {
        let folder = self.folder.clone();
        let new = || LargeValue::new(name, folder.path.clone(), move || read(&folder, name, true));
        self.known.entry(name).or_insert_with(new).clone()
    }
}

/// As [`LargeValues::open`], for a store that is only read. It says whether every value was there.
///
/// A game may replace a value at any time, and remove its files. So this opens one file of each value now,
/// which then stays readable. Past [`MOST_OPEN_FILES`] it reads the values into memory.
pub(super) fn open_to_read(store: &Folder, entries: &mut Entries) -> io::Result<bool> {
    let (folder, mut values) = (store.inner(FOLDER), HashMap::new());
    for (key, name) in references(entries) {
        if !values.contains_key(&name) {
            let in_memory =
                if values.len() < MOST_OPEN_FILES { None } else { read(&folder, name, false)? };
            values.insert(
                name,
                in_memory.map_or_else(|| held_open(&folder, name), |it| Ok(it.into()))?,
            );
        }
        entries.change(key, values.get(&name).cloned());
    }
    Ok(!values.values().any(Stored::is_lost))
}

fn held_open(folder: &Folder, name: LargeName) -> io::Result<Stored> {
    let [first, second] = name.files();
    let file = match folder.open_to_read(&first)? {
        None => folder.open_to_read(&second)?,
        found => found,
    };
    let (is_lost, folder) = (file.is_none(), folder.clone());
    let file = file.map(|file| Mutex::new(file.into_file()));
    let value = LargeValue::new(name, folder.path.clone(), move || {
        let held = file.as_ref().and_then(|file| {
            let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
            file.rewind().and_then(|()| checked(&mut *file, name)).ok()?
        });
        held.map_or_else(|| read(&folder, name, false), |bytes| Ok(Some(bytes)))
    });
    value.is_lost.store(is_lost, Ordering::Relaxed);
    Ok(Stored::OnDisk(value))
}

/// Copies the files that the references in `entries` name to the store `to`, as far as they can be read.
pub(super) fn copy_files(from: &Folder, to: &Folder, entries: &Entries) -> io::Result<()> {
    let (from, to) = (from.inner(FOLDER), to.inner(FOLDER));
    for (_, name) in references(entries) {
        if let Some(bytes) = read(&from, name, false)? {
            to.make()?;
            name.files().iter().try_for_each(|file| write_file(&to, file, &bytes))?;
            to.sync()?;
        }
    }
    Ok(())
}

/// Moves the files of these values to the store `to`.
pub(super) fn move_files(from: &Folder, to: &str, names: &[LargeName]) -> io::Result<()> {
    for file in names.iter().flat_map(|name| name.files()).map(|file| format!("{FOLDER}/{file}")) {
        if from.has(&file)? {
            from.inner(to).inner(FOLDER).make()?;
            from.rename(&file, &format!("{to}/{file}"))?;
        }
    }
    Ok(())
}

/// Whether `entries`, as they were read from the journal or from sled, refer to a large value.
pub(super) fn has_references(entries: &Entries) -> bool {
    !references(entries).is_empty()
}

/// A value that an export in the folder `store` refers to.
pub(crate) fn read_exported(
    store: &std::path::Path,
    name: LargeName,
) -> io::Result<Option<Vec<u8>>> {
    read(&Folder { path: store.join(FOLDER), observer: None }, name, false)
}

/// Reads and checks the first file. Only if that is bad does it read the second, and `repairs` the first from it.
/// `None` if both are bad.
fn read(folder: &Folder, name: LargeName, repairs: bool) -> io::Result<Option<Vec<u8>>> {
    let read = |file: &str| folder.open_to_read(file)?.map_or(Ok(None), |it| checked(it, name));
    let [first, second] = name.files();
    match read(&first) {
        Ok(Some(bytes)) => Ok(Some(bytes)),
        Ok(None) => Ok(read(&second)?.inspect(|bytes| {
            // If this fails, the next read tries again.
            let _ = repairs.then(|| write_file(folder, &first, bytes).and_then(|()| folder.sync()));
        })),
        // The file may be whole, so it is left alone.
        Err(error) => read(&second)?.ok_or(error).map(Some),
    }
}

/// `None` if `file` does not hold the value `name`.
fn checked(file: impl Read, name: LargeName) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    // The name may come from an export that somebody has edited.
    bytes.try_reserve_exact(name.size.saturating_add(1)).map_err(io::Error::other)?;
    file.take(name.size as u64 + 1).read_to_end(&mut bytes)?;
    Ok(name.describes(&bytes).then_some(bytes))
}

/// Writes again a file of `name` that is missing or has the wrong size, if its twin is whole.
fn mend(folder: &Folder, name: LargeName) -> io::Result<()> {
    for file in lacking_files(folder, name)? {
        if let Some(bytes) = read(folder, name, false)? {
            write_file(folder, &file, &bytes)?;
            folder.sync()?;
        }
    }
    Ok(())
}

fn lacking_files(folder: &Folder, name: LargeName) -> io::Result<Vec<String>> {
    let mut lacking = Vec::new();
    for file in name.files() {
        if folder.size_of(&file)? != Some(name.size as u64) {
            lacking.push(file);
        }
    }
    Ok(lacking)
}

fn write_file(folder: &Folder, name: &str, bytes: &[u8]) -> io::Result<()> {
    let written = folder.create(name).and_then(|mut file| {
        file.write_all(bytes)?;
        file.sync()
    });
    // A part of a file is of no use, and the disk may be full.
    written.inspect_err(|_| _ = folder.remove(name))
}

/// The keys whose values are references that have just been read from the journal or from sled.
fn references(entries: &Entries) -> Vec<(Text, LargeName)> {
    let all = entries.starting_with("");
    all.filter_map(|(key, value)| Some((key.clone(), LargeName::in_reference(value.raw())?)))
        .collect()
}
