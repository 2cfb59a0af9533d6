//! From the design resolution to the window's.

use tiny_skia::Pixmap;

use super::Fit;

/// The two source pixels that a window pixel lies between, and the second one's weight of 256.
type Tap = Option<(usize, usize, u32)>;

/// tiny-skia can scale too, but takes most of a frame to fill a large window.
pub(super) fn present(picture: &Pixmap, fit: Fit, smooth: bool, window: &mut [u32], width: usize) {
    let Some(height) = window.len().checked_div(width) else { return };
    let (columns, rows) = (picture.width() as usize, picture.height() as usize);
    let (across, down) = (width as f32 / columns as f32, height as f32 / rows as f32);
    let [across, down] = match fit {
        Fit::ShowAll => [across.min(down); 2],
        Fit::NoBorder => [across.max(down); 2],
        Fit::FixedWidth => [across; 2],
        Fit::FixedHeight => [down; 2],
        Fit::ExactFit => [across, down],
    };
    let (across, down) = (taps(columns, width, across, smooth), taps(rows, height, down, smooth));
    let (pixels, _) = picture.data().as_chunks::<4>();
    let rgb = |pixel: &[u8; 4]| u32::from_be_bytes(*pixel) >> 8;
    let mut between = vec![0; columns];
    for (line, tap) in window.chunks_exact_mut(width).zip(down) {
        let Some((upper, lower, weight)) = tap else {
            line.fill(0);
            continue;
        };
        let (upper, lower) = (&pixels[upper * columns..], &pixels[lower * columns..]);
        for (mixed, (upper, lower)) in between.iter_mut().zip(upper.iter().zip(lower)) {
            *mixed = blend(rgb(upper), rgb(lower), weight);
        }
        for (pixel, tap) in line.iter_mut().zip(&across) {
            *pixel = tap.map_or(0, |(a, b, weight)| blend(between[a], between[b], weight));
        }
    }
}

fn taps(source: usize, target: usize, scale: f32, smooth: bool) -> Vec<Tap> {
    let tap = |index: usize| {
        let at = (index as f32 + 0.5 - target as f32 / 2.0) / scale + source as f32 / 2.0;
        let from = if smooth { (at - 0.5).max(0.0) } else { at.floor() };
        let (first, weight) = (from as usize, (from.fract() * 256.0) as u32);
        (0.0..source as f32).contains(&at).then(|| (first, (first + 1).min(source - 1), weight))
    };
    (0..target).map(tap).collect()
}

/// Mixes two `0RGB` colours. Red and blue are far enough apart to share a multiplication.
pub(super) fn blend(a: u32, b: u32, weight: u32) -> u32 {
    let mix = |mask: u32| (((a & mask) * (256 - weight) + (b & mask) * weight) >> 8) & mask;
    mix(0xff00ff) | mix(0x00ff00)
}
