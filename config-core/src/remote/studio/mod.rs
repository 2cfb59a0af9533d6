//! Serves a plain folder in the shape of a published tree, with a page for changing it.

mod changes;
mod conditions;
mod history;
mod reading;
mod served;

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::routing::{get, post, put};

use super::error::Error;
use super::publish::Publisher;
use crate::http::{Guard, HTML, SCRIPT, STYLE, Serving, with_files};
use served::Served;

const FILES: [(&str, &str, &str); 9] = [
    ("/", HTML, include_str!("page/index.html")),
    ("/page.css", STYLE, include_str!("page/page.css")),
    ("/page.js", SCRIPT, include_str!("page/page.js")),
    ("/api.js", SCRIPT, include_str!("page/api.js")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/drafts.js", SCRIPT, include_str!("page/drafts.js")),
    ("/editor.js", SCRIPT, include_str!("page/editor.js")),
    ("/history.js", SCRIPT, include_str!("page/history.js")),
    ("/upload.js", SCRIPT, include_str!("page/upload.js")),
];

/// A server for tuning and assets while a game is being made. Games see each change at their next sync.
///
/// ```
/// # use config_core::remote::{Publisher, Studio};
/// # let temporary = tempfile::tempdir()?;
/// # let folder = temporary.path();
/// let publisher = Publisher::new("my-game", config_core::Config::builder());
/// let server = Studio::new(folder, publisher).listen("127.0.0.1:0")?;
/// println!("open {} to edit; games sync from http://{}", server.url(), server.address());
/// assert!(server.left_out().is_empty());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "call `listen`"]
pub struct Studio {
    folder: PathBuf,
    publisher: Publisher,
    hosts: Vec<String>,
}

/// A studio that is being served.
#[must_use = "serving stops when this is dropped"]
pub struct StudioServer {
    serving: Serving,
    left_out: Vec<String>,
}

impl Studio {
    /// Serves `folder`. The page checks each change as `publisher` would, and with its key the manifest is signed.
    pub fn new(folder: impl Into<PathBuf>, publisher: Publisher) -> Self {
        Self { folder: folder.into(), publisher, hosts: Vec::new() }
    }

    /// Adds a name by which other devices reach this one, beside its IP address.
    pub fn host(mut self, name: impl Into<String>) -> Self {
        self.hosts.push(name.into());
        self
    }

    /// Serves on a thread of its own, at an address such as `127.0.0.1:8700`. Whoever reaches it can read,
    /// and nothing is encrypted. A change needs the token.
    pub fn listen(mut self, address: &str) -> Result<StudioServer, Error> {
        let served = Served::open(&self.folder, self.publisher)?;
        let left_out = served.folder.left_out.clone();
        self.hosts.extend(address.rsplit_once(':').map(|(host, _)| host.to_owned()));
        let routes = with_files(Router::new(), &FILES)
            .route("/manifest.json", get(reading::manifest))
            .route("/blobs/{sha256}", get(reading::content))
            .route("/left-out", get(reading::left_out))
            .route("/tuning-template", get(reading::tuning_template))
            .route("/folder", get(reading::folder_id))
            // What was deleted is not for everybody, and a POST needs the token.
            .route("/history", post(history::list))
            .route("/history/{time}", post(history::content))
            .route("/check-name", post(changes::check_name))
            .route("/access", post(StatusCode::NO_CONTENT))
            .route("/files/{*name}", put(changes::put).delete(changes::delete))
            .route("/rename", post(changes::rename))
            .with_state(Arc::new(tokio::sync::Mutex::new(served)));
        let start = || {
            let guard =
                Guard::new(Some(self.hosts), |request: &Request| !request.method().is_safe())?;
            Serving::start("asset studio", TcpListener::bind(address)?, routes, guard)
        };
        let serving = start()
            .map_err(|error| Error::Refused(format!("cannot listen on {address}: {error}")))?;
        Ok(StudioServer { serving, left_out })
    }
}

impl StudioServer {
    /// The page's address, with the token, which is new for each server. Games need only [`address`](Self::address).
    pub fn url(&self) -> &str {
        &self.serving.url
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.serving.address
    }

    /// Why some files of the folder were no assets at the start.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }
}

impl std::fmt::Debug for StudioServer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("StudioServer").field("address", &self.address()).finish_non_exhaustive()
    }
}
