//! Keeps strangers from changing assets, and other web sites from using a visitor's browser.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::*;
use axum::http::uri::Authority;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use constant_time_eq::constant_time_eq;

pub(super) struct Guard {
    pub token: String,
    hosts: Vec<String>,
}

impl Guard {
    pub fn new(mut hosts: Vec<String>) -> anyhow::Result<Self> {
        let mut random = [0; 16];
        getrandom::fill(&mut random)?;
        hosts.push("localhost".into());
        Ok(Self { token: hex::encode(random), hosts })
    }

    fn objection(&self, request: &Request) -> Option<&'static str> {
        let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        let Some(host) = header(HOST).and_then(|host| Authority::try_from(host).ok()) else {
            return Some("the request names no host");
        };
        // Any site can point a name of its own at this address, but it cannot be an address.
        let is_address = host.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
        let expected = format!("Bearer {}", self.token);
        if !is_address && !self.hosts.iter().any(|name| name.eq_ignore_ascii_case(host.host())) {
            Some("use the server's IP address, or start it with --host NAME")
        } else if header(ORIGIN).is_some_and(|origin| origin != format!("http://{host}").as_bytes())
        {
            Some("the request comes from another site")
        } else if request.method().is_safe()
            || header(AUTHORIZATION)
                .is_some_and(|given| constant_time_eq(given, expected.as_bytes()))
        {
            None
        } else {
            Some("a change needs the token: open the address that the server printed")
        }
    }
}

pub(super) async fn check(
    State(guard): State<Arc<Guard>>,
    request: Request,
    next: Next,
) -> Response {
    let response = match guard.objection(&request) {
        Some(reason) => (StatusCode::FORBIDDEN, reason).into_response(),
        None => next.run(request).await,
    };
    let policy = [
        (CONTENT_SECURITY_POLICY, "default-src 'self'; frame-ancestors 'none'"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
    ];
    (policy, response).into_response()
}
