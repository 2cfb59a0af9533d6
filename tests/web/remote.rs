//! Remote content, for the tests to sync from a page.

use std::cell::Cell;
use std::time::Duration;

use config_core::remote::{Cache, Client, Objection, Progress, Trust};
use config_core::{Config, Settings};
use wasm_bindgen::prelude::*;

use crate::Outcome;

/// As in the demo, which publishes for the tests.
#[derive(Settings)]
#[settings(module = "assets")]
struct Assets {
    #[setting(read_write, remote, default = 2.0)]
    poll_interval: f32,
}

/// A started game with its cache, which refuses an asset that reads "broken".
#[wasm_bindgen]
pub struct Remote {
    cache: Cache,
    client: Client,
    config: Config,
    received: Cell<u32>,
}

#[wasm_bindgen]
impl Remote {
    pub async fn start(url: &str, key: &str, seconds: f64) -> Outcome<Remote> {
        let cache = Cache::new_async("cache", "runtime-demo", Trust::keys([key])?).await?;
        let cache = cache.check(|asset| match asset.read(asset.name()).as_deref() {
            Some(b"broken") => Err(Objection::new("it is broken")),
            _ => Ok(()),
        });
        let config = Config::builder().module::<Assets>().remote(&cache).safe_start().load()?;
        let client = Client::new(url, Duration::from_secs_f64(seconds))?;
        Ok(Self { cache, client, config, received: 0.into() })
    }

    pub async fn sync(&self) -> Outcome<String> {
        let count = |progress: Progress| match progress {
            Progress::Received { new_bytes, .. } => {
                self.received.update(|sum| sum + new_bytes as u32)
            }
            _ => self.received.set(0),
        };
        let summary = self.client.sync_async(&self.cache, count).await?;
        self.config.apply_remote(&self.cache)?;
        Ok(summary.to_string())
    }

    pub async fn stage(&self) -> Outcome<String> {
        Ok(self.client.stage_async(&self.cache, |_| ()).await?.to_string())
    }

    pub async fn activate(&self) -> Outcome<bool> {
        Ok(self.cache.activate_async().await?)
    }

    pub fn mark_started(&self) -> Outcome<()> {
        Ok(self.config.mark_started()?)
    }

    /// The bytes that the last attempt reported.
    pub fn received(&self) -> u32 {
        self.received.get()
    }

    pub fn read(&self, name: &str) -> Option<String> {
        String::from_utf8(self.cache.downloads().read(name)?).ok()
    }

    pub fn interval(&self) -> Outcome<f32> {
        Ok(self.config.get("assets.poll_interval")?)
    }
}
