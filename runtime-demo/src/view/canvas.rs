//! Shapes, sprites and text, in the world's units.

use tiny_skia::{
    Color, FillRule, FilterQuality, GradientStop, LineCap, LineJoin, LinearGradient, Paint, Path,
    PathBuilder, Pixmap, PixmapPaint, Rect, SpreadMode, Stroke, Transform,
};

use super::font;
use crate::animation::Sprite;
use crate::geometry::{Area, COLUMNS, Point, ROWS, area};

pub(super) const INK: u32 = 0x252a45;
pub(super) const PAPER: u32 = 0xfffaf0;
pub(super) const GOLD: u32 = 0xffd45e;

/// A colour as `0xRRGGBB`, and how opaque it is.
#[derive(Clone, Copy)]
pub(super) struct Ink(pub u32, pub f32);

/// Which end of a text is at the given place.
#[derive(Clone, Copy)]
pub(super) enum Align {
    Left,
    Centre,
    Right,
}

pub(super) struct Canvas<'a> {
    pub pixmap: &'a mut Pixmap,
    pub transform: Transform,
    pub smooth: bool,
}

impl<'a> Canvas<'a> {
    /// With the whole world in view, in the middle at the bottom.
    pub fn of_world(pixmap: &'a mut Pixmap, smooth: bool) -> Self {
        let (width, height) = (pixmap.width() as f32, pixmap.height() as f32);
        let tile = (width / COLUMNS as f32).min(height / ROWS as f32);
        let (left, top) = ((width - tile * COLUMNS as f32) / 2.0, height - tile * ROWS as f32);
        Self { pixmap, transform: Transform::from_row(tile, 0.0, 0.0, tile, left, top), smooth }
    }

    /// What the picture covers, which is more than the world if their shapes differ.
    pub fn extent(&self) -> Area {
        let Transform { sx: tile, tx, ty, .. } = self.transform;
        let (width, height) = (self.pixmap.width() as f32, self.pixmap.height() as f32);
        area(-tx / tile, -ty / tile, width / tile, height / tile)
    }

    /// The part of the world that lies in these shares of the picture.
    pub fn world_in(&self, shares: Area) -> Area {
        let all = self.extent();
        let (x, y) = (all.x + shares.x * all.width, all.y + shares.y * all.height);
        let (right, bottom) = (x + shares.width * all.width, y + shares.height * all.height);
        let (x, y) = (x.max(0.0), y.max(0.0));
        area(x, y, right.min(COLUMNS as f32) - x, bottom.min(ROWS as f32) - y)
    }

    /// The same picture, on which the world's corner is at `corner`, and everything has this `scale`.
    pub fn moved(&mut self, corner: Point, scale: f32) -> Canvas<'_> {
        let transform = self.transform.pre_translate(corner.x, corner.y).pre_scale(scale, scale);
        Canvas { pixmap: self.pixmap, transform, smooth: self.smooth }
    }

    /// Covers everything, going from one colour at the world's top to another at `end`.
    pub fn wash(&mut self, top: u32, bottom: u32, end: f32) {
        let stops =
            [(0.0, top), (1.0, bottom)].map(|(at, c)| GradientStop::new(at, color(c.into())));
        let (from, to, stops) = ((0.0, 0.0).into(), (0.0, end).into(), stops.to_vec());
        let shader = LinearGradient::new(from, to, stops, SpreadMode::Pad, self.transform);
        let all =
            Rect::from_xywh(0.0, 0.0, self.pixmap.width() as f32, self.pixmap.height() as f32);
        if let Some((shader, all)) = shader.zip(all) {
            let paint = Paint { shader, ..Paint::default() };
            self.pixmap.fill_rect(all, &paint, Transform::identity(), None);
        }
    }

    pub fn fill(&mut self, path: PathBuilder, ink: impl Into<Ink>) {
        if let Some(path) = path.finish() {
            let paint = self.paint(ink.into());
            self.pixmap.fill_path(&path, &paint, FillRule::Winding, self.transform, None);
        }
    }

    pub fn panel(&mut self, area: Area, radius: f32, ink: impl Into<Ink>) {
        let mut path = PathBuilder::new();
        rounded(&mut path, area, [radius; 4]);
        self.fill(path, ink);
    }

    pub fn circle(&mut self, centre: Point, radius: f32, ink: impl Into<Ink>) {
        let mut path = PathBuilder::new();
        path.push_circle(centre.x, centre.y, radius);
        self.fill(path, ink);
    }

    pub fn stroke(&mut self, path: &Path, width: f32, ink: impl Into<Ink>) {
        let (line_cap, line_join) = (LineCap::Round, LineJoin::Round);
        let stroke = Stroke { width, line_cap, line_join, ..Stroke::default() };
        self.pixmap.stroke_path(path, &self.paint(ink.into()), &stroke, self.transform, None);
    }

    /// One line, of capitals `size` high, with the middle of that height at `at`.
    pub fn text(&mut self, text: &str, at: Point, size: f32, align: Align, ink: impl Into<Ink>) {
        let left = match align {
            Align::Left => at.x,
            Align::Centre => at.x - font::width(text, size) / 2.0,
            Align::Right => at.x - font::width(text, size),
        };
        if let Some(path) = font::outline(text, left, at.y - size / 2.0, size) {
            self.stroke(&path, size * 0.17, ink);
        }
    }

    /// Draws a sprite with its pivot at `at`. `scale` is the size of its pixels; a negative `x`
    /// mirrors it.
    pub fn sprite(&mut self, sprite: &Sprite, at: Point, scale: Point) {
        let Some(pixels) = &sprite.pixels else { return };
        let corner = sprite.offset - sprite.pivot;
        let placed = self.transform.pre_translate(at.x, at.y).pre_scale(scale.x, scale.y);
        let quality = if self.smooth { FilterQuality::Bilinear } else { FilterQuality::Nearest };
        let paint = PixmapPaint { quality, ..PixmapPaint::default() };
        let transform = placed.pre_translate(corner.x, corner.y);
        self.pixmap.draw_pixmap(0, 0, pixels.as_ref(), &paint, transform, None);
    }

    fn paint(&self, ink: Ink) -> Paint<'static> {
        let mut paint = Paint { anti_alias: self.smooth, ..Paint::default() };
        paint.set_color(color(ink));
        paint
    }
}

/// Adds a box whose corners have these radii, clockwise from the top left.
pub(super) fn rounded(path: &mut PathBuilder, area: Area, [a, b, c, d]: [f32; 4]) {
    let (left, top, right, bottom) = (area.x, area.y, area.right(), area.bottom());
    path.move_to(left, top + a);
    path.quad_to(left, top, left + a, top);
    path.line_to(right - b, top);
    path.quad_to(right, top, right, top + b);
    path.line_to(right, bottom - c);
    path.quad_to(right, bottom, right - c, bottom);
    path.line_to(left + d, bottom);
    path.quad_to(left, bottom, left, bottom - d);
    path.close();
}

fn color(Ink(rgb, opacity): Ink) -> Color {
    let [_, red, green, blue] = rgb.to_be_bytes();
    Color::from_rgba8(red, green, blue, (opacity * 255.0) as u8)
}

impl From<u32> for Ink {
    fn from(rgb: u32) -> Self {
        Self(rgb, 1.0)
    }
}
