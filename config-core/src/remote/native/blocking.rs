//! The calls that wait: a sync on the caller's thread, with a few more threads for its downloads.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::{Storage, Transport};
use crate::remote::client::{AT_A_TIME, Progress, Wanted};
use crate::remote::manifest::{FILE, MAX_BYTES};
use crate::remote::messages::{Request, Response};
use crate::remote::set::Set;
use crate::remote::{Cache, Client, Error, Summary, Trust};

pub(in crate::remote) struct Connection {
    transport: Box<dyn Transport>,
    timeout: Duration,
}

type Report<'a> = &'a (dyn Fn(Progress) + Sync);

impl Cache {
    /// The cache in `folder`, for content that was published under the name `game`. Nothing is read or made yet.
    ///
    /// A web page has `Cache::new_async(name, game, trust)` in its place, where `name` is any name for the cache.
    pub fn new(folder: impl Into<PathBuf>, game: &str, trust: Trust) -> Self {
        Self::in_storage(Storage::at(&folder.into()), game, trust)
    }

    /// Puts to use what [`Client::stage`] has downloaded, and says if there was any.
    /// It waits for a sync that is running. A web page has `activate_async` in its place.
    pub fn activate(&self) -> Result<bool, Error> {
        let _lock = self.storage.lock()?;
        self.use_staged()
    }
}

impl Client {
    /// The way to the folder at `url`, which holds `manifest.json`, through the game's own HTTP client. Any
    /// query goes with each request. A body may fall twice `timeout` behind the lowest rate, of 4 KiB/s.
    pub fn with_transport(url: &str, timeout: Duration, transport: impl Transport) -> Self {
        Self::with_connection(url, Connection { transport: Box::new(transport), timeout })
    }

    /// Fetches what the cache lacks, and then switches it to the server's set. For the running game's
    /// settings, follow it with [`Config::apply_remote`](crate::Config::apply_remote).
    ///
    /// It blocks, so a game calls it on a thread of its own. A web page has `sync_async` and `stage_async`.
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

    fn run(&self, cache: &Cache, report: Report, is_staged: bool) -> Result<Summary, Error> {
        let mut pauses = self.begin()?;
        let mut run = || {
            let (_lock, mut fetched) = (cache.storage.lock()?, HashSet::new());
            cache.make_install_id()?;
            loop {
                match self.attempt(cache, &mut fetched, report) {
                    Ok(set) => return cache.take(set, &fetched, is_staged),
                    Err(error) => std::thread::sleep(pauses.after(error)?),
                }
            }
        };
        self.end(run())
    }

    /// Each attempt starts from the manifest, which may have changed since the last.
    fn attempt(
        &self,
        cache: &Cache,
        fetched: &mut HashSet<String>,
        report: Report,
    ) -> Result<Set, Error> {
        let known = cache.latest();
        let mut request = self.manifest_request(&known)?;
        request.headers.push(("cache-control".into(), "no-cache".into()));
        let set = self.take_manifest(cache, &known, self.get(FILE, request, MAX_BYTES)?)?;
        let wanted = Wanted::plan(cache, &set, fetched, report);

        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(asset) = wanted.get(next.fetch_add(1, Ordering::Relaxed)) {
                self.download(cache, asset, report)?;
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

    fn download(&self, cache: &Cache, asset: &Wanted, report: Report) -> Result<(), Error> {
        let response = self.get(asset.name, self.blob_request(asset)?, asset.blob.size)?;
        asset.begin(cache, &response, report)?;
        let on_read = |count| asset.report(count, report);
        let body = Counted { body: response.body, on_read };
        asset.finish(cache, cache.storage.add_to_part(asset.blob, body))
    }

    /// The body of the answer is decoded, and ends one byte past `limit`.
    fn get(&self, name: &str, mut request: Request, limit: u64) -> Result<Response, Error> {
        // The rest of a file is counted in its own bytes, and could not be decoded alone.
        let is_rest = request.headers.iter().any(|(name, _)| name == "range");
        let encoding = if is_rest { "identity" } else { "gzip" };
        request.headers.push(("accept-encoding".into(), encoding.into()));
        let Connection { transport, timeout } = &self.connection;
        let response = transport.get(&request).map_err(Error::of_download(name))?;
        Ok(self.unless_busy(response)?.decoded(limit, timeout.saturating_mul(2)))
    }
}

struct Counted<F> {
    body: Box<dyn Read>,
    on_read: F,
}

impl<F: Fn(u64)> Read for Counted<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.body.read(buffer).inspect(|count| (self.on_read)(*count as u64))
    }
}
