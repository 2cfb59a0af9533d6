//! The calls of a web page, which cannot wait.

use std::collections::HashSet;
use std::io::{self, Cursor};
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use web_sys::RequestCache;

use super::{Storage, fetch};
use crate::remote::client::{AT_A_TIME, Progress, Wanted};
use crate::remote::manifest::{FILE, MAX_BYTES};
use crate::remote::messages::{Request, Response};
use crate::remote::set::Set;
use crate::remote::{Cache, Client, Error, Summary, Trust};
use crate::userdata::sleep;

pub(in crate::remote) struct Connection {
    timeout: Duration,
}

type Report<'a> = &'a dyn Fn(Progress);

impl Cache {
    /// The cache of that `name` in the browser's storage, for content that was published under the name `game`.
    /// All of it is read into memory. Where the browser blocks storage, it lasts as long as the page.
    ///
    /// All pages of a site share these names, so each game needs its own, as does each channel of one game, such as a beta.
    /// Use it on the page's own thread.
    ///
    /// # Errors
    /// If the browser cannot read it just now.
    pub async fn new_async(name: &str, game: &str, trust: Trust) -> Result<Self, Error> {
        Ok(Self::in_storage(Storage::open(name).await?, game, trust))
    }

    /// Puts to use what [`Client::stage_async`] has downloaded, and says if there was any.
    /// It waits for a sync that is running.
    pub async fn activate_async(&self) -> Result<bool, Error> {
        self.storage.change(false, async { self.use_staged() }).await
    }
}

impl Client {
    /// The way to the folder at `url`, which holds `manifest.json`, through `fetch`. It may be relative to the
    /// page, as `content/` is. `timeout` is for each silence of the server.
    ///
    /// # Errors
    /// If `url` is no URL, or has a scheme other than `http` or `https`.
    pub fn new(url: &str, timeout: Duration) -> Result<Self, Error> {
        let start = url.split(['/', '?', '#']).next().unwrap_or_default().to_ascii_lowercase();
        let is_http = !start.contains(':') || matches!(&*start, "http:" | "https:");
        // It is made whole now, since the page's own address may change while it runs.
        match web_sys::Request::new_with_str(url) {
            Ok(whole) if is_http && !url.is_empty() => {
                Ok(Self::with_connection(&whole.url(), Connection { timeout }))
            }
            _ => Err(Error::Refused(
                "the server's URL must start with http:// or https:// and a host, or be relative to the page, and have no \
                 password".into()
            )),
        }
    }

    /// Fetches what the cache lacks, and then switches it to the server's set. For the running game's
    /// settings, follow it with [`Config::apply_remote`](crate::Config::apply_remote).
    ///
    /// # Errors
    /// The old set is then whole and in use, and what did arrive serves the next sync.
    pub async fn sync_async(
        &self,
        cache: &Cache,
        report: impl Fn(Progress),
    ) -> Result<Summary, Error> {
        self.run(cache, &report, false).await
    }

    /// As [`sync_async`](Self::sync_async), but the old set stays in use, also after a reload, until
    /// [`Cache::activate_async`].
    pub async fn stage_async(
        &self,
        cache: &Cache,
        report: impl Fn(Progress),
    ) -> Result<Summary, Error> {
        self.run(cache, &report, true).await
    }

    async fn run(
        &self,
        cache: &Cache,
        report: Report<'_>,
        is_staged: bool,
    ) -> Result<Summary, Error> {
        let (mut pauses, mut fetched) = (self.begin()?, HashSet::new());
        let run = async {
            cache.make_install_id()?;
            let set = loop {
                match self.attempt(cache, &mut fetched, report).await {
                    Ok(set) => break set,
                    Err(error) => sleep(pauses.after(error)?).await,
                }
            };
            // If there is no room for the blobs, the old set stays in use.
            cache.storage.save(!is_staged).await?;
            cache.take(set, &fetched, is_staged)
        };
        self.end(cache.storage.change(!is_staged, run).await)
    }

    /// Each attempt starts from the manifest, which may have changed since the last.
    async fn attempt(
        &self,
        cache: &Cache,
        fetched: &mut HashSet<String>,
        report: Report<'_>,
    ) -> Result<Set, Error> {
        let known = cache.latest();
        let (mut response, body) =
            self.get(FILE, &self.manifest_request(&known)?, RequestCache::NoCache).await?;
        let mut bytes = Vec::new();
        let read = body.read(MAX_BYTES, |piece| io::Write::write_all(&mut bytes, piece)).await;
        read.map_err(Error::of_download(FILE))?;
        response.body = Box::new(Cursor::new(bytes));
        let set = self.take_manifest(cache, &known, response)?;

        let wanted = Wanted::plan(cache, &set, fetched, report);
        let download = |asset| self.download(cache, asset, report);
        stream::iter(&wanted).map(Ok).try_for_each_concurrent(AT_A_TIME, download).await?;
        Ok(set)
    }

    async fn download(
        &self,
        cache: &Cache,
        asset: &Wanted<'_>,
        report: Report<'_>,
    ) -> Result<(), Error> {
        // The browser's own cache would hold each blob a second time, and might hold a wrong one.
        let (response, body) =
            self.get(asset.name, &self.blob_request(asset)?, RequestCache::NoStore).await?;
        asset.begin(cache, &response, report)?;
        let read = body.read(asset.blob.size, |piece| {
            asset.report(piece.len() as u64, report);
            cache.storage.add_to_part(asset.blob, piece)
        });
        asset.finish(cache, read.await)
    }

    async fn get(
        &self,
        name: &str,
        request: &Request,
        cache: RequestCache,
    ) -> Result<(Response, fetch::Body), Error> {
        let (response, body) = fetch::get(request, cache, self.connection.timeout)
            .await
            .map_err(Error::of_download(name))?;
        Ok((self.unless_busy(response)?, body))
    }
}
