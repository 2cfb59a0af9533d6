//! Serves routes on a thread of its own. Idle connections cannot use up the process's descriptors.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use axum::{Router, middleware};
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::sync::oneshot;

use super::guard::Guard;

const MAX_CONNECTIONS: usize = 200;
/// A connection that brings no request for this long is closed.
const MAX_IDLE: Duration = Duration::from_secs(10);
const AFTER_FAILED_ACCEPT: Duration = Duration::from_millis(50);

/// Dropping it stops the server.
pub(crate) struct Serving {
    pub address: SocketAddr,
    /// Of its page, with the token.
    pub url: String,
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

struct Connection {
    task: tokio::task::JoinHandle<()>,
    has_asked: Arc<AtomicBool>,
}

impl Serving {
    pub fn start(
        name: &str,
        listener: TcpListener,
        routes: Router,
        guard: Guard,
    ) -> io::Result<Self> {
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let url = format!("http://{address}/?token={}", guard.token);
        let routes = routes.layer(middleware::from_fn_with_state(Arc::new(guard), Guard::check));
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        runtime.spawn(accept(listener, routes));
        let (stop, stopped) = oneshot::channel();
        let thread = thread::Builder::new()
            .name(name.into())
            .spawn(move || drop(runtime.block_on(stopped)))?;
        Ok(Self { address, url, running: Some((stop, thread)) })
    }
}

impl Drop for Serving {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

async fn accept(listener: tokio::net::TcpListener, routes: Router) {
    let mut open: Vec<Connection> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            tokio::time::sleep(AFTER_FAILED_ACCEPT).await;
            continue;
        };
        open.retain(|connection| !connection.task.is_finished());
        if open.len() >= MAX_CONNECTIONS {
            let silent = open.iter().position(|it| !it.has_asked.load(Ordering::Relaxed));
            let oldest = open.remove(silent.unwrap_or(0)).task;
            oldest.abort();
            // Only then is its descriptor free.
            let _ = oldest.await;
        }
        // Otherwise each small answer waits 40 ms for an acknowledgement.
        let _ = stream.set_nodelay(true);
        let (routes, has_asked) =
            (TowerToHyperService::new(routes.clone()), Arc::<AtomicBool>::default());
        let flag = has_asked.clone();
        let service = service_fn(move |request| {
            flag.store(true, Ordering::Relaxed);
            routes.call(request)
        });
        let mut protocol = http1::Builder::new();
        protocol.timer(TokioTimer::new()).header_read_timeout(MAX_IDLE);
        let served = protocol.serve_connection(TokioIo::new(stream), service);
        open.push(Connection { task: tokio::spawn(async { drop(served.await) }), has_asked });
    }
}
