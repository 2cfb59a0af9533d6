//! What the editor's server and the studio's share: the connections, and the guard.

mod guard;
mod listener;

pub(crate) use guard::Guard;
pub(crate) use listener::Serving;

pub(crate) const HTML: &str = "text/html; charset=utf-8";
pub(crate) const STYLE: &str = "text/css; charset=utf-8";
pub(crate) const SCRIPT: &str = "text/javascript; charset=utf-8";

/// Adds a page's own files, each with its path and type.
pub(crate) fn with_files<S: Clone + Send + Sync + 'static>(
    routes: axum::Router<S>,
    files: &[(&'static str, &'static str, &'static str)],
) -> axum::Router<S> {
    files.iter().fold(routes, |routes, &(path, kind, text)| {
        routes.route(path, axum::routing::get(([(axum::http::header::CONTENT_TYPE, kind)], text)))
    })
}
