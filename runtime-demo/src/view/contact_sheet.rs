//! Every picture of an atlas, upright and in its frame.

use anyhow::{Context, Result, ensure};
use tiny_skia::{Pixmap, Transform};

use super::canvas::{Align, Canvas, INK, Ink, PAPER};
use super::font::shorten;
use crate::animation::Sheet;
use crate::geometry::{area, point};

const CELL: u32 = 180;
const MAX_REGIONS: usize = 2000;

/// A grid of the regions, each with its name. Large ones are scaled down.
pub fn contact_sheet(sheet: &Sheet) -> Result<Pixmap> {
    let regions = &sheet.atlas.regions;
    ensure!(regions.len() <= MAX_REGIONS, "a contact sheet holds {MAX_REGIONS} regions at most");
    let columns = (regions.len() as f32 * 1.5).sqrt().ceil().max(1.0) as u32;
    let rows = (regions.len() as u32).div_ceil(columns);
    let mut pixmap =
        Pixmap::new(columns * CELL, rows * CELL).context("the atlas has no regions")?;
    let canvas =
        &mut Canvas { pixmap: &mut pixmap, transform: Transform::identity(), smooth: true };
    canvas.wash(INK, INK, 1.0);
    for (index, region) in (0..).zip(regions) {
        let (x, y) = ((index % columns * CELL) as f32, (index / columns * CELL) as f32);
        let [width, height] = region.size();
        let scale = (140.0 / width.max(height)).min(1.0);
        let (width, height) = (width * scale, height * scale);
        let frame = area(x + 90.0 - width / 2.0, y + 80.0 - height / 2.0, width, height);
        canvas.panel(frame, 0.0, Ink(PAPER, 0.35));
        let sprite = sheet.sprite(region);
        let pivot = frame.corner() + point(sprite.pivot.x * scale, sprite.pivot.y * scale);
        canvas.sprite(&sprite, pivot, point(scale, scale));
        canvas.text(
            &shorten(&region.name, 21),
            point(x + 90.0, y + 164.0),
            8.0,
            Align::Centre,
            PAPER,
        );
    }
    Ok(pixmap)
}
