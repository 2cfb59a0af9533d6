//! Rows with a picture each, on a panel over the level, as for the saves.

use tiny_skia::{FilterQuality, Pixmap, PixmapPaint};

use super::canvas::{Align, Canvas, GOLD, INK, Ink, PAPER};
use super::font::shorten;
use super::screens::capitalised;
use crate::geometry::{Area, area, point};

const ROW: f32 = 2.3;
const WARNING: u32 = 0xff9f8f;
/// How many letters of a problem fit on one line.
const LINE: usize = 66;

/// What the load screen shows.
#[derive(Debug, Default)]
pub struct Cards {
    /// Up to five.
    pub cards: Vec<Card>,
    /// The index of the highlighted one.
    pub selected: usize,
    /// A sentence below them.
    pub remark: String,
    /// The keys to press.
    pub keys: &'static str,
}

/// One save.
#[derive(Debug, Default)]
pub struct Card {
    /// Its name.
    pub title: String,
    /// On the left.
    pub picture: Option<Pixmap>,
    /// Below the title.
    pub summary: String,
    /// In the place of the summary.
    pub problem: Option<String>,
    /// On the right.
    pub date: String,
    /// Whether it is marked as the one being played.
    pub is_playing: bool,
    /// Whether it is drawn faintly.
    pub is_empty: bool,
}

impl Cards {
    pub(super) fn draw(&self, canvas: &mut Canvas) {
        canvas.panel(area(4.0, 1.7, 24.0, 15.5), 0.6, Ink(INK, 0.95));
        canvas.text("Saves", point(5.4, 2.65), 0.62, Align::Left, GOLD);
        for (index, card) in self.cards.iter().enumerate() {
            let top = 3.5 + index as f32 * ROW;
            if index == self.selected {
                canvas.panel(area(4.8, top, 22.4, ROW), 0.3, Ink(PAPER, 0.14));
            }
            card.draw(canvas, top);
        }
        canvas.text(&shorten(&self.remark, 72), point(5.4, 15.6), 0.3, Align::Left, GOLD);
        canvas.text(self.keys, point(5.4, 16.4), 0.3, Align::Left, Ink(PAPER, 0.55));
    }
}

impl Card {
    fn draw(&self, canvas: &mut Canvas, top: f32) {
        let frame = area(5.2, top + 0.25, 3.2, 1.8);
        canvas.panel(frame, 0.1, Ink(PAPER, 0.08));
        self.picture.iter().for_each(|picture| draw_picture(canvas, picture, frame));
        let ink = Ink(PAPER, if self.is_empty { 0.4 } else { 1.0 });
        canvas.text(
            &capitalised(&shorten(&self.title, 28)),
            point(8.9, top + 0.65),
            0.42,
            Align::Left,
            ink,
        );
        canvas.text(&self.date, point(26.8, top + 0.65), 0.3, Align::Right, Ink(PAPER, 0.7));
        canvas.text(&self.summary, point(8.9, top + 1.55), 0.36, Align::Left, GOLD);
        if self.is_playing {
            canvas.text("playing", point(26.8, top + 1.55), 0.3, Align::Right, 0x8fd3ff);
        }
        if let Some(problem) = &self.problem {
            let fits = &problem[..problem.floor_char_boundary(LINE)];
            let end =
                if fits == problem { fits.len() } else { fits.rfind(' ').unwrap_or(fits.len()) };
            let (first, second) = problem.split_at(end);
            canvas.text(first, point(8.9, top + 1.35), 0.27, Align::Left, WARNING);
            canvas.text(
                &shorten(second.trim(), LINE),
                point(8.9, top + 1.85),
                0.27,
                Align::Left,
                WARNING,
            );
        }
    }
}

fn draw_picture(canvas: &mut Canvas, picture: &Pixmap, frame: Area) {
    let scale = [frame.width / picture.width() as f32, frame.height / picture.height() as f32];
    let transform = canvas.transform.pre_translate(frame.x, frame.y).pre_scale(scale[0], scale[1]);
    let paint = PixmapPaint { quality: FilterQuality::Bilinear, ..PixmapPaint::default() };
    canvas.pixmap.draw_pixmap(0, 0, picture.as_ref(), &paint, transform, None);
}
