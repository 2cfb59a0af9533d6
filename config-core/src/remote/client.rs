//! The steps of a sync, and the rules of each. `native/blocking.rs` and `page/syncing.rs` take them in turn.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::io::{self, ErrorKind, Read};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::backoff::{Backoff, retry_pause};
use super::blob::Blob;
use super::cache::{Cache, Summary};
use super::error::Error;
use super::manifest::{FILE, MAX_BYTES, now};
use super::messages::{Request, Response};
use super::set::{Set, Verified};
use super::system::{Connection, Instant, random};

pub(super) const AT_A_TIME: usize = 4;

/// The way to one server.
pub struct Client {
    pub(super) connection: Connection,
    /// The folder's URL, and apart from it any query with its `?`.
    server: String,
    query: String,
    patience: Mutex<Patience>,
}

#[derive(Default)]
struct Patience {
    backoff: Backoff,
    /// The end of the pause that the server asked for.
    not_before: Option<Instant>,
}

/// How far a sync has come.
#[derive(Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// An attempt starts.
    #[non_exhaustive]
    Planned {
        /// The names of the assets that it needs, and their sizes in bytes.
        assets: &'a [(&'a str, u64)],
    },
    /// More of an asset arrived.
    #[non_exhaustive]
    Received {
        /// The asset's name.
        name: &'a str,
        /// How many bytes, since the last report of it.
        new_bytes: u64,
    },
}

/// The pauses between the attempts of one sync.
pub(super) struct Pauses(std::ops::Range<u32>);

/// An asset that the cache lacks.
pub(super) struct Wanted<'a> {
    pub name: &'a str,
    pub blob: &'a Blob,
    /// How many of its bytes arrived before a download was cut.
    pub arrived: u64,
}

impl Client {
    /// How long to wait before the next sync, for a game that asks once in each `interval`. It is longer
    /// after failures, heeds `Retry-After`, and differs from game to game.
    #[must_use = "this does not wait"]
    pub fn next_delay(&self, interval: Duration) -> Duration {
        let backoff = self.patience().backoff;
        backoff.pause(interval, self.pause_left(), chance())
    }

    /// The folder's URL, without its query.
    pub fn server(&self) -> &str {
        &self.server
    }

    pub(super) fn with_connection(url: &str, connection: Connection) -> Self {
        let url = url.split('#').next().unwrap_or_default();
        let (server, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        // People paste the address of the manifest itself.
        let server = server.trim_end_matches(FILE).trim_end_matches('/').to_owned();
        Self { connection, server, query: query.into(), patience: Mutex::default() }
    }

    pub(super) fn begin(&self) -> Result<Pauses, Error> {
        self.check_pause()?;
        Ok(Pauses(1..self.patience().backoff.attempts()))
    }

    pub(super) fn end(&self, outcome: Result<Summary, Error>) -> Result<Summary, Error> {
        let backoff = &mut self.patience().backoff;
        backoff.failures = if outcome.is_ok() { 0 } else { backoff.failures.saturating_add(1) };
        outcome
    }

    pub(super) fn manifest_request(&self, known: &Verified) -> Result<Request, Error> {
        self.request(FILE, self.conditions(known).into())
    }

    pub(super) fn blob_request(&self, asset: &Wanted) -> Result<Request, Error> {
        let range = ("range".into(), format!("bytes={}-", asset.arrived));
        self.request(&asset.blob.name(), Vec::from_iter((asset.arrived > 0).then_some(range)))
    }

    /// Every answer comes here first.
    pub(super) fn unless_busy(&self, response: Response) -> Result<Response, Error> {
        match (response.status, response.retry_after()) {
            (400.., Some(retry_after)) if !retry_after.is_zero() => {
                self.patience().not_before = Some(Instant::now() + retry_after);
                Err(Error::Busy { retry_after })
            }
            (429, _) => Err(Error::Busy { retry_after: Duration::ZERO }),
            _ => Ok(response),
        }
    }

    /// The server's set, if this device may take it after `known`.
    pub(super) fn take_manifest(
        &self,
        cache: &Cache,
        known: &Verified,
        response: Response,
    ) -> Result<Set, Error> {
        let set = match response.status {
            304 if !self.conditions(known).is_empty() => known.set.clone(),
            200 => self.read_manifest(cache, response, known)?,
            status => return Err(Error::Status { name: FILE.into(), status }),
        };
        let claims = Some(&set.manifest.claims).filter(|_| cache.trust.needs_signature());
        match claims.map(|claims| (claims.serial.unwrap_or(0), claims.expires)) {
            Some((found, _)) if found < known.serial => {
                Err(Error::OlderSerial { found, known: known.serial })
            }
            Some((_, Some(expires))) if expires <= now() => Err(Error::Expired),
            _ => Ok(set),
        }
    }

    fn read_manifest(
        &self,
        cache: &Cache,
        mut response: Response,
        known: &Verified,
    ) -> Result<Set, Error> {
        let mut bytes = Vec::new();
        let read = response.body.read_to_end(&mut bytes);
        read.map_err(Error::of_download(FILE))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::BadManifest(format!("it is over {} MiB", MAX_BYTES >> 20)));
        }
        if bytes.trim_ascii_start().starts_with(b"<") {
            let why = "it is a web page, as from a wrong URL or a network's login";
            return Err(Error::BadManifest(why.into()));
        }
        let is_signed = cache.trust.needs_signature();
        // A server without conditional requests sends the same file each time.
        let is_known =
            is_signed && known.set.signed.as_ref().is_some_and(|file| file.as_bytes() == bytes);
        let manifest = if is_known {
            known.set.manifest.clone()
        } else {
            cache.trust.open(&bytes, &cache.game)?
        };
        let signed = String::from_utf8(bytes).ok().filter(|_| is_signed);
        let conditions = Vec::from_iter(response.condition());
        Ok(Set { server: self.server.clone(), conditions, manifest, signed, ..Set::default() })
    }

    fn conditions<'a>(&self, known: &'a Verified) -> &'a [(String, String)] {
        if known.set.server == self.server { &known.set.conditions } else { &[] }
    }

    fn request(&self, path: &str, headers: Vec<(String, String)>) -> Result<Request, Error> {
        self.check_pause()?;
        Ok(Request { url: format!("{}/{path}{}", self.server, self.query), headers })
    }

    fn check_pause(&self) -> Result<(), Error> {
        let retry_after = self.pause_left();
        if retry_after.is_zero() { Ok(()) } else { Err(Error::Busy { retry_after }) }
    }

    fn pause_left(&self) -> Duration {
        self.patience()
            .not_before
            .map_or(Duration::ZERO, |end| end.saturating_duration_since(Instant::now()))
    }

    fn patience(&self) -> MutexGuard<'_, Patience> {
        self.patience.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pauses {
    /// How long to wait for the next attempt. It gives `error` back if there is to be none.
    pub fn after(&mut self, error: Error) -> Result<Duration, Error> {
        let may_pass = matches!(error, Error::Download { .. } | Error::Status { .. });
        self.0
            .next()
            .filter(|_| may_pass)
            .map(|attempt| retry_pause(attempt, chance()))
            .ok_or(error)
    }
}

