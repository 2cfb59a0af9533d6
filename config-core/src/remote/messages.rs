//! A request and its answer, and the limits on what comes back.

use std::fmt;
use std::io::{self, ErrorKind, Read};
use std::time::{Duration, UNIX_EPOCH};

use super::manifest::now;
use super::system::Instant;

/// A body that averages fewer bytes a second counts as stalled.
const MIN_RATE: u64 = 4096;
/// In seconds. Each publish dates its manifest at least a second after the last, so a few in a row run ahead of the clock.
const CLOCK_SLACK: u64 = 10;
const MAX_RETRY_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// What a `Transport` is to send.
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
    pub(super) body: Box<dyn Read>,
}

impl Response {
    /// Without headers.
    pub fn new(status: u16, body: impl Read + 'static) -> Self {
        Self { status, headers: Vec::new(), body: Box::new(body) }
    }

    /// Adds a header. The client reads `ETag`, `Last-Modified`, `Date`, `Retry-After` and `Content-Encoding`.
    /// Leave out the last if the body has been decoded already.
    #[must_use]
    pub fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_ascii_lowercase(), value.trim().into()));
        self
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given == name).map(|(_, value)| &**value)
    }

    /// In seconds since 1970.
    fn date(&self, name: &str) -> Option<u64> {
        let time = httpdate::parse_http_date(self.header(name)?).ok()?;
        Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
    }

    pub(super) fn retry_after(&self) -> Option<Duration> {
        let until_date = || self.date("retry-after")?.checked_sub(now());
        let seconds = self.header("retry-after")?.parse().ok().or_else(until_date)?;
        Some(Duration::from_secs(seconds).min(MAX_RETRY_AFTER))
    }

    /// The header that asks the server whether this file has changed.
    pub(super) fn condition(&self) -> Option<(String, String)> {
        if let Some(tag) = self.header("etag") {
            return Some(("if-none-match".into(), tag.into()));
        }
        // A file from a machine whose clock is ahead would make every later one look unchanged.
        let latest = self.date("date").unwrap_or_else(now).saturating_add(CLOCK_SLACK);
        let is_past = self.date("last-modified")? <= latest;
        is_past.then_some(("if-modified-since".into(), self.header("last-modified")?.into()))
    }

    pub(super) fn is_gzipped(&self) -> bool {
        let encoding = self.header("content-encoding").unwrap_or_default().to_ascii_lowercase();
        matches!(&*encoding, "gzip" | "x-gzip")
    }
}

/// The lowest rate for a body, which may fall `grace` behind it.
pub(super) struct Pace {
    start: Instant,
    grace: Duration,
    pub received: u64,
}

impl Pace {
    pub fn starting_now(grace: Duration) -> Self {
        Self { start: Instant::now(), grace, received: 0 }
    }

    pub fn check(&self) -> io::Result<()> {
        if is_stalled(self.received, self.start.elapsed().saturating_sub(self.grace)) {
            let why = format!("timeout: it comes at under {} KiB/s", MIN_RATE >> 10);
            return Err(io::Error::new(ErrorKind::TimedOut, why));
        }
        Ok(())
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
    fn only_the_rate_decides_whether_a_body_has_stalled() {
        let stalls = |rate: u64| {
            (0..300).any(|second| is_stalled(rate * second, Duration::from_secs(second)))
        };
        assert_eq!([7000, 4096, 4000].map(stalls), [false, false, true]);
    }
}
