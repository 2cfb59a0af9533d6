//! From the design resolution to the window's.

use std::iter::repeat;
use std::ops::Range;

use tiny_skia::Pixmap;

use super::Fit;
use crate::geometry::{Area, area};

type Pixel = [u8; 4];

/// The side of the squares in which the window is brought up to date, in its pixels.
const BLOCK: usize = 48;

/// Scales pictures of one size to a window of one size.
///
/// tiny-skia can scale too, but takes most of a frame to fill a large window. And little moves from one
/// frame to the next, so this scales only the blocks that changed.
pub(super) struct Scaler {
    pub layout: Layout,
    columns: Vec<Band>,
    rows: Vec<Band>,
    /// The last picture, and the window's pixels for it. A window need not keep those itself.
    last_picture: Vec<Pixel>,
    scaled: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Layout {
    /// Width and height, as is the next.
    pub picture: [usize; 2],
    pub window: [usize; 2],
    pub fit: Fit,
    pub is_smooth: bool,
}

/// Some neighbouring columns of the window, or rows, and where they lie in the picture.
struct Band {
    /// The first one's place in the window.
    start: usize,
    /// Those of the picture that it shows.
    shows: Range<usize>,
    /// For each, the two of the picture that it lies between.
    between: Vec<[usize; 2]>,
    /// The second one's weight of 256, for each channel.
    weights: Vec<[u16; 4]>,
}

impl Scaler {
    pub fn new(layout: Layout) -> Self {
        let ([columns, rows], [width, height]) = (layout.picture, layout.window);
        let (across, down) = (width as f32 / columns as f32, height as f32 / rows as f32);
        let [across, down] = match layout.fit {
            Fit::ShowAll => [across.min(down); 2],
            Fit::NoBorder => [across.max(down); 2],
            Fit::FixedWidth => [across; 2],
            Fit::FixedHeight => [down; 2],
            Fit::ExactFit => [across, down],
        };
        Self {
            layout,
            columns: Band::all(columns, width, across, layout.is_smooth),
            rows: Band::all(rows, height, down, layout.is_smooth),
            // Both begin black, and so agree.
            last_picture: vec![Pixel::default(); columns * rows],
            scaled: vec![0; width * height],
        }
    }

    /// The part of the picture that the window shows, as shares of its width and height.
    pub fn shown(&self) -> Area {
        let shares = |bands: &[Band], size: usize| {
            let start = bands.first().map_or(0, |band| band.shows.start);
            let end = bands.last().map_or(size, |band| band.shows.end);
            [start, end - start].map(|pixels| pixels as f32 / size as f32)
        };
        let [x, width] = shares(&self.columns, self.layout.picture[0]);
        let [y, height] = shares(&self.rows, self.layout.picture[1]);
        area(x, y, width, height)
    }

    pub fn present(&mut self, picture: &Pixmap, window: &mut [u32]) {
        let (pixels, _) = picture.data().as_chunks();
        if self.layout.picture == self.layout.window {
            return show(window, pixels);
        }
        let ([picture_width, _], [width, _]) = (self.layout.picture, self.layout.window);
        for rows in &self.rows {
            for columns in &self.columns {
                let has_changed = |row: usize| {
                    let start = row * picture_width;
                    let part = start + columns.shows.start..start + columns.shows.end;
                    pixels[part.clone()] != self.last_picture[part]
                };
                if rows.shows.clone().any(has_changed) {
                    let lines = self.scaled[rows.start * width..].chunks_mut(width);
                    scale_block(|row| &pixels[row * picture_width..], columns, rows, lines);
                }
            }
        }
        self.last_picture.copy_from_slice(pixels);
        window[..self.scaled.len()].copy_from_slice(&self.scaled);
    }
}

/// `lines` are the window's, from the block's first.
fn scale_block<'a>(
    picture_row: impl Fn(usize) -> &'a [Pixel],
    columns: &Band,
    rows: &Band,
    lines: impl Iterator<Item = &'a mut [u32]>,
) {
    let stretched: Vec<_> =
        rows.shows.clone().map(|row| columns.stretch(picture_row(row))).collect();
    let mut mixed = [Pixel::default(); BLOCK];
    for (line, (pair, weight)) in lines.zip(rows.between.iter().zip(&rows.weights)) {
        let [upper, lower] = pair.map(|row| &stretched[row - rows.shows.start]);
        mix(&mut mixed, upper, lower, repeat(weight[0]));
        show(&mut line[columns.start..][..columns.between.len()], &mixed);
    }
}

/// From RGBA bytes to `0RGB`.
fn show(window: &mut [u32], pixels: &[Pixel]) {
    for (shown, pixel) in window.iter_mut().zip(pixels) {
        let abgr = u32::from_le_bytes(*pixel);
        *shown = (abgr & 0xff) << 16 | abgr & 0xff00 | (abgr >> 16) & 0xff;
    }
}

impl Band {
    /// Those that show the picture, along a side of `source` pixels in it and `target` in the window.
    fn all(source: usize, target: usize, scale: f32, is_smooth: bool) -> Vec<Self> {
        let at = |index| (index as f32 + 0.5 - target as f32 / 2.0) / scale + source as f32 / 2.0;
        let before = |edge| (0..target).take_while(|index| at(*index) < edge).count();
        let tap = |at: f32| {
            let from = if is_smooth { (at - 0.5).max(0.0) } else { at.floor() };
            let first = from as usize;
            ([first, (first + 1).min(source - 1)], [(from.fract() * 256.0) as u16; 4])
        };
        let lit = before(0.0)..before(source as f32);
        let band = |start: usize| {
            let (between, weights): (Vec<_>, _) =
                (start..lit.end.min(start + BLOCK)).map(at).map(tap).unzip();
            let shows = between[0][0]..between[between.len() - 1][1] + 1;
            Self { start, shows, between, weights }
        };
        lit.clone().step_by(BLOCK).map(band).collect()
    }

    /// These columns of one of the picture's rows.
    fn stretch(&self, row: &[Pixel]) -> [Pixel; BLOCK] {
        let [mut left, mut right, mut stretched] = [[Pixel::default(); BLOCK]; 3];
        for ((left, right), &[a, b]) in left.iter_mut().zip(&mut right).zip(&self.between) {
            (*left, *right) = (row[a], row[b]);
        }
        mix(&mut stretched, &left, &right, self.weights.as_flattened().iter().copied());
        stretched
    }
}

/// Mixes whole rows channel by channel, which the compiler turns into vector instructions.
fn mix(into: &mut [Pixel], a: &[Pixel], b: &[Pixel], weights: impl Iterator<Item = u16>) {
    let pairs = a.as_flattened().iter().zip(b.as_flattened());
    for ((into, (a, b)), weight) in into.as_flattened_mut().iter_mut().zip(pairs).zip(weights) {
        *into = ((u16::from(*a) * (256 - weight) + u16::from(*b) * weight) >> 8) as u8;
    }
}
