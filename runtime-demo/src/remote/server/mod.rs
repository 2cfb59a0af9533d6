//! Serves a plain folder in the shape of a published tree, with a page for changing it.

mod changes;
mod guard;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::Bytes;
use axum::extract::{Path, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, put};
use axum::{Json, Router, middleware};
use tokio::sync::Mutex;
use tower_http::services::ServeFile;

use super::blob;
use super::folder::Folder;
use guard::Guard;

type Shared = Arc<Mutex<Served>>;

struct Served {
    folder: Folder,
    /// An asset for each checksum.
    names: HashMap<String, String>,
}

/// A status, and the reason as plain text.
struct Refusal(StatusCode, String);

pub(super) fn serve(root: &std::path::Path, address: &str, mut hosts: Vec<String>) -> Result<()> {
    let mut served = Served { folder: Folder::open(root)?, names: HashMap::new() };
    served.folder.left_out.iter().for_each(|reason| eprintln!("warning: {reason}"));
    served.index();
    hosts.extend(address.rsplit_once(':').map(|(host, _)| host.to_owned()));
    let guard = Arc::new(Guard::new(hosts)?);
    let text = |kind: &'static str, body: &'static str| get(([(CONTENT_TYPE, kind)], body));
    let routes = Router::new()
        .route("/", get(Html(include_str!("page.html"))))
        .route("/page.js", text("text/javascript; charset=utf-8", include_str!("page.js")))
        .route("/page.css", text("text/css; charset=utf-8", include_str!("page.css")))
        .route("/manifest.json", get(manifest))
        .route("/blobs/{sha256}", get(content))
        .route("/left-out", get(left_out))
        .route("/files/{*name}", put(changes::put).delete(changes::delete))
        .layer(middleware::from_fn_with_state(guard.clone(), guard::check))
        .with_state(Arc::new(Mutex::new(served)));
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        let listener = tokio::net::TcpListener::bind(address).await;
        let listener = listener.with_context(|| format!("cannot listen on {address}"))?;
        let bound = listener.local_addr()?;
        println!("assets on http://{bound}/\npage on http://{bound}/?token={}", guard.token);
        // Otherwise each small blob waits 40 ms for an acknowledgement.
        let listener =
            axum::serve::ListenerExt::tap_io(listener, |stream| drop(stream.set_nodelay(true)));
        Ok(axum::serve(listener, routes).await?)
    })
}

impl Served {
    fn index(&mut self) {
        let assets = self.folder.manifest.0.iter();
        self.names = assets.map(|(name, blob)| (blob.sha256.clone(), name.clone())).collect();
    }
}

/// Runs `work` with the folder to itself, on a thread that may wait for the disk.
async fn with_folder<T: Send + 'static>(
    shared: Shared,
    work: impl FnOnce(&mut Served) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let mut served = shared.lock_owned().await;
    tokio::task::spawn_blocking(move || work(&mut served)).await?
}

/// Each request looks at the folder afresh, so a change by hand needs no watcher.
async fn manifest(State(shared): State<Shared>, headers: HeaderMap) -> Result<Response, Refusal> {
    let json = with_folder(shared, |served| {
        served.folder.scan()?;
        served.index();
        Ok(Bytes::from(served.folder.manifest.to_json()?))
    });
    let json = json.await?;
    let tag = format!("\"{}\"", blob::checksum(&json));
    let described =
        [(ETAG, &*tag), (CACHE_CONTROL, "no-cache"), (CONTENT_TYPE, "application/json")];
    if headers.get(IF_NONE_MATCH).is_some_and(|known| known == &tag) {
        return Ok((StatusCode::NOT_MODIFIED, described).into_response());
    }
    Ok((described, json).into_response())
}

/// No asset is served as its own type, so none can run as a page.
async fn content(
    State(shared): State<Shared>,
    Path(sha256): Path<String>,
    request: Request,
) -> Result<Response, Refusal> {
    let path = {
        let served = shared.lock().await;
        let unknown = || Refusal(StatusCode::NOT_FOUND, "no asset has that checksum".into());
        served.folder.path(served.names.get(&sha256).ok_or_else(unknown)?)?
    };
    let response = ServeFile::new(path).try_call(request).await?;
    let described = [(CONTENT_TYPE, "application/octet-stream"), (CACHE_CONTROL, "no-store")];
    Ok((described, response).into_response())
}

async fn left_out(State(shared): State<Shared>) -> Json<Vec<String>> {
    Json(shared.lock().await.folder.left_out.iter().take(20).cloned().collect())
}

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(StatusCode::INTERNAL_SERVER_ERROR, format!("{:#}", error.into()))
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.0, self.1).into_response()
    }
}
