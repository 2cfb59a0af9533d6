//! Adding, replacing and deleting assets.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use axum::body::{Body, HttpBody};
use axum::extract::{Path, State};
use axum::http::header::IF_MATCH;
use axum::http::{HeaderMap, StatusCode};
use futures_util::StreamExt;

use super::{Refusal, Served, Shared, with_folder};
use crate::remote::blob::{self, Blob, MAX_SIZE};
use crate::remote::manifest::MAX_ENTRIES;

/// With `If-Match: "CHECKSUM"`, it replaces only that content.
pub(super) async fn put(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Body,
) -> Result<StatusCode, Refusal> {
    let path = place(&*shared.lock().await, &name)?;
    let mut size = 0;
    within_limit(body.size_hint().lower())?;
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(".".as_ref());
    let (mut staged, mut pieces) = (blob::stage(folder)?, body.into_data_stream());
    while let Some(piece) = pieces.next().await.transpose()? {
        size += piece.len() as u64;
        within_limit(size)?;
        staged.write_all(&piece)?;
    }
    let work = move |served: &mut Served| {
        let conflict = |status, reason: &str| Err(Refusal(status, format!("{name} {reason}")));
        let present = || Blob::of_file(&path).map(|blob| format!("\"{}\"", blob.sha256));
        if headers.get(IF_MATCH).is_some_and(|known| !present().is_ok_and(|tag| known == &tag)) {
            return conflict(StatusCode::PRECONDITION_FAILED, "has changed since it was opened");
        }
        if !path.exists() && served.folder.manifest.0.len() >= MAX_ENTRIES {
            return conflict(
                StatusCode::CONFLICT,
                &format!("would make over {MAX_ENTRIES} assets"),
            );
        }
        if path.is_dir() || path.ancestors().skip(1).any(std::path::Path::is_file) {
            return conflict(StatusCode::CONFLICT, "would be both a file and a folder");
        }
        let blob = Blob::of_file(staged.path())?;
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        blob::commit(staged, &path)?;
        served.folder.manifest.0.insert(name, blob);
        Ok(StatusCode::NO_CONTENT)
    };
    with_folder(shared, work).await
}

pub(super) async fn delete(
    State(shared): State<Shared>,
    Path(name): Path<String>,
) -> Result<StatusCode, Refusal> {
    let work = move |served: &mut Served| match fs::remove_file(place(served, &name)?) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::IsADirectory) => {
            Err(Refusal(StatusCode::NOT_FOUND, format!("there is no asset {name:?}")))
        }
        removed => {
            served.folder.manifest.0.remove(&name);
            Ok(removed.map(|()| StatusCode::NO_CONTENT)?)
        }
    };
    with_folder(shared, work).await
}

fn place(served: &Served, name: &str) -> Result<PathBuf, Refusal> {
    served.folder.path(name).map_err(|error| Refusal(StatusCode::BAD_REQUEST, error.to_string()))
}

fn within_limit(size: u64) -> Result<(), Refusal> {
    let reason = || format!("an asset may have {} MiB at most", MAX_SIZE >> 20);
    (size <= MAX_SIZE).then_some(()).ok_or_else(|| Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason()))
}
