use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, io};

use crate::Problems;

/// What can go wrong with remote content. After any of these, the last good content is still in use.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A URL, a key, a folder or a name cannot be used.
    #[error("{0}")]
    Refused(String),
    /// A download failed, or was not what the manifest says.
    #[error("{name}: {cause}")]
    #[non_exhaustive]
    Download {
        /// The asset, or `manifest.json`.
        name: String,
        /// What went wrong.
        cause: io::Error,
    },
    /// The server answered with an error.
    #[error("{name}: the server answered {status}")]
    #[non_exhaustive]
    Status {
        /// The asset, or `manifest.json`.
        name: String,
        /// The HTTP status.
        status: u16,
    },
    /// The server has asked to be left alone. Until then, a sync sends it nothing.
    #[error("the server is busy, and has asked for a pause")]
    #[non_exhaustive]
    Busy {
        /// What is left of the pause.
        retry_after: Duration,
    },
    /// The manifest cannot be read.
    #[error("manifest.json is not valid: {0}")]
    BadManifest(String),
    /// The game trusts a key, and the manifest is not signed.
    #[error("manifest.json has no signature")]
    NoSignature,
    /// The manifest was changed, or signed with a key that the game does not trust.
    #[error("the signature of manifest.json is not that of a trusted key")]
    BadSignature,
    /// The manifest was signed for another game.
    #[error("manifest.json was signed for another game, {found:?}")]
    #[non_exhaustive]
    OtherGame {
        /// That game's name.
        found: String,
    },
    /// The device has had a later manifest.
    #[error(
        "manifest.json is an older one: it has the serial {found}, and this device has had {known}"
    )]
    #[non_exhaustive]
    OlderSerial {
        /// The server's.
        found: u64,
        /// The device's.
        known: u64,
    },
    /// The manifest's time has run out, by the device's clock.
    #[error("the signature of manifest.json has expired")]
    Expired,
    /// The tuning would fail, so nothing was published.
    #[error("nothing was published, because of the tuning:\n{0}")]
    BadTuning(Problems),
    /// A file could not be read or written.
    #[error("cannot use {}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file or folder, or in a web page the name of the database.
        path: PathBuf,
        /// The system's error.
        cause: io::Error,
    },
}

impl Error {
    pub(super) fn of_download(name: &str) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Download { name: name.into(), cause }
    }

    pub(super) fn at<E: Into<io::Error>>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::Io { path: path.into(), cause: cause.into() }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}")
    }
}
