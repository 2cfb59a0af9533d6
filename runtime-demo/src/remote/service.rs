//! Remote assets in the running game. The worker syncs and decodes; a frame only swaps the results in.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use config_core::Live;
use config_core::remote::{Cache, Client, Summary, TUNING};
use web_time::Instant;
use winit::keyboard::KeyCode;

use super::worker::{News, Request, Rows, State, Worker};
use crate::Game;
use crate::assets::AssetSettings;
use crate::view::{Line, Screen};

const MAX_NEWS_PER_STEP: usize = 1000;

/// The game's side of remote assets, with its service screen.
pub struct Service {
    server: Option<(Arc<Client>, Request)>,
    cache: Cache,
    news: Receiver<News>,
    poll_interval: Live<f32>,
    /// When the last sync ended, unless another has been asked for since.
    idle_since: Option<Instant>,
    /// How long to wait from then, and the interval that this was worked out for.
    pause: Option<(Duration, f32)>,
    status: String,
    rows: Rows,
    /// Why the game could not use an asset.
    refusals: BTreeMap<String, String>,
    kept: BTreeMap<String, String>,
    /// The selected row, while the screen is open.
    selected: Option<usize>,
}

impl Service {
    /// Gives `game` what was downloaded earlier, and starts a sync if `assets.server` is set.
    pub fn start(game: &mut Game, cache: Cache) -> Result<Self> {
        let (config, (sender, news)) = (game.config.clone(), mpsc::channel());
        let settings = config.build_settings().module::<AssetSettings>()?;
        let worker = Worker::new(cache.clone(), sender);
        let mut service = Self {
            server: None,
            cache,
            news,
            poll_interval: config.api::<AssetSettings>()?.poll_interval,
            idle_since: None,
            pause: None,
            status: "There is no server: set assets.server".into(),
            rows: Rows::new(),
            refusals: BTreeMap::new(),
            kept: BTreeMap::new(),
            selected: None,
        };
        service.poll(game);
        if let Some(url) = &settings.server {
            let client = Arc::new(Client::new(url, settings.patience())?);
            service.server = Some((client.clone(), worker.start(client)));
            service.status = "no sync has ended yet".into();
            service.request()?;
        }
        Ok(service)
    }

    /// Asks for a sync, and does not wait for it. Gives how the last one ended.
    pub fn request(&mut self) -> Result<&str> {
        let (_, request) =
            self.server.as_ref().context("there is no server: set `assets.server`")?;
        self.idle_since = None;
        request();
        Ok(&self.status)
    }

    /// Gives `game` what has arrived. Call it once a step.
    pub fn poll(&mut self, game: &mut Game) {
        for news in Vec::from_iter(self.news.try_iter().take(MAX_NEWS_PER_STEP)) {
            self.take(news, game);
        }
        let interval = self.poll_interval.get();
        let (Some((client, _)), Some(idle_since)) = (&self.server, self.idle_since) else { return };
        self.pause.take_if(|(_, made_for)| *made_for != interval);
        let (pause, _) = self.pause.get_or_insert_with(|| {
            (client.next_delay(Duration::from_secs_f32(interval)), interval)
        });
        if interval > 0.0 && idle_since.elapsed() >= *pause {
            let _ = self.request();
        }
    }

    /// Takes a key, and says if it was the screen's.
    pub fn press(&mut self, key: KeyCode) -> bool {
        let count = self.rows.len().max(1);
        self.selected = match (self.selected, key) {
            (None, KeyCode::Tab) => Some(0),
            (None, _) => return false,
            (_, KeyCode::Tab | KeyCode::Escape) => None,
            (Some(row), KeyCode::ArrowDown) => Some((row + 1) % count),
            (Some(row), KeyCode::ArrowUp) => Some((row + count - 1) % count),
            (row, _) => row,
        };
        if key == KeyCode::Enter {
            let _ = self.request();
        }
        true
    }

    /// What to draw, if the screen is open.
    pub fn screen(&self) -> Option<Screen> {
        let row = self.selected?.min(self.rows.len().saturating_sub(1));
        let selected = row % Screen::VISIBLE;
        let page = self.rows.iter().skip(row - selected).take(Screen::VISIBLE);
        let lines: Vec<_> = page.map(|(name, state)| self.line(name, *state)).collect();
        let refusal = lines.get(selected).and_then(|line| self.refusal(&line.label));
        let remark = refusal.unwrap_or(&self.status).clone();
        let keys = "Arrows: scroll   Enter: sync   Tab: back";
        Some(Screen { title: "Assets", lines, selected, remark, keys })
    }

    fn refusal(&self, name: &str) -> Option<&String> {
        self.kept.get(name).or(self.refusals.get(name))
    }

    fn tune(&mut self, game: &mut Game) {
        match game.config.apply_remote(&self.cache) {
            Ok(update) => eprintln!("{TUNING}: {update}"),
            Err(error) => {
                self.refusals.insert(TUNING.into(), format!("{error:#}"));
                game.report(Err(error.into()));
            }
        }
    }

    fn line(&self, name: &str, state: State) -> Line {
        let (value, bar) = match state {
            State::Arriving { bytes, size } => {
                let share = (bytes as f32 / size.max(1) as f32).min(1.0);
                (format!("{:.0}%", 100.0 * share), Some(share))
            }
            _ if self.refusal(name).is_some() => ("refused".into(), None),
            State::Bundled => ("bundled".into(), None),
            State::Downloaded => ("downloaded".into(), None),
        };
        Line { label: name.into(), value, bar, mark: None }
    }

    fn take(&mut self, news: News, game: &mut Game) {
        match news {
            News::Rows(rows) => self.rows = rows,
            News::Received(name, count) => {
                if let Some(State::Arriving { bytes, .. }) = self.rows.get_mut(&name) {
                    *bytes += count;
                }
            }
            News::Media(changed, media) => {
                self.refusals.retain(|name, _| !changed.contains(name));
                for (name, _) in &media.ready {
                    self.refusals.remove(name);
                }
                self.refusals.extend(game.apply(media));
                if changed.contains(TUNING) {
                    self.tune(game);
                }
            }
            News::Kept(kept) => {
                for (_, reason) in
                    kept.iter().filter(|(name, reason)| self.kept.get(*name) != Some(reason))
                {
                    game.report(Err(anyhow!("{reason}")));
                }
                self.kept = kept;
            }
            News::Ended(outcome) => {
                let status = outcome.as_ref().map_or_else(|e| format!("{e:#}"), Summary::to_string);
                match outcome {
                    Ok(summary) if !summary.has_changes() => {}
                    Ok(_) => eprintln!("assets: {status}"),
                    Err(_) if status == self.status => {}
                    Err(_) => eprintln!("warning: {status}"),
                }
                (self.status, self.idle_since, self.pause) = (status, Some(Instant::now()), None);
            }
        }
    }
}
