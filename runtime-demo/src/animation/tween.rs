//! The small animations: a number that changes, and a call that waits.

use super::Animatable;

/// A number that goes from 0 to 1, fast at first.
#[derive(Debug)]
pub struct Tween {
    duration: f64,
    elapsed: f64,
}

/// A function that is called once, later.
pub struct DelayedCall {
    left: f64,
    call: Option<Box<dyn FnOnce()>>,
}

impl Tween {
    /// One that takes `duration` seconds.
    pub fn new(duration: f64) -> Self {
        Self { duration, elapsed: 0.0 }
    }

    /// The number, at present.
    pub fn value(&self) -> f32 {
        let left = if self.is_complete() { 0.0 } else { 1.0 - self.elapsed / self.duration };
        (1.0 - left * left) as f32
    }
}

impl Animatable for Tween {
    fn advance(&mut self, seconds: f64) {
        self.elapsed += seconds;
    }

    fn is_complete(&self) -> bool {
        self.elapsed >= self.duration
    }
}

impl DelayedCall {
    /// One that waits for `seconds`.
    pub fn new(seconds: f64, call: impl FnOnce() + 'static) -> Self {
        Self { left: seconds, call: Some(Box::new(call)) }
    }
}

impl Animatable for DelayedCall {
    fn advance(&mut self, seconds: f64) {
        self.left -= seconds;
        if let Some(call) = self.call.take_if(|_| self.left <= 0.0) {
            call();
        }
    }

    fn is_complete(&self) -> bool {
        self.call.is_none()
    }
}
