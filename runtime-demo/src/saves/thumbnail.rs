//! A frame, made small enough to keep with each save.

use anyhow::{Context, Result};
use tiny_skia::Pixmap;

const WIDTH: usize = 160;
const HEIGHT: usize = 90;

/// `frame` as a small PNG. Each of its pixels is the mean of those that it covers.
pub fn thumbnail(frame: &Pixmap) -> Result<Vec<u8>> {
    let mut small = Pixmap::new(WIDTH as u32, HEIGHT as u32).context("the thumbnail is empty")?;
    let (width, height) = (frame.width() as usize, frame.height() as usize);
    let covered = |at: usize, of: usize, all: usize| at * all / of..((at + 1) * all).div_ceil(of);
    for (index, pixel) in small.data_mut().chunks_exact_mut(4).enumerate() {
        let (mut sum, mut count) = ([0; 4], 0);
        for y in covered(index / WIDTH, HEIGHT, height) {
            for x in covered(index % WIDTH, WIDTH, width) {
                let source = &frame.data()[4 * (y * width + x)..];
                (0..4).for_each(|channel| sum[channel] += u32::from(source[channel]));
                count += 1;
            }
        }
        pixel.copy_from_slice(&sum.map(|total| (total / count) as u8));
    }
    Ok(small.encode_png()?)
}
