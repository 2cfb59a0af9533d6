//! What moves, and the score.

use super::Scene;
use super::canvas::{Align, Canvas, GOLD, INK, Ink, PAPER};
use super::font;
use crate::animation::Pose;
use crate::geometry::{Area, COLUMNS, Point, area, point};

/// The size of a sprite's pixel, in tiles.
const PIXEL: f32 = 1.0 / 44.0;

/// `shown` is the part of the world that the window does not crop.
pub(super) fn draw(canvas: &mut Canvas, scene: &Scene, shown: Area) {
    let (stage, cast) = (scene.stage, scene.cast);
    stage.platforms.iter().for_each(|platform| plank(canvas, *platform));
    let mut show = |pose, at, across: f32, down: f32| {
        canvas.sprite(cast.clip(pose).borrow().picture(), at, point(across * PIXEL, down * PIXEL));
    };
    show(Pose::Flag, stage.level.map.flag.feet(), 1.0, 1.0);
    stage.coins.iter().for_each(|coin| show(Pose::Coin, coin.centre(), 1.0, 1.0));
    let (body, facing) = (stage.runner.body, if stage.runner.faces_left { -1.0 } else { 1.0 });
    let stretch = 1.0 + (body.velocity.y.abs() / 120.0).min(0.15);
    show(cast.pose, body.area.feet(), facing / stretch, stretch);

    for spark in &cast.sparks {
        let age = spark.age.borrow().value();
        match &spark.label {
            Some(label) => reward(canvas, spark.place, label, age),
            None => {
                let place = spark.place - point(0.0, 0.1 + age * 0.25);
                canvas.circle(place, 0.1 + age * 0.15, Ink(PAPER, 0.7 * (1.0 - age)));
            }
        }
    }
    let scale = shown.width / COLUMNS as f32;
    let canvas = &mut canvas.moved(point(shown.x, shown.y), scale);
    score(canvas, scene);
    let hint = point(0.5, shown.height / scale - 0.5);
    canvas.text("Esc: options   L: saves   `: console", hint, 0.28, Align::Left, Ink(PAPER, 0.7));
    if let Some(text) = &*cast.banner.borrow() {
        label(
            canvas,
            &font::shorten(text, 56),
            point(COLUMNS as f32 / 2.0, 2.6),
            Align::Centre,
            GOLD,
        );
    }
}

fn plank(canvas: &mut Canvas, platform: Area) {
    canvas.panel(platform, 0.2, 0x7a4b32);
    canvas.panel(Area { height: 0.34, ..platform }, 0.17, 0xe5ad6b);
    for x in [platform.x + 0.3, platform.right() - 0.3] {
        canvas.circle(point(x, platform.y + 0.17), 0.06, 0x7a4b32);
    }
}

fn reward(canvas: &mut Canvas, place: Point, label: &str, age: f32) {
    for ray in 0..8 {
        let (sin, cos) = (ray as f32 * std::f32::consts::FRAC_PI_4).sin_cos();
        canvas.circle(place + point(cos * age, sin * age), 0.12 * (1.0 - age), GOLD);
    }
    let ink = Ink(PAPER, (4.0 * (1.0 - age)).min(1.0));
    canvas.text(label, place - point(0.0, 0.4 + age), 0.42, Align::Centre, ink);
}

fn score(canvas: &mut Canvas, Scene { stage, progress, name, .. }: &Scene) {
    let player = format!("{}  {} gold", font::shorten(name, 10), progress.gold);
    label(canvas, &player, point(0.5, 1.0), Align::Left, PAPER);
    let title = format!("{} {}", progress.level, font::shorten(&stage.level.title, 16));
    label(canvas, &title, point(COLUMNS as f32 / 2.0, 1.0), Align::Centre, PAPER);
    let best = progress.best_times.get(&progress.level).map(|best| format!("  best {best:.1}"));
    let time = format!("{:.1}{}", stage.seconds(), best.unwrap_or_default());
    label(canvas, &time, point(COLUMNS as f32 - 0.5, 1.0), Align::Right, PAPER);
}

fn label(canvas: &mut Canvas, text: &str, at: Point, align: Align, color: u32) {
    let (size, margin) = (0.42, 0.45);
    let width = font::width(text, size) + 2.0 * margin;
    let left = match align {
        Align::Left => at.x,
        Align::Centre => at.x - width / 2.0,
        Align::Right => at.x - width,
    };
    canvas.panel(area(left, at.y - 0.5, width, 1.0), 0.4, Ink(INK, 0.7));
    canvas.text(text, point(left + margin, at.y), size, Align::Left, color);
}
