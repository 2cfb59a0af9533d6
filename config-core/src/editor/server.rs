//! HTTP: the page's files, one route for its requests, and the guards on both.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::*;
use axum::http::uri::Authority;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use constant_time_eq::constant_time_eq;
use tokio::sync::oneshot;

use super::session::{Call, Session};

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 8] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/style.css", "text/css; charset=utf-8", include_str!("page/style.css")),
    ("/api.js", SCRIPT, include_str!("page/api.js")),
    ("/controls.js", SCRIPT, include_str!("page/controls.js")),
    ("/dom.js", SCRIPT, include_str!("page/dom.js")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/row.js", SCRIPT, include_str!("page/row.js")),
    ("/save.js", SCRIPT, include_str!("page/save.js")),
];

/// An editor that is being served.
#[must_use = "serving stops when this is dropped"]
pub struct Server {
    address: SocketAddr,
    url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

impl Server {
    /// What to open in a browser. It holds the token, which is new for each server.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The address that was bound.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub(super) fn start(session: Session, address: impl ToSocketAddrs) -> io::Result<Self> {
        let addresses: Vec<_> = address.to_socket_addrs()?.collect();
        if addresses.iter().any(|address| !address.ip().is_loopback()) {
            return Err(io::Error::new(ErrorKind::InvalidInput, "the editor binds loopback only"));
        }
        let listener = TcpListener::bind(&addresses[..])?;
        listener.set_nonblocking(true)?;
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        let (address, token) = (listener.local_addr()?, u128::from_le_bytes(random));
        let query = format!("token={token:032x}");
        let url = format!("http://{address}/?{query}");

        let add = |routes: Router<_>, (path, kind, text)| {
            routes.route(path, get(([(CONTENT_TYPE, kind)], text)))
        };
        let routes = (FILES.into_iter().fold(Router::new(), add).route("/api", post(call)))
            .layer(middleware::from_fn_with_state(query, guard))
            .with_state(Arc::new(Mutex::new(session)));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        runtime.spawn(axum::serve(listener, routes).into_future());
        let (stop, stopped) = oneshot::channel();
        let serve = move || drop(runtime.block_on(stopped));
        let thread = thread::Builder::new().name("settings editor".into()).spawn(serve)?;
        Ok(Self { address, url, running: Some((stop, thread)) })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Server").field("address", &self.address).finish_non_exhaustive()
    }
}

/// `Json` refuses a body over 2 MiB, or nested over 128 deep.
async fn call(State(session): State<Arc<Mutex<Session>>>, Json(call): Json<Call>) -> Response {
    match session.lock().unwrap_or_else(PoisonError::into_inner).answer(call) {
        Ok(answer) => Json(answer).into_response(),
        Err(error) => (StatusCode::CONFLICT, error.to_string()).into_response(),
    }
}

async fn guard(State(query): State<String>, request: Request, next: Next) -> Response {
    let response = match objection(&request, &query) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    let policy = [
        (CONTENT_SECURITY_POLICY, "default-src 'self'; img-src data:; frame-ancestors 'none'"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    (policy, response).into_response()
}

fn objection(request: &Request, query: &str) -> Option<&'static str> {
    let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
    // Any site can point a name of its own at loopback.
    let is_local = |host: &Authority| match host.host().trim_matches(['[', ']']) {
        "localhost" => true,
        name => name.parse().is_ok_and(|address: IpAddr| address.is_loopback()),
    };
    let Some(host) = header(HOST).and_then(|host| Authority::try_from(host).ok()).filter(is_local)
    else {
        return Some("The editor answers only at a loopback address.");
    };
    if header(ORIGIN).is_some_and(|origin| origin != format!("http://{host}").as_bytes()) {
        return Some("The request comes from another site.");
    }
    // Scripts and styles are the same for every game, and an import cannot carry a token.
    let is_public = FILES[1..].iter().any(|(path, ..)| *path == request.uri().path());
    let given = request.uri().query().unwrap_or_default();
    (!is_public && !constant_time_eq(given.as_bytes(), query.as_bytes()))
        .then_some("Open the whole address that was printed, with its token.")
}
