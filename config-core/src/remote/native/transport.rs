//! The one thing that a client needs of HTTP, and the decoding of the bodies that it gives.

use std::io::{self, Read};
use std::time::Duration;

use flate2::read::MultiGzDecoder;

use crate::remote::messages::{Pace, Request, Response};

/// A game's own HTTP client, for [`Client::with_transport`](crate::remote::Client::with_transport). A closure will do.
///
/// It is called from up to four threads at once. It follows redirects, and gives up on a server that is
/// silent. It sends all of the request's headers, and returns an answer of any status as `Ok`.
pub trait Transport: Send + Sync + 'static {
    /// Sends a `GET`.
    fn get(&self, request: &Request) -> io::Result<Response>;
}

impl<F: Fn(&Request) -> io::Result<Response> + Send + Sync + 'static> Transport for F {
    fn get(&self, request: &Request) -> io::Result<Response> {
        self(request)
    }
}

impl Response {
    /// Its body is then decoded, ends one byte past `limit`, and fails once it is `grace` behind the lowest rate.
    pub(super) fn decoded(mut self, limit: u64, grace: Duration) -> Self {
        let is_gzipped = self.is_gzipped();
        // Compressing can also make a file a little longer.
        let raw = Paced(self.body, Pace::starting_now(grace)).take(limit + limit / 100 + 4096);
        let decoded: Box<dyn Read> =
            if is_gzipped { Box::new(MultiGzDecoder::new(raw)) } else { Box::new(raw) };
        self.body = Box::new(decoded.take(limit + 1));
        self
    }
}

struct Paced(Box<dyn Read>, Pace);

impl Read for Paced {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(body, pace) = self;
        pace.check()?;
        body.read(buffer).inspect(|count| pace.received += *count as u64)
    }
}
