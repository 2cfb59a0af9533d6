//! Keeps strangers out, and other web sites from using a visitor's browser.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::*;
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use constant_time_eq::constant_time_eq;

pub(crate) struct Guard {
    pub token: String,
    /// The server's names beside its addresses. `None` if it answers only at a loopback address.
    names: Option<Vec<String>>,
    needs_token: fn(&Request) -> bool,
}

impl Guard {
    pub fn new(names: Option<Vec<String>>, needs_token: fn(&Request) -> bool) -> io::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self { token: format!("{:032x}", u128::from_le_bytes(random)), names, needs_token })
    }

    pub(super) async fn check(
        State(guard): State<Arc<Self>>,
        request: Request,
        next: Next,
    ) -> Response {
        let mut response = match guard.objection(&request) {
            Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
            None => next.run(request).await,
        };
        response.headers_mut().entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
        let policy = [
            (
                CONTENT_SECURITY_POLICY,
                "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
            ),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (REFERRER_POLICY, "same-origin"),
        ];
        (policy, response).into_response()
    }

    fn objection(&self, request: &Request) -> Option<&'static str> {
        let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        let host = header(HOST).and_then(|host| Authority::try_from(host).ok());
        let Some(host) = host.filter(|host| self.is_ours(host.host())) else {
            return Some(match self.names {
                Some(_) => "Use the server's IP address, or start it with --host NAME.",
                None => "This server answers only at a loopback address.",
            });
        };
        if header(ORIGIN).is_some_and(|origin| origin != format!("http://{host}").as_bytes()) {
            return Some("The request comes from another site.");
        }
        let in_header = header(AUTHORIZATION).and_then(|given| given.strip_prefix(b"Bearer "));
        let in_query = || Some(request.uri().query()?.strip_prefix("token=")?.as_bytes());
        let has_token = in_header
            .or_else(in_query)
            .is_some_and(|given| constant_time_eq(given, self.token.as_bytes()));
        (!has_token && (self.needs_token)(request))
            .then_some("Open the whole address that was printed, with its token.")
    }

    /// Any site can point a name of its own at this machine, but it cannot be an address.
    fn is_ours(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || self.names.is_some(),
            Err(_) => {
                host == "localhost"
                    || self.names.iter().flatten().any(|it| it.eq_ignore_ascii_case(host))
            }
        }
    }
}
