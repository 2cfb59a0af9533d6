//! Adding, replacing, renaming and deleting assets.

use std::fs;
use std::future::poll_fn;
use std::io::{ErrorKind, Write};
use std::path::{Path as FilePath, PathBuf};
use std::pin::pin;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, HttpBody};
use axum::extract::{Path, State};
use axum::http::header::ETAG;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use tokio::time::timeout;

use super::conditions::{if_match_holds, if_none_match_holds, tag_of};
use super::served::{Refusal, Served, Shared, with_folder};
use crate::atomic_file::Unfinished;
use crate::platform::{Platform, System};
use crate::remote::blob::{Blob, MAX_SIZE};
use crate::remote::manifest::MAX_ENTRIES;
use crate::remote::publish::names::{Spellings, check_portable};

/// An upload that is silent for this long is given up.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(serde::Deserialize)]
pub(super) struct Rename {
    from: String,
    to: String,
}

/// With the query `check`, what the game objects to is not stored, and the answer is 422 with the objection.
pub(super) async fn put(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    uri: Uri,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Refusal> {
    let path = place(&*shared.lock().await, &name)?;
    check_portable(&name).map_err(|why| Refusal(StatusCode::BAD_REQUEST, why))?;
    let new = receive(&path, body).await?;
    let work = move |served: &mut Served| {
        check_conditions(&headers, &name, &path)?;
        if !served.folder.assets.contains_key(&name) {
            check_new_name(served, &name, None)?;
        }
        let read = |other: &str| {
            if other == name { fs::read(&new.name.0).ok() } else { served.folder.read(other) }
        };
        if uri.query() == Some("check")
            && let Some(objection) = served.publisher.objection(&name, &read)?
        {
            return Ok((StatusCode::UNPROCESSABLE_ENTITY, Json(objection)).into_response());
        }
        let blob = Blob::of_file(&new.name.0)?;
        fs::create_dir_all(path.with_file_name(""))?;
        served.history.keep(&name, &path)?;
        new.finish(&path)?;
        let tag = tag_of(&blob.sha256);
        served.folder.assets.insert(name, blob);
        Ok((StatusCode::NO_CONTENT, [(ETAG, tag)]).into_response())
    };
    with_folder(shared, work).await
}

pub(super) async fn delete(
    State(shared): State<Shared>,
    Path(name): Path<String>,
    headers: HeaderMap,
) -> Result<StatusCode, Refusal> {
    let work = move |served: &mut Served| {
        let path = existing(served, &name, &headers)?;
        served.history.keep(&name, &path)?;
        fs::remove_file(path)?;
        served.folder.assets.remove(&name);
        Ok(StatusCode::NO_CONTENT)
    };
    with_folder(shared, work).await
}

/// It never replaces another asset. The query `check` is as for [`put`].
pub(super) async fn rename(
    State(shared): State<Shared>,
    uri: Uri,
    headers: HeaderMap,
    Json(Rename { from, to }): Json<Rename>,
) -> Result<Response, Refusal> {
    let work = move |served: &mut Served| {
        let (old, new) = (existing(served, &from, &headers)?, place(served, &to)?);
        check_portable(&to).map_err(|why| Refusal(StatusCode::BAD_REQUEST, why))?;
        served.folder.scan()?;
        if served.folder.assets.contains_key(&to) {
            return Err(Refusal(StatusCode::CONFLICT, format!("there is an asset {to} already")));
        }
        check_new_name(served, &to, Some(&from))?;
        let read = |name: &str| {
            served.folder.read(if name == to { &from } else { name }).filter(|_| name != from)
        };
        if uri.query() == Some("check")
            && let Some(objection) = served.publisher.objection(&to, &read)?
        {
            return Ok((StatusCode::UNPROCESSABLE_ENTITY, Json(objection)).into_response());
        }
        fs::create_dir_all(new.with_file_name(""))?;
        System::rename(&old, &new)?;
        Ok(served.folder.scan().map(|()| StatusCode::NO_CONTENT.into_response())?)
    };
    with_folder(shared, work).await
}

/// Tells whether a file could be saved under `name`, before anything is typed into it.
pub(super) async fn check_name(State(shared): State<Shared>, name: String) -> Result<(), Refusal> {
    let work = move |served: &mut Served| {
        place(served, &name)?;
        check_portable(&name).map_err(|why| Refusal(StatusCode::BAD_REQUEST, why))?;
        check_new_name(served, &name, served.folder.assets.get_key_value(&name).map(|it| it.0))
    };
    with_folder(shared, work).await
}

/// Into a hidden file, in the nearest folder that exists.
async fn receive(path: &FilePath, body: Body) -> Result<Unfinished, Refusal> {
    let within_limit = |size: u64| {
        let reason = || format!("an asset may have {} MiB at most", MAX_SIZE >> 20);
        if size <= MAX_SIZE {
            Ok(())
        } else {
            Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, reason()))
        }
    };
    within_limit(body.size_hint().lower())?;
    let folder = path.ancestors().skip(1).find(|folder| folder.is_dir()).unwrap_or(".".as_ref());
    let (mut new, mut body, mut size) =
        (Unfinished::beside(&folder.join("upload"))?, pin!(body), 0);
    while let Some(frame) =
        timeout(PATIENCE, poll_fn(|task| body.as_mut().poll_frame(task))).await?
    {
        let piece = frame?.into_data().unwrap_or_default();
        size += piece.len() as u64;
        within_limit(size)?;
        new.file.write_all(&piece)?;
    }
    Ok(new)
}