impl<'a> Wanted<'a> {
    /// All that `cache` lacks of `set`, each content once. Their checksums are added to `fetched`.
    pub fn plan(
        cache: &Cache,
        set: &'a Set,
        fetched: &mut HashSet<String>,
        report: &dyn Fn(Progress),
    ) -> Vec<Self> {
        let distinct = set.manifest.assets.iter().map(|(name, blob)| (&blob.sha256, (name, blob)));
        let mut wanted = Vec::new();
        for (name, blob) in distinct.collect::<BTreeMap<_, _>>().into_values() {
            if !cache.storage.holds(blob) {
                // No server can be asked for the rest of a whole file.
                let arrived = Some(cache.storage.part_size(blob)).filter(|it| *it < blob.size);
                wanted.push(Self { name, blob, arrived: arrived.unwrap_or(0) });
                fetched.insert(blob.sha256.clone());
            }
        }
        if !wanted.is_empty() {
            // Or else what arrived for each set that was never completed would pile up.
            cache.sweep(Some(set));
        }
        let assets: Vec<_> = wanted.iter().map(|it| (it.name, it.blob.size)).collect();
        report(Progress::Planned { assets: &assets });
        wanted
    }

    /// Fails unless the body of `response` is the asset, or the rest of it.
    pub fn begin(
        &self,
        cache: &Cache,
        response: &Response,
        report: &dyn Fn(Progress),
    ) -> Result<(), Error> {
        let refusal = Error::Status { name: self.name.into(), status: response.status };
        match response.status {
            206 if self.arrived > 0 && !response.is_gzipped() => self.report(self.arrived, report),
            200 => cache.storage.remove_part(self.blob),
            // The server has the file in another form, so the next attempt asks for all of it.
            206 | 416 => {
                cache.storage.remove_part(self.blob);
                return Err(refusal);
            }
            _ => return Err(refusal),
        }
        Ok(())
    }

    pub fn report(&self, new_bytes: u64, report: &dyn Fn(Progress)) {
        if new_bytes > 0 {
            report(Progress::Received { name: self.name, new_bytes });
        }
    }

    /// Comes after the body has been `added` to the blob's part. If it was cut short, the next attempt goes on from there.
    pub fn finish(&self, cache: &Cache, added: io::Result<()>) -> Result<(), Error> {
        let stored = added.and_then(|()| cache.storage.finish_part(self.blob));
        if stored.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::InvalidData) {
            cache.storage.remove_part(self.blob);
        }
        stored.map_err(Error::of_download(self.name))
    }
}

/// From 0 to 1.
fn chance() -> f64 {
    random() as f64 / u64::MAX as f64
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Client").field(&self.server).finish()
    }
}
