//! The game with its tools and its clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::Game;
use crate::physics::STEP;
use crate::tools::Tools;

/// Time lost beyond this, as to a suspended laptop, is not made up for.
const MAX_LAG: Duration = Duration::from_millis(100);

pub(super) struct Session {
    pub game: Game,
    tools: Tools,
    steps_left: Option<u64>,
    has_shown_frame: bool,
    is_interrupted: Arc<AtomicBool>,
    /// When the next step is due.
    pub due: Instant,
}

impl Session {
    pub fn new(game: Game, tools: Tools, steps: Option<u64>) -> Result<Self> {
        let is_interrupted = Arc::new(AtomicBool::new(false));
        let flag = is_interrupted.clone();
        ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))?;
        Ok(Self {
            game,
            tools,
            steps_left: steps,
            has_shown_frame: false,
            is_interrupted,
            due: Instant::now(),
        })
    }

    pub fn is_over(&self) -> bool {
        self.steps_left == Some(0) || self.is_interrupted.load(Ordering::Relaxed)
    }

    /// Takes the steps that are due, and says if there were any.
    pub fn catch_up(&mut self) -> bool {
        let now = Instant::now();
        self.due = self.due.max(now.checked_sub(MAX_LAG).unwrap_or(now));
        let is_due = self.due <= now;
        while self.due <= now && !self.is_over() {
            self.step();
            self.due += Duration::from_secs_f32(STEP);
        }
        is_due
    }

    /// A given number of steps does not wait for the clock.
    pub fn run_headless(&mut self) {
        while !self.is_over() {
            if self.steps_left.is_some() {
                self.step();
            } else {
                std::thread::sleep(self.due.saturating_duration_since(Instant::now()));
                self.catch_up();
            }
            self.game.draw();
            self.frame_shown();
        }
    }

    /// The first one shows that the player's choices do not stop the game.
    pub fn frame_shown(&mut self) {
        if !std::mem::replace(&mut self.has_shown_frame, true)
            && let Err(error) = self.game.config.mark_started()
        {
            eprintln!("warning: {error}");
        }
    }

    fn step(&mut self) {
        self.tools.poll(&mut self.game);
        self.game.step();
        self.steps_left = self.steps_left.map(|left| left - 1);
    }
}
