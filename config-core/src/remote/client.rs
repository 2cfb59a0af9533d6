//! Brings the cache up to date with a server.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::backoff::{Backoff, retry_pause};
use super::blob::Blob;
use super::cache::{Cache, Summary};
use super::downloads::{holds, seal_time};
use super::error::Error;
use super::manifest::{FILE, MAX_BYTES, now};
use super::set::{STAGED, Set, Verified};
use super::transport::{Request, Response, Transport};

pub(super) const AT_A_TIME: usize = 4;

/// The way to one server. Its calls block, so a game makes them on a thread of its own.
pub struct Client {
    transport: Box<dyn Transport>,
    /// The folder's URL, and apart from it any query with its `?`.
    server: String,
    query: String,
    timeout: Duration,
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

type Report<'a> = &'a (dyn Fn(Progress) + Sync);

impl Client {
    /// The way to the folder at `url`, which holds `manifest.json`, through the game's own HTTP client. Any
    /// query goes with each request. A body may fall twice `timeout` behind the lowest rate, of 4 KiB/s.
    pub fn with_transport(url: &str, timeout: Duration, transport: impl Transport) -> Self {
        let url = url.split('#').next().unwrap_or_default();
        let (server, query) = url.split_at(url.find('?').unwrap_or(url.len()));
        // People paste the address of the manifest itself.
        let server = server.trim_end_matches(FILE).trim_end_matches('/').to_owned();
        Self {
            transport: Box::new(transport),
            server,
            query: query.into(),
            timeout,
            patience: Mutex::default(),
        }
    }

    /// Fetches what the cache lacks, and then switches it to the server's set. For the running game's
    /// settings, follow it with [`Config::apply_remote`](crate::Config::apply_remote).
    ///
    /// # Errors
    /// The old set is then whole and in use, and what did arrive serves the next sync.
    pub fn sync(&self, cache: &Cache, report: impl Fn(Progress) + Sync) -> Result<Summary, Error> {
        self.run(cache, &report, false)
    }

    /// As [`sync`](Self::sync), but the old set stays in use, also after a restart, until [`Cache::activate`].
    ///
    /// ```
    /// # #[cfg(feature = "publish")] {
    /// # use config_core::remote::*;
    /// # let temporary = tempfile::tempdir()?;
    /// # let folder = temporary.path();
    /// # let (assets, site) = (folder.join("assets"), folder.join("site"));
    /// # std::fs::create_dir(&assets)?;
    /// # let publish = |name: &str, text: &str| {
    /// #     std::fs::write(assets.join(name), text).unwrap();
    /// #     Publisher::new("my-game", config_core::Config::builder()).publish(&assets, &site).unwrap();
    /// # };
    /// # let read = |request: &Request| Ok(Response::new(200, std::fs::File::open(&request.url)?));
    /// # let client = Client::with_transport(&site.to_string_lossy(), std::time::Duration::from_secs(5), read);
    /// let cache = Cache::new(folder.join("cache"), "my-game", Trust::unsigned());
    /// publish("level.txt", "#####");
    /// assert!(client.stage(&cache, |_progress| ())?.has_changes());
    /// assert_eq!(cache.downloads().read("level.txt"), None);
    ///
    /// cache.activate()?; // between two levels
    /// assert_eq!(cache.downloads().read("level.txt").unwrap(), b"#####");
    /// # }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn stage(&self, cache: &Cache, report: impl Fn(Progress) + Sync) -> Result<Summary, Error> {
        self.run(cache, &report, true)
    }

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

    fn run(&self, cache: &Cache, report: Report, is_staged: bool) -> Result<Summary, Error> {
        self.check_pause()?;
        let attempts = self.patience().backoff.attempts();
        let outcome = cache.exclusively(|| {
            cache.make_install_id().map_err(Error::at(&cache.root))?;
            let (mut fetched, mut attempt) = (HashSet::new(), 1);
            loop {
                // Each attempt starts from the manifest, which may have changed since the last.
                match self.attempt(cache, &mut fetched, report) {
                    Ok(set) => return cache.take(set, &fetched, is_staged),
                    Err(Error::Download { .. } | Error::Status { .. }) if attempt < attempts => {}
                    Err(error) => return Err(error),
                }
                std::thread::sleep(retry_pause(attempt, chance()));
                attempt += 1;
            }
        });
        let backoff = &mut self.patience().backoff;
        backoff.failures = if outcome.is_ok() { 0 } else { backoff.failures.saturating_add(1) };
        outcome
    }

