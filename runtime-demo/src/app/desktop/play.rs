//! Starts the game in the way that the options ask for.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use config_core::{Config, cli};
use winit::dpi::LogicalSize;
use winit::event_loop::EventLoop;
use winit::window::Window;

use super::interrupt;
use crate::app::session::Session;
use crate::app::window::App;
use crate::physics::STEPS_PER_SECOND;
use crate::tools::{Addresses, Tools};
use crate::{Game, saves, view};

/// The length of the run that stands in for a window.
const SAMPLE_FRAMES: u64 = 5 * STEPS_PER_SECOND as u64;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub(super) struct Play {
    /// Opens no window and no sound device
    #[arg(long)]
    headless: bool,
    /// Lets the autopilot play this many frames, and saves no progress; headless, as fast as it can
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Writes the last frame
    #[arg(long, value_name = "PNG", global = true)]
    pub screenshot: Option<PathBuf>,
    /// Writes all that is heard
    #[arg(long, value_name = "WAV")]
    record_audio: Option<PathBuf>,
    #[command(flatten)]
    tools: Addresses,
}

impl Play {
    pub fn run(mut self, setup: &cli::Game) -> Result<()> {
        if self.headless {
            return self.play(setup, None).map(drop);
        }
        if let Ok(display) = EventLoop::new() {
            return self.play(setup, Some(display)).map(drop);
        }
        eprintln!("No display could be opened, so the autopilot plays without a window.");
        let folder = setup.data_dir()?;
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        self.frames.get_or_insert(SAMPLE_FRAMES);
        let picture = self.screenshot.get_or_insert(folder.join("demo.png")).clone();
        let sound = self.record_audio.get_or_insert(folder.join("demo.wav")).clone();
        println!("{}\n", cli::table(&self.play(setup, None)?)?);
        println!("The picture is in {}\nThe sound is in {}", picture.display(), sound.display());
        Ok(())
    }

    fn play(&self, setup: &cli::Game, display: Option<EventLoop<()>>) -> Result<Config> {
        let mut game = self.load(setup)?;
        if let Some(path) = &self.record_audio {
            game.audio.record(path)?;
        }
        let console = self.tools.console(&game.config)?;
        let mut session = Session::new(game, console);
        let tools = Tools::start(&session.game.config, &self.tools)?;
        (session.tools, session.steps_left) = (Some(tools), self.frames);
        session.is_interrupted = interrupt::flag()?;
        let mut game = match display {
            Some(display) => run_in_window(session, display)?,
            None => run_headless(session)?,
        };
        self.screenshot.iter().try_for_each(|path| view::save(game.draw(), path))?;
        Ok(game.config)
    }

    fn load(&self, setup: &cli::Game) -> Result<Game> {
        let is_demonstration = self.frames.is_some();
        let config = if is_demonstration { setup.load_for_reading() } else { setup.load() }?;
        config.warnings().iter().for_each(|warning| eprintln!("{warning}\n"));
        let has_store = setup.data_dir().is_ok_and(|folder| folder.join("userdata").exists());
        let data = has_store.then(|| setup.user_data().ok()).flatten();
        let progress = data.as_ref().map(saves::latest_progress).transpose();
        let progress = progress.context("cannot read the save")?.unwrap_or_default();
        let mut game = Game::new(&config, progress.clone())?;
        #[cfg(feature = "remote-assets")]
        {
            let cache = crate::remote::cache_of(setup)?;
            game.remote = Some(crate::remote::Service::start(&mut game, cache)?);
            // The saved level may be a downloaded one.
            game.start_from(progress.level)?;
        }
        if is_demonstration {
            config.set("input.autopilot", true)?;
        } else {
            game.save_to(setup.user_data()?)?;
        }
        Ok(game)
    }
}

fn run_in_window(session: Session, display: EventLoop<()>) -> Result<Game> {
    let picture = session.game.view.picture();
    let size = LogicalSize::new(picture.width(), picture.height());
    let mut app = App::new(session, Window::default_attributes().with_inner_size(size));
    app.open_speakers();
    display.run_app(&mut app)?;
    app.outcome.map(|()| app.session.game)
}

/// A given number of steps does not wait for the clock.
fn run_headless(mut session: Session) -> Result<Game> {
    while !session.is_over() {
        if session.steps_left.is_some() {
            session.step();
        } else {
            std::thread::sleep(session.due.saturating_duration_since(Instant::now()));
            session.catch_up();
        }
        session.game.draw();
        session.frame_shown();
    }
    session.game.finish().map(|()| session.game)
}
