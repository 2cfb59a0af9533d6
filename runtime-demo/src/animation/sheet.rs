//! An atlas with its image, and the upright pictures that are cut from it.

use anyhow::{Context, Result, ensure};
use tiny_skia::{Pixmap, Point};

use super::{Atlas, Region};

const MAX_SIDE: u32 = 8192;

/// An atlas and its image.
pub struct Sheet {
    /// The regions.
    pub atlas: Atlas,
    image: Pixmap,
}

/// One upright picture.
#[derive(Clone, Debug)]
pub struct Sprite {
    /// Without what was trimmed away. A region may have none.
    pub pixels: Option<Pixmap>,
    /// Where the pixels go in the whole picture.
    pub offset: Point,
    /// The point of the whole picture that it is placed by: the region's, or the middle.
    pub pivot: Point,
}

impl Sheet {
    /// Finds the image of the atlas called `name`, with `read` giving the files beside it: the one
    /// that it names, or else the PNG with its own stem.
    pub fn load(atlas: Atlas, name: &str, read: impl Fn(&str) -> Option<Vec<u8>>) -> Result<Self> {
        let last = |path: &str| path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
        let own = last(name);
        let own = format!("{}.png", own.rsplit_once('.').map_or(&*own, |(stem, _)| stem));
        let names: Vec<_> =
            atlas.image_path.as_deref().map(last).into_iter().chain([own]).collect();
        let (name, bytes) = (names.iter().find_map(|name| Some((name, read(name)?))))
            .with_context(|| format!("its image is not beside it, as {}", names.join(" or ")))?;
        // A PNG starts with its size, so a huge one is refused before it is unpacked.
        let sides = bytes.get(16..24).filter(|_| bytes.starts_with(b"\x89PNG"));
        let (sides, _) = sides.with_context(|| format!("{name} is not a PNG"))?.as_chunks();
        let fits = sides.iter().all(|side| u32::from_be_bytes(*side) <= MAX_SIDE);
        ensure!(fits, "{name} is over {MAX_SIDE} pixels wide or high");
        let image = Pixmap::decode_png(&bytes).with_context(|| format!("cannot decode {name}"))?;
        let (width, height) = (image.width() as f32, image.height() as f32);
        for region in &atlas.regions {
            let inside = region.x + region.width <= width && region.y + region.height <= height;
            ensure!(inside, "region {:?} is outside {name}, {width} × {height}", region.name);
        }
        let used: f32 = atlas.regions.iter().map(|region| region.width * region.height).sum();
        ensure!(
            used <= (2 * MAX_SIDE * MAX_SIDE) as f32,
            "its regions have too many pixels in all"
        );
        Ok(Self { atlas, image })
    }

    /// The picture of one of its regions.
    pub fn sprite(&self, region: &Region) -> Sprite {
        let (left, top) = (region.x as u32, region.y as u32);
        let (across, down) = (region.width.ceil() as u32, region.height.ceil() as u32);
        let (width, height) = if region.rotated { (down, across) } else { (across, down) };
        let mut pixels = Pixmap::new(width, height);
        for (index, pixel) in (0..).zip(pixels.iter_mut().flat_map(Pixmap::pixels_mut)) {
            let (x, y) = (index % width, index / width);
            let (x, y) = if region.rotated { (across - 1 - y, x) } else { (x, y) };
            *pixel = self.image.pixel(left + x, top + y).unwrap_or(*pixel);
        }
        let [x, y, ..] = region.frame.unwrap_or_default();
        let [pivot_x, pivot_y] = region.pivot.unwrap_or(region.size().map(|side| side / 2.0));
        Sprite { pixels, offset: Point::from_xy(-x, -y), pivot: Point::from_xy(pivot_x, pivot_y) }
    }
}
