//! The modules, put together.

mod saving;

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use config_core::{Config, ModuleWatcher, UserData};
use tiny_skia::Pixmap;
use winit::keyboard::KeyCode;

use crate::animation::Cast;
use crate::assets::{Asset, Assets, Bundle, Media};
use crate::audio::Audio;
use crate::input::Input;
use crate::level::{Cue, Level};
use crate::options::Options;
use crate::physics::{PhysicsSettings, STEPS_PER_SECOND};
use crate::player::{PlayerSettings, PlayerSettingsApi, Progress, Rules};
use crate::saves::{LoadScreen, Saves};
use crate::stage::{Event, Stage};
use crate::view::{Scene, Screen, Terminal, View};

/// The steps between reaching the flag and the next level.
const CELEBRATION: u32 = 3 * STEPS_PER_SECOND / 2;

/// The whole game. It needs no window, no sound device and no clock.
pub struct Game {
    /// The settings.
    pub config: Config,
    /// The picture.
    pub view: View,
    /// The sound.
    pub audio: Audio,
    /// The animations.
    pub cast: Cast,
    /// The level being played.
    pub stage: Stage,
    /// The score. A change is stored at the next [`step`](Self::step).
    pub progress: Progress,
    /// Whether [`step`](Self::step) leaves the level as it is.
    pub is_paused: bool,
    /// The load screen, while it is open.
    pub load_screen: Option<LoadScreen>,
    /// The drop-down console, while it is open. The level goes on meanwhile.
    pub terminal: Option<Terminal>,
    /// The source of remote assets.
    #[cfg(feature = "remote-assets")]
    pub remote: Option<crate::remote::Service>,
    input: Input,
    physics: ModuleWatcher<PhysicsSettings>,
    player: ModuleWatcher<PlayerSettings>,
    handles: PlayerSettingsApi,
    levels: BTreeMap<u32, Arc<Level>>,
    options: Option<Options>,
    saves: Option<Saves>,
}

impl Game {
    /// A game with the bundled assets, that goes on from `progress` and stores nothing.
    pub fn new(config: &Config, mut progress: Progress) -> Result<Self> {
        let Media { ready, failed } = Media::decode(&Bundle, Bundle.names());
        failed.into_iter().try_for_each(|(_, error)| Err(error))?;
        let (mut audio, mut levels, mut looks) = (Audio::new(config)?, BTreeMap::new(), None);
        for (_, asset) in ready {
            match asset {
                Asset::Sound(file, sound) => audio.set_sound(&file, sound),
                Asset::Level(number, level) => levels.extend(level.map(|level| (number, level))),
                Asset::Looks(bundled) => looks = Some(bundled),
            }
        }
        let (number, level) = level_from(&levels, progress.level)?;
        progress.level = number;
        Ok(Self {
            config: config.clone(),
            view: View::new(config)?,
            cast: Cast::new(config, looks.context("the bundle has no sprites")?)?,
            stage: Stage::new(level),
            is_paused: false,
            #[cfg(feature = "remote-assets")]
            remote: None,
            input: Input::new(config)?,
            physics: config.watch()?,
            player: config.watch()?,
            handles: config.api::<PlayerSettings>()?,
            options: None,
            load_screen: None,
            terminal: None,
            saves: None,
            audio,
            progress,
            levels,
        })
    }

    /// From now on, stores each change to the progress in the slot that was saved last.
    pub fn save_to(&mut self, data: UserData) -> Result<()> {
        self.saves = Some(Saves::new(data, &self.progress)?);
        Ok(())
    }

    /// Starts a level afresh.
    pub fn start_level(&mut self, number: u32) -> Result<()> {
        let level = self.levels.get(&number).with_context(|| {
            let known: Vec<_> = self.levels.keys().map(u32::to_string).collect();
            format!("there is no level {number}, only {}", known.join(", "))
        })?;
        (self.stage, self.progress.level) = (Stage::new(level.clone()), number);
        Ok(())
    }

    /// Starts the first level from `number` on.
    pub fn start_from(&mut self, number: u32) -> Result<()> {
        self.start_level(level_from(&self.levels, number)?.0)
    }

    /// Takes new assets while running. One that failed leaves the old in place, and is returned
    /// with the reason.
    pub fn apply(&mut self, Media { ready, mut failed }: Media) -> Vec<(String, String)> {
        for (name, asset) in ready {
            failed.extend(self.take(asset).err().map(|error| (name, error)));
        }
        let reasons =
            failed.iter().map(|(name, error)| (name.clone(), format!("{error:#}"))).collect();
        failed.into_iter().for_each(|(_, error)| self.report(Err(error)));
        reasons
    }

    /// Declares the settings of the levels that have not done so yet. Each [`step`](Self::step) calls it.
    ///
    /// A declaration cannot be replaced while the game runs. So [`new`](Self::new) does not call it, and a downloaded
    /// level can still take the place of a bundled one.
    pub fn declare_levels(&mut self) {
        let settings = self.levels.values().filter_map(|level| level.settings.as_ref());
        let refusals: Vec<_> =
            settings.filter_map(|it| it.declare_in(&self.config).err()).collect();
        refusals.into_iter().for_each(|refusal| self.report(Err(refusal)));
    }

    /// Whether the game has a use for `key` now, as an action or in a menu.
    pub fn takes(&self, key: KeyCode) -> bool {
        self.input.is_bound(key) || self.options.is_some() || self.load_screen.is_some()
    }

