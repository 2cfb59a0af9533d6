//! A cache in the browser. Its files are in memory, and [`Storage::save`] brings IndexedDB up to them in one step.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::PathBuf;

use futures_util::lock::Mutex;
use send_wrapper::SendWrapper;

use crate::remote::blob::Blob;
use crate::remote::error::Error;
use crate::userdata::BrowserFiles;

pub(in crate::remote) struct Storage {
    /// The name of its database, and how the keys of its notes start.
    pub root: PathBuf,
    in_page: SendWrapper<InPage>,
    turn: Mutex<()>,
}

struct InPage {
    files: BrowserFiles,
    /// The blobs that have been verified since the page was loaded, by checksum.
    verified: RefCell<HashSet<String>>,
    /// What has arrived of a blob so far. It lasts as long as the page.
    parts: RefCell<HashMap<String, Vec<u8>>>,
    /// The notes that localStorage did not take.
    notes: RefCell<HashMap<String, String>>,
}

impl Storage {
    pub async fn open(name: &str) -> Result<Self, Error> {
        let name = format!("config-core-cache/{name}");
        let files = BrowserFiles::open(&name).await.map_err(Error::at(name.as_ref()))?;
        let (verified, parts, notes) = Default::default();
        let in_page = SendWrapper::new(InPage { files, verified, parts, notes });
        Ok(Self { root: name.into(), in_page, turn: Mutex::new(()) })
    }

    /// Runs `work` while nothing else in this page changes the cache, and saves what it has changed, even if it fails.
    ///
    /// Only work that `brings_latest`, by putting the server's set to use, may replace what another tab has saved since. After
    /// any other, this tab's set may be a day older than that tab's.
    pub async fn change<T>(
        &self,
        brings_latest: bool,
        work: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let _turn = self.turn.lock().await;
        let outcome = work.await;
        let saved = self.save(brings_latest && outcome.is_ok()).await;
        outcome.and_then(|done| saved.map(|()| done))
    }

    pub async fn save(&self, is_latest: bool) -> Result<(), Error> {
        self.in_page.files.save(is_latest).await.map_err(Error::at(&self.root))
    }

    pub fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        Ok(self.in_page.files.with(name, <[u8]>::to_vec))
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.in_page.files.set(name, Some(bytes));
        Ok(())
    }

    pub fn remove(&self, name: &str) -> io::Result<()> {
        self.in_page.files.set(name, None);
        Ok(())
    }

    /// Notes are in localStorage, which answers at once: a start must be counted before the game can hang.
    pub fn read_note(&self, name: &str) -> Option<String> {
        let in_memory = self.in_page.notes.borrow().get(name).cloned();
        in_memory.or_else(|| local_storage()?.get_item(&self.note_key(name)).ok()?)
    }

    pub fn write_note(&self, name: &str, text: &str) -> io::Result<()> {
        let mut notes = self.in_page.notes.borrow_mut();
        match local_storage().map(|local| local.set_item(&self.note_key(name), text)) {
            Some(Ok(())) => notes.remove(name),
            _ => notes.insert(name.into(), text.into()),
        };
        Ok(())
    }

    pub fn holds(&self, blob: &Blob) -> bool {
        let is_verified = self.in_page.verified.borrow().contains(&blob.sha256);
        is_verified || self.verify(blob, |_| ())
    }

    /// Hands on the content of `blob`, and says if it was right.
    pub fn verify(&self, blob: &Blob, mut take: impl FnMut(&[u8])) -> bool {
        let InPage { files, verified, .. } = &*self.in_page;
        let is_whole = files.with(&blob.name(), |bytes| {
            take(bytes);
            verified.borrow().contains(&blob.sha256) || blob.check(bytes, |_| Ok(())).is_ok()
        });
        if is_whole == Some(true) {
            verified.borrow_mut().insert(blob.sha256.clone());
        } else {
            files.set(&blob.name(), None);
        }
        is_whole == Some(true)
    }

    pub fn part_size(&self, blob: &Blob) -> u64 {
        self.in_page.parts.borrow().get(&blob.sha256).map_or(0, |part| part.len() as u64)
    }

    pub fn add_to_part(&self, blob: &Blob, mut more: impl Read) -> io::Result<()> {
        more.read_to_end(self.in_page.parts.borrow_mut().entry(blob.sha256.clone()).or_default())
            .map(drop)
    }

    pub fn finish_part(&self, blob: &Blob) -> io::Result<()> {
        let InPage { files, verified, parts, .. } = &*self.in_page;
        let mut parts = parts.borrow_mut();
        let bytes = parts.get(&blob.sha256).map_or(&[][..], Vec::as_slice);
        blob.check(bytes, |_| Ok(()))?;
        files.set(&blob.name(), Some(bytes));
        verified.borrow_mut().insert(blob.sha256.clone());
        parts.remove(&blob.sha256);
        Ok(())
    }

    pub fn remove_part(&self, blob: &Blob) {
        self.in_page.parts.borrow_mut().remove(&blob.sha256);
    }

    /// Removes all blobs but `kept` and their parts.
    pub fn sweep<'a>(&self, kept: impl Iterator<Item = &'a Blob>) {
        let InPage { files, verified, parts, .. } = &*self.in_page;
        let kept: HashSet<_> = kept.map(|blob| &*blob.sha256).collect();
        for name in files.names() {
            if name.strip_prefix("blobs/").is_some_and(|checksum| !kept.contains(checksum)) {
                files.set(&name, None);
            }
        }
        verified.borrow_mut().retain(|checksum| kept.contains(&**checksum));
        parts.borrow_mut().retain(|checksum, _| kept.contains(&**checksum));
    }

    fn note_key(&self, name: &str) -> String {
        format!("{}/{name}", self.root.display())
    }
}

fn local_storage() -> Option<web_sys::Storage> {
    web_sys::window()?.local_storage().ok()?
}
