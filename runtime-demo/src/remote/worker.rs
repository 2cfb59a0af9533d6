//! Syncs and decodes beside the game: on a thread, or in a web page as a task.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use anyhow::{Context, Result};
use config_core::remote::{Cache, Client, Error, Progress, Summary, TUNING};

use super::OverBundle;
use crate::assets::{Assets, Bundle, Media};

pub(super) type Rows = BTreeMap<String, State>;

#[derive(Clone, Copy)]
pub(super) enum State {
    Bundled,
    Downloaded,
    Arriving { bytes: u64, size: u64 },
}

pub(super) enum News {
    Rows(Rows),
    Received(String, u64),
    Media(BTreeSet<String>, Media),
    /// Why the latest content of these assets was refused.
    Kept(BTreeMap<String, String>),
    Ended(Result<Summary>),
}

pub(super) struct Worker {
    cache: Cache,
    /// The checksums of the downloads that the game was last given.
    given: BTreeMap<String, String>,
    news: Sender<News>,
}

/// Asks for a sync, and does not wait for it.
#[cfg(not(target_family = "wasm"))]
pub(super) type Request = Box<dyn Fn() + Send + Sync>;
#[cfg(target_family = "wasm")]
pub(super) type Request = Box<dyn Fn()>;

impl Worker {
    /// Its first news is what was downloaded earlier.
    pub fn new(cache: Cache, news: Sender<News>) -> Self {
        // The load has had the tuning.
        let tuning = cache.downloads().checksum(TUNING).map(|it| (TUNING.into(), it.into()));
        let mut worker = Self { cache, given: tuning.into_iter().collect(), news };
        worker.deliver();
        worker
    }

    #[cfg(not(target_family = "wasm"))]
    pub fn start(mut self, client: Arc<Client>) -> Request {
        let (requests, waiting) = std::sync::mpsc::sync_channel(1);
        std::thread::spawn(move || {
            for () in waiting {
                let outcome = client.sync(&self.cache, |progress| self.report(progress));
                self.end(&client, outcome);
            }
        });
        // A full queue holds the same request.
        Box::new(move || _ = requests.try_send(()))
    }

    #[cfg(target_family = "wasm")]
    pub fn start(self, client: Arc<Client>) -> Request {
        // It is empty while a sync is running.
        let idle = std::rc::Rc::new(std::cell::Cell::new(Some(self)));
        Box::new(move || {
            let Some(mut worker) = idle.take() else { return };
            let (idle, client) = (idle.clone(), client.clone());
            wasm_bindgen_futures::spawn_local(async move {
                let outcome =
                    client.sync_async(&worker.cache, |progress| worker.report(progress)).await;
                worker.end(&client, outcome);
                idle.set(Some(worker));
            });
        })
    }

    fn report(&self, progress: Progress) {
        match progress {
            Progress::Planned { assets: assets @ [_, ..], .. } => {
                self.tell(News::Rows(self.rows(assets)))
            }
            Progress::Received { name, new_bytes, .. } => {
                self.tell(News::Received(name.into(), new_bytes))
            }
            _ => {}
        }
    }

    fn end(&mut self, client: &Client, outcome: Result<Summary, Error>) {
        self.deliver();
        self.tell(News::Ended(
            outcome.with_context(|| format!("cannot sync with {}", client.server())),
        ));
    }

    /// Decodes what differs from the last delivery, whichever process changed it.
    fn deliver(&mut self) {
        let downloads = self.cache.downloads();
        let checksum = |name: &str| Some((name.to_owned(), downloads.checksum(name)?.to_owned()));
        let mut held: BTreeMap<_, _> = downloads.names().filter_map(checksum).collect();
        let names = held.keys().chain(self.given.keys());
        let differs = |name: &&String| held.get(*name) != self.given.get(*name);
        let changed: BTreeSet<_> = names.filter(differs).cloned().collect();
        let media = Media::decode(&OverBundle(downloads.clone()), changed.clone());
        // Decoding may have found damage.
        held.retain(|name, _| !changed.contains(name) || downloads.checksum(name).is_some());
        self.given = held;
        self.tell(News::Media(changed, media));
        self.tell(News::Kept(
            downloads.refused().map(|(name, why)| (name.into(), why.to_string())).collect(),
        ));
        self.tell(News::Rows(self.rows(&[])));
    }

    fn rows(&self, arriving: &[(&str, u64)]) -> Rows {
        let mut rows: Rows =
            Bundle.names().into_iter().map(|name| (name, State::Bundled)).collect();
        rows.extend(self.given.keys().map(|name| (name.clone(), State::Downloaded)));
        rows.extend(
            arriving.iter().map(|&(name, size)| (name.into(), State::Arriving { bytes: 0, size })),
        );
        rows
    }

    /// Nobody listens once the game has ended.
    fn tell(&self, news: News) {
        let _ = self.news.send(news);
    }
}
