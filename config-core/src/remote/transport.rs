//! The one thing that a client needs of HTTP, and the limits on what comes back.

use std::fmt;
use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant, SystemTime};

use flate2::read::MultiGzDecoder;

/// A body that averages fewer bytes a second counts as stalled.
const MIN_RATE: u64 = 4096;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// A game's own HTTP client, for [`Client::with_transport`](super::Client::with_transport). A closure will do.
///
/// It is called from up to four threads at once. It follows redirects, and gives up on a server that is
/// silent. It returns an answer of any status as `Ok`.
pub trait Transport: Send + Sync + 'static {
    /// Sends a `GET`.
    fn get(&self, request: &Request) -> io::Result<Response>;
}

impl<F: Fn(&Request) -> io::Result<Response> + Send + Sync + 'static> Transport for F {
    fn get(&self, request: &Request) -> io::Result<Response> {
        self(request)
    }
}

/// What a [`Transport`] is to send.
#[derive(Debug)]
#[non_exhaustive]
pub struct Request {
    /// The whole URL.
    pub url: String,
    /// Names and values.
    pub headers: Vec<(String, String)>,
}

/// What a server answered.
pub struct Response {
    pub(super) status: u16,
    headers: Vec<(String, String)>,
    body: Box<dyn Read>,
}

impl Response {
    /// Without headers.
    pub fn new(status: u16, body: impl Read + 'static) -> Self {
        Self { status, headers: Vec::new(), body: Box::new(body) }
    }

    /// Adds a header. The client reads `ETag`, `Last-Modified`, `Retry-After` and `Content-Encoding`.
    /// Leave out the last if the body has been decoded already.
    #[must_use]
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_ascii_lowercase(), value.trim().into()));
        self
    }

    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given == name).map(|(_, value)| &**value)
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after")?;
        let date = || httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok();
        Some(text.parse().map(Duration::from_secs).ok().or_else(date)?.min(MAX_RETRY_AFTER))
    }

    /// The decoded body. It ends one byte past `limit`, and fails once it is `grace` behind the lowest rate.
    pub(super) fn into_body(self, limit: u64, grace: Duration) -> impl Read {
        let encoding = self.header("content-encoding").unwrap_or_default().to_ascii_lowercase();
        let is_gzipped = matches!(&*encoding, "gzip" | "x-gzip");
        // Compressing can also make a file a little longer.
        let raw = Paced { body: self.body, start: Instant::now(), grace, received: 0 }
            .take(limit + limit / 100 + 4096);
        let decoded: Box<dyn Read> =
            if is_gzipped { Box::new(MultiGzDecoder::new(raw)) } else { Box::new(raw) };
        decoded.take(limit + 1)
    }
}

struct Paced {
    body: Box<dyn Read>,
    start: Instant,
    grace: Duration,
    received: u64,
}

impl Read for Paced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if is_stalled(self.received, self.start.elapsed().saturating_sub(self.grace)) {
            let why = format!("timeout: it comes at under {} KiB/s", MIN_RATE >> 10);
            return Err(io::Error::new(ErrorKind::TimedOut, why));
        }
        let count = self.body.read(buffer)?;
        self.received += count as u64;
        Ok(count)
    }
}

fn is_stalled(received: u64, elapsed: Duration) -> bool {
    elapsed.as_secs() > received / MIN_RATE
}

impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Response").field("status", &self.status).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_member_of_a_gzip_body_is_decoded() {
        let member =
            |text: &'static str| flate2::read::GzEncoder::new(text.as_bytes(), Default::default());
        let response = Response::new(200, member("a").chain(member("b")))
            .with_header("Content-Encoding", "X-Gzip");
        assert_eq!(
            io::read_to_string(response.into_body(9, Duration::from_secs(60))).unwrap(),
            "ab"
        );
    }

    #[test]
    fn only_the_rate_decides_whether_a_body_has_stalled() {
        let stalls = |rate: u64| {
            (0..300).any(|second| is_stalled(rate * second, Duration::from_secs(second)))
        };
        assert_eq!([7000, 4096, 4000].map(stalls), [false, false, true]);
    }
}
