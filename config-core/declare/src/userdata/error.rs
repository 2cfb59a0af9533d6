use std::path::{Path, PathBuf};
use std::{fmt, io};

use super::recovery::Recovery;

/// The newest version of the files in a store's folder, and of an export.
pub const FORMAT: u32 = 2;

const IS_IN_PAGE: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));
const OTHER_USER: &str =
    if IS_IN_PAGE { "another tab, or is open twice in this one" } else { "another process" };

/// What can go wrong with `UserData`.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The store is open elsewhere.
    #[error("the user data in {} is in use by {}", path.display(), OTHER_USER)]
    InUse {
        /// The store's folder, or its name in the browser's storage.
        path: PathBuf,
    },
    /// The files were written by a later config-core. They were left as they are.
    #[error("the user data has format {found}, from a newer version")]
    NewerFormat {
        /// The format that the files state.
        found: u32,
    },
    /// The data, or the slot, was written by a later version of the game. It was left as it is.
    #[error("the user data has version {found}, from a newer game; this one reads up to {known}")]
    NewerData {
        /// The version of the data.
        found: u32,
        /// The version of the last migration.
        known: u32,
    },
    /// Damage cost some of the data. Once the store [is repaired](Recovery::is_repaired), it opens.
    #[error("{0}")]
    DataLost(Recovery),
    /// A migration step failed, on the store or on this slot. What is stored was left as it is.
    #[error("cannot migrate the user data to version {version}: {reason}")]
    Migration {
        /// The version that the step leads to.
        version: u32,
        /// The step's own error.
        reason: Box<dyn std::error::Error + Send + Sync>,
    },
    /// The stored value is not of the type asked for. It is still stored.
    #[error("`{key}` holds another type: {message}")]
    WrongType {
        /// The key.
        key: String,
        /// What was found and what was expected.
        message: String,
    },
    /// A key, slot name, value or import cannot be taken. Nothing was changed.
    #[error("{0}")]
    Refused(String),
    /// A file could not be read or written.
    #[error("cannot use {}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
    /// The store is open for reading only. Nothing was changed.
    #[error("the user data is open for reading only")]
    ReadOnly,
    /// The storage cannot be waited for, and has no outcome yet. A write is tried on by itself, and
    /// `flush_async` tells whether it succeeds.
    #[error(
        "the user data's storage has not finished yet: await `UserData::flush_async`, or to open it, `for_app_async` or `open_in_async`"
    )]
    Pending,
    /// In a web page: the stored data is no longer what this page opened, so it saves nothing more.
    #[error(
        "another tab has saved since this page opened the user data, or the site's data was cleared; \
         export what should be kept, and reload the page"
    )]
    ChangedElsewhere,
    /// A `Storage` other than the disk's failed.
    #[error("cannot use the user data's storage: {0}")]
    Storage(io::Error),
}

impl Error {
    #[doc(hidden)]
    pub fn at<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Io { path: path.into(), cause: cause.into() }
    }

    /// A storage's errors are `io::Error`s, and one of ours travels inside.
    #[doc(hidden)]
    pub fn from_storage(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::WouldBlock => Self::Pending,
            _ => Self::Storage(error),
        })
    }
}

/// For a `Storage` that has one of these to give. It arrives as itself.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::Io { cause, .. } | Error::Storage(cause) => cause.kind(),
            Error::InUse { .. } => io::ErrorKind::ResourceBusy,
            Error::Pending => io::ErrorKind::WouldBlock,
            _ => io::ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}

pub fn refuse_newer(found: u32, known: u32) -> Result<(), Error> {
    if found > known { Err(Error::NewerData { found, known }) } else { Ok(()) }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")
    }
}
