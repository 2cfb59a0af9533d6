//! HTTP: the page's files, and one route for its requests.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::{Arc, Mutex, PoisonError};

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};

use super::session::{Call, Session};
use crate::http::{Guard, HTML, SCRIPT, STYLE, Serving, with_files};

const FILES: [(&str, &str, &str); 10] = [
    ("/", HTML, include_str!("page/index.html")),
    ("/style.css", STYLE, include_str!("page/style.css")),
    ("/api.js", SCRIPT, include_str!("page/api.js")),
    ("/controls.js", SCRIPT, include_str!("page/controls.js")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/row.js", SCRIPT, include_str!("page/row.js")),
    ("/save.js", SCRIPT, include_str!("page/save.js")),
    ("/search.js", SCRIPT, include_str!("page/search.js")),
    ("/viewpoint.js", SCRIPT, include_str!("page/viewpoint.js")),
];

/// An editor that is being served.
#[must_use = "serving stops when this is dropped"]
pub struct Server {
    serving: Serving,
}

impl Server {
    /// What to open in a browser. It holds the token, which is new for each server.
    pub fn url(&self) -> &str {
        &self.serving.url
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.serving.address
    }

    pub(super) fn start(session: Session, address: impl ToSocketAddrs) -> io::Result<Self> {
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        if addresses.iter().any(|address| !address.ip().is_loopback()) {
            return Err(io::Error::new(ErrorKind::InvalidInput, "the editor binds loopback only"));
        }
        let routes = with_files(Router::new(), &FILES).route("/api", post(call));
        let routes = routes.with_state(Arc::new(Mutex::new(session)));
        let (listener, guard) =
            (TcpListener::bind(&addresses[..])?, Guard::new(None, needs_token)?);
        Serving::start("settings editor", listener, routes, guard).map(|serving| Self { serving })
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Server").field("address", &self.address()).finish_non_exhaustive()
    }
}

/// `Json` refuses a body over 2 MiB, or nested over 128 deep.
async fn call(State(session): State<Arc<Mutex<Session>>>, Json(call): Json<Call>) -> Response {
    match session.lock().unwrap_or_else(PoisonError::into_inner).answer(call) {
        Ok(answer) => Json(answer).into_response(),
        // The page shows it beside a control, where a file's lines would only be in the way.
        Err(error @ crate::Error::Load(_)) => {
            (StatusCode::CONFLICT, format!("{error:#}")).into_response()
        }
        Err(error) => (StatusCode::CONFLICT, error.to_string()).into_response(),
    }
}

/// Scripts and styles are the same for every game, and an import cannot carry a token.
fn needs_token(request: &Request) -> bool {
    !FILES[1..].iter().any(|(path, ..)| *path == request.uri().path())
}
