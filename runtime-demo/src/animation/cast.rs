//! The game's own animations: the character, the coins, the flag and the effects.

use std::cell::RefCell;
use std::num::NonZeroU32;
use std::rc::Rc;

use anyhow::{Result, ensure};
use config_core::{Config, ModuleWatcher};

use super::{
    Animatable, AnimationSettings, ClipEvent, DelayedCall, Frame, Juggler, MovieClip, Shared,
    Sheet, Sprite, Tween,
};
use crate::geometry::Point;
use crate::physics::{Body, STEPS_PER_SECOND};

/// The prefix in the atlas of each [`Pose`].
const PREFIXES: [&str; 5] = ["pip_idle", "pip_run", "pip_jump", "coin", "flag"];

/// One of the game's clips.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pose {
    /// The character stands.
    Idle,
    /// The character runs.
    Run,
    /// The character is in the air.
    Jump,
    /// A coin spins.
    Coin,
    /// The flag waves.
    Flag,
}

/// The pictures of each [`Pose`].
pub struct Looks(Vec<Vec<Sprite>>);

/// A short effect: a puff of dust, or a number that rises.
pub struct Spark {
    /// Where it started.
    pub place: Point,
    /// The number.
    pub label: Option<String>,
    /// How far it has come.
    pub age: Shared<Tween>,
}

/// Everything that is animated.
pub struct Cast {
    settings: ModuleWatcher<AnimationSettings>,
    juggler: Juggler,
    clips: Vec<Shared<MovieClip<Sprite>>>,
    /// What the character does.
    pub pose: Pose,
    /// The effects that are showing.
    pub sparks: Vec<Spark>,
    /// A message that is showing.
    pub banner: Shared<Option<String>>,
    banner_end: Option<Shared<DelayedCall>>,
}

impl Looks {
    /// Cuts them from a sheet, which must have every pose.
    pub fn new(sheet: &Sheet) -> Result<Self> {
        let cut = |prefix: &str| {
            let sprites: Vec<_> = sheet.atlas.frames(prefix).map(|r| sheet.sprite(r)).collect();
            ensure!(!sprites.is_empty(), "no region's name starts with `{prefix}`");
            Ok(sprites)
        };
        PREFIXES.into_iter().map(cut).collect::<Result<_>>().map(Self)
    }
}

impl Cast {
    /// With every clip at its start.
    pub fn new(config: &Config, looks: Looks) -> Result<Self> {
        let mut cast = Self {
            settings: config.watch()?,
            juggler: Juggler::default(),
            clips: Vec::new(),
            pose: Pose::Idle,
            sparks: Vec::new(),
            banner: Rc::new(RefCell::new(None)),
            banner_end: None,
        };
        cast.apply(config.build_settings().module()?);
        cast.dress(looks)?;
        Ok(cast)
    }

    /// Takes other pictures.
    pub fn dress(&mut self, looks: Looks) -> Result<()> {
        let mut clips = Vec::new();
        for (pose, sprites) in looks.0.into_iter().enumerate() {
            let mut frames: Vec<_> = sprites.into_iter().map(Frame::from).collect();
            if pose == Pose::Run as usize {
                for footfall in frames.iter_mut().step_by(3) {
                    (footfall.sound, footfall.action) = (Some("step"), Some("dust"));
                }
            }
            clips.push(MovieClip::new(frames, self.settings.get().fps.into())?);
        }
        self.clips.iter().for_each(|old| self.juggler.remove(old));
        self.clips = clips.into_iter().map(|clip| self.juggler.add(clip)).collect();
        Ok(())
    }

    /// The clip of a pose.
    pub fn clip(&self, pose: Pose) -> &Shared<MovieClip<Sprite>> {
        &self.clips[pose as usize]
    }

    /// Moves on by one step, in which the character is `body`. Gives the sounds to play.
    pub fn step(&mut self, body: &Body) -> Vec<&'static str> {
        if let Some(settings) = self.settings.changed() {
            self.apply(&settings);
        }
        self.pose = match body.ground {
            None => Pose::Jump,
            Some(_) if body.velocity.x == 0.0 => Pose::Idle,
            Some(_) => Pose::Run,
        };
        for pose in [Pose::Idle, Pose::Run, Pose::Jump] {
            let mut clip = self.clip(pose).borrow_mut();
            if pose == self.pose { clip.play() } else { clip.stop() }
        }
        self.juggler.advance(1.0 / f64::from(STEPS_PER_SECOND));
        self.sparks.retain(|spark| !spark.age.borrow().is_complete());

        let events = self.clips.iter().flat_map(|clip| clip.borrow_mut().take_events());
        let mut sounds = Vec::new();
        for event in events.collect::<Vec<_>>() {
            match event {
                ClipEvent::Sound(sound) => sounds.push(sound),
                ClipEvent::Action(_) => self.spark(body.area.feet(), None),
                ClipEvent::Completed => {}
            }
        }
        sounds
    }

    /// Starts an effect.
    pub fn spark(&mut self, place: Point, label: Option<String>) {
        // While time is frozen, effects do not end.
        if self.sparks.len() < 64 {
            let age = self.juggler.add(Tween::new(if label.is_some() { 0.9 } else { 0.4 }));
            self.sparks.push(Spark { place, label, age });
        }
    }

    /// Shows a message for a moment.
    pub fn say(&mut self, text: String) {
        self.banner_end.iter().for_each(|end| self.juggler.remove(end));
        self.banner.replace(Some(text));
        let banner = self.banner.clone();
        self.banner_end =
            Some(self.juggler.add(DelayedCall::new(2.5, move || drop(banner.take()))));
    }

    fn apply(&self, settings: &AnimationSettings) {
        self.juggler.set_time_scale(settings.time_scale.into());
        if let Some(fps) = NonZeroU32::new(settings.fps) {
            self.clips.iter().for_each(|clip| clip.borrow_mut().set_fps(fps));
        }
    }
}
