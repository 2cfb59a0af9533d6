//! A list on a panel over the level, as for the options.

use super::canvas::{Align, Canvas, GOLD, INK, Ink, PAPER};
use super::font::shorten;
use crate::geometry::{area, point};

/// What a menu shows.
#[derive(Debug)]
pub struct Screen {
    /// Its heading.
    pub title: &'static str,
    /// Its rows, which scroll to keep the selected one in view.
    pub lines: Vec<Line>,
    /// The index of the highlighted row.
    pub selected: usize,
    /// A sentence below the rows.
    pub remark: String,
    /// The keys to press.
    pub keys: &'static str,
}

/// One row of a [`Screen`].
#[derive(Debug, Default)]
pub struct Line {
    /// On the left.
    pub label: String,
    /// On the right.
    pub value: String,
    /// How full a bar beside the value is, from 0 to 1.
    pub bar: Option<f32>,
    /// A note after the label.
    pub mark: Option<&'static str>,
}

impl Screen {
    /// How many rows fit.
    pub const VISIBLE: usize = 10;

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        canvas.panel(area(4.0, 1.9, 24.0, 14.9), 0.6, Ink(INK, 0.95));
        canvas.text(self.title, point(5.4, 3.0), 0.62, Align::Left, GOLD);
        let first = (self.selected + 1).saturating_sub(Self::VISIBLE);
        for (index, line) in self.lines.iter().enumerate().skip(first).take(Self::VISIBLE) {
            let y = 4.5 + (index - first) as f32;
            if index == self.selected {
                canvas.panel(area(4.8, y - 0.45, 22.4, 0.9), 0.3, Ink(PAPER, 0.14));
            }
            canvas.text(
                &capitalised(&shorten(&line.label, 26)),
                point(5.4, y),
                0.4,
                Align::Left,
                PAPER,
            );
            canvas.text(&shorten(&line.value, 26), point(26.6, y), 0.4, Align::Right, GOLD);
            canvas.text(line.mark.unwrap_or(""), point(14.0, y), 0.3, Align::Left, 0x8fd3ff);
            if let Some(share) = line.bar {
                canvas.panel(area(18.0, y - 0.1, 6.0, 0.2), 0.1, Ink(PAPER, 0.2));
                canvas.panel(area(18.0, y - 0.1, 0.2 + 5.8 * share, 0.2), 0.1, GOLD);
            }
        }
        if self.lines.len() > Self::VISIBLE {
            let row = Self::VISIBLE as f32 / self.lines.len() as f32;
            let thumb = area(27.45, 4.0 + first as f32 * row, 0.16, Self::VISIBLE as f32 * row);
            canvas.panel(area(27.45, 4.0, 0.16, Self::VISIBLE as f32), 0.08, Ink(PAPER, 0.14));
            canvas.panel(thumb, 0.08, Ink(PAPER, 0.6));
        }
        canvas.text(&shorten(&self.remark, 72), point(5.4, 15.0), 0.3, Align::Left, PAPER);
        canvas.text(self.keys, point(5.4, 15.9), 0.3, Align::Left, Ink(PAPER, 0.55));
    }
}

pub(super) fn capitalised(text: &str) -> String {
    text.chars().take(1).flat_map(char::to_uppercase).chain(text.chars().skip(1)).collect()
}
