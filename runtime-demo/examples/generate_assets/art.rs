//! Pip, the coin and the flag.

use std::f32::consts::{PI, TAU};
use std::fmt::Write;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use tiny_skia::{FillRule, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

const OUTLINE: u32 = 0x2b2340;

/// Draws with the sprite's pivot as the origin.
struct Pen<'a>(&'a mut Pixmap, Transform);

/// A name, the number of frames, their size and pivot, and a drawing for a phase from 0 to 1.
type Sequence = (&'static str, u32, [u32; 2], Option<[u32; 2]>, fn(&mut Pen, f32));

const SEQUENCES: [Sequence; 5] = [
    ("pip_idle", 12, [64, 72], Some([32, 68]), idle),
    ("pip_run", 6, [64, 72], Some([32, 68]), run),
    ("pip_jump", 2, [64, 72], Some([32, 68]), jump),
    ("coin", 10, [40, 40], None, coin),
    ("flag", 8, [72, 112], Some([10, 108]), flag),
];

pub fn write(folder: &Path) -> Result<()> {
    let mut image = Pixmap::new(768, 368).context("an empty image")?;
    let (mut xml, mut y) = (String::from("<TextureAtlas imagePath=\"atlas.png\">\n"), 0);
    for (name, frames, [width, height], pivot, draw) in SEQUENCES {
        for frame in 0..frames {
            let (x, [right, down]) = (frame * width, pivot.unwrap_or([width / 2, height / 2]));
            let origin = Transform::from_translate((x + right) as f32, (y + down) as f32);
            draw(&mut Pen(&mut image, origin), frame as f32 / frames as f32);
            write!(xml, r#"  <SubTexture name="{name}{frame}" x="{x}" y="{y}""#)?;
            write!(xml, r#" width="{width}" height="{height}""#)?;
            if pivot.is_some() && frame == 0 {
                write!(xml, r#" pivotX="{right}" pivotY="{down}""#)?;
            }
            xml += "/>\n";
        }
        y += height;
    }
    fs::create_dir_all(folder)?;
    fs::write(folder.join("atlas.xml"), xml + "</TextureAtlas>\n")?;
    Ok(image.save_png(folder.join("atlas.png"))?)
}

fn idle(pen: &mut Pen, phase: f32) {
    let breath = (phase * TAU).sin();
    pip(pen, breath * 1.2, [(-8.0, 0.0), (9.0, 0.0)], breath * 3.0, phase > 0.9);
}

fn run(pen: &mut Pen, phase: f32) {
    let (sin, cos) = (phase * TAU).sin_cos();
    let feet = [(cos * 12.0, (sin * 6.0).min(0.0)), (-cos * 12.0, (-sin * 6.0).min(0.0))];
    pip(pen, sin.abs() * 3.0, feet, -7.0 + cos * 2.0, false);
}

fn jump(pen: &mut Pen, phase: f32) {
    pip(pen, 2.0, [(-12.0, -1.0), (13.0, -6.0)], -5.0 - phase * 6.0, false);
}

/// A round seedling that faces right. `lean` bends its sprout.
fn pip(pen: &mut Pen, lift: f32, feet: [(f32, f32); 2], lean: f32, blinks: bool) {
    let y = -25.0 - lift;
    pen.oval(feet[0].0, feet[0].1 - 4.5, 7.0, 4.0, 0xc4483a, true);
    let mut leaf = PathBuilder::new();
    leaf.move_to(0.0, y - 16.0);
    leaf.quad_to(-11.0 + lean, y - 26.0, -2.0 + lean * 1.6, y - 36.0);
    leaf.quad_to(10.0 + lean, y - 28.0, 0.0, y - 16.0);
    leaf.close();
    pen.shape(leaf, 0x79d862, true);
    pen.oval(0.0, y, 21.0, 19.0, 0xff7a52, true);
    pen.oval(3.0, y + 8.5, 13.0, 8.5, 0xffd9ae, false);
    pen.oval(-10.0, y - 9.0, 4.0, 3.0, 0xffab85, false);
    for x in [2.0, 13.0] {
        if blinks {
            pen.oval(x, y - 3.0, 4.0, 1.2, OUTLINE, false);
        } else {
            pen.oval(x, y - 4.0, 5.0, 6.2, 0xffffff, false);
            pen.oval(x + 1.4, y - 3.6, 2.6, 3.6, OUTLINE, false);
        }
    }
    pen.oval(8.0, y + 6.0, 2.6, 1.6, OUTLINE, false);
    pen.oval(feet[1].0, feet[1].1 - 4.5, 7.0, 4.0, 0xe25a45, true);
}

fn coin(pen: &mut Pen, phase: f32) {
    let face = (phase * PI).cos().abs();
    pen.oval(0.0, 0.0, 3.0 + 12.0 * face, 15.0, 0xffc93c, true);
    pen.oval(0.0, 0.0, 9.5 * face, 10.0, 0xeea028, false);
    pen.oval(0.0, 0.0, 0.8 + 2.2 * face, 6.5, 0xfff2b0, false);
}

fn flag(pen: &mut Pen, phase: f32) {
    let wave = |along: f32| (along * 5.0 - phase * TAU).sin() * 5.0 * along;
    let mut cloth = PathBuilder::new();
    cloth.move_to(2.0, -92.0);
    for step in 0..=24 {
        let along = 1.0 - (step as f32 / 12.0 - 1.0).abs();
        let half = (1.0 - along * 0.9) * if step <= 12 { -17.0 } else { 17.0 };
        cloth.line_to(2.0 + along * 54.0, -75.0 + half + wave(along));
    }
    cloth.close();
    pen.shape(cloth, 0xf0486e, true);
    pen.oval(18.0, -75.0 + wave(0.3), 5.0, 5.0, 0xfff2d0, false);
    let mut pole = PathBuilder::new();
    Rect::from_xywh(-2.5, -96.0, 5.0, 96.0).into_iter().for_each(|rect| pole.push_rect(rect));
    pen.shape(pole, 0xf3ead8, true);
    pen.oval(0.0, -99.0, 5.5, 5.5, 0xffc93c, true);
}

impl Pen<'_> {
    fn oval(&mut self, x: f32, y: f32, across: f32, down: f32, color: u32, outlined: bool) {
        let mut path = PathBuilder::new();
        let bounds = Rect::from_ltrb(x - across, y - down, x + across, y + down);
        bounds.into_iter().for_each(|bounds| path.push_oval(bounds));
        self.shape(path, color, outlined);
    }

    fn shape(&mut self, path: PathBuilder, color: u32, outlined: bool) {
        let Some(path) = path.finish() else { return };
        let paint = |color: u32| {
            let ([_, red, green, blue], mut paint) = (color.to_be_bytes(), Paint::default());
            paint.set_color_rgba8(red, green, blue, 255);
            paint
        };
        if outlined {
            let stroke = Stroke { width: 4.0, line_join: LineJoin::Round, ..Stroke::default() };
            self.0.stroke_path(&path, &paint(OUTLINE), &stroke, self.1, None);
        }
        self.0.fill_path(&path, &paint(color), FillRule::Winding, self.1, None);
    }
}