    fn attempt(
        &self,
        cache: &Cache,
        fetched: &mut HashSet<String>,
        report: Report,
    ) -> Result<Set, Error> {
        let (current, staged) = (cache.downloads().verified, cache.read(STAGED).ok().flatten());
        let set = self.manifest(
            cache,
            staged.as_ref().filter(|it| it.serial >= current.serial).unwrap_or(&current),
        )?;
        let distinct =
            set.manifest.assets.iter().map(|(name, blob)| (&blob.sha256, (&**name, blob)));
        let distinct = distinct.collect::<BTreeMap<_, _>>().into_values();
        let wanted: Vec<_> = distinct.filter(|(_, blob)| !holds(&cache.root, blob)).collect();
        fetched.extend(wanted.iter().map(|(_, blob)| blob.sha256.clone()));
        let assets: Vec<_> = wanted.iter().map(|(name, blob)| (*name, blob.size)).collect();
        report(Progress::Planned { assets: &assets });

        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((name, blob)) = wanted.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.download(cache, (name, blob), report)?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            // Where no thread can be had, this one does it all.
            let spawn = |_| std::thread::Builder::new().spawn_scoped(scope, work).ok();
            let helpers: Vec<_> = (1..AT_A_TIME.min(wanted.len())).filter_map(spawn).collect();
            let own = work();
            let joined = helpers
                .into_iter()
                .map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            joined.fold(own, Result::and)
        })?;
        Ok(set)
    }

    fn manifest(&self, cache: &Cache, known: &Verified) -> Result<Set, Error> {
        let conditions =
            if known.set.server == self.server { &known.set.conditions[..] } else { &[] };
        let response = self.get(
            (FILE, FILE),
            [conditions, &[("cache-control".into(), "no-cache".into())]].concat(),
        )?;
        let set = match response.status {
            304 if !conditions.is_empty() => known.set.clone(),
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
        response: Response,
        known: &Verified,
    ) -> Result<Set, Error> {
        let validators = [("etag", "if-none-match"), ("last-modified", "if-modified-since")];
        let condition =
            |(given, asked): (&str, &str)| Some((asked.into(), response.header(given)?.into()));
        let conditions = validators.into_iter().find_map(condition).into_iter().collect();
        let mut bytes = Vec::new();
        let read =
            response.into_body(MAX_BYTES, self.timeout.saturating_mul(2)).read_to_end(&mut bytes);
        read.map_err(|cause| Error::Download { name: FILE.into(), cause })?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::BadManifest(format!("it is over {} MiB", MAX_BYTES >> 20)));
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
        Ok(Set { server: self.server.clone(), conditions, manifest, signed, ..Set::default() })
    }

    fn download(
        &self,
        cache: &Cache,
        (name, blob): (&str, &Blob),
        report: Report,
    ) -> Result<(), Error> {
        let response = self.get((name, &format!("blobs/{}", blob.sha256)), Vec::new())?;
        if response.status != 200 {
            return Err(Error::Status { name: name.into(), status: response.status });
        }
        let body = response.into_body(blob.size, self.timeout.saturating_mul(2));
        let staged = blob
            .stage(body, &cache.root, |new_bytes| report(Progress::Received { name, new_bytes }));
        let staged = staged.map_err(|cause| Error::Download { name: name.into(), cause })?;
        let sealed = staged.file.set_modified(seal_time());
        sealed.and_then(|()| staged.finish(&blob.path(&cache.root))).map_err(Error::at(&cache.root))
    }

    fn get(
        &self,
        (name, path): (&str, &str),
        mut headers: Vec<(String, String)>,
    ) -> Result<Response, Error> {
        self.check_pause()?;
        headers.push(("accept-encoding".into(), "gzip".into()));
        let request = Request { url: format!("{}/{path}{}", self.server, self.query), headers };
        let response = self
            .transport
            .get(&request)
            .map_err(|cause| Error::Download { name: name.into(), cause })?;
        match (response.status, response.retry_after()) {
            (400.., Some(retry_after)) if !retry_after.is_zero() => {
                self.patience().not_before = Some(Instant::now() + retry_after);
                Err(Error::Busy { retry_after })
            }
            (429, _) => Err(Error::Busy { retry_after: Duration::ZERO }),
            _ => Ok(response),
        }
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

/// From 0 to 1.
fn chance() -> f64 {
    RandomState::new().hash_one(()) as f64 / u64::MAX as f64
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Client").field(&self.server).finish()
    }
}
