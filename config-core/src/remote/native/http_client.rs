//! The transport that comes with the library.

use std::io::Read;
use std::net::IpAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;
use std::{env, io};

use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Proxy, ProxyProtocol};

use crate::remote::client::AT_A_TIME;
use crate::remote::{Client, Error, Request, Response};

impl Client {
    /// The way to the server at `url`, over HTTP or HTTPS with the system's certificates, or on Android with Mozilla's.
    /// `timeout` is for connecting, and for each silence after that. In a web page it goes through `fetch`.
    ///
    /// # Errors
    /// If `url` is no such URL.
    pub fn new(url: &str, timeout: Duration) -> Result<Self, Error> {
        let uri = url.split('#').next().and_then(|url| url.parse::<Uri>().ok());
        let Some(uri) = uri.filter(|uri| matches!(uri.scheme_str(), Some("http" | "https"))) else {
            let shown = url.split('?').next().unwrap_or_default();
            return Err(Error::Refused(format!(
                "the server's URL, {shown:?}, must start with http:// or https://, and have no spaces"
            )));
        };
        // Android's own check of certificates panics unless the game has set it up through JNI.
        let roots = if cfg!(target_os = "android") {
            RootCerts::WebPki
        } else {
            RootCerts::PlatformVerifier
        };
        #[allow(deprecated, reason = "the other provider is a large C library to build")]
        let tls = TlsConfig::builder()
            .root_certs(roots)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let agent: ureq::Agent = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .https_only(uri.scheme_str() == Some("https"))
            .http_status_as_error(false)
            .proxy(proxy_for(&uri))
            .max_idle_connections_per_host(AT_A_TIME)
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_per_read(Some(timeout))
            .build()
            .into();
        let transport = move |request: &Request| without_panic(|| get(&agent, request));
        Ok(Self::with_transport(url, timeout, transport))
    }
}

fn get(agent: &ureq::Agent, Request { url, headers }: &Request) -> io::Result<Response> {
    // ureq would panic. Going round the proxy is no answer, since the player may depend on it.
    let protocol = agent.config().proxy().map(Proxy::protocol);
    if protocol.is_some_and(|it| !matches!(it, ProxyProtocol::Http | ProxyProtocol::Https)) {
        let reason =
            "a proxy variable names a SOCKS proxy, and only HTTP and HTTPS proxies can be used";
        return Err(io::Error::new(io::ErrorKind::Unsupported, reason));
    }
    let request =
        headers.iter().fold(agent.get(url), |request, (name, value)| request.header(name, value));
    let (head, body) = request.call().map_err(ureq::Error::into_io)?.into_parts();
    let headers =
        head.headers.iter().filter_map(|(name, value)| Some((name, value.to_str().ok()?)));
    let response = Response::new(head.status.as_u16(), Body(body.into_reader()));
    Ok(headers.fold(response, |response, (name, value)| response.with_header(name.as_str(), value)))
}

/// The client's dependencies handle what any server sends. If one of them panics, only the download fails.
fn without_panic<T>(call: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(call));
    outcome.unwrap_or_else(|_| Err(io::Error::other("the HTTP client failed")))
}

struct Body<R>(R);

impl<R: Read> Read for Body<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        without_panic(|| self.0.read(buffer))
    }
}

/// ureq would take any proxy variable for every scheme, and for this machine too.
fn proxy_for(uri: &Uri) -> Option<Proxy> {
    let host = uri.host()?.trim_matches(['[', ']']);
    let is_loopback = host.eq_ignore_ascii_case("localhost")
        || host.parse().is_ok_and(|it: IpAddr| it.is_loopback());
    if is_loopback || Proxy::try_from_env()?.is_no_proxy(uri) {
        return None;
    }
    let names = [format!("{}_proxy", uri.scheme_str()?), "all_proxy".into()];
    let mut names = names.into_iter().flat_map(|name| [name.clone(), name.to_uppercase()]);
    names.find_map(|name| Proxy::new(&env::var(name).ok()?).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_in_a_body_is_an_error() {
        struct Faulty;
        impl Read for Faulty {
            fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
                panic!("as a dependency might")
            }
        }
        assert_eq!(
            io::read_to_string(Body(Faulty)).unwrap_err().to_string(),
            "the HTTP client failed"
        );
    }

    #[test]
    fn a_socks_proxy_is_an_error() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let proxy = Proxy::new(&format!("socks5://{address}")).ok();
        let agent = ureq::Agent::config_builder().proxy(proxy).build().into();
        let request = Request { url: format!("http://{address}/"), headers: Vec::new() };
        assert!(get(&agent, &request).unwrap_err().to_string().contains("SOCKS"));
    }
}
