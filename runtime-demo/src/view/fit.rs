//! From the design resolution to the window's.

use std::iter::repeat;
use std::ops::Range;

use tiny_skia::Pixmap;

use super::Fit;

type Pixel = [u8; 4];

/// Where the pixels along one side of the window lie in the picture.
struct Axis {
    /// Those that show the picture. The rest are black.
    lit: Range<usize>,
    /// For each lit pixel, the two of the picture that it lies between.
    between: Vec<[usize; 2]>,
    /// The second one's weight of 256, for each channel.
    weights: Vec<[u16; 4]>,
}

/// The last even and odd rows of the picture, at the window's width. Each serves several lines.
struct Stretched<'a> {
    across: &'a Axis,
    rows: [(Option<usize>, Vec<Pixel>); 2],
    /// Room for the picture's pixels on either side of each of the window's.
    sides: [Vec<Pixel>; 2],
}

/// tiny-skia can scale too, but takes most of a frame to fill a large window.
pub(super) fn present(picture: &Pixmap, fit: Fit, smooth: bool, window: &mut [u32], width: usize) {
    let Some(height) = window.len().checked_div(width) else { return };
    let (columns, rows) = (picture.width() as usize, picture.height() as usize);
    let (pixels, _) = picture.data().as_chunks();
    if (columns, rows) == (width, height) {
        return show(window, pixels);
    }
    let (across, down) = (width as f32 / columns as f32, height as f32 / rows as f32);
    let [across, down] = match fit {
        Fit::ShowAll => [across.min(down); 2],
        Fit::NoBorder => [across.max(down); 2],
        Fit::FixedWidth => [across; 2],
        Fit::FixedHeight => [down; 2],
        Fit::ExactFit => [across, down],
    };
    let across = Axis::new(columns, width, across, smooth);
    let down = Axis::new(rows, height, down, smooth);
    let mut stretched = Stretched::new(&across);
    let mut mixed = across.blank_row();
    let lines = blacken_around(window, down.lit.start * width..down.lit.end * width);
    let taps = down.between.iter().zip(&down.weights);
    for (line, (&pair, weight)) in lines.chunks_exact_mut(width).zip(taps) {
        pair.iter().for_each(|&row| stretched.hold(row, &pixels[row * columns..]));
        let [upper, lower] = pair.map(|row| stretched.row(row));
        mix(&mut mixed, upper, lower, repeat(weight[0]));
        show(blacken_around(line, across.lit.clone()), &mixed);
    }
}

/// Gives the pixels at `lit`.
fn blacken_around(pixels: &mut [u32], lit: Range<usize>) -> &mut [u32] {
    pixels[..lit.start].fill(0);
    pixels[lit.end..].fill(0);
    &mut pixels[lit]
}

/// From RGBA bytes to `0RGB`.
fn show(window: &mut [u32], pixels: &[Pixel]) {
    for (shown, pixel) in window.iter_mut().zip(pixels) {
        let abgr = u32::from_le_bytes(*pixel);
        *shown = (abgr & 0xff) << 16 | abgr & 0xff00 | (abgr >> 16) & 0xff;
    }
}

impl Axis {
    fn new(source: usize, target: usize, scale: f32, smooth: bool) -> Self {
        let at = |index| (index as f32 + 0.5 - target as f32 / 2.0) / scale + source as f32 / 2.0;
        let before = |edge| (0..target).take_while(|index| at(*index) < edge).count();
        let lit = before(0.0)..before(source as f32);
        let taps = lit.clone().map(at).map(|at| {
            let from = if smooth { (at - 0.5).max(0.0) } else { at.floor() };
            let first = from as usize;
            ([first, (first + 1).min(source - 1)], [(from.fract() * 256.0) as u16; 4])
        });
        let (between, weights) = taps.unzip();
        Self { lit, between, weights }
    }

    fn blank_row(&self) -> Vec<Pixel> {
        vec![Pixel::default(); self.lit.len()]
    }
}

impl<'a> Stretched<'a> {
    fn new(across: &'a Axis) -> Self {
        let blank = || across.blank_row();
        Self { across, rows: [(None, blank()), (None, blank())], sides: [blank(), blank()] }
    }

    /// Stretches `source` as the given row, unless that is held already.
    fn hold(&mut self, row: usize, source: &[Pixel]) {
        let ((held, wide), [left, right]) = (&mut self.rows[row % 2], &mut self.sides);
        if held.replace(row) == Some(row) {
            return;
        }
        for ((left, right), &[a, b]) in left.iter_mut().zip(&mut *right).zip(&self.across.between) {
            (*left, *right) = (source[a], source[b]);
        }
        mix(wide, left, right, self.across.weights.as_flattened().iter().copied());
    }

    fn row(&self, row: usize) -> &[Pixel] {
        &self.rows[row % 2].1
    }
}

/// Mixes whole rows channel by channel, which the compiler turns into vector instructions.
fn mix(into: &mut [Pixel], a: &[Pixel], b: &[Pixel], weights: impl Iterator<Item = u16>) {
    let pairs = a.as_flattened().iter().zip(b.as_flattened());
    for ((into, (a, b)), weight) in into.as_flattened_mut().iter_mut().zip(pairs).zip(weights) {
        *into = ((u16::from(*a) * (256 - weight) + u16::from(*b) * weight) >> 8) as u8;
    }
}
