//! The overlay of the `profiling` feature.

use std::collections::VecDeque;
use std::time::Duration;

use tiny_skia::PathBuilder;

use super::canvas::{Align, Canvas, GOLD, INK, Ink, PAPER, rounded};
use crate::geometry::{area, point};
use crate::physics::STEP;

const FRAMES: usize = 60;

/// The times of the last frames, in seconds.
#[derive(Default)]
pub(super) struct Profiler(VecDeque<f32>);

impl Profiler {
    /// A bar of full height is a whole step.
    pub fn draw(&mut self, canvas: &mut Canvas, spent: Duration) {
        self.0.push_front(spent.as_secs_f32());
        self.0.truncate(FRAMES);
        canvas.panel(area(24.7, 1.8, 6.8, 2.6), 0.3, Ink(INK, 0.8));
        let mean = self.0.iter().sum::<f32>() / self.0.len() as f32;
        let text = format!("frame time {:.2} ms", mean * 1000.0);
        canvas.text(&text, point(25.1, 2.3), 0.3, Align::Left, PAPER);
        let mut bars = PathBuilder::new();
        for (age, seconds) in self.0.iter().enumerate() {
            let height = (seconds / STEP).min(1.0) * 1.4;
            rounded(&mut bars, area(31.0 - age as f32 * 0.1, 4.1 - height, 0.07, height), [0.0; 4]);
        }
        canvas.fill(bars, GOLD);
    }
}
