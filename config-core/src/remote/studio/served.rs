//! What the studio's routes share: the folder, and its manifest.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

use super::history::History;
use crate::atomic_file::is_unfinished;
use crate::platform::{Platform, System};
use crate::remote::blob::Blob;
use crate::remote::error::Error;
use crate::remote::manifest::now;
use crate::remote::publish::Publisher;
use crate::remote::publish::folder::Folder;

pub(super) type Shared = Arc<tokio::sync::Mutex<Served>>;

pub(super) struct Served {
    pub folder: Folder,
    pub publisher: Publisher,
    pub listing: Listing,
    pub history: History,
    /// Tells this folder from another that is served on the same port later, without giving its path away.
    pub id: String,
}

/// The manifest. It is made anew only after a change, so an idle poll hashes nothing.
#[derive(Default)]
pub(super) struct Listing {
    assets: BTreeMap<String, Blob>,
    serial: u64,
    pub file: Bytes,
    pub checksum: String,
    /// An asset for each checksum.
    pub names: HashMap<String, String>,
}

/// A status, and the reason as plain text.
pub(super) struct Refusal(pub StatusCode, pub String);

impl Served {
    pub fn open(root: &Path, publisher: Publisher) -> Result<Self, Error> {
        let (folder, history) = (Folder::open(root)?, History::of(root));
        let path = System::real_path(root);
        let id = Blob::of(path.as_os_str().as_encoded_bytes(), |_| Ok(()))
            .map(|it| it.sha256)
            .unwrap_or_default();
        // A server that was stopped in an upload has left its file. One that cannot be removed does no harm.
        for entry in walkdir::WalkDir::new(root).into_iter().flatten() {
            if entry
                .file_name()
                .to_str()
                .is_some_and(|it| it.starts_with(".upload.") && is_unfinished(it))
            {
                let _ = std::fs::remove_file(entry.path());
            }
        }
        let mut served = Self { folder, publisher, listing: Listing::default(), history, id };
        served.list().map(|()| served)
    }

    /// Brings the listing up to the folder's last scan.
    pub fn list(&mut self) -> Result<(), Error> {
        if self.listing.assets != self.folder.assets || self.listing.file.is_empty() {
            let assets = self.folder.assets.clone();
            let serial = now().max(self.listing.serial + 1);
            let file = self.publisher.manifest(assets.clone(), serial)?;
            let checksum =
                Blob::of(&file[..], |_| Ok(())).map(|blob| blob.sha256).unwrap_or_default();
            let names =
                assets.iter().map(|(name, blob)| (blob.sha256.clone(), name.clone())).collect();
            self.listing = Listing { assets, serial, file: file.into(), checksum, names };
        }
        Ok(())
    }
}

/// Runs `work` with the folder to itself, on a thread that may wait for the disk.
pub(super) async fn with_folder<T: Send + 'static>(
    shared: Shared,
    work: impl FnOnce(&mut Served) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let mut served = shared.lock_owned().await;
    tokio::task::spawn_blocking(move || work(&mut served)).await?
}

impl<E: std::error::Error> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, error.to_string())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
