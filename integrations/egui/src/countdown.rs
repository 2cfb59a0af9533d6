//! The countdown after a `confirm` setting was applied. It runs with egui, whether or not the panel is drawn.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use config_core::{Error, Trial};
use egui::{Context, Key, Plugin, RichText, Ui};

use crate::panel::Decision;
use crate::words::Words;

pub(crate) struct Countdown {
    clock: Arc<Mutex<Clock>>,
    is_new: bool,
}

struct Clock {
    /// `None` once the time has run out.
    trial: Option<Trial>,
    left: Duration,
    /// By egui's clock.
    last_tick: f64,
}

/// Ticks every countdown of one egui context.
#[derive(Default)]
struct Ticker(Vec<Weak<Mutex<Clock>>>);

impl Countdown {
    pub fn start(context: &Context, trial: Trial, time: Duration) -> Self {
        let last_tick = context.input(|input| input.time);
        let clock = Arc::new(Mutex::new(Clock { trial: Some(trial), left: time, last_tick }));
        context.plugin_or_default::<Ticker>().lock().0.push(Arc::downgrade(&clock));
        Self { clock, is_new: true }
    }

    /// Gives the outcome, once there is one. Dropping the countdown then reverts what was not kept.
    pub fn show(&mut self, ui: &mut Ui, words: &Words) -> Option<Result<Decision, Error>> {
        let mut clock = lock(&self.clock);
        if clock.trial.is_none() {
            return Some(Ok(Decision::Cancelled));
        }
        let question = words.own("countdown", "Keep these settings? They revert in {seconds} s.");
        let seconds = clock.left.as_secs_f32().ceil().to_string();
        ui.label(RichText::new(question.replace("{seconds}", &seconds)).size(15.0));
        let buttons = [("revert", "Revert"), ("keep", "Keep")];
        let [revert, keep] = ui
            .horizontal(|ui| buttons.map(|(name, english)| ui.button(words.own(name, english))))
            .inner;
        // A second Enter, from a player who sees nothing, must not keep it.
        if std::mem::take(&mut self.is_new) {
            revert.request_focus();
        }
        if keep.clicked() {
            return clock.trial.take().map(|trial| trial.confirm().map(|()| Decision::Applied));
        }
        (revert.clicked() || ui.input(|input| input.key_pressed(Key::Escape)))
            .then_some(Ok(Decision::Cancelled))
    }
}

impl Plugin for Ticker {
    fn debug_name(&self) -> &'static str {
        "settings countdown"
    }

    fn on_begin_pass(&mut self, ui: &mut Ui) {
        let now = ui.input(|input| input.time);
        self.0.retain(|clock| clock.upgrade().is_some_and(|clock| lock(&clock).tick(now)));
        if !self.0.is_empty() {
            ui.ctx().request_repaint_after(Duration::from_millis(100));
        }
    }
}

impl Clock {
    /// Says whether it still runs.
    fn tick(&mut self, now: f64) -> bool {
        let elapsed = now - std::mem::replace(&mut self.last_tick, now);
        let elapsed = Duration::try_from_secs_f64(elapsed).unwrap_or_default();
        match self.trial.as_mut().and_then(|trial| trial.tick(elapsed)) {
            Some(left) => self.left = left,
            None => self.trial = None,
        }
        self.trial.is_some()
    }
}

fn lock(clock: &Mutex<Clock>) -> MutexGuard<'_, Clock> {
    clock.lock().unwrap_or_else(PoisonError::into_inner)
}
