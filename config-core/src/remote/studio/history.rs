//! The versions of assets that were replaced or deleted through the studio.
//!
//! Each is a plain file, `.studio-history/1/TIME/NAME` in the served folder. The `1` is the version of this layout, and
//! `TIME` is when it was set aside, in milliseconds since 1970.

use std::fs;
use std::io;
use std::path::{MAIN_SEPARATOR, Path as FilePath, PathBuf};
use std::time::UNIX_EPOCH;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use tower_http::services::ServeFile;
use walkdir::WalkDir;

use super::served::{Refusal, Shared, with_folder};

const MAX_VERSIONS: usize = 200;
const MAX_BYTES: u64 = 2 << 30;

pub(super) struct History(PathBuf);

#[derive(serde::Serialize)]
pub(super) struct Version {
    time: u64,
    name: String,
    size: u64,
}

impl History {
    pub fn of(assets: &FilePath) -> Self {
        Self(assets.join(".studio-history/1"))
    }

    /// Copies the asset `name` from `path`, if it is there, and drops the oldest versions beyond the limits.
    pub fn keep(&self, name: &str, path: &FilePath) -> io::Result<()> {
        if !path.is_file() {
            return Ok(());
        }
        // Later than every other, even within one millisecond, or after the clock was put back.
        let now = UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64);
        let time = self.versions().first().map_or(now, |last| now.max(last.time.saturating_add(1)));
        let copy = self.folder(time).join(name);
        fs::create_dir_all(copy.with_file_name(""))?;
        fs::write(self.0.with_file_name(".gitignore"), "*\n")?;
        let mut new = crate::atomic_file::Unfinished::beside(&copy)?;
        io::copy(&mut fs::File::open(path)?, &mut new.file)?;
        new.finish(&copy)?;
        let mut bytes = 0;
        for (index, version) in self.versions().into_iter().enumerate() {
            bytes += version.size;
            if index >= MAX_VERSIONS || index > 0 && bytes > MAX_BYTES {
                fs::remove_dir_all(self.folder(version.time))?;
            }
        }
        Ok(())
    }

    /// The newest first.
    fn versions(&self) -> Vec<Version> {
        let files =
            WalkDir::new(&self.0).into_iter().flatten().filter(|it| it.file_type().is_file());
        let version = |file: walkdir::DirEntry| {
            let path =
                file.path().strip_prefix(&self.0).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/");
            let (time, name) = path.split_once('/').filter(|_| !path.contains("/."))?;
            Some(Version {
                time: time.parse().ok()?,
                name: name.into(),
                size: file.metadata().ok()?.len(),
            })
        };
        let mut versions: Vec<_> = files.filter_map(version).collect();
        versions.sort_by_key(|version| std::cmp::Reverse(version.time));
        versions
    }

    fn folder(&self, time: u64) -> PathBuf {
        self.0.join(time.to_string())
    }
}

pub(super) async fn list(State(shared): State<Shared>) -> Result<Json<Vec<Version>>, Refusal> {
    with_folder(shared, |served| Ok(Json(served.history.versions()))).await
}

/// The page brings a version back by uploading it again, so that step can be taken back too.
pub(super) async fn content(
    State(shared): State<Shared>,
    Path(time): Path<u64>,
) -> Result<Response, Refusal> {
    let path = with_folder(shared, move |served| {
        let version = served.history.versions().into_iter().find(|version| version.time == time);
        let gone = || Refusal(StatusCode::NOT_FOUND, "that version is no longer kept".into());
        Ok(served.history.folder(time).join(version.ok_or_else(gone)?.name))
    });
    let response = ServeFile::new(path.await?).try_call(Request::new(Body::empty())).await?;
    Ok(([(CONTENT_TYPE, "application/octet-stream")], response).into_response())
}
