//! The parts of a level that never move.

use tiny_skia::PathBuilder;

use super::Scenery;
use super::canvas::{Canvas, INK, Ink, PAPER, rounded};
use crate::geometry::{COLUMNS, ROWS, area, point};
use crate::level::{Colors, Level};

pub(super) fn draw(canvas: &mut Canvas, level: &Level, scenery: Scenery) {
    canvas.wash(level.colors.sky, level.colors.horizon, 14.0);
    if scenery == Scenery::Full {
        sky(canvas, &level.colors);
    }
    if scenery != Scenery::Bare {
        hills(canvas, &level.colors);
    }
    spikes(canvas, level);
    ground(canvas, level);
}

/// A number in 0..1 that looks random, and is the same each time.
fn scatter(a: i32, b: i32) -> f32 {
    let mixed = (a as u32).wrapping_mul(0x9e37_79b1) ^ (b as u32).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x2c1b_3c6d) >> 8) as f32 / (1 << 24) as f32
}

/// Mixes two colours, with `weight` parts in 256 of the second.
fn blend(a: u32, b: u32, weight: u32) -> u32 {
    let mix = |mask: u32| (((a & mask) * (256 - weight) + (b & mask) * weight) >> 8) & mask;
    mix(0xff00ff) | mix(0x00ff00)
}

fn sky(canvas: &mut Canvas, colors: &Colors) {
    let is_night = colors.sky.to_be_bytes().iter().all(|channel| *channel < 0x70);
    for star in (0..70).filter(|_| is_night) {
        let place = point(scatter(star, 1) * COLUMNS as f32, scatter(star, 2) * 10.0);
        canvas.circle(place, 0.03 + scatter(star, 3) * 0.04, Ink(PAPER, 1.0 - place.y / 11.0));
    }
    for (radius, opacity) in [(3.0, 0.07), (2.1, 0.12), (1.3, 0.95)] {
        canvas.circle(point(6.5, 4.8), radius, Ink(0xfff4d0, opacity));
    }
    for (x, y, size) in [(1.0, 7.6, 0.8), (11.0, 3.9, 1.0), (19.0, 6.4, 0.7), (25.5, 3.4, 1.1)] {
        let mut cloud = PathBuilder::new();
        rounded(&mut cloud, area(x, y, size * 4.0, size * 0.9), [size * 0.45; 4]);
        cloud.push_circle(x + size * 1.4, y + size * 0.05, size * 0.7);
        cloud.push_circle(x + size * 2.5, y + size * 0.2, size * 0.55);
        canvas.fill(cloud, Ink(0xffffff, if is_night { 0.1 } else { 0.6 }));
    }
}

fn hills(canvas: &mut Canvas, colors: &Colors) {
    let extent = canvas.extent();
    for (range, base, haze) in [(1, 10.0, 185), (2, 12.0, 115), (3, 14.2, 35)] {
        let phase = range as f32 * 2.1 + scatter(colors.hills as i32, range) * 6.0;
        let height =
            |x: f32| base + (x * 0.27 + phase).sin() + (x * 0.63 + phase * 2.0).sin() * 0.4;
        let mut path = PathBuilder::new();
        path.move_to(extent.x, extent.bottom());
        for x in (0..=160).map(|step| extent.x + extent.width * step as f32 / 160.0) {
            path.line_to(x, height(x));
        }
        path.line_to(extent.right(), extent.bottom());
        path.close();
        let color = blend(colors.hills, colors.horizon, haze);
        canvas.fill(path, color);
        for tree in (0..14).filter(|_| range > 1) {
            let (x, size) =
                (scatter(tree, range) * 32.0, 0.3 * range as f32 + scatter(tree, 9) * 0.4);
            let mut fir = PathBuilder::new();
            triangle(&mut fir, x, height(x) + 0.3, size * 0.45, size * 1.6);
            canvas.fill(fir, color);
        }
    }
}

fn triangle(path: &mut PathBuilder, middle: f32, base: f32, half_width: f32, height: f32) {
    path.move_to(middle - half_width, base);
    path.line_to(middle, base - height);
    path.line_to(middle + half_width, base);
    path.close();
}

fn spikes(canvas: &mut Canvas, level: &Level) {
    for (half_width, height, color) in [(0.3, 0.72, INK), (0.19, 0.52, 0xe8ecf5)] {
        let mut path = PathBuilder::new();
        for feet in level.map.spikes.iter().map(|spikes| spikes.feet()) {
            triangle(&mut path, feet.x - 0.24, feet.y, half_width, height);
            triangle(&mut path, feet.x + 0.24, feet.y, half_width, height);
        }
        canvas.fill(path, color);
    }
}

/// Each layer is one path, so that no seam shows between tiles.
fn ground(canvas: &mut Canvas, level: &Level) {
    let (last_column, last_row) = (COLUMNS as i32 - 1, ROWS as i32 - 1);
    let is_ground = |x: i32, y: i32| level.map.is_ground(x.clamp(0, last_column), y.min(last_row));
    let [mut soil, mut stones, mut shade, mut grass, mut light] = Default::default();
    let beyond = -canvas.extent().x.floor() as i32;
    let tiles = (0..=last_row).flat_map(|y| (-beyond..=last_column + beyond).map(move |x| (x, y)));
    for (column, row) in tiles.filter(|&(column, row)| is_ground(column, row)) {
        let open = |right, down| !is_ground(column + right, row + down);
        let corner = |right, down| if open(right, 0) && open(0, down) { 0.3 } else { 0.0 };
        let (x, y, left, right) = (column as f32, row as f32, corner(-1, -1), corner(1, -1));
        rounded(&mut soil, area(x, y, 1.0, 1.0), [left, right, corner(1, 1), corner(-1, 1)]);
        let [a, b, c] = [0, 40, 80].map(|salt| scatter(column, row + salt));
        let stone = area(x + 0.12 + a * 0.45, y + 0.15 + b * 0.55, 0.18 + c * 0.14, 0.16);
        rounded(&mut stones, stone, [0.08; 4]);
        if !open(0, -1) {
            continue;
        }
        for (path, depth) in [(&mut shade, 0.36), (&mut grass, 0.27)] {
            rounded(path, area(x, y, 1.0, depth), [left * 0.8, right * 0.8, 0.0, 0.0]);
            (0..3).for_each(|n| path.push_circle(x + (n as f32 + 0.5) / 3.0, y + depth, 0.166));
        }
        rounded(&mut light, area(x + left, y + 0.04, 1.0 - left - right, 0.06), [0.0; 4]);
        for blade in (-1..=1).filter(|_| c > 0.6) {
            let height = if blade == 0 { 0.34 } else { 0.23 };
            triangle(&mut grass, x + 0.3 + a * 0.4 + blade as f32 * 0.1, y + 0.05, 0.06, height);
        }
    }
    let colors = level.colors;
    canvas.fill(soil, colors.soil);
    canvas.fill(stones, Ink(INK, 0.18));
    canvas.fill(shade, blend(colors.soil, INK, 100));
    canvas.fill(grass, colors.grass);
    canvas.fill(light, Ink(PAPER, 0.3));
}