    /// Takes a key that went down, and the text that it typed.
    pub fn press(&mut self, key: KeyCode, text: &str) {
        // A key that the player has bound keeps its action.
        let opens_saves = matches!(key, KeyCode::KeyL | KeyCode::F2) && !self.input.is_bound(key);
        if self.load_screen.is_some() || opens_saves && self.screen().is_none() {
            let pressed = self.press_in_load_screen(key, text);
            return self.report(pressed);
        }
        #[cfg(feature = "remote-assets")]
        if self.options.is_none() && self.remote.as_mut().is_some_and(|remote| remote.press(key)) {
            return;
        }
        if let Some(options) = self.options.take() {
            self.options = Some(options).and_then(|mut open| open.press(key, text).then_some(open));
        } else if key == KeyCode::Escape {
            let opened = Options::new(&self.config).map(|options| self.options = Some(options));
            self.report(opened.map_err(Into::into));
        } else {
            self.input.press(key);
        }
    }

    /// Takes a key that came up.
    pub fn release(&mut self, key: KeyCode) {
        self.input.release(key);
    }

    /// Lets a sixtieth of a second pass.
    pub fn step(&mut self) {
        #[cfg(feature = "remote-assets")]
        if let Some(mut remote) = self.remote.take() {
            remote.poll(self);
            self.remote = Some(remote);
        }
        self.declare_levels();
        if let Some(options) = &mut self.options {
            options.tick(std::time::Duration::from_secs(1).div_f64(STEPS_PER_SECOND.into()));
        }
        if !self.is_paused && self.screen().is_none() && self.load_screen.is_none() {
            self.advance();
        }
        let heard = self.audio.step();
        self.report(heard);
        let stored = self.store();
        self.report(stored);
    }

    /// Moves the level on by one step, even while paused.
    pub fn advance(&mut self) {
        let rules = Rules {
            physics: self.physics.get(),
            player: self.player.get(),
            handles: &self.handles,
        };
        let controls = self.input.controls(&self.stage, &rules);
        self.stage.step(controls, &rules).into_iter().for_each(|event| self.react(event));
        for sound in self.cast.step(&self.stage.runner.body) {
            self.obey(Cue::Play(sound.into()));
        }
        if self.stage.finished.is_some_and(|step| self.stage.steps >= step + CELEBRATION) {
            let started = self.start_from(self.progress.level.saturating_add(1));
            self.report(started);
        }
    }

    /// Does what a script asks.
    pub fn obey(&mut self, cue: Cue) {
        match cue {
            Cue::Play(sound) => self.report(self.audio.play(&sound)),
            Cue::Say(text) => self.cast.say(text),
        }
    }

    /// Draws the present state.
    pub fn draw(&mut self) -> &Pixmap {
        let screen = self.screen();
        let (stage, cast, progress) = (&self.stage, &self.cast, &self.progress);
        let cards = self.load_screen.as_ref().map(|open| &open.cards);
        self.view.draw(&Scene {
            stage,
            cast,
            progress,
            name: &self.handles.name.read(),
            screen,
            cards,
            terminal: self.terminal.as_ref(),
        });
        self.view.picture()
    }

    /// Completes the recording, and waits until the progress is on disk.
    pub fn finish(&mut self) -> Result<()> {
        let recorded = self.audio.finish();
        self.store()?;
        self.saves.iter().try_for_each(Saves::flush)?;
        match self.config.flush() {
            // A game that was given no store has nothing to wait for.
            Err(error) if error.kind() == Some(&config_core::ProblemKind::NoStore) => {}
            flushed => flushed?,
        }
        recorded
    }

    fn screen(&self) -> Option<Screen> {
        #[cfg(feature = "remote-assets")]
        if let Some(screen) = self.remote.as_ref().and_then(|remote| remote.screen()) {
            return Some(screen);
        }
        self.options.as_ref().map(Options::screen)
    }

    fn react(&mut self, event: Event) {
        let sound = match event {
            Event::Jumped => "jump",
            Event::Hurt => "hurt",
            Event::TookCoin(place, gold) => {
                self.progress.gold = self.progress.gold.saturating_add(gold);
                self.cast.spark(place, Some(format!("{gold:+}")));
                "coin"
            }
            Event::Finished => {
                let (level, seconds) = (self.progress.level, self.stage.seconds());
                let best = if self.progress.finish(seconds) { ", a best time" } else { "" };
                let text = format!("finished level {level} in {seconds:.2} s{best}");
                eprintln!("{text}");
                self.cast.say(text);
                "flag"
            }
            Event::Cue(cue) => return self.obey(cue),
            Event::Failed(error) => return self.report(Err(error)),
        };
        self.obey(Cue::Play(sound.into()));
    }

    fn take(&mut self, asset: Asset) -> Result<()> {
        match asset {
            Asset::Sound(file, sound) => self.audio.set_sound(&file, sound),
            Asset::Looks(looks) => self.cast.dress(looks)?,
            Asset::Level(number, level) => {
                self.levels.remove(&number);
                self.levels.extend(level.map(|level| (number, level)));
                if number == self.progress.level {
                    self.start_from(number)?;
                }
            }
        }
        Ok(())
    }

    /// A fault while playing is told, and the game goes on.
    pub(crate) fn report(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            eprintln!("warning: {error:#}");
            self.cast.say(format!("{error:#}"));
        }
    }
}

/// The first level from `number` on. After the last, the game starts over.
fn level_from(levels: &BTreeMap<u32, Arc<Level>>, number: u32) -> Result<(u32, Arc<Level>)> {
    let (number, level) =
        levels.range(number..).chain(levels).next().context("there is no level")?;
    Ok((*number, level.clone()))
}
