//! Brings the cache up to date with a server.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use ureq::tls::{RootCerts, TlsConfig};

use super::blob::{self, Blob};
use super::cache::{Cache, Set};
use super::manifest::{FILE, MAX_BYTES, Manifest};

const AT_A_TIME: usize = 4;
const ATTEMPTS: u32 = 3;
/// A body that averages fewer bytes a second counts as stalled.
const MIN_RATE: u64 = 4096;

/// The way to one server.
pub struct Client {
    agent: ureq::Agent,
    server: String,
    timeout: Duration,
}

/// How far a sync has come.
pub enum Progress<'a> {
    /// An attempt starts, and needs the assets with these names and sizes.
    Planned(&'a [(&'a str, u64)]),
    /// This many more bytes of an asset arrived.
    Received(&'a str, u64),
}

/// What a sync did, in numbers of assets.
#[derive(Debug, PartialEq)]
pub struct Summary {
    /// New, changed or mended.
    pub downloaded: usize,
    /// As they were.
    pub unchanged: usize,
    /// No longer on the server.
    pub removed: usize,
}

type Report<'a> = &'a (dyn Fn(Progress) + Sync);

impl Client {
    /// `timeout` is for connecting, and for each silence after that.
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        ensure!(
            url.starts_with("http://") || url.starts_with("https://"),
            "the server's URL, {url:?}, must start with http:// or https://"
        );
        // People paste the address of the server's page, or of its manifest.
        let server = url.split(['?', '#']).next().unwrap_or(url);
        let server = server.trim_end_matches(FILE).trim_end_matches('/').to_owned();
        #[allow(deprecated, reason = "the other provider is a large C library to build")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .https_only(server.starts_with("https"))
            .max_idle_connections_per_host(AT_A_TIME)
            .timeout_connect(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_per_read(Some(timeout));
        Ok(Self { agent: config.build().into(), server, timeout })
    }

    /// Fetches what the cache in `root` lacks, and then switches it to the server's set. After a
    /// failure the old set is whole and in use, and what did arrive serves the next sync.
    pub fn sync(&self, root: &Path, report: Report) -> Result<Summary> {
        let _lock = blob::lock(root)?;
        let (mut cache, mut lacking, mut attempt) = (Cache::open(root), HashSet::new(), 1);
        let set = loop {
            // Each attempt starts from the manifest, which may have changed since the last.
            match self.attempt(&cache, &mut lacking, report) {
                Ok(set) => break set,
                Err(error) if attempt < ATTEMPTS && !error.is::<Invalid>() => attempt += 1,
                Err(error) => {
                    return Err(error.context(format!("cannot sync with {}", self.server)));
                }
            }
            std::thread::sleep(Duration::from_millis(100) * attempt);
        };
        let (old, new) = (&cache.set.manifest.0, &set.manifest.0);
        let stayed = |(name, blob): &(&String, &Blob)| {
            old.get(*name) == Some(blob) && !lacking.contains(&blob.sha256)
        };
        let unchanged = new.iter().filter(stayed).count();
        let removed = old.keys().filter(|name| !new.contains_key(*name)).count();
        let summary = Summary { downloaded: new.len() - unchanged, unchanged, removed };
        cache.switch_to(set).with_context(|| format!("cannot write to {}", root.display()))?;
        Ok(summary)
    }

    fn attempt(&self, cache: &Cache, lacking: &mut HashSet<String>, report: Report) -> Result<Set> {
        let set = self.manifest(&cache.set).context(FILE)?;
        let distinct = set.manifest.0.iter().map(|(name, blob)| (&blob.sha256, (&**name, blob)));
        let distinct = distinct.collect::<BTreeMap<_, _>>().into_values();
        let wanted: Vec<_> = distinct.filter(|(_, blob)| !cache.holds(blob)).collect();
        lacking.extend(wanted.iter().map(|(_, blob)| blob.sha256.clone()));
        report(Progress::Planned(&Vec::from_iter(wanted.iter().map(|(name, b)| (*name, b.size)))));

        let next = AtomicUsize::new(0);
        let work = || -> Result<()> {
            while let Some((name, blob)) = wanted.get(next.fetch_add(1, Ordering::Relaxed)) {
                let advance = |bytes| report(Progress::Received(name, bytes));
                self.download(cache, blob, advance).with_context(|| name.to_string())?;
            }
            Ok(())
        };
        std::thread::scope(|scope| {
            let workers =
                Vec::from_iter((0..AT_A_TIME.min(wanted.len())).map(|_| scope.spawn(work)));
            workers
                .into_iter()
                .try_for_each(|w| w.join().map_err(|_| anyhow!("a download panicked"))?)
        })?;
        Ok(set)
    }

    fn manifest(&self, known: &Set) -> Result<Set> {
        let mut request = self.get(FILE, 1 << 20).header("cache-control", "no-cache");
        let conditions = if known.server == self.server { &known.conditions[..] } else { &[] };
        for (name, value) in conditions {
            request = request.header(name, value);
        }
        let mut response = request.call()?;
        if response.status() == 304 {
            ensure!(!conditions.is_empty(), "the server answered 304 to a plain request");
            return Ok(known.clone());
        }
        let condition = |(given, asked): (&str, &str)| {
            Some((asked.into(), response.headers().get(given)?.to_str().ok()?.into()))
        };
        let validators = [("etag", "if-none-match"), ("last-modified", "if-modified-since")];
        let conditions = validators.into_iter().find_map(condition).into_iter().collect();
        let bytes = match response.body_mut().with_config().limit(MAX_BYTES + 1).read_to_vec() {
            Err(ureq::Error::BodyExceedsLimit(_)) => {
                bail!(anyhow!("it is over {} MiB", MAX_BYTES >> 20).context(Invalid))
            }
            read => read?,
        };
        let manifest = Manifest::parse(&bytes).context(Invalid)?;
        Ok(Set { server: self.server.clone(), conditions, manifest })
    }

    fn download(&self, cache: &Cache, blob: &Blob, advance: impl Fn(u64)) -> Result<()> {
        let response = self.get(&format!("blobs/{}", blob.sha256), blob.size).call()?;
        cache.add(blob, response.into_body().into_reader(), advance)
    }

    fn get(&self, path: &str, size: u64) -> ureq::RequestBuilder<ureq::typestate::WithoutBody> {
        let patience = self.timeout * 2 + Duration::from_secs(size / MIN_RATE);
        let request = self.agent.get(format!("{}/{path}", self.server));
        request.config().timeout_recv_body(Some(patience)).build()
    }
}

/// Marks a failure that another attempt would only repeat.
#[derive(Debug)]
struct Invalid;

impl fmt::Display for Invalid {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("not valid")
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { downloaded, unchanged, removed } = self;
        write!(f, "{downloaded} downloaded, {unchanged} unchanged, {removed} removed")
    }
}
