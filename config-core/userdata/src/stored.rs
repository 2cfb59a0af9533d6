//! A value's bytes, which are in memory or, for a large value in a folder, in files of their own.

use std::borrow::Cow;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use config_core_declare::value::shorten;

use crate::error::Error;

pub(crate) type Bytes = Arc<[u8]>;

/// How the reference to a large value starts. The rest is its name. No CBOR value starts with this byte.
const REFERENCE: &[u8] = b"\xfflarge:";
/// Stands for a value that a browser has lost, or that was lost before an export, so that its slot still has a problem.
const LOST: &[u8] = b"\xfflost";
pub(crate) const WHY_LOST: &str = "its files are damaged or missing";

#[derive(Clone)]
pub(crate) enum Stored {
    InMemory(Bytes),
    /// Its files stay for as long as a clone of this does.
    OnDisk(Arc<LargeValue>),
}

pub(crate) struct LargeValue {
    pub name: LargeName,
    reference: Vec<u8>,
    /// The folder of its files.
    folder: PathBuf,
    /// `None` if neither file has the right content.
    read: Box<dyn Fn() -> io::Result<Option<Vec<u8>>> + Send + Sync>,
    /// Whether that was so when the files were last looked at.
    pub is_lost: AtomicBool,
}

/// Names a large value's files, and says what they must hold. As text: `5f0c…e1-9a41c2d7-4000000`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct LargeName {
    pub id: u64,
    /// CRC-32.
    pub checksum: u32,
    pub size: usize,
}

impl Stored {
    pub fn lost() -> Self {
        LOST.into()
    }

    /// What the journal and sled hold: the value itself, or the reference to a large one.
    #[inline]
    pub fn raw(&self) -> &[u8] {
        match self {
            Self::InMemory(bytes) => bytes,
            Self::OnDisk(large) => &large.reference,
        }
    }

    /// The value's own bytes. `key` is for the error.
    #[inline]
    pub fn load(&self, key: &str) -> Result<Cow<'_, [u8]>, Error> {
        match self {
            Self::InMemory(bytes) if **bytes == *LOST => Err(Error::Storage(lost(key))),
            Self::InMemory(bytes) => Ok(Cow::Borrowed(bytes)),
            Self::OnDisk(large) => large.load(key).map(Cow::Owned),
        }
    }

    /// Of the value's own bytes.
    pub fn size(&self) -> usize {
        self.large().map_or(self.raw().len(), |large| large.name.size)
    }

    /// Of one of its files, or 0 if it has none.
    pub fn size_on_disk(&self) -> u64 {
        self.large().map_or(0, |large| large.name.size as u64)
    }

    pub fn large(&self) -> Option<&Arc<LargeValue>> {
        match self {
            Self::InMemory(_) => None,
            Self::OnDisk(large) => Some(large),
        }
    }

    pub fn is_lost(&self) -> bool {
        self.large().map_or(self.raw() == LOST, |large| large.is_lost.load(Ordering::Relaxed))
    }
}

impl<T: Into<Bytes>> From<T> for Stored {
    fn from(bytes: T) -> Self {
        Self::InMemory(bytes.into())
    }
}

/// By content, wherever that is. It reads a large value only if the sizes agree.
impl PartialEq for Stored {
    fn eq(&self, other: &Self) -> bool {
        let have_same_bytes =
            || matches!((self.load(""), other.load("")), (Ok(a), Ok(b)) if a == b);
        self.size() == other.size() && (self.raw() == other.raw() || have_same_bytes())
    }
}

impl LargeValue {
    pub fn new(
        name: LargeName,
        folder: PathBuf,
        read: impl Fn() -> io::Result<Option<Vec<u8>>> + Send + Sync + 'static,
    ) -> Arc<Self> {
        let reference = [REFERENCE, name.to_string().as_bytes()].concat();
        Arc::new(Self { name, reference, folder, read: Box::new(read), is_lost: false.into() })
    }

    fn load(&self, key: &str) -> Result<Vec<u8>, Error> {
        let bytes = (self.read)().map_err(Error::at(&self.folder))?;
        self.is_lost.store(bytes.is_none(), Ordering::Relaxed);
        bytes.ok_or_else(|| Error::at(&self.folder)(lost(key)))
    }
}

#[cold]
fn lost(key: &str) -> io::Error {
    let why = format!("`{}` is lost: {WHY_LOST}", shorten(key, 120));
    io::Error::new(io::ErrorKind::InvalidData, why)
}

impl LargeName {
    /// Only the exact spelling, so that a name from a file can lead to no other folder.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split('-');
        let name = Self {
            id: u64::from_str_radix(parts.next()?, 16).ok()?,
            checksum: u32::from_str_radix(parts.next()?, 16).ok()?,
            size: parts.next()?.parse().ok()?,
        };
        (name.to_string() == text).then_some(name)
    }

    /// The name in `raw`, if that is a reference.
    pub fn in_reference(raw: &[u8]) -> Option<Self> {
        Self::parse(str::from_utf8(raw.strip_prefix(REFERENCE)?).ok()?)
    }

    /// The names of its two files.
    pub fn files(self) -> [String; 2] {
        [format!("{self}.1"), format!("{self}.2")]
    }

    pub fn describes(self, bytes: &[u8]) -> bool {
        bytes.len() == self.size && crc32fast::hash(bytes) == self.checksum
    }
}

impl std::fmt::Display for LargeName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:016x}-{:08x}-{}", self.id, self.checksum, self.size)
    }
}