fn existing(served: &Served, name: &str, headers: &HeaderMap) -> Result<PathBuf, Refusal> {
    let path = place(served, name)?;
    if !path.is_file() {
        return Err(Refusal(StatusCode::NOT_FOUND, format!("there is no asset {name:?}")));
    }
    check_conditions(headers, name, &path).map(|()| path)
}

/// Against the file as it is now, which somebody may have changed by hand.
fn check_conditions(headers: &HeaderMap, name: &str, path: &FilePath) -> Result<(), Refusal> {
    let present = match Blob::of_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound || !path.is_file() => None,
        found => Some(found?.sha256),
    };
    let fault = match (
        if_match_holds(headers, present.as_deref()),
        if_none_match_holds(headers, present.as_deref()),
    ) {
        (false, _) => "has changed since it was opened",
        (_, false) => "is there already",
        _ => return Ok(()),
    };
    Err(Refusal(StatusCode::PRECONDITION_FAILED, format!("{name} {fault}")))
}

fn check_new_name(served: &Served, name: &str, leaving: Option<&String>) -> Result<(), Refusal> {
    let conflict = |reason: String| Refusal(StatusCode::CONFLICT, reason);
    let path = place(served, name)?;
    // A folder that has been emptied gives its name up. One that has a file in it cannot be removed in this way.
    for entry in walkdir::WalkDir::new(&path).contents_first(true).into_iter().flatten() {
        let _ = fs::remove_dir(entry.path());
    }
    if path.is_dir() || path.ancestors().skip(1).any(FilePath::is_file) {
        return Err(conflict(format!("{name} would be both a file and a folder")));
    }
    if leaving.is_none() && served.folder.assets.len() >= MAX_ENTRIES {
        return Err(conflict(format!("{name} would make over {MAX_ENTRIES} assets")));
    }
    let mut spellings = Spellings::default();
    let others = served.folder.assets.keys().filter(|other| Some(*other) != leaving);
    others
        .map(String::as_str)
        .chain([name])
        .try_for_each(|name| spellings.add(name))
        .map_err(conflict)
}

fn place(served: &Served, name: &str) -> Result<PathBuf, Refusal> {
    served.folder.path(name).map_err(|error| Refusal(StatusCode::BAD_REQUEST, error.to_string()))
}
