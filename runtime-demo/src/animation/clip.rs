//! A sequence of pictures in time.

use anyhow::{Result, ensure};

use super::Animatable;

/// Sums of steps such as 1/60 miss a boundary by rounding, and should still land on it.
const ROUNDING: f64 = 1e-9;

/// One picture of a clip.
#[derive(Clone, Debug)]
pub struct Frame<T> {
    /// What is shown.
    pub picture: T,
    /// In seconds; 1/fps if there is none.
    pub duration: Option<f64>,
    /// The name of a sound to play on entering it.
    pub sound: Option<&'static str>,
    /// The name of anything else to do on entering it.
    pub action: Option<&'static str>,
}

/// What a clip passed while it advanced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ClipEvent {
    /// A frame's sound.
    Sound(&'static str),
    /// A frame's action.
    Action(&'static str),
    /// The last frame's time was up.
    Completed,
}

/// Frames that play in order.
#[derive(Debug)]
pub struct MovieClip<T> {
    frames: Vec<Frame<T>>,
    fps: f64,
    index: usize,
    /// The time spent in the present frame.
    elapsed: f64,
    has_entered: bool,
    is_playing: bool,
    is_looping: bool,
    is_over: bool,
    events: Vec<ClipEvent>,
}

impl<T> From<T> for Frame<T> {
    fn from(picture: T) -> Self {
        Self { picture, duration: None, sound: None, action: None }
    }
}

impl<T> MovieClip<T> {
    /// A clip that is playing and looping.
    pub fn new(frames: Vec<Frame<T>>, fps: f64) -> Result<Self> {
        let clip = Self::once(frames, fps)?;
        ensure!(clip.start_of(clip.frames.len()) > ROUNDING, "a looping clip needs some duration");
        Ok(Self { is_looping: true, ..clip })
    }

    /// A clip that is playing, and will stay on its last frame.
    pub fn once(frames: Vec<Frame<T>>, fps: f64) -> Result<Self> {
        ensure!(!frames.is_empty(), "a clip needs a frame");
        ensure!(fps.is_finite() && fps > 0.0, "a clip's fps must be above 0");
        let mut durations = frames.iter().filter_map(|frame| frame.duration);
        ensure!(durations.all(|d| d.is_finite() && d >= 0.0), "a duration must be 0 or more");
        Ok(Self {
            frames,
            fps,
            index: 0,
            elapsed: 0.0,
            has_entered: false,
            is_playing: true,
            is_looping: false,
            is_over: false,
            events: Vec::new(),
        })
    }

    /// The picture to show.
    pub fn picture(&self) -> &T {
        &self.frames[self.index].picture
    }

    /// The seconds since the start of this loop.
    pub fn time(&self) -> f64 {
        self.start_of(self.index) + self.elapsed
    }

    /// What it passed since the last call.
    pub fn take_events(&mut self) -> Vec<ClipEvent> {
        std::mem::take(&mut self.events)
    }

    /// Goes on from where it is.
    pub fn play(&mut self) {
        self.is_playing = true;
    }

    /// Stays where it is.
    pub fn pause(&mut self) {
        self.is_playing = false;
    }

    /// Pauses and rewinds.
    pub fn stop(&mut self) {
        self.seek(0);
        (self.is_playing, self.has_entered) = (false, false);
    }

    /// Goes to the start of a frame, or of the last one, and fires nothing.
    pub fn seek(&mut self, index: usize) {
        (self.index, self.elapsed) = (index.min(self.frames.len() - 1), 0.0);
        (self.has_entered, self.is_over) = (true, false);
    }

    /// Rescales all durations and the position.
    pub fn set_fps(&mut self, fps: std::num::NonZeroU32) {
        let stretch = self.fps / f64::from(fps.get());
        self.frames.iter_mut().flat_map(|frame| &mut frame.duration).for_each(|d| *d *= stretch);
        (self.fps, self.elapsed) = (fps.get().into(), self.elapsed * stretch);
    }

    fn duration(&self, index: usize) -> f64 {
        self.frames[index].duration.unwrap_or(1.0 / self.fps)
    }

    fn start_of(&self, index: usize) -> f64 {
        (0..index).map(|earlier| self.duration(earlier)).sum()
    }

    fn enter(&mut self, index: usize) {
        (self.index, self.has_entered) = (index, true);
        self.events.extend(self.frames[index].sound.map(ClipEvent::Sound));
        self.events.extend(self.frames[index].action.map(ClipEvent::Action));
    }
}

impl<T> Animatable for MovieClip<T> {
    fn advance(&mut self, seconds: f64) {
        if !self.is_playing || self.is_over || !(0.0..f64::INFINITY).contains(&seconds) {
            return;
        }
        if !self.has_entered {
            self.enter(self.index);
        }
        self.elapsed += seconds;
        while self.elapsed + ROUNDING >= self.duration(self.index) {
            let next = (self.index + 1) % self.frames.len();
            if next == 0 {
                self.events.push(ClipEvent::Completed);
                if !self.is_looping {
                    (self.elapsed, self.is_over) = (self.duration(self.index), true);
                    return;
                }
            }
            self.elapsed = (self.elapsed - self.duration(self.index)).max(0.0);
            self.enter(next);
        }
    }

    fn is_complete(&self) -> bool {
        self.is_over
    }
}
