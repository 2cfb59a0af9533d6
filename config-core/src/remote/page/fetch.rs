//! One request through the browser's `fetch`.

use std::io::{self, ErrorKind};
use std::pin::pin;
use std::time::Duration;

use futures_util::future::{Either, select};
use js_sys::wasm_bindgen::{JsCast, JsValue};
use js_sys::{Promise, Uint8Array};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortController, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestCache,
    RequestInit,
};

use crate::remote::messages::{Pace, Request, Response};
use crate::userdata::sleep;

/// The browser tells a page no more than that a request failed.
const ADVICE: &str =
    "is the device offline, or does a host of another origin lack Access-Control-Allow-Origin?";

/// The body of an answer, as it arrives. Dropping it ends the request.
pub(super) struct Body {
    /// `None` if the answer has no body.
    reader: Option<ReadableStreamDefaultReader>,
    timeout: Duration,
    pace: Pace,
    controller: AbortController,
}

/// The response is without its body. `timeout` is for each silence.
pub(super) async fn get(
    request: &Request,
    cache: RequestCache,
    timeout: Duration,
) -> io::Result<(Response, Body)> {
    let window = web_sys::window()
        .ok_or_else(|| io::Error::other("a sync needs a page, and not a worker"))?;
    let (options, headers) = (RequestInit::new(), Headers::new().map_err(failure)?);
    // Any other header needs a host of another origin to answer `OPTIONS`, which static hosts do not. With `NoCache`,
    // the browser itself asks whether a file has changed.
    for (name, value) in request.headers.iter().filter(|(name, _)| name == "range") {
        headers.set(name, value).map_err(failure)?;
    }
    let (controller, pace) =
        (AbortController::new().map_err(failure)?, Pace::starting_now(timeout.saturating_mul(3)));
    options.set_headers(&headers);
    options.set_cache(cache);
    options.set_signal(Some(&controller.signal()));
    let mut body = Body { reader: None, timeout, pace, controller };

    let answer = in_time(window.fetch_with_str_and_init(&request.url, &options), timeout).await?;
    let answer: web_sys::Response = answer.unchecked_into();
    body.reader = answer.body().map(|stream| stream.get_reader().unchecked_into());
    let response = Response::new(answer.status(), io::empty());
    let pause = answer.headers().get("retry-after").ok().flatten().unwrap_or_default();
    Ok((response.with_header("retry-after", &pause), body))
}

impl Body {
    /// Hands on each piece, up to one byte past `limit`. The browser has decoded them.
    pub async fn read(
        mut self,
        limit: u64,
        mut take: impl FnMut(&[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        while let Some(reader) = self.reader.as_ref().filter(|_| self.pace.received <= limit) {
            self.pace.check()?;
            let next: ReadableStreamReadResult =
                in_time(reader.read(), self.timeout).await?.unchecked_into();
            let Ok(piece) = next.get_value().dyn_into::<Uint8Array>() else { break };
            let room = (limit + 1 - self.pace.received) as u32;
            let piece = piece.subarray(0, room).to_vec();
            self.pace.received += piece.len() as u64;
            take(&piece)?;
        }
        Ok(())
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.controller.abort();
    }
}

async fn in_time(promise: Promise, timeout: Duration) -> io::Result<JsValue> {
    match select(JsFuture::from(promise), pin!(sleep(timeout))).await {
        Either::Left((outcome, _)) => outcome.map_err(failure),
        Either::Right(_) => {
            Err(io::Error::new(ErrorKind::TimedOut, "timeout: the server is silent"))
        }
    }
}

/// The browser's own message may hold the URL, whose query may be a secret.
fn failure(_: JsValue) -> io::Error {
    io::Error::other(format!("the request failed: {ADVICE}"))
}
