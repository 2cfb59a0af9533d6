//! The game with its tools and its clock.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use web_time::Instant;
use winit::keyboard::KeyCode;

use crate::Game;
use crate::physics::STEP;
use crate::tools::{DropDown, Tools};

/// Time lost beyond this, as to a suspended laptop, is not made up for.
const MAX_LAG: Duration = Duration::from_millis(100);

pub(super) struct Session {
    pub game: Game,
    console: DropDown,
    pub tools: Option<Tools>,
    pub steps_left: Option<u64>,
    has_shown_frame: bool,
    pub is_interrupted: Arc<AtomicBool>,
    /// When the next step is due.
    pub due: Instant,
}

impl Session {
    /// Without tools, and without an end.
    pub fn new(mut game: Game, console: DropDown) -> Self {
        game.declare_levels();
        let (tools, steps_left, has_shown_frame, is_interrupted) = Default::default();
        Self {
            game,
            console,
            tools,
            steps_left,
            has_shown_frame,
            is_interrupted,
            due: Instant::now(),
        }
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

    /// The first one shows that the player's choices do not stop the game.
    pub fn frame_shown(&mut self) {
        if !std::mem::replace(&mut self.has_shown_frame, true)
            && let Err(error) = self.game.config.mark_started()
        {
            eprintln!("warning: {error}");
        }
    }

    pub fn press(&mut self, key: KeyCode, text: &str) {
        if !self.console.press(&mut self.game, key, text) {
            self.game.press(key, text);
        }
    }

    pub fn step(&mut self) {
        self.tools.iter_mut().for_each(Tools::poll);
        self.console.poll(&mut self.game);
        self.game.step();
        self.steps_left = self.steps_left.map(|left| left - 1);
    }
}
