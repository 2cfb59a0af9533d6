//! The drop-down console.

use super::canvas::{Align, Canvas, GOLD, INK, Ink, PAPER};
use crate::geometry::{COLUMNS, area, point};

const TEXT_SIZE: f32 = 0.3;
const ROW_HEIGHT: f32 = 0.62;
const ERROR: u32 = 0xff9d8f;

/// What the console shows while it is open.
#[derive(Debug)]
pub struct Terminal {
    /// The output that is in view, each row with whether it is an error.
    pub rows: Vec<(String, bool)>,
    /// What is being typed.
    pub line: String,
}

impl Terminal {
    /// How many rows of output fit.
    pub const ROWS: usize = 14;
    /// How many letters fit in one.
    pub const COLUMNS: usize = 100;

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let y = |row: usize| 0.55 + row as f32 * ROW_HEIGHT;
        canvas.panel(
            area(-1.0, -1.0, COLUMNS as f32 + 2.0, y(Self::ROWS) + 1.7),
            0.1,
            Ink(INK, 0.96),
        );
        let first = Self::ROWS - self.rows.len().min(Self::ROWS);
        for (row, (text, is_error)) in (first..).zip(&self.rows) {
            let color = if *is_error { ERROR } else { PAPER };
            canvas.text(text, point(0.5, y(row)), TEXT_SIZE, Align::Left, color);
        }
        // The end of a long line is where the player types.
        let hidden = self.line.chars().count().saturating_sub(Self::COLUMNS - 3);
        let line = format!("> {}_", self.line.chars().skip(hidden).collect::<String>());
        canvas.text(&line, point(0.5, y(Self::ROWS) + 0.1), TEXT_SIZE, Align::Left, GOLD);
    }
}
