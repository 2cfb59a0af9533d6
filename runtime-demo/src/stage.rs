//! One attempt at a level: the rules of the game, with no picture and no sound.

use std::sync::Arc;

use crate::geometry::{Area, Point};
use crate::level::{Cue, Level};
use crate::physics::{STEP, Terrain};
use crate::player::{Controls, Rules, Runner};

/// A level being played.
pub struct Stage {
    /// The level.
    pub level: Arc<Level>,
    /// The steps so far.
    pub steps: u32,
    /// The character.
    pub runner: Runner,
    /// The coins that are left.
    pub coins: Vec<Area>,
    /// The moving platforms.
    pub platforms: Vec<Area>,
    /// The step on which the flag was reached.
    pub finished: Option<u32>,
    /// After its first failure the script is left alone, and the level goes on without it.
    script_failed: bool,
}

/// What happened during a step.
#[derive(Debug)]
pub enum Event {
    /// The character left the ground.
    Jumped,
    /// It took the coin at this place, for this much gold.
    TookCoin(Point, i64),
    /// It is back at the start.
    Hurt,
    /// It reached the flag.
    Finished,
    /// The script wants something.
    Cue(Cue),
    /// The script failed.
    Failed(anyhow::Error),
}

impl Stage {
    /// The start of a level.
    pub fn new(level: Arc<Level>) -> Self {
        Self {
            steps: 0,
            runner: Runner::new(level.map.start),
            coins: level.map.coins.clone(),
            platforms: level.platforms(0.0).unwrap_or_default(),
            finished: None,
            script_failed: false,
            level,
        }
    }

    /// The time on the clock, which stops at the flag.
    pub fn seconds(&self) -> f32 {
        (f64::from(self.finished.unwrap_or(self.steps)) * 100.0 * f64::from(STEP)).round() as f32
            / 100.0
    }

    /// Where the platforms will be after `steps` steps in all.
    pub fn platforms_at(&self, steps: u32) -> anyhow::Result<Vec<Area>> {
        if self.script_failed {
            return Ok(self.platforms.clone());
        }
        self.level.platforms(steps as f32 * STEP)
    }

    /// Moves on by one step.
    pub fn step(&mut self, controls: Controls, rules: &Rules) -> Vec<Event> {
        let mut events = Vec::new();
        self.steps += 1;
        let after = self.platforms_at(self.steps).unwrap_or_else(|error| {
            self.fail(error, &mut events);
            self.platforms.clone()
        });
        let controls = if self.finished.is_some() { Controls::default() } else { controls };
        let terrain = Terrain { map: &self.level.map, before: &self.platforms, after: &after };
        events.extend(self.runner.step(controls, rules, &terrain).then_some(Event::Jumped));
        self.platforms = after;

        let body = self.runner.body.area;
        if let Some(index) = self.coins.iter().position(|coin| coin.overlaps(body)) {
            self.take_coin(index, &mut events);
        }
        if self.runner.is_hurt(rules, &self.level.map) {
            self.runner = Runner::new(self.level.map.start);
            events.push(Event::Hurt);
        } else if self.finished.is_none() && self.level.map.flag.overlaps(body) {
            self.finished = Some(self.steps);
            events.push(Event::Finished);
        }
        events
    }

    fn take_coin(&mut self, index: usize, events: &mut Vec<Event>) {
        let place = self.coins.remove(index).centre();
        let taken = self.level.map.coins.len() - self.coins.len();
        let outcome = (!self.script_failed).then(|| self.level.on_coin(taken));
        let outcome = outcome.and_then(|outcome| outcome.map_err(|e| self.fail(e, events)).ok());
        let (gold, cues) = outcome.unwrap_or((1, Vec::new()));
        events.push(Event::TookCoin(place, gold));
        events.extend(cues.into_iter().map(Event::Cue));
    }

    fn fail(&mut self, error: anyhow::Error, events: &mut Vec<Event>) {
        self.script_failed = true;
        events.push(Event::Failed(error));
    }
}
